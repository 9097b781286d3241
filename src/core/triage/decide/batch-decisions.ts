// One decision for a batch. Its members are one kind of problem and not one problem, so what shows something about one
// member shows nothing about the next.
import { giveOption, type Message, option, phrase } from "../../../lib/phrase.ts";
import { parsePlace } from "../../model/place.ts";
import { isLinterCode } from "../../model/rule.ts";
import { followPlace } from "../anchors/follow.ts";
import type { Item } from "../replies/replies.ts";
import { actionId } from "../requests.ts";
import type { Entry } from "../schema.ts";
import { claimsChange, isModel } from "../verdicts.ts";
import { type Choice, givesEvidence } from "./choice.ts";
import type { DecideContext } from "./decide.ts";
import { whyItNeedsItsOwnLook } from "./group-decisions.ts";
import type { SelectedChoice } from "./outcome.ts";
import { fileChangeOf } from "./untouched.ts";

/** A fix such as a docstring or a guard stands beside the commented lines, and leaves them as they were. */
const NEARBY_LINES = 3;

export function whyNotForBatch(choice: Choice): Message | undefined {
  const { verdict, cite, gone, accepted } = choice;
  if (verdict.startsWith("rejection-")) return `"${verdict}" speaks of what the author said in one conversation`;
  if (accepted) return phrase`${option("accepted")} names a comment in one conversation`;
  if (claimsChange(choice) && (cite?.length || gone?.length)) {
    return "one place cannot show what became of every member. Give no evidence, and each member's own change is cited";
  }
  return verdict === "incorrect" && !givesEvidence(choice)
    ? phrase`"incorrect" needs evidence that holds for the whole rule, such as ${option("attest")} NOTE`
    : undefined;
}

/** Why this member does not take the batch's decision, before its evidence is checked. */
export function whyLeftOutOfBatch(
  item: Item,
  { actions: [index], choice }: SelectedChoice,
  context: DecideContext,
): Message | undefined {
  const { verdict } = choice;
  // A proposal and a stale mark have taken the later comments into account.
  if (verdict === "accept" || verdict === "keep" || verdict === "undecided") return undefined;
  const reason = whyItNeedsItsOwnLook(item, index!);
  if (reason) return reason;
  if (!claimsChange(choice)) {
    return citesForAnother(choice, item.entry, index!)
      ? phrase`these remarks share only a title, so one citation cannot answer them all; decide it by its id, or ${
        giveOption("attest")
      }`
      : undefined;
  }
  if (!givesEvidence(choice)) {
    const { proposal } = item.entry.actions[index!]!;
    if (proposal?.verdict !== verdict) return `no change of its own shows that it is ${verdict}`;
    return isModel(proposal.by)
      ? `the ${proposal.by} only proposes that it is ${verdict}; accept it by its id after a look`
      : phrase`only a hint says that it is ${verdict}; accept it after a look, or ${giveOption("hints")}`;
  }
  if (fileChangeOf(item, index!, context) !== "changed") return "nothing shows that its file has changed";
  // A suggestion is checked against the member's own lines.
  return choice.suggestion || hasChangedNearby(item, index!, context)
    ? undefined
    : "nothing has changed at its lines or next to them";
}

/** One citation answers every member only if a tool's rule made the batch. A shared title is not enough. */
export function citesForAnother({ cite, gone }: Choice, entry: Entry, index: number): boolean {
  return !!(cite?.length || gone?.length) && !entry.finding && !isLinterCode(entry.actions[index]!.rule ?? "");
}

/** For a member whose file has changed. One that names no lines is about the whole file. */
function hasChangedNearby({ entry, observation }: Item, index: number, { facts, finalSha }: DecideContext): boolean {
  const { was, at } = entry.actions[index]!;
  const { path, lines } = parsePlace((was ?? at ?? observation.anchor)!);
  if (!lines) return true;
  const around = { start: Math.max(1, lines.start - NEARBY_LINES), end: lines.end + NEARBY_LINES };
  const { anchor } = followPlace(facts, observation.reviewed!, finalSha, { path, lines: around });
  return anchor !== undefined && anchor !== "ambiguous";
}

/** Undefined if the member has taken a verdict from its group after all. */
export function memberLeftOut(
  { entry }: Item,
  { actions: [index] }: SelectedChoice,
  why: Message,
): Message | undefined {
  const { verdict, stale } = entry.actions[index!]!;
  if (verdict !== "undecided" && !stale) return undefined;
  const id = actionId(entry.key, index!, entry.actions.length);
  return phrase`${id} is in the batch and stays ${stale ? "stale" : "undecided"}: ${why}`;
}
