// What a choice did to the requests that it names, for the person to check.
import { normalise } from "../../model/hash.ts";
import { isUntouched } from "../ledger/actions.ts";
import { isPublic, publishedDraft } from "../replies/drafting.ts";
import type { Item } from "../replies/replies.ts";
import { wantsNoAnswer, wordsForEntry, wordsOf } from "../replies/typed-words.ts";
import { actionId, actionsIn } from "../requests.ts";
import type { Action } from "../schema.ts";
import type { Choice } from "./choice.ts";
import type { Selected } from "./selection.ts";

export interface SelectedChoice extends Selected {
  choice: Choice;
  /** The choice named several requests at once, and not this one by itself. */
  isBulk: boolean;
  /** It is for one member of a batch. If it does not hold, the other members are still decided. */
  isOfBatch?: boolean;
}

export interface RequestChange {
  id: string;
  before: Action;
  after: Action;
  isBulk: boolean;
}

export interface DecisionOutcome {
  /** The ids of the requests that were named. */
  chosen: string[];
  /** The requests that had another verdict already, or other evidence. */
  replaced: RequestChange[];
  /** The requests whose proposal was taken. */
  accepted: RequestChange[];
  /** The typed words that are no longer in the plan, and that were never published. */
  dropped: { key: string; words: string }[];
}

export function outcomeOf(
  choices: readonly SelectedChoice[],
  before: ReadonlyMap<string, Item>,
  after: ReadonlyMap<string, Item>,
): DecisionOutcome {
  const changesOf = ({ key, actions, isBulk }: SelectedChoice): RequestChange[] => {
    const [old, now] = [before.get(key)!.entry.actions, after.get(key)!.entry.actions];
    return actions.map((index) => ({
      id: actionId(key, index, old.length),
      before: old[index]!,
      after: now[index]!,
      isBulk,
    }));
  };
  const isReplaced = ({ before, after }: RequestChange): boolean =>
    before.verdict !== "undecided" && !isUntouched(before) &&
    (before.verdict !== after.verdict ||
      (!!before.evidence && JSON.stringify(before.evidence) !== JSON.stringify(after.evidence)));
  const given = choices.filter(({ choice }) => choice.verdict !== "keep" && choice.verdict !== "accept");
  return {
    chosen: choices.flatMap(changesOf).map(({ id }) => id),
    replaced: given.flatMap(changesOf).filter(isReplaced),
    accepted: choices.filter(({ choice }) => choice.verdict === "accept").flatMap(changesOf),
    dropped: [...new Set(choices.map(({ key }) => key))].flatMap((key) =>
      droppedWords(before.get(key)!, after.get(key)!).map((words) => ({ key, words }))
    ),
  };
}

/** Leaves out a named request that `keep` or `accept` passed over, and adds each that followed its group. */
export function idsDecided(
  chosen: readonly string[],
  keys: readonly string[],
  before: ReadonlyMap<string, Item>,
  after: ReadonlyMap<string, Item>,
): string[] {
  const now = actionsIn(keys.map((key) => after.get(key)!)).filter(({ action }) => action.decided_by === "person");
  const followed = now.filter(({ item, index, action }) =>
    action.verdict !== before.get(item.entry.key)!.entry.actions[index]!.verdict
  );
  const ids = new Set(now.map(({ id }) => id));
  return [...new Set([...chosen.filter((id) => ids.has(id)), ...followed.map(({ id }) => id)])];
}

function droppedWords(before: Item, { entry: { reply = "", actions } }: Item): string[] {
  const kept = [reply, ...actions.flatMap((action) => [wordsOf(action), ...action.set_aside ?? []])].map(normalise);
  const isKept = (words: string): boolean => kept.some((text) => text.includes(normalise(words)));
  const forRequests = before.entry.actions
    .filter((action, index) => !wantsNoAnswer(action) && !isPublic(before, index)).map(wordsOf);
  // Rewording one request's section changes the entry's text too, and drops only that section's words.
  const isSectionChanged = forRequests.some((words) => !isKept(words)) &&
    isKept(wordsForEntry(before).split("\n\n", 1)[0]!);
  const forEntry = publishedDraft(before) || isSectionChanged ? "" : wordsForEntry(before);
  return [...new Set([forEntry, ...forRequests])].filter((words) => !isKept(words));
}
