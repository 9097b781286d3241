import { messageOf, ThreadplanError } from "../errors.ts";
import { parsePullUrl } from "../forge/address.ts";
import { connect } from "../forge/connect.ts";
import type { World } from "../forge/ports.ts";
import { stateFolder } from "../journal/folder.ts";
import { openJournal } from "../journal/journal.ts";
import { takeLock } from "../journal/lock.ts";
import { checkPlan } from "../plan/check.ts";
import { policyOf, readBaseConfig, readUserConfig } from "../planning/config.ts";
import { readPlanFile, requireSound } from "../planning/plan-file.ts";
import { secretsIn } from "../planning/secrets.ts";
import { openSession } from "../planning/session.ts";
import { widenings } from "../triage/policy.ts";
import { type Preview, whyAsk } from "./approval.ts";
import { holdDoubtful } from "./doubts.ts";
import { OwnDraft } from "./draft.ts";
import { preflight } from "./preflight.ts";
import { publishReplies } from "./replies.ts";
import { failureReport, reportOf, stepReports } from "./report.ts";
import { Run } from "./run.ts";
import type { Report } from "./schema.ts";
import { publishComments, publishEach, repairGarbled } from "./singles.ts";
import { settle } from "./task.ts";
import { recheckResolved, recoverTransitions, transitionThreads } from "./transitions.ts";
import { readView } from "./view.ts";

export interface ApplyOptions {
  /** Approves without asking. */
  yes?: boolean;
  /** Asks a person. Without it and without `yes`, only `auto_confirm` can approve. */
  ask?(): Promise<boolean>;
  onPreview?(preview: Preview): void;
  dryRun?: boolean;
  resume?: boolean;
  paceMs?: number;
  settleMs?: number;
}

/** Publishes a plan and reads it back. A failure that we expect comes back in the report, with its exit code. */
export async function apply(fileName: string, options: ApplyOptions, world: World): Promise<Report> {
  const mode = options.dryRun ? "dry_run" : "execute";
  let url: string | undefined;
  let unlock: (() => Promise<void>) | undefined;
  try {
    const file = await readPlanFile(fileName, world.cwd);
    const { plan } = file;
    url = plan.target.url;
    const notices = requireSound([...await checkPlan(plan), ...await secretsIn(plan.ledger, world.env)], file);
    const forge = await connect(parsePullUrl(url), world);
    const session = openSession(world, () => Promise.resolve(forge));
    // The lock comes before the read, or what another apply published in between would be missed.
    const folder = stateFolder(plan.target, world.env);
    if (!options.dryRun) unlock = await takeLock(folder);
    const { resume = false, paceMs = 1000, settleMs = 30_000 } = options;
    const setup = {
      file: fileName,
      plan,
      forge,
      session,
      journal: await openJournal(folder),
      world,
      resume,
      paceMs,
      settleMs,
    };
    const run = new Run(setup, await readView(session, plan.policy));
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
  const own = new OwnDraft(run);
  try {
    // This belongs to a run that was approved, and is needed most when the plan has gone stale since.
    if (!options.dryRun) await recoverTransitions(run);
    const warnings = await preflight(run);
    await holdDoubtful(run);
    await approve(run, warnings, options);
    if (!options.dryRun) await publish(run, own);
    return undefined;
  } catch (cause) {
    // Once something is public, even a failure that we did not expect has to end in a report of it.
    if (!(cause instanceof ThreadplanError) && !run.published) throw cause;
    const error = cause instanceof ThreadplanError ? cause : new ThreadplanError("unexpected", {
      problem: `The run failed unexpectedly: ${messageOf(cause)}`,
      next: `run \`threadplan apply ${run.setup.file}\` again; it sends only what is missing`,
    }, { cause });
    for (const task of run.tasks.filter(({ status }) => status === "pending")) {
      if (task.sends > 0) settle(task, "unknown", "it was sent, and the run stopped before it could be read back");
      else settle(task, "held", "the run stopped");
    }
    // A stale plan will never submit its draft. After any other stop, the next run picks the draft up.
    if (error.code === "stale" && run.wrote) await own.tidy().catch(() => {});
    return error;
  }
}

async function approve(run: Run, warnings: string[], options: ApplyOptions): Promise<void> {
  const { plan, file, session, world } = run.setup;
  const [base, user] = [await readBaseConfig(run.view.pull, session.code), await readUserConfig(world)];
  const wider = widenings(plan.policy, policyOf(base));
  options.onPreview?.({ plan, viewer: run.view.viewer, steps: stepReports(run), widenings: wider, warnings });
  const pending = run.entryTasks().filter((task) => task.status === "pending");
  if (options.dryRun || options.yes || pending.length === 0) return;

  const mode = user.auto_confirm ?? base.auto_confirm;
  const reason = whyAsk(mode, pending, wider);
  if (!reason) return world.progress("Approved by auto_confirm: reply_only");
  if (mode === "reply_only") world.progress(`auto_confirm does not cover this plan: ${reason}`);
  if (!await options.ask?.()) {
    throw new ThreadplanError("not-approved", {
      problem: options.ask
        ? "You did not approve the plan"
        : "The plan needs approval, and there is no terminal to ask on",
      next: `run \`threadplan apply ${file}${options.ask ? "" : " --yes"}\` to publish it`,
    });
  }
  await run.guard();
}

async function publish(run: Run, own: OwnDraft): Promise<void> {
  await publishReplies(run, own);
  await own.tidy();
  await publishComments(run, own);
  await publishEach(run, "edit");
  await repairGarbled(run);
  await publishEach(run, "react");
  await transitionThreads(run);
  if (run.wrote) await run.read();
  await recheckResolved(run);
}
