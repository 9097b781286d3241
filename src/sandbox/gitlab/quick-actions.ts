import { stored } from "./note.ts";

export interface Command {
  name: string;
  argument: string;
}

const KNOWN = new Set(
  `approve unapprove rebase draft ready target_branch request_review assign_reviewer reviewer unassign_reviewer
  request_changes submit_review merge internal_note close reopen assign unassign label unlabel relabel title lock unlock
  shrug tableflip ship run_pipeline react award todo done subscribe unsubscribe cc milestone spend estimate`.split(
    /\s+/,
  ),
);

/** A block in which commands are text: how it starts, and the test for its last line. */
type Block = (line: string, isInParagraph: boolean) => ((line: string) => boolean) | "one-line" | undefined;

const isBlank = (line: string): boolean => line.trim() === "";

const quoted: Block = (line) => /^>>>\s*$/.test(line) ? (next): boolean => /^>>>\s*$/.test(next) : undefined;

const BLOCKS: Block[] = [
  quoted,
  (line) => {
    const fence = /^ {0,3}(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1];
    return fence ? (next): boolean => new RegExp(`^ {0,3}${fence}${fence[0]}*\\s*$`).test(next) : undefined;
  },
  (line) => {
    if (!/^ {0,3}<!--/.test(line)) return undefined;
    return line.includes("-->") ? "one-line" : (next): boolean => next.includes("-->");
  },
  // An HTML block runs to a blank line, and so does the text that lazily continues a quote or a list item.
  (line) =>
    /^ {0,3}(<\/?(details|summary|div|table|p|ul|ol|h\d)\b|>|([-*+]|1[.)]) +\S)/i.test(line) ? isBlank : undefined,
  (line, isInParagraph) => !isInParagraph && /^ {0,3}<\/?[a-z][^>]*>\s*$/i.test(line) ? isBlank : undefined,
];

const OLDER_BLOCKS: Block[] = [
  quoted,
  (line) => line.startsWith("```") ? (next): boolean => next === "```" : undefined,
  (line) => /^<[^>!/][^>]*>$/.test(line) ? (next): boolean => /^<\/[^>]+>$/.test(next) : undefined,
];

/** Splits a text into its slash commands and what GitLab stores. */
export function extractCommands(text: string, isOlder: boolean): { body: string; commands: Command[] } {
  const whole = stored(text);
  if (!/^\//m.test(whole)) return { body: whole, commands: [] };
  const lines = whole.split("\n");
  const [kept, commands]: [string[], Command[]] = [[], []];
  let ends: ((line: string) => boolean) | undefined;
  let paragraph = "";
  for (const [index, line] of lines.entries()) {
    const opened = ends ??
      (isOlder ? OLDER_BLOCKS : BLOCKS).map((block) => block(line, paragraph !== "")).find(Boolean);
    const [, word = "", argument = ""] = /^\/(\w+)(?: (.*))?$/.exec(line) ?? [];
    const name = word.toLowerCase();
    if (!opened && KNOWN.has(name) && !isInCodeSpan(paragraph, lines.slice(index + 1))) {
      commands.push({ name, argument: argument.trim() });
      if (name === "shrug") kept.push(`${argument} ¯\\＿(ツ)＿/¯`.trim());
    } else kept.push(line);
    paragraph = opened || isBlank(line) ? "" : `${paragraph}${line}\n`;
    if (ends) ends = ends(line) ? undefined : ends;
    else if (typeof opened === "function") ends = opened;
  }
  return { body: stored(kept.join("\n")), commands };
}

function isInCodeSpan(before: string, after: string[]): boolean {
  const end = after.findIndex(isBlank);
  return before.split("`").length % 2 === 0 && after.slice(0, end < 0 ? undefined : end).join().includes("`");
}
