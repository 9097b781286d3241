// Putting replies into a draft, and telling what it then holds.
import { ownDraftComment } from "../../../core/model/markers/markers.ts";
import type { Draft } from "../../../core/model/review.ts";
import { wasSkipped } from "../../../core/model/write-outcome.ts";
import { dispositionOf } from "../../../core/triage/replies/replies.ts";
import type { Write } from "../../../forge/ports.ts";
import { option, phrase } from "../../../lib/phrase.ts";
import { lastAttemptAt } from "../engine/attempts.ts";
import { guardedWrite, type Outgoing, type SentWrite } from "../engine/guarded-write.ts";
import type { Run } from "../engine/run.ts";
import { plannedHash } from "../engine/standing.ts";
import { anchorOf, type EntryTask, isComplete, isInReview, isPending, markUnfinished } from "../engine/task.ts";
import { requireNoPersonalDraft } from "../preflight/preflight.ts";
import type { OwnDraft } from "./draft.ts";

export const NOT_SHOWN = phrase`the drafted replies did not show in time; apply again, or raise ${option("settleMs")}`;

/** How a draft differs from the planned set. */
interface Gap {
  missing: EntryTask[];
  /** It holds a comment of ours that is doubled, reworded since, or for a conversation now held. */
  hasSurplus: boolean;
  surplus: Draft["comments"];
}

export function pendingInReview(run: Run): EntryTask[] {
  return run.pending("reply", "finding", "comment").filter(isInReview);
}

export function gapOf(draft: Pick<Draft, "comments"> | undefined, tasks: readonly EntryTask[]): Gap {
  const missing = new Map(tasks.filter(({ step }) => !step.via).map((task) => [task.item.observation.id, task]));
  const surplus = (draft?.comments ?? []).filter(({ body }) => {
    const staged = ownDraftComment(body);
    const item = missing.get(staged?.itemId ?? "")?.item;
    const isPlanned = item && staged?.textHash === plannedHash(item) && staged.seen === item.observation.seen &&
      staged.disposition === dispositionOf(item.entry);
    return !(isPlanned && missing.delete(staged.itemId));
  });
  // guard: the draft equals the planned set
  return { missing: [...missing.values()], hasSurplus: surplus.length > 0, surplus };
}

/** The writes of each staging request. */
type Staging = readonly (readonly SentWrite<EntryTask>[])[];

/** Adds the tasks' replies to the draft. `awaitStaged` then looks for all of them at once. */
export async function stage(
  run: Run,
  draft: string,
  tasks: readonly EntryTask[],
  { stopsAtRefusal = false }: { stopsAtRefusal?: boolean } = {},
): Promise<Staging> {
  const requests: (readonly SentWrite<EntryTask>[])[] = [];
  await guardedWrite(run, tasks, {
    guard: "after-throttling",
    precondition: () => !(stopsAtRefusal && requests.at(-1)?.some(({ outcome }) => outcome.kind === "refused")),
    window: (waiting) => waiting.filter(isPending).slice(0, run.batcher.size),

    progress: (window) => ({
      kind: "counting",
      work: "draft",
      done: requests.flat().length + window.length,
      total: tasks.length,
    }),
    write(task): Outgoing {
      requireNoPersonalDraft(run);
      return {
        write: stagingOf(task, draft, run.bodyOf(task)),
        lines: [{ key: stagingKey(draft, task.item.observation.id) }],
      };
    },
    afterSend: (sent) => void requests.push(sent),
  });
  return requests;
}

export function stagingKey(draft: string, conversation: string): string {
  return `stage ${conversation} in ${draft}`;
}

// guard: a reply that may still land is not staged again
export function wasSentTo(draft: string, task: EntryTask, { setup: { journal } }: Run): boolean {
  return (journal.get(stagingKey(draft, task.item.observation.id))?.state ?? "void") !== "void";
}

/** Whether a draft holds replies, and the journal cannot show that nobody has sent its submit. */
// guard: a draft whose submit may yet land is not added to
export function mayBeSubmitted(draft: Draft | undefined, run: Run): boolean {
  const tasks = pendingInReview(run).filter(({ step }) => !step.via);
  const { missing, hasSurplus } = gapOf(draft, tasks);
  const isUnsent = (task: EntryTask, id: string): boolean => {
    const line = lastAttemptAt(task, run);
    return wasSentTo(id, task, run) && (line?.draft !== id || line.state === "void");
  };
  const unstaged = new Set(missing);
  return !!draft && (hasSurplus || tasks.some((task) => !unstaged.has(task) && !isUnsent(task, draft.id)));
}

/**
 * If any reply of a request is in the draft, the server has processed that request. Its missing replies cannot arrive
 * late, so the journal records that they are safe to send to this draft again.
 */
export async function ruleOutLeftovers(
  run: Run,
  draft: string,
  staging: Staging,
  missing: readonly EntryTask[],
): Promise<void> {
  const processed = staging.filter((request) => request.some(({ item }) => isPending(item) && !missing.includes(item)));
  const leftOver = processed.flat().filter(({ item, outcome }) => outcome.kind === "unknown" && missing.includes(item));
  await run.setup.journal.append(
    leftOver.map(({ item }) => ({ key: stagingKey(draft, item.item.observation.id), state: "void" })),
  );
}

function stagingOf(task: EntryTask, draft: string, body: string): Write {
  return task.step.do === "reply"
    ? { do: "stage", draft, thread: task.item.observation.id, body }
    : { do: "stage-thread", draft, ...anchorOf(task), body };
}

/** Reads until the draft shows all that was staged, because a submit would also publish a copy that we cannot see. */
export async function awaitStaged(run: Run, own: OwnDraft, staging: Staging): Promise<void> {
  const sent = staging.flat();
  const acknowledged = sent.flatMap(({ item, outcome }) => outcome.kind === "done" ? [{ item, id: outcome.id }] : []);
  const lost = sent.filter(({ outcome }) => outcome.kind === "unknown" && !wasSkipped(outcome)).map(({ item }) => item);
  const areSeen = (): boolean => {
    const drafted = new Set(own.visible()?.comments.map((comment) => comment.id));
    const isPublished = (task: EntryTask, id?: string): boolean =>
      isComplete(task) && run.conversationOf(task).replies.some((reply) => reply.comment.id === id);
    // guard: staged replies are seen before the submit
    return [...acknowledged].every(({ item, id }) => drafted.has(id ?? "") || isPublished(item, id));
  };
  // In a draft that an earlier run filled, a copy that shows up need not be the one whose response was lost.
  const lostAreFound = (): boolean =>
    lost.length === 0 || (own.isNew() && gapOf(own.visible(), lost).missing.length === 0);
  const isShown = (): boolean => (!!own.visible() || !own.isNew()) && areSeen() && lostAreFound();
  // Pausing first lets the last of these reads be the submit's guard.
  await run.pacer.awaitTurn();
  await run.lookFor("the drafted replies", () => pendingInReview(run).length === 0 || isShown());
  run.requireCurrent();
  requireNoPersonalDraft(run);
  if (areSeen() && acknowledged.length > 0) run.noteCaughtUp();
  for (const task of areSeen() ? [] : pendingInReview(run)) markUnfinished(task, "reads-lag", NOT_SHOWN);
}
