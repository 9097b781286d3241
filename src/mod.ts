// The library. Everything exported here is a promise to programs, so it is kept small.
import process from "node:process";
import decisionsSchema from "../schemas/decisions.schema.json" with { type: "json" };
import { apply as applyFile } from "./app/apply/apply.ts";
import type { Report } from "./app/apply/schema.ts";
import { check as checkFile } from "./app/check.ts";
import type { BatchDecision, Decision } from "./app/config/schema.ts";
import { namedOrCurrentPlan } from "./app/current-plan.ts";
import { decideAsAgent } from "./app/decide-as-agent.ts";
import { decideResultOf } from "./app/decide-result.ts";
import { decide as decideInFile } from "./app/decide/decide.ts";
import { diffFiles } from "./app/diff.ts";
import { fix as fixInClone, type FixOptions as Fixing } from "./app/fix/fix.ts";
import { learn as learnFrom } from "./app/learn.ts";
import { planOpenPulls, planPull, type PlanPullInput } from "./app/plan-pulls.ts";
import type { JudgeOptions, Planned } from "./app/plan/plan.ts";
import type { AgentProposal, ProposalResult, Proposed } from "./app/propose/schema.ts";
import { propose as proposeInFile } from "./app/propose/propose.ts";
import { openRemarks } from "./app/remarks/remarks.ts";
import type * as Shape from "./app/remarks/schema.ts";
import { round as runRound } from "./app/round/round.ts";
import { status as assessPulls } from "./app/status/status.ts";
import type { Verification } from "./app/verify/schema.ts";
import { verify as verifyFile } from "./app/verify/verify.ts";
import { progressAsLines } from "./cli/render/progress.ts";
import { inCommandLineWords } from "./cli/wording.ts";
import { idsOf, type Left } from "./core/fix/choose-fixes.ts";
import { LESSONS_FILE } from "./core/learn/lessons.ts";
import type { Learned } from "./core/learn/schema.ts";
import type { Difference } from "./core/plan/diff/schema.ts";
import type { Plan } from "./core/plan/schema.ts";
import type { Evidence } from "./core/triage/schema.ts";
import { toPullStatus } from "./core/status/assess.ts";
import type { Status } from "./core/status/schema.ts";
import { systemClock } from "./lib/clock.ts";
import { readDocument } from "./lib/documents/read.ts";
import { environmentOn } from "./lib/environment.ts";
import { ThreadplanError } from "./lib/errors.ts";
import { currentFolder } from "./lib/files.ts";
import { type Runtime, throwIfAborted, withSignal } from "./lib/runtime.ts";

export { ThreadplanError };
export type {
  AgentProposal,
  BatchDecision,
  Decision,
  Difference,
  Learned,
  Plan,
  Proposed,
  Report,
  Status,
  Verification,
};

export interface Options {
  /** Where files and the clone are looked for. Defaults to the process's. */
  cwd?: string;
  /** Where tokens are looked for. Defaults to the process's. */
  env?: Readonly<Record<string, string | undefined>>;
  onProgress?(message: string): void;
  /** Cancels the call, which then fails with the code "aborted". No file is left half written. */
  signal?: AbortSignal;
}

/** Each is the `plan` command's flag of the same name. */
export interface PlanOptions extends Options {
  out?: string;
  scope?: "bots" | "all" | string[];
  config?: string;
  from?: string;
  strict?: boolean;
  /** `false` drops the push that the plan carries, as `--no-push` does. */
  withPush?: boolean;
  judge?: JudgeOptions;
  challenger?: JudgeOptions;
  /** The logins of `--writer`. */
  writers?: string[];
  rereview?: boolean;
  as?: string;
  title?: string;
  /** The text itself, where the command takes a file. */
  description?: string;
  /** The reports' texts. A name is used in messages, and `TOOL=FILE` also names the tool. */
  findings?: readonly { name: string; text: string }[];
  findingsCommit?: string;
  verdicts?: string;
  /** First waits this long, at most, for the review bots to finish. */
  waitMs?: number;
}

export interface DecideOptions extends Options {
  /** With "agent", the verdicts are recorded as a model's and checked as a judge's are. */
  decidedBy?: "person" | "agent";
}

export interface Decided extends Result {
  /** What became of each request. An agent's verdict that leaves a doubt is only "proposed". */
  results: ProposalResult[];
}

/** Each is the `apply` command's flag of the same name. There is no prompt, so a plan is published only with `yes`. */
export interface ApplyOptions extends Options {
  yes?: boolean;
  dryRun?: boolean;
  resume?: boolean;
  allowPush?: boolean;
  allowRun?: boolean;
  lease?: boolean;
  verify?: boolean;
  timeoutMs?: number;
  paceMs?: number;
  settleMs?: number;
}

export interface RoundOptions
  extends Omit<ApplyOptions, "dryRun">, Pick<PlanOptions, "config" | "from" | "judge" | "challenger"> {
  noPush?: boolean;
  /** Ends with a summary for people, and asks the bots and those who requested changes again. */
  rereview?: boolean;
}

/** Where a round stood before anything was published. */
export interface Round extends Result {
  /** The first stage that has work. */
  stage: "commit" | "confirm" | "review" | "fix" | "blocked" | "publish" | "done";
  /** How many requests are left to decide. */
  left: number;
  /** Remarks whose lines you changed. For one that is fixed, `decide` its id with the verdict "accept". */
  looksFixed: { id: string; claim: string; evidence: Evidence[] }[];
  /** Present if `yes` was given and there was something to publish. */
  report?: Report;
}

export interface StatusOptions extends Options {
  /** All of your open pull requests on the host, in place of one. */
  mine?: boolean;
}

export interface VerifyOptions extends Options {
  timeoutMs?: number;
  intervalMs?: number;
}

/** There is no prompt, so commits are made only with `yes`, or where the configuration approves them. */
export interface FixOptions extends Options {
  yes?: boolean;
  dryRun?: boolean;
  config?: string;
  /** For each run of a check, the fixer or the reviewer. */
  timeoutMs?: number;
}

export interface Fixes {
  /** What was to be tried. A dry run stops there. */
  planned: { ids: string[]; by: "suggestion" | "fixer" }[];
  commits: { sha: string; subject: string; paths: string[] }[];
  /** The local branch that holds the commits. */
  branch?: string;
  /** Why that is not your own branch, and the commands that bring the commits over. */
  aside?: { why: string; commands: string[] };
  /** The ids that the plan now records as fixed. */
  fixed: string[];
  left: { ids: string[]; reason: string; details?: string[] }[];
  /** Neither checks nor a reviewer have looked at the commits. */
  unchecked: boolean;
  warnings: string[];
}

export interface LearnOptions extends Options {
  /** Adds the new lessons to this file, or with `true` to REVIEW-LESSONS.md. */
  write?: string | boolean;
  /** Adds the standing answers to .threadplan.yaml. */
  answers?: boolean;
}

/** What the MCP server's tools give. Each call sees the plan as it is then, and throws a ThreadplanError. */
export interface Remarks {
  list(filter?: Shape.RemarkFilter): Promise<Shape.RemarkList>;
  get(ids: readonly string[]): Promise<Shape.RemarkDetails>;
  readCode(query: Shape.CodeQuery): Promise<Shape.CodeLines>;
  diffSince(query: Shape.DiffQuery): Promise<Shape.FoundCode>;
  searchCode(query: Shape.SearchQuery): Promise<Shape.FoundCode>;
}

export interface Result {
  /** The plan's file, relative to `cwd` unless it was given as an absolute path. */
  file: string;
  plan: Plan;
  warnings: string[];
}

/**
 * Reads a pull or merge request (a URL, `owner/repo#N`, `group/project!N`, a number or a plan file) and writes its plan.
 * Without `pull` it is the current branch's, as is the plan of every function below that is given none.
 * Throws a ThreadplanError.
 */
export async function plan(pull?: string, options: PlanOptions = {}): Promise<Result> {
  return resultOf(await call(options, (runtime) => planPull(planInputOf(pull, options), runtime)));
}

/** Plans every open pull or merge request of a repository, as `--all-open` does. One that fails stops no other. */
export async function planAll(
  repository?: string,
  options: PlanOptions = {},
): Promise<{ plans: Result[]; failures: { url: string; error: ThreadplanError }[] }> {
  const { outcomes } = await call(options, (runtime) => planOpenPulls(planInputOf(repository, options), runtime));
  throwIfAborted(options);
  return {
    plans: outcomes.flatMap((one) => "planned" in one ? resultOf(one.planned) : []),
    failures: outcomes.flatMap((one) => "error" in one ? { url: one.url, error: inWords(one.error) } : []),
  };
}

/** Opens a plan for reading its requests, their conversations and the code. Nothing is written. */
export async function remarks(named?: string, options: Options = {}): Promise<Remarks> {
  const reader = await call(options, async (runtime) => openRemarks(await namedOrCurrentPlan(named, runtime), runtime));
  return {
    list: (filter = {}) => call(options, () => reader.list(filter)),
    get: (ids) => call(options, () => reader.get(ids)),
    readCode: (query) => call(options, () => reader.readCode(query)),
    diffSince: (query) => call(options, () => reader.diffSince(query)),
    searchCode: (query) => call(options, () => reader.searchCode(query)),
  };
}

/** Records all of the decisions, or none and throws a ThreadplanError. */
export async function decide(
  named: string | undefined,
  decisions: readonly (Decision | BatchDecision)[],
  options: DecideOptions = {},
): Promise<Decided> {
  const next = "correct the decisions, and call decide again";
  const source = { file: "decisions", schema: decisionsSchema, next };
  const checked = readDocument<typeof decisions>(JSON.stringify(decisions, null, 2), source).value;
  const { decidedBy = "person" } = options;
  // A misspelling must not record an agent's verdicts as a person's.
  if (decidedBy !== "person" && decidedBy !== "agent") {
    throw new ThreadplanError("usage", { problem: 'decidedBy is either "person" or "agent"', next });
  }
  const file = await call(options, (runtime) => namedOrCurrentPlan(named, runtime));
  const decided = await call(
    options,
    async (runtime) =>
      decidedBy === "agent"
        ? await decideAsAgent(file, checked, runtime)
        : await decideInFile(file, checked, runtime, { typedPaths: true }),
  );
  const { results, warnings } = inCommandLineWords(decideResultOf(decided, file, false));
  return { file, plan: decided.plan, warnings, results };
}

/**
 * Records an agent's proposals, which yield no step until a person accepts them. Each gets a result of its own, so this
 * throws a ThreadplanError only for a fault that is no item's, such as a missing plan.
 */
export async function propose(
  named: string | undefined,
  proposals: readonly AgentProposal[],
  options: Options = {},
): Promise<Proposed> {
  if (!Array.isArray(proposals)) {
    throw new ThreadplanError("usage", { problem: "The proposals are not a list", next: "call propose with a list" });
  }
  const file = await call(options, (runtime) => namedOrCurrentPlan(named, runtime));
  return inCommandLineWords(await call(options, (runtime) => proposeInFile(file, proposals, runtime)));
}

/** Reads a plan, offline. Throws a ThreadplanError unless it fits the schema and its steps follow from its ledger. */
export async function check(named?: string, options: Options = {}): Promise<Result> {
  const file = await call(options, (runtime) => namedOrCurrentPlan(named, runtime));
  const { plan, warnings } = await call(options, (runtime) => checkFile(file, runtime));
  return { file, plan, warnings: inCommandLineWords(warnings) };
}

/** What changed from `a` to `b`, each a file or `REV:PATH`. Without `b`, what changed in `a` since it was committed. */
export function diff(a?: string, b?: string, options: Options = {}): Promise<Difference> {
  return call(options, async (runtime) => diffFiles(await namedOrCurrentPlan(a, runtime), b, runtime));
}

/**
 * Publishes a plan. It throws if none is named and the current branch has none, but not for another failure that it
 * expects: read the report's `exit_code` and `error`.
 */
export async function apply(named?: string, options: ApplyOptions = {}): Promise<Report> {
  const file = named ?? await call(options, (runtime) => namedOrCurrentPlan(named, runtime));
  const { yes, dryRun, resume, allowPush, allowRun, lease, verify, timeoutMs, paceMs, settleMs } = options;
  return await applyFile(
    file,
    { yes, dryRun, resume, allowPush, allowRun, lease, verify, timeoutMs, paceMs, settleMs },
    runtimeOf(options),
  )
    .then(
      inCommandLineWords,
    );
}

/**
 * Plans with your local commits, and says where the round stands. With `yes` it then publishes what is decided, as
 * `apply` does. `pull` is as for `plan`, and defaults to the current branch's. Throws a ThreadplanError if it cannot plan.
 */
export async function round(pull?: string, options: RoundOptions = {}): Promise<Round> {
  const { config, from, rereview, judge, challenger, noPush } = options;
  const { yes, resume, allowPush, allowRun, lease, verify, timeoutMs, paceMs, settleMs } = options;
  const applying = { yes, resume, allowPush, allowRun, lease, verify, timeoutMs, paceMs, settleMs };
  const warnings: string[] = [];
  const { standing, report } = await call(
    options,
    (runtime) =>
      runRound({ pull, config, from, rereview, judge, challenger, noPush, applying }, {
        tell: (event) => void (event.kind === "warnings" && warnings.push(...inCommandLineWords(event.warnings))),
      }, runtime),
  );
  const { file, plan, stage, left } = standing;
  const looksFixed = standing.looksFixed.map(({ id, claim, evidence }) => ({ id, claim, evidence }));
  return { file, plan, warnings, stage, left, looksFixed, report: inCommandLineWords(report) };
}

/** Whether a pull or merge request, by default the current branch's, can be merged. It writes nothing. */
export async function status(pull?: string, options: StatusOptions = {}): Promise<Status> {
  const pulls = await call(options, (runtime) => assessPulls({ pull, mine: options.mine }, runtime));
  return { pulls: pulls.map(toPullStatus) };
}

/** Waits for the automation that an apply woke, and writes nothing. Like `apply`, it reports a failure in its result. */
export async function verify(named?: string, options: VerifyOptions = {}): Promise<Verification> {
  const file = named ?? await call(options, (runtime) => namedOrCurrentPlan(named, runtime));
  const { timeoutMs, intervalMs } = options;
  return inCommandLineWords(await verifyFile(file, { timeoutMs, intervalMs }, runtimeOf(options)));
}

/** Turns confirmed requests into local commits, and plans their push. Throws a ThreadplanError. */
export async function fix(named?: string, options: FixOptions = {}): Promise<Fixes> {
  const { yes, dryRun, config, timeoutMs, signal } = options;
  let planned: Fixes["planned"] = [];
  let unplanned: Left[] = [];
  const onPreview: Fixing["onPreview"] = (preview) => {
    planned = preview.fixes.map(({ fix, method }) => ({ ids: idsOf(fix), by: method.by }));
    unplanned = preview.left;
  };
  const { commits, delivery, fixed, left, unchecked = false, warnings } = await call(
    options,
    async (runtime) =>
      fixInClone(
        await namedOrCurrentPlan(named, runtime),
        { yes, dryRun, config, timeoutMs, signal, onPreview },
        runtime,
      ),
  );
  return inCommandLineWords({
    planned,
    commits: commits.map(({ sha, subject, paths }) => ({ sha, subject, paths })),
    branch: delivery?.branch,
    fixed,
    left: dryRun && planned.length > 0 ? unplanned : left,
    unchecked,
    aside: delivery?.aside,
    warnings,
  });
}

/** Track records and lessons from past plans, which are files or folders. Offline. Throws a ThreadplanError. */
export function learn(plans: readonly string[] = ["plans"], options: LearnOptions = {}): Promise<Learned> {
  const { write = false, answers } = options;
  const file = typeof write === "string" ? write : write ? LESSONS_FILE : undefined;
  return call(options, (runtime) => learnFrom(plans, { write: file, answers }, runtime));
}

function planInputOf(pull: string | undefined, options: PlanOptions): PlanPullInput {
  const { out, scope, config, from, strict, withPush, judge, challenger, writers, rereview, as } = options;
  const { title, description, findings, findingsCommit, verdicts, waitMs } = options;
  return {
    ...{ pull, out, scope, config, from, strict, withPush, judge, challenger, writers, rereview, as },
    ...{ title, description, verdicts, waitMs, findings: findings && { files: findings, commit: findingsCommit } },
  };
}

function resultOf({ file, plan, warnings }: Planned): Result {
  return { file, plan, warnings: inCommandLineWords(warnings) };
}

/** Runs a use case, and puts its failure into words. */
async function call<T>(options: Options, useCase: (runtime: Runtime) => Promise<T>): Promise<T> {
  try {
    throwIfAborted(options);
    return await useCase(runtimeOf(options));
  } catch (error) {
    // An abort can also surface as the failure of the request that it cut off.
    throwIfAborted(options);
    throw error instanceof ThreadplanError ? inWords(error) : error;
  }
}

function inWords({ code, unworded, cause }: ThreadplanError): ThreadplanError {
  return new ThreadplanError(code, inCommandLineWords(unworded), { cause });
}

function runtimeOf(options: Options): Runtime {
  const { cwd = currentFolder(), env = { ...process.env }, onProgress = (): void => {}, signal } = options;
  const progress = progressAsLines(onProgress);
  return withSignal({ cwd, env: environmentOn(process.platform, env), clock: systemClock, progress }, signal);
}
