// The first step of planning: reads the pull request, the configuration and whatever else the person named.
import type { FindingsReport } from "../../core/findings/model.ts";
import { actorNamed } from "../../core/model/actors.ts";
import type { Actor, Review } from "../../core/model/review.ts";
import { checkKeys } from "../../core/plan/check.ts";
import type { Plan, Target } from "../../core/plan/schema.ts";
import { itemsOf, reactsWithoutReply } from "../../core/plan/steps.ts";
import type { OutsideVerdict } from "../../core/triage/advice/cross-reference.ts";
import type { Item } from "../../core/triage/replies/replies.ts";
import type { Policy, Scope } from "../../core/triage/schema.ts";
import type { PullAddress } from "../../forge/address.ts";
import { connect } from "../../forge/connect.ts";
import { type Message, phrase, useCase } from "../../lib/phrase.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { type Configuration, loadConfiguration, readOwnConfig } from "../config/config.ts";
import type { PlanRevision } from "../diff.ts";
import { type NamedPlan, requireSound } from "../plan-file.ts";
import type { Surroundings } from "../session/classify.ts";
import { openSession, type Session } from "../session/session.ts";
import { aimAt } from "./final-commit.ts";
import type { FindingsInput } from "./findings.ts";
import type { JudgeOptions } from "./models/asking.ts";
import { requireOpen, requireSamePull, requireSameReadiness } from "./refusals.ts";

export interface PlanInput {
  /** A URL, `owner/repo#N`, `group/project!N`, a number or a plan file. The current branch when absent. */
  pull?: string;
  out?: string;
  scope?: Scope;
  writers?: string[];
  config?: string;
  strict?: boolean;
  rereview?: boolean;
  /** Plans the local HEAD as the final commit, and a step that pushes it. "if-ahead" does so only where it can. */
  withPush?: boolean | "if-ahead";
  /** The account that will apply the plan; `name[bot]` for an app. */
  as?: string;
  title?: string;
  description?: string;
  /** Another plan to merge in: a file, a git revision, `head`, `artifact` or a run. */
  from?: string;
  findings?: FindingsInput;
  judge?: JudgeOptions;
  /** A second judge, which tries to refute the closing verdicts of models. */
  challenger?: JudgeOptions;
  /** A file with the verdicts of a review of one's own. */
  verdicts?: string;
}

/** A pull request that is already located, and its plan file, which is already read if it exists. */
export interface PlanLocation {
  address: PullAddress;
  name: string;
  path: string;
  previous?: NamedPlan;
}

/** What one round of planning starts from. */
export interface Round extends Omit<Surroundings, "conversations"> {
  session: Session;
  target: Target;
  config: Configuration;
  policy: Policy;
  /** The settings in which the plan's own policy overrides the configuration. */
  overridden: string[];
  /** The last plan, with `incoming` merged in, and its items. */
  previous?: Plan;
  earlier: Item[];
  incoming?: PlanRevision;
  reports: readonly FindingsReport[];
  verdicts?: readonly OutsideVerdict[];
  warnings: Message[];
}

export async function loadRound(
  { address, path, previous: file }: PlanLocation,
  options: PlanInput,
  runtime: Runtime,
): Promise<Round> {
  const { scope, writers, strict, rereview, withPush, from, findings } = options;
  if (file) requireSound(checkKeys(file.plan), file);
  const ownConfig = await readOwnConfig(options.config, runtime);
  const verdicts = options.verdicts === undefined
    ? undefined
    : await (await import("./verdict-file.ts")).readVerdictFile(options.verdicts, runtime);

  const session = openSession(runtime, () => connect(address, runtime), path);
  const [reader, capabilities] = [await session.reader(), await session.capabilities()];
  const review = await reader.readReview(file && reactsWithoutReply(file.plan));
  const { pull } = review;
  // guard: planning has no writer
  requireOpen(pull);
  if (file) requireSamePull(file, pull, phrase`run ${useCase("plan", [pull.url], { out: "FILE" })} with another file`);
  if (options.title !== undefined) requireSameReadiness(options.title, pull, capabilities);

  const config = await loadConfiguration(pull, session.code, ownConfig);
  const { policy, overridden } = config.policyFor(file?.plan.policy, { scope, writers, strict, rereview });
  const { target, ...aim } = await aimAt(pull, { withPush, previous: file?.plan.target }, session, runtime);
  const merging = from === undefined
    ? undefined
    : await (await import("./merging.ts")).mergeFrom(from, file?.plan, { review, policy }, session, runtime);
  const found = findings &&
    await (await import("./findings.ts")).loadFindings(findings, { pull, target }, session, runtime);
  const previous = merging?.merged ?? file?.plan;
  return {
    ...{ session, capabilities, review, target, config, policy, overridden, previous, verdicts },
    earlier: previous ? itemsOf(previous) : [],
    incoming: merging?.incoming,
    reports: found?.reports ?? [],
    actor: writerOf(options.as ?? file?.plan.triggers.as, review),
    settings: await reader.readAutomationSettings(pull),
    warnings: [aim, merging, found].flatMap((part) => part?.warnings ?? []),
  };
}

/** A person applies, whoever plans. The author is the likeliest one, and is the same for CI as for everyone else. */
function writerOf(named: string | undefined, { pull, viewer }: Review): Actor {
  if (named) return actorNamed(named);
  return [pull.author, viewer].find((actor) => !actor.bot) ?? { login: "a-maintainer", bot: false };
}
