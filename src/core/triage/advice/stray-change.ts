// Almost any commit touches a long range. A small change in one suggests a fix only if it bears on the remark's words.
import type { Place } from "../../model/place.ts";
import { excerptOf } from "../../model/text/excerpt.ts";
import { followPlace } from "../anchors/follow.ts";
import { linesAt, sliceLines } from "../anchors/lines.ts";
import type { LiveRequest, TriageContext } from "../requests.ts";
import type { Evidence } from "../schema.ts";
import { namesOf, termsOf } from "./tokenize.ts";

const LONG_RANGE = 10;
const SMALL_SHARE = 0.2;

/** Says how little changed at `place` since the commit `sha`, if what `evidence` cites is unrelated to the remark. */
export function whyChangeIsStray(
  evidence: readonly Evidence[],
  { sha, place }: { sha: string; place: Place },
  { text }: LiveRequest,
  { facts, finalSha }: TriageContext,
): string | undefined {
  const followed = followPlace(facts, sha, finalSha, place);
  const now = "place" in followed ? followed.place : { path: place.path };
  const [then, final] = [linesAt(facts, sha, place.path), linesAt(facts, finalSha, now.path)];
  if (!place.lines || !then.holds || !final.holds) return undefined;
  const trimmed = (lines: string[]): string[] => lines.map((line) => line.trim());
  const before = trimmed(sliceLines(then.value, place.lines));
  if (before.length < LONG_RANGE) return undefined;
  const after = trimmed(now.lines ? sliceLines(final.value, now.lines) : final.value);
  const [old, standing] = [new Set(before), new Set(after)];
  const kept = before.filter((line) => standing.has(line));
  const added = now.lines ? after.filter((line) => !old.has(line)).length : 0;
  const changed = Math.max(before.length - kept.length, added);
  if (changed >= before.length * SMALL_SHARE) return undefined;

  const cited = evidence.map((piece) => "quote" in piece ? piece.quote : "gone" in piece ? piece.gone : "").join("\n");
  if (bearsOn(excerptOf(text), cited, kept.join("\n"))) return undefined;
  const amount = changed > 0 ? `only ${changed} of its ${before.length} lines changed` : "little changed at its lines";
  return `${amount}, and that change seems unrelated to the remark`;
}

/** One shared word is chance, unless it is an identifier or the unchanged lines lack it. */
function bearsOn(remark: string, cited: string, unchanged: string): boolean {
  const words = new Set(cited.match(/[\w$]+/g));
  if (namesOf(remark).some((name) => words.has(name))) return true;
  const [asked, usual] = [new Set(termsOf(remark)), new Set(termsOf(unchanged))];
  const shared = [...new Set(termsOf(cited))].filter((term) => asked.has(term));
  return shared.length > 1 || shared.some((term) => !usual.has(term));
}
