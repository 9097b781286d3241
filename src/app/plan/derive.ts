// The last step before a plan is written: finds what each write would wake, and puts the steps in a safe order.
import { findingConversations } from "../../core/findings/own-texts.ts";
import { replacementsFor } from "../../core/plan/replacements.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { complete } from "../../core/plan/steps.ts";
import { FIELDS, metadataConversation } from "../../core/triage/ledger/metadata.ts";
import { unreviewedAt } from "../../core/triage/ledger/reviewed.ts";
import { peopleToAsk } from "../../core/triage/replies/ask-again.ts";
import type { Item } from "../../core/triage/replies/replies.ts";
import { botsToAsk } from "../../core/triage/replies/rereview.ts";
import { conversationsById } from "../../core/triage/requests.ts";
import type { Triggers } from "../../core/triggers/schema.ts";
import { classify } from "../session/classify.ts";
import { completePlan } from "../session/complete.ts";
import type { Round } from "./load.ts";
import type { Feedback } from "./reconcile.ts";

/** What automation there is, before any reply exists. It tells which checks are reviews, and how to word a fix. */
export function surveyAutomation(round: Round): Promise<Triggers> {
  const empty = { target: round.target, policy: round.policy, ledger: [], snapshot: [], steps: [] };
  return classify(empty, { ...round, conversations: new Map() }, round.session);
}

/**
 * What a write wakes depends on its exact text, and the text depends on the order: a fix is only "prepared" if its
 * reply precedes the push. So the writes are drafted by the `survey`, then classified, and then put in their order.
 */
export async function deriveSteps(
  items: readonly Item[],
  feedback: Feedback,
  survey: Triggers,
  round: Round,
): Promise<Plan> {
  const { review, target, policy, config: { commands }, session } = round;
  const findings = items.filter(({ entry }) => entry.kind === "finding").map(({ observation }) => observation.id);
  const conversations = conversationsById([
    ...feedback.conversations,
    ...FIELDS.map((field) => metadataConversation(field, review.pull)),
    ...findingConversations(findings, review.pull, []),
  ]);
  const ordered = async (plan: Plan): Promise<Plan> =>
    complete({ ...plan, triggers: await classify(plan, { ...round, conversations }, session) });

  const ledger = items.map((item) => item.entry);
  const replacements = policy.strict && round.capabilities.ci === "actions"
    ? await session.withFacts((code) => replacementsFor(ledger, feedback.runs, review.pull, target.final_sha, code))
    : [];
  const changes = feedback.changeRequests.map(({ by, url }) => ({ by: by?.login, url }));
  const unreviewed = unreviewedAt(target.head_sha, feedback.conversations, feedback.runs);
  const draft = await completePlan(
    {
      version: 1,
      target,
      policy,
      changes_requested: changes.length > 0 ? changes : undefined,
      unreviewed: unreviewed.length > 0 ? unreviewed : undefined,
      ledger,
      rereview: policy.rereview
        ? botsToAsk({ ...feedback, review, finalSha: target.final_sha, commands, items })
        : undefined,
      ask_again: policy.rereview ? await findPeopleToAsk(feedback, round) : undefined,
      replacements: replacements.length > 0 ? replacements : undefined,
      unverified: feedback.unverified.length > 0 ? feedback.unverified : undefined,
      triggers: survey,
      snapshot: items.map((item) => item.observation),
    },
    session,
    { items, conversations },
  );
  const plan = await ordered(draft);
  const { disagreements, dismissed, taken } = round.previous ?? {};
  // Ordering can move general comments into the review's body. That body is a new text, which has to be classified too.
  return { ...plan.steps.some((step) => step.via) ? await ordered(plan) : plan, disagreements, dismissed, taken };
}

async function findPeopleToAsk({ changeRequests }: Feedback, round: Round): Promise<Plan["ask_again"]> {
  if (changeRequests.length === 0) return undefined;
  const { session, review: { pull, viewer }, policy: { bots = [] }, target } = round;
  const reader = await session.reader();
  const [merge, requests] = [await reader.readMergeState(), await reader.readReviewRequests()];
  const people = peopleToAsk({
    changeRequests,
    requests: Array.isArray(requests) ? requests : undefined,
    except: [pull.author, viewer, ..."awaited" in merge ? merge.awaited : []],
    bots,
    finalSha: target.final_sha,
  });
  return people.length > 0 ? people : undefined;
}
