// Finds some lines of one version of a file in another.
import type { LineRange } from "../../model/review.ts";
import { isTelling, likeness, occurrences, sliceLines, survivingLines } from "./lines.ts";

const MIN_LIKENESS = 0.5;
// A replacement may be this much longer than the lines that it stands for.
const SLACK_LINES = 10;

type Realigned = { lines: LineRange; changed: boolean } | "ambiguous" | undefined;

interface Versions {
  before: string[];
  after: string[];
  surviving: ReadonlyMap<number, number>;
}

export function realign(before: string[], after: string[], range: LineRange): Realigned {
  const versions = { before, after, surviving: survivingLines(before, after) ?? new Map<number, number>() };
  return intact(versions, range) ?? moved(versions, range) ?? partlyKept(versions, range) ?? replaced(versions, range);
}

/** The lines of `after` between the nearest surviving lines around a range of `before`. There may be none. */
export function replacementOf(before: string[], after: string[], range: LineRange): LineRange {
  return stretchAround({ before, after, surviving: survivingLines(before, after) ?? new Map() }, range).now;
}

/** Where a block stands, whatever its indentation. Nowhere, if it says too little to be recognised. */
export function rangesOf(block: readonly string[], lines: readonly string[]): LineRange[] {
  if (!block.some(isTelling)) return [];
  const trimmed = (some: readonly string[]): string[] => some.map((line) => line.trim());
  return occurrences(trimmed(lines), trimmed(block)).map((index) => ({ start: index + 1, end: index + block.length }));
}

function intact({ before, after, surviving }: Versions, range: LineRange): Realigned {
  const first = surviving.get(range.start - 1);
  if (first === undefined) return undefined;
  const shift = first - (range.start - 1);
  let [from, to] = [range.start - 1, range.start];
  while (surviving.get(from - 1) === from - 1 + shift) from--;
  while (surviving.get(to) === to + shift) to++;
  const run = before.slice(from, to);
  // A diff also pairs up stray brackets and blank lines in code that has nothing else in common.
  const isAtAnEdge = (from === 0 && shift === 0) || (to === before.length && to + shift === after.length);
  const says = run.some(isTelling);
  if (to < range.end || !(says || isAtAnEdge)) return undefined;
  const [was, now] = [occurrences(before, run).length, occurrences(after, run).length];
  if (says && was !== now && !isBetweenItsNeighbours(from, to, { before, after, surviving })) return "ambiguous";
  return { lines: { start: range.start + shift, end: range.end + shift }, changed: false };
}

/** Whether the diff had no choice: neither version repeats the run between the surviving lines around it. */
function isBetweenItsNeighbours(from: number, to: number, versions: Versions): boolean {
  const { was, now } = stretchAround(versions, { start: from + 1, end: to });
  const run = versions.before.slice(from, to);
  return [sliceLines(versions.before, was), sliceLines(versions.after, now)]
    .every((stretch) => occurrences(stretch, run).length === 1);
}

function moved({ before, after, surviving }: Versions, range: LineRange): Realigned {
  const block = sliceLines(before, range);
  const origins = new Map([...surviving].map(([from, to]) => [to, from + 1]));
  // A twin that was there all along is not this block.
  const twins = rangesOf(block, before).filter(({ start }) => start !== range.start);
  const isTwin = ({ start }: LineRange): boolean => twins.some((twin) => twin.start === origins.get(start - 1));
  const found = rangesOf(block, after).filter((candidate) => !isTwin(candidate));
  if (found.length === 0) return undefined;
  const { was, now } = stretchAround({ before, after, surviving }, range);
  const inPlace = found.filter(({ start, end }) => start >= now.start && end <= now.end);
  const rivals = twins.filter(({ start }) =>
    !surviving.has(start - 1) && (inPlace.length === 0 || (start >= was.start && start <= was.end))
  );
  const [lines, ...others] = inPlace.length > 0 ? inPlace : found;
  if (others.length > 0 || rivals.length > 0) return "ambiguous";
  return { lines: lines!, changed: sliceLines(after, lines!).some((line, offset) => line !== block[offset]) };
}

function partlyKept(versions: Versions, range: LineRange): Realigned {
  const { before, surviving } = versions;
  const kept = sliceLines(before, range).flatMap((line, offset) => {
    const index = range.start - 1 + offset;
    return surviving.has(index) && isTelling(line) ? [index + 1] : [];
  });
  if (kept.length === 0) return undefined;
  const edge = (line: number, nearest: number, side: keyof LineRange): number => {
    const own = surviving.get(line - 1);
    if (own !== undefined) return own + 1;
    const found = replaced(versions, { start: line, end: line });
    return typeof found === "object" ? found.lines[side] : surviving.get(nearest - 1)! + 1;
  };
  return {
    lines: { start: edge(range.start, kept[0]!, "start"), end: edge(range.end, kept.at(-1)!, "end") },
    changed: true,
  };
}

function replaced(versions: Versions, range: LineRange): Realigned {
  const { before, after } = versions;
  const { was, now } = stretchAround(versions, range);
  const [block, candidates] = [sliceLines(before, range), sliceLines(after, now)];
  if (!candidates.some((line) => line.trim())) return undefined;
  const isWhole = was.start === range.start && was.end === range.end;
  if (isWhole && candidates.length <= block.length + SLACK_LINES) return { lines: now, changed: true };

  const size = Math.min(block.length, candidates.length);
  const text = block.join("\n");
  const scores = candidates.slice(size - 1).map((_, at) => likeness(text, candidates.slice(at, at + size).join("\n")));
  const best = scores.reduce((a, b) => Math.max(a, b));
  if (best < MIN_LIKENESS) return undefined;
  const [first, last] = [scores.indexOf(best), scores.lastIndexOf(best)];
  // Where a stretch was edited line by line, the position tells equals apart.
  const own = range.start - was.start;
  const isAligned = was.end - was.start === now.end - now.start && scores[own] === best;
  if (!isAligned && last - first >= size) return "ambiguous";
  const start = now.start + (isAligned ? own : first);
  const lines = { start, end: start + size - 1 };
  return !isAligned && sharesOneName(text, sliceLines(after, lines).join("\n")) ? undefined : { lines, changed: true };
}

/** A name such as `game_state` counts as several words, and so can make two unrelated lines look alike. */
function sharesOneName(text: string, other: string): boolean {
  const namesIn = (code: string): string[] => [...new Set(code.match(/[\p{L}\p{N}_]+/gu))];
  const [these, those] = [namesIn(text), namesIn(other)];
  const shared = these.filter((name) => those.includes(name));
  const rest = (names: string[]): string => names.filter((name) => name !== shared[0]).join(" ");
  return shared.length === 1 && these.length > 2 && likeness(rest(these), rest(those)) === 0;
}

/** What lies between the nearest surviving lines above and below, in each version. */
function stretchAround({ before, after, surviving }: Versions, range: LineRange): Record<"was" | "now", LineRange> {
  const isLandmark = (index: number): boolean =>
    surviving.has(index) && (/\w/.test(before[index]!) || surviving.has(index - 1) || surviving.has(index + 1));
  let [above, below] = [range.start - 2, range.end];
  while (above >= 0 && !isLandmark(above)) above--;
  while (below < before.length && !isLandmark(below)) below++;
  return {
    was: { start: above + 2, end: below },
    now: { start: (surviving.get(above) ?? -1) + 2, end: surviving.get(below) ?? after.length },
  };
}
