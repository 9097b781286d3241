// Moves the cursor in a file or in results.
import { type Look, type Picker, say, type State } from "../state.ts";

const PAGE = 10;

export const MOVES: Readonly<Record<string, number>> = {
  "j": 1,
  "down": 1,
  "k": -1,
  "up": -1,
  " ": PAGE,
  "page-down": PAGE,
  "page-up": -PAGE,
  "home": -Infinity,
  "end": Infinity,
};

/** `typed` is a line's number, or a range such as `12-15`. */
export function toLine(state: State, picker: Picker, typed: string): State {
  const count = picker.code?.[picker.side].lines.length ?? 0;
  const [start = NaN, end] = /^\d+(?:-\d+)?$/.test(typed) ? typed.split("-").map(Number) : [];
  if (![start, end ?? start].every((line) => line >= 1 && line <= count)) {
    return say(state, "warning", `Type a line from 1 to ${count}, or a range.`);
  }
  return { ...state, mode: { ...picker, line: end ?? start, mark: end && start } };
}

/** Goes to the next line that holds the text in any letter case, and round to the top after the last. */
export function found(state: State, look: Look, sought: string | undefined): State {
  if (!sought) return { ...state, mode: look };
  const [texts, cursor] = look.kind === "pick" ? [look.code?.[look.side].lines ?? [], look.line - 1] : [
    look.lines.map(({ path, text }, index) => path === look.lines[index - 1]?.path ? text : `${path} ${text}`),
    look.cursor,
  ];
  const matches = texts.flatMap((text, index) => text.toLowerCase().includes(sought.toLowerCase()) ? [index] : []);
  const next = matches.find((index) => index > cursor) ?? matches[0];
  if (next === undefined) return say({ ...state, mode: look }, "warning", `No line here holds "${sought}".`);
  const mode = look.kind === "pick"
    ? { ...look, sought, line: next + 1, mark: undefined }
    : { ...look, sought, cursor: next };
  return say({ ...state, mode }, "done", `Match ${matches.indexOf(next) + 1} of ${matches.length}`);
}
