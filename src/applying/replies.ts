import type { Write } from "../forge/ports.ts";
import { ownDraftComment } from "../review/markers.ts";
import type { Draft } from "../review/model.ts";
import { dispositionOf } from "../triage/replies.ts";
import type { OwnDraft } from "./draft.ts";
import { plannedHash } from "./guards.ts";
import { holdIfEarly } from "./law.ts";
import { requireNoPersonalDraft } from "./preflight.ts";
import type { Run } from "./run.ts";
import { mayHaveHappened, type Outgoing, send } from "./send.ts";
import { anchorOf, type EntryTask, isComplete, isInReview, settle } from "./task.ts";

const MOST_ROUNDS = 6;

/** How a draft differs from the planned set. */
interface Gap {
  missing: EntryTask[];
  /** It holds a comment of ours that is doubled, reworded since, or for a conversation now held. */
  hasSurplus: boolean;
}

/** Brings our draft to exactly the planned replies, submits it once, and reads the replies back. */
export async function publishReplies(run: Run, own: OwnDraft): Promise<void> {
  const wanted = (): EntryTask[] => pendingInReview(run);
  if (holdIfEarly(run, wanted())) return;
  for (let round = 0; round < MOST_ROUNDS && wanted().length > 0; round++) {
    // Staging a reply shows that reads have caught up. A review that only carries general comments stages nothing.
    if (run.pending("reply", "finding").length === 0 && !await own.catchUp(wanted())) return;
    if (wanted().length === 0) return;
    const id = await own.open();
    // A new thread's lines are counted at its draft's commit, and a draft that we found may be of an older one.
    if (!own.isNew() && run.pending("finding").length > 0) {
      await own.discard(id);
      run.requireCurrent();
      continue;
    }
    const staging = await stage(run, id, gapOf(own.visible(), wanted()).missing);
    await awaitStaged(run, own, staging);
    const draft = own.visible();
    const { missing, hasSurplus } = gapOf(draft, wanted());
    // A draft that we found may have been submitted or discarded a moment ago, so its refusals are not final.
    // For the same reason it goes whole: deleting one comment would succeed even after that comment was published.
    if (draft?.id !== id || hasSurplus || (staging.refused.size > 0 && !own.isNew())) {
      if (wanted().length > 0) await own.discard(id);
      run.requireCurrent();
      continue;
    }
    for (const [task, message] of staging.refused) if (task.status === "pending") settle(task, "denied", message);
    const isReady = wanted().length > 0 && missing.every((task) => task.status !== "pending");
    if (isReady && !holdIfEarly(run, wanted()) && await submit(run, own, id) === "throttled") round--;
  }
  for (const task of wanted()) {
    if (task.sends > 0) {
      settle(task, "unknown", "the review was submitted, but this reply has not appeared as published");
    } else settle(task, "held", "the draft review could not be brought to the planned replies; apply again");
  }
}

function pendingInReview(run: Run): EntryTask[] {
  return run.pending("reply", "finding", "comment").filter(isInReview);
}

function gapOf(draft: Draft | undefined, tasks: readonly EntryTask[]): Gap {
  const missing = new Map(tasks.filter(({ step }) => !step.via).map((task) => [task.item.observation.id, task]));
  const surplus = (draft?.comments ?? []).filter(({ body }) => {
    const staged = ownDraftComment(body);
    const item = missing.get(staged?.itemId ?? "")?.item;
    const isPlanned = item && staged?.textHash === plannedHash(item) && staged.seen === item.observation.seen &&
      staged.disposition === dispositionOf(item.entry);
    return !(isPlanned && missing.delete(staged.itemId));
  });
  return { missing: [...missing.values()], hasSurplus: surplus.length > 0 };
}

/** What came of staging, by task. */
interface Staging {
  acknowledged: Map<EntryTask, string | undefined>;
  lost: EntryTask[];
  refused: Map<EntryTask, string>;
}

async function stage(run: Run, draft: string, queue: EntryTask[]): Promise<Staging> {
  const { forge: { capabilities }, world } = run.setup;
  const total = queue.length;
  const staging: Staging = { acknowledged: new Map(), lost: [], refused: new Map() };
  while (queue.length > 0) {
    const batch = queue.splice(0, capabilities.writesPerRequest).filter((task) => task.status === "pending");
    if (batch.length === 0) continue;
    requireNoPersonalDraft(run);
    world.progress(`Drafting replies: ${total - queue.length} of ${total}`);
    const outgoing = batch.map((task): Outgoing => ({ write: stagingOf(task, draft, run.bodyOf(task)) }));
    await send(run, outgoing, (outcome, index) => {
      const task = batch[index]!;
      if (outcome.kind === "throttled") queue.push(task);
      else if (outcome.kind === "refused") staging.refused.set(task, outcome.message);
      else if (outcome.kind === "unknown") staging.lost.push(task);
      else staging.acknowledged.set(task, outcome.id);
    });
  }
  return staging;
}

function stagingOf(task: EntryTask, draft: string, body: string): Write {
  return task.step.do === "reply"
    ? { do: "stage", draft, thread: task.item.observation.id, body }
    : { do: "stage-thread", draft, ...anchorOf(task), body };
}

/** The guard before a submit. It waits for what was staged, since a copy that we cannot see would be published too. */
async function awaitStaged(run: Run, own: OwnDraft, { acknowledged, lost }: Staging): Promise<void> {
  const unseen = (): EntryTask[] => {
    const drafted = new Set(own.visible()?.comments.map((comment) => comment.id));
    const isPublished = (task: EntryTask, id?: string): boolean =>
      isComplete(task) && run.conversationOf(task).replies.some((reply) => reply.comment.id === id);
    return [...acknowledged].filter(([task, id]) => !drafted.has(id ?? "") && !isPublished(task, id)).map(([task]) =>
      task
    );
  };
  // In a draft that an earlier run filled, a copy that shows up need not be the one whose response was lost.
  const lostAreFound = (): boolean =>
    lost.length === 0 || (own.isNew() && gapOf(own.visible(), lost).missing.length === 0);
  await run.awaitTurn();
  await run.lookFor(
    "the drafted replies",
    () =>
      pendingInReview(run).length === 0 || (!!own.visible() || !own.isNew()) && unseen().length === 0 && lostAreFound(),
  );
  run.requireCurrent();
  requireNoPersonalDraft(run);
  if (unseen().length === 0) run.caughtUp ||= acknowledged.size > 0;
  else {
    for (const task of pendingInReview(run)) {
      settle(task, "held", "the drafted replies did not show in time; apply again, or raise --settle");
    }
  }
}

async function submit(run: Run, own: OwnDraft, draft: string): Promise<"sent" | "throttled"> {
  const tasks = pendingInReview(run);
  const body = tasks.filter(({ step }) => step.via).map((task) => run.bodyOf(task)).join("\n\n") || undefined;
  run.setup.world.progress(
    `Publishing ${tasks.length} ${
      tasks.some(({ step }) => step.do === "finding") ? "comments" : tasks.length === 1 ? "reply" : "replies"
    } in one review`,
  );
  const lines = tasks.map((task) => ({ key: run.keyOf(task), draft }));
  const [outcome] = await send(run, [{ write: { do: "submit", draft, body }, lines }], (sent) => {
    if (mayHaveHappened(sent)) {
      for (const task of tasks) Object.assign(task, { sends: task.sends + 1, inFlight: true });
    }
    if (sent.kind === "done") own.forget(draft);
  });
  if (!outcome || outcome.kind === "throttled") return "throttled";
  await run.lookFor("the published replies", () => tasks.every(isComplete));
  await run.conclude(tasks.filter(isComplete), "confirmed");
  const unpublished = tasks.filter((task) => task.status === "pending");
  // Only the same draft may be submitted again: that cannot publish anything twice.
  const retry = outcome.kind === "unknown" && own.visible()?.id === draft && tasks.every((task) => task.sends < 2);
  for (const task of tasks) task.inFlight = false;
  for (const task of retry ? [] : unpublished) {
    if (outcome.kind === "refused" && task.sends === 0) settle(task, "denied", outcome.message);
    else settle(task, "unknown", "the review was submitted, but this reply has not appeared as published");
  }
  if (unpublished.length === 0) own.forget(draft);
  run.requireCurrent();
  return "sent";
}
