// The question as it leaves the machine.
import { sha256 } from "../core/model/hash.ts";
import { formatPlace } from "../core/model/place.ts";
import type { LineRange } from "../core/model/review.ts";
import { splitLines } from "../core/triage/anchors/lines.ts";
import { groupBy } from "../lib/collections.ts";
import type { JudgeCase, Source } from "./context.ts";
import { around, difference, numbered, sizeOf } from "./listing.ts";
import { withoutRepeats } from "./repeats.ts";

/** In characters. */
const LARGEST = { wholeFile: 40_000, diff: 6000 };
const MARGIN = { comment: 60, citation: 20, besideDiff: 2 };
const MOST_PATHS = 30;

/** Something that a judge asks to see before it answers. */
export interface Look {
  tool: "read" | "read_reviewed" | "diff" | "search" | "check";
  /** A path, a text to search for, or a check's name. */
  of: string;
  line?: number;
  review?: number;
}

export interface Looked {
  lines: string[];
  /** What is missing from `lines`, and why. */
  note?: string;
}

interface Listing {
  when: Source["when"];
  path: string;
  review?: number;
  commented?: LineRange;
  missing?: true;
  /** Set when `lines` is only a part of the file as it is now. */
  total_lines?: number;
  /** Each line as `NUMBER: TEXT`. */
  lines: string[];
}

/** What has changed since one reviewed commit. */
interface Changes {
  review: number;
  diffs: ({ path: string } & Looked)[];
  other_files?: string[];
}

interface Remark extends Pick<JudgeCase, "claim" | "conversation" | "closing"> {
  remark: string;
  /** Numbers the reviewed commits. A commit's id could end up in a published reason. */
  review?: number;
  was?: string;
  at?: string;
}

export interface JudgeQuestion {
  /** A hash of the rest, because an entry's key can name its reviewer. */
  id: string;
  remarks: Remark[];
  code: Listing[];
  changes: Changes[];
  looked?: (Look & Looked)[];
  looks_left: number;
}

/** The reviewed commits, in the order in which a question numbers them. */
export function reviewsOf(cases: readonly JudgeCase[]): string[] {
  return [...new Set(cases.flatMap(({ reviewed }) => reviewed ?? []))];
}

/** One question for several cases. It holds the words of each, and each file once. */
export function questionFor(
  cases: readonly JudgeCase[],
  answersEach: boolean,
  turn: Pick<JudgeQuestion, "looked" | "looks_left">,
): JudgeQuestion {
  const reviews = reviewsOf(cases);
  const reviewOf = ({ reviewed }: JudgeCase): number | undefined => reviews.indexOf(reviewed ?? "") + 1 || undefined;
  const remarks = cases.map((one, index): Remark => ({
    ...{ remark: `r${index + 1}`, review: reviewOf(one), was: placeOf(one.old), at: placeOf(one.now) },
    ...{ claim: one.claim, conversation: one.conversation, closing: one.closing },
  }));
  const reviewed = cases.flatMap((one): Listing[] => {
    const { old, now } = one;
    // Commands that give one answer have always been sent the reviewed lines, whether or not they have changed.
    if (!old || (answersEach && old.text === now?.text)) return [];
    const margin = answersEach ? MARGIN.besideDiff : MARGIN.comment;
    const lines = around(splitLines(old.text ?? ""), [old.lines], margin);
    return [{ when: "then", path: old.path, review: reviewOf(one), commented: old.lines, lines }];
  });
  const present = groupBy([...cases.flatMap(({ now }) => now ?? []), ...cases.flatMap(({ cited }) => cited)], pathOf);
  const code = [
    ...new Map(reviewed.map((listing) => [JSON.stringify(listing), listing])).values(),
    ...[...present.values()].map((sources) => {
      const own = cases.find(({ now }) => now === sources[0])?.now;
      return { ...presentListing(sources, !!own), commented: answersEach ? undefined : own?.lines };
    }),
  ];
  const once = withoutRepeats();
  const changes = reviews.map((sha, index) => {
    const all = changesOf(cases.filter(({ reviewed }) => reviewed === sha), index + 1);
    return { ...all, diffs: all.diffs.map((diff) => ({ ...diff, lines: once(diff.path, all.review, diff.lines) })) };
  });
  const content = { remarks, code, changes, ...turn };
  return { id: `q-${sha256(JSON.stringify(content)).slice(0, 12)}`, ...content };
}

function presentListing(sources: readonly [Source, ...Source[]], isCommented: boolean): Listing {
  const [{ path, text }] = sources;
  if (text === undefined) return { when: "now", path, missing: true, lines: [] };
  const all = splitLines(text);
  const lines = isCommented && sizeOf(all) <= LARGEST.wholeFile
    ? all.map((line, index) => numbered(line, index + 1))
    : around(all, sources.map((source) => source.lines ?? source.near), isCommented ? MARGIN.comment : MARGIN.citation);
  return { when: "now", path, total_lines: lines.length < all.length ? all.length : undefined, lines };
}

function changesOf(cases: readonly JudgeCase[], review: number): Changes {
  const files = groupBy(cases.filter(({ old, now }) => old && now?.text !== undefined), ({ now }) => now!.path);
  const diffs = [...files].map(([path, same]) => {
    const [old, now] = [same[0].old!, same[0].now!].map(({ text }) => splitLines(text ?? ""));
    return { path, ...difference(old!, now!, same.flatMap((one) => one.old!.lines?.start ?? []), LARGEST.diff) };
  });
  const others = cases[0]!.changed?.filter((path) => !files.has(path));
  const more = others && others.length > MOST_PATHS ? [`and ${others.length - MOST_PATHS} more`] : [];
  return { review, diffs, other_files: others && [...others.slice(0, MOST_PATHS), ...more] };
}

function placeOf(source: Source | undefined): string | undefined {
  return source && formatPlace(source);
}

function pathOf({ path }: Source): string {
  return path;
}
