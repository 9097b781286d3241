// Which other remarks a fix may bear on. Reviewers often report one bug several times, and at different places.
import type { Action } from "../../core/triage/schema.ts";

/** Remarks that only resemble the fixed one are guesses, so one fix raises few of them. */
const MOST_GUESSES = 3;
const KEYWORDS = new Set(
  "const self this that return from import else elif with function async await true false class".split(" "),
);
const COMMENT = /(?:^|\s)(?:#|\/\/|\/\*|\*)\s.*/;

export interface Candidate {
  id: string;
  path?: string;
  action: Pick<Action, "claim" | "group" | "batch">;
}

/** The fixed remark's group, and then the likeliest of the others. `changed` holds the lines that the fix changed. */
export function relatedTo<T extends Candidate>(
  fixed: Candidate,
  changed: readonly string[],
  others: readonly T[],
): T[] {
  const written = namesIn(changed.join("\n"));
  const quoted = quotesIn(fixed.action.claim).filter((quote) => namesIn(quote).some((name) => written.includes(name)));
  const names = new Set([...changed.map((line) => line.replace(COMMENT, "")), ...quoted].flatMap(namesIn));
  const weigh = ({ path, action: { claim, batch } }: T): number => {
    // A single plain word in backticks is too common to tie two files together.
    const quotes = quotesIn(claim).filter((quote) => quoted.includes(quote) && namesIn(quote).length > 1).length;
    if (path !== fixed.path) return 2 * quotes;
    const shared = namesIn(claim).filter((name) => names.has(name));
    const isInBatch = !!batch && batch === fixed.action.batch;
    return 2 * quotes + shared.length + shared.filter((name) => /._|[a-z][A-Z]/.test(name)).length + Number(isInBatch);
  };
  const isInGroup = ({ id, action }: T): boolean => (action.group ?? id) === (fixed.action.group ?? fixed.id);
  const guesses = others.filter((one) => !isInGroup(one) && weigh(one) >= 2).sort((a, b) => weigh(b) - weigh(a));
  return [...others.filter(isInGroup), ...guesses.slice(0, MOST_GUESSES)];
}

function namesIn(text: string): string[] {
  return [...new Set(text.match(/[A-Za-z_]\w{3,}/g))].filter((name) => !KEYWORDS.has(name));
}

function quotesIn(text: string): string[] {
  return [...new Set(text.match(/`[^`]+`/g))];
}
