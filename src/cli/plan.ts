import { EXIT, ThreadplanError } from "../errors.ts";
import { nounOf } from "../forge/address.ts";
import type { World } from "../forge/ports.ts";
import { planAllOpen } from "../planning/all-open.ts";
import { splitReportName } from "../planning/findings-files.ts";
import { makePlan, type Planned, type PlanOptions } from "../planning/plan.ts";
import type { Scope } from "../triage/schema.ts";
import { inMs, readInput } from "./input.ts";
import { writeJobSummary } from "./job-summary.ts";
import type { Context } from "./output.ts";
import { disagreementLines } from "./render/diff.ts";
import { nextCommand, summaryLines } from "./render/summary.ts";
import { counted, stepTally } from "./render/words.ts";

const USUAL_WAIT_SECONDS = 600;

interface PlanFlags
  extends
    Pick<PlanOptions, "out" | "config" | "strict" | "rereview" | "withPush" | "as" | "title" | "from" | "verdicts"> {
  scope?: string;
  writer?: string[];
  /** `false` for --no-push. */
  push?: boolean;
  descriptionFile?: string;
  judge?: string;
  judgeBudget?: number;
  judgeTimeout?: number;
  findings?: string[];
  findingsCommit?: string;
  wait?: number | true;
  allOpen?: boolean;
  detailedExitcode?: boolean;
}

export async function planCommand(pull: string | undefined, flags: PlanFlags, context: Context): Promise<number> {
  const {
    scope,
    writer,
    push,
    descriptionFile,
    wait,
    allOpen,
    detailedExitcode,
    judge,
    judgeBudget,
    judgeTimeout,
    findings,
    findingsCommit,
    ...others
  } = flags;
  const options: PlanOptions = {
    ...others,
    pull,
    scope: scopeOf(scope),
    writers: writer,
    findings: findings &&
      { files: await Promise.all(findings.map((name) => readReport(name, context))), commit: findingsCommit },
    judge: judge === undefined ? undefined : { spec: judge, budget: judgeBudget, timeoutMs: inMs(judgeTimeout) },
    withPush: push === false ? false : flags.withPush,
    description: descriptionFile === undefined ? undefined : await readInput(descriptionFile, context),
  };
  const planOne = async (where: PlanOptions, world: World): Promise<Planned> => {
    const pending = wait === undefined ? [] : await (await import("../applying/await-bots.ts")).awaitBots(
      where,
      (wait === true ? USUAL_WAIT_SECONDS : wait) * 1000,
      world,
    );
    const planned = await makePlan(where, world);
    return {
      ...planned,
      warnings: [...pending.map((what) => `Planned at the deadline, while ${what}.`), ...planned.warnings],
    };
  };

  const { plans, failures } = await (allOpen ? planEach : planJust)(options, planOne, context);
  await writeJobSummary(plans, context);
  if (failures > 0) return EXIT.error;
  return detailedExitcode && plans.some(({ plan }) => plan.steps.length > 0) ? EXIT.pending : EXIT.done;
}

type PlanOne = (options: PlanOptions, world: World) => Promise<Planned>;

interface Tally {
  plans: Planned[];
  failures: number;
}

async function planJust(options: PlanOptions, planOne: PlanOne, { out, world }: Context): Promise<Tally> {
  const planned = await planOne(options, world);
  const { file, plan, changed, warnings } = planned;
  out.warn(warnings);
  out.result([
    changed ? `Wrote ${file} for ${plan.target.url}` : `${file} is up to date`,
    ...summaryLines(plan).map((line) => `  ${line}`),
    ...disagreementLines(plan),
    nextCommand(plan, file),
  ].join("\n"));
  return { plans: [planned], failures: 0 };
}

async function planEach(options: PlanOptions, planOne: PlanOne, { out, world }: Context): Promise<Tally> {
  const { withPush, title, description, from } = options;
  if (
    withPush || options.findings || title !== undefined || description !== undefined ||
    (from && from !== "head" && from !== "artifact")
  ) {
    throw new ThreadplanError("usage", {
      problem: "--with-push, --findings, --title, --description-file and --from a single plan are for one " +
        "pull or merge request",
      next: "leave them out of --all-open, or plan that one by itself",
    });
  }
  if (/\.ya?ml$/i.test(options.out ?? "")) {
    throw new ThreadplanError("usage", {
      problem: `--all-open writes a plan for each one, so --out names a folder, not ${options.out}`,
      next: "give --out a folder, such as plans",
    });
  }
  const { forge, outcomes } = await planAllOpen(
    options.pull,
    options.out,
    (where, own) => planOne({ ...options, ...where }, own),
    world,
  );
  const plans = outcomes.flatMap((outcome) => "planned" in outcome ? [outcome.planned] : []);
  for (const outcome of outcomes) {
    if ("error" in outcome) {
      const { explanation } = outcome.error;
      out.fail({
        ...explanation,
        problem: `${outcome.url}: ${explanation.problem}`,
        state: "its plan was not written",
      });
      continue;
    }
    const { file, plan, warnings } = outcome.planned;
    out.warn(warnings.map((warning) => `${file}: ${warning}`));
    out.result(
      `${file}: ${counted(plan.ledger.length, "entry", "entries")}; ${
        plan.blockers.length > 0 ? "blocked" : stepTally(plan.steps) || "no steps"
      }`,
    );
  }
  out.result(`Planned ${plans.length} of ${counted(outcomes.length, `open ${nounOf(forge)}`)}.`);
  return { plans, failures: outcomes.length - plans.length };
}

async function readReport(name: string, context: Context): Promise<{ name: string; text: string }> {
  return { name, text: await readInput(splitReportName(name).file, context) };
}

function scopeOf(flag: string | undefined): Scope | undefined {
  const names = flag?.split(/[\s,]+/).filter(Boolean) ?? [];
  const word = names.length === 1 ? names[0]!.toLowerCase() : undefined;
  if (word === "bots" || word === "all") return word;
  return names.length > 0 ? names : undefined;
}
