// What a model has decided or proposed in a plan, and no person has looked at.
import type { Entry } from "../triage/schema.ts";
import { isModel } from "../triage/verdicts.ts";
import { isLeft } from "./left.ts";

/** A person who confirms a model's verdict becomes its decider. */
function isDecidedByModel({ actions }: Entry): boolean {
  return actions.some(({ decided_by }) => isModel(decided_by));
}

/** How many of `steps` close a thread on a model's verdict. */
export function countUnseenClosings(
  ledger: readonly Entry[],
  steps: readonly { do: string; entry?: string }[],
): number {
  const keys = new Set(ledger.filter(isDecidedByModel).map(({ key }) => key));
  return steps.filter((step) => step.do === "resolve" && keys.has(step.entry!)).length;
}

export function countModelProposals(entry: Entry): number {
  return entry.actions.filter((action) => isLeft(entry, action) && isModel(action.proposal?.by)).length;
}
