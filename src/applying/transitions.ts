import { sameActor } from "../review/bots.ts";
import type { Conversation } from "../review/model.ts";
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
  const next = (): EntryTask[] => run.pending("reopen", "resolve").filter(isReady).slice(0, WINDOW);

  for (let window = next(), guarded = false; window.length > 0;) {
    if (!guarded) {
      await run.awaitTurn();
      await run.guard(window);
    }
    const sent = window.filter(isReady);
    if (sent.length > 0) {
      run.setup.world.progress(
        `Resolving: ${total - run.pending("reopen", "resolve").length + sent.length} of ${total}`,
      );
      await run.sendTasks(
        sent,
        ({ step, item }) => ({ do: step.do === "reopen" ? "reopen" : "resolve", thread: item.observation.id }),
      );
    }
    const following = run.pending("reopen", "resolve").filter((task) => !sent.includes(task)).filter(isReady).slice(
      0,
      WINDOW,
    );
    // Pausing first keeps the guard next to the write that it guards.
    if (following.length > 0) await run.awaitTurn();
    const undid = await readBack(run, sent, following);
    run.requireCurrent();
    window = next();
    guarded = !undid && window.every((task) => following.includes(task) || sent.includes(task));
  }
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
  return await confirmOrUndo(run, sent.filter(isComplete), () => true);
}

/** Finishes the read-back of a run that ended between a resolve and its check. */
export async function recoverTransitions(run: Run): Promise<void> {
  const unchecked = run.entryTasks().filter((task) => {
    const state = run.setup.journal.get(run.keyOf(task))?.state ?? "void";
    return isComplete(task) && state !== "void" && state !== "confirmed";
  });
  await confirmOrUndo(run, unchecked, () => true);
}

/** A lagging read can hide a comment from its window's read-back. A bot's chatter this late is only reported. */
export async function recheckResolved(run: Run): Promise<void> {
  const byPerson = (task: EntryTask, { remarks }: Conversation): boolean =>
    remarks.some(({ author, role, hash }) =>
      role === "feedback" && !author.bot && !task.item.observation.comments.some((known) => known.hash === hash)
    );
  await confirmOrUndo(run, run.entryTasks().filter((task) => task.status === "done"), byPerson);
}

async function confirmOrUndo(
  run: Run,
  tasks: readonly EntryTask[],
  matters: (task: EntryTask, conversation: Conversation) => boolean,
): Promise<boolean> {
  const unread = tasks.filter((task) => {
    const conversation = run.conversationOf(task);
    const resolver = conversation.thread?.resolvedBy;
    const byUs = !resolver || sameActor(resolver, run.view.viewer);
    return task.step.do === "resolve" && byUs && !!driftOf(task.item, conversation) && matters(task, conversation);
  });
  await run.conclude(tasks.filter((task) => !unread.includes(task)), "confirmed");
  for (const task of unread) await undoResolve(run, task);
  return unread.length > 0;
}

/** The journal keeps the resolve unconfirmed until the thread is open again, so a rerun finishes this too. */
async function undoResolve(run: Run, task: EntryTask): Promise<void> {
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
