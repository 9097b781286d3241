// The JSON of REST resources, cut down to the fields that describe a review.
import type { FileChange } from "../../git/history.ts";
import { formatHunk, hunksBetween } from "../../git/hunks.ts";
import { type Account, COPILOT, fullLogin } from "../accounts.ts";
import type { PullRequest } from "../pull-request.ts";
import type { Remark } from "../remark.ts";
import type { Repository } from "../repository.ts";
import { listedReviewers } from "../review-requests.ts";
import type { Review } from "../review.ts";
import type { ReviewComment } from "../thread.ts";
import type { Viewer } from "../viewer.ts";

export type Shape = Record<string, unknown>;

export function userShape(viewer: Viewer, account: Account): Shape | null {
  if (account.isDeleted) return viewer.world.switches.ghostUser ? { login: "ghost", id: 10137, type: "User" } : null;
  return { login: fullLogin(account), id: account.databaseId, node_id: account.id, type: account.type };
}

/** In some places REST calls the Copilot reviewer `Copilot`. */
function aliasedUserShape(viewer: Viewer, account: Account): Shape | null {
  const user = userShape(viewer, account);
  return user?.id === COPILOT.databaseId ? { ...user, login: "Copilot" } : user;
}

export function repositoryShape(viewer: Viewer, repository: Repository): Shape {
  const admin = repository.roleOf(viewer.account) === "admin";
  return {
    id: repository.databaseId,
    node_id: repository.id,
    name: repository.name,
    full_name: repository.nameWithOwner,
    owner: userShape(viewer, repository.owner),
    private: repository.isPrivate,
    fork: repository.parent !== undefined,
    parent: repository.parent && repositoryShape(viewer, repository.parent),
    html_url: repository.url,
    clone_url: `${repository.url}.git`,
    default_branch: repository.defaultBranch,
    permissions: { admin, push: viewer.hasWriteRole(repository), pull: true },
  };
}

function textShape(viewer: Viewer, text: Remark | PullRequest, repository: Repository): Shape {
  return {
    id: text.databaseId,
    node_id: text.id,
    html_url: text.url,
    user: userShape(viewer, text.author),
    author_association: viewer.association(text.author, repository),
    body: text.body,
  };
}

export function pullRequestShape(viewer: Viewer, pull: PullRequest): Shape {
  const end = (repository: Repository, ref: string, sha: string): Shape =>
    repository.isDeleted ? { ref, sha, label: null, user: null, repo: null } : {
      ref,
      sha,
      label: `${repository.owner.login}:${ref}`,
      user: userShape(viewer, repository.owner),
      repo: repositoryShape(viewer, repository),
    };
  return {
    ...textShape(viewer, pull, pull.repository),
    number: pull.number,
    title: pull.title,
    body: pull.body || null,
    state: pull.state === "OPEN" ? "open" : "closed",
    merged: pull.state === "MERGED",
    draft: pull.isDraft,
    locked: pull.isLocked,
    labels: pull.labels.map((name) => ({ name })),
    maintainer_can_modify: pull.maintainerCanModify,
    requested_reviewers: listedReviewers(pull).map((reviewer) => aliasedUserShape(viewer, reviewer)),
    auto_merge: pull.autoMergeBy ? { enabled_by: userShape(viewer, pull.autoMergeBy), merge_method: "merge" } : null,
    created_at: pull.createdAt,
    updated_at: pull.updatedAt,
    head: end(pull.headRepository, pull.branch, pull.reportedHead),
    base: end(pull.repository, pull.baseBranch, pull.base),
  };
}

export function commentShape(viewer: Viewer, comment: Remark): Shape {
  return {
    ...textShape(viewer, comment, comment.pullRequest.repository),
    created_at: comment.createdAt,
    updated_at: comment.lastEdit?.at ?? comment.createdAt,
  };
}

export function reviewCommentShape(viewer: Viewer, comment: ReviewComment): Shape {
  const { anchor, position, diffHunk } = comment.thread;
  const { side = "RIGHT", startSide = side } = anchor;
  const { fileThreadLine } = viewer.world.switches;
  return {
    ...commentShape(viewer, comment),
    user: aliasedUserShape(viewer, comment.author),
    pull_request_review_id: comment.review.databaseId,
    in_reply_to_id: comment.replyTo?.databaseId,
    path: anchor.path,
    diff_hunk: diffHunk,
    subject_type: anchor.line === undefined ? "file" : "line",
    commit_id: position.isOutdated ? anchor.commit : comment.pullRequest.reportedHead,
    original_commit_id: anchor.commit,
    line: anchor.line === undefined && !position.isOutdated ? fileThreadLine : position.line,
    original_line: anchor.line ?? fileThreadLine,
    start_line: position.startLine,
    original_start_line: anchor.startLine ?? null,
    side,
    start_side: anchor.startLine === undefined ? null : startSide,
  };
}

export function reviewShape(viewer: Viewer, review: Review): Shape {
  return {
    ...textShape(viewer, review, review.pullRequest.repository),
    commit_id: review.commit,
    ...viewer.isPending(review) ? { state: "PENDING" } : { state: review.state, submitted_at: review.submission?.at },
  };
}

export function fileShape(repository: Repository, { status, path, previousPath, before, after }: FileChange): Shape {
  const hunks = hunksBetween(repository.git.objects, before, after);
  const count = (sign: string): number =>
    hunks.flatMap(({ lines }) => lines).filter(({ text }) => text[0] === sign).length;
  return {
    sha: after ?? before,
    filename: path,
    previous_filename: status === "renamed" ? previousPath : undefined,
    status,
    additions: count("+"),
    deletions: count("-"),
    changes: count("+") + count("-"),
    patch: hunks.map(formatHunk).join("\n") || undefined,
  };
}

export function commitShape(repository: Repository, sha: string): Shape {
  const { message, tree, parents, committedAt } = repository.git.objects.commit(sha);
  return {
    sha,
    html_url: `${repository.url}/commit/${sha}`,
    commit: { message, tree: { sha: tree }, committer: { date: repository.world.timestamp(committedAt) } },
    parents: parents.map((parent) => ({ sha: parent })),
  };
}
