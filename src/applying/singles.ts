// The writes that are public the moment they are sent: general comments, edits and reactions.
import type { Write } from "../forge/ports.ts";
import { sameActor } from "../review/bots.ts";
import type { OurReply } from "../review/model.ts";
import type { OwnDraft } from "./draft.ts";
import { plannedHash } from "./guards.ts";
import type { Run } from "./run.ts";
import { carriesText, type EntryTask, isComplete, settle } from "./task.ts";

type Kind = "comment" | "edit" | "react";

const LABELS: Readonly<Record<Kind, string>> = { comment: "general comments", edit: "edits", react: "reactions" };

export async function publishComments(run: Run, own: OwnDraft): Promise<void> {
  if (run.pending("comment").length === 0) return;
  if (await own.catchUp()) return await publishEach(run, "comment");
  for (const task of run.pending("comment")) {
    settle(task, "held", "reads lag too far behind to rule out an earlier copy; apply again, or raise --settle");
  }
}

/** A lost response is looked for. Only an edit or a reaction is then sent again, since a repeat of those is harmless. */
export async function publishEach(run: Run, kind: Kind): Promise<void> {
  const mostSends = kind === "comment" ? 1 : 2;
  const tasks = run.pending(kind);
  const waiting = (): EntryTask[] => run.pending(kind).filter((task) => !task.acknowledged && task.sends < mostSends);
  while (waiting().length > 0) {
    let batch = waiting().slice(0, run.setup.forge.capabilities.writesPerRequest);
    await run.awaitTurn();
    if (kind !== "react") await run.guard(batch);
    batch = batch.filter((task) => task.status === "pending" && !holdForUnpublishedReply(task, run));
    if (batch.length === 0) continue;
    run.setup.world.progress(
      `Sending ${LABELS[kind]}: ${tasks.length - waiting().length + batch.length} of ${tasks.length}`,
    );
    await run.sendTasks(batch, (task) => writeOf(kind, task, run));
    const lost = batch.filter((task) => task.status === "pending" && !task.acknowledged && task.sends > 0);
    if (lost.length === 0) continue;
    await run.lookFor(`the ${LABELS[kind]}`, () => lost.every(isComplete), lost);
    if (kind !== "comment") { for (const task of lost) task.inFlight = false; }
    run.requireCurrent();
  }
  const sent = run.pending(kind).filter((task) => task.acknowledged);
  if (sent.length > 0) await run.lookFor(`the ${LABELS[kind]}`, () => sent.every(isComplete));
  await run.conclude(tasks.filter(isComplete), "confirmed");
  for (const task of run.pending(kind)) {
    settle(task, "unknown", `it was sent but has not appeared${task.reason ? ` (${task.reason})` : ""}`);
  }
  run.requireCurrent();
}

/** A reaction or a transition without the words that explain it would mislead. */
export function holdForUnpublishedReply(task: EntryTask, run: Run): boolean {
  const waits = !carriesText(task) && run.siblings(task).some((other) => carriesText(other) && !isComplete(other));
  if (waits) settle(task, "held", "its reply is not published");
  return waits;
}

function writeOf(kind: Kind, task: EntryTask, run: Run): Write {
  const { opening, replies } = run.conversationOf(task);
  if (kind === "react") return { do: "react", comment: opening.comment.id };
  const body = run.bodyOf(task);
  return kind === "comment" ? { do: "comment", body } : { do: "edit", comment: replies.at(-1)!.comment, body };
}

/** Puts the planned text back, once, where the forge stored it garbled. */
export async function repairGarbled(run: Run): Promise<void> {
  const garbledReply = (task: EntryTask): OurReply | undefined =>
    run.conversationOf(task).replies.find(({ condition, textHash, comment }) =>
      condition === "garbled" && textHash === plannedHash(task.item) && sameActor(comment.author, run.view.viewer)
    );
  const isGarbled = (task: EntryTask): boolean => carriesText(task) && isComplete(task) && !!garbledReply(task);
  const tasks = run.entryTasks().filter(isGarbled);
  for (const task of tasks) {
    for (let tries = 0; tries < 2;) {
      await run.awaitTurn();
      await run.guard([task]);
      if (!isGarbled(task)) break;
      const [outcome] = await run.send([{
        write: { do: "edit", comment: garbledReply(task)!.comment, body: run.bodyOf(task) },
      }]);
      if (outcome?.kind === "throttled") continue;
      tries += outcome?.kind === "unknown" ? 1 : 2;
    }
  }
  if (tasks.length === 0) return;
  await run.lookFor("the repaired text", () => !tasks.some(isGarbled));
  for (const task of tasks) {
    if (isGarbled(task)) run.faults.set(task, "the text arrived garbled, and again when it was repaired");
    else if (isComplete(task) && run.conversationOf(task).replies.at(-1)?.condition === "intact") run.repaired++;
  }
  run.requireCurrent();
}
