// What a choice does to the entry's reply.
import { canonical } from "../../../lib/canonical.ts";
import { trimReply } from "../../model/hash.ts";
import { isStaleBecause } from "../ledger/stale-marks.ts";
import {
  addsToList,
  asTyped,
  correctedIn,
  isPublic,
  keepsItsText,
  pointsOf,
  publishedDraft,
  withCorrection,
  withDraftedReply,
} from "../replies/drafting.ts";
import { answersIn, layOutPoints } from "../replies/points.ts";
import { dispositionOf, isOwnText, isTyped, type Item, NO_REPLY, saysNoReply } from "../replies/replies.ts";
import type { ReplyContext } from "../replies/templates.ts";
import { areWordsPublic, withWordsMatched, withWordsRetyped, wordsOf } from "../replies/typed-words.ts";
import type { Action } from "../schema.ts";
import { isSpoken } from "../verdicts.ts";
import { type Choice, givesEvidence } from "./choice.ts";

interface Wording {
  finalSha: string;
  policy: ReplyContext;
}

/** Gives an item its reply after `choice` was recorded for the actions in `chosen`. */
export function withReplyFor(
  decided: Item,
  before: Item,
  chosen: readonly number[],
  choice: Choice,
  wording: Wording,
): Item {
  const words = choice.reply === undefined ? undefined : trimReply(choice.reply);
  if (isOwnText(before.entry.kind)) return words === undefined ? decided : asTyped(decided, words);
  const isForAll = isForWholeEntry(before, chosen, choice);
  let item = withChosen(decided, chosen, (action) => ({ ...action, changed_in: undefined, links: undefined }));
  if (words === "") item = withChosen(item, chosen, (action) => ({ ...action, reply: undefined }));
  if (words !== undefined && isForAll) item = withWordsRetyped(asTyped(item, words), words, []);
  item = withWordsMatched(item);
  if (!isTyped(before)) item = withCorrection(item, wronglyAnswered(item, before, chosen, choice));
  if (!isTyped(item) && dispositionOf(item.entry) !== dispositionOf(before.entry)) item = asTyped(item, undefined);
  if (words !== undefined && !isForAll) item = withWordsForSome(item, before, chosen, words, wording);
  return withDraftedReply(item, wording.finalSha, wording.policy);
}

/** `keep` passes over the undecided requests, so it names the whole entry with fewer than all of them. */
function isForWholeEntry(before: Item, chosen: readonly number[], { verdict }: Choice): boolean {
  const { actions } = before.entry;
  if (chosen.length === actions.length) return true;
  return verdict === "keep" && (chosen.length > 1 || isTyped(before)) &&
    actions.every((action, index) => chosen.includes(index) || action.verdict === "undecided");
}

/** The requests whose public answer has the right verdict, but names a dropped commit or evidence that is replaced. */
function wronglyAnswered(item: Item, before: Item, chosen: readonly number[], choice: Choice): number[] {
  // A published text that this plan did not draft may be a person's, so new evidence does not replace it.
  const isOurTemplate = !!publishedDraft(before) || correctedIn(before).length > 0;
  return chosen.filter((index) => {
    const [old, now] = [before.entry.actions[index]!, item.entry.actions[index]!];
    const hasNewEvidence = givesEvidence(choice) && !now.accepted &&
      canonical(old.evidence ?? []) !== canonical(now.evidence ?? []);
    return isPublic(item, index) && (isStaleBecause(old, "commit") || (isOurTemplate && hasNewEvidence));
  });
}

/** A draft takes in the words for some requests by itself. In a typed text, only their own section changes. */
function withWordsForSome(
  matched: Item,
  before: Item,
  chosen: readonly number[],
  words: string,
  { finalSha, policy }: Wording,
): Item {
  const worded = withChosen(matched, chosen, (action) => ({ ...action, reply: words || undefined }));
  const item = withWordsRetyped(worded, words, chosen);
  const { actions, reply = "" } = item.entry;
  if (saysNoReply(item.entry)) {
    const others = actions.map((action, index) =>
      isSpoken(action.verdict) && !chosen.includes(index) ? { ...action, reply: action.reply ?? NO_REPLY } : action
    );
    return asTyped({ ...item, entry: { ...item.entry, actions: others } }, undefined);
  }
  if (addsToList(item) && (!isTyped(item) || publishedDraft(item))) return asTyped(item, undefined);
  const isRepeat = (index: number): boolean =>
    isPublic(item, index) && areWordsPublic(item, index) && (!isTyped(item) || areWordsPublic(before, index));
  if (chosen.every(isRepeat)) return item;
  const sectionOf = (one: Item): string => {
    const answered = chosen.map((index) => one.entry.actions[index]!).filter(wordsOf);
    return layOutPoints(pointsOf(answered, one, finalSha, policy), one.entry.actions);
  };
  const [old, section] = [sectionOf(before), sectionOf(item)];
  const reworded = chosen.filter((index) => isPublic(item, index));
  if (!keepsItsText(item)) return withCorrection(asTyped(item, undefined), reworded);
  const text = `\n\n${trimReply(reply)}\n\n`;
  if (old && text.includes(`\n\n${old}\n\n`)) {
    return asTyped(item, trimReply(text.replace(`\n\n${old}\n\n`, () => section ? `\n\n${section}\n\n` : "\n\n")));
  }
  const { opening, answers } = answersIn(trimReply(reply), actions);
  if (section && chosen.some((index) => answers.has(index))) {
    const points = actions.flatMap((action, index) => {
      const answer = answers.get(index);
      return chosen.includes(index) ? pointsOf([action], item, finalSha, policy) : answer ? [{ action, answer }] : [];
    });
    return asTyped(item, trimReply(`${opening}\n\n${layOutPoints(points, actions)}`));
  }
  return asTyped(item, trimReply(text.includes(section) ? text : text + section));
}

function withChosen(item: Item, chosen: readonly number[], change: (action: Action) => Action): Item {
  const actions = item.entry.actions.map((action, index) => chosen.includes(index) ? change(action) : action);
  return { ...item, entry: { ...item.entry, actions } };
}
