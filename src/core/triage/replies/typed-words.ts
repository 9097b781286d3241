// Typed words belong to the verdicts that they were typed for. The snapshot records those in `typed`, so one rule holds
// however a verdict changes: by `decide`, by a hand edit, by a rule or in a merge.
import { textHash, trimReply } from "../../model/hash.ts";
import { covers } from "../../model/markers/markers.ts";
import type { Action, Observation } from "../schema.ts";
import { isSpoken, VERDICTS } from "../verdicts.ts";
import { answerKey, answersIn } from "./points.ts";
import {
  isList,
  isOwnText,
  isTyped,
  type Item,
  NO_REPLY,
  replyText,
  saysNoReply,
  withAnswersReplaced,
} from "./replies.ts";

type TypedRecord = NonNullable<Observation["typed"]>[number];

/** What a person typed for this request alone. */
export function wordsOf({ reply }: Action): string {
  return trimReply(reply ?? "");
}

export function wantsNoAnswer(action: Action): boolean {
  return wordsOf(action).trim().toLowerCase() === NO_REPLY;
}

export function areWordsPublic({ entry, observation: { published } }: Item, index: number): boolean {
  return !!published?.answers?.includes(answerKey(index, wordsOf(entry.actions[index]!)));
}

/** What a person typed for the whole entry. */
export function wordsForEntry(item: Item): string {
  return isTyped(item) && !saysNoReply(item.entry) ? trimReply(item.entry.reply!) : "";
}

/** The verdict that `disposition` states for the request at `index`. */
export function verdictIn(disposition: string, index: number): Action["verdict"] | undefined {
  const stated = VERDICTS.filter((verdict) => covers(disposition, `${index + 1}:${verdict}`));
  return stated.length === 1 ? stated[0] : undefined;
}

/** Sets aside the words whose verdict has changed, and records the verdicts of those that remain. */
export function withWordsMatched(item: Item): Item {
  return withWordsRecorded(withEntryWordsMatched(withRequestWordsMatched(item)));
}

/** Whether the reply to publish holds words that were typed for another verdict. */
export function holdsWordsForAnotherVerdict(item: Item): boolean {
  const record = recordOf(item, wordsForEntry(item));
  return !!record && changedSince(record, item).length > 0;
}

/** Takes `words` as typed for whichever verdicts the entry has when it is next matched. */
export function withWordsRetyped({ entry, observation }: Item, words: string, chosen: readonly number[]): Item {
  const typed = observation.typed?.filter(({ text, action }) =>
    text !== textHash(words) || (action !== undefined && !chosen.includes(action - 1))
  );
  return { entry, observation: { ...observation, typed } };
}

function withWordsRecorded(item: Item): Item {
  const { entry, observation } = item;
  const spoken = entry.actions.flatMap((action, index) =>
    isSpoken(action.verdict) ? [{ action, number: index + 1, verdict: `${index + 1}:${action.verdict}` }] : []
  );
  const whole = wordsForEntry(item);
  const typed = isOwnText(entry.kind) || spoken.length === 0 ? [] : [
    ...whole ? [{ text: textHash(whole), verdict: spoken.map(({ verdict }) => verdict).join(",") }] : [],
    ...spoken.filter(({ action }) => wordsOf(action) && !wantsNoAnswer(action))
      .map(({ action, number, verdict }) => ({ text: textHash(wordsOf(action)), verdict, action: number })),
  ];
  return { entry, observation: { ...observation, typed: typed.length > 0 ? typed : undefined } };
}

function withRequestWordsMatched(item: Item): Item {
  const actions = item.entry.actions.map((action, index) => {
    const record = recordOf(item, wordsOf(action), index + 1);
    const isOutdated = record && changedSince(record, item).length > 0;
    return isOutdated ? { ...withSetAside(action, wordsOf(action)), reply: undefined } : action;
  });
  return { ...item, entry: { ...item.entry, actions } };
}

function withEntryWordsMatched(item: Item): Item {
  const { entry, observation } = item;
  const words = wordsForEntry(item);
  const record = recordOf(item, words);
  if (!record) return item;
  const { published } = observation;
  const hash = textHash(replyText(entry)!);
  // Drafting replaces public words under a new verdict, and the forge keeps them.
  if (published && [published, ...published.earlier ?? []].some(({ text }) => text === hash)) return item;
  const isForAll = entry.actions.every(({ verdict }, index) => !isSpoken(verdict) || verdictIn(record.verdict, index));
  return isForAll && changedSince(record, item).length === 0 ? item : withWordsSplit(item, words, record);
}

/**
 * Gives each request its own part of the entry's words, so that a draft can answer the others. A request's part is what
 * stands below its quote. The words above the first quote are about all the requests, so any new verdict sets them aside.
 */
function withWordsSplit(item: Item, words: string, record: TypedRecord): Item {
  const { entry, observation } = item;
  const changed = changedSince(record, item);
  const wasPublic = (index: number): boolean =>
    verdictIn(observation.published?.verdict ?? "", index) === verdictIn(record.verdict, index);
  const byQuote = isList(entry) ? answersIn(words, entry.actions) : undefined;
  // If a changed request's quote was reworded, its old answer may stand under another quote, so no part is safe to keep.
  const isSplittable = byQuote && changed.every((index) => byQuote.answers.has(index) || wasPublic(index));
  const { opening, answers } = isSplittable ? byQuote : { opening: words, answers: new Map<number, string>() };
  const typedFor = [...entry.actions.keys()].filter((index) =>
    verdictIn(record.verdict, index) && !wantsNoAnswer(entry.actions[index]!)
  );
  // A draft quotes only the requests that are not answered yet, so the others have no part in a reworded one.
  const unquoted = typedFor.filter((index) => !answers.has(index) && !(answers.size > 0 && wasPublic(index)));
  const owners = changed.length > 0
    ? changed.slice(0, 1)
    : unquoted.length > 0
    ? unquoted
    : [...answers.keys()].slice(0, 1);
  const parts = entry.actions.map((_, index) =>
    [owners.includes(index) && opening, answers.get(index)].filter(Boolean).join("\n\n")
  );
  const actions = entry.actions.map((action, index) => {
    const part = parts[index]!;
    if (changed.includes(index)) return part ? withSetAside(action, part) : action;
    if (part) {
      return { ...part.includes(wordsOf(action).trim()) ? action : withSetAside(action, wordsOf(action)), reply: part };
    }
    // The person took this request's answer out of the draft.
    return !opening && unquoted.includes(index) ? { ...action, reply: action.reply ?? NO_REPLY } : action;
  });
  const split = { entry: { ...entry, actions, reply: undefined }, observation };
  // If the words were to replace a public answer, the draft has to hold them too.
  const replacing = typedFor.filter((index) =>
    parts[index] && !changed.includes(index) && wasPublic(index) && !areWordsPublic(split, index)
  );
  return withAnswersReplaced(split, replacing);
}

function recordOf({ observation }: Item, words: string, action?: number): TypedRecord | undefined {
  return words ? observation.typed?.find((one) => one.action === action && one.text === textHash(words)) : undefined;
}

/** The indexes of the requests whose verdict is no longer the recorded one. */
function changedSince(record: TypedRecord, { entry }: Item): number[] {
  return entry.actions.flatMap(({ verdict }, index) =>
    (verdictIn(record.verdict, index) ?? verdict) === verdict ? [] : [index]
  );
}

function withSetAside(action: Action, words: string): Action {
  return { ...action, set_aside: [...new Set([...action.set_aside ?? [], words])] };
}
