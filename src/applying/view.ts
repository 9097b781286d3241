import type { ReviewReader } from "../forge/ports.ts";
import type { Session } from "../planning/session.ts";
import type { Actor, Conversation, Draft, Pull } from "../review/model.ts";
import type { Policy } from "../triage/schema.ts";

/** The forge as last read. */
export interface View {
  pull: Pull;
  viewer: Actor;
  draft?: Draft;
  conversations: ReadonlyMap<string, Conversation>;
}

export async function readView(session: Session, policy: Policy): Promise<View> {
  const review = await (await session.reader()).readReview();
  const conversations = await session.conversations(review, policy);
  const { pull, viewer, draft } = review;
  return { pull, viewer, draft, conversations: new Map(conversations.map((one) => [one.id, one])) };
}

/** Reads the pull request and just these threads again, so that a guard costs one request however large the review. */
export async function refreshView(view: View, ids: readonly string[], session: Session, policy: Policy): Promise<View> {
  const reader: ReviewReader = await session.reader();
  const { pull, threads } = await reader.readThreads(ids);
  const conversations = new Map(view.conversations);
  for (const id of ids) conversations.delete(id);
  for (const one of await session.conversations({ viewer: view.viewer, threads, comments: [], reviews: [] }, policy)) {
    conversations.set(one.id, one);
  }
  return { ...view, pull, conversations };
}
