// From GitHub's shapes to ours.
import { nameOf } from "../../../core/model/actors.ts";
import type {
  Actor,
  ChangeRequest,
  Comment,
  CommentKind,
  LineRange,
  Pull,
  Repository,
  Thread,
} from "../../../core/model/review.ts";
import type { WireActor, WireBaseRepository, WireComment, WirePull, WireRepository, WireThread } from "../wire.ts";

const PULL_STATES = { OPEN: "open", CLOSED: "closed", MERGED: "merged" } as const;

/** An app is `slug` with the type Bot as an author, but `slug[bot]` as the viewer or a resolver. */
export function toActor(actor: WireActor | null): Actor {
  if (!actor) return { login: "ghost", bot: false };
  const login = actor.login.replace(/\[bot\]$/, "");
  return { login, bot: actor.__typename === "Bot" || login !== actor.login };
}

export function toPull(pull: WirePull, repository: WireBaseRepository, labels: string[], origin: string): Pull {
  const baseSha = pull.baseRef?.target?.oid ?? pull.baseRefOid;
  return {
    id: pull.id,
    url: pull.url,
    number: pull.number,
    state: PULL_STATES[pull.state],
    title: pull.title,
    body: pull.body,
    author: toActor(pull.author),
    draft: pull.isDraft,
    locked: pull.locked,
    autoMerge: Boolean(pull.autoMergeRequest),
    repository: toRepository(repository, origin),
    ...(pull.headRepository && { headRepository: toRepository(pull.headRepository, origin) }),
    headRef: pull.headRefName,
    tipSha: pull.headRef?.target?.oid ?? pull.headRefOid,
    reportedSha: pull.headRefOid,
    baseRef: pull.baseRefName,
    baseSha,
    // Only a repository without any branch lacks a default one.
    defaultRef: repository.defaultBranchRef?.name ?? pull.baseRefName,
    defaultSha: repository.defaultBranchRef?.target?.oid ?? baseSha,
    labels,
    ...(pull.mergeable !== "UNKNOWN" && { conflicts: pull.mergeable === "CONFLICTING" }),
  };
}

/** Undefined for a thread that only a draft has opened. */
export function toThread(thread: WireThread, comments: readonly WireComment[]): Thread | undefined {
  const published = toComments(comments, "thread");
  if (published.length === 0) return undefined;
  const reviewedLines = toLines(thread, thread.originalStartLine, thread.originalLine);
  const currentLines = toLines(thread, thread.startLine, thread.line);
  return {
    id: thread.id,
    path: thread.path,
    side: thread.diffSide === "LEFT" ? "old" : "new",
    ...(reviewedLines && { reviewedLines }),
    ...(currentLines && { currentLines }),
    resolved: thread.isResolved,
    ...(thread.isResolved && thread.resolvedBy && { resolvedBy: toActor(thread.resolvedBy) }),
    mayReply: thread.viewerCanReply,
    mayTransition: thread.isResolved ? thread.viewerCanUnresolve : thread.viewerCanResolve,
    comments: published,
  };
}

/** The published ones, oldest first: GitHub promises no order. */
export function toComments(comments: readonly WireComment[], kind: CommentKind): Comment[] {
  return comments.filter(({ state }) => state !== "PENDING").map((comment) => toComment(comment, kind))
    .sort((a, b) => Number(BigInt(a.number) - BigInt(b.number)));
}

export function toChangeRequests(reviews: readonly WireComment[]): ChangeRequest[] {
  return standingReviews(reviews, "CHANGES_REQUESTED").map(({ author, url }) => ({ by: author, url }));
}

/** A review that only comments leaves its author's earlier verdict standing. */
export function standingReviews(reviews: readonly WireComment[], verdict: "APPROVED" | "CHANGES_REQUESTED"): Comment[] {
  const verdicts = toComments(reviews.filter(({ state }) => state !== "COMMENTED"), "review");
  const latest = new Map(verdicts.map((review) => [nameOf(review.author), review]));
  const matching = new Set(reviews.filter(({ state }) => state === verdict).map(({ id }) => id));
  return [...latest.values()].filter(({ id }) => matching.has(id));
}

function toComment(comment: WireComment, kind: CommentKind): Comment {
  return {
    id: comment.id,
    number: String(comment.fullDatabaseId ?? comment.url.match(/\d+$/)?.[0] ?? 0),
    kind,
    url: comment.url,
    author: toActor(comment.author),
    body: comment.body,
    edited: Boolean(comment.lastEditedAt),
    reacted: comment.reactionGroups?.some((group) => group.content === "THUMBS_UP" && group.viewerHasReacted) ?? false,
    ...(comment.isMinimized && { shelved: "hidden" }),
    ...(comment.state === "DISMISSED" && { shelved: "dismissed" }),
    ...(comment.reviewed && { reviewedSha: comment.reviewed.oid }),
  };
}

function toLines(thread: WireThread, start: number | null, end: number | null): LineRange | undefined {
  if (thread.subjectType === "FILE" || !end) return undefined;
  // A range can start on the other side of the diff, whose numbers belong to another version of the file.
  const isOneSided = (thread.startDiffSide ?? thread.diffSide) === thread.diffSide;
  return { start: start && isOneSided ? Math.min(start, end) : end, end };
}

function toRepository({ id, nameWithOwner }: WireRepository, origin: string): Repository {
  return { id, name: nameWithOwner, cloneUrl: `${origin}/${nameWithOwner}.git` };
}
