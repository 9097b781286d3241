// Lays out the answers to a conversation's requests as one comment.
import { groupBy } from "../../../lib/collections.ts";
import { textHash, trimReply } from "../../model/hash.ts";
import { inlineCode } from "../../model/text/escape.ts";
import type { Action, Policy } from "../schema.ts";
import { quoteClaim } from "./templates.ts";
import { isEnglish, say } from "./texts.ts";

/** More quotes under one answer than this, or more answers in one comment, are folded. */
const MOST_IN_VIEW = 5;

const FOLD_START = /^<details>\n<summary>(?:(?:Answers to )?\d+ points|<span>.*<\/span>)<\/summary>$/;
const LAYOUT_LINE = /^(?:>|> \((?:`.*`|(?:point )?\d+)\)|<\/?details>|<summary>.*<\/summary>)?$/;

type Wording = Pick<Policy, "language" | "templates">;

export interface Point {
  action: Action;
  answer: string;
}

/** Some quoted requests, and the lines below them. `labels` holds the lines that tell requests with one quote apart. */
interface Section {
  indexes: number[];
  labels: string[];
  lines: string[];
}

/** Each answer stands once, below the requests that it answers. `requests` are all those of the conversation. */
export function layOutPoints(points: readonly Point[], requests: readonly Action[], wording: Wording = {}): string {
  const sections = [...groupBy(points, ({ answer }) => answer)].map(([answer, same]) =>
    `${quoteAll(same.map(({ action }) => action), requests, wording)}\n\n${answer}`
  );
  const text = sections.join("\n\n");
  return sections.length > MOST_IN_VIEW ? folded("folded-answers", points.length, text, wording) : text;
}

/** Identifies one answer to the request at `index`, wherever in a comment it stands. */
export function answerKey(index: number, answer: string): string {
  const lines = answer.split("\n").map((line) => line.trim()).filter((line) => !LAYOUT_LINE.test(line));
  return `${index + 1}:${textHash(lines.join("\n"))}`;
}

/** The key of each answer in a comment that `layOutPoints` wrote. */
export function answerKeysIn(text: string, requests: readonly Pick<Action, "claim">[]): string[] {
  return sectionsIn(text, requests).flatMap(({ indexes, lines }) =>
    indexes.map((index) => answerKey(index, lines.join("\n")))
  );
}

/** Reads a comment that a person has reworded: the words above its first quote, and each quoted request's answer. */
export function answersIn(
  text: string,
  requests: readonly Action[],
): { opening: string; answers: Map<number, string> } {
  const [first, ...sections] = sectionsIn(text, requests);
  const answers = new Map<number, string>();
  for (const { indexes, labels, lines } of sections) {
    const meant = indexes.filter((index) => {
      const [quote, label] = quoteApart(requests[index]!, requests, {}).split("\n");
      return !label || labels.includes(`${quote}\n${label}`) || !labels.some((one) => one.startsWith(`${quote}\n`));
    });
    for (const index of new Set(meant.length > 0 ? meant : indexes)) {
      answers.set(index, trimReply(`${answers.get(index) ?? ""}\n\n${trimReply(lines.join("\n"))}`));
    }
  }
  return { opening: trimReply(first!.lines.join("\n")), answers };
}

/** The first section holds what stands above any quote. */
function sectionsIn(text: string, requests: readonly Pick<Action, "claim">[]): Section[] {
  const byQuote = groupBy([...requests.keys()], (index) => quoteOf(requests[index]!));
  const sections: Section[] = [{ indexes: [], labels: [], lines: [] }];
  const lines = withoutFolds(text);
  for (const [at, line] of lines.entries()) {
    const [quoted, last] = [byQuote.get(line), sections.at(-1)!];
    const isAmongQuotes = last.indexes.length > 0 && last.lines.length === 0;
    if (quoted && isAmongQuotes) last.indexes.push(...quoted);
    else if (quoted) sections.push({ indexes: [...quoted], labels: [], lines: [] });
    else if (isAmongQuotes && line.startsWith("> (") && LAYOUT_LINE.test(line)) {
      last.labels.push(`${lines[at - 1]}\n${line.replace(/^> \((?=\d)/, "$&point ")}`);
    } else if (!isAmongQuotes || !/^>?$/.test(line)) last.lines.push(line);
  }
  return sections;
}

/** The lines of a comment without the folds that `layOutPoints` added. A person's own folds stay. */
function withoutFolds(text: string): string[] {
  const lines = text.split("\n");
  const startsFold = (at: number): boolean => FOLD_START.test(`${lines[at]}\n${lines[at + 1]}`);
  const open: boolean[] = [];
  return lines.filter((line, at) => {
    if (/^<details\b/.test(line) && !line.includes("</details>")) open.push(startsFold(at));
    return line === "</details>" ? !open.pop() : !startsFold(at) && !startsFold(at - 1);
  });
}

/** The line that stands for a request in a comment that answers several. */
export function quoteOf(request: Pick<Action, "claim">): string {
  // A reviewer's own tag would end our fold, or hide the answer in a new one.
  return quoteClaim(request).replace(/<(?=\/?(?:details|summary)\b)/gi, "< ");
}

function quoteAll(actions: readonly Action[], requests: readonly Action[], wording: Wording): string {
  const quotes = actions.map((action) => quoteApart(action, requests, wording));
  const text = quotes.join("\n>\n");
  return quotes.length > MOST_IN_VIEW ? folded("folded-points", quotes.length, text, wording) : text;
}

/** Requests with the same words are told apart by their places, or else by their positions in the list. */
function quoteApart(action: Action, requests: readonly Action[], { language }: Wording): string {
  const twins = requests.filter((other) => other !== action && other.claim === action.claim);
  if (twins.length === 0) return quoteOf(action);
  const placeOf = ({ was, at }: Action): string | undefined => was ?? at;
  const place = twins.every((twin) => placeOf(twin) !== placeOf(action)) && placeOf(action);
  const position = `${isEnglish(language) ? "point " : ""}${requests.indexOf(action) + 1}`;
  return `${quoteOf(action)}\n> (${place ? inlineCode(place) : position})`;
}

function folded(name: "folded-answers" | "folded-points", count: number, text: string, { templates }: Wording): string {
  const words = say(name, templates, { count }).replace(/\s*\n\s*/g, " ");
  // The span tells our fold from a person's own, whatever its words are.
  const title = templates?.[name] ? `<span>${words}</span>` : words;
  return `<details>\n<summary>${title}</summary>\n\n${text}\n\n</details>`;
}
