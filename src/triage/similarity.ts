import { excerptOf } from "../review/excerpt.ts";
import type { LineRange } from "../review/model.ts";
import { suggestionOf } from "../review/suggestion.ts";
import { flatten } from "./lines.ts";
import { areOpposed, type Stance, stancesOf } from "./stances.ts";
import { namesOf, termsOf } from "./terms.ts";

/** What two remarks are compared by. */
export interface Gist {
  /** The reviewer's own words, without markup and boilerplate. */
  said: string;
  terms: ReadonlySet<string>;
  /** The terms of the opening, where a reviewer states the problem. */
  lead: ReadonlySet<string>;
  names: ReadonlySet<string>;
  stances: readonly Stance[];
  suggestion?: string;
}

const MAX_LENGTH = 700;
const LEAD_TERMS = 12;
const NEAR_LINES = 5;

export function gistOf(remark: string): Gist {
  const said = excerptOf(remark, MAX_LENGTH);
  const terms = [...new Set(termsOf(said))];
  const suggestion = suggestionOf(remark);
  return {
    said,
    terms: new Set(terms),
    lead: new Set(terms.slice(0, LEAD_TERMS)),
    names: new Set(namesOf(said)),
    stances: stancesOf(said),
    suggestion: suggestion && flatten(suggestion),
  };
}

/** For remarks on about the same lines. One decision will close both, so doubt means no. */
export function isSameProblem(a: Gist, b: Gist): boolean {
  const shared = sharedCount(a.terms, b.terms);
  if (shared < 3 || areOpposed(a.stances, b.stances)) return false;
  const likeness = cosine(a.terms, b.terms);
  const names = sharedCount(a.names, b.names);
  // One sentence, filled in with another name: a linter's remarks on two neighbours.
  const eachNamesAnother = names < a.names.size && names < b.names.size;
  if (eachNamesAnother && (names === 0 || likeness >= 0.75)) return false;
  return likeness >= 0.4 && cosine(a.lead, b.lead) >= 0.3;
}

/** For remarks on the same lines: whether doing what one asks rules out the other. */
export function areInConflict(a: Gist, b: Gist): boolean {
  if (areOpposed(a.stances, b.stances)) return true;
  const bothSuggest = a.suggestion !== undefined && b.suggestion !== undefined;
  return bothSuggest && a.suggestion !== b.suggestion && cosine(a.terms, b.terms) < 0.2;
}

/** Remarks on a whole file are near only each other. */
export function isNear(a: LineRange | undefined, b: LineRange | undefined, within: number = NEAR_LINES): boolean {
  return a && b ? a.start - within <= b.end && b.start - within <= a.end : a === b;
}

function sharedCount(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return [...a].filter((one) => b.has(one)).length;
}

function cosine(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return sharedCount(a, b) / Math.sqrt(a.size * b.size || 1);
}
