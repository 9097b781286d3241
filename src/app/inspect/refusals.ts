// Tells beforehand whether a decision would be refused, by asking the functions that would refuse it.
import type { Actor, Conversation } from "../../core/model/review.ts";
import { acceptable, forEachMember } from "../../core/plan/bulk-accept.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { itemsOf, wordingOf } from "../../core/plan/steps.ts";
import { whyLeftOutOfBatch, whyNotForBatch } from "../../core/triage/decide/batch-decisions.ts";
import type { Choice } from "../../core/triage/decide/choice.ts";
import { recordChoice } from "../../core/triage/decide/decide.ts";
import type { SelectedChoice } from "../../core/triage/decide/outcome.ts";
import { selectByFilter, selectById } from "../../core/triage/decide/selection.ts";
import { type Checked, fails } from "../../core/triage/facts.ts";
import { pointsOf } from "../../core/triage/replies/drafting.ts";
import { isList, isTyped, type Item, replyText } from "../../core/triage/replies/replies.ts";
import type { Environment } from "../../lib/environment.ts";
import type { Message } from "../../lib/phrase.ts";
import { secretsIn } from "../secrets.ts";
import type { Session } from "../session/session.ts";

/** A choice for the request `id`, or for a whole batch if that is given. */
export type TriedDecision = Choice & { id: string; batch?: string };

export interface LiveReview {
  conversations: ReadonlyMap<string, Conversation>;
  pullAuthor: Actor;
}

/** The entry as the decision would leave it. One for a batch holds if any member takes it. Nothing is written. */
export async function tryDecision(
  plan: Plan,
  decision: TriedDecision,
  review: LiveReview | undefined,
  session: Session,
  env: Environment,
): Promise<Checked<Item, Message>> {
  const items = itemsOf(plan);
  const objection = decision.batch && whyNotForBatch(decision);
  if (objection) return fails(objection);
  let problem: Message = "there is nothing to decide";
  for (const one of choicesOf(decision, items)) {
    const item = items.find(({ entry }) => entry.key === one.key)!;
    const conversation = review?.conversations.get(item.observation.id);
    const live = conversation && { conversation, pullAuthor: review!.pullAuthor };
    const result = await session.withFacts((facts): Checked<Item, Message> => {
      const context = { policy: wordingOf(plan), finalSha: plan.target.final_sha, facts, live };
      const leftOut = one.isOfBatch && whyLeftOutOfBatch(item, one, context);
      return leftOut ? fails(leftOut) : recordChoice(item, one.actions, one.choice, context);
    });
    const found = result.holds ? (await secretsIn([result.value.entry], env))[0]?.message : result.problem;
    if (!found) return result;
    problem = found;
  }
  return fails(problem);
}

/** What would be posted for the request at `index`. The answers to the entry's other requests are left out. */
export function replyFor(item: Item, index: number, plan: Plan): string | undefined {
  if (!isList(item.entry) || isTyped(item)) return replyText(item.entry);
  return pointsOf([item.entry.actions[index]!], item, plan.target.final_sha, wordingOf(plan))[0]?.answer;
}

function choicesOf(choice: TriedDecision, items: readonly Item[]): SelectedChoice[] {
  const { id, batch, verdict } = choice;
  if (!batch) return [selectById(items, id) ?? []].flat().map((one) => ({ ...one, choice, isBulk: false }));
  const named = selectByFilter(items, { batch }, verdict === "accept" ? "proposed" : "undecided")
    .map((one) => ({ ...one, choice, isBulk: true }));
  return forEachMember(verdict === "accept" ? acceptable(named, items).choices : named, items);
}
