// What our marked replies in one conversation have made public. A list of requests can be answered in several replies
// from several plans, and each plan numbers the requests in its own way. Every result here is in one plan's numbers.
import { sameActor } from "../../model/actors.ts";
import { textHash } from "../../model/hash.ts";
import { bodyHashOf, dispositionFrom, isForWhole, statementsOf } from "../../model/markers/markers.ts";
import type { Actor, Conversation, OurReply } from "../../model/review.ts";
import { onlyCommitIn } from "../evidence/named-commits.ts";
import { answerKey, answerKeysIn, quoteOf } from "../replies/points.ts";
import { isList, type Item, replyText } from "../replies/replies.ts";
import type { Action, Observation } from "../schema.ts";

/** The plan that reads the replies: its actions for the conversation, and its item as it last stood. */
export interface Reader {
  actions: readonly Pick<Action, "id" | "claim">[];
  known?: Item;
}

/** The last reply, with the latest verdict that any reply gives for each request. */
export function publishedIn(
  conversation: Conversation,
  reader: Reader,
  accounts: readonly Actor[],
): Observation["published"] {
  const last = conversation.replies.at(-1);
  if (!last) return undefined;
  let verdict = "";
  const upToEach = conversation.replies.map((reply) => {
    const stated = statedBy(reply, conversation, reader);
    verdict = isList(reader) ? withStatements(verdict, stated) : stated;
    return { text: reply.textHash, verdict };
  });
  const earlier = upToEach.slice(0, -1).flatMap(({ text, verdict }) => text ? [{ text, verdict }] : []);
  // Rewording another plan's reply to a list would remove its answers to the other requests.
  const isTheirs = !isFrom(accounts, last) || (isList(reader) && !wasWrittenBy(reader.known, last));
  const answers = isList(reader) ? answersGiven(conversation, reader) : [];
  const quoted = isList(reader)
    ? reader.actions.flatMap((action, index) => quotes(last, action) ? [index + 1] : [])
    : [];
  const isFixQuestioned = conversation.spokeSince === "bots" && verdict === "fixed" && !isTheirs;
  const fix = isFixQuestioned ? onlyCommitIn(last.text) : undefined;
  const before = reader.known?.observation.published;
  // The mark belongs to one reply, so it ends as soon as another follows or that one names another commit.
  const isFixedAgain = before?.fixed_again && before.id === last.comment.number && before.fix === fix;
  return {
    id: last.comment.number,
    verdict,
    text: last.textHash,
    locked: last.condition === "corrected" || last.condition === "foreign" || undefined,
    answered: conversation.spokeSince === "people" || undefined,
    ...conversation.spokeSince === "bots" && { bots_spoke: true },
    ...fix && { fix, ...isCommitId(last.finalSha) && { sent_at: last.finalSha } },
    ...isFixedAgain && { fixed_again: true },
    ...isTheirs && { theirs: true },
    ...earlier.length > 0 && { earlier },
    ...answers.length > 0 && { answers },
    ...quoted.length > 0 && { quoted },
  };
}

/** Whoever can edit a reply can edit its marker too. */
function isCommitId(text = ""): boolean {
  return /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/.test(text);
}

/**
 * The answers that stand in any reply. Once a plan's own reply is public, the words of its actions count too, because
 * a person may have reworded them in that reply, or left them out of it.
 */
function answersGiven({ replies }: Conversation, { actions, known }: Reader): string[] {
  const isOut = !!known && replies.some((reply) => hasTextOf(known, reply));
  const own = known?.entry.actions.flatMap(({ reply }, index) => reply ? [answerKey(index, reply)] : []) ?? [];
  return [
    ...new Set([
      ...replies.flatMap(({ text }) => answerKeysIn(text, actions)),
      ...own.filter((key) => isOut || known?.observation.published?.answers?.includes(key)),
    ]),
  ];
}

/** A reply's disposition in the reader's numbers. A verdict whose request cannot be told is left out. */
export function statedBy(reply: OurReply, conversation: Conversation, { actions, known }: Reader): string {
  const { disposition, requestIds } = reply;
  if (isForWhole(disposition) || (!requestIds && actions.every(({ id }) => !id))) return disposition;
  if (!requestIds && known) {
    const { published } = known.observation;
    const read = [published, ...published?.earlier ?? []].find((one) => one?.text === reply.textHash);
    if (read) return read.verdict;
    if (wasWrittenBy(known, reply)) return disposition;
  }
  return dispositionFrom(
    statementsOf(disposition).flatMap(([index, verdict], position) => {
      const id = requestIds ? requestIds[position] : idCountedAt(index, reply, conversation);
      const own = actions.findIndex((action) => (action.id ?? "") === id);
      return own === -1 ? [] : [[own, verdict]];
    }),
  );
}

/** The first release's markers have numbers alone, which hold only in the body that they were counted in. */
function idCountedAt(index: number, reply: OurReply, { opening: { comment }, seen }: Conversation): string | undefined {
  const request = comment.requests?.[index];
  if (!request || (reply.seen !== seen && reply.bodySha256 !== bodyHashOf(comment))) return undefined;
  // A plan that was made before an edit of the body kept its old numbers.
  return comment.edited && isPointByPoint(reply) && !quotes(reply, request) ? undefined : request.id;
}

/** `later` wins for each request that it gives a verdict. `context` says nothing, so it takes no answer back. */
export function withStatements(earlier: string, later: string): string {
  if (isForWhole(earlier) || isForWhole(later)) return later || earlier;
  const verdicts = new Map(statementsOf(earlier));
  for (const [index, verdict] of statementsOf(later)) {
    if (verdict !== "context" || !verdicts.has(index)) verdicts.set(index, verdict);
  }
  return dispositionFrom([...verdicts]);
}

/** Whether `reply` is the one that the item's own steps published. */
export function wasWrittenBy(item: Item | undefined, reply: OurReply): boolean {
  if (!item || !reply.textHash) return false;
  const { published } = item.observation;
  if (published?.id === reply.comment.number && published.text === reply.textHash) return !published.theirs;
  return hasTextOf(item, reply);
}

function hasTextOf({ entry, observation: { planned } }: Item, { textHash: sent }: OurReply): boolean {
  return !!sent && (sent === planned || sent === textHash(replyText(entry) ?? ""));
}

/** Whether a reply starts with a quoted request. Words before the first quote are about the whole conversation. */
export function isPointByPoint({ text }: OurReply): boolean {
  return /^(?:Re: \S+\n\n)?(?:<details>\n.*\n\n)*> /.test(text);
}

export function quotes({ text }: OurReply, request: Pick<Action, "claim">): boolean {
  return `\n${text}\n`.includes(`\n${quoteOf(request)}\n`);
}

export function isFrom(accounts: readonly Actor[], { comment }: OurReply): boolean {
  return accounts.some((account) => sameActor(account, comment.author));
}
