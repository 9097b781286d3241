// Asking for the next round: a short summary for people, and a request to each bot whose remarks were answered.
import { isNamed, profileOf, sameActor } from "../../model/actors.ts";
import { BOTS } from "../../model/bots/known-bots.ts";
import type { CheckRun } from "../../model/check-runs.ts";
import { generalComments } from "../../model/general-comments.ts";
import { textHash } from "../../model/hash.ts";
import { readMarked } from "../../model/markers/markers.ts";
import { shortSha } from "../../model/place.ts";
import type { Actor, Comment, Conversation, Pull, Review, ReviewRequest } from "../../model/review.ts";
import { standIn } from "../../model/stand-ins.ts";
import { SUMMARY, type WantedWrite } from "../../triggers/order.ts";
import { observe } from "../ledger/observe.ts";
import { isReviewOf, reviewersByCheck } from "../ledger/reviewed.ts";
import { isActionable } from "../policy.ts";
import type { Policy } from "../schema.ts";
import { isSpoken } from "../verdicts.ts";
import { progressOf } from "./progress.ts";
import { isTyped, type Item, openerOf, replyNeed, replyText } from "./replies.ts";

/** What a summary answers: the final commit. So there is one for each, and its marker keeps it from being repeated. */
export function summarySource(pull: Pull, finalSha: string): Comment {
  return standIn(`${SUMMARY}-${shortSha(finalSha)}`, "summary", pull, finalSha);
}

export function isClosingSummary({ kind, id }: Conversation): boolean {
  return kind === "summary" && id.startsWith(`${SUMMARY}-`);
}

export function summaryItem(conversation: Conversation, before: Item | undefined, comments: readonly Comment[]): Item {
  const { opening, seen } = conversation;
  const claim = "Tell the people who reviewed that this round is answered.";
  // Words that were published for an earlier commit are not this round's.
  const isSpent = before && before.observation.id !== conversation.id &&
    comments.some(({ body }) => readMarked(body).some(({ itemId }) => itemId === before.observation.id));
  const kept = isSpent ? undefined : before;
  return {
    entry: {
      key: SUMMARY,
      kind: "summary",
      by: opening.author.login,
      url: opening.comment.url,
      state: "open",
      actions: [{ claim, verdict: "context", seen, decided_by: "rule" }],
      reply: kept?.entry.reply,
    },
    observation: {
      ...observe(conversation, opening.author),
      entry: SUMMARY,
      excerpt: textHash(claim),
      drafted: kept?.observation.drafted,
    },
  };
}

/** It mentions people only: for a bot, whoever asked for its review. A mention would set some bots to work. */
export function withDraftedSummary(
  item: Item,
  items: readonly Item[],
  finalSha: string,
  policy: Policy,
  publisher: string,
): Item {
  if (isTyped(item)) return item;
  const answered = items.filter((one) => isAnswered(one) && (replyText(one.entry) || one.observation.published));
  // Those who were answered in an earlier round have nothing new to read.
  const fresh = answered.filter((one) => replyNeed(one) !== "nothing");
  const people = (fresh.length > 0 ? fresh : answered).flatMap(({ entry, observation }) =>
    observation.bot ? entry.requested_by ?? [] : entry.by
  );
  const mentions = [...new Set(people)].filter((login) =>
    !isNamed({ login, bot: false }, [publisher, ...policy.bots ?? [], "ghost"]) && !profileOf({ login, bot: true })
  );
  const progress = progressOf(items, finalSha, policy);
  const reply = !progress || item.observation.published ? undefined : [
    progress,
    ...mentions.length > 0 ? [mentions.sort().map((login) => `@${login}`).join(" ")] : [],
  ].join("\n\n");
  const marks = { drafted: reply && textHash(reply), drafted_from: reply && textHash(progress) };
  return { entry: { ...item.entry, reply }, observation: { ...item.observation, ...marks } };
}

/** Whether a drafted summary counts other decisions than the plan has now. */
export function isSummaryOutdated(item: Item, items: readonly Item[], finalSha: string, policy: Policy): boolean {
  const { entry, observation: { drafted_from } } = item;
  return !!entry.reply && !isTyped(item) && !!drafted_from &&
    drafted_from !== textHash(progressOf(items, finalSha, policy));
}

export function requestsFor(bots: readonly string[], items: readonly Item[]): WantedWrite[] {
  const answered = new Set(
    items.filter(isAnswered).map((item) => profileOf(openerOf(item))),
  );
  return BOTS.filter((bot) => bots.includes(bot.id) && answered.has(bot)).flatMap(({ id, rereview }): WantedWrite[] =>
    rereview ? [{ do: "request" in rereview ? "request-review" : "command", bot: id }] : []
  );
}

interface RereviewContext {
  review: Review;
  conversations: readonly Conversation[];
  requests: readonly ReviewRequest[];
  finalSha: string;
  /** The bots that the configuration lets us call with a comment. */
  commands: readonly string[];
  items: readonly Item[];
  runs: readonly CheckRun[];
}

/** A command has no marker and names no commit, so the plan remembers which commit it followed. */
export function withCommandsDated(items: readonly Item[], earlier: readonly Item[], previousSha?: string): Item[] {
  const before = new Map(earlier.map(({ observation }) => [observation.id, observation]));
  return items.map(({ entry, observation }) => {
    if (entry.kind !== "comment" || observation.comments[0]?.role !== "ours") return { entry, observation };
    const was = before.get(observation.id);
    return { entry, observation: { ...observation, reviewed: was ? was.reviewed : previousSha } };
  });
}

/** The bots that have written here, may be asked, and have neither seen nor been asked about the final commit. */
export function botsToAsk(
  { review, conversations, requests, finalSha, commands, items, runs }: RereviewContext,
): string[] {
  const summary = conversations.find(isClosingSummary)?.replies[0]?.comment;
  const dated = new Set(items.flatMap(({ observation }) => observation.reviewed === finalSha ? [observation.id] : []));
  const comments = generalComments({ ...review, reviews: [] });
  const start = summary ? comments.findIndex(({ id }) => id === summary.id) : Infinity;
  const ofThisRound = comments.filter(({ id, reviewedSha }, index) =>
    index > start || dated.has(id) || reviewedSha === finalSha
  );
  return BOTS.filter((bot) => {
    const own = conversations.filter(({ opening }) => profileOf(opening.author) === bot);
    if (!bot.rereview || own.length === 0) return false;
    if (own.some((one) => isReviewOf(one, finalSha))) return false;
    if (reviewersByCheck(runs, own, finalSha).includes(bot.id)) return false;
    if ("request" in bot.rereview) return !wasRequested(bot.id, requests, finalSha);
    const { command } = bot.rereview;
    return commands.includes(bot.id) && !ofThisRound.some(({ body }) => body.trim() === command);
  }).map((bot) => bot.id);
}

export function wasRequested(bot: string, requests: readonly ReviewRequest[], sha: string): boolean {
  return requests.some(({ reviewer, headSha }) => headSha === sha && profileOf(reviewer)?.id === bot);
}

export function requesterOf(bot: Actor, requests: readonly ReviewRequest[]): string | undefined {
  return requests.find(({ reviewer, by }) => !by.bot && sameActor(reviewer, bot))?.by.login;
}

export function isAnswered({ entry, observation }: Item): boolean {
  return isActionable(entry, observation) &&
    entry.actions.some(({ verdict, decided_by }) => isSpoken(verdict) && decided_by !== "findings");
}
