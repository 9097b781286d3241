// A standing answer declines a bot's rule in every pull request. It comes from the configuration, never from a plan.
import { isNamed, profileOf } from "../../model/actors.ts";
import { normalise, trimReply } from "../../model/hash.ts";
import type { Actor } from "../../model/review.ts";
import { ruleKey } from "../../model/rule.ts";
import { joinParts, partsOf } from "../action-parts.ts";
import { isUnder } from "../decide/selection.ts";
import { hasLaterComments } from "../decide/group-decisions.ts";
import { markStale } from "../ledger/stale-marks.ts";
import { isInScope } from "../policy.ts";
import { isPublic } from "../replies/drafting.ts";
import { isTyped, type Item } from "../replies/replies.ts";
import { awaitsDecision, type LiveRequest, type TriageContext, withAdvice } from "../requests.ts";
import type { Action, StandingAnswer } from "../schema.ts";
import { mayGoBeyondRule } from "./points.ts";
import { cosine, gistOf } from "./similarity.ts";
import { termsOf } from "./tokenize.ts";

const RESEMBLES = 0.6;

export const NOT_CONFIGURED = "the configuration has no standing answer with these words for this remark";

/** Declines a request that an answer matches exactly, and gives a hint for one that only resembles an answer. */
export function withStandingAnswer(
  request: LiveRequest,
  answers: readonly StandingAnswer[],
  context: Pick<TriageContext, "finalSha" | "policy">,
): LiveRequest {
  const { advice, conversation, decision, index, item } = request;
  if (decision.decided_by === "configuration") {
    const isOver = conversation.thread ? conversation.thread.resolved : isPublic(item, index);
    if (isOver || decision.stale || isBacked(request, answers)) return request;
    return { ...request, decision: partsOf(markStale(joinParts(request), "evidence", NOT_CONFIGURED)).decision };
  }
  if (!awaitsDecision(request) || item.entry.state !== "open" || item.observation.reopened) return request;

  const exact = answerTo(request, answers);
  const answer = exact ?? answersFor(request, answers).findLast((one) => resembles(request, one));
  if (!answer) return request;
  const { bot, rule, paths, reply } = answer;
  const evidence = [{ attest: trimReply(reply), sha: context.finalSha }];
  const doubt = exact ? whyNotDecided(request, context) : "this remark only resembles it";
  if (!doubt) {
    const standing_answer = { bot, rule, paths };
    const { seen } = decision;
    return {
      ...request,
      decision: { verdict: "declined", seen, decided_by: "configuration", standing_answer, evidence },
    };
  }
  // A proposal or a note is about this remark itself, so a hint that is only about its rule does not replace it.
  if (advice.proposal || advice.note) return request;
  const reason = `A standing answer declines "${rule}" from ${bot}, but ${doubt}.`;
  return withAdvice(request, { proposal: { verdict: "declined", by: "configuration", reason, evidence, hint: true } });
}

/** Whether the configuration gives this request the very words that its decision attests, and no person has written. */
export function isBacked(request: LiveRequest, answers: readonly StandingAnswer[]): boolean {
  const { verdict, evidence = [] } = request.decision;
  if (request.conversation.remarks.some(({ role, author }) => role === "feedback" && !author.bot)) return false;
  const [answer, [piece]] = [answerTo(request, answers), evidence];
  return verdict === "declined" && !!answer && !!piece && "attest" in piece &&
    normalise(piece.attest) === normalise(answer.reply);
}

/**
 * The actions without the verdicts that standing answers gave and that nobody has published or reworded. Each round
 * gives those afresh, so that they follow the configuration and the conversation.
 */
export function withoutUnusedAnswers(item: Item, hasTypedReply: boolean): Action[] {
  return item.entry.actions.map((action, index) => {
    if (action.decided_by !== "configuration" || hasTypedReply || action.reply || isPublic(item, index)) return action;
    return { ...partsOf(action).asked, at: action.at, verdict: "undecided", seen: action.seen };
  });
}

export function isSameBot(author: Actor, bot: string): boolean {
  return author.bot && (isNamed(author, [bot]) || profileOf(author)?.id === bot.toLowerCase());
}

/** A later answer wins, as a later file does. */
function answerTo(request: LiveRequest, answers: readonly StandingAnswer[]): StandingAnswer | undefined {
  const { asked: { rule }, conversation: { opening } } = request;
  return answersFor(request, answers).findLast((answer) =>
    rule && isSameBot(opening.author, answer.bot) && ruleKey(answer.rule) === ruleKey(rule)
  );
}

/** None for a person's remark. A file that has moved has to be covered in both places. */
function answersFor(
  { conversation: { opening, thread }, origin, place }: LiveRequest,
  answers: readonly StandingAnswer[],
): StandingAnswer[] {
  if (!opening.author.bot) return [];
  const files = [thread?.path ?? origin?.path, place?.path].filter((path) => path !== undefined);
  return answers.filter(({ paths }) =>
    !paths || (files.length > 0 && files.every((file) => paths.some((glob) => isUnder(file, glob))))
  );
}

function resembles({ asked: { rule }, text }: LiveRequest, answer: StandingAnswer): boolean {
  if (rule && ruleKey(rule) === ruleKey(answer.rule)) return true;
  const [asked, answered] = [rule ? new Set(termsOf(rule)) : gistOf(text).title, new Set(termsOf(answer.rule))];
  return answered.size > 1 && cosine(asked, answered) >= RESEMBLES;
}

function whyNotDecided(
  { advice, asked, conversation, item, text }: LiveRequest,
  { policy }: Pick<TriageContext, "policy">,
): string | undefined {
  if (!isInScope(conversation.opening.author, policy.scope)) return "this bot is out of scope";
  if (hasLaterComments(item)) return "there are later comments";
  // A verdict that nobody gave must not publish a person's draft.
  if (isTyped(item) || asked.reply) return "you have typed a reply";
  // To decline what has been done after all would be false.
  if (advice.anchor ?? item.entry.anchor) return "the commented lines have changed";
  if (advice.note || (advice.proposal && advice.proposal.by !== "memory")) return "something else is known of it";
  if (asked.level === "high" || asked.level === "critical") return `its level is ${asked.level}`;
  return mayGoBeyondRule(text) ? "the remark may have several points" : undefined;
}
