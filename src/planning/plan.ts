import { join, relative, resolve } from "node:path";
import { ThreadplanError } from "../errors.ts";
import { parsePullUrl, type PullAddress } from "../forge/address.ts";
import { connect } from "../forge/connect.ts";
import { locatePull } from "../forge/locate.ts";
import type { World } from "../forge/ports.ts";
import { stateFolder } from "../journal/folder.ts";
import { journalKey, openJournal } from "../journal/journal.ts";
import { checkKeys, checkReplies } from "../plan/check.ts";
import { parsePlan } from "../plan/codec.ts";
import type { Plan, Target } from "../plan/schema.ts";
import { derive } from "../plan/steps.ts";
import { findClone } from "../repo/git.ts";
import { isNamed } from "../review/bots.ts";
import { holdsOwnWords } from "../review/draft.ts";
import type { Pull } from "../review/model.ts";
import { buildLedger } from "../triage/ledger.ts";
import { withDraftedReply } from "../triage/replies.ts";
import type { Scope } from "../triage/schema.ts";
import { overriddenSettings, policyOf, readBaseConfig, readNamedConfig, readUserConfig } from "./config.ts";
import {
  findPlanFile,
  locate,
  type PlanFile,
  readPlanFile,
  requireSound,
  writePlanFile,
  writeSchemaBeside,
} from "./plan-file.ts";
import { withExcerptsMasked } from "./secrets.ts";
import { openSession } from "./session.ts";

export interface PlanOptions {
  /** A URL, `owner/repo#N`, a number or a plan file. The current branch when absent. */
  pull?: string;
  out?: string;
  scope?: Scope;
  writers?: string[];
  config?: string;
}

export interface Planned {
  file: string;
  plan: Plan;
  changed: boolean;
  warnings: string[];
}

/** Reads the whole review and writes or refreshes its plan. Nothing is written to the forge. */
export async function makePlan(options: PlanOptions, world: World): Promise<Planned> {
  const source = options.pull && isPlanFileName(options.pull) ? await readPlanFile(options.pull, world.cwd) : undefined;
  const address = source ? parsePullUrl(source.plan.target.url) : await locatePull(options.pull, world);
  const name = options.out ?? source?.name ?? await defaultFileName(address, world);
  const path = resolve(world.cwd, name);
  const existing = path === source?.path ? source : await findPlanFile(name, world.cwd);
  if (source && existing && existing !== source) throw wouldOverwrite(existing, source);
  const previous = source ?? existing;
  if (previous) requireSound(checkKeys(previous.plan), previous);
  const [userConfig, namedConfig] = [await readUserConfig(world), await readNamedConfig(options.config, world)];

  const session = openSession(world, () => connect(address, world));
  const review = await (await session.reader()).readReview();
  const { pull } = review;
  requireOpen(pull);
  if (previous) requireSamePull(previous, pull);
  const configured = [await readBaseConfig(pull, session.code), userConfig];
  const given = [namedConfig, { scope: options.scope, writers: options.writers }];
  const policy = policyOf(...configured, previous?.plan.policy ?? {}, ...given);
  const conversations = await session.conversations(review, policy);
  const target = targetOf(pull);
  const journal = await openJournal(stateFolder(target, world.env));
  const ledger = await session.withFacts((facts) =>
    buildLedger({
      review,
      conversations,
      previous: previous && { ...previous.plan, finalSha: previous.plan.target.final_sha },
      policy,
      finalSha: target.final_sha,
      facts,
      resolvedHere: (observation) =>
        ["done", "confirmed"].includes(journal.get(journalKey("resolve", observation))?.state ?? ""),
    })
  );
  const items = (await withExcerptsMasked(ledger, world.env)).map((item) =>
    withDraftedReply(item, target.final_sha, policy)
  );
  const plan = derive({
    version: 1,
    target,
    policy,
    ledger: items.map((item) => item.entry),
    triggers: { assessed: false },
    snapshot: items.map((item) => item.observation),
  });

  const text = await writePlanFile(path, plan, { comments: previous?.text, replacing: existing?.text });
  await writeSchemaBeside(path);
  const problems = await checkReplies(plan);
  const written = problems.length > 0 ? { name, ...parsePlan(text, name) } : undefined;
  const warnings = problems.map((problem) => locate(problem, written!));
  for (const setting of overriddenSettings(policy, configured, given)) {
    warnings.push(
      `The plan keeps its own policy.${setting}, which differs from the configuration. Edit ${name} to change it.`,
    );
  }
  const unknown = [policy.scope].flat().filter((login) =>
    Array.isArray(policy.scope) && !conversations.some(({ opening }) => isNamed(opening.author, [login]))
  );
  if (unknown.length > 0) warnings.push(`The scope names ${unknown.join(", ")}, who opened nothing here.`);
  if (review.draft && holdsOwnWords(review.draft)) {
    warnings.push("You have a draft review on this pull request. Submit or discard it before you apply.");
  }
  return { file: name, plan, changed: text !== existing?.text, warnings };
}

function isPlanFileName(spec: string): boolean {
  return /\.(ya?ml|json)$/i.test(spec) && !/^https?:\/\//i.test(spec);
}

async function defaultFileName({ number }: PullAddress, { cwd, env }: World): Promise<string> {
  const root = (await findClone(cwd, env))?.root ?? cwd;
  return relative(cwd, join(root, "plans", `pr-${number}.yaml`));
}

function targetOf(pull: Pull): Target {
  return {
    url: pull.url,
    title: pull.title,
    repository_id: pull.repository.id,
    base_ref: pull.baseRef,
    head_repository_id: pull.headRepository?.id,
    head_ref: pull.headRef,
    head_sha: pull.tipSha,
    final_sha: pull.tipSha,
  };
}

function requireOpen(pull: Pull): void {
  if (pull.state === "open") return;
  throw new ThreadplanError("not-open", {
    problem: `${pull.url} is ${pull.state}, so there is nothing to plan`,
    next: `${pull.state === "closed" ? "reopen it, or " : ""}run \`threadplan plan\` on an open pull request`,
  });
}

function requireSamePull({ name, plan: { target } }: PlanFile, pull: Pull): void {
  if (target.repository_id === pull.repository.id && parsePullUrl(target.url).number === pull.number) return;
  throw new ThreadplanError("invalid-plan", {
    problem: `${name} is the plan of another pull request (${target.url}, in repository ${target.repository_id})`,
    next: `run \`threadplan plan ${pull.url} --out FILE\` with another file`,
  });
}

function wouldOverwrite(existing: PlanFile, source: PlanFile): ThreadplanError {
  return new ThreadplanError("usage", {
    problem: `${existing.name} is a plan already, and a copy of ${source.name} would replace its decisions`,
    next: `give --out a new file, or refresh that one with \`threadplan plan ${existing.name}\``,
  });
}
