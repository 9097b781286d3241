import { risksOf } from "../../../core/fix/change.ts";
import { nounAt } from "../../../core/model/noun.ts";
import { widenings } from "../../../core/triage/policy.ts";
import { englishWarnings } from "../../../core/triage/replies/english.ts";
import { askGit } from "../../../git/git.ts";
import { ThreadplanError } from "../../../lib/errors.ts";
import { phrase, useCase } from "../../../lib/phrase.ts";
import { loadConfiguration, readOwnConfig } from "../../config/config.ts";
import type { Run } from "../engine/run.ts";
import { requireStandingAnswers } from "../preflight/standing-answers.ts";
import { needsRepair } from "../recovery/repair.ts";
import { stepReports } from "../report.ts";
import { pendingPush } from "../steps/push.ts";
import { couldMerge } from "../steps/transitions.ts";
import { allowedWritesOf, describeAllowedWrites, type Grants, oversteps } from "./allowed-writes.ts";
import { type Preview, whyAsk } from "./auto-confirm.ts";

export interface ConsentOptions extends Grants {
  /** Approves without asking. It does not cover a push, a merge or a workflow's run. */
  yes?: boolean;
  /** Asks a person. Without it and without `yes`, only `auto_confirm` can approve. */
  ask?(question: string): Promise<boolean>;
  /** Asks separately about a push or a workflow's run that has no grant, in place of refusing it. */
  asksForGrants?: boolean;
  onPreview?(preview: Preview): void;
  dryRun?: boolean;
  /** A configuration file, read after the base branch's and the person's own. */
  config?: string;
}

/** Shows what would be published, and throws unless all of it is allowed and approved. */
export async function obtainConsent(
  run: Run,
  warnings: readonly string[],
  options: ConsentOptions,
): Promise<{ mayMerge: boolean; mayPush: boolean }> {
  const { plan, file, session, runtime } = run.setup;
  const config = await loadConfiguration(run.view.pull, session.code, await readOwnConfig(options.config, runtime));
  requireStandingAnswers(run, config.answers);
  const steps = stepReports(run);
  const pending = steps.filter(({ status }) => status === "pending");
  let allowed = allowedWritesOf(config, options);
  let outside = oversteps(pending, allowed);
  const wider = widenings(plan.policy, config.basePolicy);
  const merges = !options.allowMerge && couldMerge(run.pending("reopen", "resolve"), run);
  const noun = nounAt(plan.target.url);
  const repairs = run.entryTasks().filter((task) => needsRepair(task, run));
  const canBeGranted = oversteps(pending, allowedWritesOf(config, { allowPush: true, allowRun: true })).length === 0;
  const askToGrant = options.asksForGrants && outside.length > 0 && canBeGranted ? options.ask : undefined;
  const toGrant = askToGrant ? new Set(pending.map((step) => step.do).filter((kind) => !allowed.kinds.has(kind))) : [];
  options.onPreview?.({
    plan: {
      ...run.livePlan,
      steps: run.tasks.filter((_, index) => steps[index]!.status === "pending").map((task) => task.step),
    },
    viewer: run.view.viewer,
    steps,
    widenings: wider,
    warnings: [
      ...warnings,
      ...englishWarnings(run.remaining().flatMap(({ item }) => item ?? []), plan.policy),
      ...repairs.map(({ item }) =>
        `${item.entry.key}: our reply was stored garbled, and will be edited to its planned text.`
      ),
      ...options.dryRun ? outside.map((reason) => phrase`This run would be refused. ${reason}.`) : [],
      ...merges
        ? [`Auto-merge is armed, and the last resolve could merge the ${noun}. That needs its own approval.`]
        : [],
    ],
    commits: pendingPush(run) && (await session.code.compare(plan.target.head_sha, run.setup.pushSha))?.commits ||
      [],
    envelope: [...describeAllowedWrites(allowed), ...[...toGrant].map((kind) => `${kind} if you approve it`)],
  });
  const approved = { mayMerge: !!options.allowMerge, mayPush: !!options.allowPush };
  if (options.dryRun) return approved;
  if (askToGrant) {
    const grants = await askForGrants(run, options, askToGrant);
    approved.mayPush = !!grants.allowPush;
    allowed = allowedWritesOf(config, grants);
    outside = oversteps(pending, allowed);
    if (outside.length === 0) await run.guard();
  }
  // guard: a push needs --allow-push
  if (outside.length > 0) {
    throw new ThreadplanError("not-approved", {
      problem: askToGrant ? "You did not approve every step" : "The plan has steps that this run may not take",
      details: outside,
      next: pendingPush(run) && !allowed.kinds.has("push")
        ? phrase`allow them as named above, or drop the push with ${useCase("plan", [file], { noPush: true })}`
        : run.remaining().some(({ step }) => step.do === "run-workflow") && !options.allowRun
        ? phrase`run ${useCase("apply", [file], { allowRun: true })}, or run those checks yourself and then ${
          useCase("plan", [file])
        }`
        : phrase`change that configuration, or remove what asks for them and run ${useCase("plan", [file])}`,
    });
  }
  if (options.yes || run.remaining().length + repairs.length === 0) return approved;

  const mode = config.autoConfirm;
  const taken = plan.taken?.find(({ entry }) => run.remaining().some(({ step }) => step.entry === entry));
  const whyModeAsks = async (): Promise<string | undefined> =>
    mode === "preapproved" ? wider[0] ?? await whyPushIsRisky(run) : whyAsk(mode, run.remaining(), wider);
  const reason = taken ? `${taken.entry} was decided in another plan` : await whyModeAsks();
  if (!reason) {
    runtime.progress(`Approved by auto_confirm: ${mode}`);
    return approved;
  }
  if (mode && mode !== "off") runtime.progress(`auto_confirm does not cover this plan: ${reason}`);
  // guard: a no at the prompt stops the run
  if (!await options.ask?.("Publish this?")) {
    throw new ThreadplanError("not-approved", {
      problem: options.ask
        ? "You did not approve the plan"
        : "The plan needs approval, and there is no terminal to ask on",
      next: phrase`run ${useCase("apply", [file], { yes: !options.ask })} to publish it`,
    });
  }
  if (merges) {
    approved.mayMerge = await options.ask!(`Resolve the last thread too, which could merge the ${noun}?`);
  }
  // guard: a guard follows the prompt
  await run.guard();
  return approved;
}

/** A no ends the questions, since the run is then refused. */
async function askForGrants(run: Run, given: Grants, ask: (question: string) => Promise<boolean>): Promise<Grants> {
  const grants = { ...given };
  if (pendingPush(run) && !given.allowPush) {
    grants.allowPush = await ask(`Push these commits to ${run.setup.plan.target.head_ref}?`);
    if (!grants.allowPush) return grants;
  }
  const workflows = run.remaining().flatMap(({ step }) => step.do === "run-workflow" ? step.workflow ?? [] : []);
  if (workflows.length > 0 && !given.allowRun) grants.allowRun = await ask(`Run ${workflows.join(" and ")} again?`);
  return grants;
}

async function whyPushIsRisky(run: Run): Promise<string | undefined> {
  if (!pendingPush(run)) return undefined;
  const { plan: { target: { head_sha, final_sha } }, session, runtime } = run.setup;
  const paths = (await session.code.compare(head_sha, final_sha))?.paths;
  const options = ["--no-color", "--no-ext-diff", "--no-textconv"];
  const diff = await askGit(["-c", "diff.relative=false", "diff", ...options, head_sha, final_sha, "--"], runtime);
  if (!paths || diff === undefined) return "what the push changes cannot be read here";
  const risks = risksOf({ paths, diff });
  return risks.length > 0 ? `the push changes ${risks.join(" and ")}` : undefined;
}
