import { type Message, option, phrase } from "../../../lib/phrase.ts";
import { normalise, trimReply } from "../hash.ts";
import { readMarked } from "../markers/markers.ts";
import { blocksOf, mapSpans } from "./code-blocks.ts";
import { visible } from "./escape.ts";
import { BARE_TRIGGER, BOT_COMMAND, BOT_MENTION, CONTROL, MARKER_NAME, QUICK_ACTION } from "./live-text.ts";
import { findSecrets } from "./secrets.ts";

export interface TextProblem {
  /** From 1, in the text as it was typed. */
  line: number;
  severity: "error" | "warning";
  message: Message;
}

/** A problem at an offset in the text as it would be posted. */
interface Found {
  at: number;
  message: Message;
  severity?: "warning";
}

/** GitHub's limit is 65,536, and the marker needs room. */
const MAX_LENGTH = 64_000;

const REFUSED: readonly [pattern: RegExp, message: (found: string) => string][] = [
  [MARKER_NAME, () => "holds a reply marker, which only apply may write; remove it"],
  [QUICK_ACTION, () => "starts with a slash command, which would be run; put it in backticks or after another word"],
  [BOT_MENTION, (found) => `mentions ${found}, which would wake that bot even from code; drop the @`],
  [BOT_COMMAND, (found) => `holds the bot command ${found}, which is live even in code; reword it`],
  [BARE_TRIGGER, (found) => `holds "${found}", which wakes a review bot even without an @; reword it`],
  [CONTROL, (found) => `holds the control character ${visible(found)}; remove it`],
];

/** The problems of each text, in the order given. No message repeats a secret. */
export async function checkTypedTexts(texts: readonly string[]): Promise<TextProblem[][]> {
  // Trimming can move a command to the start of a line, or turn indented code into a fence. A first line of code is
  // sent with its indent, but a forge may trim that too, so such a text has to be safe in both forms.
  const posted = texts.map(normalise);
  const secrets = (await findSecrets(posted)).map((found) =>
    found.map(({ start, kind }) => ({ at: start, message: `holds what looks like a secret (${kind}); remove it` }))
  );
  return posted.map((text, index) => {
    const typed = texts[index]!;
    const trimmedLines = typed.slice(0, typed.length - typed.trimStart().length).split(/\r\n?|\n/).length - 1;
    const found: Found[] = [
      ...secrets[index]!,
      ...findRefused(text),
      ...findUnclosed(text),
      ...findUnclosedWithIndent(trimReply(typed), text),
      ...findMistakes(text),
    ];
    const problems = new Map<string, TextProblem>();
    let line = trimmedLines + 1;
    let counted = 0;
    for (const { at, message, severity = "error" } of found.sort((a, b) => a.at - b.at)) {
      for (; counted < at; counted++) if (text[counted] === "\n") line++;
      problems.set(`${line} ${message}`, { line, severity, message: phrase`The text ${message}.` });
    }
    return [...problems.values()];
  });
}

function findRefused(text: string): Found[] {
  // guard: a typed quick action is refused
  return REFUSED.flatMap(([pattern, message]) =>
    [...text.matchAll(pattern)].map((match) => ({ at: match.index, message: message(match[0]) }))
  );
}

function findMistakes(text: string): Found[] {
  if (text.length > MAX_LENGTH) {
    return [{ at: MAX_LENGTH, message: `has ${text.length} characters, and the limit is ${MAX_LENGTH}; shorten it` }];
  }
  if (!/^@\S+$/.test(text) || !/[/\\]|\.\w+$/.test(text)) return [];
  const message = phrase`is only a file name, and would be posted as it stands; to post the file's content, use ${
    option("replyFile")
  }`;
  return [{ at: 0, severity: "warning", message }];
}

function findUnclosedWithIndent(indented: string, trimmed: string): Found[] {
  if (indented === trimmed || findUnclosed(trimmed).length > 0) return [];
  // Reading a marker trims the body, so a paragraph in front protects the indent.
  const whole = `Re:\n\n${indented}`;
  return findUnclosed(whole).map(({ at, message }) => ({
    at: Math.max(0, at - whole.length + trimmed.length),
    message,
  }));
}

/** A reply whose marker cannot be read back would be posted again on every run. */
function findUnclosed(text: string): Found[] {
  const blank = (code: string): string => " ".repeat(code.length);
  const blocks = blocksOf(text);
  const prose = blocks
    .map((block) => block.kind === "fence" ? blank(block.text) : mapSpans(block.text, { text: String, code: blank }))
    .join("\n");
  const comment = prose.indexOf("<!--", Math.max(0, text.lastIndexOf("-->") - 1));
  if (comment !== -1) return [{ at: comment, message: "opens an HTML comment that is never closed; add -->" }];

  // The parser that reads markers back has the last word on fences.
  const probe = "<!-- triage-existing-review-comments: comment_id=0 -->";
  if (!/```|~~~/.test(text) || readMarked(`${text}\n\n${probe}`).at(-1)?.markerLine === probe) return [];
  const last = blocks.at(-1);
  const at = text.length - (last?.kind === "fence" ? last.text.length : 0);
  return [{ at, message: "opens a code fence that is never closed; close it" }];
}
