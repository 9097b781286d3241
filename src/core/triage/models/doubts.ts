// Why a model's verdict is only a proposal, although its citations hold.
import { posix } from "node:path";
import { sameActor } from "../../model/actors.ts";
import { formatPlace, parsePlace, type Place } from "../../model/place.ts";
import type { LineRange } from "../../model/review.ts";
import { flatten, linesAt, showsSomething, sliceLines } from "../anchors/lines.ts";
import { replacementOf } from "../anchors/realign.ts";
import { type Quote, whyItShowsNoChange } from "../evidence/evidence.ts";
import { linesOfText } from "../evidence/removed-text.ts";
import { isInScope } from "../policy.ts";
import { isTyped } from "../replies/replies.ts";
import { evidenceContextOf, type LiveRequest, pathOf, type TriageContext } from "../requests.ts";
import type { Doubt, Evidence, Proposal } from "../schema.ts";
import { needsEvidence, type Verdict } from "../verdicts.ts";
import { readFollowups } from "../advice/followups.ts";
import { hasSeveralPoints } from "../advice/points.ts";

/** How far from the commented lines a quote may stand and still settle a remark unasked. */
export const NEAR_LINES = 10;
/** In a longer rewrite, a line need not have anything to do with the commented ones. */
const LONGEST_REPLACEMENT = 30;
/** A brace or a keyword stands almost anywhere, and so shows nothing. */
const FEWEST_LETTERS = 6;
const DOCUMENT = /\.(?:mdx?|markdown|rst|adoc)$|(?:^|\/)(?:readme|licen[cs]e|changelog|notice|authors)(?:\.txt)?$/i;

/** Such as "I checked" or "we have also run". Only English is recognised. */
const OWN_DEED =
  /\b(?:I|we)(?:['\u2019]ve| have| had| did)?(?: (?:\w+ly|also|just|already|now))* (?:double-|re-?)?(?:check(?:ed)?|verif(?:y|ied)|confirmed|test(?:ed)?|r[au]n|tried|looked|read|reviewed|inspected|searched|reproduced|traced|measured)\b/i;

export const DOUBT_WORDS: Readonly<Record<Doubt, string>> = {
  "out-of-scope": "this reviewer is outside the policy's scope",
  "person-joined": "a person other than the author has written here",
  "typed-reply": "a verdict would publish the reply that is typed here",
  "objection": "a later comment may object",
  "unfinished": "the author says that it is not finished",
  "no-refusal": "the author may not have refused",
  "unprovable": "no code can show that this verdict is right",
  "no-code": "the code that was reviewed is not known",
  "weak-citation": "its citations hold, but show too little about the commented lines",
  "partial": "the remark has several points, and it cites one change",
  "reopened": "someone reopened this",
  "contradicted": "another remark may contradict this one",
  "uncertain": "it has since said that it is not sure",
  "code-changed": "the file has changed since it looked",
  "speaks-for-you": "its words claim, under your name, that you checked something",
  "far-proof": "its proof is far from the remark",
};

/** Whether the doubt speaks against the verdict. Those listed here say only who has to decide, or where to look. */
function isWeakness(doubt: Doubt): boolean {
  return !["out-of-scope", "person-joined", "typed-reply", "far-proof"].includes(doubt);
}

export function withDoubts(proposal: Proposal, doubts: Doubt[]): Proposal {
  return { ...proposal, hint: doubts.some(isWeakness) || undefined, doubts: doubts.length > 0 ? doubts : undefined };
}

/** Every doubt that applies, the most telling first. */
export function doubtsAbout(
  { verdict, evidence = [], reason, reply = "" }: Pick<Proposal, "verdict" | "evidence" | "reason" | "reply">,
  request: LiveRequest,
  context: TriageContext,
): Doubt[] {
  const { advice, asked, conversation, item, text } = request;
  const joined = conversation.remarks.slice(1).some(({ role, author }) =>
    role === "feedback" && !author.bot && !sameActor(author, context.pullAuthor)
  );
  const doubts: (Doubt | false | undefined)[] = [
    !isInScope(conversation.opening.author, context.policy.scope) && "out-of-scope",
    joined && "person-joined",
    (isTyped(item) || !!asked.reply) && "typed-reply",
    doubtInFollowups(verdict, request, context),
    doubtInProof(verdict, evidence, request, context),
    verdict === "fixed" && evidence.length < 2 && hasSeveralPoints(text) && "partial",
    !!item.observation.reopened && "reopened",
    !!advice.contradicts?.length && "contradicted",
    OWN_DEED.test(`${reason}\n${reply}`) && "speaks-for-you",
  ];
  return doubts.filter((doubt) => typeof doubt === "string");
}

export function citedText(piece: Evidence): string {
  if ("quote" in piece) return piece.quote;
  return "gone" in piece ? piece.gone : "";
}

export function citedPath(piece: Evidence): string {
  if ("at" in piece) return parsePlace(piece.at).path;
  return "gone" in piece ? piece.from : "";
}

function doubtInFollowups(verdict: Verdict, { conversation }: LiveRequest, context: TriageContext): Doubt | undefined {
  if (!needsEvidence(verdict)) return undefined;
  const { author, objection } = readFollowups(conversation, context.pullAuthor);
  if (objection) return "objection";
  if (author?.says === "unfinished") return "unfinished";
  return verdict === "rejection-upheld" && author?.says !== "refuses" ? "no-refusal" : undefined;
}

/** A true quote can be beside the point. The nearest that we can check is that it is about the commented lines. */
function doubtInProof(
  verdict: Verdict,
  evidence: readonly Evidence[],
  request: LiveRequest,
  context: TriageContext,
): Doubt | undefined {
  const { facts, finalSha } = context;
  if (verdict === "context" || verdict === "declined") return "unprovable";
  const { conversation, item, origin, place } = request;
  // The lines of a thread on removed code are numbered in the base, not in the reviewed commit.
  const reviewed = conversation.thread?.side === "old" ? undefined : item.observation.reviewed;
  const before = origin && reviewed ? linesAt(facts, reviewed, origin.path) : undefined;
  if (!needsEvidence(verdict)) {
    const path = pathOf(request);
    const hasCode = evidence.length > 0 || before?.holds || (path && linesAt(facts, finalSha, path).holds);
    return hasCode ? undefined : "no-code";
  }
  const telling = evidence.filter((piece) => canShow(verdict, piece, request));
  if (telling.length === 0) return "weak-citation";
  const after = origin && linesAt(facts, finalSha, origin.path);
  const change = before?.holds && origin?.lines
    ? { before: before.value, after: after?.holds ? after.value : [], commented: origin.lines }
    : undefined;
  const anchor = request.advice.anchor ?? item.entry.anchor;
  const isUnplaced = anchor === "symbol" || anchor === "lost";
  const successor = change && isUnplaced ? { path: origin!.path, lines: successorOf(change) } : undefined;
  /** A quote holds only the start of a long range, so that has to be near. For a fix, a changed line has to be too. */
  const isQuoteWithin = (reach: number, piece: Quote, target: Place | undefined): boolean => {
    const near = startWithin(reach, parsePlace(piece.at), target);
    return !!near && (verdict !== "fixed" ||
      !whyItShowsNoChange({ ...piece, at: formatPlace(near) }, evidenceContextOf(request, context)));
  };
  const isNear = (piece: Evidence): boolean =>
    "gone" in piece
      ? piece.from === origin?.path && !!change && isRemovalNear(piece.gone, change)
      : "suggestion" in piece ||
        "at" in piece && (isQuoteWithin(NEAR_LINES, piece, place) || isQuoteWithin(0, piece, successor));
  if (!telling.some(isNear)) return "far-proof";
  return verdict === "fixed" && !before?.holds ? "no-code" : undefined;
}

function canShow(verdict: Verdict, piece: Evidence, request: LiveRequest): boolean {
  if ("suggestion" in piece) return verdict === "fixed";
  if ("check" in piece) return verdict !== "superseded";
  const isShort = citedText(piece).replace(/[\s!-/:-@[-`{-~]/g, "").length < FEWEST_LETTERS;
  // A fix's quote has changed since the review. Among the commented lines, that says enough however short it is.
  const isOwnChange = verdict === "fixed" && "at" in piece && liesIn(parsePlace(piece.at), request.place);
  if (isShort && !isOwnChange) return false;
  if (verdict !== "fixed" && "gone" in piece !== (verdict === "superseded")) return false;
  // What a document says proves nothing about code, unless the remark is about that document.
  const path = citedPath(piece);
  return !DOCUMENT.test(path) || path === request.origin?.path || path === request.place?.path ||
    request.text.toLowerCase().includes(posix.parse(path).name.toLowerCase());
}

/** The commented file at the reviewed commit and at the final one. */
interface FileChange {
  before: string[];
  after: string[];
  commented: LineRange;
}

/** The lines that were written in place of the commented ones. */
function successorOf({ before, after, commented }: FileChange): LineRange | undefined {
  const lines = replacementOf(before, after, commented);
  return lines.end - lines.start < LONGEST_REPLACEMENT ? lines : undefined;
}

/** A removal beside the commented lines counts only if those say nothing, like a closing bracket, or are gone too. */
function isRemovalNear(gone: string, { before, after, commented }: FileChange): boolean {
  const own = sliceLines(before, commented);
  if (flatten(own).includes(gone)) return true;
  const removed = linesOfText(gone, before, commented.start);
  const reach = own.some(showsSomething) && flatten(after).includes(flatten(own)) ? 0 : NEAR_LINES;
  return !!removed && removed.start <= commented.end + reach && commented.start - reach <= removed.end;
}

/** The part of the cited lines that is within reach of the place, if they start there. */
function startWithin(reach: number, { path, lines }: Place, place: Place | undefined): Place | undefined {
  if (path !== place?.path || !lines || !place.lines) return undefined;
  const [first, last] = [place.lines.start - reach, place.lines.end + reach];
  return first <= lines.start && lines.start <= last
    ? { path, lines: { start: lines.start, end: Math.min(lines.end, last) } }
    : undefined;
}

function liesIn({ path, lines }: Place, place: Place | undefined): boolean {
  return path === place?.path && !!lines && !!place.lines &&
    place.lines.start <= lines.start && lines.end <= place.lines.end;
}
