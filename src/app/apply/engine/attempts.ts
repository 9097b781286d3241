// What the journal says about attempts at a step, including those that an earlier plan made.
import { sameActor } from "../../../core/model/actors.ts";
import { isReply, isUnsettled, type JournalLine, replyKey } from "../../../journal/journal.ts";
import type { Run } from "./run.ts";
import { plannedHash } from "./standing.ts";
import { type EntryTask, hasEntry, type Task } from "./task.ts";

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
  return last && isUnsettled(last) && !hasShown(last, task, run) ? last : own;
}

function isAnswer(task: Task): task is EntryTask {
  return hasEntry(task) && isReply(task.step.do);
}

function hasShown({ key, text }: JournalLine, { item }: EntryTask, { view }: Run): boolean {
  const { id } = item.observation;
  const replies = view.conversations.get(id)?.replies ?? [];
  const before = replies.findIndex(({ comment }) => replyKey(id, comment.number) === key);
  // An older journal has no text, so there any reply of ours counts.
  return replies.slice(before + 1).some(({ comment, textHash }) =>
    sameActor(comment.author, view.viewer) && (!text || text === textHash)
  );
}
