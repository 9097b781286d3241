// The rules for writes that REST and GraphQL share. Each function checks everything before it changes anything.
import { Buffer } from "node:buffer";
import { garble } from "../garble.ts";
import { anchorFlaw } from "./anchors.ts";
import type { PullRequest } from "./pull-request.ts";
import { invalidField, Refusal, unprocessable } from "./refusal.ts";
import type { IssueComment, Reaction, Remark } from "./remark.ts";
import { Review, type SubmittedState } from "./review.ts";
import { ReviewComment, type Thread, type ThreadOptions } from "./thread.ts";
import type { Viewer } from "./viewer.ts";

const STATE_AFTER: Record<string, SubmittedState> = {
  COMMENT: "COMMENTED",
  APPROVE: "APPROVED",
  REQUEST_CHANGES: "CHANGES_REQUESTED",
};

export function requireCommenting(viewer: Viewer, pull: PullRequest): void {
  viewer.require("pullRequests", "write");
  if (viewer.isLockedOut(pull)) throw new Refusal("FORBIDDEN", "Unable to create comment because issue is locked.");
}

function denied(viewer: Viewer, action: string): Refusal {
  return new Refusal("FORBIDDEN", `${viewer.account.login} does not have the correct permissions to ${action}`);
}

function requireChanging(viewer: Viewer, remark: Remark): void {
  requireCommenting(viewer, remark.pullRequest);
  if (!viewer.canChange(remark)) throw denied(viewer, "change this comment");
}

export function requireDraft(review: Review): void {
  if (review.state !== "PENDING") throw new Refusal("VALIDATION", "Review has already been submitted.");
}

export function requireNoDraft(viewer: Viewer, pull: PullRequest): void {
  if (!pull.draftOf(viewer.account)) return;
  throw invalidField("PullRequestReview", "user_id", "user_id can only have one pending review per pull request");
}

/** The text as it will be stored. */
function stored({ world, request }: Viewer, body: string): string {
  const { bodyLimit, trimsBodies } = world.switches;
  if (bodyLimit === "bytes" ? Buffer.byteLength(body) > 262_144 : [...body].length > 65_536) {
    throw invalidField("Comment", "body", "Body is too long (maximum is 65536 characters)");
  }
  const fault = /\P{ASCII}/u.test(body) ? world.faults.take(request, ["garble"]) : undefined;
  const text = trimsBodies ? body.trim() : body;
  return fault ? garble(text, fault.as) : text;
}

export function storedComment(viewer: Viewer, body: string): string {
  if (body.trim() === "") throw invalidField("Comment", "body", "Body can't be blank");
  return stored(viewer, body);
}

export function reviewedCommit(pull: PullRequest, commit: string | undefined): string {
  const sha = commit === undefined ? pull.head : pull.repository.git.resolve(commit);
  if (!sha) throw unprocessable("The commitOID is not part of the pull request");
  return sha;
}

export function anchorMessage(flaw: "path" | "line"): string {
  return `Pull request review thread ${flaw === "path" ? "path is invalid" : "line must be part of the diff"}`;
}

function stateAfter(viewer: Viewer, pull: PullRequest, event: string): SubmittedState {
  const state = STATE_AFTER[event];
  if (!state) throw unprocessable(`${event} is not a review event`);
  if (state !== "COMMENTED" && pull.author === viewer.account) {
    throw unprocessable(`Can not ${state === "APPROVED" ? "approve" : "request changes on"} your own pull request`);
  }
  return state;
}

export function createReview(
  viewer: Viewer,
  pull: PullRequest,
  input: { body?: string; commit?: string; event?: string; threads?: ThreadOptions[] },
): Review {
  requireCommenting(viewer, pull);
  if (pull.draftOf(viewer.account)) throw unprocessable("User can only have one pending review per pull request");
  const commit = reviewedCommit(pull, input.commit);
  const state = input.event === undefined ? undefined : stateAfter(viewer, pull, input.event);
  if (state && state !== "APPROVED" && !input.body?.trim()) throw unprocessable("Body is required for this event");
  const threads = (input.threads ?? []).map((thread) => {
    const flaw = anchorFlaw(pull, { ...thread, commit });
    if (flaw) throw unprocessable(anchorMessage(flaw));
    return { ...thread, body: storedComment(viewer, thread.body) };
  });
  const review = pull.draft(viewer.account, { body: stored(viewer, input.body ?? ""), commit, threads });
  return state ? review.submit(state) : review;
}

export function submitReview(viewer: Viewer, review: Review, event: string, body: string | undefined): Review {
  const { emptySubmitRefused, submitKeepsDraftBody } = viewer.world.switches;
  requireCommenting(viewer, review.pullRequest);
  requireDraft(review);
  const state = stateAfter(viewer, review.pullRequest, event);
  const text = body === undefined ? (submitKeepsDraftBody ? review.body : "") : stored(viewer, body);
  if (emptySubmitRefused && state !== "APPROVED" && text.trim() === "" && review.comments.length === 0) {
    throw unprocessable("You need to leave a comment to submit this review.");
  }
  review.body = text;
  return review.submit(state);
}

export function deleteReview(viewer: Viewer, review: Review): void {
  viewer.require("pullRequests", "write");
  if (review.state !== "PENDING") throw unprocessable("Can not delete a non-pending pull request review");
  review.delete();
}

/** Without a named review the reply silently joins the caller's draft, if there is one. */
export function reply(viewer: Viewer, thread: Thread, body: string, named?: Review): ReviewComment {
  const { world, account, request } = viewer;
  const pull = thread.pullRequest;
  requireCommenting(viewer, pull);
  if (named) requireDraft(named);
  if (named && named.pullRequest !== pull) throw unprocessable("The review belongs to another pull request");
  const text = storedComment(viewer, body);
  const draft = pull.draftOf(account) ?? (world.faults.take(request, ["reply-pending"]) && pull.draft(account));
  return draft ? draft.reply(thread, text) : thread.reply(account, text);
}

export function addComment(viewer: Viewer, pull: PullRequest, body: string): IssueComment {
  requireCommenting(viewer, pull);
  return pull.comment(viewer.account, storedComment(viewer, body));
}

export function editRemark<T extends Remark>(viewer: Viewer, remark: T, body: string): T {
  requireChanging(viewer, remark);
  remark.edit(viewer.account, remark instanceof Review ? stored(viewer, body) : storedComment(viewer, body));
  return remark;
}

export function deleteComment(viewer: Viewer, comment: IssueComment | ReviewComment): void {
  requireChanging(viewer, comment);
  comment.delete(viewer.account);
  if (!(comment instanceof ReviewComment) || !viewer.world.switches.emptiedDraftVanishes) return;
  const { review } = comment;
  if (review.state === "PENDING" && review.comments.length === 0 && review.body === "") review.delete();
}

export function react(viewer: Viewer, remark: Remark, content: Reaction["content"]): Reaction {
  requireCommenting(viewer, remark.pullRequest);
  return remark.react(viewer.account, content);
}

export function requireTransition(viewer: Viewer, thread: Thread, wanted: "resolved" | "unresolved"): void {
  viewer.require("pullRequests", "write");
  viewer.require("contents", "write");
  if (!viewer.canResolve(thread.pullRequest)) throw denied(viewer, "resolve or unresolve this thread");
  if (viewer.world.switches.repeatedResolveFails && thread.isResolved === (wanted === "resolved")) {
    throw unprocessable(`The thread is already ${wanted}`);
  }
}

export function updatePullRequest(
  viewer: Viewer,
  pull: PullRequest,
  { title, body, state }: { title?: string; body?: string; state?: string },
): void {
  viewer.require("pullRequests", "write");
  if (!viewer.owns(pull, pull.repository)) throw denied(viewer, "update this pull request");
  if (title !== undefined && (title.trim() === "" || [...title].length > 256)) {
    throw invalidField("PullRequest", "title", "Title must have 1 to 256 characters");
  }
  if (state && pull.state === "MERGED") throw unprocessable("The state of a merged pull request cannot be changed");
  pull.edit(viewer.account, { title, body: body && stored(viewer, body) });
  if (state === "CLOSED" && pull.state === "OPEN") pull.close(viewer.account);
  if (state === "OPEN" && pull.state === "CLOSED") pull.reopen(viewer.account);
}
