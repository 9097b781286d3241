import { resolve } from "node:path";
import { explainedBlockers } from "../../core/plan/blockers.ts";
import { parsePullUrl } from "../../forge/address.ts";
import { connect } from "../../forge/connect.ts";
import { type Machine, thisMachine } from "../../journal/machine.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import { readTextFile } from "../../lib/files.ts";
import { phrase, useCase } from "../../lib/phrase.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { problemsOf } from "../check.ts";
import { type NamedPlan, type PlanFile, readPlanFile, requireSound } from "../plan-file.ts";
import { openSession } from "../session/session.ts";
import { attempt, type AttemptOptions } from "./attempt.ts";
import { GuardToken } from "./engine/guard-token.ts";
import { Run } from "./engine/run.ts";
import { blockedError } from "./engine/trigger-order.ts";
import { readView } from "./engine/view.ts";
import { failureReport, reportOf } from "./report.ts";
import type { ApplyResult } from "./schema.ts";
import { commitToPush } from "./steps/push.ts";

export { failureReport };

export interface ApplyInput extends AttemptOptions {
  resume?: boolean;
  paceMs?: number;
  settleMs?: number;
}

/** Publishes a plan and reads it back. A failure that we expect comes back in the report, with its exit code. */
export function apply(file: string, options: ApplyInput, runtime: Runtime): Promise<ApplyResult> {
  return readPlanFile(file, runtime.cwd).then(
    (source) =>
      applyPlan(source, { ...options, ask: askAbout(source, options, runtime) }, runtime, thisMachine(runtime.env)),
    (error) => reportFailure(error, options),
  );
}

/** `apply`, for a plan that is already read. */
export async function applyPlan(
  source: NamedPlan,
  options: ApplyInput,
  outer: Runtime,
  machine: Machine,
): Promise<ApplyResult> {
  const { name: file, plan, plan: { target } } = source;
  const token = new GuardToken();
  const runtime = { ...outer, clock: token.watching(outer.clock) };
  let unlock: (() => Promise<void>) | undefined;
  try {
    const notices = requireSound(await problemsOf(plan, runtime), source);
    // guard: a blocked plan is refused
    if (plan.blockers.length > 0) throw blockedError(file, explainedBlockers(plan));
    const forge = await connect(parsePullUrl(target.url), runtime);
    const session = openSession(runtime, () => Promise.resolve(forge), source.path);
    // The lock comes before the read, or what another apply published in between would be missed.
    // guard: the lock excludes another terminal
    if (!options.dryRun) unlock = await machine.lock(target);
    const { resume = false, paceMs = 1000, settleMs = 30_000 } = options;
    const journal = await machine.journal(target);
    const view = await readView(session, plan);
    const pushSha = await commitToPush(target, view.pull, session, runtime);
    const run = new Run(
      { file, path: source.path, plan, forge, session, journal, runtime, pushSha, resume, paceMs, settleMs },
      view,
      token,
    );
    return reportOf(run, modeOf(options), notices, await attempt(run, options));
  } catch (error) {
    const report = reportFailure(error, options, target.url);
    return report.error?.code === "blocked" && plan.blockers.length > 0
      ? { ...report, blockers: plan.blockers }
      : report;
  } finally {
    await unlock?.();
  }
}

/** An approval is for the plan that was shown, so it does not count if the file changed while the question was open. */
function askAbout(source: PlanFile, { ask }: ApplyInput, { cwd }: Runtime): ApplyInput["ask"] {
  return ask && (async (question): Promise<boolean> => {
    const answer = await ask(question);
    if (await readTextFile(resolve(cwd, source.name), source.name) === source.text) return answer;
    throw new ThreadplanError("stale", {
      problem: `${source.name} changed while you were being asked`,
      next: phrase`run ${useCase("apply", [source.name])} again, to see and approve the plan as it is now`,
    });
  });
}

function reportFailure(error: unknown, options: ApplyInput, url?: string): ApplyResult {
  if (error instanceof ThreadplanError) return failureReport(error, modeOf(options), url);
  throw error;
}

function modeOf({ dryRun }: ApplyInput): ApplyResult["mode"] {
  return dryRun ? "dry_run" : "execute";
}
