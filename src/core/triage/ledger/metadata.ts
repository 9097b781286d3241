// The title and the description, as conversations of one comment: a new value is a reply, guarded like any other.
import { ThreadplanError } from "../../../lib/errors.ts";
import { phrase, useCase } from "../../../lib/phrase.ts";
import { reviewsInDescription, withReview } from "../../model/description.ts";
import { commentHash } from "../../model/fingerprint.ts";
import { normalise, textHash, trimReply } from "../../model/hash.ts";
import type { Comment, Conversation, Pull } from "../../model/review.ts";
import { conversationAbout, standIn } from "../../model/stand-ins.ts";
import { excerptOf } from "../../model/text/excerpt.ts";
import { type Item, NO_REPLY, replyText, saysNoReply } from "../replies/replies.ts";
import type { Action } from "../schema.ts";
import { observe } from "./observe.ts";
import { markStale } from "./stale-marks.ts";

export const FIELDS = ["title", "description"] as const;

export type MetadataField = (typeof FIELDS)[number];

export function metadataConversation(field: MetadataField, pull: Pull): Conversation {
  return conversationAbout(standIn(field, "metadata", pull, field === "title" ? pull.title : pull.body));
}

export function wantsNewValue({ entry, observation }: Item): boolean {
  const value = replyText(entry);
  return !!value && textHash(value) !== observation.comments[0]?.hash;
}

/** An entry for each field that is to change, and for both where they are only guarded. */
export function metadataItems(
  pull: Pull,
  earlier: readonly Item[],
  typed: Partial<Record<MetadataField, string>>,
  isGuarded: boolean,
): Item[] {
  return FIELDS.flatMap((field) => {
    const conversation = metadataConversation(field, pull);
    const { seen, opening } = conversation;
    requireText(field, typed[field]);
    const before = typed[field] === undefined ? earlier.find(({ entry }) => entry.key === field)?.entry : undefined;
    const trim = field === "title" ? normalise : trimReply;
    const words = typed[field] === undefined ? before?.reply : trim(typed[field]);
    const isPlanned = field === "description" && !!words?.trim() && !(before && saysNoReply(before));
    const reply = isPlanned ? withBotReviews(words!, pull, before ? earlier : []) : words;
    const claim = opening.comment.body.trim() ? excerptOf(opening.comment.body) : "(empty)";
    const observation = { ...observe(conversation, opening.author), entry: field, excerpt: textHash(claim) };
    const entry = { key: field, kind: "metadata", by: pull.author.login, url: pull.url, state: "open" } as const;
    const guard: Action = { claim, verdict: "context", seen, decided_by: "rule" };
    if (!wantsNewValue({ entry: { ...entry, actions: [guard], reply }, observation })) {
      return isGuarded ? [{ entry: { ...entry, actions: [guard] }, observation }] : [];
    }
    const answered = before?.actions[0]?.seen ?? seen;
    const written: Action = { ...guard, seen: answered, decided_by: "person" };
    const action = answered === seen
      ? written
      : markStale(written, "changed", `the ${field} was edited after this was written`);
    return [{
      entry: { ...entry, actions: [action], reply },
      observation,
    }];
  });
}

/** A new description keeps what bots wrote into the old one. A person's edit of that part lasts until the bot's next. */
function withBotReviews(description: string, pull: Pull, earlier: readonly Item[]): string {
  const isNew = ({ id, body, author }: Comment): boolean =>
    !earlier.some(({ observation }) =>
      observation.id === id && observation.comments[0]?.hash === commentHash(body, author)
    );
  return reviewsInDescription(pull).filter(isNew).reduce(withReview, description);
}

export function isTitle(text: string): boolean {
  return /^.{0,256}$/u.test(text);
}

/** In a plan, no text means no change, so taking it would drop the request in silence. */
function requireText(field: MetadataField, value: string | undefined): void {
  if (value === undefined) return;
  const text = normalise(value).trim();
  const problem = ["", NO_REPLY].includes(text.toLowerCase())
    ? `A new ${field} cannot be empty or "${NO_REPLY}"`
    : field === "title" && !isTitle(text) && "A title is one line of at most 256 characters";
  if (!problem) return;
  throw new ThreadplanError("usage", {
    problem,
    next: phrase`give another text, or drop a planned one with ${
      useCase("decide", ["PLAN", field, "keep"], { noReply: true })
    }`,
  });
}
