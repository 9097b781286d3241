import type { Code, CodeRow, Side } from "../../../app/inspect/code.ts";
import { WORK_TREE } from "../../../app/inspect/work-tree.ts";
import { unified } from "../../../app/inspect/repository.ts";
import { shortSha } from "../../../core/model/place.ts";
import type { LineRange } from "../../../core/model/review.ts";
import { counted } from "../../render/words.ts";
import { rowsAt } from "../look/code.ts";
import { pickedLines } from "../look/picker.ts";
import type { Picker } from "../state.ts";
import { centred, choppedLine, type Highlighter, type Line, rule, type Style } from "./line.ts";

const SIDE_BY_SIDE_FROM = 110;
const CONTEXT = { least: 1, most: 4 };
const FEWEST_ROWS = 7;
const NAMED_ROWS = 3;
const MOST_PIECES = 6;
export const CHANGES = { old: { sign: "-", colour: "red" }, now: { sign: "+", colour: "green" } } as const;
const SIDES: readonly Side[] = ["old", "now"];

interface Pane {
  code: Code;
  sides: readonly Side[];
  width: number;
  isMarked(row: CodeRow, side: Side): boolean;
  markStyle: Style;
  highlight?: Highlighter;
}

/** A request's lines at the reviewed commit and at the final one, and the lines that its proposal cites. */
export interface Focus {
  anchor?: LineRange;
  now?: LineRange;
  evidence?: LineRange;
  /** The reviewed lines that the remark names in its text. */
  named?: readonly number[];
}

/** The code that a request is about, in about `room` lines. */
export function codeLines(code: Code, focus: Focus, width: number, room: number, highlight?: Highlighter): Line[] {
  const named = namedLines({ code, sides: ["now"], width, isMarked: () => false, markStyle: "bold", highlight }, focus);
  return [...named, ...anchorLines(code, focus, width, room - named.length, highlight)];
}

/**
 * A forge anchors a remark only within the diff, so its text may name the real place. That comes first, unless there is
 * evidence or a change at the anchor to see. A named line that has changed goes before the others.
 */
function namedLines(pane: Pane, { anchor, evidence, named = [] }: Focus): Line[] {
  const { code, width } = pane;
  const { start, end } = rowsAt(code, anchor);
  if (!anchor || evidence || code.rows.slice(start, end + 1).some((row) => row.changed)) return [];
  const outside = named.map((line) => code.rows.findIndex((row) => row.old === line))
    .filter((index) => index !== -1 && (index < start - CONTEXT.least || index > end + CONTEXT.least));
  const index = outside.find((one) => code.rows[one]!.changed) ?? outside[0];
  if (index === undefined) return [];
  const row = code.rows[index]!;
  const present = code.rows.slice(index).filter((one) => one.now).slice(0, NAMED_ROWS);
  const lines = [
    ...row.changed ? cellLines(pane, row, "old").slice(0, 1) : [],
    ...present.flatMap((one) => cellLines(pane, one, "now")),
  ];
  return [
    rule(`the remark names line ${row.old}, ${row.changed ? "which has changed" : "unchanged"}`, width),
    ...lines.slice(0, NAMED_ROWS + Number(row.changed)),
  ];
}

/** The code around the anchor, which `>` marks. It takes about `room` lines, and cuts a longer anchor short. */
function anchorLines(
  code: Code,
  focus: Focus,
  width: number,
  room: number,
  highlight?: Highlighter,
): Line[] {
  const { anchor } = focus;
  const { start, end } = rowsAt(code, anchor);
  // A changed line is shown twice, as it was and as it is.
  const twice = width < SIDE_BY_SIDE_FROM ? code.rows.slice(start, end + 1).filter((row) => row.changed).length : 0;
  const context = Math.max(CONTEXT.least, Math.min(CONTEXT.most, (room - (end - start) - twice - 2) >> 1));
  const most = Math.max(FEWEST_ROWS, room - 1);
  const rows = code.rows.slice(Math.max(0, start - context), end + context + 1);
  const anchored = new Set(anchor ? code.rows.slice(start, end + 1) : []);
  const isSame = rows.length > 0 && rows.every((row) => !row.changed && row.old && row.now);
  const isSplit = !isSame && width >= SIDE_BY_SIDE_FROM;
  const isMarked = (row: CodeRow): boolean => anchored.has(row);
  const pane: Pane = { code, sides: isSplit ? SIDES : ["now"], width, isMarked, markStyle: "bold", highlight };
  const title = isSame || isSplit
    ? heading(pane, isSame ? samenessOf(code) : "")
    : rule(SIDES.map((side) => `${CHANGES[side].sign} ${titleOf(code, side, "")}`).join("  "), width);
  const wanted = focus.evidence ?? focus.now;
  if (rows.length <= most && (!wanted || rows.some((row) => row.now === wanted.start))) {
    const whole = isSplit ? rows.flatMap((row) => rowLines(pane, row)) : unified(code, rows)
      .flatMap(({ side, line }) => cellLines(pane, rows.find((row) => row[side] === line)!, side));
    if (whole.length <= most) return [title, ...whole];
  }
  return shortLines({ ...pane, sides: ["now"] }, focus, rows, most);
}

/** Where the change does not fit, the code as it is now comes first, and what it replaced gets the lines that are left. */
function shortLines(
  given: Pane,
  { now, evidence, named = [] }: Focus,
  around: readonly CodeRow[],
  room: number,
): Line[] {
  const { code, width } = given;
  const wanted = evidence ?? now;
  const isWanted = (row: CodeRow): boolean => !!wanted && row.now! >= wanted.start && row.now! <= wanted.end;
  const standing = code.rows.filter((row) => row.now);
  const isPlaced = standing.some(isWanted);
  const pane = isPlaced ? { ...given, isMarked: isWanted } : given;
  const marked = standing.filter((row) => pane.isMarked(row, "now"));
  // Of a range that does not fit, the changes matter most, then a line that the remark names, and then the last line,
  // where the forge shows the remark. Removed lines are shown by what follows them.
  const isCut = marked.length > room - 2 && !evidence;
  const follows = (row: CodeRow): boolean => row !== marked[0] && code.rows[code.rows.indexOf(row) - 1]!.changed;
  const telling = isCut
    ? marked.find((row) => row.changed || follows(row)) ?? marked.find((row) => named.includes(row.old!))
    : undefined;
  const first = telling ?? marked[0] ??
    code.rows.slice(code.rows.indexOf(around[0]!)).find((row) => row.now) ?? standing.at(-1);
  const from = Math.max(
    0,
    standing.indexOf(first!) - Math.max(1, Math.min(CONTEXT.most, (room - marked.length - 4) >> 1)),
  );
  const removed = around.filter((row) => row.changed && row.old && given.isMarked(row, "old"));
  const old = removed.slice(0, room).flatMap((row) => cellLines(given, row, "old").slice(0, 1));
  const oldRoom = Math.min(old.length, standing.length > 0 ? Math.floor(room / 3) : room - 1);
  // A line of context is cut short, so that it cannot push the marked lines out.
  const linesOf = (rows: readonly CodeRow[]): Line[] =>
    rows.flatMap((row) => cellLines(pane, row, "now").slice(0, pane.isMarked(row, "now") ? undefined : 1));
  const height = room - 1 - oldRoom;
  const present = isCut && !telling
    ? linesOf(marked.slice(-height)).slice(-height)
    : linesOf(standing.slice(from, from + room)).slice(0, height);
  const cited = evidence && isPlaced ? ", > is the evidence" : "";
  const isSame = !around.some((row) => row.changed) && !marked.some((row) => row.changed);
  const sameness = isSame ? samenessOf(code) : "";
  const more = removed.length > oldRoom ? `${counted(removed.length - oldRoom, "more removed line")}, and ` : "";
  return [
    rule(titleOf(code, "now", sameness + cited), width),
    ...present,
    ...oldRoom > 0 ? [rule(titleOf(code, "old", ""), width), ...old.slice(0, oldRoom)] : [],
    [[`  … ${more}the whole file (w)`, "dim"]],
  ];
}

/** Exactly as much of the file as fits, with the cursor near the middle. */
export function pickerLines(
  picker: Picker,
  code: Code,
  width: number,
  height: number,
  highlight?: Highlighter,
): Line[] {
  const { start, end } = pickedLines(picker);
  const isSplit = width >= SIDE_BY_SIDE_FROM && code.rows.some((row) => row.changed);
  const pane: Pane = {
    code,
    sides: isSplit ? SIDES : [picker.side],
    width,
    isMarked: (row, side) => side === picker.side && row[side]! >= start && row[side]! <= end,
    markStyle: "reverse",
    highlight,
  };
  const rows = code.rows.filter((row) => pane.sides.some((side) => row[side]));
  const cursor = Math.max(0, rows.findIndex((row) => row[picker.side] === picker.line));
  const room = Math.max(1, height - 1);
  const above = rows.slice(Math.max(0, cursor - room), cursor).flatMap((row) => rowLines(pane, row));
  const below = rows.slice(cursor, cursor + room).flatMap((row) => rowLines(pane, row));
  return [heading(pane, `: ${code.path}`), ...centred(above, below, room)];
}

function heading(pane: Pane, remark: string): Line {
  return beside(pane.sides.map((side) => rule(titleOf(pane.code, side, remark), cellWidth(pane))));
}

/** What a title adds when none of the shown lines has changed. */
function samenessOf({ rows }: Code): string {
  return rows.some((row) => row.changed) ? ", changed only elsewhere" : ", unchanged";
}

function titleOf(code: Code, side: Side, remark: string): string {
  const { sha, absence } = code[side];
  return `${side === "old" ? "reviewed" : "now"}, ${sha === WORK_TREE ? "with edits not committed" : shortSha(sha)}${
    absence ? `: ${absence}` : remark
  }`;
}

function rowLines(pane: Pane, row: CodeRow): Line[] {
  const cells = pane.sides.map((side) => cellLines(pane, row, side));
  const height = Math.max(...cells.map((cell) => cell.length));
  const blank: Line = [[" ".repeat(cellWidth(pane))]];
  return Array.from({ length: height }, (_, index) => beside(cells.map((cell) => cell[index] ?? blank)));
}

function cellLines(pane: Pane, row: CodeRow, side: Side): Line[] {
  const { code, isMarked, markStyle } = pane;
  const number = row[side];
  if (number === undefined) return [];
  const digits = String(Math.max(code.old.lines.length, code.now.lines.length)).length;
  const marked = isMarked(row, side);
  const sign = row.changed ? CHANGES[side].sign : " ";
  const gutter = `${marked ? ">" : " "}${String(number).padStart(digits)}${sign} `;
  const colour: Style[] = row.changed ? [CHANGES[side].colour] : [];
  const styles = marked ? [...colour, markStyle] : colour;
  const room = Math.max(2, cellWidth(pane) - gutter.length);
  // A minified file is one line.
  const text = code[side].lines[number - 1]!.slice(0, room * (MOST_PIECES + 1));
  const spans: Line = row.changed || styles.includes("reverse")
    ? [[text]]
    : pane.highlight?.(code.path, text) ?? [[text]];
  const pieces = choppedLine(spans, room);
  return [...pieces.slice(0, MOST_PIECES), ...pieces.length > MOST_PIECES ? choppedLine([["…"]], room) : []].map((
    piece,
    index,
  ) => [
    [index === 0 ? gutter : " ".repeat(gutter.length), ...styles.length > 0 ? styles : ["dim" as const]],
    ...piece.map(([part, ...own]): Line[number] => [part, ...own, ...styles]),
  ]);
}

function cellWidth({ sides, width }: Pane): number {
  return sides.length === 1 ? width : Math.floor((width - 3) / 2);
}

function beside(cells: readonly Line[]): Line {
  return cells.flatMap((cell, index): Line => index === 0 ? cell : [[" │ ", "dim"], ...cell]);
}
