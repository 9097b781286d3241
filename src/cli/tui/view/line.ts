import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { visible } from "../../../core/model/text/escape.ts";

const STYLES = {
  bold: 1,
  dim: 2,
  reverse: 7,
  red: 31,
  green: 32,
  yellow: 33,
  blue: 34,
  magenta: 35,
  cyan: 36,
} as const;

export type Style = keyof typeof STYLES;
type StyledText = readonly [text: string, ...styles: Style[]];
export type Line = readonly StyledText[];

/** Gives one line of a file its syntax colours. */
export type Highlighter = (path: string, text: string) => Line;

const GRAPHEMES = new Intl.Segmenter();

/** Every span passes through here, so no text can reach the terminal as a command. */
export function paint(line: Line, width: number, colour: boolean): string {
  let room = width;
  return line.map(([text, ...styles]) => {
    const shown = clipped(tame(text), room);
    room -= widthOf(shown);
    return colour && shown && styles.length > 0
      ? `\x1b[${styles.map((style) => STYLES[style]).join(";")}m${shown}\x1b[0m`
      : shown;
  }).join("");
}

/** Measuring by graphemes is slow, and most text has only characters of one column. */
const ONE_COLUMN = /^[ -~─│…▸▏]*$/;

function widthOf(text: string): number {
  return ONE_COLUMN.test(text) ? text.length : stringWidth(text);
}

/** Breaks text between words, and keeps each line's indentation. */
export function wrapped(text: string, width: number): string[] {
  return text.split(/\r?\n/).map(tame).flatMap((line) => {
    if (widthOf(line) <= width) return [line];
    const indent = /^ */.exec(line)![0].slice(0, width / 2);
    return wrapAnsi(line, Math.max(2, width - indent.length), { hard: true }).split("\n").map((part) => indent + part);
  });
}

export function paragraph(text: string, width: number, ...styles: Style[]): Line[] {
  return wrapped(text, width).map((line) => [[line, ...styles]]);
}

/** Breaks one line where the room ends, and keeps every space. */
export function chopped(text: string, width: number): string[] {
  const safe = tame(text);
  if (widthOf(safe) <= width) return [safe];
  if (width > 0 && ONE_COLUMN.test(safe)) return safe.match(new RegExp(`.{1,${width}}`, "g"))!;
  const parts = [""];
  let used = 0;
  for (const { segment } of GRAPHEMES.segment(safe)) {
    const size = widthOf(segment);
    if (used > 0 && used + size > width) [parts[parts.length], used] = ["", 0];
    parts[parts.length - 1] += segment;
    used += size;
  }
  return parts;
}

/** As `chopped`, for text in several styles. Each piece is filled with spaces to the width. */
export function choppedLine(line: Line, width: number): Line[] {
  const spans = line.map(([text, ...styles]) => ({ text: tame(text), styles }));
  let start = 0;
  return chopped(spans.map(({ text }) => text).join(""), width).map((piece): Line => {
    const [from, to] = [start, start += piece.length];
    let offset = 0;
    const parts = spans.map(({ text, styles }): StyledText => {
      const at = (offset += text.length) - text.length;
      return [text.slice(Math.max(0, from - at), Math.max(0, to - at)), ...styles];
    });
    return [...parts, [" ".repeat(Math.max(0, width - widthOf(piece)))]];
  });
}

/** At most `room` lines, with the first line of `below` as near to the middle as the two lists allow. */
export function centred(above: readonly Line[], below: readonly Line[], room: number): Line[] {
  const lead = Math.min(above.length, Math.max((room - 1) >> 1, room - below.length));
  return [...above.slice(above.length - lead), ...below].slice(0, room);
}

/** Exactly as wide as asked. */
export function fitted(text: string, width: number): string {
  return padded(clipped(tame(text), width), width);
}

function padded(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}

/** Puts items on as few lines as they fit, and never breaks one. */
export function flowed(items: readonly Line[], width: number): Line[] {
  const lines: StyledText[][] = [];
  for (const item of items) {
    const last = lines.at(-1);
    if (last && widthOf(tame([...last, ...item].map(([text]) => text).join(""))) + 2 <= width) {
      last.push(["  "], ...item);
    } else lines.push([...item]);
  }
  return lines;
}

export function rule(title: string, width: number): Line {
  const label = clipped(tame(title && `── ${title} `), width);
  return [[label + "─".repeat(width - widthOf(label)), "dim"]];
}

function tame(text: string): string {
  return visible(text).replaceAll("\t", "    ").replaceAll("\n", "↵");
}

function clipped(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  return width < 3 ? "…".slice(0, width) : `${chopped(text, width - 1)[0]}…`;
}
