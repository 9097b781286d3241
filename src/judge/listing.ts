// Code as a judge reads it: numbered lines and differences, both of a limited size.
import type { LineRange } from "../core/model/review.ts";
import { survivingLines } from "../core/triage/anchors/lines.ts";

const LONGEST_LINE = 1000;
const MOST_LINES = 300;

export function numbered(text: string, number: number | string): string {
  const kept = text.slice(0, LONGEST_LINE).replace(/[\ud800-\udbff]$/, "");
  return `${number}: ${kept}${kept === text ? "" : " [cut]"}`;
}

export function sizeOf(lines: readonly string[]): number {
  return lines.reduce((sum, line) => sum + line.length + 1, 0);
}

/** The first lines that fit in `room` characters. */
export function within(lines: readonly string[], room: number): string[] {
  const over = lines.findIndex((line) => (room -= line.length + 1) < 0);
  return lines.slice(0, over === -1 ? undefined : over);
}

/** The lines near any of the ranges. No range stands for the start of the file. */
export function around(lines: readonly string[], ranges: readonly (LineRange | undefined)[], margin: number): string[] {
  const windows = ranges.map((range) => {
    const start = Math.max(1, Math.min(range?.start ?? 1, lines.length) - margin);
    return { start, end: Math.min(range ? range.end + margin : Infinity, start + MOST_LINES - 1) };
  });
  return lines.flatMap((line, index) =>
    windows.some(({ start, end }) => start <= index + 1 && index < end) ? numbered(line, index + 1) : []
  );
}

/**
 * The removed lines as `-N: TEXT` and the added ones as `+N: TEXT`. Where they exceed `room` characters, those nearest
 * to the old lines `near` are kept.
 */
export function difference(
  old: string[],
  now: string[],
  near: readonly number[],
  room: number,
): { lines: string[]; note?: string } {
  const rows: { text: string; distance: number }[] = [];
  let [left, right] = [0, 0];
  const add = (text: string): void =>
    void rows.push({ text, distance: near.length > 0 ? Math.min(...near.map((line) => Math.abs(line - left))) : 0 });
  for (const [keptOld, keptNow] of [...survivingLines(old, now) ?? [], [old.length, now.length] as const]) {
    while (left < keptOld) add(numbered(old[left++]!, `-${left}`));
    while (right < keptNow) add(numbered(now[right++]!, `+${right}`));
    [left, right] = [left + 1, right + 1];
  }
  const nearest = rows.toSorted((a, b) => a.distance - b.distance);
  const kept = new Set(nearest.slice(0, within(nearest.map(({ text }) => text), room).length));
  const lines = rows.filter((row) => kept.has(row)).map(({ text }) => text);
  if (rows.length === 0) return { lines, note: "The file has not changed." };
  return {
    lines,
    note: kept.size < rows.length ? `${rows.length - kept.size} changed lines are left out.` : undefined,
  };
}
