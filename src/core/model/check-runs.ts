import { reasonInTitle } from "./bots/notices.ts";
import type { NoticeReason } from "./bots/profile.ts";
import type { Actor, Check, LineRange } from "./review.ts";

export interface Annotation {
  /** Absent for a notice about the run itself. */
  path?: string;
  lines?: LineRange;
  level?: string;
  title?: string;
  message: string;
  details?: string;
  /** Every field as the forge gave it, which is what the fingerprint covers. */
  original: Readonly<Record<string, unknown>>;
}

/** One attempt of a check, a commit status, or a workflow run that has no check to show for itself. */
export interface CheckRun {
  /** The id that the API takes. */
  id: string;
  /** The id that people see. Among attempts of one check, it grows with time. */
  number: string;
  name: string;
  sha: string;
  /** The commit that the forge lists it under, where `sha` has been moved back past commits of the plan. */
  listedAt?: string;
  /** When its likely cause happened, for a run that only its account and time tie to the pull request. */
  causedAt?: number;
  url: string;
  /** The login of the app that reported it. */
  app?: string;
  /** The path of its workflow, or `job:NAME` for a job of a pipeline. */
  workflow?: string;
  /** The id of the workflow run that it is a job of. */
  workflowRun?: string;
  /** Tells unrelated workflows apart where their paths cannot be read. */
  suite?: string;
  /** The event that started its workflow, and who caused that. */
  event?: string;
  actor?: Actor;
  status: Check["status"];
  /** It is a workflow run that is queued as a whole, so the conditions of its jobs may still skip all of it. */
  jobless?: true;
  /** Why it ended without a result of its own. */
  cutShort?: "skipped" | "cancelled";
  /** Present for a commit status, which has this line and no output. */
  statusLine?: string;
  /** Absent and empty differ in the fingerprint. */
  title?: string;
  summary?: string;
  text?: string;
  annotations: Annotation[];
}

/** A must-pass run has to end well, a must-reconcile run only has to end, and a historical one already had. */
export type RunClass = "must-pass" | "must-reconcile" | "historical";

/** Why the run says that it made no review, if it does. */
export function whyDeclined({ statusLine, title }: CheckRun): NoticeReason | undefined {
  return reasonInTitle(statusLine ?? title ?? "");
}

/** Whether it really ran, and ended well. */
export function isAcceptable(run: CheckRun): boolean {
  return (run.status === "passed" || run.status === "neutral") && !run.cutShort && !whyDeclined(run);
}

export function authorOf({ app, name }: CheckRun): Actor {
  return { login: app ?? name, bot: true };
}

export function oldestFirst(runs: readonly CheckRun[]): CheckRun[] {
  return runs.toSorted((a, b) => Number(a.number) - Number(b.number));
}
