import { normalise, textHash, trimReply } from "../../model/hash.ts";
import { covers, dispositionFrom, statementsOf } from "../../model/markers/markers.ts";
import type { Actor } from "../../model/review.ts";
import type { Entry, Observation } from "../schema.ts";
import { findingText } from "./finding-text.ts";
import { quoteClaim } from "./templates.ts";

export const NO_REPLY = "none";

/** An entry with what `plan` found of its conversation. */
export interface Item {
  entry: Entry;
  observation: Observation;
}

export function openerOf({ entry, observation }: Item): Actor {
  return { login: entry.by, bot: !!observation.bot };
}

/** The verdicts that a reply states, as its marker records them. */
export function dispositionOf({ actions }: Entry): string {
  return dispositionFrom(actions.flatMap(({ verdict }, index) => verdict === "undecided" ? [] : [[index, verdict]]));
}

/** Whether the conversation has several requests, each of which can be answered in a reply of its own. */
export function isList({ actions }: { actions: readonly unknown[] }): boolean {
  return actions.length > 1;
}

/** These entries hold words of ours, and answer nobody's. */
export function isOwnText(kind: string): boolean {
  return kind === "finding" || kind === "summary" || kind === "metadata";
}

/** These entries are comments on the pull request, which have a URL of their own. */
export function isPosted(kind: string): boolean {
  return kind === "thread" || kind === "comment" || kind === "review";
}

export function saysNoReply(entry: Entry): boolean {
  return entry.reply?.trim().toLowerCase() === NO_REPLY;
}

/** The visible text to publish. Outside a thread it starts by pointing at what it answers. */
export function replyText(entry: Entry): string | undefined {
  const reply = entry.key === "title" ? normalise(entry.reply ?? "") : trimReply(entry.reply ?? "");
  if (!reply || saysNoReply(entry)) return undefined;
  if (entry.kind === "finding" && entry.finding) return findingText(entry.finding, reply);
  if (entry.kind === "thread" || isOwnText(entry.kind)) return reply;
  const quote = entry.actions.length === 1 ? [quoteClaim(entry.actions[0]!)] : [];
  return [`Re: ${entry.url}`, ...quote, reply].join("\n\n");
}

export function isTyped({ entry, observation }: Item): boolean {
  return !!entry.reply?.trim() && textHash(entry.reply) !== observation.drafted;
}

/** Whether the reply holds words of a person, typed for the whole entry or for one of its requests. */
export function holdsTypedWords(item: Item): boolean {
  const { actions, reply = "" } = item.entry;
  return isTyped(item) ||
    actions.some((action) => !!action.reply?.trim() && normalise(reply).includes(normalise(action.reply)));
}

/**
 * Whether the entry's text is that of any of our replies in the conversation. An earlier reply no longer stands if a
 * later one has overruled a verdict that the entry has again, because then its words are news once more.
 */
export function isTextPublic({ entry, observation: { published } }: Item): boolean {
  const text = replyText(entry);
  if (!text || !published) return false;
  // Earlier releases published a reply without its first indent. Below a heading or a quote, that changes the hash.
  const hashes = [text, replyText({ ...entry, reply: normalise(entry.reply!) })!].map(textHash);
  const isSame = (reply: { text?: string }): boolean => hashes.some((hash) => hash === reply.text);
  if (isSame(published)) return true;
  const overruled = statementsOf(dispositionOf(entry)).map((one) => dispositionFrom([one]))
    .filter((one) => !covers(published.verdict, one));
  const same = published.earlier?.findLast(isSame);
  if (!same || isOwnText(entry.kind)) return false;
  return isList(entry) ? !overruled.some((one) => covers(same.verdict, one)) : overruled.length === 0;
}

/** The item with a record that its draft replaces the public answers to the requests at `indexes`. */
export function withAnswersReplaced(item: Item, indexes: readonly number[]): Item {
  const { published } = item.observation;
  const actions = [...new Set(indexes)].sort((a, b) => a - b).map((index) => index + 1);
  const corrects = published && actions.length > 0 ? { text: published.text ?? published.id, actions } : undefined;
  return { ...item, observation: { ...item.observation, corrects } };
}

/** Whether other words for the same verdict go in a new reply: a person has spoken, or the fix was made again. */
export function isOvertaken(published: Observation["published"]): boolean {
  return !!(published?.answered || published?.fixed_again);
}

/** What publishing the entry's reply takes, given what already stands on the forge. */
export function replyNeed(item: Item): "post" | "edit" | "nothing" {
  const { entry, observation: { published } } = item;
  const [text, disposition] = [replyText(entry), dispositionOf(entry)];
  if (!text || !disposition) return "nothing";
  // guard: plan subtracts our published reply
  if (!published) return "post";
  // The same words twice read as a duplicate, whatever has happened in between.
  if (isTextPublic(item)) return "nothing";
  if (!covers(published.verdict, disposition) || isOvertaken(published)) return "post";
  // guard: another person's reply is not edited
  if (published.theirs && !isOwnText(entry.kind)) return "post";
  // guard: plan leaves a corrected reply alone
  return published.locked ? "nothing" : "edit";
}
