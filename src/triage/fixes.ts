// Which fixes to make, in what order, and what a suggestion does to a file.
import type { LineRange } from "../review/model.ts";
import { replacementOf, suggestedRange } from "../review/suggestion.ts";
import { isSuggestionApplied } from "./applied-suggestion.ts";
import { type Checked, type Facts, fails, holds } from "./facts.ts";
import { linesAt, occurrences, sliceLines, survivingLines } from "./lines.ts";
import { actionId, type Question } from "./questions.ts";
import type { Item } from "./replies.ts";

const SURFACES = ["code", "tests", "docs"] as const;
const TESTS = /(^|\/)(tests?|__tests__|specs?|e2e)\/|[._-](test|spec)\.\w+$|(^|\/)test_[^/]+$/i;
const DOCS = /(^|\/)docs?\/|\.(mdx?|rst|adoc)$|(^|\/)(README|CHANGELOG)(\.txt)?$/i;

/** The actions that one commit answers: one, or a whole group. */
export type Fix = readonly Question[];

/** Actions that stay as they were. */
export interface Left {
  ids: string[];
  reason: string;
  details?: string[];
}

export interface Replacement {
  /** The action whose suggestion this is. */
  id: string;
  path: string;
  range: LineRange;
  old: string[];
  lines: string[];
}

export type Method = { by: "suggestion"; replacement: Replacement } | { by: "fixer" };

export function idsOf(fix: Fix): string[] {
  return fix.map(({ id }) => id);
}

export function pathOf({ place, origin }: Question): string | undefined {
  return (place ?? origin)?.path;
}

export function surfaceOf(path: string): typeof SURFACES[number] {
  return TESTS.test(path) ? "tests" : DOCS.test(path) ? "docs" : "code";
}

/** Every `confirmed` action, either in a fix or left with the reason. `questions` are of the live conversations. */
export function chooseFixes(items: readonly Item[], questions: readonly Question[]): { fixes: Fix[]; left: Left[] } {
  const byId = new Map(questions.map((question) => [question.id, question]));
  const confirmed = items.filter(({ entry }) => entry.state !== "deleted").flatMap(({ entry: { key, actions } }) =>
    actions.flatMap(({ verdict }, index) => verdict === "confirmed" ? [actionId(key, index, actions.length)] : [])
  );
  const groups = new Map<string, Question[]>();
  const left: Left[] = [];
  for (const id of confirmed) {
    const question = byId.get(id);
    const reason = question ? whyNotNow(question, confirmed) : "it is not a comment that the review has now";
    const group = question?.action.group ?? id;
    if (reason) left.push({ ids: [id], reason });
    else groups.set(group, [...groups.get(group) ?? [], question!]);
  }
  const rank = (fix: Fix): number => SURFACES.indexOf(surfaceOf(pathOf(fix[0]!) ?? ""));
  return { fixes: [...groups.values()].sort((a, b) => rank(a) - rank(b)), left };
}

function whyNotNow({ action, conversation }: Question, confirmed: readonly string[]): string | undefined {
  if (action.stale) return `its verdict is stale (${action.stale})`;
  if (action.seen !== conversation.seen) return "the conversation has changed since it was decided; plan again";
  const rival = action.contradicts?.find((id) => confirmed.includes(id));
  return rival && `it contradicts ${rival}, which is confirmed too`;
}

/** How to make a fix on top of a commit. A group is about one problem, so it takes one suggestion at most. */
export function methodOf(fix: Fix, sha: string, facts: Facts, hasFixer: boolean): Checked<Method> {
  const attempts = fix.map((question) => replacementFor(question, sha, facts));
  for (const path of fix.flatMap((question) => pathOf(question) ?? [])) {
    const file = facts.file(sha, path);
    if (file.kind === "unreadable") return fails(`${path} cannot be read: ${file.reason}`);
  }
  for (const attempt of attempts) if (attempt?.holds) return holds({ by: "suggestion", replacement: attempt.value });
  if (hasFixer) return holds({ by: "fixer" });
  const [problem = "it has no suggestion"] = attempts.flatMap((one) => one && !one.holds ? [one.problem] : []);
  return fails(`${problem}, and your own configuration names no \`fixer\``);
}

function replacementFor(question: Question, sha: string, facts: Facts): Checked<Replacement> | undefined {
  const { id, text, origin, conversation, item: { observation: { reviewed } } } = question;
  const proposed = replacementOf(text);
  if (!proposed) return undefined;
  if (!origin?.lines || !reviewed || conversation.thread?.side === "old") {
    return fails("its suggestion is not anchored to lines of the reviewed commit");
  }
  const [path, lines] = [pathOf(question)!, proposed.added];
  const [before, now] = [linesAt(facts, reviewed, origin.path), linesAt(facts, sha, path)];
  if (!before.holds) return before;
  if (!now.holds) return now;
  const anchor = proposed.removed
    ? locate(proposed.removed, before.value, origin.lines)
    : suggestedRange(text, origin.lines, conversation.thread);
  if (!anchor) return fails("its diff does not match the commented lines");
  // One that only adds lines still matches afterwards.
  if (isSuggestionApplied({ before: before.value, after: now.value, anchor, suggestion: lines })) {
    return fails("its suggestion is applied already");
  }
  const range = follow(before.value, now.value, anchor);
  if (!range) return fails("the lines that its suggestion replaces have changed");
  return holds({ id, path, range, old: sliceLines(now.value, range), lines });
}

/** A diff names its own lines, which have to stand exactly once where the comment does. */
function locate(block: string[], file: string[], commented: LineRange): LineRange | undefined {
  const [only, ...others] = occurrences(file, block).map((at) => ({ start: at + 1, end: at + block.length }))
    .filter(({ start, end }) => start <= commented.end && end >= commented.start);
  return others.length === 0 ? only : undefined;
}

/** Where the lines stand now, if they are all still there, unchanged and together. */
function follow(before: string[], now: string[], { start, end }: LineRange): LineRange | undefined {
  const surviving = survivingLines(before, now);
  const first = surviving?.get(start - 1);
  if (!surviving || first === undefined) return undefined;
  const isInStep = (index: number): boolean => surviving.get(index) === first + index - (start - 1);
  const block = sliceLines(before, { start, end });
  if (end < start || end > before.length || !block.every((_, offset) => isInStep(start - 1 + offset))) return undefined;
  // A diff may pair a line with its twin elsewhere, so lines that repeat need a neighbour too.
  const isUnique = [before, now].every((lines) => occurrences(lines, block).length === 1);
  return isUnique || isInStep(start - 2) || isInStep(end) ? { start: first + 1, end: first + block.length } : undefined;
}

/** Keeps the line endings, a byte order mark, and a missing break at the end. */
export function replaceLines(text: string, { range, lines }: Pick<Replacement, "range" | "lines">): string {
  const mark = text.startsWith("\ufeff") ? "\ufeff" : "";
  const old = text.slice(mark.length).match(/[^\n]*\n|[^\n]+/g) ?? [];
  const endingOf = (line = ""): string | undefined => /\r?\n$/.exec(line)?.[0];
  const ending = endingOf(old[range.start - 1]) ?? endingOf(old[0]) ?? "\n";
  const last = endingOf(old[range.end - 1]) ?? "";
  const added = lines.map((line, index) => line + (index === lines.length - 1 ? last : ending));
  return [mark, ...old.slice(0, range.start - 1), ...added, ...old.slice(range.end)].join("");
}
