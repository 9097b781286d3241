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
