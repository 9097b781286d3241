import type { Actor } from "./review.ts";

/** What the forge's own rules say about merging, beyond what `Pull` holds. */
export interface MergeState {
  /** A forge gives one reason at a time. `blocked` is any that has no word here, and `computing` is no answer yet. */
  gate: "open" | "computing" | "behind" | "checks-running" | "blocked";
  /** The forge's own word for the gate. */
  reason: string;
  /** Set where a check that has yet to finish is enough to give that reason. */
  mayBeChecks?: boolean;
  /** `none`: no rule asks for an approval, and the forge reports none. */
  approval: "given" | "required" | "refused" | "none" | "unknown";
  /** Where the forge counts them. */
  approvalsLeft?: number;
  /** Those who were asked for a review and have not given it since. */
  awaited: Actor[];
  /** How many more were asked, such as teams, which most tokens may not name. */
  unnamedAwaited: number;
}
