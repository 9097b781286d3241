import type { MergeState } from "../../../core/model/merge-state.ts";
import type { Unavailable } from "../../../core/model/review.ts";
import { isUnavailable } from "../client.ts";
import type { MergeRequestConnection } from "../connection.ts";
import type { WireMergeRequest } from "../wire.ts";
import { identify } from "./accounts.ts";
import { readReviewers } from "./change-requests.ts";

interface WireApprovals {
  /** Only on a tier that has approval rules. */
  approvals_left?: number;
  approved_by?: unknown[];
}

/** GitLab keeps adding reasons, and any other one blocks. */
const GATES: Record<string, MergeState["gate"]> = {
  mergeable: "open",
  preparing: "computing",
  checking: "computing",
  unchecked: "computing",
  approvals_syncing: "computing",
  need_rebase: "behind",
  ci_still_running: "checks-running",
};

const AWAITED_STATES = ["unreviewed", "review_started"];

export async function readMergeState(
  connection: MergeRequestConnection,
  wire: WireMergeRequest,
): Promise<MergeState | Unavailable> {
  const { detailed_merge_status: reason } = wire;
  if (!reason) return { unavailable: "this GitLab is too old to tell what its rules wait for" };
  const reviewers = await readReviewers(connection, wire);
  // The status names only the first reason, which can hide a missing approval.
  const approvals = await connection.client.optional<WireApprovals>(
    `the approvals of ${connection.subject}`,
    `${await connection.mergeRequestPath()}/approvals`,
  );
  const users = isUnavailable(reviewers)
    ? []
    : reviewers.filter(({ state }) => AWAITED_STATES.includes(state)).map(({ user }) => user);
  return {
    gate: GATES[reason] ?? "blocked",
    reason,
    approval: approvalOf(reason, approvals),
    approvalsLeft: !isUnavailable(approvals) && approvals.approvals_left || undefined,
    awaited: users.map(await identify(connection, users)),
    unnamedAwaited: 0,
  };
}

function approvalOf(reason: string, approvals: WireApprovals | Unavailable): MergeState["approval"] {
  if (reason === "not_approved") return "required";
  if (isUnavailable(approvals)) return "unknown";
  if (approvals.approvals_left) return "required";
  return approvals.approved_by?.length ? "given" : "none";
}
