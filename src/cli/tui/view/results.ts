import type { Results } from "../state.ts";
import { CHANGES } from "./code.ts";
import { centred, fitted, type Highlighter, type Line, paragraph, rule } from "./line.ts";

/** As many results as fit, under their files' names, with the cursor near the middle. */
export function resultLines(results: Results, width: number, height: number, highlight?: Highlighter): Line[] {
  const { lines, cursor, title, omitted } = results;
  const head = [...omitted ? paragraph(omitted, width, "yellow") : [], rule(`${title}: ${lines[cursor]!.path}`, width)];
  const room = Math.max(1, height - head.length);
  const linesFor = (start: number, end: number): Line[] =>
    lines.slice(start, end).flatMap(({ path, side, line, text, changed }, offset): Line[] => {
      const index = start + offset;
      const { sign, colour } = CHANGES[side];
      const gutter = `${index === cursor ? ">" : " "}${String(line).padStart(5)}${changed ? sign : " "} `;
      const shown: Line = index === cursor
        ? [[fitted(gutter + text, width), "reverse"]]
        : changed
        ? [[gutter + text, colour]]
        : [[gutter, "dim"], ...highlight?.(path, text) ?? [[text]]];
      return path === lines[index - 1]?.path ? [shown] : [[[path, "bold"]], shown];
    });
  const [above, below] = [linesFor(Math.max(0, cursor - room), cursor), linesFor(cursor, cursor + room)];
  return [...head, ...centred(above, below, room)];
}
