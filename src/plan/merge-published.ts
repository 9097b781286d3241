// Keeps a merged plan from undoing a reply that was published from another one.
import { textHash } from "../review/hash.ts";
import { covers } from "../review/markers.ts";
import { dispositionOf, isOwnText, isTyped, type Item, replyNeed, replyText } from "../triage/replies.ts";
import type { Action, Observation } from "../triage/schema.ts";

export type Published = Observation["published"];

export function isPublished({ entry }: Item, published: Published): boolean {
  const text = replyText(entry);
  return !!text && textHash(text) === published?.text;
}

/** Whether `item` would edit or supersede the reply that stands, which the plan of its `author` never saw. */
export function overwritesUnseen(item: Item, author: Item, standing: Published): boolean {
  const { entry, observation } = item;
  const seen = author.observation.published;
  if (!standing || isOwnText(entry.kind) || (seen?.id === standing.id && seen.text === standing.text)) return false;
  return replyNeed({ entry, observation: { ...observation, published: standing } }) !== "nothing" &&
    (isTyped(item) || !covers(standing.verdict, dispositionOf(entry)));
}

export function heldBack({ entry, observation }: Item): Item {
  const stale = "edited: another reply was published since this was decided; reaffirming the verdict replaces it";
  const actions = entry.actions.map((action): Action =>
    action.verdict === "undecided" || action.decided_by === "rule" ? action : { ...action, stale }
  );
  return { entry: { ...entry, actions }, observation };
}
