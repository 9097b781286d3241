// What a plan still asks a person to decide. Every command and screen counts it here, so that they all agree.
import type { Action, Entry } from "../triage/schema.ts";

/** A request is left if it has no verdict or a stale one, unless its conversation was deleted. */
export function isLeft({ state }: Pick<Entry, "state">, { verdict, stale }: Action): boolean {
  return state !== "deleted" && (verdict === "undecided" || !!stale);
}

/** Each member of a group or a batch counts, because a shared verdict may not hold for all of them. */
export function countLeft({ ledger }: { ledger: readonly Entry[] }): number {
  return ledger.reduce((count, entry) => count + entry.actions.filter((action) => isLeft(entry, action)).length, 0);
}

/** The remark is agreed with and not yet fixed. For a finding, `confirmed` only means that its thread stands. */
export function awaitsFix({ kind, state }: Entry, { verdict, stale, decided_by }: Action): boolean {
  return verdict === "confirmed" && !stale && state === "open" && kind !== "finding" && decided_by !== "findings";
}
