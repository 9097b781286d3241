// Finds what a proposal could cite. Each piece has passed the check that accepting it will make.
import { formatPlace, type Place } from "../../model/place.ts";
import type { LineRange } from "../../model/review.ts";
import { suggestedRange, suggestionOf } from "../../model/suggestion.ts";
import { blocksOf } from "../../model/text/code-blocks.ts";
import { excerptOf } from "../../model/text/excerpt.ts";
import { namesOf } from "../advice/tokenize.ts";
import { followPlace } from "../anchors/follow.ts";
import {
  flatten,
  isTelling,
  likeness,
  linesAt,
  showsSomething,
  sliceLines,
  surroundings,
  survivingLines,
} from "../anchors/lines.ts";
import { evidenceContextOf, type LiveRequest, type TriageContext } from "../requests.ts";
import type { Evidence } from "../schema.ts";
import type { Verdict } from "../verdicts.ts";
import { isSuggestionApplied } from "./applied-suggestion.ts";
import { codeFirst } from "./code-first.ts";
import { checkEvidence, quoteAt } from "./evidence.ts";
import { remains } from "./removed-text.ts";

const MAX_CITED_LINES = 3;
const MAX_GONE_LENGTH = 120;
const MAX_TRIED_LINES = 5;
const SLIGHT_SHARE = 0.2;

export interface Citation {
  verdict: Verdict;
  evidence: Evidence[];
}

export interface CitedChange extends Citation {
  kind: "suggestion" | "changed" | "gone";
  /** Only a small part of a long range is new, as any other edit could have caused. */
  isSlight?: boolean;
  /** It shows that the lines changed, and not what became of them. */
  isTrace?: boolean;
}

/** What happened to the commented lines, where that could answer the remark. */
export function changeAt(request: LiveRequest, context: TriageContext): CitedChange | undefined {
  const { origin, place, advice, item: { entry, observation: { reviewed } }, conversation, text } = request;
  const { facts, finalSha } = context;
  if (!origin?.lines || !place?.lines || !reviewed || reviewed === finalSha) return undefined;
  const [before, after] = [linesAt(facts, reviewed, origin.path), linesAt(facts, finalSha, place.path)];
  if (!before.holds || !after.holds) return undefined;
  const change = (kind: CitedChange["kind"], piece: Evidence | undefined): CitedChange | undefined => {
    const citation = checked(kind === "gone" ? "superseded" : "fixed", piece, request, context);
    return citation && { ...citation, kind };
  };
  const applied = conversation.thread && change("suggestion", { suggestion: conversation.opening.comment.number });
  const anchor = advice.anchor ?? entry.anchor;
  if (applied || !anchor) return applied || undefined;

  const commented = sliceLines(before.value, origin.lines).map((line) => line.trim());
  if (anchor === "changed") {
    const fresh = newLinesIn(place.lines, before.value, after.value).filter(({ line }) => !commented.includes(line));
    const cited = linesToCite(fresh, text, before.value, after.value);
    if (cited) {
      const suggestion = suggestionOf(text);
      const range = suggestedRange(text, origin.lines, conversation.thread);
      const isApplied = suggestion
        ? isSuggestionApplied({ before: before.value, after: after.value, anchor: range, suggestion })
        : isDiffApplied(text, commented, sliceLines(after.value, place.lines));
      const found = change(isApplied ? "suggestion" : "changed", quoted(place.path, cited.start, cited.end, context));
      return found && { ...found, isSlight: !isApplied && fresh.length < commented.length * SLIGHT_SHARE };
    }
  }
  const telling = commented.filter(isTelling);
  const removed = telling.filter((line) => !remains(line, before.value, after.value));
  if (removed.length * 2 <= telling.length) return undefined;
  return change("gone", removal(removed, text, origin.path));
}

/**
 * Whatever can be cited of a change to the commented lines, where `changeAt` finds too little: a line that was taken out
 * of a long range, what is left of lines that are lost, or new code beside them. It is never more than a hint.
 */
export function traceOfChange(request: LiveRequest, context: TriageContext): CitedChange | undefined {
  const { origin, place, advice, item: { entry, observation: { reviewed } }, text } = request;
  const anchor = advice.anchor ?? entry.anchor;
  if (!anchor || !origin?.lines || !reviewed) return undefined;
  const { facts, finalSha } = context;
  const [then, final] = [linesAt(facts, reviewed, origin.path), linesAt(facts, finalSha, (place ?? origin).path)];
  if (!then.holds) return undefined;
  const [before, after] = [then.value, final.holds ? final.value : []];
  const telling = sliceLines(before, origin.lines).map((line) => line.trim()).filter(isTelling);
  const removed = telling.filter((line) => !remains(line, before, after));
  const isGone = anchor !== "changed" && removed.length === telling.length;
  // The line that tells most may have moved to another file, while a later one is really gone.
  const lines = removed.map((line) => ({ line }));
  const tried = new Set([codeFirst(lines), lines].flatMap((some) => byTelling(some, text).slice(0, MAX_TRIED_LINES)));
  for (const { line } of tried) {
    const citation = checked(isGone ? "superseded" : "fixed", removal([line], text, origin.path), request, context);
    if (citation) return { ...citation, kind: isGone ? "gone" : "changed", isTrace: true };
  }
  // A change of indentation alone fixes nothing.
  const now = place?.lines && flatten(sliceLines(after, place.lines));
  const isRewritten = anchor === "changed" && now !== flatten(sliceLines(before, origin.lines));
  const beside = isRewritten ? changeSince(reviewed, origin, request, context) : undefined;
  return beside && { ...beside, kind: "changed", isTrace: true };
}

/** Any change that can be cited as a fix, at or next to a request's place in the commit `sha`. */
export function changeSince(
  sha: string,
  place: Place,
  request: LiveRequest,
  context: TriageContext,
): Citation | undefined {
  const { facts, finalSha } = context;
  const followed = followPlace(facts, sha, finalSha, place);
  const now = "place" in followed ? followed.place : { path: place.path };
  const [then, final] = [linesAt(facts, sha, place.path), linesAt(facts, finalSha, now.path)];
  if (!place.lines || !then.holds) return undefined;
  const [before, after] = [then.value, final.holds ? final.value : []];
  const added = (range: LineRange | undefined): Evidence | undefined => {
    const cited = range && linesToCite(newLinesIn(range, before, after), request.text, before, after);
    return cited && quoted(now.path, cited.start, cited.end, context);
  };
  const removed = (range: LineRange): Evidence | undefined => {
    const lines = sliceLines(before, range).map((line) => line.trim());
    return removal(lines.filter((line) => isTelling(line) && !remains(line, before, after)), request.text, place.path);
  };
  const around = surroundings(place.lines);
  return [added(now.lines), removed(place.lines), added(now.lines && surroundings(now.lines)), removed(around)]
    .map((piece) => checked("fixed", piece, request, context)).find(Boolean);
}

interface NumberedLine {
  line: string;
  number: number;
}

/** The lines of a range of `after` that `before` lacks, without their indentation. */
function newLinesIn(range: LineRange, before: string[], after: string[]): NumberedLine[] {
  const kept = new Set(survivingLines(before, after)?.values());
  return sliceLines(after, range).map((line, offset) => ({ line: line.trim(), number: range.start + offset }))
    .filter(({ line, number }) => /\w/.test(line) && !kept.has(number - 1));
}

/** The new line that the remark speaks of, with those that follow it. */
function linesToCite(
  fresh: readonly NumberedLine[],
  remark: string,
  before: string[],
  after: string[],
): LineRange | undefined {
  const [best] = byTelling(codeFirst(fresh), remark);
  if (!best) return undefined;
  const start = best.number;
  const range = { start, end: start + MAX_CITED_LINES - 1 };
  // The head of a block shows no fix. What is new in its body does, even below the commented lines.
  const following = showsSomething(best.line) ? fresh : newLinesIn(range, before, after);
  let end = start;
  while (end < range.end && following.some(({ number }) => number === end + 1)) end++;
  const telling = following.find(({ line, number }) => number >= start && number <= end && showsSomething(line));
  return { start: telling?.number ?? start, end };
}

function removal(lines: readonly string[], remark: string, from: string): Evidence | undefined {
  const [best] = byTelling(codeFirst(lines.map((line) => ({ line }))), remark);
  return best && { gone: [...best.line].slice(0, MAX_GONE_LENGTH).join("").trim(), from };
}

/** A line that shows something comes first, then one with the names that the remark opens with, then one with its words. */
function byTelling<T extends { line: string }>(lines: readonly T[], remark: string): T[] {
  const names = new Set(namesOf(excerptOf(remark)));
  const named = (line: string): number => new Set(line.match(/[\w$]+/g)?.filter((word) => names.has(word))).size;
  return lines.toSorted(({ line: a }, { line: b }) =>
    Number(showsSomething(b)) - Number(showsSomething(a)) || named(b) - named(a) ||
    likeness(remark, b) - likeness(remark, a)
  );
}

/** The code as it stands, for a refusal. */
export function standingCode(request: LiveRequest, context: TriageContext): Citation | undefined {
  const { path, lines } = request.place ?? {};
  if (!path || !lines) return undefined;
  // A thread hangs on the last line of its range.
  const start = Math.max(lines.start, lines.end - MAX_CITED_LINES + 1);
  return checked("rejection-upheld", quoted(path, start, lines.end, context), request, context);
}

/** Outside a thread a suggestion cannot be committed, so reviewers write it as a diff. */
function isDiffApplied(text: string, was: readonly string[], lines: readonly string[]): boolean {
  const diff = blocksOf(text).flatMap((block) => block.kind === "fence" && block.info === "diff" ? block.lines : []);
  const marked = (sign: RegExp): string[] => diff.filter((line) => sign.test(line)).map((line) => line.slice(1).trim());
  const [added, removed] = [marked(/^\+(?!\+\+)/).filter(Boolean), marked(/^-(?!--)/).filter(isTelling)];
  const now = lines.map((line) => line.trim());
  return added.some((line) => !was.includes(line)) && added.every((line) => now.includes(line)) &&
    removed.every((line) => added.includes(line) || !now.includes(line));
}

function quoted(path: string, start: number, end: number, { facts, finalSha }: TriageContext): Evidence | undefined {
  const place = { path, lines: { start, end } };
  const quote = quoteAt(facts, finalSha, place);
  return quote.holds ? { at: formatPlace(place), quote: quote.value } : undefined;
}

function checked(
  verdict: Verdict,
  piece: Evidence | undefined,
  request: LiveRequest,
  context: TriageContext,
): Citation | undefined {
  const result = piece && checkEvidence(verdict, [piece], evidenceContextOf(request, context));
  return result?.holds ? { verdict, evidence: result.value } : undefined;
}
