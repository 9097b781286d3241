import { shortSha } from "../../core/model/place.ts";
import type { Step } from "../../core/plan/schema.ts";
import type { Action, Evidence, Proposal } from "../../core/triage/schema.ts";
import { groupBy, tally } from "../../lib/collections.ts";

const NOUNS: Readonly<Record<Step["do"], [one: string, many?: string]>> = {
  push: ["push", "pushes"],
  metadata: ["title or description change"],
  "request-review": ["review request"],
  command: ["bot command"],
  "run-workflow": ["workflow run"],
  reply: ["reply", "replies"],
  finding: ["new thread"],
  submit: ["review submission"],
  comment: ["general comment"],
  edit: ["edit"],
  react: ["reaction"],
  reopen: ["reopen"],
  resolve: ["resolve"],
};

export function counted(count: number, one: string, many: string = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** As `counted`, but a count of zero is left out. */
export function countedIfAny(count: number, one: string, many?: string): string[] {
  return count > 0 ? [counted(count, one, many)] : [];
}

/** Such as "a, b and c". */
export function joined(parts: readonly string[]): string {
  return [parts.slice(0, -1).join(", "), ...parts.slice(-1)].filter(Boolean).join(" and ");
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Such as "3 replies, 1 review submission, 2 resolves", in the order of the steps. */
export function stepTally(steps: readonly Pick<Step, "do">[]): string {
  return stepCounts(steps).join(", ");
}

export function stepCounts(steps: readonly Pick<Step, "do">[]): string[] {
  return [...tally(steps.map((step) => step.do))].map(([kind, count]) => counted(count, ...NOUNS[kind]));
}

/** Each entry's steps, by its key. */
export function stepsByEntry<S extends Pick<Step, "entry">>(steps: readonly S[]): Map<string, S[]> {
  return groupBy(steps.filter(({ entry }) => entry), ({ entry }) => entry!);
}

export function indent(text: string, prefix: string): string {
  return text.split("\n").map((line) => `${prefix}${line}`.trimEnd()).join("\n");
}

export function verdictLabel({ verdict, decided_by, accepted, shelved }: Action): string {
  const who = accepted && ("comment" in accepted ? `in comment ${accepted.comment}` : `by ${accepted.resolved_by}`);
  return [
    verdict,
    decided_by && decided_by !== "person" && `(by ${decided_by})`,
    who && `(accepted ${who})`,
    shelved && `(${shelved})`,
  ]
    .filter(Boolean).join(" ");
}

export function proposalLabel({ hint }: Proposal): string {
  return hint ? "hint" : "proposal";
}

/** Why a decision may no longer stand. */
export function doubtsAbout({ stale, second_look, given }: Action): string[] {
  if (stale) return [`stale: ${stale}`];
  return second_look ? [`second look: the code has changed since ${given ? shortSha(given.sha) : "the verdict"}`] : [];
}

export function evidenceLabel(piece: Evidence): string {
  const oneLine = (text: string): string => text.replace(/\s*\n\s*/g, " ");
  if ("quote" in piece) return `${piece.at}: ${oneLine(piece.quote)}`;
  if ("gone" in piece) return `gone from ${piece.from}: ${oneLine(piece.gone)}`;
  if ("suggestion" in piece) return "the suggestion is applied";
  if ("check" in piece) return `check "${piece.check}" passed`;
  if ("ran" in piece) return `said to have passed locally: "${piece.ran}" at ${shortSha(piece.sha)}`;
  if ("findings" in piece) return `not in the report of ${piece.findings}`;
  return `attested: ${oneLine(piece.attest)}`;
}

/** A review body may hold fifty actions, so those are counted. */
export function verdictsLabel(actions: readonly Action[]): string {
  const labels = actions.map(verdictLabel);
  return actions.length <= 3
    ? labels.join("; ")
    : [...tally(labels)].map(([label, count]) => `${count} ${label}`).join(", ");
}

export function unseenLabel(count: number): string {
  return `${counted(count, "verdict")} of a model that no person has seen`;
}

/** The one wording of `countLeft`. */
export function leftLabel(count: number): string {
  return count === 0 ? "nothing to decide" : `${counted(count, "request")} to decide`;
}
