import { commitsBetween } from "../../git/history.ts";
import { fullLogin } from "../accounts.ts";
import { mergeStateStatus, reviewDecision } from "../merging.ts";
import type { PullRequest } from "../pull-request.ts";
import { notFound } from "../refusal.ts";
import type { Repository } from "../repository.ts";
import { listedReviewers } from "../review-requests.ts";
import type { Viewer } from "../viewer.ts";
import { connection, type PageArguments, type View } from "./connection.ts";
import { accountView, reactionGroups, remarkView, textFields, threadView } from "./conversation-views.ts";
import { expressionView, objectView, refView } from "./git-views.ts";
import { requestItem, type TimelineFilter, timelineView } from "./timeline-views.ts";

export interface PullRequestFilter extends PageArguments {
  headRefName?: string;
  baseRefName?: string;
  states?: string[];
  orderBy?: { direction: string };
}

export function repositoryView(viewer: Viewer, repository: Repository): View {
  const { id, databaseId, name, nameWithOwner, url, isPrivate, parent } = repository;
  const pullRequests = (): PullRequest[] => {
    if (isPrivate) viewer.require("pullRequests", "read");
    return repository.pullRequests;
  };
  return {
    __typename: "Repository",
    id,
    databaseId,
    name,
    nameWithOwner,
    url,
    isPrivate,
    isArchived: false,
    isFork: parent !== undefined,
    owner: () => accountView(viewer, repository.owner),
    parent: () => reachableView(viewer, parent),
    viewerPermission: viewer.account.type === "Bot"
      ? null
      : (repository.roleOf(viewer.account) ?? "read").toUpperCase(),
    defaultBranchRef: () => refView(viewer, repository, `refs/heads/${repository.defaultBranch}`),
    ref: ({ qualifiedName }: { qualifiedName: string }) => refView(viewer, repository, qualifiedName),
    object: ({ expression, oid }: { expression?: string; oid?: string }) =>
      expressionView(viewer, repository, oid ?? expression ?? ""),
    pullRequest: ({ number }: { number: number }) => {
      const pull = pullRequests().find((candidate) => candidate.number === number);
      if (!pull) throw notFound(`Could not resolve to a PullRequest with the number of ${number}.`);
      return pullRequestView(viewer, pull);
    },
    pullRequests: (filter: PullRequestFilter) => {
      const matching = pullRequests().filter(({ branch, baseBranch, state }) =>
        branch === (filter.headRefName ?? branch) && baseBranch === (filter.baseRefName ?? baseBranch) &&
        (filter.states?.includes(state) ?? true)
      );
      return connection(
        viewer,
        filter.orderBy?.direction === "DESC" ? matching.reverse() : matching,
        filter,
        pullRequestView,
      );
    },
  };
}

/** The viewer's own, in every repository. */
export function ownPullRequests(viewer: Viewer, filter: PullRequestFilter): View {
  const { world, account, token } = viewer;
  const mayRead = ({ repository }: PullRequest): boolean =>
    viewer.canRead(repository) && !(repository.isPrivate && token.pullRequests === "none");
  const own = [...new Set(world.repositories.values())].flatMap(({ pullRequests }) => pullRequests)
    .filter((pull) => pull.author === account && (filter.states?.includes(pull.state) ?? true))
    .filter((pull) => world.switches.hiddenPullsLeaveGaps || mayRead(pull))
    .sort((a, b) => a.databaseId - b.databaseId);
  return connection(
    viewer,
    filter.orderBy?.direction === "DESC" ? own.reverse() : own,
    filter,
    (_, pull) => mayRead(pull) ? pullRequestView(viewer, pull) : viewer.notAccessible(),
  );
}

function reachableView(viewer: Viewer, repository: Repository | undefined): View | null {
  return repository && !repository.isDeleted && viewer.canRead(repository) ? repositoryView(viewer, repository) : null;
}

/** Nobody reviews for a team here, so a team that was asked stays awaited. */
function awaitedIn(viewer: Viewer, pull: PullRequest): (View & { id: string })[] {
  return [
    ...listedReviewers(pull).map((by) => ({ id: by.id, requestedReviewer: accountView(viewer, by) })),
    ...pull.timeline.filter((entry) => "team" in entry).map((request) => requestItem(viewer, request)),
  ];
}

export function pullRequestView(viewer: Viewer, pull: PullRequest): View {
  const { repository, headRepository, number, title, state, isDraft, mergeable, updatedAt } = pull;
  return {
    __typename: "PullRequest",
    ...textFields(viewer, pull, pull),
    number,
    title,
    state,
    isDraft,
    mergeable,
    mergeStateStatus: () => mergeStateStatus(pull),
    reviewDecision: () => reviewDecision(pull),
    repository: () => repositoryView(viewer, repository),
    updatedAt,
    merged: state === "MERGED",
    closed: state !== "OPEN",
    locked: pull.isLocked,
    viewerCanUpdate: viewer.token.pullRequests === "write" && viewer.owns(pull, repository),
    viewerCanReact: viewer.canComment(pull),
    reactionGroups: () => reactionGroups(viewer, []),
    baseRefName: pull.baseBranch,
    baseRefOid: pull.base,
    baseRef: () => refView(viewer, repository, `refs/heads/${pull.baseBranch}`),
    baseRepository: () => repositoryView(viewer, repository),
    headRefName: pull.branch,
    headRefOid: pull.reportedHead,
    headRef: () => headRepository.isDeleted ? null : refView(viewer, headRepository, `refs/heads/${pull.branch}`),
    headRepository: () => reachableView(viewer, headRepository),
    headRepositoryOwner: () => headRepository.isDeleted ? null : accountView(viewer, headRepository.owner),
    isCrossRepository: headRepository !== repository,
    maintainerCanModify: pull.maintainerCanModify,
    autoMergeRequest: pull.autoMergeBy &&
      { enabledAt: pull.createdAt, enabledBy: accountView(viewer, pull.autoMergeBy), mergeMethod: "MERGE" },
    labels: (page: PageArguments) =>
      connection(viewer, pull.labels.map((name) => ({ id: `LA_${name}`, name })), page, (_, label) => label),
    changedFiles: () => pull.changes().length,
    commits: (page: PageArguments) => {
      const commits = commitsBetween(repository.git.objects, pull.base, pull.reportedHead).map((id) => ({ id }));
      return connection(viewer, commits, page, (_, { id }) => ({ commit: objectView(viewer, repository, id) }));
    },
    reviewThreads: (page: PageArguments) =>
      connection(viewer, pull.allThreads.filter((thread) => viewer.commentsIn(thread).length > 0), page, threadView),
    comments: (page: PageArguments) =>
      connection(viewer, pull.comments.filter((comment) => viewer.sees(comment)), page, remarkView),
    reviews: (filter: PageArguments & { states?: string[]; author?: string }) => {
      const matching = pull.reviews.filter((review) =>
        viewer.sees(review) && fullLogin(review.author) === (filter.author ?? fullLogin(review.author)) &&
        (filter.states?.includes(viewer.isPending(review) ? "PENDING" : review.state) ?? true)
      );
      return connection(viewer, matching, filter, remarkView);
    },
    reviewRequests: (page: PageArguments) => connection(viewer, awaitedIn(viewer, pull), page, (_, request) => request),
    timelineItems: (filter: TimelineFilter) => timelineView(viewer, pull, filter),
  };
}
