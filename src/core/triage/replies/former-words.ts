// How earlier releases worded a template's answer. A marker holds only a hash of the text, so a reply that is public
// already is recognised by wording it again. These words are never published.
import { inlineCode } from "../../model/text/escape.ts";
import type { Evidence } from "../schema.ts";

/** How one former wording differs from today's. All of them also put a model's verdict in the first person. */
export interface FormerWords {
  /** A fix was said to be in the pull request's head. The plan does not keep that commit, so this guesses it. */
  head?: (checkedAt: string, changedIn: string | undefined) => string;
  /** A reply did not say that it corrects an earlier one. */
  omitsCorrection?: boolean;
  /** The template for an unpushed fix whose commit is not known. */
  undatedPrepared?: string;
  /** The sentence for a piece of evidence, where it differs. */
  describe?: (piece: Evidence) => string | undefined;
}

const FIRST_RELEASE: FormerWords = { omitsCorrection: true, describe: withoutLinks };

export const FORMER_WORDS: readonly FormerWords[] = [
  { undatedPrepared: "Addressed as of {sha}, which is not pushed yet. {evidence}" },
  // Nothing has been pushed since the reply.
  { ...FIRST_RELEASE, head: (checkedAt) => checkedAt },
  // The fixing commit was the head when the reply was posted, and other commits have followed.
  { ...FIRST_RELEASE, head: (checkedAt, changedIn) => changedIn ?? checkedAt },
];

function withoutLinks(piece: Evidence): string | undefined {
  if ("quote" in piece) return `See ${inlineCode(piece.at)}: ${firstLine(piece.quote)}.`;
  return "gone" in piece ? `${firstLine(piece.gone)} is gone from ${inlineCode(piece.from)}.` : undefined;
}

function firstLine(code: string): string {
  const shown = [...code.trim().split("\n", 1)[0]!].slice(0, 120).join("");
  return inlineCode(shown === code.trim() ? shown : `${shown} ...`);
}
