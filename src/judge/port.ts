import type { JudgeQuestion } from "./question.ts";

/** The judge responded. Asking again would cost the same and tell no more, so these outcomes are cached. */
export type Said =
  | { kind: "answer"; text: string }
  /** It declined, or its answer was cut off. */
  | { kind: "unusable"; problem: string };

/** `problem` completes a sentence that starts "The judge", and may go into the plan. `detail` is the judge's own words, and never does. */
export type JudgeOutcome =
  | Said
  | { kind: "failed"; problem: string; detail?: string; retry?: { waitMs?: number } }
  /** No question can succeed: a wrong key, an unknown model, a missing program. */
  | { kind: "misconfigured"; problem: string; detail?: string };

/** What a judge is told besides the question. */
export interface Briefing {
  instructions: string;
  schema: Record<string, unknown>;
}

export interface Judge {
  /** Whether it answers each remark of a question separately. Otherwise one answer covers the whole question. */
  answersEach: boolean;
  /** Tells this judge's cached answers from another's. It holds no key. */
  identity: string;
  /** One attempt, which ends within the timeout and never rejects. */
  ask(question: JudgeQuestion, briefing: Briefing): Promise<JudgeOutcome>;
}

export function timedOut(timeoutMs: number): JudgeOutcome {
  return { kind: "failed", problem: `did not answer within ${timeoutMs / 1000} s` };
}
