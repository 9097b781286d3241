import { nounAt } from "../../core/model/noun.ts";
import type { Plan, Step } from "../../core/plan/schema.ts";
import { describeUnreviewed, unreviewedAt } from "../../core/triage/ledger/reviewed.ts";
import { EXIT } from "../../lib/errors.ts";
import type { Runtime } from "../../lib/runtime.ts";
import type { Session } from "../session/session.ts";
import {
  activeRuns,
  breachesOf,
  declinedReviews,
  failedRuns,
  skippedReplacements,
  uncertainMatches,
} from "./checks.ts";
import { feedbackSince, missingSteps, whyMoved } from "./effects.ts";
import { feedbackDetails } from "./feedback.ts";
import type { Verification } from "./schema.ts";
import { watch } from "./watch.ts";
import { wokenBy } from "./woken.ts";

export const USUAL_TIMEOUT_MS = 180_000;

export interface VerifyOptions {
  /** Three minutes by default. */
  timeoutMs?: number;
  /** The pause between looks, which is never more than 30 seconds. */
  intervalMs?: number;
  /** Runs after each look, and stops the watch if it throws. */
  onLook?(): Promise<void>;
}

/** Watches until the review settles or the time is up, and judges the last look. */
export async function examine(
  session: Session,
  plan: Plan,
  options: VerifyOptions,
  runtime: Runtime,
): Promise<Verification> {
  const { url, final_sha } = plan.target;
  const reader = await session.reader();
  let missing = new Map<Step, string>();
  let unreadRequests: string | undefined;
  const sent = (): Step[] => plan.steps.filter((step) => !missing.has(step));
  const { look, settled, pending, unheard } = await watch(session, plan, {
    timeoutMs: options.timeoutMs ?? USUAL_TIMEOUT_MS,
    intervalMs: options.intervalMs,
    async awaited(look) {
      await options.onLook?.();
      const requests = plan.steps.some((step) => step.do === "request-review") ? await reader.readReviewRequests() : [];
      unreadRequests = Array.isArray(requests) ? undefined : requests.unavailable;
      missing = missingSteps(plan, look, Array.isArray(requests) ? requests : undefined);
      if (whyMoved(plan, look.pull)) return undefined;
      const woken = look.pull.state === "open" ? wokenBy(sent(), plan.triggers.automations) : [];
      return { woken, runs: activeRuns(look.runs, final_sha) };
    },
  }, runtime);

  const moved = whyMoved(plan, look.pull);
  const feedback = feedbackSince(plan, look);
  const breaches = breachesOf(plan, sent(), look);
  const faults = {
    failed: [...failedRuns(look.runs, final_sha), ...skippedReplacements(plan, look.runs)].map(({ name, url }) => ({
      name,
      url,
    })),
    pending,
    missing: [...missing].map(([step, reason]) => ({ do: step.do, entry: step.entry, reason })),
    unreadable: [
      ...look.unreadable ? [`the checks: ${look.unreadable}`] : [],
      ...unreadRequests ? [`the review requests: ${unreadRequests}`] : [],
    ],
    breaches: breaches.certain,
  };
  const unreviewed = unreviewedAt(look.pull.tipSha, [...look.conversations.values()], look.runs);
  const isWhole = Object.values(faults).every((list) => list.length === 0);
  const outcome = moved || feedback.length > 0 ? "plan-again" : isWhole ? "clean" : "incomplete";
  return {
    version: 1,
    url,
    final_sha,
    outcome,
    exit_code: { "clean": EXIT.done, "plan-again": EXIT.stale, "incomplete": EXIT.incomplete }[outcome],
    settled,
    moved,
    feedback: feedback.map(({ sentence }) => sentence),
    ...feedback.length > 0 && { feedback_details: await feedbackDetails(feedback.map(({ id }) => id), plan, look) },
    ...faults,
    unreviewed: unreviewed.length > 0 ? unreviewed : undefined,
    notices: [
      ...look.pull.state === "open" ? [] : [`the ${nounAt(url)} is ${look.pull.state}`],
      ...declinedReviews(look, final_sha),
      ...unreviewed.filter(({ check }) => !check).map(describeUnreviewed),
      ...breaches.suspected,
      ...uncertainMatches(look.runs),
      ...unheard.map((name) => `${name} may have been woken, and no review from it was seen`),
    ],
  };
}
