import { giveOption, type Message, option, phrase } from "../../../lib/phrase.ts";
import { textHash } from "../../model/hash.ts";
import { shortSha } from "../../model/place.ts";
import { unrelatedFiles } from "../evidence/relevance.ts";
import { isFixAtReviewedCommit } from "../ledger/moved-code.ts";
import { isMuted, isPublic } from "../replies/drafting.ts";
import { dispositionOf, isOwnText, isTyped, type Item, replyNeed, replyText, saysNoReply } from "../replies/replies.ts";
import { wantsNoAnswer } from "../replies/typed-words.ts";
import { actionId } from "../requests.ts";
import type { Policy } from "../schema.ts";
import { isSpoken } from "../verdicts.ts";

/** Where a decision will do less, or say less, than the person who made it may think. */
export function decisionWarnings(item: Item, before: Item): Message[] {
  const { entry, observation: { published } } = item;
  if (entry.kind === "metadata") return [];
  const text = replyText(entry);
  const silent = replyNeed(item) === "nothing";
  const unexplained = entry.actions.find(({ verdict, evidence, reply }, index) =>
    !isPublic(item, index) &&
    ["declined", "answered", "rejection-disputed", "uncertain"].includes(verdict) && !evidence && !reply
  );
  const unrelated = entry.actions.flatMap((action) => unrelatedFiles(item, action));
  const isUnchanged = entry.actions.some((action, index) =>
    action.given !== before.entry.actions[index]!.given && isFixAtReviewedCommit(action, item.observation)
  );
  const warnings = [
    isUnchanged &&
    `the plan is still at ${
      shortSha(item.observation.reviewed!)
    }, the commit that was reviewed; if you have committed a fix since, plan again before you decide`,
    unrelated.length > 0 && `it cites only ${unrelated.join(" and ")}, which the remark is not about`,
    !silent && !isTyped(item) && unexplained &&
    phrase`the template for "${unexplained.verdict}" gives no reason; add one with ${option("reply")}`,
    text && !dispositionOf(entry) && "the reply is kept, but an undecided entry publishes nothing",
    silent && text && published?.locked && published.text !== textHash(text) &&
    "our last reply was corrected by a person or posted by another tool, so it is not reworded",
    silent && published?.answered && !entry.actions.some((action) => action.accepted) &&
    phrase`a person wrote after our last reply, and this posts nothing new; ${giveOption("reply")} to answer them`,
    silent && published?.fixed_again && !saysNoReply(entry) &&
    phrase`our last reply names the earlier fix, and this posts nothing new; ${giveOption("reply")} to name this one`,
  ];
  return warnings.flatMap((warning) => warning ? [phrase`${entry.key}: ${warning}`] : []);
}

/** Why an entry yields no step. */
export function whyNothingToWrite(item: Item, policy: Policy): string {
  const { entry, observation: { published } } = item;
  const { key, actions } = entry;
  const stale = actions.flatMap((action, index) => action.stale ? [actionId(key, index, actions.length)] : []);
  if (stale.length > 0) {
    const named = stale.length === 1 ? `${stale[0]} is` : `${stale[0]} and ${stale.length - 1} more are`;
    return `${named} stale, and one reply answers them all`;
  }
  if (saysNoReply(entry)) return "you chose no reply";
  if (!dispositionOf(entry)) return "it is undecided";
  if (isOwnText(entry.kind)) return "there is no new text to publish";
  const spoken = actions.filter(({ verdict }) => isSpoken(verdict));
  if (spoken.length === 0) return "context gets no reply";
  const unanswered = spoken.filter((action) => !isPublic(item, actions.indexOf(action)));
  if (unanswered.length === 0) return "a published reply gives this verdict already";
  if (unanswered.every(wantsNoAnswer)) return "you chose no reply";
  if (isMuted(item, policy)) return "answer_bot_reviews is false";
  return published ? "these words are published already" : "there is no reply to publish";
}
