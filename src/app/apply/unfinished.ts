/** Why a step is unfinished. Each code has the step's status, and what gets the step going again. */
export const UNFINISHED = {
  /** Its conversation or its target is no longer as the plan saw it. */
  "changed": { status: "held", remedy: "plan" },
  /** Someone reopened a thread that this machine resolved. */
  "reopened": { status: "held", remedy: "plan" },
  /** This run undid it, because a comment arrived or another step failed. */
  "taken-back": { status: "held", remedy: "plan" },
  /** A step that has to come first is unfinished, so the remedy is that step's. */
  "waits": { status: "held", remedy: undefined },
  "maybe-reopened": { status: "held", remedy: "resume" },
  "undone": { status: "held", remedy: "resume" },
  "posted-earlier": { status: "held", remedy: "resume" },
  "could-merge": { status: "held", remedy: "allow-merge" },
  "reads-lag": { status: "held", remedy: "apply" },
  "draft-failed": { status: "held", remedy: "apply" },
  "review-running": { status: "held", remedy: "apply" },
  "stopped": { status: "held", remedy: "apply" },
  "refused": { status: "denied", remedy: "permission" },
  /** This run sent it, and it has not shown. */
  "not-seen": { status: "unknown", remedy: "apply" },
  /** An earlier run sent it, and it has not shown. */
  "not-seen-earlier": { status: "unknown", remedy: "resume" },
  /** It went wrong in a way that this run could not put right. */
  "faulty": { status: "unknown", remedy: "apply" },
} as const;

export type UnfinishedCode = keyof typeof UNFINISHED;
export type Remedy = NonNullable<(typeof UNFINISHED)[UnfinishedCode]["remedy"]>;

const MOST_URGENT_FIRST: readonly Remedy[] = ["resume", "allow-merge", "permission", "apply", "plan"];

/** What to do first about these steps. */
export function remedyFor(steps: readonly { code?: UnfinishedCode }[]): Remedy | undefined {
  const codes = steps.flatMap(({ code }) => code ?? []);
  const remedy = MOST_URGENT_FIRST.find((one) => codes.some((code) => UNFINISHED[code].remedy === one));
  return remedy ?? (codes.length > 0 ? "plan" : undefined);
}
