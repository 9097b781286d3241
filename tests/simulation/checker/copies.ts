// Promises 5 and 8, where a plan meets a reply that was published from another copy of it.
import type { Change, Command, Comment, Finding, History } from "./history.ts";
import { itemOf, partsOf, says, writesOf } from "./log.ts";

export function* otherCopiesAreHeeded(history: History): Iterable<Finding> {
  // A person's correction and garbled text have rules of their own.
  const isPlain = !history.requests.some(({ fault }) => fault === "garbled text") &&
    !history.changes.some((change) => !change.request && (change.do === "edit" || change.do === "delete"));
  if (!isPlain) return;
  for (const write of writesOf(history)) {
    const { command } = write.request;
    const thread = write.do === "resolve" ? write.thread : write.do === "edit" ? write.comment.thread : undefined;
    const other = thread && otherReply(history, command, thread);
    if (!other) continue;
    const { entry, observation } = itemOf(command.given!, thread)!;
    // Rewording a verdict that the plan has seen is no news to it.
    const known = [entry.actions[0]!.verdict, observation.published?.verdict];
    if (write.do === "edit" && other.do === "edit") {
      yield { promise: "8", problem: `an edit replaced a rewording in ${thread} that its plan never saw` };
    } else if (write.do === "resolve" && !known.includes(partsOf(other.comment.body)[0]!.disposition)) {
      yield { promise: "5", problem: `${thread} was resolved over another plan's verdict` };
    }
  }
  for (const command of history.commands) {
    for (const { do: kind, entry, status } of command.report?.steps ?? []) {
      if (kind !== "reply" || status !== "already") continue;
      const { id } = command.given!.snapshot.find((one) => one.entry === entry)!;
      const { reply = "" } = itemOf(command.given!, id)!.entry;
      const isSaid = history.changes.some((change) => "comment" in change && says(change.comment.body, reply));
      if (reply.startsWith("Typed") && !isSaid && otherReply(history, command, id)) {
        yield { promise: "8", problem: `the typed reply of ${entry} was dropped as already published` };
      }
    }
  }
}

/** Our latest words in a thread, if they came after the last plan, showed before `apply`, and are not its own. */
function otherReply(history: History, apply: Command, thread: string): Change & { comment: Comment } | undefined {
  const planned = history.commands.findLast(({ name, wrote, end }) => name === "plan" && wrote && end < apply.start);
  const last = writesOf(history).findLast((write) =>
    (write.do === "post" || write.do === "edit") && write.comment.thread === thread &&
    write.request.command !== apply &&
    write.tick < apply.end
  );
  const reply = itemOf(apply.given!, thread)?.entry.reply;
  if (!last || !("comment" in last) || !planned || !reply) return undefined;
  return last.tick > planned.end && last.shown < apply.start && !says(last.comment.body, reply) ? last : undefined;
}
