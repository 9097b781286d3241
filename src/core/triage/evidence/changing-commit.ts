// Finds the commit that made a fix, by following its evidence back from the final commit.
import { parsePlace, type Place } from "../../model/place.ts";
import type { Comparison } from "../../model/review.ts";
import { followPlace, possibleHomes } from "../anchors/follow.ts";
import { flatten, isTelling, likeness, linesAt, sliceLines, splitLines, survivingLines } from "../anchors/lines.ts";
import { isPlanFile } from "../anchors/plan-files.ts";
import { replacementOf } from "../anchors/realign.ts";
import type { Facts } from "../facts.ts";
import type { Evidence } from "../schema.ts";
import { type EvidenceContext, whyNotApplied } from "./evidence.ts";
import { remains } from "./removed-text.ts";

/** Each commit is read once for all the requests of a plan, and a file only at the commits that change it. */
const MOST_COMMITS = 100;
/** Up to this many, all of a commit's files are read to see whether code moved between them. */
const MOST_PATHS = 20;
/** From this likeness on, a line may be an earlier form of another. */
const MIN_LIKENESS = 0.6;

export interface HistoryFacts extends Facts {
  comparison(from: string, to: string): Comparison | undefined;
  commit(sha: string): { parents: string[]; paths: string[] } | undefined;
}

interface Change {
  sha: string;
  parent: string;
  paths: readonly string[];
}

/** A commit `made` a change by itself, or `completed` one that an earlier commit since the review may have begun. */
type Part = "made" | "completed";

type Subject = EvidenceContext & { facts: HistoryFacts };

/** Something that holds of a file at a commit. */
interface Trail {
  path: string;
  /** The same in the parent, or the commit's part if it does not hold there. Undefined if that cannot be told. */
  before(change: Change): Trail | Part | undefined;
}

/** The one commit since the review that made the whole cited change. Undefined unless that is certain. */
export function changingCommit(evidence: readonly Evidence[], context: Subject): string | undefined {
  const found = lastChange(evidence, context);
  return found?.isWhole ? found.sha : undefined;
}

/** The commit that gave the cited change its final form. The fix itself may be older. */
export function completingCommit(evidence: readonly Evidence[], context: Subject): string | undefined {
  return lastChange(evidence, context)?.sha;
}

function lastChange(evidence: readonly Evidence[], context: Subject): { sha: string; isWhole: boolean } | undefined {
  const { facts, finalSha, observation: { reviewed } } = context;
  if (!reviewed) return undefined;
  const trails = evidence.flatMap((piece) => trailsOf(piece, reviewed, context));
  if (trails.length === 0) return undefined;
  const since = new Set(facts.comparison(reviewed, finalSha)?.commits?.map(({ sha }) => sha));
  const ends = trails.map((trail) => trail && follow(trail, finalSha, since, facts));
  const sha = ends[0]?.sha;
  if (!sha || ends.some((end) => end?.sha !== sha)) return undefined;
  // If the remark's lines changed again later, the fix may have been broken or partial until then.
  if (sha !== finalSha && remarkAt(sha, context) !== remarkAt(finalSha, context)) return undefined;
  // If an earlier commit since the review had replaced the remark's lines, that one may have been the fix.
  const parent = facts.commit(sha)!.parents[0]!;
  const isFirst = !since.has(parent) || remarkAt(parent, context) === remarkAt(reviewed, context);
  return { sha, isWhole: isFirst && ends.every((end) => end?.part === "made") };
}

/** The text of the commented lines at a commit. Undefined if there are none, or they are lost. */
function remarkAt(sha: string, { facts, observation: { anchor = "", reviewed } }: EvidenceContext): string | undefined {
  const origin = parsePlace(anchor);
  const followed = origin.lines && followPlace(facts, reviewed!, sha, origin);
  if (!followed || !("place" in followed)) return undefined;
  const { path, lines } = followed.place;
  const file = linesAt(facts, sha, path);
  return file.holds && lines ? flatten(sliceLines(file.value, lines)) : undefined;
}

function follow(
  trail: Trail,
  sha: string,
  since: ReadonlySet<string>,
  facts: HistoryFacts,
): { sha: string; part: Part } | undefined {
  for (let count = 0; count < MOST_COMMITS && since.has(sha); count++) {
    const { parents = [], paths = [] } = facts.commit(sha) ?? {};
    const earlier = paths.includes(trail.path)
      ? parents.map((parent) => trail.before({ sha, parent, paths }))
      : [trail];
    const index = earlier.findIndex((one) => typeof one !== "string");
    // What no parent of a merge has was put together from both sides, so no single commit made it.
    if (index === -1) return parents.length === 1 ? { sha, part: earlier[0] as Part } : undefined;
    const [next, parent] = [earlier[index] as Trail | undefined, parents[index]];
    if (!next || !parent) return undefined;
    [trail, sha] = [next, parent];
  }
  return undefined;
}

/** None for evidence that shows no change to the code, and an undefined one where the code cannot be read. */
function trailsOf(piece: Evidence, reviewed: string, context: EvidenceContext): (Trail | undefined)[] {
  if ("gone" in piece) return [removalTrail(piece.from, flatten(splitLines(piece.gone)), reviewed, context)];
  if ("suggestion" in piece) return [suggestionTrail(piece.suggestion, context)];
  return "quote" in piece ? newLinesTrails(parsePlace(piece.at), reviewed, context) : [];
}

/** The trail of those lines of a place at the final commit that the reviewed commit lacks. */
function newLinesTrails(place: Place, reviewed: string, context: EvidenceContext): (Trail | undefined)[] {
  const { facts, finalSha, observation: { anchor = "" } } = context;
  const { path, lines = { start: 1, end: 0 } } = place;
  const oldPath = facts.file(reviewed, path).kind === "missing" && anchor ? parsePlace(anchor).path : path;
  const [before, after] = [codeAt(facts, reviewed, oldPath), codeAt(facts, finalSha, path)];
  const surviving = before && after && survivingLines(before, after);
  if (!surviving) return [undefined];
  const kept = new Set(surviving.values());
  const fresh = after.flatMap((line, index) =>
    index + 1 >= lines.start && index < lines.end && !kept.has(index) && /[\p{L}\p{N}]/u.test(line) ? [index] : []
  );
  return fresh.length > 0 ? [linesTrail(path, fresh, before, facts)] : [];
}

/** Follows lines, given by their indexes, as they shift and as their file is renamed. */
function linesTrail(path: string, indexes: readonly number[], reviewed: string[], facts: Facts): Trail {
  const inFile = (oldPath: string, { sha, parent }: Change): Trail | Part | undefined => {
    const [before, after] = [codeAt(facts, parent, oldPath), codeAt(facts, sha, path)];
    const surviving = before && after && survivingLines(before, after);
    if (!surviving) return undefined;
    const earlier = [...surviving].filter(([, now]) => indexes.includes(now)).map(([then]) => then);
    if (earlier.length === indexes.length) return linesTrail(oldPath, earlier, reviewed, facts);
    return earlier.length > 0 || reworks(indexes, reviewed, before, after) ? "completed" : "made";
  };
  return {
    path,
    before(change: Change): ReturnType<Trail["before"]> {
      if (facts.file(change.parent, path).kind !== "missing") return inFile(path, change);
      const found = otherHomes(path, change, facts)?.map((other) => inFile(other, change));
      if (!found) return undefined;
      const sources = found.filter((one) => typeof one !== "string");
      if (sources.length === 0) return found.includes("completed") ? "completed" : "made";
      return sources.length === 1 ? sources[0] : undefined;
    },
  };
}

/** Whether the new lines at `indexes` take the place of, or resemble, lost lines that were written after the review. */
function reworks(indexes: readonly number[], reviewed: string[], before: string[], after: string[]): boolean {
  const [original, surviving] = [new Set(reviewed), survivingLines(before, after)];
  const replaced = indexes.map((index) => replacementOf(after, before, { start: index + 1, end: index + 1 }));
  return before.some((line, at) =>
    !surviving?.has(at) && !original.has(line) && /[\p{L}\p{N}]/u.test(line) &&
    (replaced.some(({ start, end }) => start <= at + 1 && at < end) ||
      indexes.some((index) => likeness(line, after[index]!) >= MIN_LIKENESS))
  );
}

function removalTrail(path: string, text: string, reviewed: string, { facts, finalSha }: EvidenceContext): Trail {
  const holdsText = (sha: string, file: string): boolean | undefined => {
    const [original, lines] = [codeAt(facts, reviewed, path), codeAt(facts, sha, file)];
    return original && lines && remains(text, file === path ? original : [], lines);
  };
  const trail: Trail = {
    path,
    before(change: Change): ReturnType<Trail["before"]> {
      const { sha, parent } = change;
      const wasThere = holdsText(parent, path);
      if (!wasThere) return wasThere === false ? trail : undefined;
      // A commit that only moved the text did not remove it.
      const moved = otherHomes(path, change, facts)?.filter((other) =>
        holdsText(sha, other) && !holdsText(parent, other)
      );
      if (moved?.length !== 0) return undefined;
      // One edited line ends a text of several, though a later commit may have removed the rest.
      const left = (commit: string): string =>
        text.split("\n").filter((line) => isTelling(line) && codeAt(facts, commit, path)?.includes(line)).join("\n");
      return left(sha) === left(finalSha) ? "made" : "completed";
    },
  };
  return trail;
}

/** The files with which a commit may have exchanged the code of `path`. Of a large commit, only the likely ones. */
function otherHomes(path: string, { sha, paths }: Change, facts: Facts): string[] | undefined {
  const others = paths.length > MOST_PATHS ? possibleHomes(path, paths) : paths;
  return others?.filter((other) => other !== path && !isPlanFile(facts, sha, other));
}

function suggestionTrail(id: string, context: EvidenceContext): Trail | undefined {
  const path = context.conversation?.thread?.path;
  if (!path || whyNotApplied(id, context)) return undefined;
  const trail: Trail = {
    path,
    before({ parent }: Change): ReturnType<Trail["before"]> {
      if (!codeAt(context.facts, parent, path)) return undefined;
      return whyNotApplied(id, { ...context, finalSha: parent }) ? "made" : trail;
    },
  };
  return trail;
}

const unindented = new WeakMap<string[], string[]>();

/** A file's lines without their indentation, since reindenting a fix does not make it. A missing file has none. */
function codeAt(facts: Facts, sha: string, path: string): string[] | undefined {
  if (facts.file(sha, path).kind === "missing") return [];
  const lines = linesAt(facts, sha, path);
  if (!lines.holds) return undefined;
  if (!unindented.has(lines.value)) unindented.set(lines.value, lines.value.map((line) => line.trim()));
  return unindented.get(lines.value);
}
