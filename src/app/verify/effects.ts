// Compares what the plan meant to publish with a look. Pure.
import { profileOf } from "../../core/model/actors.ts";
import { BOTS } from "../../core/model/bots/known-bots.ts";
import { shortSha } from "../../core/model/place.ts";
import { requestsOf } from "../../core/model/requests/find-requests.ts";
import type { Conversation, Pull, ReviewRequest } from "../../core/model/review.ts";
import type { Plan, Step } from "../../core/plan/schema.ts";
import { itemsOf } from "../../core/plan/steps.ts";
import { isUntouched } from "../../core/triage/ledger/actions.ts";
import { requestsTo } from "../../core/triage/replies/ask-again.ts";
import { isOwnText } from "../../core/triage/replies/replies.ts";
import { isClosingSummary } from "../../core/triage/replies/rereview.ts";
import { isCarried } from "../../core/triggers/order.ts";
import { changedConversations } from "../apply/changes.ts";
import { hasTakenEffect, plannedHash, standingOf, whyStale } from "../apply/engine/standing.ts";
import type { Look } from "./look.ts";
import { asksBot, reviewersOf } from "./woken.ts";

/** A branch that is still where the plan found it has not moved: the push is missing. */
export function whyMoved(plan: Plan, pull: Pull): string | undefined {
  const { head_sha, final_sha } = plan.target;
  if (pull.tipSha !== final_sha && pull.tipSha !== head_sha) {
    return `the head moved from ${shortSha(final_sha)} to ${shortSha(pull.tipSha)}`;
  }
  // A merge is a way for the round to end, and leaves nothing to plan again.
  return pull.state === "open" ? whyStale(plan, { ...pull, tipSha: head_sha }) : undefined;
}

/** The steps whose effect is not there, with the reason. `requests` is undefined when they cannot be read. */
export function missingSteps(plan: Plan, look: Look, requests?: readonly ReviewRequest[]): Map<Step, string> {
  const items = new Map(itemsOf(plan).map((item) => [item.entry.key, item]));
  const whyMissing = (step: Step): string | undefined => {
    if (step.do === "push") return look.pull.tipSha === plan.target.head_sha ? "the branch has not moved" : undefined;
    if (step.do === "run-workflow") {
      return look.unreadable || hasTakenEffect(step, plan, look) ? undefined : `${step.workflow} has not started`;
    }
    if (step.reviewer) {
      const isDue = requests && requestsTo(step, requests).length === 0 &&
        (look.changeRequests?.some(({ by }) => by?.login === step.reviewer) ?? true);
      return isDue ? `${step.reviewer} was not asked` : undefined;
    }
    if (asksBot(step)) return wasAsked(step, plan, look, requests) ? undefined : `${step.bot} was not asked`;
    const item = items.get(step.entry ?? "");
    if (!item || (item.entry.kind === "output" && look.unreadable)) return undefined;
    const conversation = look.conversations.get(item.observation.id);
    if (step.do === "metadata") {
      return conversation?.opening.hash === plannedHash(item) ? undefined : "it reads otherwise";
    }
    const standing = standingOf(step.do, item, { conversation, viewer: look.viewer, policy: plan.policy });
    if (standing.kind === "satisfied") return undefined;
    if (standing.kind === "held") return standing.reason;
    return step.do === "resolve" ? "the thread is open" : "it is not published";
  };
  const reasons = new Map(plan.steps.map((step) => [step, whyMissing(step)]));
  const carried = plan.steps.filter(isCarried);
  return new Map(plan.steps.flatMap((step) => {
    const unsent = step.do === "submit" && carried.every((one) => reasons.get(one));
    const reason = unsent ? "none of its replies is published" : reasons.get(step);
    return reason ? [[step, reason] as const] : [];
  }));
}

function wasAsked({ do: kind, bot }: Step, plan: Plan, look: Look, requests?: readonly ReviewRequest[]): boolean {
  const finalSha = plan.target.final_sha;
  // A bot that has reviewed the final commit is not asked again.
  if (bot && reviewersOf(look, finalSha).includes(bot)) return true;
  if (kind === "request-review") {
    return !requests ||
      requests.some(({ reviewer, headSha }) => profileOf(reviewer)?.id === bot && (headSha ?? finalSha) === finalSha);
  }
  const rereview = BOTS.find(({ id }) => id === bot)?.rereview;
  const command = rereview && "command" in rereview && rereview.command;
  const conversations = [...look.conversations.values()];
  // A command carries no marker. This round's follows its summary, and whatever the plan has seen.
  const summary = conversations.find(isClosingSummary)?.replies[0]?.comment;
  const known = new Set(plan.snapshot.map(({ id }) => id));
  return conversations.some(({ id, opening: { comment, role } }) =>
    role === "ours" && !known.has(id) && comment.body.trim() === command &&
    (summary?.kind !== "comment" || Number(comment.number) > Number(summary.number))
  );
}

/**
 * New and changed feedback, less our own edits, the outputs that the plan has seen or that a thread repeats, and what
 * bots wrote without asking for anything.
 */
export function feedbackSince(plan: Plan, look: Look): { id: string; sentence: string }[] {
  const items = itemsOf(plan);
  const known = new Set(items.map(({ observation }) => observation.id));
  const hashes = new Set(
    items.map(({ entry, observation }) => entry.kind === "output" && observation.comments[0]?.hash),
  );
  const isNews = ({ id, kind, opening }: Conversation): boolean => {
    if (known.has(id)) return true;
    if (kind !== "output") return !isOwnText(kind);
    return !hashes.has(opening.hash) && !opening.comment.requests?.every(({ coveredBy }) => coveredBy);
  };
  const watched = items.filter(({ entry, observation }) =>
    // An output that is gone was repeated by a later attempt, or has expired. Neither is feedback.
    entry.kind === "output"
      ? look.conversations.has(observation.id)
      : !plan.steps.some((step) => step.do === "metadata" && step.entry === entry.key)
  );
  return changedConversations(
    { ...plan, ledger: watched.map(({ entry }) => entry) },
    { ...look, conversations: new Map([...look.conversations].filter(([, one]) => isNews(one))) },
  ).filter(({ id }) => !asksNothing(id, plan, look));
}

/** Whether a bot's review or comment would be filed as context by the rules, and would change no decision. */
export function asksNothing(id: string, plan: Plan, { conversations }: Pick<Look, "conversations">): boolean {
  const live = conversations.get(id);
  if (!live || live.thread || live.kind === "output" || live.remarks.length > 1 || plan.policy.strict) return false;
  const { comment, author } = live.opening;
  const known = itemsOf(plan).find(({ observation }) => observation.id === id);
  return author.bot && !!requestsOf(comment, author, [])?.every(({ praise }) => praise) &&
    (!known || known.entry.actions.every((action) => action.verdict === "context" && isUntouched(action)));
}
