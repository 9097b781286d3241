// How earlier releases worded a template's answer. A marker holds only a hash of the text, so a reply that is public
// already is recognised by wording it again. These words are never published.
import { inlineCode } from "../../model/text/escape.ts";
import type { Evidence } from "../schema.ts";

/** What differs from today's words, besides that a model's verdict was in the first person. */
export interface FormerWords {
  /** Every fix was said to be in the commit at which it was checked, and was called prepared before any push. */
  namesCheckedCommit?: boolean;
  /** The template for an unpushed fix whose commit is not known. */
  undatedPrepared?: string;
  /** The sentence for a piece of evidence, where it differs. */
  describe?: (piece: Evidence) => string | undefined;
}

export const FORMER_WORDS: readonly FormerWords[] = [
  { undatedPrepared: "Addressed as of {sha}, which is not pushed yet. {evidence}" },
  { namesCheckedCommit: true, describe: withoutLinks },
];

function withoutLinks(piece: Evidence): string | undefined {
  if ("quote" in piece) return `See ${inlineCode(piece.at)}: ${firstLine(piece.quote)}.`;
  return "gone" in piece ? `${firstLine(piece.gone)} is gone from ${inlineCode(piece.from)}.` : undefined;
}

function firstLine(code: string): string {
  const shown = [...code.trim().split("\n", 1)[0]!].slice(0, 120).join("");
  return inlineCode(shown === code.trim() ? shown : `${shown} ...`);
}
