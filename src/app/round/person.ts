import type { Message } from "../../lib/phrase.ts";
import type { ApplyInput } from "../apply/apply.ts";
import type { ApplyResult } from "../apply/schema.ts";
import type { FixOptions, FixReport } from "../fix/fix.ts";
import type { Verified } from "../verify/schema.ts";
import type { LikelyFix } from "./likely-fixes.ts";
import type { Standing } from "./standing.ts";

export type Choice = "publish" | "review" | "refresh" | "leave";

/** What happened, for the front end to show. */
export type Event =
  | { kind: "warnings"; warnings: readonly Message[] }
  | { kind: "next-round" }
  | { kind: "plan-committed"; file: string }
  | { kind: "fixed"; file: string; report: FixReport }
  | { kind: "applied"; file: string; report: ApplyResult }
  | { kind: "verified"; verification: Verified };

export interface CommitOffer {
  paths: readonly string[];
  /** New files, which the commit leaves out. */
  untracked: readonly string[];
  subject: string;
}

/** Whoever starts a round. Without a `person`, nothing is decided, fixed or asked. */
export interface Attendant {
  tell(event: Event): void;
  onPreview?: ApplyInput["onPreview"];
  /** Runs work that has to tidy up after an interruption, with the signal that says so. */
  interruptibly?<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T>;
  person?: Person;
}

/** The questions of a round. Wherever the answer is "leave", the round ends, and all earlier answers are saved. */
export interface Person {
  /** The commit's subject, or what to do in place of committing. */
  askToCommit(offer: CommitOffer): Promise<{ subject: string } | "no" | "leave">;
  /** `fix` is one of `all`. `text` is the whole remark, if the forge could be read. */
  askIfFixed(
    fix: LikelyFix,
    at: { number: number; all: readonly LikelyFix[]; text?: string },
  ): Promise<"yes" | "no" | "leave">;
  /** "leave" means that the screen was interrupted. */
  review(file: string): Promise<"go-on" | "leave">;
  /** Asked when the round cannot simply go on to publish. `isOnBranch` says that it can see the person's fixes. */
  choose(standing: Standing, choices: readonly Choice[], isOnBranch: boolean): Promise<Choice>;
  askToWait(): Promise<boolean>;
  /** Asked when a step was held, or the plan was refused, because the pull request changed meanwhile. */
  askToPlanAgain(): Promise<boolean>;
  /** The approvals of `apply`. "review" publishes nothing, and goes back to the screen. */
  approve(question: string): Promise<boolean | "review">;
  fixing: Pick<FixOptions, "ask" | "onPreview">;
}
