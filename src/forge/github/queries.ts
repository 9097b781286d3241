// A connection under each comment would raise a read's cost from 1 point to 101, so there is none.
import type { PullLocation } from "../ports.ts";
import type { Operation } from "./client.ts";
import type { ListName } from "./wire.ts";

/** What one request asks for besides the pull request itself. */
export interface WantedPages {
  lists: { name: ListName; after?: string }[];
  threadIds: readonly string[];
  /** Further comments of a thread or a draft. Each answer comes under `moreN`. */
  more: { id: string; type: "PullRequestReviewThread" | "PullRequestReview"; after?: string }[];
}

/** A token sees its own draft only, and has at most one. */
const DRAFTS_PER_PAGE = 5;

const PAGE = "totalCount pageInfo { hasNextPage endCursor }";
const AUTHOR = "author { __typename login }";
const COMMENT = `id fullDatabaseId url body lastEditedAt isMinimized ${AUTHOR} authorAssociation
  reactionGroups { content viewerHasReacted }`;
const INLINE_COMMENTS = `${PAGE} nodes { ${COMMENT} state reviewed: originalCommit { oid } }`;
const THREAD = `id path subjectType diffSide startDiffSide line startLine originalLine originalStartLine
  isResolved resolvedBy { login } viewerCanReply viewerCanResolve viewerCanUnresolve`;
const LABELS = `${PAGE} nodes { id name }`;
const PULL = `id url number state title body ${AUTHOR} isDraft locked autoMergeRequest { enabledAt }
  headRepository { id nameWithOwner } headRefName headRefOid headRef { target { oid } }
  baseRefName baseRefOid baseRef { target { oid } } mergeable labels(first: 100) { ${LABELS} }`;

/** Gathers an operation's variables, so that no value is ever written into its text. */
export class QueryVariables {
  readonly #declarations: string[] = [];
  readonly #values: Record<string, unknown> = {};

  /** Returns the reference to use in the text. */
  add(type: string, value: unknown): string {
    const name = `v${this.#declarations.length}`;
    this.#declarations.push(`$${name}: ${type}`);
    this.#values[name] = value ?? null;
    return `$${name}`;
  }

  repository(repository: string): string {
    const [owner, name] = repository.split("/");
    return `repository(owner: ${this.add("String!", owner)}, name: ${this.add("String!", name)})`;
  }

  operation(head: string, selection: string): Operation {
    return { query: `${head}(${this.#declarations.join(", ")}) { ${selection} }`, variables: this.#values };
  }
}

export function pageQuery(address: PullLocation, wanted: WantedPages, size: number): Operation {
  const variables = new QueryVariables();
  const repository = variables.repository(address.repository);
  const number = variables.add("Int!", address.number);
  const lists = wanted.lists.map(({ name, after }) => listField(name, size, variables.add("String", after)));
  const fields = [
    "viewer { login }",
    `${repository} { id nameWithOwner defaultBranchRef { name target { oid } }
      pullRequest(number: ${number}) { ${PULL} ${lists.join(" ")} } }`,
    ...wanted.more.map(({ id, type, after }, index) =>
      `more${index}: node(id: ${variables.add("ID!", id)}) { ... on ${type} {
        comments(first: ${size}, after: ${variables.add("String", after)}) { ${INLINE_COMMENTS} } } }`
    ),
  ];
  if (wanted.threadIds.length > 0) {
    fields.push(`nodes(ids: ${variables.add("[ID!]!", wanted.threadIds)}) { __typename
      ... on PullRequestReviewThread { pullRequest { id } ${THREAD} ${firstComments(size)} } }`);
  }
  return variables.operation("query Review", fields.join(" "));
}

export function labelsQuery(address: PullLocation, after: string | undefined): Operation {
  return pullQuery("Labels", address, after, (page) => `labels(${page}) { ${LABELS} }`);
}

/** A team is left unnamed, because naming it needs a scope that most tokens lack. */
export function timelineQuery(address: PullLocation, after: string | undefined): Operation {
  return pullQuery(
    "Timeline",
    address,
    after,
    (page) =>
      `timelineItems(${page}, itemTypes: [REVIEW_REQUESTED_EVENT, PULL_REQUEST_COMMIT, HEAD_REF_FORCE_PUSHED_EVENT]) {
      ${PAGE} nodes { __typename
        ... on PullRequestCommit { id commit { oid } }
        ... on HeadRefForcePushedEvent { id afterCommit { oid } }
        ... on ReviewRequestedEvent { id actor { __typename login }
          requestedReviewer { __typename ... on User { login } ... on Bot { login } } } } }`,
  );
}

/** Reads only the first page of requested reviewers. `totalCount` accounts for any beyond it. */
export function mergeStateQuery(address: PullLocation): Operation {
  return pullQuery(
    "MergeState",
    address,
    undefined,
    (page) =>
      `mergeStateStatus reviewDecision reviewRequests(${page}) { totalCount
        nodes { requestedReviewer { __typename ... on User { login } ... on Bot { login } } } }`,
  );
}

function pullQuery(
  name: string,
  address: PullLocation,
  after: string | undefined,
  list: (page: string) => string,
): Operation {
  const variables = new QueryVariables();
  const repository = variables.repository(address.repository);
  const number = variables.add("Int!", address.number);
  const field = list(`first: 100, after: ${variables.add("String", after)}`);
  return variables.operation(`query ${name}`, `${repository} { pullRequest(number: ${number}) { ${field} } }`);
}

function listField(name: ListName, size: number, after: string): string {
  const page = `first: ${size}, after: ${after}`;
  switch (name) {
    case "threads":
      return `threads: reviewThreads(${page}) { ${PAGE} nodes { ${THREAD} ${firstComments(size)} } }`;
    case "comments":
      return `comments(${page}) { ${PAGE} nodes { ${COMMENT} } }`;
    case "reviews":
      return `reviews(${page}) { ${PAGE} nodes { ${COMMENT} state reviewed: commit { oid } } }`;
    case "drafts":
      return `drafts: reviews(states: PENDING, first: ${Math.min(size, DRAFTS_PER_PAGE)}, after: ${after}) { ${PAGE}
        nodes { id fullDatabaseId body viewerDidAuthor ${AUTHOR} ${firstComments(size)} } }`;
  }
}

function firstComments(size: number): string {
  return `comments(first: ${size}) { ${INLINE_COMMENTS} }`;
}
