/** The writes that automation can notice. Thread replies are drafted in silence, so they count as their one `submit`. */
export const WRITE_KINDS = [
  "push",
  "submit",
  "comment",
  "edit",
  "metadata",
  "react",
  "resolve",
  "reopen",
  "request-review",
  "command",
  "delete",
] as const;

export type WriteKind = (typeof WRITE_KINDS)[number];

export const EFFECTS = ["review", "agent", "merge", "chat", "ci"] as const;

export type Effect = (typeof EFFECTS)[number];

/** Only these can act on a half-published state. `chat` and `ci` are listed, and constrain nothing. */
export function isConsequential(effect: Effect): boolean {
  return effect === "review" || effect === "agent" || effect === "merge";
}

/** One write with its exact payload. */
export interface ProposedWrite {
  kind: WriteKind;
  /** The ledger entry of a write that is a step of its own. Absent for a sample, which stands for any later one. */
  entry?: string;
  /** For `submit`, each thread reply; for `comment`, `edit` and `command`, the one body; for `metadata`, the new value. */
  texts: readonly string[];
  /** For `submit`: the review's own body, which is empty unless general comments ride in it. */
  reviewBody?: string;
  /** For `edit` and `delete`, what kind of comment; for `metadata`, which field. */
  subject?: "thread" | "comment" | "review" | "title" | "description";
  /** For `request-review` and `command`: the id of the bot's profile. */
  bot?: string;
  /** For a `request-review` to a person: their login. */
  reviewer?: string;
  /** Whether it may be sent before the push, after it, or either, which decides whose workflow files apply. */
  heads: readonly string[];
}
