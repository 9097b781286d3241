import type { LineRange } from "../../review/model.ts";
import type { Facts } from "../facts.ts";
import { followPlace } from "../follow.ts";
import { flatten, isTelling, likeness, linesAt, sliceLines, survivingLines } from "../lines.ts";
import type { Place } from "../place.ts";
import { type Gist, gistOf, isNear, isSameProblem } from "../similarity.ts";
import type { Finding } from "./model.ts";

/** One of our threads for a tool. */
export interface Earlier {
  id: string;
  rule?: string;
  fingerprint?: string;
  /** The finding's body as we published it. */
  text: string;
  origin: Place;
  side: "old" | "new";
  reviewedSha?: string;
  open: boolean;
}

/** From thread ids to indexes of findings. What is doubtful is sure of nothing, on either side. */
export interface Matches {
  sure: Map<string, number>;
  doubtful: Map<string, number[]>;
}

interface Remark {
  rule?: string;
  fingerprint?: string;
  side: "old" | "new";
  /** Where it stands at the final commit, as far as that is known. */
  path?: string;
  lines?: LineRange;
  text: string;
  /** The text without its numbers. */
  shape: string;
  gist(): Gist;
  /** The flagged lines, as they were when reported. */
  code?: string;
}

interface Known extends Remark {
  thread: Earlier;
  /** `unknown` when there is no code to follow it by. */
  trail: "intact" | "changed" | "ambiguous" | "lost" | "unknown";
  isFileGone: boolean;
  /** What took the place of its lines and their changed neighbours. */
  gap?: LineRange;
  /** The lines of the final file that were other lines when it was reported. */
  taken?: ReadonlySet<number>;
}

interface Fresh extends Remark {
  index: number;
}

type Where = "on" | "same-code" | "near" | "unknown" | "elsewhere";
type What = "same" | "renumbered" | "reworded" | "renamed" | "related" | "other";
type Pair = { known: Known; fresh: Fresh; rank: number[] };

/** The pairs that are sure, best first. */
const SURE: readonly `${What} ${Where}`[] = [
  "same on",
  "same same-code",
  "renumbered on",
  "renumbered same-code",
  "reworded on",
  "same near",
  "reworded same-code",
  "renumbered near",
  "renamed on",
  "reworded near",
  "same unknown",
  "renumbered unknown",
];
const ALIKE_CODE = 0.75;
/** A text that more findings than this share says nothing about which file a line went to. */
const MAX_NAMESAKES = 100;

/** `earlier` is oldest first. A thread in neither map has lost its finding, and a finding in neither is new. */
export function matchFindings(
  earlier: readonly Earlier[],
  findings: readonly Finding[],
  finalSha: string,
  facts: Facts,
): Matches {
  const allKnown = earlier.map((thread) => toKnown(thread, finalSha, facts));
  const allFresh = findings.map((finding, index): Fresh => ({ ...remarkOf(finding, finding.body), index }));
  const [threads, reported] = [new Set(allKnown), new Set(allFresh)];
  const matches: Matches = { sure: new Map(), doubtful: new Map() };

  function take(pairs: Pair[]): void {
    for (const { known, fresh } of pairs.sort(byRank)) {
      if (!threads.has(known) || !reported.has(fresh)) continue;
      matches.sure.set(known.thread.id, fresh.index);
      threads.delete(known);
      reported.delete(fresh);
    }
  }

  function pairsBy(keyOf: (remark: Remark) => unknown, rankOf: (a: Known, b: Fresh) => number[] | false): Pair[] {
    const groups = groupBy(reported, keyOf);
    return [...threads].flatMap((known) =>
      groups(known).flatMap((fresh) => {
        const rank = rankOf(known, fresh);
        return rank ? [{ known, fresh, rank }] : [];
      })
    );
  }

  // This comes before fingerprints, since one that counts lines or occurrences passes to a neighbour.
  take(
    pairsBy(
      (one) => [kindOf(one), one.side, one.lines, one.text],
      (known, fresh) => known.trail === "intact" && tieBreak(known, fresh),
    ),
  );

  const homes = new Set([...threads].map(({ path }) => path));
  const isAnyAdrift = [...threads].some(isAdrift);
  for (const fresh of reported) {
    if (isAnyAdrift || homes.has(fresh.path)) fresh.code = codeAt(facts, finalSha, fresh);
  }

  const printOf = ({ rule, fingerprint }: Remark): unknown => [rule, fingerprint];
  const [oldPrints, newPrints] = [groupBy(allKnown, printOf), groupBy(allFresh, printOf)];
  const byPrint = [...threads].flatMap((known): Pair[] => {
    const [fresh, other] = newPrints(known);
    if (!known.fingerprint || !fresh || other || oldPrints(known).length > 1) return [];
    const isBorneOut = known.shape === fresh.shape && (known.code === fresh.code);
    return [{ known, fresh, rank: [isBorneOut ? -1 : SURE.indexOf("same near") - 0.5] }];
  });

  const [oldKin, newKin] = [groupBy(threads, kindOf), groupBy(reported, kindOf)];
  const textOf = (remark: Remark): unknown => [kindOf(remark), remark.text];
  const [oldTwins, newTwins] = [groupBy(threads, textOf), groupBy(reported, textOf)];
  const isOnly = (known: Known): boolean => oldKin(known).length === 1 && newKin(known).length === 1;
  const byLikeness = pairsBy(({ path, rule }) => [path, rule], (known, fresh) => {
    const [what, where] = [whatOf(known, fresh), whereOf(known, fresh)];
    // Without the code, order alone cannot tell which of several was fixed.
    const [olds, news] = what === "same" ? [oldTwins, newTwins] : [oldKin, newKin];
    if (known.trail === "unknown" && olds(known).length > news(known).length) return false;
    const tier = SURE.indexOf(`${what} ${where}`);
    if (tier !== -1) return [tier, ...tieBreak(known, fresh)];
    const isLone = what === "same" && isOnly(known) && isSpecific(known) && (!known.rule || isAdrift(known));
    return (isLone || (what === "reworded" && where === "unknown")) && [SURE.length, ...tieBreak(known, fresh)];
  });
  take([...byPrint, ...byLikeness]);

  const away = candidatesAway([...reported]);
  const inFile = groupBy(reported, ({ path }) => path);
  for (const known of threads) {
    const here = inFile(known).filter((fresh) => couldBeSame(known, fresh, isOnly(known)));
    const there = away(known).filter((fresh) => fresh.path !== known.path && couldHaveMoved(known, fresh, facts));
    const indexes = [...new Set([...here, ...there].map(({ index }) => index))].sort((a, b) => a - b);
    if (indexes.length > 0) matches.doubtful.set(known.thread.id, indexes);
  }
  return matches;
}

function remarkOf({ rule, fingerprint, side, path, lines }: Omit<Finding, "body" | "severity">, body: string): Remark {
  const text = body.replace(/\s+/g, " ").trim();
  let gist: Gist | undefined;
  const shape = text.replace(/\b\d+(?:\.\d+)?\b/g, "0");
  return { rule, fingerprint, side, path, lines, text, shape, gist: (): Gist => gist ??= gistOf(body) };
}

function codeAt(facts: Facts, sha: string, { path, lines, side }: Remark): string | undefined {
  const file = path !== undefined && lines && side === "new" && linesAt(facts, sha, path);
  return file && file.holds ? flatten(sliceLines(file.value, lines)) : undefined;
}

function toKnown(thread: Earlier, finalSha: string, facts: Facts): Known {
  const { origin, reviewedSha: from, side, text } = thread;
  const remark = remarkOf({ ...thread, ...origin }, text);
  const file = from === undefined ? undefined : followPlace(facts, from, finalSha, { path: origin.path });
  const home = file && "place" in file ? file.place.path : origin.path;
  const after = linesAt(facts, finalSha, home);
  const { kind } = facts.file(finalSha, home);
  const known: Known = { ...remark, thread, path: home, trail: "unknown", isFileGone: kind === "missing" };
  if (from === undefined) return known;
  const [before, code] = [linesAt(facts, from, origin.path), codeAt(facts, from, remark)];
  if (from === finalSha || (!origin.lines && after.holds)) return { ...known, code, trail: "intact" };
  // The numbers of removed lines belong to the base, which is not at hand.
  if (side === "old" || !before.holds || kind === "unreadable") return known;

  const followed = followPlace(facts, from, finalSha, origin, text);
  const surviving = after.holds && origin.lines && survivingLines(before.value, after.value);
  const isMoved = "place" in followed && followed.place.path !== home;
  const around = surviving && !isMoved && followed.anchor && surroundings(surviving, origin.lines!, before.value);
  const base = { ...known, code, ...around, ...isMoved && { path: followed.place.path, isFileGone: false } };
  if ("place" in followed && followed.anchor !== "symbol") {
    return { ...base, lines: followed.place.lines, trail: followed.anchor ?? "intact" };
  }
  return { ...base, lines: undefined, trail: followed.anchor === "ambiguous" ? "ambiguous" : "lost" };
}

function surroundings(
  surviving: ReadonlyMap<number, number>,
  { start, end }: LineRange,
  before: readonly string[],
): Pick<Known, "gap" | "taken"> {
  const gap = { start: 1, end: Infinity };
  const taken = new Set<number>();
  for (const [was, now] of surviving) {
    if (was >= start - 1 && was < end) continue;
    taken.add(now + 1);
    // A diff pairs up brackets, blank lines and repeated lines by chance.
    const line = before[was]!;
    if (!isTelling(line) || line.trim() === before[start - 1]?.trim()) continue;
    if (was < start) gap.start = now + 2;
    else gap.end = Math.min(gap.end, now);
  }
  return { gap, taken };
}

function whereOf(known: Known, fresh: Fresh): Where {
  const { trail, lines, gap, code } = known;
  if (trail === "unknown" || known.side !== fresh.side) return "unknown";
  if (!fresh.lines || !known.thread.origin.lines) return fresh.lines === known.thread.origin.lines ? "on" : "unknown";
  if (lines && isNear(lines, fresh.lines, 0)) return "on";
  // A model points at a line nearby as readily, while a rule that does so has found something else.
  if (!known.rule && lines && isNear(lines, fresh.lines)) return "near";
  if (trail === "intact" || (trail !== "ambiguous" && known.taken?.has(fresh.lines.start))) return "elsewhere";
  if (code !== undefined && code === fresh.code) return "same-code";
  return gap && fresh.lines.start <= gap.end && fresh.lines.end >= gap.start ? "near" : "elsewhere";
}

function whatOf(known: Known, fresh: Fresh): What {
  if (known.text === fresh.text) return "same";
  if (known.shape === fresh.shape) return "renumbered";
  const [a, b] = [known.gist(), fresh.gist()];
  const [dropped, added] = [lacking(a.names, b.names), lacking(b.names, a.names)];
  if (known.rule && dropped.length > 0 && added.length > 0) {
    // One message about two names is two findings, unless an edit put the one name in the other's place.
    if (known.code === undefined || fresh.code === undefined) return "related";
    const holds = (code: string, names: string[]): boolean =>
      code.split(/[^\w$]+/).some((word) => names.includes(word));
    if (!holds(known.code, dropped) && !holds(fresh.code, added)) return "related";
    return holds(fresh.code, dropped) || holds(known.code, added) ? "other" : "renamed";
  }
  if (isSameProblem(a, b)) return "reworded";
  return known.rule || lacking(a.terms, b.terms).length < a.terms.size || dropped.length < a.names.size
    ? "related"
    : "other";
}

function couldBeSame(known: Known, fresh: Fresh, isOnly: boolean): boolean {
  const where = whereOf(known, fresh);
  if (known.rule && fresh.rule && known.rule !== fresh.rule) return known.text === fresh.text && where === "on";
  const what = whatOf(known, fresh);
  // Nothing was fixed on a line that did not change, and a model can say the same in wholly other words.
  if (what === "other") return !known.rule && where === "on" && known.trail === "intact";
  if (where === "on" || where === "same-code") return true;
  const isFaint = what === "related" && !known.rule && likeness(prose(known), prose(fresh)) < 0.2;
  if (where !== "elsewhere") return !isFaint;
  if (isFaint) return false;
  if (known.trail !== "intact" && codeLikeness(known, fresh) >= ALIKE_CODE) {
    return known.trail === "ambiguous" || !known.taken?.has(fresh.lines?.start ?? 0);
  }
  if (what === "related" || what === "renamed") return !known.rule && isAdrift(known);
  // A rule about a whole file or function flags another line when that grows.
  return isSpecific(known) || (known.trail === "intact" && (isOnly || known.code === fresh.code));
}

/** Findings in any file that a thread which could not be followed might be. */
function candidatesAway(reported: readonly Fresh[]): (known: Known) => Fresh[] {
  const keys = [
    ({ rule, shape }: Remark): unknown => [rule, shape],
    ({ rule, code }: Remark): unknown => [rule, code],
    ({ rule, path }: Remark): unknown => [rule, path?.split("/").at(-1)],
    ({ rule }: Remark): unknown => rule,
  ].map((keyOf) => groupBy(reported, keyOf));
  return (known) => {
    if (!isAdrift(known)) return [];
    const groups = keys.map((group) => group(known));
    return [...new Set(groups.flatMap((group) => group.length > MAX_NAMESAKES ? [] : group))];
  };
}

function couldHaveMoved(known: Known, fresh: Fresh, facts: Facts): boolean {
  const what = whatOf(known, fresh);
  if (what === "other" || (known.trail === "unknown" && !known.isFileGone)) return false;
  const isAlike = what !== "related" && what !== "renamed";
  if (known.code === undefined || fresh.code === undefined) {
    return isAlike || (known.isFileGone && likeness(prose(known), prose(fresh)) >= 0.2);
  }
  // What the other file held all along did not come from here.
  const before = linesAt(facts, known.thread.reviewedSha!, fresh.path!);
  if (before.holds && `\n${flatten(before.value)}\n`.includes(`\n${fresh.code}\n`)) return false;
  return codeLikeness(known, fresh) >= ALIKE_CODE ||
    (isAlike && known.isFileGone && !before.holds && isSpecific(known));
}

function isAdrift({ trail }: Known): boolean {
  return trail !== "intact" && trail !== "changed";
}

/** Whether the text was written for this place, and is not what a rule says everywhere. */
function isSpecific(known: Known): boolean {
  return !known.rule || known.gist().names.size > 0;
}

function tieBreak(known: Known, fresh: Fresh): number[] {
  return [
    known.trail === "intact" ? 0 : 1,
    -codeLikeness(known, fresh),
    known.fingerprint && known.fingerprint === fresh.fingerprint ? 0 : 1,
    known.gap && isNear(known.gap, fresh.lines, 0) ? 0 : 1,
    -likeness(known.text, fresh.text),
    known.thread.open ? 0 : 1,
    known.thread.origin.lines?.start ?? 0,
    fresh.lines?.start ?? 0,
  ];
}

function byRank(a: Pair, b: Pair): number {
  return a.rank.map((value, at) => value - b.rank[at]!).find((difference) => difference !== 0) ?? 0;
}

function codeLikeness(a: Remark, b: Remark): number {
  return a.code === undefined || b.code === undefined ? 0 : a.code === b.code ? 1 : likeness(a.code, b.code);
}

function prose(remark: Remark): string {
  return [...remark.gist().terms].join(" ");
}

function lacking(these: ReadonlySet<string>, those: ReadonlySet<string>): string[] {
  return [...these].filter((one) => !those.has(one));
}

function kindOf({ path, rule, shape }: Remark): unknown {
  return [path, rule, shape];
}

/** Gives those of `remarks` that have the same key as a given one. */
function groupBy<T extends Remark>(remarks: Iterable<T>, keyOf: (remark: Remark) => unknown): (like: Remark) => T[] {
  const groups = new Map<string, T[]>();
  for (const remark of remarks) {
    const key = JSON.stringify([keyOf(remark)]);
    groups.get(key)?.push(remark) ?? groups.set(key, [remark]);
  }
  return (like) => groups.get(JSON.stringify([keyOf(like)])) ?? [];
}
