import type { Write } from "../forge/ports.ts";
import { sameActor } from "../review/bots.ts";
import { holdIfPossiblyReopened } from "./doubts.ts";
import { driftOf } from "./guards.ts";
import type { Run } from "./run.ts";
import { holdForUnpublishedReply } from "./singles.ts";
import { type EntryTask, isComplete, settle } from "./task.ts";

const WINDOW = 10;
const MOST_SENDS = 2;

/** Resolves and reopens a few threads at a time. One read checks the last window and guards the next. */
export async function transitionThreads(run: Run): Promise<void> {
  const total = run.pending("reopen", "resolve").length;
  const isReady = (task: EntryTask): boolean => {
    if (task.status === "pending" && !holdForUnpublishedReply(task, run)) holdIfPossiblyReopened(task, run);
    return task.status === "pending";
  };
  const waiting = (): EntryTask[] => run.pending("reopen", "resolve").filter(isReady);

  let guarded: EntryTask[] = [];
  while (waiting().length > 0) {
    const window = waiting().slice(0, WINDOW);
    if (!window.every((task) => guarded.includes(task))) {
      await run.awaitTurn();
      await run.guard(window);
      guarded = window;
      continue;
    }
    run.setup.world.progress(`Resolving: ${total - waiting().length + window.length} of ${total}`);
    await run.sendTasks(window, transitionOf, "unguarded");
    const following = waiting().filter((task) => !window.includes(task)).slice(0, WINDOW);
    // Pausing first keeps the guard next to the write that it guards.
    if (following.length > 0) await run.awaitTurn();
    guarded = await readBack(run, window, following) ? [] : following;
    run.requireCurrent();
  }
}

function transitionOf({ step, item }: EntryTask): Write {
  return { do: step.do === "reopen" ? "reopen" : "resolve", thread: item.observation.id };
}

/** Returns whether it had to write. */
async function readBack(run: Run, sent: readonly EntryTask[], following: readonly EntryTask[]): Promise<boolean> {
  const unseen = (): EntryTask[] => sent.filter((task) => task.status === "pending" && task.inFlight);
  await run.lookFor("the resolved threads", () => unseen().length === 0, [...sent, ...following]);
  for (const task of unseen()) {
    const conversation = run.view.conversations.get(task.item.observation.id);
    const drift = conversation ? driftOf(task.item, conversation) : "the conversation was deleted";
    task.inFlight = false;
    if (drift) settle(task, "held", drift);
    else if (task.sends >= MOST_SENDS) settle(task, "unknown", "it was sent twice, and the thread has not changed");
  }
  await run.conclude(sent.filter((task) => !isComplete(task) && task.acknowledged), "void");
  return await confirmOrUndo(run, sent.filter(isComplete));
}

/** Finishes the read-back of a run that ended between a write and its check. */
export async function recoverTransitions(run: Run): Promise<void> {
  if (run.view.pull.state !== "open") return;
  const unchecked = run.entryTasks().filter((task) => {
    const state = run.setup.journal.get(run.keyOf(task))?.state ?? "void";
    return isComplete(task) && state !== "void" && state !== "confirmed";
  });
  await confirmOrUndo(run, unchecked);
}

/** A lagging read can hide a comment from its window's read-back. A bot's chatter this late is only reported. */
export async function recheckResolved(run: Run): Promise<void> {
  // An earlier run's resolve may have shown only during this one.
  await recoverTransitions(run);
  for (const task of run.entryTasks().filter((task) => closedUnread(task, run) && hasNewWordsOfAPerson(task, run))) {
    if (task.status === "done") await undoResolve(run, task);
    else if (task.status === "already" && !run.setup.journal.get(run.keyOf(task))) {
      // It may have been resolved by hand after reading, which is not ours to undo.
      const drift = driftOf(task.item, run.conversationOf(task));
      settle(task, "held", `${drift}, and this machine cannot tell whether that was read before it was resolved`);
    }
  }
}

function hasNewWordsOfAPerson(task: EntryTask, run: Run): boolean {
  return run.conversationOf(task).remarks.some(({ comment, author, role, hash }) =>
    role === "feedback" && !author.bot &&
    !task.item.observation.comments.some((known) => known.id === comment.number && known.hash === hash)
  );
}

function closedUnread(task: EntryTask, run: Run): boolean {
  if (task.step.do !== "resolve" || !isComplete(task)) return false;
  const conversation = run.conversationOf(task);
  const resolver = conversation.thread?.resolvedBy;
  return (!resolver || sameActor(resolver, run.view.viewer)) && !!driftOf(task.item, conversation);
}

/** Returns whether it had to write. */
async function confirmOrUndo(run: Run, tasks: readonly EntryTask[]): Promise<boolean> {
  const unread = tasks.filter((task) => closedUnread(task, run));
  await run.conclude(tasks.filter((task) => !unread.includes(task)), "confirmed");
  for (const task of unread) await undoResolve(run, task);
  return unread.length > 0;
}

/** The journal keeps the resolve unconfirmed until the thread is open again, so a rerun finishes this too. */
async function undoResolve(run: Run, task: EntryTask): Promise<void> {
  if (!isComplete(task) || run.faults.has(task)) return;
  const drift = driftOf(task.item, run.conversationOf(task));
  const { id } = task.item.observation;
  await run.setup.journal.append([{ key: run.keyOf(task), state: "sent" }]);
  for (let sends = 0; sends < MOST_SENDS && isComplete(task);) {
    const [outcome] = await run.send([{ write: { do: "reopen", thread: id } }], undefined, "unguarded");
    if (outcome?.kind === "throttled") continue;
    sends++;
    await run.lookFor("the reopened thread", () => !isComplete(task) || outcome?.kind === "refused", [task]);
  }
  if (isComplete(task)) {
    run.faults.set(task, `${drift} while it was being resolved, and it could not be reopened`);
    return;
  }
  settle(task, "held", `${drift} while it was being resolved, so it was reopened`);
  await run.conclude([task], "void");
}
