import { messageOf, ThreadplanError } from "../errors.ts";
import { parsePullUrl } from "../forge/address.ts";
import { connect } from "../forge/connect.ts";
import type { World } from "../forge/ports.ts";
import { stateFolder } from "../journal/folder.ts";
import { openJournal } from "../journal/journal.ts";
import { takeLock } from "../journal/lock.ts";
import { problemsOf } from "../planning/check.ts";
import { readPlanFile, requireSound } from "../planning/plan-file.ts";
import { openSession } from "../planning/session.ts";
import { type ConsentOptions, obtainConsent } from "./consent.ts";
import { holdDoubtful } from "./doubts.ts";
import { OwnDraft } from "./draft.ts";
import { deleteDuplicates, requireDuplicates } from "./duplicates.ts";
import { blockedError, reclassify, requireNoWakingStepHeld } from "./law.ts";
import { Leaseholder } from "./lease.ts";
import { preflight } from "./preflight.ts";
import { publish } from "./publish.ts";
import { commitToPush, requirePushable, restoreMetadata } from "./push.ts";
import { failureReport, reportOf } from "./report.ts";
import { Run } from "./run.ts";
import type { Report } from "./schema.ts";
import { settle, type Task } from "./task.ts";
import { recoverTransitions } from "./transitions.ts";
import { readView } from "./view.ts";

export interface ApplyOptions extends ConsentOptions {
  resume?: boolean;
  paceMs?: number;
  settleMs?: number;
  /** How long a request for a review may wait for the reviews that are already running. */
  timeoutMs?: number;
}

/** Publishes a plan and reads it back. A failure that we expect comes back in the report, with its exit code. */
export async function apply(file: string, options: ApplyOptions, world: World): Promise<Report> {
  const mode = options.dryRun ? "dry_run" : "execute";
  let url: string | undefined;
  let unlock: (() => Promise<void>) | undefined;
  try {
    const planFile = await readPlanFile(file, world.cwd);
    const { plan } = planFile;
    url = plan.target.url;
    const notices = requireSound(await problemsOf(plan, world), planFile);
    if (plan.blockers.length > 0) throw blockedError(file, plan.blockers);
    const forge = await connect(parsePullUrl(url), world);
    const session = openSession(world, () => Promise.resolve(forge), planFile.path);
    // The lock comes before the read, or what another apply published in between would be missed.
    const folder = stateFolder(plan.target, world.env);
    if (!options.dryRun) unlock = await takeLock(folder);
    const { resume = false, paceMs = 1000, settleMs = 30_000 } = options;
    const setup = { file, plan, forge, session, journal: await openJournal(folder), world, resume, paceMs, settleMs };
    const view = await readView(session, plan);
    const run = new Run({ ...setup, pushSha: await commitToPush(plan.target, view.pull, session, world) }, view);
    return reportOf(run, mode, notices, await attempt(run, options));
  } catch (error) {
    if (error instanceof ThreadplanError) return failureReport(error, mode, url);
    throw error;
  } finally {
    await unlock?.();
  }
}

/** Returns what stopped the run, if anything did. */
async function attempt(run: Run, options: ApplyOptions): Promise<ThreadplanError | undefined> {
  const { dryRun, deleteDuplicates: granted = [], timeoutMs = 180_000 } = options;
  const own = new OwnDraft(run);
  const lease = options.lease && !dryRun ? new Leaseholder(run) : undefined;
  run.beforeWrite = lease && ((): Promise<void> => lease.hold());
  let isApproved = false;
  try {
    // This belongs to a run that was approved, and is needed most when the plan has gone stale since.
    if (!dryRun) await recoverTransitions(run);
    const warnings = await preflight(run);
    requireDuplicates(run, granted);
    if (run.remaining().length > 0 || granted.length > 0) await reclassify(run);
    requireUnchanged(run);
    // What looks doubtful may be the work of a run that holds the lease, and that is the thing to report.
    const hasWork = run.remaining().length > 0;
    await holdDoubtful(run);
    // These wait for --resume, or were found harmless above. Planning again would not help them.
    const excused = run.tasks.filter(({ status }) => status === "held");
    const { mayMerge } = await obtainConsent(run, warnings, options);
    // The dry run also runs the clone's pre-push hook, so it waits for the push to be allowed.
    if (options.allowPush) await requirePushable(run);
    if (dryRun) return undefined;
    if (lease && hasWork) {
      await lease.hold();
      await run.guard();
    }
    // A prompt can stand open for hours.
    if (options.ask && !options.yes && run.remaining().length > 0) await reclassify(run);
    requireUnchanged(run, excused);
    isApproved = true;
    await publish(run, own, { mayMerge, timeoutMs });
    await deleteDuplicates(run, granted);
    return undefined;
  } catch (cause) {
    return await stop(run, own, cause);
  } finally {
    try {
      if (isApproved) await restoreMetadata(run);
    } finally {
      await lease?.release();
    }
  }
}

/** Once a run has begun to publish, finishing what can be finished is the lesser harm. */
function requireUnchanged(run: Run, excused: readonly Task[] = []): void {
  if (!run.published && run.remaining().length > 0) requireNoWakingStepHeld(run, excused);
}

async function stop(run: Run, own: OwnDraft, cause: unknown): Promise<ThreadplanError> {
  // Once something is public, even a failure that we did not expect has to end in a report of it.
  if (!(cause instanceof ThreadplanError) && !run.published) throw cause;
  const error = cause instanceof ThreadplanError ? cause : new ThreadplanError("unexpected", {
    problem: `The run failed unexpectedly: ${messageOf(cause)}`,
    next: `run \`threadplan apply ${run.setup.file}\` again; it sends only what is missing`,
  }, { cause });
  for (const task of run.remaining()) {
    if (task.sends > 0) settle(task, "unknown", "it was sent, and the run stopped before it could be read back");
    else settle(task, "held", "the run stopped");
  }
  // A stale plan will never submit its draft. After any other stop, the next run picks the draft up.
  if (error.code === "stale" && run.wrote) await own.tidy().catch(() => {});
  return error;
}
