// Says who wrote the new feedback, where, and what it begins with.
import { formatPlace } from "../../core/model/place.ts";
import type { Conversation } from "../../core/model/review.ts";
import { excerptOf } from "../../core/model/text/excerpt.ts";
import { maskerFor } from "../../core/model/text/secrets.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { itemsOf } from "../../core/plan/steps.ts";
import type { Look } from "./look.ts";
import type { Verification } from "./schema.ts";

/** One for each of these conversations. Reviewers quote the secrets that they find, so excerpts are masked. */
export async function feedbackDetails(
  ids: readonly string[],
  plan: Plan,
  look: Look,
): Promise<NonNullable<Verification["feedback_details"]>> {
  const items = new Map(itemsOf(plan).map((item) => [item.observation.id, item]));
  const found = ids.map((id) => {
    const [item, live] = [items.get(id), look.conversations.get(id)];
    const seen = new Map(item?.observation.comments.filter(({ role }) => !role).map(({ id, hash }) => [id, hash]));
    const remarks = live?.remarks.filter(({ role, comment, hash }) =>
      role === "feedback" && seen.get(comment.number) !== hash
    );
    return { entry: item?.entry, live, remarks: remarks ?? [] };
  });
  const mask = await maskerFor(found.flatMap(({ remarks }) => remarks.map(({ comment }) => comment.body)));
  return found.map(({ entry, live, remarks }) => ({
    entry: entry?.key,
    kind: entry?.kind ?? live!.kind,
    at: placeOf(live) ?? entry?.at,
    comments: remarks.map(({ author, comment }) => ({
      by: author.login,
      says: excerptOf(mask(comment.body)),
      url: comment.url,
    })),
  }));
}

function placeOf(conversation: Conversation | undefined): string | undefined {
  const { path, currentLines, reviewedLines } = conversation?.thread ?? {};
  return path && formatPlace({ path, lines: currentLines ?? reviewedLines });
}
