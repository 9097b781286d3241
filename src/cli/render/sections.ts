import { isLeft } from "../../core/plan/left.ts";
import type { Plan, Step } from "../../core/plan/schema.ts";
import type { Entry } from "../../core/triage/schema.ts";
import { groupBy } from "../../lib/collections.ts";
import { counted, stepsByEntry } from "./words.ts";

export interface SectionRow {
  entry: Entry;
  steps: Step[];
}

/** In the order in which they are shown. An entry under `open` or `quiet` has nothing to decide and nothing to write. */
const HEADINGS = {
  stale: "Stale: decide again, or keep",
  publishing: "To publish",
  undecided: "Undecided",
  open: "Still open, with nothing to publish",
  quiet: "Nothing to do",
};

export type SectionName = keyof typeof HEADINGS;

const ANCHORS = {
  changed: "changed",
  symbol: "found by name",
  ambiguous: "in several places now",
  lost: "anchor lost",
};

/** The ledger by what each entry asks of the reader, the most pressing first. Empty sections are left out. */
export function sectionsOf(plan: Plan): { name: SectionName; title: string; rows: SectionRow[] }[] {
  const steps = stepsByEntry(plan.steps);
  const sections = groupBy(plan.ledger.map((entry) => ({ entry, steps: steps.get(entry.key) ?? [] })), sectionOf);
  return (Object.keys(HEADINGS) as SectionName[]).flatMap((name) => {
    const rows = sections.get(name);
    return rows ? [{ name, title: `${HEADINGS[name]} (${counted(rows.length, "conversation")})`, rows }] : [];
  });
}

function sectionOf({ entry, steps }: SectionRow): SectionName {
  if (steps.length > 0) return "publishing";
  const left = entry.actions.filter((action) => isLeft(entry, action));
  if (left.length > 0) return left.some((action) => action.stale) ? "stale" : "undecided";
  return isStillOpen(entry) ? "open" : "quiet";
}

/** Only a thread can be closed, so another conversation counts as open while a fix for it is owed. */
export function isStillOpen({ kind, state, actions }: Entry): boolean {
  return state === "open" && (kind === "thread" || actions.some(({ verdict }) => verdict === "confirmed"));
}

export function placeLabel({ at, kind, check, outdated, anchor, state }: Entry): string {
  const marks = [anchor ? ANCHORS[anchor] : outdated && "outdated", state !== "open" && state].filter(Boolean).join(
    ", ",
  );
  return `${at ?? (check ? `check "${check}"` : kind)}${marks ? ` (${marks})` : ""}`;
}
