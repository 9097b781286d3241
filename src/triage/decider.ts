import { notesCopyOf } from "./copy-notes.ts";
import type { Action, Entry } from "./schema.ts";

/** A hand edit leaves `decided_by` as it was, so a verdict that its decider could not have given is a person's. */
export function deciderOf(action: Action, entry: Entry): Action["decided_by"] {
  const { verdict, decided_by, note, evidence = [] } = action;
  if (!decided_by) return verdict === "undecided" ? undefined : "person";
  if (decided_by === "memory") {
    return (note ? notesCopyOf(note, verdict) : evidence.length === 0) ? "memory" : "person";
  }
  if (decided_by === "judge") {
    return verdict === "undecided" || (note && !note.endsWith(` ${verdict}.`)) ? "person" : "judge";
  }
  if (decided_by === "findings" && entry.kind === "thread") return isReportsWord(action) ? "findings" : "person";
  if (decided_by !== "rule") return decided_by;
  const isOpenThread = entry.kind === "thread" && entry.state === "open";
  const ruled = verdict === "fixed" ? "suggestion" : verdict === "superseded" ? "gone" : undefined;
  const isRuled = verdict === "context"
    ? evidence.length === 0 && (!isOpenThread || !!note)
    : !!ruled && evidence.length === 1 && ruled in evidence[0]!;
  return isRuled ? "rule" : "person";
}

function isReportsWord({ verdict, reason, note, evidence = [] }: Action): boolean {
  if (verdict === "fixed") return evidence.length === 1 && "findings" in evidence[0]!;
  if (evidence.length > 0 || !(reason || note)) return false;
  return (reason ? ["confirmed", "rejection-disputed"] : ["context", "undecided"]).includes(verdict);
}
