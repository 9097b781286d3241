import { blocksOf } from "./code.ts";

/** The lines that a comment proposes; none for a deletion. Undefined unless it makes exactly one suggestion. */
export function suggestionOf(body: string): string[] | undefined {
  const [only, ...others] = blocksOf(body.replace(/\r\n?/g, "\n")).flatMap((block) =>
    // GitLab puts the range in the info string, as in `suggestion:-1+0`.
    block.kind === "fence" && !block.quoted && /^suggestion(?:$|[\s:])/.test(block.info) ? [block.lines] : []
  );
  if (only === undefined || others.length > 0) return undefined;
  // Copilot writes a deletion as one blank line.
  return only.length === 1 && only[0]?.trim() === "" ? [] : only;
}

export interface Replacement {
  /** The lines that must stand there now, context included. A suggestion has none: it replaces the cited lines. */
  removed?: string[];
  added: string[];
}

/** A line that stands for code left out. */
const ELISION = /^[-+ ]\s*(?:(?:#|\/\/|\/\*|<!--)\s*)?(?:\.\.\.|…)(?![\w([{])/;

/** The one edit that a request proposes: its suggestion, or else its only diff, if that is a single complete hunk. */
export function replacementOf(text: string): Replacement | undefined {
  const added = suggestionOf(text);
  if (added) return { added };
  const [only, ...others] = blocksOf(text.replace(/\r\n?/g, "\n")).flatMap((block) =>
    block.kind === "fence" && !block.quoted && /^(?:diff$|suggestion)/.test(block.info) ? [block] : []
  );
  if (only?.info !== "diff" || others.length > 0) return undefined;
  // A fence among its lines ends the block early, and a body that was cut short never ends it.
  const [opening, closing] = [only.text.split("\n", 1)[0]!, only.text.slice(only.text.lastIndexOf("\n") + 1)];
  if (closing.trimEnd() !== opening.replace(/\s*diff\s*$/, "")) return undefined;
  const lines = only.lines.slice(only.lines[0]?.startsWith("@@") ? 1 : 0).map((line) => line || " ");
  if (lines.some((line) => !/^[-+ ]/.test(line) || /^(?:---|\+\+\+) /.test(line) || ELISION.test(line))) {
    return undefined;
  }
  const without = (sign: string): string[] => lines.filter((line) => line[0] !== sign).map((line) => line.slice(1));
  const replacement = { removed: without("+"), added: without("-") };
  const isPlaced = replacement.removed.some((line) => line.trim());
  return isPlaced && lines.some((line) => line[0] !== " ") ? replacement : undefined;
}
