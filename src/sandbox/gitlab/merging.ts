import type { Account } from "./accounts.ts";
import type { MergeRequest } from "./merge-request.ts";

/** The value of `detailed_merge_status`. */
export function mergeStatus(mr: MergeRequest): string {
  if (mr.state !== "OPEN") return "not_open";
  if (mr.isPreparing) return "preparing";
  if (mr.isDraft) return "draft_status";
  if (mr.changeRequesters.size > 0 && mr.world.switches.changeRequestBlocks) return "requested_changes";
  if (mr.mergeable !== "MERGEABLE") return mr.mergeable === "CONFLICTING" ? "conflict" : "checking";
  const { mustResolveThreads, mustPassPipeline, fastForwardOnly } = mr.repository.settings;
  if (mustResolveThreads && mr.hasOpenThread) return "discussions_not_resolved";
  const pipeline = mustPassPipeline ? mr.headPipeline?.status : "success";
  if (pipeline !== "success") {
    return pipeline === "running" || pipeline === "pending" ? "ci_still_running" : "ci_must_pass";
  }
  if (approvalsLeft(mr)) return "not_approved";
  return fastForwardOnly && mr.diffBase(mr.reportedHead) !== mr.base ? "need_rebase" : "mergeable";
}

export function approvalsLeft(
  { repository: { settings: { approvalsRequired } }, approvers }: MergeRequest,
): number | undefined {
  return approvalsRequired === undefined ? undefined : Math.max(0, approvalsRequired - approvers.size);
}

/** What follows a resolve. Only the last one is announced, and it can merge. */
export function announceIfAllResolved(mr: MergeRequest, actor: Account): void {
  if (mr.hasOpenThread) return;
  mr.systemNote(actor, "resolved all threads");
  mr.emit("merge_request.update.resolved", actor);
  const hasPassed = (mr.headPipeline?.status ?? "success") === "success";
  if (mr.autoMergeBy && hasPassed && mergeStatus(mr) === "mergeable") mr.merge(mr.autoMergeBy);
}
