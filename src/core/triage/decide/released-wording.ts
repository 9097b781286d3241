// The first release kept a verdict's source in the words of `note`, and the kind of a stale mark in those of `stale`.
// Such wording is read only for an action that lacks the field which has replaced it.
import { type Action, type Evidence, STALE_CODES } from "../schema.ts";
import { isModel } from "../verdicts.ts";

/** Whether the note of a remembered or judged verdict names another verdict than the action now has. */
export function notesAnotherVerdict({ verdict, decided_by, note }: Action): boolean {
  return !!note &&
    !(isModel(decided_by) ? note.endsWith(` ${verdict}.`) : note.includes(` was decided ${verdict},`));
}

/** The action that this one's verdict was copied from. */
export function sourceInNote({ verdict, note = "" }: Action): string | undefined {
  const [, source, copied] = /^(\S+) was decided ([a-z-]+),/.exec(note) ?? [];
  return copied === verdict ? source : undefined;
}

export function codeInStaleMark({ stale }: Action): Action["stale_code"] {
  return STALE_CODES.find((code) => stale?.startsWith(`${code}:`));
}

/** Whether a reply that the first release drafted presents this evidence. */
export function isStatedInDraft(piece: Evidence, reply: string): boolean {
  if ("attest" in piece) return reply.includes(piece.attest.trim());
  if ("at" in piece) return reply.includes(piece.at);
  if ("gone" in piece) return reply.includes(piece.from);
  if ("suggestion" in piece) return reply.includes("The suggestion is applied.");
  if ("ran" in piece) return false;
  return reply.includes("check" in piece ? piece.check : piece.findings);
}
