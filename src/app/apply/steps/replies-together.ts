// Sends a plan's direct replies as draft notes and one publish, so that people get one notification for all of them.
// Each note still fires its own event, so the plan's order holds as it is, and any reply can go directly instead.
import { sameActor } from "../../../core/model/actors.ts";
import { wakes } from "../../../core/triggers/order.ts";
import { lineFor } from "../engine/attempts.ts";
import { guardedWrite, type SentWrite } from "../engine/guarded-write.ts";
import type { Run } from "../engine/run.ts";
import {
  type EntryTask,
  isComplete,
  isPending,
  markSent,
  markUnfinished,
  mayHaveHappened,
  wasSent,
} from "../engine/task.ts";
import { holdIfEarly } from "../engine/trigger-order.ts";
import { type DraftNotes, NOTES, PUBLISH_KEY } from "./draft-notes.ts";
import { gapOf, NOT_SHOWN, stage, stagingKey } from "./staging.ts";

const MOST_ROUNDS = 4;

const WHY = {
  personal: "you have draft comments of your own, which would be published with them",
  reviewer: "you are a reviewer here, and publishing drafts would change your review's state",
  doubt: "an earlier publish of drafts may not have finished",
  lost: "a draft that got no answer may still arrive",
  unsteady: "the server did not keep the drafts as they were sent",
  resolved: "publishing a draft would reopen a resolved thread",
};

interface Batch {
  run: Run;
  notes: DraftNotes;
  tasks: readonly EntryTask[];
  /** The threads for which a draft was sent and got no answer. */
  lost: Set<string>;
}

/** Publishes together those of the replies that safely can be. The others stay pending, to be sent directly. */
export async function publishTogether(run: Run, notes: DraftNotes, tasks: readonly EntryTask[]): Promise<void> {
  const pending = (): EntryTask[] => tasks.filter(isPending);
  if (!notes.isInUse() || holdIfEarly(run, pending())) return;
  const { journal, plan } = run.setup;
  const isLost = (id: string): boolean => ["sent", "unknown"].includes(journal.get(stagingKey(NOTES, id))?.state ?? "");
  const batch = { run, notes, tasks, lost: new Set(plan.snapshot.map(({ id }) => id).filter(isLost)) };
  const count = pending().length;
  const obstacle = wantedIn(batch).length > 1 ? await notes.watching(() => draftAndPublish(batch)) : undefined;
  if (pending().length > 0) await notes.withdrawAll();
  run.requireCurrent();

  const drafted = new Set(notes.ours().map(({ thread }) => thread));
  for (const task of pending().filter(({ item }) => drafted.has(item.observation.id))) {
    markUnfinished(task, "draft-failed", "its draft could not be removed, and would be a second copy; apply again");
  }
  const why = obstacle ?? (pending().some((task) => isResolved(task, run)) ? WHY.resolved : undefined);
  if (!why || count < 2 || pending().length === 0) return;
  const subject = pending().length === 1 ? "1 reply goes out with" : `${pending().length} replies go out each with`;
  run.notices.push(`${subject} a notification of its own, because ${why}.`);
}

/** The replies that may be drafted. One that wakes automation is left out, since it has to be the last to be public. */
function wantedIn({ run, tasks }: Batch): EntryTask[] {
  return tasks.filter((task) => isPending(task) && !wakes(task.step) && !isResolved(task, run));
}

// guard: GitLab: no draft is published in a resolved thread
function isResolved(task: EntryTask, run: Run): boolean {
  return !!run.conversationOf(task).thread?.resolved;
}

/** Why no publish may be sent, going by the last read. */
function obstacleTo(batch: Batch): string | undefined {
  const { run: { view: { pull, viewer } }, notes, lost } = batch;
  if (notes.unavailable) return `the server offers no draft notes (${notes.unavailable})`;
  // guard: GitLab: a person's drafts are not published
  if (notes.personal().length > 0) return WHY.personal;
  // guard: GitLab: a reviewer's state is left alone
  if (pull.reviewers?.some((reviewer) => sameActor(reviewer, viewer))) return WHY.reviewer;
  if (notes.isPublishInDoubt()) return WHY.doubt;
  // An account has at most one draft in a thread. So a lost draft is harmless if its thread gets a draft now.
  const covered = new Set(wantedIn(batch).map(({ item }) => item.observation.id));
  return [...lost].every((thread) => covered.has(thread)) ? undefined : WHY.lost;
}

/** The wanted replies that have no draft, and the ids of our drafts that are not a wanted reply in its own thread. */
function differenceOf(batch: Batch): { missing: EntryTask[]; surplus: string[] } {
  const [wanted, ours] = [wantedIn(batch), batch.notes.ours()];
  const { missing, surplus } = gapOf({ comments: ours.filter(({ thread }) => thread) }, wanted);
  // guard: GitLab: only the planned drafts are published
  return { missing, surplus: [...surplus, ...ours.filter(({ thread }) => !thread)].map(({ id }) => id) };
}

/** Brings our drafts to exactly the wanted replies, and publishes them once. Returns what stood in the way. */
async function draftAndPublish(batch: Batch): Promise<string | undefined> {
  const { notes } = batch;
  if (!notes.unavailable) await notes.list();
  for (let round = 0; round < MOST_ROUNDS && wantedIn(batch).length > 0; round++) {
    const obstacle = obstacleTo(batch);
    if (obstacle) return obstacle;
    await notes.withdraw(differenceOf(batch).surplus);
    const refusal = await draftMissing(batch);
    if (refusal) return `the server refused a draft (${refusal})`;
    const sent = await publish(batch);
    if (sent?.outcome.kind === "refused") return `the server refused to publish the drafts (${sent.outcome.message})`;
    // After the publish, a draft that arrives late can no longer be sent with it.
    if (sent) return obstacleTo({ ...batch, lost: new Set() });
  }
  return wantedIn(batch).length > 0 ? obstacleTo(batch) ?? WHY.unsteady : undefined;
}

/** Drafts the missing replies, and reads until they show. Returns the forge's words if it refused one. */
async function draftMissing(batch: Batch): Promise<string | undefined> {
  const { run, notes, lost } = batch;
  const staging = await stage(run, NOTES, differenceOf(batch).missing, { stopsAtRefusal: true });
  const sent = staging.flat();
  if (sent.length === 0) return undefined;
  for (const { item: { item }, outcome } of sent) {
    if (outcome.kind === "done") notes.expect(outcome.id!);
    if (outcome.kind === "unknown") lost.add(item.observation.id);
  }
  const unanswered = sent.filter(({ outcome }) => outcome.kind === "unknown").map(({ item }) => item);
  const areFound = (): boolean => gapOf({ comments: notes.ours() }, unanswered).missing.length === 0;
  // Pausing first lets the last of these reads be the publish's guard.
  await run.pacer.awaitTurn();
  await run.lookFor("the drafted replies", () => notes.areAllSeen() && areFound());
  run.requireCurrent();
  // Reads that show our drafts also show the replies of an earlier run, whose journal we may not have.
  if (!notes.areAllSeen()) {
    batch.tasks.filter(isPending).forEach((task) => markUnfinished(task, "reads-lag", NOT_SHOWN));
  } else if (sent.some(({ outcome }) => outcome.kind === "done")) run.noteCaughtUp();
  const refused = sent.find(({ item, outcome }) => outcome.kind === "refused" && isPending(item));
  return refused?.outcome.kind === "refused" ? refused.outcome.message : undefined;
}

/** Sends the publish if the guard's read shows exactly the wanted replies among the drafts. It is never repeated. */
async function publish(batch: Batch): Promise<SentWrite<string> | undefined> {
  const { run, notes } = batch;
  let tasks: EntryTask[] = [];
  const [sent] = await guardedWrite(run, [NOTES], {
    guard: "always",
    precondition(): boolean {
      tasks = wantedIn(batch);
      const { missing, surplus } = differenceOf(batch);
      return tasks.length > 0 && missing.length + surplus.length === 0 && !obstacleTo(batch) &&
        !holdIfEarly(run, tasks);
    },
    progress: () => ({ kind: "publishing", replies: tasks.length, inReview: false }),
    write: () => ({
      write: { do: "submit", draft: NOTES },
      lines: [{ key: PUBLISH_KEY }, ...tasks.map((task) => ({ ...lineFor(task, run), draft: NOTES }))],
      onOutcome(outcome): void {
        if (mayHaveHappened(outcome)) tasks.forEach((task) => markSent(task, outcome));
      },
    }),
  });
  if (!sent || sent.outcome.kind === "refused") return sent;
  if (sent.outcome.kind === "unknown") {
    // The sooner the drafts are gone, the less a publish that is still on its way can send without a guard.
    await notes.list();
    await notes.withdrawAll(sent.outcome.hasEnded);
  }
  // The answer names no note, and a draft is deleted even if its note could not be saved.
  const awaited = (): EntryTask[] => tasks.filter((task) => isPending(task) && wasSent(task));
  if (run.remaining().length > tasks.length) await run.pacer.awaitTurn();
  await run.lookFor("the published replies", () => awaited().length === 0);
  await run.conclude(tasks.filter(isComplete), "confirmed");
  for (const task of awaited()) {
    markUnfinished(task, "not-seen", "its draft was sent to be published, and has not appeared");
  }
  return sent;
}
