import { blocksOf, mapSpans } from "./code-blocks.ts";
import { ANY_MENTION, BARE_TRIGGER, BOT_COMMAND, CONTROL, MARKER_NAME } from "./live-text.ts";

// Listed by code point: what `\p{...}` matches depends on the runtime's Unicode version.
const INVISIBLE =
  /\u034f|[\xad\u061c\u115f\u1160\u180e\u200b\u200e\u200f\u2060-\u206f\u3164\ufeff\uffa0\ufff9-\ufffb]|[\u{e0000}-\u{e0fff}]/gu;
// Emoji and several scripts need joiners. Beside ASCII they can only hide something.
const STRAY_JOINER = /(?<![^\s!-~])(?:\u200c|\u200d)|(?:\u200c|\u200d)(?![^\s!-~])/g;

/** A fenced block that opens and closes at the left margin, and so is in no list or quote. */
const PLAIN_FENCE = /^(`{3,}(?!`)|~{3,}(?!~))[^\r]*\n\1$/;

const ASCII_FORMS: readonly [RegExp, string][] = [
  [/[‘’‚‛]/g, "'"],
  [/[“”„‟]/g, '"'],
  [/[—―]/g, "--"],
  [/[‐‑‒–−]/g, "-"],
  [/…/g, "..."],
  [/[\xa0\u2009\u202f]/g, " "],
];

const CLOSING_KEYWORD =
  /\b((?:clos|resolv)(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|implement(?:s|ed|ing)?)(?=:?\s{0,9}(?:issues? {1,9})?(?:(?<=[\s:])[\w./-]{1,200}#\d|#\d|GH-\d|https?:\/\/\S{1,300}\/issues\/\d))/gi;

/** Shows control, bidirectional and invisible characters as escapes. Tabs and LF stay. */
export function visible(text: string): string {
  return text.replace(CONTROL, escaped).replace(INVISIBLE, escaped).replace(STRAY_JOINER, escaped);
}

function escaped(character: string): string {
  const hex = character.codePointAt(0)!.toString(16);
  return hex.length > 4 ? `\\u{${hex}}` : `\\u${hex.padStart(4, "0")}`;
}

/**
 * CI runners obey commands in a job's log: `::error::` at the start of a line, `##[error]` or `##vso[` anywhere, and
 * GitLab's section markers. One character of each is shown as an escape, which inside a JSON string changes no value.
 */
export function withoutLogCommands(text: string): string {
  return text.replace(/^([^\S\n]*):(?=:)/gm, "$1\\u003a")
    .replace(/#(?<=##)(?=[a-z]{0,16}\[)|:(?<=section_(?:start|end):)(?=\d)/gi, escaped);
}

/** Turns smart punctuation into ASCII. Code stays byte for byte. */
export function ascii(prose: string): string {
  const text = (part: string): string => ASCII_FORMS.reduce((result, [from, to]) => result.replace(from, to), part);
  return blocksOf(prose)
    .map((block) => block.kind === "fence" ? block.text : mapSpans(block.text, { text, code: (span) => span }))
    .join("\n");
}

/** Makes someone else's words safe to post. Bots do not parse Markdown, so code spans are changed too. */
export function inert(text: string): string {
  // A leading slash is a quick action, and an open fence would swallow our marker. The backslash does not render.
  return defused(text).replace(/^([^\S\n]*)(?=\/[a-z_]|```|~~~)/gim, "$1\\");
}

/** Keeps a model's prose from opening an HTML tag, which could hide text or lead somewhere. Code spans stay. */
export function withoutTags(prose: string): string {
  return outsideCode(prose, (text) => text.replace(/<(?=[\w/?]|!\S)/g, "&lt;"));
}

/** Removes addresses, and breaks up Markdown's links and images. Code spans stay, since nothing in them is a link. */
export function withoutLinks(prose: string): string {
  const unlinked = (text: string): string =>
    text.replace(/(?:[a-z]{0,20}:\/\/|\bwww\.)(?:[^\s)]*[^\s).,;])?/gi, "(link removed)").replace(/\](?=[(:])/g, "] ");
  return outsideCode(prose, unlinked);
}

/**
 * Rewrites all that is not certainly code. If a line leaves a span open, its end depends on Markdown's blocks, so no
 * span counts as code. Fenced blocks are skipped only if all are plain, since one misread fence shifts all later ones.
 */
export function outsideCode(prose: string, rewrite: (text: string) => string): string {
  const isOpen = (line: string): boolean => mapSpans(line, { text: String, code: () => "" }).includes("`");
  const blocks = blocksOf(prose);
  const hasOpenSpan = blocks.some(({ kind, text }) => kind === "prose" && text.split("\n").some(isOpen));
  const rewritten = (text: string): string =>
    hasOpenSpan ? rewrite(text) : mapSpans(text, { text: rewrite, code: String });
  if (blocks.some(({ kind, text }) => kind === "fence" && !PLAIN_FENCE.test(text))) return rewritten(prose);
  return blocks.map(({ kind, text }) => kind === "fence" ? text : rewritten(text)).join("\n");
}

/** One line of inert code, in a span that its content cannot close. */
export function inlineCode(text: string): string {
  const content = defused(text.split(/\r?\n/).map((line) => line.trim()).join(" ").trim()) || " ";
  const longestRun = (content.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const fence = "`".repeat(longestRun + 1);
  const padding = content.startsWith("`") || content.endsWith("`") ? " " : "";
  return fence + padding + content + padding + fence;
}

/** Each change is visible ASCII: a zero-width space would be copied along with the text, and some bots strip it. */
function defused(text: string): string {
  return visible(text.replaceAll("\r\n", "\n"))
    .replaceAll("<!--", "<! --")
    .replace(MARKER_NAME, (name) => `${name.slice(0, -1)} :`)
    .replace(CLOSING_KEYWORD, "$1 (ref)")
    .replace(ANY_MENTION, "(at)")
    .replace(BOT_COMMAND, (command) => `/ ${command.slice(1)}`)
    .replace(BARE_TRIGGER, (words) => /\s/.test(words) ? words.replace(/\s+/g, "-") : words.replace(/^./, "$&-"));
}
