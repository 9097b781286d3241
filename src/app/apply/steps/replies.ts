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
import { requireNoPersonalDraft } from "../preflight/preflight.ts";
import type { OwnDraft } from "./draft.ts";
import { awaitStaged, gapOf, mayBeSubmitted, pendingInReview, ruleOutLeftovers, stage, wasSentTo } from "./staging.ts";

const MOST_ROUNDS = 6;
const MOST_SUBMITS = 2;
const NOT_PUBLISHED = "the review was submitted, but this reply has not appeared as published";

/** Brings our draft to exactly the planned replies, submits it once, and reads the replies back. */
export async function publishReplies(run: Run, own: OwnDraft): Promise<void> {
  const wanted = (): EntryTask[] => pendingInReview(run);
  if (holdIfEarly(run, wanted())) return;
  for (let round = 0; round < MOST_ROUNDS && wanted().length > 0; round++) {
    // Staging a reply shows that reads have caught up. A review that only carries general comments stages nothing.
    if (run.pending("reply", "finding").length === 0 && !await own.catchUp(wanted())) return;
    if (wanted().length === 0) return;
    const id = await own.open();
    const unstaged = gapOf(own.visible(), wanted()).missing;
    // A new thread's lines are counted at its draft's commit, and a draft that we found may be of an older one.
    const mayBeOld = !own.isNew() && run.pending("finding").length > 0;
    // A reply that was sent to this draft and does not show may still arrive, so a second copy needs a new draft.
    const mayDouble = unstaged.some((task) => wasSentTo(id, task, run));
    // If an earlier run's submit arrives late, it would publish the replies that we add now, without any guard.
    const mayGoOut = unstaged.length > 0 && !own.isNew() && mayBeSubmitted(own.visible(), run);
    // An empty draft that we found may be about to receive the replies of a killed run whose journal we do not have.
    // guard: an empty draft that was found is not added to
    const mayFillUp = unstaged.length > 0 && !own.isNew() && own.visible()?.comments.length === 0;
    if (mayBeOld || mayDouble || mayGoOut || mayFillUp) {
      await own.discard(id);
      run.requireCurrent();
      continue;
    }
    const staging = await stage(run, id, unstaged);
    // guard: a guard precedes the submit
    await awaitStaged(run, own, staging);
    const refused = staging.flat().flatMap(({ item, outcome }) =>
      outcome.kind === "refused" ? [{ task: item, message: outcome.message }] : []
    );
    const draft = own.visible();
    const { missing, hasSurplus } = gapOf(draft, wanted());
    if (own.isNew()) await ruleOutLeftovers(run, id, staging, missing);
    // A draft that we did not open may have been submitted a moment ago. So its refusals are tried again in a new
    // draft, and a surplus comment is never deleted by itself: that would delete it even if it is public by now.
    if (draft?.id !== id || hasSurplus || (refused.length > 0 && !own.isNew())) {
      if (wanted().length > 0) await own.discard(id);
      run.requireCurrent();
      continue;
    }
    for (const { task, message } of refused) {
      if (isPending(task)) markUnfinished(task, "refused", message);
    }
    if (wanted().length > 0 && !missing.some(isPending)) await submit(run, own, id);
  }
  for (const task of wanted()) {
    if (wasSent(task)) markUnfinished(task, "not-seen", NOT_PUBLISHED);
    else {markUnfinished(
        task,
        "draft-failed",
        "the draft review could not be brought to the planned replies; apply again",
      );}
  }
}

/** Publishes the draft, as long as the guard's read shows that it holds exactly the replies that are still pending. */
async function submit(run: Run, own: OwnDraft, draft: string): Promise<void> {
  const tasks = pendingInReview(run);
  const findings = tasks.filter(({ step }) => step.do === "finding").length;
  // A draft can be submitted only once, so sending the same submit again cannot publish anything twice.
  const mayRepeat = ({ outcome }: SentWrite<string>): boolean =>
    // guard: only the same draft is submitted again
    outcome.kind === "unknown" && own.visible()?.id === draft &&
    tasks.every(({ sends }) => sends.length < MOST_SUBMITS);
  await guardedWrite(run, [draft], {
    guard: "always",
    precondition(): boolean {
      requireNoPersonalDraft(run);
      const { missing, hasSurplus } = gapOf(own.visible(), tasks);
      const isAsPlanned = own.visible()?.id === draft && tasks.every(isPending) && missing.length === 0 && !hasSurplus;
      return isAsPlanned && !holdIfEarly(run, tasks);
    },
    progress: () => ({ kind: "publishing", replies: tasks.length - findings, findings, inReview: true }),
    write: () => ({
      write: {
        do: "submit",
        draft,
        body: tasks.filter(({ step }) => step.via).map((task) => run.bodyOf(task)).join("\n\n") || undefined,
      },
      lines: tasks.map((task) => ({ ...lineFor(task, run), draft })),
      onOutcome(outcome): void {
        if (mayHaveHappened(outcome)) tasks.forEach((task) => markSent(task, outcome));
        if (outcome.kind === "done") own.forget(draft);
      },
    }),
    effect: { name: "the published replies", isAwaited: () => !tasks.every(isComplete) },
    async afterSend([sent]): Promise<void> {
      const { outcome } = sent!;
      await run.conclude(tasks.filter(isComplete), "confirmed");
      const unpublished = tasks.filter(isPending);
      for (const task of unpublished) {
        if (mayRepeat(sent!)) run.stopAwaiting(task);
        else if (outcome.kind === "refused" && !wasSent(task)) markUnfinished(task, "refused", outcome.message);
        else markUnfinished(task, "not-seen", NOT_PUBLISHED);
      }
      if (unpublished.length === 0) own.forget(draft);
      run.requireCurrent();
    },
    mayRepeat,
  });
}
