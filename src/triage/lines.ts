import { diffArrays } from "diff";
import type { LineRange } from "../review/model.ts";
import { type Checked, type Facts, fails, holds } from "./facts.ts";
import { shortSha } from "./place.ts";

// Beyond this the diff turns quadratic, and a file so rewritten has no lines worth following.
const MAX_EDITS = 4000;

export function splitLines(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

export function linesAt(facts: Facts, sha: string, path: string): Checked<string[]> {
  const file = facts.file(sha, path);
  if (file.kind === "text") return holds(splitLines(file.text));
  if (file.kind === "missing") return fails(`${path} does not exist at ${shortSha(sha)}`);
  return fails(`${path} cannot be read at ${shortSha(sha)}: ${file.reason}`);
}

export function sliceLines(lines: readonly string[], range: LineRange): string[] {
  return lines.slice(range.start - 1, range.end);
}

/** Lines as one string without their indentation, so that reindenting code neither loses nor removes it. */
export function flatten(lines: readonly string[]): string {
  return lines.map((line) => line.trim()).join("\n").trim();
}

/** The index of each place where `block` stands in `lines`. */
export function occurrences(lines: readonly string[], block: readonly string[]): number[] {
  const found: number[] = [];
  for (let at = 0; at + block.length <= lines.length; at++) {
    if (block.every((line, offset) => lines[at + offset] === line)) found.push(at);
  }
  return found;
}

/** For each old line that survives, its new index by its old one. Undefined when the two are too unlike. */
export function survivingLines(before: string[], after: string[]): Map<number, number> | undefined {
  const changes = diffArrays(before, after, { maxEditLength: MAX_EDITS });
  if (!changes) return undefined;
  const surviving = new Map<number, number>();
  let [from, to] = [0, 0];
  for (const { added, removed, count } of changes) {
    if (!added && !removed) {
      for (let offset = 0; offset < count; offset++) surviving.set(from + offset, to + offset);
    }
    if (!added) from += count;
    if (!removed) to += count;
  }
  return surviving;
}
