/** Behaviour that nobody has confirmed on the live service. A client has to work with either setting. */
export interface Switches {
  /** The viewer's own draft comments appear inside `reviewThreads`. */
  draftsInThreads: boolean;
  /** Lag spares drafts: one shows at once, and once submitted it is gone before its published comments show. */
  draftsSkipLag: boolean;
  /** A draft reply moves behind the thread's other comments when it is published, instead of keeping its place. */
  publishingReorders: boolean;
  /** Submitting a review with no body and no comments is refused. */
  emptySubmitRefused: boolean;
  /** Submitting without a body keeps the draft's body, instead of clearing it. */
  submitKeepsDraftBody: boolean;
  /** Deleting the last comment of a draft that has no body deletes the draft. */
  emptiedDraftVanishes: boolean;
  /** Submitting a review also fires `pull_request_review.edited`. */
  submitFiresEdited: boolean;
  /** `viewerCanResolve` is false on a resolved thread, and `viewerCanUnresolve` on an open one. */
  canResolveFollowsState: boolean;
  /** Resolving a resolved thread, or reopening an open one, is an error. */
  repeatedResolveFails: boolean;
  /** `addReaction` is an error when the reaction is already there. */
  repeatedReactionFails: boolean;
  /** A published reply reopens a resolved thread. */
  replyReopensThread: boolean;
  /** `resolvedBy` shows a bot as `name[bot]`, instead of null. */
  botResolverNamed: boolean;
  /** The line of a thread on a whole file. */
  fileThreadLine: 1 | null;
  /** White space around a body is dropped when it is stored. */
  trimsBodies: boolean;
  /** The longest body: 65,536 characters, or 262,144 bytes. */
  bodyLimit: "characters" | "bytes";
  /** The aliased mutations after a failed one still run. */
  mutationsContinueAfterFailure: boolean;
  /** The mutation of a request, counted from 1, at which GitHub runs out of resources. It has been seen at 15. */
  batchCut: number;
  /** Which of the mutations from that one on take effect all the same. */
  runsAfterCut: "first" | "none" | "all";
  /** What a resolve with a `resolutionReason` meets: an older server lacks the field, and a token may be refused it. */
  resolutionReason: "recorded" | "unknown-field" | "forbidden";
  /** What `requestCopilotCodeReview` meets: an older server lacks it, and any other value is its `failureReason`. */
  copilotRequest: "accepted" | "unknown-field" | "NO_QUOTA_REMAINING" | "ACTOR_INELIGIBLE" | "REPOSITORY_INELIGIBLE";
  /** `addPullRequestReviewThread` outside the diff is an error, instead of a null thread. */
  badAnchorFails: boolean;
  /** `databaseId` carries ids beyond 32 bits, instead of null. */
  largeDatabaseIds: boolean;
  /** REST shows a deleted account as the user `ghost`, instead of null. */
  ghostUser: boolean;
  /** Requesting a review from `Copilot` works, instead of succeeding with nothing requested. */
  copilotAliasWorks: boolean;
  /** Copilot appears among the requested reviewers while its review is awaited. */
  copilotListedAsRequested: boolean;
  /** Asking a reviewer who is still awaited leaves no event. */
  repeatedRequestIsSilent: boolean;
  /** `timelineItems.totalCount` counts the items of other types too. */
  timelineCountIgnoresTypes: boolean;
  /** The error of `updateRefs` when `beforeOid` does not match. `opaque` looks like a failure of the server. */
  refMismatchError: "stale" | "unprocessable" | "opaque";
  /** A team among the requested reviewers is null with a `FORBIDDEN` error to any token but a classic one. */
  teamsHidden: boolean;
  /** `reviewDecision` follows the reviews where no rule requires one, instead of being null. */
  decisionWithoutRule: boolean;
  /** A pull request that the token may not read is null with a `FORBIDDEN` error among the viewer's, instead of left out. */
  hiddenPullsLeaveGaps: boolean;
  /** What `X-OAuth-Scopes` is for a token that is not a classic one. */
  unlistedScopes: "empty" | "absent";
  /** What compare answers when the diff is too large. */
  largeDiffStatus: 422 | 500;
  /** Such a comparison still answers on its later pages, which carry no files. */
  largeDiffSparesLaterPages: boolean;
  /** Annotations are listed newest first. */
  annotationsReversed: boolean;
  /** An expired check run is gone, or stays listed without its output and annotations. */
  expiredChecks: "absent" | "emptied";
  /** A paused bot reviews as soon as it is resumed. */
  resumeWakesBot: boolean;
  /** Requests (REST) or points (GraphQL) that one account may spend in an hour. */
  hourlyLimit: number;
  /** What counts towards the limit on new content, 80 a minute and 500 an hour: each write request or each mutation. */
  contentLimit: "off" | "requests" | "mutations";
}

export const DEFAULT_SWITCHES: Readonly<Switches> = {
  draftsInThreads: true,
  draftsSkipLag: false,
  publishingReorders: false,
  emptySubmitRefused: true,
  submitKeepsDraftBody: true,
  emptiedDraftVanishes: false,
  submitFiresEdited: false,
  canResolveFollowsState: true,
  repeatedResolveFails: false,
  repeatedReactionFails: false,
  replyReopensThread: false,
  botResolverNamed: true,
  fileThreadLine: null,
  trimsBodies: false,
  bodyLimit: "characters",
  mutationsContinueAfterFailure: true,
  batchCut: 15,
  runsAfterCut: "first",
  resolutionReason: "recorded",
  copilotRequest: "accepted",
  badAnchorFails: false,
  largeDatabaseIds: true,
  ghostUser: false,
  copilotAliasWorks: false,
  copilotListedAsRequested: false,
  repeatedRequestIsSilent: false,
  timelineCountIgnoresTypes: false,
  refMismatchError: "opaque",
  teamsHidden: true,
  decisionWithoutRule: false,
  hiddenPullsLeaveGaps: true,
  unlistedScopes: "empty",
  largeDiffStatus: 422,
  largeDiffSparesLaterPages: true,
  annotationsReversed: false,
  expiredChecks: "absent",
  resumeWakesBot: false,
  hourlyLimit: 5000,
  contentLimit: "off",
};
