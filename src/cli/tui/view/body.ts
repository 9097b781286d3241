import { BOILERPLATE } from "../../../core/model/bots/known-bots.ts";
import { blocksOf, mapSpans } from "../../../core/model/text/code-blocks.ts";
import { chopped, type Line, paragraph } from "./line.ts";

const DETAILS = /(<\/?details(?:\s[^<>]*)?>)/i;
const CLAIM_START = 24;
const SUMMARY = /<summary>([^]{0,300}?)<\/summary>/i;
const MARKUP =
  /<\/?(?:a|b|blockquote|br|div|em|i|img|p|picture|source|span|strong|sub|sup)(?:[\s/][^<>]*)?>|!\[[^[\]\n]*\]\([^()\s]*\)|\*\*/gi;

/**
 * A comment's body. A person's is whole; a bot's collapsed blocks and small print are folded until asked for.
 * `hasDiff` says that its suggestion is shown elsewhere. A collapsed block whose title is the `claim` is the request
 * itself, so it is open and comes first.
 */
export function bodyLines(
  body: string,
  width: number,
  isFolded: boolean,
  { hasDiff, claim }: { hasDiff?: boolean; claim?: string } = {},
): Line[] {
  const lines: Line[] = [];
  const asked: Line[] = [];
  let isAsked = false;
  const add = (more: readonly Line[]): void => more.forEach((line) => (isAsked ? asked : lines).push(line));
  const titles: string[] = [];
  let depth = 0;
  for (const block of blocksOf(body.replace(/\r\n/g, "\n"))) {
    if (block.kind === "fence") {
      const isSuggestion = /^suggestion\b/.test(block.info);
      if (hasDiff && (isSuggestion || (isFolded && block.info === "diff"))) continue;
      // Some bots collapse the suggestion too, and it is what the reader came for.
      if (depth === 0 || isAsked || isSuggestion) add(fenceLines(block.lines, isSuggestion, width));
    } else if (!isFolded) {
      add(paragraph(block.text, width));
    } else {
      const pieces = block.text.split(DETAILS);
      pieces.forEach((piece, index) => {
        if (index % 2 === 0) {
          if (depth > 0 && !isAsked) return;
          add(paragraph(withoutSmallPrint(isAsked ? piece.replace(SUMMARY, "$1") : piece), width));
        } else if (piece.startsWith("</")) {
          depth = Math.max(0, depth - 1);
          isAsked &&= depth > 0;
        } else if (depth++ === 0) {
          const title = SUMMARY.exec(pieces[index + 1] ?? "")?.[1]?.replace(MARKUP, "").trim();
          isAsked = !!title && !!claim && statesClaim(title, claim);
          if (!isAsked) titles.push(title || "details");
        }
      });
    }
  }
  if (!isFolded) return tightened(lines);
  const folded: Line[] = titles.length > 0 ? [[[`▸ b unfolds: ${titles.join(", ")}`, "dim"]]] : [];
  return [...[...asked, ...lines].filter((line) => !isBlank(line)), ...folded];
}

/** Whether the text holds the start of the claim, whatever its markup and line breaks. */
export function statesClaim(text: string, claim: string): boolean {
  const letters = (words: string): string => words.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const start = letters(claim).slice(0, CLAIM_START);
  return letters(text).includes(start);
}

function fenceLines(code: readonly string[], isSuggestion: boolean, width: number): Line[] {
  const lines = code.flatMap((line) => chopped(line, width - 2));
  if (!isSuggestion) return lines.map((line) => [["  "], [line, "cyan"]]);
  const title = code.join("").trim() ? "Suggestion:" : "Suggestion: delete these lines";
  return [[[title, "bold"]], ...lines.map((line): Line => [[`+ ${line}`, "green"]])];
}

function withoutSmallPrint(prose: string): string {
  const text = (part: string): string =>
    part.replace(/<!--(?:(?!<!--)[^])*?-->/g, "").replace(MARKUP, "").replaceAll("&nbsp;", " ");
  return mapSpans(prose, { text, code: (span) => span }).split("\n").filter((line) => !isBoilerplate(line)).join("\n");
}

function isBoilerplate(line: string): boolean {
  const bare = line.replace(/[_#]/g, "").replace(/^[^\w[]+/, "").trim();
  return bare !== "" && BOILERPLATE.some((pattern) => bare.replace(pattern, "").trim() === "");
}

/** At most one blank line in a row, and none at either end. */
function tightened(lines: readonly Line[]): Line[] {
  const kept = lines.filter((line, index) => !isBlank(line) || !isBlank(lines[index - 1]));
  return isBlank(kept.at(-1)) ? kept.slice(0, -1) : kept;
}

function isBlank(line: Line | undefined): boolean {
  return !line?.some(([text]) => text.trim());
}
