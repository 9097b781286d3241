// Test decisions, not judgments: the verdicts are dealt out in turn, so that every kind of step is taken.
import type { Plan } from "../../src/plan/schema.ts";
import type { Decision } from "../../src/planning/schema.ts";
import type { PullRequest } from "../../src/sandbox/mod.ts";
import { parsePlace } from "../../src/triage/place.ts";
import type { Entry, Observation } from "../../src/triage/schema.ts";
import { needsEvidence, VERDICTS } from "../../src/triage/verdicts.ts";

const DEALT = VERDICTS.filter((verdict) => verdict !== "undecided");

/** A decision for each entry that is undecided or stale. */
export function dealDecisions({ ledger, snapshot }: Plan, pull: PullRequest): Decision[] {
  const open = ledger.filter(({ actions }) => actions.some(({ verdict, stale }) => verdict === "undecided" || stale));
  return open.map((entry, index): Decision => {
    const verdict = DEALT[index % DEALT.length]!;
    const isTyped = index % 3 === 2 && verdict !== "context";
    const decision = { id: entry.key, verdict, reply: isTyped ? `Test reply ${index}.` : undefined };
    if (!needsEvidence(verdict)) return decision;
    const place = citation(entry, snapshot.find((seen) => seen.entry === entry.key)!, pull, verdict === "fixed");
    return { ...decision, ...place ? { cite: [place] } : { attest: "A test decision." } };
  });
}

/** The line of code at the head that is nearest to the thread. */
function citation({ at }: Entry, { reviewed }: Observation, pull: PullRequest, mustBeNew: boolean): string | undefined {
  if (!at || !reviewed) return undefined;
  const { path, lines } = parsePlace(at);
  const linesAt = (commit: string): string[] =>
    pull.repository.read(commit, path)?.split("\n").map((line) => line.trim()) ?? [];
  const old = new Set(mustBeNew ? linesAt(reviewed) : []);
  const distance = (line: number): number => Math.abs(line - (lines?.end ?? 1));
  const [nearest] = linesAt(pull.head).flatMap((text, index) => /\w/.test(text) && !old.has(text) ? [index + 1] : [])
    .sort((a, b) => distance(a) - distance(b));
  return nearest ? `${path}:${nearest}` : undefined;
}
