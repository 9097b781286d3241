import { commitsBetween, mergeBase } from "../../git/history.ts";
import type { PullRequest } from "../pull-request.ts";
import { Refusal } from "../refusal.ts";
import type { HeadMove, ReviewRequest, TeamReviewRequest } from "../timeline.ts";
import type { Viewer } from "../viewer.ts";
import { connection, type PageArguments, type View } from "./connection.ts";
import { accountView } from "./conversation-views.ts";
import { objectView } from "./git-views.ts";

const TYPE_NAMES: Record<string, string> = {
  REVIEW_REQUESTED_EVENT: "ReviewRequestedEvent",
  PULL_REQUEST_COMMIT: "PullRequestCommit",
  HEAD_REF_FORCE_PUSHED_EVENT: "HeadRefForcePushedEvent",
};

export interface TimelineFilter extends PageArguments {
  itemTypes?: string[];
  since?: string;
}

type Item = View & { __typename: string; id: string; createdAt: string };

/** Commits stand where they were pushed, and leave when a force-push drops them. */
export function timelineView(viewer: Viewer, pull: PullRequest, filter: TimelineFilter): View {
  const wanted = filter.itemTypes?.map((type) => TYPE_NAMES[type]);
  if (!wanted || wanted.includes(undefined)) {
    throw new Refusal("NOT_SIMULATED", `The sandbox's timeline holds only ${Object.keys(TYPE_NAMES).join(", ")}`);
  }
  const unplaced = new Set(commitsBetween(pull.repository.git.objects, pull.base, pull.reportedHead));
  const all = pull.timeline.filter((entry) => entry.isVisible())
    .flatMap((entry) => "after" in entry ? pushItems(viewer, pull, entry, unplaced) : requestItem(viewer, entry));
  const since = filter.since ? Date.parse(filter.since) : -Infinity;
  const items = all.filter((item) => wanted.includes(item.__typename) && Date.parse(item.createdAt) >= since);
  const totalCount = (viewer.world.switches.timelineCountIgnoresTypes ? all : items).length;
  return { ...connection(viewer, items, filter, (_, item) => item), totalCount, filteredCount: items.length };
}

export function requestItem(viewer: Viewer, request: ReviewRequest | TeamReviewRequest): Item {
  const { id, by, createdAt } = request;
  const requestedReviewer = (): View | null => {
    if ("reviewer" in request) return accountView(viewer, request.reviewer);
    if (viewer.world.switches.teamsHidden && viewer.token.kind !== "classic") throw viewer.notAccessible();
    return { __typename: "Team", slug: request.team };
  };
  return { __typename: "ReviewRequestedEvent", id, createdAt, actor: accountView(viewer, by), requestedReviewer };
}

function pushItems(viewer: Viewer, pull: PullRequest, move: HeadMove, unplaced: Set<string>): Item[] {
  const { id, by, createdAt, before, after } = move;
  const { objects } = pull.repository.git;
  const commit = (sha: string): View | null => objectView(viewer, pull.repository, sha);
  const commits = commitsBetween(objects, pull.base, after).filter((sha) => unplaced.delete(sha))
    .map((sha) => ({ __typename: "PullRequestCommit", id: `PURC_${sha}`, createdAt, commit: commit(sha) }));
  if (!before || mergeBase(objects, before, after) === before) return commits;
  const ends = { beforeCommit: commit(before), afterCommit: commit(after) };
  return [...commits, {
    __typename: "HeadRefForcePushedEvent",
    id,
    createdAt,
    actor: accountView(viewer, by),
    ...ends,
  }];
}
