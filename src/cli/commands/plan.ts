import { planOpenPulls, planPull, type PlanPullInput, splitReportName } from "../../app/plan-pulls.ts";
import type { PlanInput, Planned } from "../../app/plan/plan.ts";
import { challengeOf } from "../../core/triage/models/challenge.ts";
import type { Scope } from "../../core/triage/schema.ts";
import { EXIT } from "../../lib/errors.ts";
import { phrase } from "../../lib/phrase.ts";
import { inMs, type JudgeFlags, judgesOf, readInput } from "../input.ts";
import { writeJobSummary } from "../job-summary.ts";
import type { CommandContext } from "../output.ts";
import { disagreementLines } from "../render/diff.ts";
import { nextCommand, planInBrief, summaryLines } from "../render/summary.ts";
import { counted } from "../render/words.ts";

const USUAL_WAIT_SECONDS = 600;

interface PlanFlags
  extends
    Pick<PlanInput, "out" | "config" | "strict" | "rereview" | "withPush" | "as" | "title" | "from" | "verdicts">,
    JudgeFlags {
  scope?: string;
  writer?: string[];
  /** `false` for --no-push. */
  push?: boolean;
  descriptionFile?: string;
  findings?: string[];
  findingsCommit?: string;
  wait?: number | true;
  allOpen?: boolean;
  detailedExitcode?: boolean;
}

interface PlanTally {
  plans: Planned[];
  failures: number;
}

export async function planCommand(
  pull: string | undefined,
  flags: PlanFlags,
  context: CommandContext,
): Promise<number> {
  const input = { pull, ...await inputOf(flags, context) };
  const { plans, failures } = await (flags.allOpen ? planAll : planOne)(input, context);
  await writeJobSummary(plans, context);
  if (failures > 0) return EXIT.error;
  return flags.detailedExitcode && plans.some(({ plan }) => plan.steps.length > 0) ? EXIT.pending : EXIT.done;
}

async function inputOf(flags: PlanFlags, context: CommandContext): Promise<PlanPullInput> {
  const { findings, descriptionFile, wait } = flags;
  return {
    ...flags,
    scope: scopeOf(flags.scope),
    writers: flags.writer,
    findings: findings &&
      { files: await Promise.all(findings.map((name) => readReport(name, context))), commit: flags.findingsCommit },
    ...judgesOf(flags),
    withPush: flags.push === false ? false : flags.withPush,
    description: descriptionFile === undefined ? undefined : await readInput(descriptionFile, context),
    waitMs: inMs(wait === true ? USUAL_WAIT_SECONDS : wait),
  };
}

async function planOne(input: PlanPullInput, { out, runtime }: CommandContext): Promise<PlanTally> {
  const planned = await planPull(input, runtime);
  const { file, plan, changed, warnings } = planned;
  out.warn(warnings);
  out.result([
    changed ? `Wrote ${file} for ${plan.target.url}` : `${file} is up to date`,
    ...summaryLines(plan).map((line) => `  ${line}`),
    ...input.challenger ? [`  ${challengeLine(plan)}`] : [],
    ...disagreementLines(plan),
    nextCommand(plan, file, { decideWith: "round", isFound: input.pull === undefined && input.out === undefined }),
  ].join("\n"));
  return { plans: [planned], failures: 0 };
}

async function planAll(input: PlanPullInput, { out, runtime }: CommandContext): Promise<PlanTally> {
  const { noun, outcomes } = await planOpenPulls(input, runtime);
  const plans = outcomes.flatMap((outcome) => "planned" in outcome ? [outcome.planned] : []);
  for (const outcome of outcomes) {
    if ("error" in outcome) {
      const { url, error: { unworded } } = outcome;
      out.fail({ ...unworded, problem: phrase`${url}: ${unworded.problem}`, state: "its plan was not written" });
      continue;
    }
    const { file, plan, warnings } = outcome.planned;
    out.warn(warnings.map((warning) => phrase`${file}: ${warning}`));
    out.result(`${file}: ${planInBrief(plan)}`);
  }
  out.result(`Planned ${plans.length} of ${counted(outcomes.length, `open ${noun}`)}.`);
  return { plans, failures: outcomes.length - plans.length };
}

function challengeLine({ ledger }: Planned["plan"]): string {
  const outcomes = ledger.flatMap(({ actions }) => actions).flatMap((action) => challengeOf(action)?.outcome ?? []);
  if (outcomes.length === 0) return "Challenger: no model has a closing verdict to challenge.";
  const counts = ["upheld", "disputed", "unanswered"].map((word) =>
    `${outcomes.filter((one) => one === word).length} ${word}`
  );
  return `Challenger: ${counts.join(", ")}.`;
}

async function readReport(name: string, context: CommandContext): Promise<{ name: string; text: string }> {
  return { name, text: await readInput(splitReportName(name).file, context) };
}

function scopeOf(flag: string | undefined): Scope | undefined {
  const names = flag?.split(/[\s,]+/).filter(Boolean) ?? [];
  const word = names.length === 1 ? names[0]!.toLowerCase() : undefined;
  if (word === "bots" || word === "all") return word;
  return names.length > 0 ? names : undefined;
}
