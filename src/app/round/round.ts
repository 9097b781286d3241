// One command for a round: plan, review, fix, publish, wait, and again for as long as reviewers answer.
import { EXIT, ThreadplanError } from "../../lib/errors.ts";
import { type Runtime, withSignal } from "../../lib/runtime.ts";
import { apply, type ApplyInput } from "../apply/apply.ts";
import type { ApplyResult } from "../apply/schema.ts";
import { findCurrentPlan } from "../current-plan.ts";
import { makePlan, type PlanInput } from "../plan/plan.ts";
import type { Verified } from "../verify/schema.ts";
import { verify } from "../verify/verify.ts";
import { commitPaths, holdsCommit, planFilesToCommit } from "./clone.ts";
import { type Look, look } from "./look.ts";
import type { Attendant, Choice } from "./person.ts";
import { askWhatIsFixed, fixWhatCanBe, offerToCommit, type StageContext } from "./stages.ts";
import { nextStage, type Stage, type Standing } from "./standing.ts";

export interface RoundInput extends Pick<PlanInput, "pull" | "from" | "config" | "rereview" | "judge" | "challenger"> {
  /** Leaves the local commits out of the plan. */
  noPush?: boolean;
  applying: Omit<ApplyInput, "ask" | "onPreview" | "dryRun" | "config" | "asksForGrants">;
}

export interface RoundResult {
  /** As it was before the last publishing, if the round ended with that. */
  standing: Standing;
  report?: ApplyResult;
  verification?: Verified;
  /** The round committed the plan, and had no push to take that commit along. */
  isPlanUnpushed: boolean;
}

export async function round(input: RoundInput, attendant: Attendant, runtime: Runtime): Promise<RoundResult> {
  const { config, rereview, judge, challenger, noPush } = input;
  const { person } = attendant;
  let source: PlanInput = { pull: input.pull ?? await findCurrentPlan(runtime), from: input.from };
  const refresh = async (): Promise<Look> => {
    if (person) runtime.progress("Reading the review");
    const withPush = noPush ? false : "if-ahead";
    const { file, warnings } = await makePlan({ ...source, config, rereview, judge, challenger, withPush }, runtime);
    attendant.tell({ kind: "warnings", warnings });
    source = { pull: file };
    return await look(file, runtime);
  };

  let isPlanUnpushed = false;
  let isPlanCommitted = false;
  const declined = new Set<string>();
  for (let first = await refresh(), wentBack = false;;) {
    const { now, publishes } = person
      ? await prepare(first, refresh, !!challenger, wentBack, {
        ...attendant,
        person,
        config,
        noPush,
        runtime,
        declined,
      })
      : { now: first, publishes: !!input.applying.yes && first.standing.isPublishable };
    // A push by hand would now take fixes along, ahead of their replies.
    if (now.standing.plan.target.final_sha !== now.standing.plan.target.head_sha) isPlanUnpushed = false;
    if (!publishes) return { standing: now.standing, isPlanUnpushed };

    isPlanCommitted = await commitPlan(now, attendant) || (wentBack && isPlanCommitted);
    const published = await publish(now.source.name, input, attendant, runtime);
    wentBack = !published;
    if (!published) {
      first = await look(now.source.name, runtime);
      continue;
    }
    const { goesOn, ...ending } = published;
    const { steps, exit_code } = ending.report;
    isPlanUnpushed ||= isPlanCommitted && exit_code === EXIT.done && !noPush &&
      !steps.some((step) => step.do === "push");
    const next = goesOn && await refresh().catch(unlessOver);
    if (!next) return { standing: now.standing, ...ending, isPlanUnpushed };
    attendant.tell({ kind: "next-round" });
    first = next;
  }
}

/** A pull request that was merged or closed meanwhile has no next round. */
function unlessOver(error: unknown): undefined {
  if (!(error instanceof ThreadplanError) || error.code !== "not-open") throw error;
}

/** Takes the person through each stage that has work, until the plan is to be published or they leave. */
async function prepare(
  first: Look,
  refresh: () => Promise<Look>,
  hasChallenger: boolean,
  startsOnScreen: boolean,
  context: StageContext,
): Promise<{ now: Look; publishes: boolean }> {
  const { person, noPush, runtime } = context;
  const passed = new Set<Stage>();
  // Without a push, a new commit would count for nothing.
  const skipped: Stage[] = noPush ? ["commit", "fix"] : [];
  let now = first;
  const lookAgain = async (skipsPlanning = false): Promise<void> => {
    const before = now;
    now = await look(before.source.name, runtime);
    if (now.standing.uncommitted.join() !== before.standing.uncommitted.join()) passed.delete("commit");
    // One fix that is recorded may bear on other remarks.
    const known = new Set(before.standing.looksFixed.map(({ id }) => id));
    if (now.standing.looksFixed.some(({ id }) => !known.has(id))) passed.delete("confirm");
    if (now.branch?.head === before.branch?.head) return;
    if (!skipsPlanning) now = await refresh();
    passed.delete("confirm");
  };
  const review = async (): Promise<"go-on" | "leave"> => {
    const outcome = await person.review(now.source.name);
    // The screen's editor may have changed the same files again, and there may be more to fix.
    for (const stage of ["commit", "fix"] as const) passed.delete(stage);
    return outcome;
  };
  const stages = { commit: offerToCommit, confirm: askWhatIsFixed, review, fix: fixWhatCanBe };

  for (let isFirst = true;; isFirst = false) {
    const stage = isFirst && startsOnScreen ? "review" : nextStage(now.standing, new Set([...passed, ...skipped]));
    if (stage !== "blocked" && stage !== "publish" && stage !== "done") {
      passed.add(stage);
      const outcome = await stages[stage](now, context);
      if (outcome === "plan-and-leave") return { now: await refresh(), publishes: false };
      if (outcome === "plan-again") {
        now = await refresh();
        // No refused question is asked again, so any that remain are about remarks related to a confirmed fix.
        passed.delete("confirm");
      } else {
        // `fix` plans again without the challenger, whose answers have lapsed for the files that it changed.
        await lookAgain(outcome === "leave" || (outcome === "fixed" && !hasChallenger));
      }
      if (outcome === "leave") return { now, publishes: false };
      continue;
    }
    const { left, unseen, toFix, isPublishable } = now.standing;
    if (stage !== "blocked" && left + unseen + toFix.length === 0) return { now, publishes: stage === "publish" };

    const choices: Choice[] = [...isPublishable ? ["publish" as const] : [], "review", "refresh", "leave"];
    const choice = await person.choose(now.standing, choices, !!now.branch);
    if (choice === "publish" || choice === "leave") return { now, publishes: choice === "publish" };
    if (choice === "review") {
      const outcome = await review();
      await lookAgain(outcome === "leave");
      if (outcome === "leave") return { now, publishes: false };
    } else {
      now = await refresh();
      for (const stage of ["commit", "confirm"] as const) passed.delete(stage);
    }
  }
}

/** This comes before the preview, because the push that the person approves has to include this commit. */
async function commitPlan({ source, branch }: Look, attendant: Attendant): Promise<boolean> {
  // On a branch that lacks the head, the commit could not be pushed.
  if (!branch || !await holdsCommit(branch, source.plan.target.head_sha)) return false;
  const paths = await planFilesToCommit(branch);
  if (paths.length === 0) return false;
  await commitPaths(paths, "Plan the answers to this round", branch);
  attendant.tell({ kind: "plan-committed", file: source.name });
  return true;
}

/** Undefined if the person went back to the screen, in which case nothing was published. */
async function publish(
  file: string,
  { applying, config }: RoundInput,
  attendant: Attendant,
  runtime: Runtime,
): Promise<{ report: ApplyResult; verification?: Verified; goesOn?: boolean } | undefined> {
  const { person, onPreview, interruptibly } = attendant;
  let wentBack = false;
  const ask = person && (async (question: string): Promise<boolean> => {
    const answer = await person.approve(question);
    if (answer !== "review") return answer;
    wentBack = true;
    // Returning false is not enough, because `apply` still publishes the rest if only its question about merging is refused.
    throw new ThreadplanError("not-approved", { problem: "You went back to the review", next: "approve the plan" });
  });
  const options = { ...applying, config, onPreview, ask, asksForGrants: true };
  const run = (signal?: AbortSignal): Promise<ApplyResult> => apply(file, options, withSignal(runtime, signal));
  const report = await (interruptibly ? interruptibly(run) : run()).catch((error: unknown) => {
    if (!wentBack) throw error;
  });
  if (!report || wentBack) return undefined;
  attendant.tell({ kind: "applied", file, report });
  if (!person) return { report, verification: report.verification };

  const hasChanged = report.error ? report.error.code === "stale" : report.remedy === "plan";
  if (hasChanged) return { report, goesOn: await person.askToPlanAgain() };
  let { verification } = report;
  const hasWritten = report.exit_code === EXIT.done && report.steps.some(({ status }) => status === "done");
  if (!verification && hasWritten && await person.askToWait()) {
    verification = await verify(file, { timeoutMs: applying.timeoutMs }, runtime);
    attendant.tell({ kind: "verified", verification });
  }
  return { report, verification, goesOn: verification?.outcome === "plan-again" };
}
