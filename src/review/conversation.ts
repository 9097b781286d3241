import { isBotCommand, isNamed, sameActor, withBotList } from "./bots.ts";
import { commentHash, isAcknowledgement, seenOf } from "./fingerprint.ts";
import { isProvablyGarbled } from "./garbling.ts";
import { textHash } from "./hash.ts";
import { type MarkedPart, readMarked } from "./markers.ts";
import type { Actor, Comment, Conversation, OurReply, Remark, Review, Thread } from "./model.ts";

export interface Trust {
  bots: readonly string[];
  writers: readonly string[];
  /** Asked only about someone whose marker would otherwise count, because each answer costs a request. */
  hasWriteAccess(actor: Actor): boolean;
}

type Comments = Pick<Review, "viewer" | "threads" | "comments" | "reviews" | "extras">;

/** A comment in one conversation, with those of its marked parts that answer it. */
interface Turn {
  comment: Comment;
  parts: MarkedPart[];
  /** An opening that is ours: a bot command, or a reply to something that is gone. */
  orphan?: boolean;
}

/** Groups every published comment into conversations: threads, then reviews, then general comments. */
export function conversationsOf(review: Comments, trust: Trust): Conversation[] {
  const access = new Map<string, boolean>();
  const isUs = (author: Actor): boolean =>
    sameActor(author, review.viewer) || isNamed(withBotList(author, trust.bots), trust.writers);
  const isTrusted = (author: Actor): boolean => {
    if (isUs(author)) return true;
    const key = `${author.bot} ${author.login}`;
    const allowed = access.get(key) ?? trust.hasWriteAccess(author);
    access.set(key, allowed);
    return allowed;
  };
  return [
    ...review.threads.flatMap((thread) => {
      const [opening] = thread.comments as [Comment];
      const finding = thread.path !== undefined && isUs(opening.author) ? findingIn(opening) : undefined;
      // The pull request's author has write access, and could otherwise answer a finding in our name.
      const counts = finding ? (author: Actor): boolean => sameActor(author, opening.author) : isTrusted;
      return assemble(threadTurns(thread, counts), trust.bots, thread).map((one) =>
        finding ? { ...one, finding } : one
      );
    }),
    ...generalTurns(review, isTrusted, isUs).flatMap((turns) => assemble(turns, trust.bots)),
  ];
}

function findingIn(opening: Comment): Conversation["finding"] {
  const [part] = readMarked(opening.body);
  // The older `claude-pr-review` marker names nothing, and its findings came as review JSON.
  const tool = part?.itemId === undefined ? "review" : /^finding:([a-z0-9-]+):/.exec(part.itemId)?.[1];
  return part && tool
    ? { id: part.itemId, tool, rule: part.rule, fingerprint: part.fingerprint, posted: replyOf(part, opening) }
    : undefined;
}

function idsOf(comment: Comment): string[] {
  return [comment.id, comment.number];
}

function namesOf(thread: Thread): string[] {
  return [thread.id, ...thread.comments.flatMap(idsOf)];
}

function threadTurns(thread: Thread, isTrusted: (author: Actor) => boolean): Turn[] {
  const names = new Set(namesOf(thread));
  return thread.comments.map((comment, index) => {
    const marked = index === 0 ? [] : readMarked(comment.body);
    const parts = marked.filter(({ itemId }) => itemId === undefined || names.has(itemId));
    if (parts.length === 0 || !isTrusted(comment.author)) return { comment, parts: [] };
    // We write one part to a thread, so a part about something else was pasted in by a person.
    return { comment, parts: parts.length < marked.length ? parts.map((part) => ({ ...part, amended: true })) : parts };
  });
}

/** Review bodies and general comments are flat, so only a marker ties our reply to what it answers. */
function generalTurns(
  review: Comments,
  isTrusted: (author: Actor) => boolean,
  isUs: (author: Actor) => boolean,
): Turn[][] {
  // A thread without a place may have been a general comment when we answered it.
  const inThreads = new Set(review.threads.filter(({ path }) => path !== undefined).flatMap(namesOf));
  const openings = new Set(review.threads.map(({ comments }) => comments[0]?.id));
  const all = [...generalComments(review), ...review.extras ?? []];
  const general = new Set(all.flatMap(idsOf));
  const marked = all.map((comment): Turn => {
    const isPosted = comment.kind === "comment" || comment.kind === "review";
    const parts = (isPosted ? readMarked(comment.body) : []).filter(({ itemId }) =>
      itemId !== undefined && !idsOf(comment).includes(itemId) && (general.has(itemId) || !inThreads.has(itemId)) &&
      // Like a finding's thread, a tool's summary is ours by the posting identity alone.
      (!itemId.startsWith("findings-") || isUs(comment.author))
    );
    return { comment, parts: parts.length > 0 && isTrusted(comment.author) ? parts : [] };
  });

  const byOpening = new Map<Comment, Turn[]>();
  const byName = new Map<string, Turn[]>();
  const open = (turn: Turn): void => {
    const turns = [turn];
    byOpening.set(turn.comment, turns);
    for (const id of idsOf(turn.comment)) byName.set(id, turns);
  };
  for (const { comment, parts } of marked) {
    const gone = parts.filter((part) => !general.has(part.itemId ?? ""));
    // A person's correction has to show somewhere, even when what the reply answered is gone.
    const corrected = gone.some((part) => conditionOf(part, comment) === "corrected");
    // A command has to be exact, so it carries no marker.
    const isCommand = comment.kind === "comment" && isBotCommand(comment.body);
    if (isCommand && isTrusted(comment.author)) open({ comment, parts: [], orphan: true });
    else if (parts.length === 0 || corrected) open({ comment, parts: [] });
    else if (gone.length === parts.length) open({ comment, parts: [], orphan: true });
  }
  for (const { comment, parts } of marked) {
    for (const part of parts) {
      const turns = byName.get(part.itemId ?? "");
      if (!turns) continue;
      const last = turns.at(-1);
      if (last?.comment === comment) last.parts.push(part);
      else turns.push({ comment, parts: [part] });
      for (const id of idsOf(comment)) if (!byName.has(id)) byName.set(id, turns);
    }
    // Markers that only name each other must not make their comments vanish.
    if (!byName.has(comment.id)) open({ comment, parts: [] });
  }
  return all.flatMap((comment) => {
    const [opening, ...replies] = byOpening.get(comment) ?? [];
    return opening && !openings.has(comment.id) ? [[opening, ...oldestFirst(replies)]] : [];
  });
}

/** Everything in which a general comment of ours can stand. */
export function generalComments(review: Pick<Review, "threads" | "comments" | "reviews">): Comment[] {
  return [...review.reviews, ...byNumber([...review.comments, ...ownOpenings(review)])];
}

/** On some forges a reply turns a general comment into a thread. If it is our answer or command, it still counts. */
function ownOpenings({ threads }: Pick<Review, "threads">): Comment[] {
  return threads.filter(({ path }) => path === undefined).flatMap(({ comments }) => comments.slice(0, 1))
    .filter(({ body }) => readMarked(body).length > 0 || isBotCommand(body)).map((comment) => ({
      ...comment,
      kind: "comment",
    }));
}

function byNumber(comments: readonly Comment[]): Comment[] {
  return comments.toSorted((a, b) => Number(a.number) - Number(b.number));
}

/** Reviews and general comments are numbered apart. Between the two, only a superseding marker shows the order. */
function oldestFirst(replies: readonly Turn[]): Turn[] {
  const comments = replies.filter((turn) => turn.comment.kind !== "review");
  const positions = new Map(comments.flatMap((turn, index) => idsOf(turn.comment).map((id) => [id, index] as const)));
  const ordered: Turn[] = [];
  let placed = 0;
  for (const turn of replies.filter(({ comment }) => comment.kind === "review")) {
    const superseded = positions.get(turn.parts.at(-1)?.supersedesReplyId ?? "") ?? -1;
    ordered.push(...comments.slice(placed, superseded + 1), turn);
    placed = Math.max(placed, superseded + 1);
  }
  return [...ordered, ...comments.slice(placed)];
}

function assemble(turns: readonly Turn[], bots: readonly string[], thread?: Thread): Conversation[] {
  const replies: OurReply[] = [];
  const remarks = turns.map(({ comment, parts, orphan }, index): Remark => {
    const author = withBotList(comment.author, bots);
    const own = parts.map((part) => replyOf(part, comment));
    replies.push(...own);
    const isOurs = orphan || (own.length > 0 && own.every((reply) => reply.condition !== "corrected"));
    const acknowledges = index > 0 && own.length === 0 && isAcknowledgement(comment.body, author);
    const role = isOurs ? "ours" : acknowledges ? "acknowledgement" : "feedback";
    return { comment, author, role, hash: commentHash(comment.fingerprint ?? comment.body, author) };
  });
  const [opening] = remarks;
  if (!opening) return [];
  return [{
    id: thread?.id ?? opening.comment.id,
    kind: thread ? "thread" : opening.comment.kind,
    ...(thread && { thread }),
    opening,
    remarks,
    replies,
    seen: seenIn(remarks),
    spokeSince: whoSpokeSince(remarks, replies),
  }];
}

function replyOf(part: MarkedPart, comment: Comment): OurReply {
  return {
    comment,
    text: part.text,
    disposition: part.disposition,
    ...(part.seen !== undefined && { seen: part.seen, textHash: part.textHash }),
    condition: conditionOf(part, comment),
  };
}

function conditionOf(part: MarkedPart, comment: Comment): OurReply["condition"] {
  if (part.amended) return "corrected";
  if (part.textHash === undefined) return "foreign";
  if (textHash(part.text) === part.textHash) return "intact";
  return !comment.edited || isProvablyGarbled(part.text, part.textHash) ? "garbled" : "corrected";
}

function seenIn(remarks: readonly Remark[]): string {
  const feedback = remarks.filter((remark) => remark.role === "feedback");
  return seenOf(feedback.map(({ comment, hash }) => ({ id: comment.number, hash })));
}

function whoSpokeSince(remarks: readonly Remark[], replies: readonly OurReply[]): Conversation["spokeSince"] {
  const last = replies.at(-1);
  if (!last) return "nobody";
  const ours = new Set(replies.map((reply) => reply.comment));
  const spoken = (remark: Remark): boolean => remark.role === "feedback" && !ours.has(remark.comment);
  const byPerson = (remark: Remark): boolean => spoken(remark) && !remark.author.bot;
  const position = remarks.findIndex((remark) => remark.comment === last.comment);
  const earlier = remarks.slice(0, position);
  const later = remarks.slice(position + 1).filter(spoken);
  if (later.some(byPerson)) return "people";

  // An earlier reply may have been corrected before the last one was written, or since.
  const answered = (some: readonly Remark[]): boolean =>
    last.seen === seenIn(some) || last.seen === seenIn(some.filter(spoken));
  if (last.seen === undefined || answered(earlier)) return later.length > 0 ? "bots" : "nobody";
  // A reply that we reworded in place has also seen what stands after it.
  if (answered([...earlier, ...later])) return "nobody";
  return earlier.some(byPerson) ? "people" : "bots";
}
