// Puts evidence into the sentences that a reply publishes.
import { parsePlace, type Place, shortSha } from "../../model/place.ts";
import { inert, inlineCode } from "../../model/text/escape.ts";
import { showsSomething } from "../anchors/lines.ts";
import { say, type Templates } from "../replies/texts.ts";
import type { Evidence } from "../schema.ts";
import type { Verdict } from "../verdicts.ts";
import { type Link, linkFor } from "./links.ts";
import { permalink } from "./permalink.ts";

const MAX_QUOTED_LENGTH = 120;

/** Where the cited code can be seen. Without `pullUrl`, nothing is linked. */
export interface Whereabouts {
  pullUrl?: string;
  /** The commit at which a quote is opened, unless `links` has it. */
  quotedIn: string;
  reviewed?: string;
  links?: readonly Link[];
}

/** Evidence of a change contradicts a verdict which says that the code is as it was. */
export function speaksFor(verdict: Verdict, piece: Evidence): boolean {
  const showsChange = "suggestion" in piece || "gone" in piece || "findings" in piece;
  return !showsChange || verdict === "fixed" || verdict === "superseded" || verdict === "answered";
}

export function describeEvidence(
  piece: Evidence,
  { pullUrl, quotedIn, reviewed, links }: Whereabouts,
  templates?: Templates,
): string {
  const link = linkFor(piece, links);
  if ("quote" in piece) {
    const { sha, at } = link ?? { sha: quotedIn, at: piece.at };
    const [place, quote] = [inlineCode(at), quotable(piece.quote)];
    const url = linkTo(pullUrl, sha, parsePlace(at));
    return say("cited", templates, { code: `${url ? `[${place}](${url})` : place}${quote ? `: ${quote}` : ""}` });
  }
  if ("gone" in piece) {
    const [file, quote] = [inlineCode(piece.from), quotable(piece.gone)];
    const lines = link && parsePlace(link.at).lines;
    const url = linkTo(pullUrl, reviewed, { path: piece.from, lines });
    const label = lines
      ? say("lines-as-reviewed", templates, {
        lines: lines.start === lines.end ? lines.start : `${lines.start}-${lines.end}`,
      })
      : say("as-reviewed", templates);
    // The same words may still stand within another line, so this does not say that they are gone from the file.
    return say("removed", templates, {
      code: `${file}${url ? ` ([${label}](${url}))` : ""}${quote ? `: ${quote}` : ""}`,
    });
  }
  if ("suggestion" in piece) return say("suggestion-applied", templates);
  if ("check" in piece) return say("check-passes", templates, { name: inlineCode(piece.check) });
  if ("ran" in piece) {
    return say("passed-locally", templates, { name: inlineCode(piece.ran), sha: shortSha(piece.sha) });
  }
  if ("findings" in piece) return say("not-reported", templates, { name: inlineCode(piece.findings) });
  return piece.attest.trim();
}

/** A path can hold a word that wakes a bot, and an address cannot be defused without breaking it. */
function linkTo(pullUrl: string | undefined, sha: string | undefined, place: Place): string | undefined {
  const url = pullUrl && sha && permalink(pullUrl, sha, place);
  return url && inert(url) === url ? url : undefined;
}

/** Code is quoted whole and unaltered, or not at all: one line of several, or half a line, can say something else. */
function quotable(code: string): string | undefined {
  const line = code.trim();
  const span = inlineCode(line);
  return line.length <= MAX_QUOTED_LENGTH && span.includes(line) && showsSomething(line) ? span : undefined;
}
