import { json, respond, type SandboxResponse } from "../../wire.ts";
import { anchorFlaw, type Side } from "../anchors.ts";
import type { PullRequest } from "../pull-request.ts";
import { invalidField, notFound } from "../refusal.ts";
import { IssueComment, type Reaction, REACTIONS, type Remark } from "../remark.ts";
import { requestReviews } from "../review-requests.ts";
import type { Review } from "../review.ts";
import { ReviewComment, type ThreadOptions } from "../thread.ts";
import * as writes from "../writes.ts";
import { type Context, found, optionalText, paged, pullRequestOf, repositoryOf, type Routes, text } from "./context.ts";
import { commentShape, pullRequestShape, reviewCommentShape, reviewShape, userShape } from "./shapes.ts";

const REPO = "/repos/{owner}/{repo}";
const PULL = `${REPO}/pulls/{number}`;

export const conversationRoutes: Routes = {
  [`GET ${PULL}`]: (context) => json(200, pullRequestShape(context.viewer, pullRequestOf(context))),
  [`PATCH ${PULL}`]: (context) => {
    const pull = pullRequestOf(context);
    const [title, body, state] = ["title", "body", "state"].map((field) => optionalText(context.body, field));
    writes.updatePullRequest(context.viewer, pull, { title, body, state: state?.toUpperCase() });
    return json(200, pullRequestShape(context.viewer, pull));
  },

  [`POST ${PULL}/requested_reviewers`]: (context) => {
    const pull = pullRequestOf(context);
    const { reviewers } = context.body;
    if (!Array.isArray(reviewers)) throw invalidField("Request", "reviewers", "reviewers is not an array");
    requestReviews(context.viewer, pull, reviewers.map(String));
    return json(201, pullRequestShape(context.viewer, pull));
  },

  [`GET ${PULL}/comments`]: (context) => {
    const comments = pullRequestOf(context).allThreads.flatMap((thread) => thread.allComments)
      .filter((comment) => !context.viewer.isPending(comment)).sort((a, b) => a.databaseId - b.databaseId);
    return list(context, comments, reviewCommentShape);
  },
  [`POST ${PULL}/comments`]: (context) => {
    const root = context.body.in_reply_to;
    return root ? reply({ ...context, params: { ...context.params, id: String(root) } }) : openThread(context);
  },
  [`POST ${PULL}/comments/{id}/replies`]: reply,
  ...commentRoutes(`${REPO}/pulls/comments/{id}`, reviewCommentOf, reviewCommentShape),

  [`GET ${REPO}/issues/{number}/comments`]: (context) => list(context, pullRequestOf(context).comments, commentShape),
  [`POST ${REPO}/issues/{number}/comments`]: (context) => {
    const comment = writes.addComment(context.viewer, pullRequestOf(context), text(context.body, "body"));
    return json(201, commentShape(context.viewer, comment));
  },
  ...commentRoutes(`${REPO}/issues/comments/{id}`, (context) => remarkOf(context, "IC", IssueComment), commentShape),

  [`GET ${PULL}/reviews`]: (context) => list(context, pullRequestOf(context).reviews, reviewShape),
  [`POST ${PULL}/reviews`]: (context) => {
    const [body, commit, event] = ["body", "commit_id", "event"].map((field) => optionalText(context.body, field));
    const threads = Array.isArray(context.body.comments) ? context.body.comments.map(threadOptions) : [];
    const review = writes.createReview(context.viewer, pullRequestOf(context), { body, commit, event, threads });
    return json(200, reviewShape(context.viewer, review));
  },
  [`GET ${PULL}/reviews/{id}`]: (context) => json(200, reviewShape(context.viewer, reviewOf(context))),
  [`GET ${PULL}/reviews/{id}/comments`]: (context) => list(context, reviewOf(context).comments, reviewCommentShape),
  [`PUT ${PULL}/reviews/{id}`]: (context) => {
    const review = writes.editRemark(context.viewer, reviewOf(context), text(context.body, "body"));
    return json(200, reviewShape(context.viewer, review));
  },
  [`POST ${PULL}/reviews/{id}/events`]: (context) => {
    const { viewer, body } = context;
    const review = writes.submitReview(viewer, reviewOf(context), text(body, "event"), optionalText(body, "body"));
    return json(200, reviewShape(viewer, review));
  },
  [`DELETE ${PULL}/reviews/{id}`]: (context) => {
    const review = reviewOf(context);
    writes.deleteReview(context.viewer, review);
    return json(200, reviewShape(context.viewer, review));
  },
};

type Render<T> = (viewer: Context["viewer"], remark: T) => unknown;

/** Review comments and general comments are read, edited, deleted and reacted to alike. */
function commentRoutes<T extends IssueComment | ReviewComment>(
  path: string,
  find: (context: Context) => T,
  shape: Render<T>,
): Routes {
  const reactionShape: Render<Reaction> = (viewer, { databaseId, content, by }) => ({
    id: databaseId,
    content: REACTIONS[content],
    user: userShape(viewer, by),
  });
  return {
    [`GET ${path}`]: (context) => json(200, shape(context.viewer, find(context))),
    [`PATCH ${path}`]: (context) =>
      json(200, shape(context.viewer, writes.editRemark(context.viewer, find(context), text(context.body, "body")))),
    [`DELETE ${path}`]: (context) => {
      writes.deleteComment(context.viewer, find(context));
      return respond(204, "text/plain", "");
    },
    [`GET ${path}/reactions`]: (context) =>
      paged(context, find(context).reactions, (page) => page.map((item) => reactionShape(context.viewer, item))),
    [`POST ${path}/reactions`]: (context) => {
      const { viewer, body } = context;
      const comment = find(context);
      const content = (Object.keys(REACTIONS) as Reaction["content"][]).find((name) =>
        REACTIONS[name] === body.content
      );
      if (!content) throw invalidField("Reaction", "content", "content is not a reaction");
      const status = comment.reactionBy(viewer.account, content) ? 200 : 201;
      return json(status, reactionShape(viewer, writes.react(viewer, comment, content)));
    },
  };
}

function list<T extends Remark>(context: Context, remarks: T[], shape: Render<T>): SandboxResponse {
  const visible = remarks.filter((remark) => context.viewer.sees(remark));
  return paged(context, visible, (page) => page.map((remark) => shape(context.viewer, remark)));
}

function remarkOf<T extends Remark>(context: Context, prefix: string, type: new (...args: never[]) => T): T {
  const repository = repositoryOf(context, "pullRequests");
  const node = context.viewer.world.nodes.get(`${prefix}_${context.params.id}`);
  if (node instanceof type && node.pullRequest.repository === repository && context.viewer.sees(node)) return node;
  throw notFound();
}

function reviewCommentOf(context: Context): ReviewComment {
  return remarkOf(context, "PRRC", ReviewComment);
}

function reviewOf(context: Context): Review {
  const { viewer, params } = context;
  return found(
    pullRequestOf(context).reviews.find((review) => `${review.databaseId}` === params.id && viewer.sees(review)),
  );
}

/** Unlike GraphQL, REST refuses to publish a comment beside the caller's draft. */
function publishingOn(context: Context): PullRequest {
  const pull = pullRequestOf(context);
  writes.requireCommenting(context.viewer, pull);
  writes.requireNoDraft(context.viewer, pull);
  return pull;
}

function reply(context: Context): SandboxResponse {
  const [pull, root] = [publishingOn(context), reviewCommentOf(context)];
  if (root.pullRequest !== pull || root.replyTo) throw notFound();
  const comment = writes.reply(context.viewer, root.thread, text(context.body, "body"));
  return json(201, reviewCommentShape(context.viewer, comment));
}

function openThread(context: Context): SandboxResponse {
  const { viewer, body } = context;
  const pull = publishingOn(context);
  const options = { ...threadOptions(body), commit: writes.reviewedCommit(pull, text(body, "commit_id")) };
  const flaw = anchorFlaw(pull, options);
  if (flaw) {
    throw invalidField("PullRequestReviewComment", `pull_request_review_thread.${flaw}`, "could not be resolved");
  }
  const thread = pull.thread(viewer.account, { ...options, body: writes.storedComment(viewer, options.body) });
  return json(201, reviewCommentShape(viewer, found(thread.comments[0])));
}

function threadOptions(input: Record<string, unknown> | null): ThreadOptions {
  const body = input ?? {};
  const file = { path: text(body, "path"), body: text(body, "body") };
  if (body.subject_type === "file") return file;
  if (typeof body.line !== "number") throw invalidField("PullRequestReviewComment", "line", "line wasn't supplied");
  const side = (value: unknown): Side | undefined => value === "LEFT" || value === "RIGHT" ? value : undefined;
  const startLine = typeof body.start_line === "number" ? body.start_line : undefined;
  return { ...file, line: body.line, startLine, side: side(body.side), startSide: side(body.start_side) };
}
