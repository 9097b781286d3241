import type { Ancestry } from "../../model/review.ts";
import { shortSha } from "../../model/place.ts";
import type { Facts } from "../facts.ts";

const NAMED_COMMIT = /(\b(?:in|by|via|at|with|see|commits?)[\s:]+[`[(]*|\/commits?\/)?\b([0-9a-f]{7,40})\b/gi;
/** A link to code shows where it stood, as at the reviewed commit, and does not name a fix. */
const LINK_TO_CODE = /\]\(https?:\/\/[^\s()]*\/blob\/[0-9a-f]{40}\/[^\s()]*\)/g;

/** What can truly be said of a commit that was not found to be an ancestor of the final one. */
export function notPartOf(ancestry: Ancestry, finalSha: string): string {
  return `${ancestry === "undetermined" ? "cannot be shown to be" : "is not"} part of ${shortSha(finalSha)}`;
}

/** The commit that a reply names, unless it names none or several. */
export function onlyCommitIn(reply: string): string | undefined {
  const words = [...reply.replace(LINK_TO_CODE, "]").matchAll(NAMED_COMMIT)].map(([, , word]) => word!.toLowerCase());
  return new Set(words.map(shortSha)).size === 1 ? words[0] : undefined;
}

/** Why a reply may not stand: it names, as the fix, a commit that the final one does not contain. */
export function whyCommitIsMissing(reply: string, finalSha: string, facts: Facts): string | undefined {
  for (const [, lead, word = ""] of reply.replace(LINK_TO_CODE, "]").matchAll(NAMED_COMMIT)) {
    const commit = word.toLowerCase();
    // "in 1000000 rows" and "with defaced input" name no commit, unless the repository has one by that name.
    const unmistakable = /\d/.test(commit) && /[a-f]/.test(commit);
    if (finalSha.startsWith(commit) || (!lead && !unmistakable)) continue;
    const ancestry = facts.ancestry(commit, finalSha);
    if (ancestry === "not-ancestor" || (ancestry !== "ancestor" && lead && unmistakable)) {
      return `the reply names ${shortSha(commit)}, which ${notPartOf(ancestry, finalSha)}`;
    }
  }
  return undefined;
}
