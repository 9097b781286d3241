import { join, relative, resolve } from "node:path";
import { checkReplies } from "../../core/plan/check.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { uncheckedClaims } from "../../core/plan/unchecked-claims.ts";
import { formatPlan, parsePlan } from "../../core/plan/yaml/codec.ts";
import { withoutRefusedProposals } from "../../core/triage/advice/refused.ts";
import { conversationsById } from "../../core/triage/requests.ts";
import { parsePullUrl, planPathOf, type PullAddress, pullUrl } from "../../forge/address.ts";
import { locatePull } from "../../forge/locate/locate.ts";
import { findClone } from "../../git/git.ts";
import { rememberPlan } from "../../journal/known-plans.ts";
import { type Machine, thisMachine } from "../../journal/machine.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import { realPathOf } from "../../lib/files.ts";
import type { Message } from "../../lib/phrase.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { readGuidance } from "../config/guidance.ts";
import { editPlan, type ReplacePlan } from "../edit-plan.ts";
import { findPlanFile, locate, readPlanFile, requireSound, writeSchemaBeside } from "../plan-file.ts";
import { secretsIn, withExcerptsMasked } from "../secrets.ts";
import { advise } from "./advice.ts";
import { deriveSteps, surveyAutomation } from "./derive.ts";
import { loadRound, type PlanInput, type PlanLocation } from "./load.ts";
import { ownItems, reconcile } from "./reconcile.ts";
import { wouldOverwrite } from "./refusals.ts";
import { warningsAbout } from "./warnings.ts";

export type { JudgeOptions } from "./models/asking.ts";
export type { PlanInput };

export interface Planned {
  file: string;
  plan: Plan;
  /** The round before: the plan that was refreshed, or else the one that was merged in. */
  previous?: Plan;
  changed: boolean;
  warnings: Message[];
}

interface Composed extends Omit<Planned, "changed"> {
  path: string;
  /** The texts whose YAML comments are kept, and the text that the file has to hold still. */
  comments: string[];
  replacing?: string;
}

interface PlanPlace {
  name: string;
  /** Absent when a plan file was named, since that file says which pull request it is for. */
  address?: PullAddress;
}

/**
 * Reads the whole review and writes or refreshes its plan. Nothing is written to the forge.
 * A caller that is already editing the plan passes its `within`.
 */
export async function makePlan(options: PlanInput, runtime: Runtime, within?: ReplacePlan): Promise<Planned> {
  const place = await locatePlan(options, runtime);
  const work = async (replace: ReplacePlan): Promise<Planned> => {
    const { path, comments, replacing, ...composed } = await composePlan(options, runtime, place);
    const { file, plan } = composed;
    const text = formatPlan(plan, ...comments);
    await replace(text, replacing);
    await writeSchemaBeside(path);
    if (options.out !== undefined) await rememberPlace(path, runtime);
    const problems = await checkReplies(plan);
    const written = problems.length > 0 ? { name: file, ...parsePlan(text, file) } : undefined;
    const warnings = [...composed.warnings, ...problems.map((problem) => locate(problem, written!))];
    return { ...composed, changed: text !== replacing, warnings };
  };
  return await (within ? work(within) : editPlan(place.name, "plan", runtime, work));
}

/** The plan that `makePlan` would write. */
export async function composePlan(options: PlanInput, runtime: Runtime, located?: PlanPlace): Promise<Composed> {
  const { name, address: named } = located ?? await locatePlan(options, runtime);
  const source = named ? undefined : await readPlanFile(options.pull!, runtime.cwd);
  const address = named ?? parsePullUrl(source!.plan.target.url);
  const path = resolve(runtime.cwd, name);
  const existing = path === source?.path ? source : await findPlanFile(name, runtime.cwd);
  if (source && existing && existing !== source) throw wouldOverwrite(existing, source);
  const previous = source ?? existing;
  const planned = await planFor({ address, name, path, previous }, options, runtime, thisMachine(runtime.env));
  return { ...planned, comments: [...previous ? [previous.text] : [], ...planned.comments], replacing: existing?.text };
}

/** Finds which file to write without reading it, so that it can be locked first. */
async function locatePlan({ pull, out, title, description }: PlanInput, runtime: Runtime): Promise<PlanPlace> {
  if (title?.trim() === "" || description?.trim() === "") {
    throw new ThreadplanError("usage", {
      problem: "A new title or description cannot be blank",
      next: "give its text",
    });
  }
  if (pull && isPlanFileName(pull)) return { name: out ?? pull };
  const address = await locatePull(pull, runtime);
  return { address, name: out ?? await defaultFileName(address, runtime) };
}

/** The main path of planning: load, reconcile, advise, and derive the steps. `makePlan` then writes the result. */
export async function planFor(
  location: PlanLocation,
  options: PlanInput,
  runtime: Runtime,
  machine: Machine,
): Promise<Composed> {
  const round = await loadRound(location, options, runtime);
  const { session, review, target, policy, verdicts, incoming } = round;
  const survey = await surveyAutomation(round);
  const feedback = await reconcile(round, survey.automations, await machine.journal(target), runtime);

  const conversations = conversationsById(feedback.conversations);
  const context = { conversations, pullAuthor: review.pull.author, finalSha: target.final_sha, policy };
  const { judge, challenger } = options;
  const guidance = judge || challenger ? await readGuidance(review.pull, session.code, round.config) : undefined;
  const advisers = { judge, challenger, guidance, verdicts, answers: round.config.answers, earlier: round.earlier };
  const advised = await advise(feedback.items, advisers, context, session, runtime);
  const refused = await machine.notFixed?.(target);
  const offered = refused?.size
    ? await session.withFacts((facts) =>
      advised.items.map((one) => withoutRefusedProposals(one, refused, target.final_sha, facts))
    )
    : advised.items;
  const items = await withExcerptsMasked([...offered, ...ownItems(round, feedback, options)], runtime.env);
  const plan = await deriveSteps(items, feedback, survey, round);

  const { name, path, previous } = location;
  const secrets = await secretsIn(plan.ledger.filter((entry) => entry.kind === "metadata"), runtime.env);
  requireSound(secrets, { name, lineOf: () => undefined });
  return {
    file: name,
    path,
    plan,
    previous: previous?.plan ?? incoming?.plan,
    comments: incoming ? [incoming.text] : [],
    warnings: [
      ...previous?.doubts ?? [],
      ...(previous ? uncheckedClaims(previous.plan) : [])
        .filter(({ key }) => plan.steps.some((step) => step.entry === key)).map(({ message }) => message),
      ...round.warnings,
      ...guidance?.warnings ?? [],
      ...advised.warnings,
      ...feedback.warnings,
      ...warningsAbout(plan, round, name),
    ],
  };
}

/** Lets later commands find a plan that is outside the clone, or that git ignores. They can do without that. */
async function rememberPlace(path: string, { cwd, env }: Runtime): Promise<void> {
  const clone = await findClone(cwd, env);
  if (clone) await rememberPlan(await realPathOf(clone.root), path, env).catch(() => {});
}

function isPlanFileName(spec: string): boolean {
  return /\.(ya?ml|json)$/i.test(spec) && !/^https?:\/\//i.test(spec);
}

async function defaultFileName(address: PullAddress, { cwd, env }: Runtime): Promise<string> {
  const root = (await findClone(cwd, env))?.root ?? cwd;
  return relative(cwd, join(root, planPathOf(pullUrl(address))));
}
