// A verdict about code belongs to the commit at which it was made. This finds what became of that code since.
import { formatPlace, parsePlace, type Place, shortSha } from "../../model/place.ts";
import { followPlace } from "../anchors/follow.ts";
import { isIntact, linesAt, surroundings } from "../anchors/lines.ts";
import { type EvidenceContext, hasCodeChangedSince } from "../evidence/evidence.ts";
import { notPartOf } from "../evidence/named-commits.ts";
import { isPublic } from "../replies/drafting.ts";
import { isTyped, type Item } from "../replies/replies.ts";
import type { Action } from "../schema.ts";
import { claimsChange, type Verdict } from "../verdicts.ts";
import { markStale, withCodeMark } from "./stale-marks.ts";

/** The built-in replies for these verdicts say which commit was checked. */
const NAMING_A_COMMIT: readonly Verdict[] = ["fixed", "superseded", "incorrect", "confirmed"];

/** The action as it stands at the final commit: stale, in need of a second look, or as it was. */
export function againstNewerCode(action: Action, item: Item, index: number, subject: EvidenceContext): Action {
  const { facts, finalSha } = subject;
  const sha = action.given?.sha;
  if (!sha || sha === finalSha) return action;
  const place = placeAt(sha, action, subject);
  const change = place && changeOf(place, sha, subject);
  const decided = `this was decided at ${shortSha(sha)}`;
  // guard: a verdict is stale once its lines change
  if (change === "lines") return withCodeMark(action, `${formatPlace(place!)} has changed since ${decided}`);
  // A fix often stands beside the commented lines, as a guard above them does.
  if (change === "nearby" && action.verdict === "confirmed") {
    return withCodeMark(action, `lines next to ${formatPlace(place!)} have changed since ${decided}`);
  }
  // If the remark has no lines in that commit, any change to its file may be the fix.
  if (change === "file" && !place!.lines && action.verdict === "confirmed") {
    return withCodeMark(action, `${place!.path} has changed since ${decided}`);
  }
  if (isFixAtReviewedCommit(action, subject.observation)) {
    return withCodeMark(action, `${decided}, the commit that was reviewed, and the code has changed since`);
  }
  if (!action.stale && namesCommit(sha, action, item) && facts.ancestry(sha, finalSha) !== "ancestor") {
    return markStale(action, "commit", `${decided}, which ${notPartOf(facts.ancestry(sha, finalSha), finalSha)}`);
  }
  // An attested fix may be in any file, and in a commit that the plan had not seen when it was decided.
  if (claimsChange(action) && !isProvenFix(action) && !isPublic(item, index) && hasCodeChangedSince(sha, subject)) {
    return withCodeMark(action, `${decided} on your word alone, and the code has changed since`);
  }
  if (change === "unknown") {
    return withCodeMark(action, `${place!.path} cannot be compared with ${shortSha(sha)}, where this was decided`);
  }
  // What a person attests of a fix may be in any file.
  return !action.stale && (change || claimsChange(action)) ? { ...action, second_look: true } : action;
}

/** Such a reply would name, as the fix, the very commit in which the reviewer found the fault. */
export function isFixAtReviewedCommit(action: Action, { reviewed }: EvidenceContext["observation"]): boolean {
  return claimsChange(action) && !isProvenFix(action) && !!reviewed && action.given?.sha === reviewed;
}

/** Checking such evidence at a newer commit checks the whole verdict there. An attestation cannot be checked. */
export function isProvenFix(action: Action): boolean {
  return claimsChange(action) && !!action.evidence?.some((piece) => !("attest" in piece));
}

/** Where the remark's lines stood at `sha`. If they cannot be found there, that is only its file. */
export function placeAt(
  sha: string,
  { id }: Pick<Action, "id">,
  { conversation, observation, facts }: EvidenceContext,
): Place | undefined {
  const at = conversation?.opening.comment.requests?.find((request) => request.id === id)?.at ?? observation.anchor;
  if (!at) return undefined;
  const origin = parsePlace(at);
  // Removed lines are numbered in the base.
  if (conversation?.thread?.side === "old") return { path: origin.path };
  const followed = followPlace(facts, observation.reviewed ?? sha, sha, origin);
  return "place" in followed ? followed.place : { path: origin.path };
}

function changeOf(
  place: Place,
  sha: string,
  { facts, finalSha }: EvidenceContext,
): "lines" | "nearby" | "file" | "unknown" | undefined {
  const [then, now] = [facts.file(sha, place.path), facts.file(finalSha, place.path)];
  if (then.kind === "unreadable" || now.kind === "unreadable") {
    return facts.changedPaths(sha, finalSha)?.includes(place.path) === false ? undefined : "unknown";
  }
  if (then.kind === "missing") return now.kind === "missing" ? undefined : "lines";
  if (now.kind === "text" && now.text === then.text) return undefined;
  const followed = followPlace(facts, sha, finalSha, place);
  if (followed.anchor) return "lines";
  const [before, after] = [linesAt(facts, sha, place.path), linesAt(facts, finalSha, place.path)];
  return place.lines && before.holds && after.holds && !isIntact(before.value, after.value, surroundings(place.lines))
    ? "nearby"
    : "file";
}

function namesCommit(sha: string, { verdict }: Action, item: Item): boolean {
  return !!item.entry.reply?.includes(shortSha(sha)) || (!isTyped(item) && NAMING_A_COMMIT.includes(verdict));
}
