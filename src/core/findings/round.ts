import type { Capabilities } from "../model/capabilities.ts";
import type { Conversation, Hunk, Pull } from "../model/review.ts";
import type { Facts } from "../triage/facts.ts";
import type { Item } from "../triage/replies/replies.ts";
import type { Observation } from "../triage/schema.ts";
import type { FindingsReport } from "./model.ts";

/** All that the reports are reconciled with. */
export interface FindingsRound {
  pull: Pull;
  finalSha: string;
  conversations: readonly Conversation[];
  /** Their text is already safe to publish. */
  reports: readonly FindingsReport[];
  hunks: ReadonlyMap<string, readonly Hunk[]>;
  suggestionLines: Capabilities["suggestionLines"];
  /** The most threads that one tool keeps open. */
  cap: number;
  /** The tools whose findings count as fixed once a report lacks them, even in an unchanged file. */
  trustedTools: readonly string[];
  /** For each conversation of the last plan: the commit at which its finding was last reported, if it has one. */
  reportedAt: ReadonlyMap<string, string | undefined>;
  /** The last plan's findings and summaries, if it was of the same commit. */
  earlier: readonly Item[];
  facts: Facts;
  resolvedHere(observation: Observation): boolean;
}
