import type { Action, Entry } from "../schema.ts";
import { notesAnotherVerdict } from "./released-wording.ts";

/** A hand edit leaves `decided_by` as it was, so a verdict other than the one that was given is a person's. */
export function deciderOf(action: Action, entry: Entry): Action["decided_by"] {
  if (!action.decided_by && action.verdict === "undecided") return undefined;
  const isAsGiven = action.given ? action.given.verdict === action.verdict : couldBeAsGiven(action, entry);
  return (isAsGiven && action.decided_by) || "person";
}

/**
 * Whether the action looks as its recorded decider would have left it. This is for actions without `given`: those that
 * are `undecided` or `context`, and all those in a plan of the first release.
 */
function couldBeAsGiven(action: Action, entry: Entry): boolean {
  const { verdict, decided_by, note, evidence = [] } = action;
  switch (decided_by) {
    case undefined:
      return false;
    case "person":
      return true;
    case "memory":
      return note ? !notesAnotherVerdict(action) : evidence.length === 0;
    case "configuration":
      return verdict === "declined";
    case "judge":
    case "agent":
      return verdict !== "undecided" && !notesAnotherVerdict(action);
    case "findings":
      return entry.kind !== "thread" || isReportsWord(action);
    case "rule":
      return isRulesWord(action, entry);
  }
}

function isRulesWord({ verdict, note, shelved, evidence = [] }: Action, { kind, state }: Entry): boolean {
  if (verdict === "context") {
    return evidence.length === 0 && (kind !== "thread" || state !== "open" || !!note || !!shelved);
  }
  if (evidence.length !== 1) return false;
  return (verdict === "fixed" && "suggestion" in evidence[0]!) || (verdict === "superseded" && "gone" in evidence[0]!);
}

function isReportsWord({ verdict, reason, note, evidence = [] }: Action): boolean {
  if (verdict === "fixed") return evidence.length === 1 && "findings" in evidence[0]!;
  if (evidence.length > 0 || !(reason || note)) return false;
  return (reason ? ["confirmed", "rejection-disputed"] : ["context", "undecided"]).includes(verdict);
}
