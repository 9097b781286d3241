import { homedir } from "node:os";
import { join, resolve } from "node:path";
import schema from "../../../schemas/config.schema.json" with { type: "json" };
import type { Pull } from "../../core/model/review.ts";
import { DEFAULT_POLICY } from "../../core/triage/policy.ts";
import type { Policy, StandingAnswer } from "../../core/triage/schema.ts";
import type { CodeReader } from "../../git/ports.ts";
import { readDocument } from "../../lib/documents/read.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import { readTextFile } from "../../lib/files.ts";
import { option, phrase } from "../../lib/phrase.ts";
import type { Runtime } from "../../lib/runtime.ts";
import type { Config } from "./schema.ts";

export const REPOSITORY_CONFIG = ".threadplan.yaml";
const MAX_FINDINGS = 30;

export interface Check {
  /** Only a check with a name can be cited. */
  name?: string;
  run: string;
  paths?: string[];
  /** In seconds. */
  timeout?: number;
}

/** The files that the person controls. */
export interface OwnConfig {
  user: Config;
  named: Config;
}

/** The value of each setting, after the base branch's file, the user's and a named one have been layered. */
export interface Configuration {
  /** What the base branch alone allows. */
  basePolicy: Policy;
  /** A plan's `kept` policy outranks the standing files, since a person may have set it. What is `given` comes last. */
  policyFor(kept: Policy | undefined, given: Config): { policy: Policy; overridden: string[] };
  answers: StandingAnswer[];
  commands: string[];
  forbid: NonNullable<Config["forbid"]>;
  autoConfirm: Config["auto_confirm"];
  maxFindings: number;
  trustedTools: string[];
  language?: string;
  /** A path on the base branch. */
  lessons?: string;
  checks: Check[];
  fixer?: string;
  fixReviewer?: string;
  trustedAuthors: string[];
}

/** Needs no forge, so a mistake in these files is reported before anything is fetched. */
export async function readOwnConfig(named: string | undefined, runtime: Runtime): Promise<OwnConfig> {
  return { user: await readUserConfig(runtime), named: await readNamedConfig(named, runtime) };
}

/** A later file wins, and lists add up. The repository can neither name a tool nor approve in advance. */
export async function loadConfiguration(pull: Pull, code: CodeReader, own: OwnConfig): Promise<Configuration> {
  const [base, { user, named }] = [await readBaseConfig(pull, code), own];
  const layers = [base, user, named];
  return {
    basePolicy: policyOf(base),
    policyFor(kept, given): ReturnType<Configuration["policyFor"]> {
      const policy = policyOf(base, user, kept ?? {}, named, given);
      return { policy, overridden: differences(policy, policyOf(...layers, given), [base, user]) };
    },
    answers: union(layers, (layer) => layer.answers),
    commands: union(layers, (layer) => layer.commands),
    forbid: union(layers, (layer) => layer.forbid),
    autoConfirm: last(base.auto_confirm === "preapproved" ? [user, named] : layers, "auto_confirm"),
    maxFindings: last(layers, "max_findings") ?? MAX_FINDINGS,
    trustedTools: union(layers, (layer) => layer.trusted_tools),
    language: last(layers, "language"),
    lessons: last(layers, "lessons"),
    checks: (last(layers, "checks") ?? []).map((one) => typeof one === "string" ? { run: one } : one),
    fixer: last([user, named], "fixer"),
    fixReviewer: last([user, named], "fix_reviewer"),
    trustedAuthors: union(layers, (layer) => layer.trusted_authors),
  };
}

/** From the base branch and never the head, which the pull request's author controls. */
async function readBaseConfig(pull: Pull, code: CodeReader): Promise<Config> {
  const [file] = await code.readFiles([{ sha: pull.baseSha, path: REPOSITORY_CONFIG, mayBeUtf16: true }]);
  const name = `${pull.baseRef}:${REPOSITORY_CONFIG}`;
  const next = `correct ${REPOSITORY_CONFIG} on ${pull.baseRef}, and run the command again`;
  if (file?.kind === "unreadable") {
    throw new ThreadplanError("invalid-file", { problem: `Cannot read ${name}: ${file.reason}`, next });
  }
  return file?.kind === "text" ? readDocument<Config>(file.text, { file: name, schema, next }).value : {};
}

async function readUserConfig({ env }: Runtime): Promise<Config> {
  const path = join(env.XDG_CONFIG_HOME || join(env.HOME ?? homedir(), ".config"), "threadplan", "config.yaml");
  return await readConfigFile(path, path) ?? {};
}

export async function readNamedConfig(file: string | undefined, { cwd }: Runtime): Promise<Config> {
  const config = file === undefined ? {} : await readConfigFile(resolve(cwd, file), file);
  if (config) return config;
  throw new ThreadplanError("usage", {
    problem: `There is no file ${file}`,
    next: phrase`give ${option("config")} an existing file`,
  });
}

async function readConfigFile(path: string, file: string): Promise<Config | undefined> {
  const text = await readTextFile(path, file);
  const next = `correct ${file}, and run the command again`;
  return text === undefined ? undefined : readDocument<Config>(text, { file, schema, next }).value;
}

export function policyOf(...layers: readonly Config[]): Policy {
  const templates: Policy["templates"] = Object.assign({}, ...layers.map((layer) => layer.templates));
  const declarations = new Map(layers.flatMap((layer) => layer.automations ?? []).map((one) => [one.name, one]));
  const strict = last(layers, "strict") || undefined;
  const resolve = last(layers, "resolve") ?? DEFAULT_POLICY.resolve;
  const bots = union(layers, (layer) => layer.bots);
  return {
    scope: strict ? "all" : last(layers, "scope") ?? DEFAULT_POLICY.scope,
    resolve: strict && resolve === "verified_settled" ? "accepted_only" : resolve,
    drift: strict ? "stop" : last(layers, "drift") ?? DEFAULT_POLICY.drift,
    strict,
    rereview: last(layers, "rereview") || undefined,
    reactions: last(layers, "reactions"),
    answer_bot_reviews: last(layers, "answer_bot_reviews"),
    automations: declarations.size > 0 ? [...declarations.values()] : undefined,
    writers: union(layers, (layer) => layer.writers),
    bots: bots.length > 0 ? bots : undefined,
    language: last(layers, "language"),
    templates: Object.keys(templates ?? {}).length > 0 ? templates : undefined,
  };
}

/** The configured settings in which a plan's policy differs from the one that a new plan would get. */
function differences(actual: Policy, fresh: Policy, configured: readonly Config[]): string[] {
  const names = (["scope", "resolve", "drift", "language"] as const).filter((name) => last(configured, name));
  return [
    ...names.filter((name) => String(fresh[name]) !== String(actual[name])),
    ...Object.entries(fresh.templates ?? {}).flatMap(([verdict, text]) =>
      actual.templates?.[verdict] === text ? [] : [`templates.${verdict}`]
    ),
  ];
}

function last<K extends keyof Config>(layers: readonly Config[], name: K): Config[K] | undefined {
  return layers.findLast((layer) => layer[name] !== undefined)?.[name];
}

function union<T>(layers: readonly Config[], listOf: (layer: Config) => T[] | undefined): T[] {
  return [...new Set(layers.flatMap((layer) => listOf(layer) ?? []))];
}
