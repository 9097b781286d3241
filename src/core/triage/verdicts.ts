export const VERDICTS = [
  "undecided",
  "context",
  "fixed",
  "superseded",
  "incorrect",
  "rejection-upheld",
  "declined",
  "answered",
  "confirmed",
  "rejection-disputed",
  "uncertain",
] as const;

export type Verdict = (typeof VERDICTS)[number];

/** The verdicts that say something to the reviewer, and so have a reply template. */
export type SpokenVerdict = Exclude<Verdict, "undecided" | "context">;

export const RESOLVE_POLICIES = [
  "verified_settled",
  "accepted_only",
  "rejected_and_agree",
  "incorrect_only",
  "never",
] as const;

export type ResolvePolicy = (typeof RESOLVE_POLICIES)[number];

export const MEANINGS: Readonly<Record<Verdict, string>> = {
  "undecided": "not judged; nothing is written",
  "context": "asks for nothing; no reply unless one is typed",
  "fixed": "right, and fixed at the final commit",
  "superseded": "the code it speaks of is gone",
  "incorrect": "wrong, and we show why",
  "rejection-upheld": "the author refused; we agree",
  "declined": "not done here: pre-existing, out of scope, won't fix",
  "answered": "a question, and our reply answers it",
  "confirmed": "right, and still there",
  "rejection-disputed": "the author refused; we disagree",
  "uncertain": "the reply says what a person should check",
};

export function isSpoken(verdict: Verdict): verdict is SpokenVerdict {
  return verdict !== "undecided" && verdict !== "context";
}

/** These assert something about the code, so they are never recorded without evidence. */
export function needsEvidence(verdict: Verdict): boolean {
  return verdict === "fixed" || verdict === "superseded" || isRebuttal(verdict);
}

/** These turn the request down, which the reviewer can accept. */
export function isRefusal(verdict: Verdict): boolean {
  return verdict === "declined" || verdict === "answered" || isRebuttal(verdict);
}

/** Whether the verdict says that the code has changed. A choice may also be `keep` or `accept`. */
export function claimsChange({ verdict }: { verdict: Verdict | "keep" | "accept" }): boolean {
  return verdict === "fixed" || verdict === "superseded";
}

/** These would end the request. `context` resolves nothing, but nobody reads the remark again. */
export function isClosing(verdict: Verdict): boolean {
  return needsEvidence(verdict) || isRefusal(verdict) || verdict === "context";
}

export function earnsReaction(verdict: Verdict): boolean {
  return verdict === "fixed" || verdict === "confirmed";
}

function isRebuttal(verdict: Verdict): boolean {
  return verdict === "incorrect" || verdict === "rejection-upheld";
}

/** These say that the remark needs no change, which stays true for as long as its file does. */
export function isDismissal(verdict: Verdict): boolean {
  return verdict === "declined" || isRebuttal(verdict);
}

/** Why a thread was resolved, in the few terms that a forge records. */
export type Resolution = "addressed" | "invalid" | "wont-fix";

const RESOLUTIONS: Readonly<Partial<Record<Verdict, Resolution>>> = {
  "fixed": "addressed",
  "incorrect": "invalid",
  "declined": "wont-fix",
  "rejection-upheld": "wont-fix",
};

/** Undefined unless one term is true of every request in the thread. */
export function resolutionOf(verdicts: readonly Verdict[]): Resolution | undefined {
  const [first, ...others] = verdicts.filter(isSpoken).map((verdict) => RESOLUTIONS[verdict]);
  return others.every((other) => other === first) ? first : undefined;
}

export type Model = "judge" | "agent";

/** Whether a verdict or a proposal with this author is a model's, which no person has looked at. */
export function isModel(by: string | undefined): by is Model {
  return by === "judge" || by === "agent";
}
