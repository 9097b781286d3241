import type { MergeState } from "../../../core/model/merge-state.ts";
import type { Unavailable } from "../../../core/model/review.ts";
import type { PullLocation } from "../../ports.ts";
import { type GithubClient, incomplete } from "../client.ts";
import { mergeStateQuery } from "../queries.ts";
import type { FieldPath } from "../responses.ts";
import { toActor } from "./mapping.ts";
import type { WireComment } from "../wire.ts";

interface WireMergeState {
  mergeStateStatus: string;
  /** Null where no rule requires a review, whatever the reviews say. */
  reviewDecision: string | null;
  reviewRequests: { totalCount: number; nodes: ({ requestedReviewer: WireComment["author"] } | null)[] } | null;
}

/** `UNSTABLE` can be merged, but only past a check that has not passed, so it counts as blocked. */
const GATES: Record<string, MergeState["gate"]> = {
  CLEAN: "open",
  HAS_HOOKS: "open",
  UNKNOWN: "computing",
  BEHIND: "behind",
};

const APPROVALS: Record<string, MergeState["approval"]> = {
  APPROVED: "given",
  REVIEW_REQUIRED: "required",
  CHANGES_REQUESTED: "refused",
};

/** `isApproved` is what the reviews say, for a pull request that has no `reviewDecision`. */
export async function readMergeState(
  client: GithubClient,
  address: PullLocation,
  isApproved: boolean,
): Promise<MergeState | Unavailable> {
  const subject = `the merge state of ${address.url}`;
  const result = await client.tryQuery<{ repository: { pullRequest: WireMergeState | null } | null }>(
    mergeStateQuery(address),
    (path: FieldPath) => path.includes("requestedReviewer"),
  );
  if (!result.ok) {
    const { kind, message } = result.failure;
    if (kind === "forbidden" || kind === "invalid") return { unavailable: message };
    throw client.explain(subject, result.failure);
  }
  const wire = result.value.data.repository?.pullRequest;
  if (typeof wire?.mergeStateStatus !== "string") throw incomplete(subject, "the answer lacks it");
  const { mergeStateStatus, reviewDecision, reviewRequests } = wire;
  const awaited = (reviewRequests?.nodes ?? []).flatMap((one) =>
    one?.requestedReviewer?.login ? [toActor(one.requestedReviewer)] : []
  );
  const withoutRule = isApproved ? "given" : "none";
  return {
    gate: GATES[mergeStateStatus] ?? "blocked",
    reason: mergeStateStatus,
    mayBeChecks: mergeStateStatus === "BLOCKED" || mergeStateStatus === "UNSTABLE",
    approval: reviewDecision ? APPROVALS[reviewDecision] ?? "unknown" : withoutRule,
    awaited,
    unnamedAwaited: (reviewRequests?.totalCount ?? 0) - awaited.length,
  };
}
