// The order of a run: the checks, the approval, the writes, and what is put right when it stops.
import { messageOf, ThreadplanError } from "../../lib/errors.ts";
import { phrase, useCase } from "../../lib/phrase.ts";
import { USUAL_TIMEOUT_MS } from "../verify/examine.ts";
import { type ConsentOptions, obtainConsent } from "./approval/consent.ts";
import { Leaseholder } from "./engine/lease.ts";
import type { Run } from "./engine/run.ts";
import { markUnfinished, type Task, wasSent } from "./engine/task.ts";
import { reclassify, requireNoWakingStepHeld } from "./engine/trigger-order.ts";
import { preflight } from "./preflight/preflight.ts";
import { publish } from "./publish.ts";
import { deleteDuplicates, requireDuplicates } from "./recovery/duplicates.ts";
import { restoreMetadata } from "./recovery/restore-metadata.ts";
import { holdDoubtful, noteOthersResolves, settleEarlierReplies } from "./recovery/unconfirmed-writes.ts";
import { recoverTransitions } from "./recovery/undo-transitions.ts";
import { isUnfinished } from "./report.ts";
import { OwnDraft } from "./steps/draft.ts";
import { DraftNotes } from "./steps/draft-notes.ts";
import { requirePushable } from "./steps/push.ts";
import { requireVerified, watchForUnexpectedRuns } from "./strict.ts";
import { countdown, verifyRun } from "./then-verify.ts";

export interface AttemptOptions extends ConsentOptions {
  /** Once every step is complete, waits for what the steps woke, as `verify` does. */
  verify?: boolean;
  /** The time that verifying shares with a review request's wait for the reviews that are already running. */
  timeoutMs?: number;
}

/** Returns what stopped the run, if anything did. */
export async function attempt(run: Run, options: AttemptOptions): Promise<ThreadplanError | undefined> {
  const { dryRun, deleteDuplicates: granted = [], timeoutMs = USUAL_TIMEOUT_MS } = options;
  const timeLeftMs = countdown(timeoutMs, run.setup.runtime.clock);
  const own = new OwnDraft(run);
  const notes = new DraftNotes(run);
  // guard: the lease excludes another machine
  const lease = options.lease && !dryRun ? new Leaseholder(run) : undefined;
  if (lease) run.writeUnder(lease);
  let isApproved = false;
  try {
    // This finishes an earlier run's approved work. It comes first because it matters most when the plan is now stale.
    if (!dryRun) await recoverTransitions(run);
    if (!dryRun) await noteOthersResolves(run);
    if (!dryRun) await notes.recover();
    const warnings = await preflight(run);
    requireVerified(run);
    requireDuplicates(run, granted);
    if (run.remaining().length > 0 || granted.length > 0) await reclassify(run);
    requireUnchanged(run);
    // A step that is held below may be the work of a run that holds the lease. Taking the lease then reports that run.
    const hasWork = run.remaining().length > 0;
    await holdDoubtful(run);
    // Planning again would not help these steps: they wait to be resumed, or they hold up no waking write.
    const excused = run.tasks.filter(({ state }) => state.kind === "held");
    const { mayMerge, mayPush } = await obtainConsent(run, warnings, options);
    // Trying the push runs the clone's pre-push hook, so it is tried only if the push is allowed.
    if (mayPush) await requirePushable(run);
    // guard: a dry run writes nothing
    if (dryRun) return undefined;
    if (lease && (hasWork || options.verify)) {
      await lease.hold();
      await run.guard();
    }
    // A prompt can stand open for hours, and the automation can change in that time.
    if (options.ask && (!options.yes || options.asksForGrants) && run.remaining().length > 0) await reclassify(run);
    requireUnchanged(run, excused);
    requireVerified(run);
    const requireNoUnexpectedRun = watchForUnexpectedRuns(run);
    isApproved = true;
    await settleEarlierReplies(run);
    // The checks above can take minutes, as a pre-push hook does, so no read among them guards a write.
    run.token.useUp();
    await publish(run, own, notes, { mayMerge, timeLeftMs });
    await noteOthersResolves(run);
    requireNoUnexpectedRun();
    await deleteDuplicates(run, granted);
    if (options.verify && !isUnfinished(run)) run.verification = await verifyRun(run, timeLeftMs());
    return undefined;
  } catch (cause) {
    return await stop(run, own, notes, cause);
  } finally {
    try {
      if (isApproved) await restoreMetadata(run);
    } finally {
      await lease?.release();
    }
  }
}

/** Stops the run if a held step would hold a waking one. Once something is public, finishing the rest does less harm. */
function requireUnchanged(run: Run, excused: readonly Task[] = []): void {
  if (!run.published && run.remaining().length > 0) requireNoWakingStepHeld(run, excused);
}

async function stop(run: Run, own: OwnDraft, notes: DraftNotes, cause: unknown): Promise<ThreadplanError> {
  // Once something is public, even a failure that we did not expect has to end in a report of it.
  if (!(cause instanceof ThreadplanError) && !run.published) throw cause;
  const next = phrase`run ${useCase("apply", [run.setup.file])} again; it sends only what is missing`;
  // An interruption also reaches git, whose failure is then not the thing to report.
  const error = run.setup.runtime.signal?.aborted
    ? new ThreadplanError("aborted", { problem: "The run was interrupted", next }, { cause })
    : cause instanceof ThreadplanError
    ? cause
    : new ThreadplanError("unexpected", { problem: `The run failed unexpectedly: ${messageOf(cause)}`, next }, {
      cause,
    });
  for (const task of run.remaining()) {
    if (wasSent(task)) {
      markUnfinished(task, "not-seen", "it was sent, and the run stopped before it could be read back");
    } else markUnfinished(task, "stopped", "the run stopped");
  }
  const isPlanOutdated = error.code === "stale" || error.code === "unexpected-run";
  if (isPlanOutdated && run.wrote) {
    // The change that made the plan stale may be a comment in a thread whose resolve has only just shown.
    await recoverTransitions(run).catch(() => {});
    // A stale plan will never submit its draft. After any other stop, the next run picks the draft up.
    await own.tidy().catch(() => {});
  }
  if (isPlanOutdated) await notes.tidy().catch(() => notes.warnOfLeftovers());
  else notes.warnOfLeftovers();
  return error;
}
