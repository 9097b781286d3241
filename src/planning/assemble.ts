import type { Journal } from "../journal/journal.ts";
import { journalKey } from "../journal/journal.ts";
import type { Plan, Target } from "../plan/schema.ts";
import { complete, itemsOf, type PlanSource } from "../plan/steps.ts";
import type { World } from "../forge/ports.ts";
import { generalComments } from "../review/general-comments.ts";
import type { Actor, Conversation, Review, ReviewRequest, Unavailable } from "../review/model.ts";
import type { CheckRun } from "../review/runs.ts";
import type { FindingsReport } from "../triage/findings/model.ts";
import { findingConversations, summaryKey, summarySources } from "../triage/findings/own-texts.ts";
import { withFindings } from "../triage/findings/reconcile.ts";
import { buildLedger } from "../triage/ledger.ts";
import { type Field, FIELDS, metadataConversation, metadataItems } from "../triage/metadata.ts";
import { withOutputHistory } from "../triage/output-history.ts";
import { isReviewRun, outputsOf } from "../triage/outputs.ts";
import { isOwnText, type Item } from "../triage/replies.ts";
import {
  botsToAsk,
  isClosingSummary,
  requesterOf,
  summaryItem,
  summarySource,
  withCommandsDated,
} from "../triage/rereview.ts";
import type { Observation, Policy } from "../triage/schema.ts";
import { withRequests } from "../triage/split-review.ts";
import { SUMMARY } from "../triggers/order.ts";
import type { Reaction } from "../triggers/schema.ts";
import { advise, type Advisers } from "./advice.ts";
import { readCurrentHunks } from "./hunks.ts";
import { withExcerptsMasked } from "./secrets.ts";
import type { Session } from "./session.ts";
import { classify } from "./triggers.ts";

export interface Ingredients {
  review: Review;
  target: Target;
  policy: Policy;
  previous?: Plan;
  /** Whose writes to classify. */
  actor: Actor;
  typed: Partial<Record<Field, string>>;
  commands: readonly string[];
  reports: readonly FindingsReport[];
  maxFindings: number;
  journal: Journal;
  advisers: Advisers;
  world: World;
}

/** Reads what else a plan needs, and puts the plan together. */
export async function assemble(
  ingredients: Ingredients,
  session: Session,
): Promise<{ plan: Plan; warnings: string[] }> {
  const { review, target, policy, previous, actor, commands, reports } = ingredients;
  const { pull, threads } = review;
  const finalSha = target.final_sha;
  const reader = await session.reader();
  const earlier = previous ? itemsOf(previous) : [];
  const surroundings = {
    review,
    actor,
    settings: await reader.readAutomationSettings(pull),
    capabilities: await session.capabilities(),
  };
  const skeleton = { target, policy, ledger: [], snapshot: [], steps: [] };
  // Before any reply exists: this decides which checks count as review, and how a fix may be worded.
  const triggers = await classify(skeleton, { ...surroundings, conversations: new Map() }, session);

  const earlierOutputs = earlier.filter(({ entry }) => entry.kind === "output");
  const runs = await reader.readRuns([
    ...new Set([
      pull.tipSha,
      // A run that was under way at the last plan may have ended after the head moved on.
      ...previous ? [previous.target.head_sha] : [],
      ...earlierOutputs.flatMap(({ observation }) => observation.reviewed ?? []),
    ]),
  ]);
  const extras = [
    ...Array.isArray(runs)
      ? outputsOf(runs, { threads, automations: triggers.automations, snapshot: previous?.snapshot })
      : [],
    ...policy.rereview ? [summarySource(pull, finalSha)] : [],
    ...summarySources(pull, generalComments(review), [
      ...reports.map(({ tool }) => summaryKey(tool)),
      ...earlier.filter(({ entry }) => entry.kind === "summary").map(({ entry }) => entry.key),
    ]),
  ];
  const conversations = await session.conversations({ ...withRequests(review, policy), extras }, policy);
  const timeline = conversations.some(({ opening }) => opening.author.bot) ? await reader.readReviewRequests() : [];
  const requests = Array.isArray(timeline) ? timeline : [];

  const read = await readLedger(ingredients, conversations, requests, session);
  const ledger = policy.rereview ? withCommandsDated(read, earlier, previous?.target.final_sha) : read;
  const summary = conversations.find(isClosingSummary);
  // Outputs that this token cannot read have not expired, so they stay as they were.
  const feedback = Array.isArray(runs)
    ? withOutputHistory(ledger, previous && earlier, runs, finalSha)
    : [...ledger.filter(({ entry }) => entry.kind !== "output"), ...earlierOutputs];
  const setting = {
    conversations: new Map(conversations.map((one) => [one.id, one])),
    pullAuthor: pull.author,
    finalSha,
    policy,
  };
  const hunks = reports.some(({ findings }) => findings.length > 0)
    ? await readCurrentHunks(reader, pull, ingredients.world)
    : new Map();
  const reconciled = await session.withFacts((facts) =>
    withFindings(feedback, {
      ...{ pull, finalSha, conversations, reports, hunks, facts },
      suggestionLines: surroundings.capabilities.suggestionLines,
      cap: ingredients.maxFindings,
      earlier: previous?.target.final_sha === finalSha ? earlier.filter(({ entry }) => entry.finding) : [],
      resolvedHere: resolvedBy(ingredients.journal),
    })
  );
  const advised = await advise(reconciled, ingredients.advisers, setting, session, ingredients.world);
  const items = await withExcerptsMasked([
    ...advised.items,
    ...metadataItems(pull, earlier, ingredients.typed, !!policy.strict),
    ...summary
      ? [summaryItem(summary, earlier.find(({ entry }) => entry.key === SUMMARY), generalComments(review))]
      : [],
  ], ingredients.world.env);

  const source: PlanSource = {
    version: 1,
    target,
    policy,
    ledger: items.map((item) => item.entry),
    rereview: policy.rereview &&
        botsToAsk({
          review,
          conversations,
          requests,
          finalSha,
          commands,
          items,
          runs: Array.isArray(runs) ? runs : [],
        }) || undefined,
    triggers,
    snapshot: items.map((item) => item.observation),
  };
  const all = [
    ...conversations,
    ...FIELDS.map((field) => metadataConversation(field, pull)),
    ...findingConversations(
      items.filter(({ entry }) => entry.kind === "finding").map(({ observation }) => observation.id),
      pull,
      [],
    ),
  ];
  const exact = { ...surroundings, conversations: new Map(all.map((one) => [one.id, one])) };
  let plan = complete(source);
  plan = complete({ ...plan, triggers: await classify(plan, exact, session) });
  // Comments that have to ride in the review change its body, which is a payload too.
  if (plan.steps.some((step) => step.via)) plan = complete({ ...plan, triggers: await classify(plan, exact, session) });
  return { plan, warnings: [...advised.warnings, ...warningsAbout(runs, triggers.automations)] };
}

function resolvedBy(journal: Journal): (observation: Observation) => boolean {
  return (observation) => ["done", "confirmed"].includes(journal.get(journalKey("resolve", observation))?.state ?? "");
}

function warningsAbout(runs: CheckRun[] | Unavailable, automations: readonly Reaction[]): string[] {
  if (!Array.isArray(runs)) return [`What checks report is not in the plan: ${runs.unavailable}`];
  const running = runs.filter((run) =>
    run.status === "pending" && run.statusLine === undefined && isReviewRun(run, automations)
  );
  return [...new Set(running.map(({ name }) => `${name} is still reviewing. Plan again when it has ended.`))];
}

async function readLedger(
  { review, target, policy, previous, journal }: Ingredients,
  conversations: readonly Conversation[],
  requests: readonly ReviewRequest[],
  session: Session,
): Promise<Item[]> {
  const isFeedback = ({ kind }: { kind: string }): boolean => !isOwnText(kind);
  const planPaths = await session.planCommits.paths(review.pull.url);
  const items = await session.withFacts((facts) =>
    buildLedger({
      planPaths,
      review,
      conversations: conversations.filter(isFeedback),
      previous: previous &&
        { ...previous, ledger: previous.ledger.filter(isFeedback), finalSha: previous.target.final_sha },
      policy,
      finalSha: target.final_sha,
      facts,
      resolvedHere: resolvedBy(journal),
    })
  );
  return items.map(({ entry, observation }) => ({
    entry: {
      ...entry,
      requested_by: observation.bot ? requesterOf({ login: entry.by, bot: true }, requests) : undefined,
    },
    observation,
  }));
}
