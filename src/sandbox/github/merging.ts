// What a branch's rules make of a pull request. They are reported, and nothing enforces them.
import { mergeBase } from "../git/history.ts";
import type { PullRequest } from "./pull-request.ts";

/** The value of `reviewDecision`. */
export function reviewDecision(pull: PullRequest): string | null {
  const required = Number(parametersOf(pull, "pull_request").required_approving_review_count ?? 0);
  const verdicts = pull.reviews.filter(({ state }) => state !== "COMMENTED" && state !== "PENDING");
  const latest = [...new Map(verdicts.map(({ author, state }) => [author, state])).values()];
  if (required === 0 && !pull.world.switches.decisionWithoutRule) return null;
  if (latest.includes("CHANGES_REQUESTED")) return "CHANGES_REQUESTED";
  const approvals = latest.filter((state) => state === "APPROVED").length;
  if (approvals < required) return "REVIEW_REQUIRED";
  return approvals > 0 ? "APPROVED" : null;
}

/** The value of `mergeStateStatus`. */
export function mergeStateStatus(pull: PullRequest): string {
  if (pull.mergeable !== "MERGEABLE") return pull.mergeable === "CONFLICTING" ? "DIRTY" : "UNKNOWN";
  const { repository, base, reportedHead } = pull;
  const checkRule = parametersOf(pull, "required_status_checks");
  if (
    checkRule.strict_required_status_checks_policy && mergeBase(repository.git.objects, base, reportedHead) !== base
  ) {
    return "BEHIND";
  }
  const hasPassed = new Map([
    ...repository.checks.filter(({ suite }) => suite.sha === reportedHead)
      .map(({ name, conclusion }) => [name, ["success", "neutral", "skipped"].includes(conclusion ?? "")] as const),
    ...repository.statuses.filter(({ sha }) => sha === reportedHead)
      .map(({ context, state }) => [context, state === "success"] as const),
  ]);
  const reviewRule = parametersOf(pull, "pull_request");
  const isBlocked = (checkRule.required_status_checks as { context: string }[] ?? [])
    .some(({ context }) => !hasPassed.get(context)) ||
    (reviewRule.required_approving_review_count && reviewDecision(pull) !== "APPROVED") ||
    (reviewRule.required_review_thread_resolution && pull.hasOpenThread);
  if (isBlocked) return "BLOCKED";
  return [...hasPassed.values()].includes(false) ? "UNSTABLE" : "CLEAN";
}

function parametersOf({ repository, baseBranch }: PullRequest, wanted: string): Record<string, unknown> {
  return repository.rules.find(({ type, branches, enforcement = "active" }) =>
    type === wanted && enforcement === "active" && (branches?.includes(baseBranch) ?? true)
  )?.parameters ?? {};
}
