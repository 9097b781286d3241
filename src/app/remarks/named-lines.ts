// A remark often stands on one line and speaks of others: "the same holds for lines 193-195 and 203".
import { posix } from "node:path";
import type { LineRange } from "../../core/model/review.ts";
import { blocksOf } from "../../core/model/text/code-blocks.ts";

const MOST = { places: 5, lines: 8 };
const LIST = /(?:\b(?:lines?|applies to):? |#L)(\d{1,6}(?:(?: ?[-–] ?L?|,? and |, )\d{1,6}){0,20})/gi;
const RANGE = /(\d+)(?: ?[-–] ?L?(\d+))?/g;
const FILE_NAME = /[\w-]{1,80}\.(?:[cm]?[jt]sx?|py|rs|go|rb|java|kt|cs|php|sh|md|ya?ml|toml|json|c|cpp|h)\b/g;

/** The start of each place. A sentence that names another file is passed over, since its numbers may count there. */
export function linesNamedIn(text: string, path: string): LineRange[] {
  return blocksOf(text)
    // A bot that nests its fences wrongly has its closing words inside one.
    .flatMap((block) => block.kind === "fence" ? block.text.match(/^Also applies to: .*/gm) ?? [] : block.text)
    .flatMap((prose) => prose.split(/\n|\. /))
    .filter((sentence) => (sentence.match(FILE_NAME) ?? []).every((name) => posix.basename(path).endsWith(name)))
    .flatMap((sentence) => [...sentence.matchAll(LIST)].flatMap(([, list]) => [...list!.matchAll(RANGE)]))
    .map(([, start, end = start]) => ({
      start: Number(start),
      end: Math.min(Number(end), Number(start) + MOST.lines - 1),
    }))
    .filter(({ start }, index, all) => all.findIndex((other) => other.start === start) === index)
    .slice(0, MOST.places);
}
