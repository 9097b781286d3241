// What the journal says about attempts at a step, including those that an earlier plan made.
import { sameActor } from "../../../core/model/actors.ts";
import { generalComments } from "../../../core/model/general-comments.ts";
import { readMarked } from "../../../core/model/markers/markers.ts";
import { isOwnText } from "../../../core/triage/replies/replies.ts";
import { conversationIn, isReply, isUnsettled, type JournalLine, replyKey } from "../../../journal/journal.ts";
import type { Run } from "./run.ts";
import { plannedHash } from "./standing.ts";
import { type EntryTask, hasEntry, type Task } from "./task.ts";
import type { View } from "./view.ts";

/** What the journal records when the task's write is sent. */
export function lineFor(task: Task, run: Run): Omit<JournalLine, "state"> {
  return { key: run.keyOf(task), text: isAnswer(task) ? plannedHash(task.item) : undefined };
}

/**
 * The journal's line for the last attempt at the task. A reply's key changes whenever the conversation gains or loses
 * a marked reply. So a reply that was sent under another key, and has not shown, counts as an attempt at this one.
 */
export function lastAttemptAt(task: Task, run: Run): JournalLine | undefined {
  const { journal } = run.setup;
  const own = journal.get(run.keyOf(task));
  if (!isAnswer(task) || isUnsettled(own)) return own;
  const last = journal.lastReplyTo(task.item.observation.id);
  if (last && isUnsettled(last) && !hasShown(last, run.view)) return last;
  return attemptAtEarlierCommit(task, run) ?? own;
}

/** Whether the conversation shows the reply that this line records. */
export function hasShown({ key, text }: JournalLine, view: View): boolean {
  const id = conversationIn(key);
  const replies = view.conversations.get(id)?.replies ?? [];
  const before = replies.findIndex(({ comment }) => replyKey(id, comment.number) === key);
  const ours = replies.slice(before + 1).filter(({ comment }) => sameActor(comment.author, view.viewer));
  if (text) return ours.some(({ textHash }) => textHash === text);
  // An older journal has no text, so it can tell the reply only by its place.
  return ours.length > 0 && (before !== -1 || key === replyKey(id, undefined));
}

/** The id of a finding or a closing summary changes with the commit, so after a push only its text identifies it. */
function attemptAtEarlierCommit({ item }: EntryTask, { view, setup: { journal, plan } }: Run): JournalLine | undefined {
  if (!isOwnText(item.entry.kind)) return undefined;
  return journal.unsettledWith(plannedHash(item)).find(({ key }) => {
    const id = conversationIn(key);
    return !plan.snapshot.some((known) => known.id === id) && !isPosted(id, view);
  });
}

/** The line of a summary in the same words that was sent for an earlier commit, and has shown only since that run. */
export function lateSummaryOf(task: Task, { view, setup: { journal, plan } }: Run): JournalLine | undefined {
  if (!isAnswer(task) || task.item.entry.kind !== "summary") return undefined;
  return journal.unsettledWith(plannedHash(task.item)).find(({ key }) => {
    const id = conversationIn(key);
    return !plan.snapshot.some((known) => known.id === id) && isPosted(id, view);
  });
}

function isPosted(id: string, view: View): boolean {
  return [...view.conversations.values()].some(({ finding }) => finding?.id === id) ||
    generalComments(view).some(({ body }) => readMarked(body).some(({ itemId }) => itemId === id));
}

function isAnswer(task: Task): task is EntryTask {
  return hasEntry(task) && isReply(task.step.do);
}
