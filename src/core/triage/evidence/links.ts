// Chooses the commit and the lines that each link of a reply opens.
import { canonical } from "../../../lib/canonical.ts";
import { textHash } from "../../model/hash.ts";
import { formatPlace, parsePlace, type Place } from "../../model/place.ts";
import { flatten, linesAt, sliceLines, splitLines } from "../anchors/lines.ts";
import { realign } from "../anchors/realign.ts";
import type { Action, Evidence } from "../schema.ts";
import type { EvidenceContext } from "./evidence.ts";
import { linesOfText } from "./removed-text.ts";

const HASH_LENGTH = 6;

export type Link = NonNullable<Action["links"]>[number];

/** A link is found by its evidence's hash, so it never outlives a hand edit of that evidence. */
export function linkFor(piece: Evidence, links: readonly Link[] = []): Link | undefined {
  return links.find(({ of }) => of === hashOf(piece));
}

/**
 * The links of an action's reply, each recorded with its commit, so that a later commit changes none of them. A link to
 * the cited lines at the fix's own commit needs no record.
 */
export function linksOf(action: Action, headSha: string, context: EvidenceContext): Link[] | undefined {
  const commits = [...commitsToLink(action, headSha, context), context.finalSha];
  const links = (action.evidence ?? []).flatMap((piece): Link[] => {
    const found = "quote" in piece
      ? quotedLines(parsePlace(piece.at), commits, context)
      : "gone" in piece && removedLines(piece.from, piece.gone, context);
    const isPlain = found && "quote" in piece && found.at === piece.at && found.sha === action.changed_in?.sha;
    return found && !isPlain ? [{ of: hashOf(piece), ...found }] : [];
  });
  return links.length > 0 ? links : undefined;
}

/** The commit that the sentence names comes first, unless it is not public: a link to it is dead until the push. */
function commitsToLink({ changed_in, given }: Action, headSha: string, { facts, finalSha }: EvidenceContext): string[] {
  if (changed_in) return changed_in.unpushed ? [headSha, changed_in.sha] : [changed_in.sha, headSha];
  const named = given?.sha ?? finalSha;
  if (named === headSha || named === finalSha) return [headSha];
  if (facts.ancestry(named, headSha) === "ancestor") return [named, headSha];
  return facts.ancestry(named, finalSha) === "ancestor" ? [headSha, named] : [headSha];
}

/** The first of `commits` that has the same lines as the final commit has at a place. */
function quotedLines(
  { path, lines }: Place,
  commits: readonly string[],
  { facts, finalSha }: EvidenceContext,
): Omit<Link, "of"> | undefined {
  for (const sha of commits) {
    if (!lines) return undefined;
    if (sha === finalSha) return { sha, at: formatPlace({ path, lines }) };
    const [final, other] = [linesAt(facts, finalSha, path), linesAt(facts, sha, path)];
    if (!final.holds || !other.holds || lines.end > final.value.length) continue;
    const found = realign(final.value, other.value, lines);
    if (typeof found !== "object") continue;
    if (flatten(sliceLines(other.value, found.lines)) === flatten(sliceLines(final.value, lines))) {
      return { sha, at: formatPlace({ path, lines: found.lines }) };
    }
  }
  return undefined;
}

function removedLines(
  path: string,
  gone: string,
  { facts, observation: { reviewed, anchor = "" } }: EvidenceContext,
): Omit<Link, "of"> | undefined {
  const file = reviewed ? linesAt(facts, reviewed, path) : undefined;
  const lines = file?.holds && linesOfText(flatten(splitLines(gone)), file.value, parsePlace(anchor).lines?.start ?? 1);
  return lines ? { sha: reviewed!, at: formatPlace({ path, lines }) } : undefined;
}

function hashOf(piece: Evidence): string {
  return textHash(canonical(piece)).slice(0, HASH_LENGTH);
}
