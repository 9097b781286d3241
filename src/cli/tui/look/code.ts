import type { Code, CodeRow, Side } from "../../../app/inspect/code.ts";
import type { LineRange } from "../../../core/model/review.ts";

/** The indexes of the first and last row of some reviewed lines. Without lines, the first change. */
export function rowsAt({ rows, old }: Code, lines: LineRange | undefined): LineRange {
  const side = old.absence ? "now" : "old";
  const find = (line: number): number => {
    const index = rows.findIndex((row) => row[side] === line);
    return index === -1 ? rows.length - 1 : index;
  };
  if (lines) return { start: find(lines.start), end: find(lines.end) };
  const first = Math.max(0, rows.findIndex((row) => row.changed));
  return { start: first, end: first };
}

/** The lines that a remark names in its prose, as in "line 7" or "lines 71, 75". Of a range, that is the first. */
export function linesNamedIn(remark: string): number[] {
  // Collapsed blocks hold a bot's notes to itself, which name every line that it read.
  let depth = 0;
  const prose = remark.split(/(<\/?details\b)/i).filter((piece, index) => {
    if (index % 2 === 1) depth = Math.max(0, depth + (piece.startsWith("</") ? -1 : 1));
    return depth === 0;
  }).join("").replace(/```[^]*?```/g, "");
  return [
    ...prose.matchAll(/\blines? (\d+(?:[-–]\d+)?(?:(?:, | and )\d+(?:[-–]\d+)?)*)(?! (?:of|in) `?[\w/-]+\.\w|\d)/gi),
  ]
    .flatMap(([, list]) => list!.split(/, | and /).map((one) => parseInt(one)));
}

/** The row closest to an index that passes a test. The later one wins a tie. */
export function nearestRow({ rows }: Code, index: number, test: (row: CodeRow) => boolean): CodeRow | undefined {
  for (let distance = 0; distance <= rows.length; distance++) {
    const found = [rows[index + distance], rows[index - distance]].find((row) => row && test(row));
    if (found) return found;
  }
  return undefined;
}

export function hasText(code: Code, row: CodeRow, side: Side): boolean {
  return !!code[side].lines[(row[side] ?? 0) - 1]?.trim();
}
