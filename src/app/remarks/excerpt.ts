// The code that a remark is about, and what became of it since the review.
import type { LineRange } from "../../core/model/review.ts";
import type { Code } from "../inspect/code.ts";
import type { FoundLine } from "../inspect/repository.ts";
import type { Remark } from "./schema.ts";

/** A short range says little by itself, so it is widened to about `least` lines. */
const CONTEXT_LINES = { commented: 4, least: 15, named: 1 };
const MOST = { lines: 60, removed: 30, ranges: 12, addedElsewhere: 12, lineLength: 400 };

export interface Excerpt extends Pick<Remark, "file" | "added" | "untrusted_removed" | "omitted"> {
  /** The final commit's lines to show. */
  shown: number[];
}

/**
 * `was` counts in the reviewed commit, and `at` in the final one. Without either, the remark is on the whole file.
 * `named` are further lines of the reviewed commit that the remark speaks of.
 */
export function excerptOf(
  { old, now, rows }: Code,
  was: LineRange | undefined,
  at: LineRange | undefined,
  named: readonly LineRange[],
): Excerpt {
  if (now.absence?.startsWith("cannot")) return { file: "unreadable", shown: [], omitted: `The file ${now.absence}.` };
  const isIn = (line: number | undefined, range: LineRange | undefined): boolean =>
    !!line && !!range && range.start <= line && line <= range.end;
  const hits = rows.map((row) => (!was && !at) || isIn(row.old, was) || isIn(row.now, at));
  const around = (marks: readonly boolean[], reach: number): Code["rows"] =>
    rows.filter((_, index) => marks.slice(Math.max(0, index - reach), index + reach + 1).includes(true));
  const widening = Math.ceil((CONTEXT_LINES.least - hits.filter(Boolean).length) / 2);
  const near = around(hits, Math.max(CONTEXT_LINES.commented, widening));
  const further = around(rows.map((row) => named.some((range) => isIn(row.old, range))), CONTEXT_LINES.named);
  const lines = near.flatMap((row) => row.now ?? []);
  const removed = near.flatMap((row) => row.changed && row.old ? [row.old] : []);
  const added = rangesOf(rows.flatMap((row) => row.changed && row.now ? [row.now] : []));
  const distance = ({ start, end }: LineRange): number =>
    Math.max(start - (lines.at(-1) ?? 0), (lines[0] ?? 0) - end, 0);
  const nearest = added.toSorted((a, b) => distance(a) - distance(b)).slice(0, MOST.ranges);
  // Where the commented lines still stand, a fix can only be among the new lines elsewhere.
  const isUntouched = !rows.some(({ changed }, index) => changed && hits[index]);
  const elsewhere = isUntouched ? nearest.flatMap(linesOf).slice(0, MOST.addedElsewhere) : [];
  const omitted = [
    lines.length > MOST.lines && `Its code goes on to line ${lines.at(-1)}.`,
    removed.length > MOST.removed && `${removed.length - MOST.removed} more lines were removed here.`,
    added.length > nearest.length && `The file has new lines in ${added.length - nearest.length} more places.`,
    old.absence?.startsWith("cannot") && `At the reviewed commit, the file ${old.absence}.`,
  ];
  const isChanged = rows.some(({ changed }) => changed);
  const comparison = old.absence?.startsWith("cannot") ? "unreadable" : isChanged ? "changed" : "unchanged";
  return {
    file: now.absence ? "missing" : comparison,
    added: added.filter((range) => nearest.includes(range)).map(spelt).join(",") || undefined,
    untrusted_removed: numbered(old.lines, removed.slice(0, MOST.removed)) || undefined,
    omitted: omitted.filter(Boolean).join(" ") || undefined,
    shown: [...new Set([...lines.slice(0, MOST.lines), ...further.flatMap((row) => row.now ?? []), ...elsewhere])],
  };
}

/** Those lines of a file, each once and in order. */
export function numbered(lines: readonly string[], wanted: readonly number[]): string {
  return [...new Set(wanted)].sort((a, b) => a - b).map((line) => lineText(String(line), lines[line - 1]!)).join("\n");
}

export function foundLineText({ line, side, changed, text }: FoundLine): string {
  return lineText(`${line}${changed ? side === "old" ? "-" : "+" : ""}`, text);
}

function lineText(label: string, text: string): string {
  const isLong = text.length >= MOST.lineLength;
  return `${label} ${isLong ? `${text.slice(0, MOST.lineLength)} [cut]` : text}`.trimEnd();
}

function rangesOf(lines: readonly number[]): LineRange[] {
  const ranges: LineRange[] = [];
  for (const line of lines) {
    const last = ranges.at(-1);
    if (last?.end === line - 1) last.end = line;
    else ranges.push({ start: line, end: line });
  }
  return ranges;
}

function spelt({ start, end }: LineRange): string {
  return start === end ? String(start) : `${start}-${end}`;
}

function linesOf({ start, end }: LineRange): number[] {
  return Array.from({ length: end - start + 1 }, (_, index) => start + index);
}
