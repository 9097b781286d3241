import { type Account, COPILOT, fullLogin } from "../accounts.ts";
import type { PullRequest } from "../pull-request.ts";
import { type Reaction, REACTIONS, type Remark } from "../remark.ts";
import { Review } from "../review.ts";
import { ReviewComment, type Thread } from "../thread.ts";
import type { Viewer } from "../viewer.ts";
import { connection, type PageArguments, type View } from "./connection.ts";
import { objectView } from "./git-views.ts";
import { pullRequestView, repositoryView } from "./repository-views.ts";

export function accountView(viewer: Viewer, account: Account | undefined): View | null {
  if (!account || account.isDeleted) return null;
  const { type, id, databaseId, login } = account;
  return {
    __typename: type,
    id,
    databaseId,
    login,
    url: `${viewer.world.url}/${type === "Bot" ? "apps/" : ""}${login}`,
  };
}

/** The fields of the `Comment` interface, which a pull request has too. */
export function textFields(viewer: Viewer, text: Remark | PullRequest, pull: PullRequest): View {
  return {
    id: text.id,
    databaseId: viewer.world.switches.largeDatabaseIds || text.databaseId < 2 ** 31 ? text.databaseId : null,
    fullDatabaseId: String(text.databaseId),
    url: text.url,
    body: text.body,
    bodyText: () => text.body.replace(/<!--[^]*?-->/g, "").trim(),
    author: () => accountView(viewer, text.author),
    authorAssociation: viewer.association(text.author, pull.repository),
    viewerDidAuthor: text.author === viewer.account,
    createdAt: text.createdAt,
    publishedAt: text.createdAt,
    updatedAt: text.lastEdit?.at ?? text.createdAt,
    lastEditedAt: text.lastEdit?.at,
    editor: () => accountView(viewer, text.lastEdit?.by),
    repository: () => repositoryView(viewer, pull.repository),
  };
}

export function reactionView(viewer: Viewer, { databaseId, content, by }: Reaction): View {
  return { id: `REA_${databaseId}`, content, user: () => userView(viewer, by) };
}

export function reactionGroups(viewer: Viewer, reactions: Reaction[]): View[] {
  return Object.keys(REACTIONS).map((content) => {
    const reactors = reactions.filter((reaction) => reaction.content === content).map(({ by }) => by);
    return {
      content,
      viewerHasReacted: reactors.includes(viewer.account),
      reactors: (page: PageArguments) =>
        connection(viewer, reactors, page, (_, by) => ({ ...accountView(viewer, by) })),
    };
  });
}

/** A field typed `User` cannot hold a `Bot`, so a bot appears under its REST login. */
function userView(viewer: Viewer, account: Account | undefined): View | null {
  const view = accountView(viewer, account);
  return account && view ? { ...view, login: fullLogin(account) } : null;
}

export function remarkView(viewer: Viewer, remark: Remark): View {
  const pull = remark.pullRequest;
  const canChange = viewer.canChange(remark);
  const common = {
    ...textFields(viewer, remark, pull),
    pullRequest: (): View => pullRequestView(viewer, pull),
    isMinimized: remark.minimizedReason !== undefined,
    minimizedReason: remark.minimizedReason,
    isCopilotCodeReview: remark.author.databaseId === COPILOT.databaseId,
    reactionGroups: (): View[] => reactionGroups(viewer, remark.reactions),
    reactions: (page: PageArguments & { content?: string }): View => {
      const matching = remark.reactions.filter(({ content }) => content === (page.content ?? content));
      const items = matching.map((reaction) => ({ ...reaction, id: String(reaction.databaseId) }));
      const viewerHasReacted = matching.some(({ by }) => by === viewer.account);
      return { ...connection(viewer, items, page, reactionView), viewerHasReacted };
    },
    viewerCanReact: viewer.canComment(pull),
    viewerCanUpdate: canChange,
    viewerCanDelete: canChange,
    viewerCanMinimize: canChange,
    viewerCannotUpdateReasons: canChange ? [] : [viewer.isLockedOut(pull) ? "LOCKED" : "INSUFFICIENT_ACCESS"],
  };
  if (remark instanceof Review) return { ...common, ...reviewFields(viewer, remark) };
  if (remark instanceof ReviewComment) return { ...common, ...reviewCommentFields(viewer, remark) };
  return { ...common, __typename: "IssueComment" };
}

function reviewFields(viewer: Viewer, review: Review): View {
  const { repository } = review.pullRequest;
  const submittedAt = viewer.isPending(review) ? null : review.submission?.at;
  return {
    __typename: "PullRequestReview",
    state: submittedAt ? review.state : "PENDING",
    submittedAt,
    publishedAt: submittedAt,
    authorCanPushToRepository: (repository.roleOf(review.author) ?? "read") !== "read",
    commit: () => objectView(viewer, repository, review.commit),
    comments: (page: PageArguments) =>
      connection(viewer, review.comments.filter((comment) => viewer.sees(comment)), page, remarkView),
  };
}

function reviewCommentFields(viewer: Viewer, comment: ReviewComment): View {
  const { thread, review, replyTo, pullRequest: { repository, reportedHead } } = comment;
  const isPending = viewer.isPending(comment);
  return {
    __typename: "PullRequestReviewComment",
    ...placeFields(viewer, thread),
    state: isPending ? "PENDING" : "SUBMITTED",
    draftedAt: comment.createdAt,
    publishedAt: isPending ? null : review.submission?.at,
    outdated: () => thread.position.isOutdated,
    diffHunk: () => thread.diffHunk,
    commit: () => objectView(viewer, repository, thread.position.isOutdated ? thread.anchor.commit : reportedHead),
    originalCommit: () => objectView(viewer, repository, thread.anchor.commit),
    replyTo: () => replyTo && remarkView(viewer, replyTo),
    pullRequestReview: () => remarkView(viewer, review),
    copilotCodeReviewSeverity: null,
  };
}

function placeFields(viewer: Viewer, thread: Thread): View {
  const { path, line, startLine } = thread.anchor;
  const { fileThreadLine } = viewer.world.switches;
  return {
    path,
    subjectType: line === undefined ? "FILE" : "LINE",
    line: () => line === undefined && !thread.position.isOutdated ? fileThreadLine : thread.position.line,
    startLine: () => thread.position.startLine,
    originalLine: line ?? fileThreadLine,
    originalStartLine: startLine,
  };
}

export function threadView(viewer: Viewer, thread: Thread): View {
  const { pullRequest: pull, isResolved, resolvedBy } = thread;
  const { side = "RIGHT", startSide = side, startLine } = thread.anchor;
  const { canResolveFollowsState, botResolverNamed } = viewer.world.switches;
  return {
    __typename: "PullRequestReviewThread",
    id: thread.id,
    ...placeFields(viewer, thread),
    diffSide: side,
    startDiffSide: startLine === undefined ? null : startSide,
    isResolved,
    isCollapsed: isResolved,
    isOutdated: () => thread.position.isOutdated,
    resolvedBy: resolvedBy?.type === "Bot" && !botResolverNamed ? null : userView(viewer, resolvedBy),
    resolutionReason: null,
    viewerCanReply: viewer.canComment(pull),
    viewerCanResolve: viewer.canResolve(pull) && !(canResolveFollowsState && isResolved),
    viewerCanUnresolve: viewer.canResolve(pull) && !(canResolveFollowsState && !isResolved),
    comments: (page: PageArguments) => connection(viewer, viewer.commentsIn(thread), page, remarkView),
    pullRequest: () => pullRequestView(viewer, pull),
    repository: () => repositoryView(viewer, pull.repository),
  };
}
