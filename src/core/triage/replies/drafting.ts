// Keeps the text of a reply in step with its decisions.
import { normalise, textHash } from "../../model/hash.ts";
import { covers } from "../../model/markers/markers.ts";
import type { Action, Policy } from "../schema.ts";
import { isSpoken, type Verdict } from "../verdicts.ts";
import { FORMER_WORDS } from "./former-words.ts";
import { layOutPoints, type Point } from "./points.ts";
import {
  dispositionOf,
  isList,
  isOvertaken,
  isOwnText,
  isTextPublic,
  isTyped,
  type Item,
  replyText,
  withAnswersReplaced,
} from "./replies.ts";
import { type ReplyContext, templateAnswer } from "./templates.ts";
import { say } from "./texts.ts";
import { areWordsPublic, verdictIn, wantsNoAnswer, withWordsMatched, wordsOf } from "./typed-words.ts";

/** Makes a template reply follow its verdicts. A typed one stays for as long as the verdicts that it was typed for. */
export function withDraftedReply(written: Item, finalSha: string, wording: ReplyContext): Item {
  if (isOwnText(written.entry.kind)) return written;
  const item = withWordsMatched(written);
  if (keepsItsText(item)) return asTyped(item, item.entry.reply);
  const reply = (isAlreadySaid(item) ? undefined : draftReply(item, finalSha, wording)) ?? publishedDraft(item);
  const entry = { ...item.entry, reply };
  const isPending = correctedIn(item).length > 0 && !publishedDraft({ ...item, entry });
  const observation = {
    ...item.observation,
    drafted: reply && textHash(reply),
    drafted_from: reply && draftedFrom(item, wording),
    corrects: isPending ? item.observation.corrects : undefined,
  };
  return withWordsMatched({ entry, observation });
}

/** The hash of everything in an entry that a person may edit and that a drafted reply states. */
export function draftedFrom(item: Item, policy: Policy): string {
  const decisions = item.entry.actions.map(({ verdict, evidence = [], reason, reply }) =>
    verdict === "undecided" ? [] : [verdict, evidence.map((piece) => Object.entries(piece).sort()), reason, reply]
  );
  return textHash(JSON.stringify([decisions, isMuted(item, policy)]));
}

/** Whether the policy keeps templates from answering this conversation. Words that a person typed are still posted. */
export function isMuted({ entry: { kind }, observation }: Item, policy: Policy): boolean {
  return policy.answer_bot_reviews === false && !!observation.bot &&
    ["review", "comment", "description"].includes(kind);
}

/** The requests that a template is about to answer. */
export function answeredByTemplate(item: Item, wording: ReplyContext): Action[] {
  const matched = withWordsMatched(item);
  if (keepsItsText(matched) || isAlreadySaid(matched) || isMuted(item, wording)) return [];
  return toAnswer(matched).filter((action) => !wordsOf(action))
    .map((action) => item.entry.actions[matched.entry.actions.indexOf(action)]!);
}

/** Whether a published reply states the present verdict of the request at `index`. */
export function isPublic({ entry, observation: { published } }: Item, index: number): boolean {
  return !!published && covers(published.verdict, `${index + 1}:${entry.actions[index]!.verdict}`);
}

/** Records that the draft is to replace what our last reply says about the requests at `indexes`. */
export function withCorrection(item: Item, indexes: readonly number[]): Item {
  const all = [...correctedIn(item), ...indexes];
  return all.length > 0 ? withAnswersReplaced(item, all) : item;
}

/** The indexes of the requests whose public answer the draft replaces. There are none once it is published. */
export function correctedIn(item: Item): number[] {
  const { entry, observation: { corrects, published } } = item;
  if (!published || isTyped(item)) return [];
  const recorded = corrects?.text === (published.text ?? published.id) ? corrects.actions : [];
  // If another reply states the same verdicts, a draft is still needed for the words that a person typed into it.
  const unpublished = publishedDraft(item) || !isCovered(item) || addsToList(item) ? "" : normalise(entry.reply ?? "");
  return entry.actions.flatMap((action, index) =>
    recorded.includes(index + 1) || (wordsOf(action) && unpublished.includes(wordsOf(action).trim())) ? [index] : []
  );
}

function draftReply(item: Item, finalSha: string, wording: ReplyContext): string | undefined {
  const correction = say("correction", wording.templates);
  // An indented answer is code only at the start of a paragraph.
  const corrected = (answer: string): string => `${correction}${/^\s/.test(answer) ? "\n\n" : " "}${answer}`;
  const draft = (isCorrection: (index: number) => boolean, words = wording): string | undefined => {
    const points = pointsOf(toAnswer(item), item, finalSha, words).map(({ action, answer }) => ({
      action,
      answer: !wordsOf(action) && isCorrection(item.entry.actions.indexOf(action)) ? corrected(answer) : answer,
    }));
    return item.entry.actions.length === 1 || points.length === 0
      ? points[0]?.answer
      : layOutPoints(points, item.entry.actions, wording);
  };
  const contradicts = (index: number): boolean => contradictsEarlierReply(item, index);
  const reply = draft(contradicts);
  if (!isOvertaken(item.observation.published)) return reply;
  // A further reply for the same verdict corrects nothing, and is not needed if it would only repeat the last one.
  const contradictsAnew = (index: number): boolean => !isPublic(item, index) && contradicts(index);
  const formerReplies = FORMER_WORDS.map((former) =>
    draft(former.omitsCorrection ? contradictsAnew : contradicts, { ...wording, former })
  );
  const repeat = [reply, ...formerReplies].find((text) =>
    publishedDraft({ ...item, entry: { ...item.entry, reply: text } })
  );
  return repeat ?? draft(contradictsAnew);
}

/** Whether the verdict takes back the one that was public before it. */
function contradictsEarlierReply(item: Item, index: number): boolean {
  const { published } = item.observation;
  const { verdict, decided_by } = item.entry.actions[index]!;
  if (!published || (published.theirs && !isList(item.entry)) || decided_by === "findings") return false;
  const earlier = isPublic(item, index) ? published.earlier?.at(-1) : published;
  const stated = earlier && verdictIn(earlier.verdict, index);
  return !!stated && isSpoken(stated) && stated !== verdict && !isProgress(stated, verdict);
}

/** Settling a doubt, or fixing what was agreed to be wrong, leaves the earlier reply true. */
function isProgress(from: Verdict, to: Verdict): boolean {
  return from === "uncertain" ||
    ((from === "confirmed" || from === "rejection-disputed") && (to === "fixed" || to === "superseded"));
}

/** A new reply leaves out the requests that are answered already. An edit keeps all that the edited comment answers. */
function toAnswer(item: Item): Action[] {
  const { entry: { actions }, observation: { published } } = item;
  const corrected = correctedIn(item);
  const decidedWhere = (holds: (index: number) => boolean): Action[] =>
    actions.filter(({ verdict }, index) => verdict !== "undecided" && (holds(index) || corrected.includes(index)));
  const isFresh = (index: number): boolean => !isPublic(item, index) || hasNewWords(item, index);
  if (addsToList(item) || !isCovered(item)) return decidedWhere(isFresh);
  const earlier = corrected.length > 0 ? published?.earlier?.at(-1) : undefined;
  return decidedWhere((index) =>
    !earlier || !!published!.quoted?.includes(index + 1) ||
    verdictIn(earlier.verdict, index) !== actions[index]!.verdict
  );
}

/** Whether further words for a list go in a new reply, because the last one is another plan's or has been answered. */
export function addsToList({ entry, observation: { published } }: Item): boolean {
  return isList(entry) && !!(published?.theirs || published?.answered);
}

/** Whether a request has words of its own that no reply has published, and that have to go in a new one. */
function hasNewWords(item: Item, index: number): boolean {
  const action = item.entry.actions[index]!;
  return addsToList(item) && action.verdict !== "undecided" && !!wordsOf(action) && !wantsNoAnswer(action) &&
    !areWordsPublic(item, index);
}

export function pointsOf(actions: readonly Action[], item: Item, finalSha: string, wording: ReplyContext): Point[] {
  return actions.flatMap((action) => {
    if (action.verdict === "undecided" || wantsNoAnswer(action)) return [];
    const answer = wordsOf(action) || (!isMuted(item, wording) && templateAnswer(action, item, finalSha, wording));
    return answer ? [{ action, answer }] : [];
  });
}

/** The item with a person's text as its reply. Without a text, the reply is drafted afresh. */
export function asTyped({ entry, observation }: Item, reply: string | undefined): Item {
  const corrects = reply ? undefined : observation.corrects;
  return {
    entry: { ...entry, reply },
    observation: { ...observation, drafted: undefined, drafted_from: undefined, corrects },
  };
}

export function keepsItsText(item: Item): boolean {
  return isTyped(item) && !statesAnEarlierVerdict(item);
}

/** Without new input from a person, or with only their acceptance, a template has nothing to add to our last reply. */
function isAlreadySaid(item: Item): boolean {
  if (!isCovered(item) || correctedIn(item).length > 0) return false;
  // Answering a list again would repeat the answer to every request in it.
  if (isList(item.entry)) return !item.entry.actions.some((_, index) => hasNewWords(item, index));
  return !isOvertaken(item.observation.published) || item.entry.actions.some((action) => action.accepted);
}

function isCovered({ entry, observation: { published } }: Item): boolean {
  const disposition = dispositionOf(entry);
  return !!published && !!disposition && covers(published.verdict, disposition);
}

/** The entry's reply, if that text is public already. */
export function publishedDraft(item: Item): string | undefined {
  return dispositionOf(item.entry) && isTextPublic(item) ? item.entry.reply : undefined;
}

/**
 * Whether the entry's typed text was published under other verdicts. It is not posted twice, so keeping it would leave
 * the new verdict unsaid, and could close a thread under a reply that says it is still broken.
 */
function statesAnEarlierVerdict(item: Item): boolean {
  const { entry, observation: { published } } = item;
  const speaks = entry.actions.some((action) => isSpoken(action.verdict));
  const hash = textHash(replyText(entry) ?? "");
  // Someone else's reply may have followed ours, so the earlier ones count too.
  // guard: words for one verdict are not posted under another
  const saying = [...published?.earlier ?? [], ...published ? [published] : []].filter(({ text }) => text === hash);
  return speaks && saying.length > 0 && !saying.some(({ verdict }) => covers(verdict, dispositionOf(entry)));
}
