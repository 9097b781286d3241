// Finds where a hand edit has left a reply and its decisions saying different things.
import type { Action, Entry, Policy } from "../schema.ts";
import type { Verdict } from "../verdicts.ts";
import { draftedFrom, isPublic } from "./drafting.ts";
import { isOwnText, isTyped, type Item, replyNeed } from "./replies.ts";
import { quoteClaim, verdictsOpening } from "./templates.ts";
import { verdictIn, wantsNoAnswer, wordsOf } from "./typed-words.ts";

/** Whether the entry's reply is a template's, written for other decisions than it has now. */
export function isDraftOutdated(item: Item, policy: Policy): boolean {
  const { entry, observation: { drafted_from } } = item;
  if (isOwnText(entry.kind) || isTyped(item)) return false;
  if (!entry.reply?.trim()) return false;
  if (drafted_from) return drafted_from !== draftedFrom(item, policy);
  return replyNeed(item) !== "nothing" && entry.actions.some((action) => otherVerdictStated(action, entry, policy));
}

/** The other verdict whose template answers `action`, in a plan that does not record what it drafted from. */
export function otherVerdictStated(action: Action, entry: Entry, policy: Policy): Verdict | undefined {
  const { actions, reply = "" } = entry;
  const answers = actions.length === 1 ? [reply] : reply.split(`${quoteClaim(action)}\n\n`).slice(1);
  const stated: Verdict[] = answers.flatMap((answer) => verdictsOpening(answer, entry, policy));
  return stated.includes(action.verdict) ? undefined : stated[0];
}

/** The indexes of the decided requests whose own words the entry's reply should hold, and does not. */
export function wordsLeftOut(item: Item): number[] {
  const { actions, reply = "" } = item.entry;
  return actions.flatMap((action, index) => {
    if (action.verdict === "undecided" || wantsNoAnswer(action) || reply.includes(wordsOf(action).trim())) return [];
    // An earlier comment has answered it, so adding the words would repeat them.
    const isAnswered = isPublic(item, index) ||
      item.observation.published?.earlier?.some(({ verdict }) => verdictIn(verdict, index) === action.verdict);
    return isAnswered && actions.length > 1 && !reply.includes(quoteClaim(action)) ? [] : [index];
  });
}
