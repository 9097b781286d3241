// Which changed lines are worth citing. A comment beside changed code says less than the code does.
import { showsSomething } from "../anchors/lines.ts";

const COMMENT = /^(?:\/\/|\/\*|\*(?:[\s/]|$)|#+(?:\s|$)|<!--|--\s|;;|"""|''')/;

/** In their order: the lines of code if any shows something, or else all that are not blank. */
export function codeFirst<T extends { line: string }>(changed: readonly T[]): T[] {
  const written = changed.filter(({ line }) => line.trim());
  const code = written.filter(({ line }) => !COMMENT.test(line.trim()));
  return code.some(({ line }) => showsSomething(line)) ? code : written;
}
