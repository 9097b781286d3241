import { withBotList } from "../review/bots.ts";
import type { Comment, Review } from "../review/model.ts";
import { requestsOf } from "../review/requests.ts";
import type { Policy } from "./schema.ts";

/** The review with the separate requests of each review body and general comment. A guard has no need of them. */
export function withRequests(review: Review, { bots = [] }: Policy): Review {
  const split = (comment: Comment): Comment => ({
    ...comment,
    requests: requestsOf(comment, withBotList(comment.author, bots), review.threads),
  });
  return { ...review, reviews: review.reviews.map(split), comments: review.comments.map(split) };
}
