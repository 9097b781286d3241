import { wasSkipped } from "../../../core/model/write-outcome.ts";
import { wakes } from "../../../core/triggers/order.ts";
import { option, phrase } from "../../../lib/phrase.ts";
import { guardedWrite } from "../engine/guarded-write.ts";
import type { Run } from "../engine/run.ts";
import { driftOf } from "../engine/standing.ts";
import { type EntryTask, isAcknowledged, isComplete, isPending, markUnfinished } from "../engine/task.ts";
import { holdIfEarly } from "../engine/trigger-order.ts";
import { holdIfPossiblyReopened } from "../recovery/unconfirmed-writes.ts";
import { confirmOrUndo, undoAll } from "../recovery/undo-transitions.ts";
import { holdForUnpublishedReply } from "./direct-writes.ts";
import { Resolutions } from "./resolutions.ts";

const WINDOW = 10;
const MOST_SENDS = 2;
const COULD_MERGE = phrase`auto-merge is armed and this is the last open thread, so it could merge; ${
  option("allowMerge")
} approves that`;

/** Resolves and reopens threads, a window at a time. */
export async function transitionThreads(run: Run, mayMerge: boolean): Promise<void> {
  const total = run.pending("reopen", "resolve").length;
  const resolutions = new Resolutions(run);
  const isReady = (task: EntryTask): boolean => {
    if (isPending(task) && !holdForUnpublishedReply(task, run)) holdIfPossiblyReopened(task, run);
    return isPending(task);
  };
  const send = (mustWait: (window: readonly EntryTask[]) => boolean): Promise<unknown> =>
    guardedWrite(run, run.pending("reopen", "resolve"), {
      // guard: a guard precedes each window of resolves
      guard: "always",
      about: (window) => window,
      window(waiting): EntryTask[] {
        const window = windowOf(waiting.filter(isReady), run);
        return mustWait(window) ? [] : window;
      },
      precondition(task, window): boolean {
        if (holdIfEarly(run, [task], isLoudLast(window, run))) return false;
        // guard: a resolve that could merge needs its own approval
        if (!mayMerge && couldMerge(window, run)) markUnfinished(task, "could-merge", COULD_MERGE);
        return isPending(task);
      },
      progress: (window) => ({
        kind: "counting",
        work: "resolve",
        done: total - run.pending("reopen", "resolve").length + window.length,
        total,
      }),
      write: (task) => resolutions.writeFor(task),
      effect: {
        name: "the resolved threads",
        isAwaited: ({ item, outcome }) => outcome.kind !== "refused" && isPending(item),
      },
      afterSend(sent): Promise<void> {
        const again = resolutions.endWindow(sent);
        return readBack(run, sent.map(({ item }) => item).filter((task) => !again.includes(task)));
      },
      mayRepeat: ({ item, outcome }) => isPending(item) && (outcome.kind === "refused" || mayRepeat(item)),
    });

  // If the last resolve starts a review or a merge, the forge has to report the final commit first.
  await send((window) => isLoudLast(window, run) && (mayMerge || !couldMerge(window, run)));
  if (run.pending("reopen", "resolve").length > 0) {
    await run.awaitReportedHead();
    await send(() => false);
  }
  requireCurrentUnlessFinished(run);
}

/** The last resolve can merge the pull request. That makes the plan stale only if steps are left. */
function requireCurrentUnlessFinished(run: Run): void {
  if (run.view.pull.state !== "merged" || run.remaining().length > 0) run.requireCurrent();
}

/** Whether auto-merge is armed and no thread would be open after these. */
export function couldMerge(tasks: readonly EntryTask[], run: Run): boolean {
  return run.view.pull.autoMerge && run.closesLastThread(tasks);
}

/** A transition that wakes something, or could merge, goes alone. So does each one of a strict plan. */
function windowOf(waiting: readonly EntryTask[], run: Run): EntryTask[] {
  // guard: a window has at most ten resolves
  const window = waiting.slice(0, WINDOW);
  const loud = window.findIndex(({ step }) => wakes(step));
  if (run.setup.plan.policy.strict || loud === 0) return window.slice(0, 1);
  if (loud > 0) return window.slice(0, loud);
  return window.length > 1 && isLoudLast(window, run) ? window.slice(0, -1) : window;
}

function isLoudLast(tasks: readonly EntryTask[], run: Run): boolean {
  return run.isLastResolveHeard() && run.closesLastThread(tasks);
}

/** Setting a thread's state twice is harmless, unless each time wakes something. */
function mayRepeat({ step, sends }: EntryTask): boolean {
  return !wakes(step) && sends.filter((outcome) => !wasSkipped(outcome)).length < MOST_SENDS;
}

/** Decides what became of a window, and reopens each thread that gained a comment while it was being resolved. */
async function readBack(run: Run, sent: readonly EntryTask[]): Promise<void> {
  // The forge may have refused a write because the thread is already as we want it.
  if (sent.some(({ state }) => state.kind === "denied")) await run.read(sent);
  for (const task of sent.filter(isPending)) {
    const conversation = run.view.conversations.get(task.item.observation.id);
    const drift = conversation ? driftOf(task.item, conversation) : "the conversation was deleted";
    const times = task.sends.length > 1 ? "twice" : "once";
    if (drift) markUnfinished(task, "changed", drift);
    else if (mayRepeat(task)) run.stopAwaiting(task);
    else markUnfinished(task, "not-seen", `it was sent ${times}, and the thread has not changed`);
  }
  await run.conclude(
    sent.filter((task) => !isComplete(task) && task.state.kind !== "denied" && isAcknowledged(task)),
    "void",
  );
  // guard: the read-back reopens a thread that gained a comment
  await confirmOrUndo(run, sent.filter(isComplete));
  requireCurrentUnlessFinished(run);
  const hasFailed = sent.some(({ state }) => state.kind === "denied" || state.kind === "unknown");
  if (run.setup.plan.policy.strict && hasFailed && run.view.pull.state === "open") await undoAll(run);
}
