import { diffArrays, diffWordsWithSpace } from "diff";
import { choppedLine, type Line, rule, type Style } from "./line.ts";

/** Comparing more than this word by word is slow, and marks nearly everything. */
const MOST_WORD_EDITS = 200;

/** A suggestion as a diff. Changed words are reversed, or without colours stand in `[- -]` and `{+ +}`, as in git. */
export function suggestionLines(
  old: readonly string[],
  suggested: readonly string[],
  width: number,
  colour: boolean,
): Line[] {
  const parts = diffArrays([...old], [...suggested]);
  const lines = parts.flatMap((part, index): Line[] => {
    if (!part.added && !part.removed) return contextLines(part.value, index > 0, index < parts.length - 1);
    const [before, after] = part.removed ? [part, parts[index + 1]] : [parts[index - 1], part];
    const words = before?.removed && after?.added
      ? diffWordsWithSpace(before.value.join("\n"), after.value.join("\n"), { maxEditLength: MOST_WORD_EDITS })
      : undefined;
    const pieces = words?.filter((word) => part.removed ? !word.added : !word.removed)
      .map(({ value, added, removed }) => ({ value, isMarked: added || removed }));
    return changedLines(pieces ?? [{ value: part.value.join("\n"), isMarked: false }], part.removed, colour);
  });
  return [
    rule(suggested.length > 0 ? "suggestion" : "suggestion: delete these lines", width),
    ...lines.flatMap(([sign, ...text]) =>
      choppedLine(text, width - 2).map((piece, index): Line => [index ? ["  "] : sign!, ...piece])
    ),
  ];
}

/** The code stands above the suggestion, so one line on each side of a change is enough to place it. */
function contextLines(lines: readonly string[], followsChange: boolean, precedesChange: boolean): Line[] {
  const isBetween = followsChange && precedesChange;
  const kept = isBetween && lines.length <= 3
    ? lines
    : [...followsChange ? [lines[0]!] : [], ...isBetween ? ["…"] : [], ...precedesChange ? [lines.at(-1)!] : []];
  return kept.map((line) => [["  "], [line, "dim"]]);
}

function changedLines(
  pieces: readonly { value: string; isMarked: boolean }[],
  isRemoved: boolean,
  colour: boolean,
): Line[] {
  const [sign, style, open, close]: [string, Style, string, string] = isRemoved
    ? ["- ", "red", "[-", "-]"]
    : ["+ ", "green", "{+", "+}"];
  const lines: Line[number][][] = [[[sign, style]]];
  for (const { value, isMarked } of pieces) {
    value.split("\n").forEach((text, index) => {
      if (index > 0) lines.push([[sign, style]]);
      const marked: Line[number] = colour ? [text, style, "reverse"] : [open + text + close];
      lines.at(-1)!.push(isMarked && text.trim() ? marked : [text, style]);
    });
  }
  return lines;
}
