import { test } from "node:test";
import { assert, assertEquals } from "@std/assert";
import { bodies, CART, lines, setup } from "./setup.ts";

const FULL_READ = `query Read($owner: String!, $name: String!, $n: Int!) {
  viewer { login databaseId } rateLimit { cost remaining resetAt nodeCount }
  repository(owner: $owner, name: $name) { id nameWithOwner viewerPermission defaultBranchRef { name target { oid } }
    pullRequest(number: $n) { url state isDraft locked mergeable changedFiles title ...Text
      headRefName headRefOid headRef { target { oid } } headRepository { id nameWithOwner } baseRefName baseRefOid
      reviewThreads(first: 100) { totalCount nodes {
        id path subjectType line startLine originalLine originalStartLine diffSide startDiffSide
        isResolved isOutdated resolvedBy { login } viewerCanReply viewerCanResolve viewerCanUnresolve
        comments(first: 100) { nodes { ...Text ...Hidden databaseId fullDatabaseId url state diffHunk EXTRA
          replyTo { id } originalCommit { oid } pullRequestReview { id } reactionGroups { content viewerHasReacted } } } } }
      comments(first: 100) { nodes { ...Text ...Hidden fullDatabaseId url } }
      reviews(first: 100) { nodes { ...Text ...Hidden fullDatabaseId url state submittedAt commit { oid } } }
      timelineItems(first: 100, itemTypes: [REVIEW_REQUESTED_EVENT]) { nodes { __typename } } } } }
fragment Who on Actor { __typename login ... on Bot { databaseId } ... on User { databaseId } }
fragment Text on Comment { id body createdAt lastEditedAt viewerDidAuthor authorAssociation author { ...Who } editor { ...Who } }
fragment Hidden on Minimizable { isMinimized minimizedReason }`;
const TARGET = { owner: "acme", name: "shop", n: 1 };

test("a whole pull request is read for one point, and a connection per comment makes it 101", async (t) => {
  const { api, pr, reviewer, sandbox } = await setup(t);
  pr.comment(reviewer, "General remark");
  const { data, errors } = await api.graphql(FULL_READ.replace("EXTRA", ""), TARGET);
  assertEquals(errors, undefined);
  assertEquals([data.rateLimit.cost, data.rateLimit.nodeCount, data.rateLimit.remaining], [1, 10_400, 4999]);
  const pull = data.repository.pullRequest;
  assertEquals([pull.url, pull.headRefOid, pull.changedFiles], [pr.url, pr.head, 1]);
  const [root] = pull.reviewThreads.nodes[0].comments.nodes;
  assertEquals(root.diffHunk, "@@ -7,7 +7,7 @@\n line 7\n line 8\n line 9\n-line 10\n+changed 10");
  assert(root.databaseId > 2 ** 32);
  assertEquals(root.fullDatabaseId, String(root.databaseId));
  assertEquals(bodies(pull.comments.nodes), ["General remark"]);
  await api.graphql(FULL_READ.replace("EXTRA", "reactions(first: 1) { totalCount }"), TARGET);
  assertEquals(sandbox.requests.map(({ points }) => points), [1, 101]);
});

test("two sandboxes give the same ids and commits", async (t) => {
  const [a, b] = [await setup(t), await setup(t)];
  assertEquals([a.pr.head, a.thread.id, a.token], [b.pr.head, b.thread.id, b.token]);
});

test("paging reaches every thread, even when an earlier one is deleted between pages", async (t) => {
  const { api, pr, bot, thread } = await setup(t);
  for (let i = 0; i < 100; i++) pr.thread(bot, { path: "src/cart.ts", line: 10, body: `${i}` });
  const first = (await api.pull("reviewThreads(first: 100) { pageInfo { hasNextPage endCursor } }")).reviewThreads;
  assert(first.pageInfo.hasNextPage);
  thread.comments[0].delete();
  const rest = await api.pull(
    `reviewThreads(first: 100, after: "${first.pageInfo.endCursor}") { nodes { id } pageInfo { hasNextPage } }`,
  );
  assertEquals(rest.reviewThreads, { nodes: [{ id: pr.threads.at(-1).id }], pageInfo: { hasNextPage: false } });
});

test("queries beyond the limits are refused", async (t) => {
  const { api, pr } = await setup(t);
  const onPull = (fields) => `{ node(id: "${pr.id}") { ... on PullRequest { ${fields} } } }`;
  for (
    const [query, type] of [
      [onPull("comments { nodes { id } }"), "MISSING_PAGINATION_BOUNDARIES"],
      [onPull("comments(first: 101) { nodes { id } }"), "EXCESSIVE_PAGINATION"],
      [onPull('comments(first: 1, after: "nonsense") { nodes { id } }'), "INVALID_CURSOR_ARGUMENTS"],
      [
        onPull(
          "reviews(first: 100) { nodes { comments(first: 100) { nodes { reactions(first: 100) { totalCount } } } } }",
        ),
        "MAX_NODE_LIMIT_EXCEEDED",
      ],
      [`{ nodes(ids: ${JSON.stringify(Array(101).fill(pr.id))}) { id } }`, "ARGUMENT_LIMIT"],
      [onPull("milestone { id }"), "NOT_SIMULATED"],
      [onPull("noSuchField"), undefined],
    ]
  ) assertEquals((await api.graphql(query)).errors[0].type, type);
});

test("nodes() answers null and an error for each unknown id", async (t) => {
  const { api, thread } = await setup(t);
  const { data, errors } = await api.graphql(`{ nodes(ids: ["gone", "${thread.id}"]) { id } }`);
  assertEquals(data.nodes, [null, { id: thread.id }]);
  assertEquals([errors[0].type, errors[0].path], ["NOT_FOUND", ["nodes", 0]]);
});

test("a thread follows its line through pushes and is outdated once the line changes", async (t) => {
  const { api, pr, bot } = await setup(t);
  const range = pr.thread(bot, { path: "src/cart.ts", startLine: 8, line: 10, body: "Range" });
  const fields = "line startLine originalLine isOutdated";
  pr.push({ "src/cart.ts": lines(2, "new") + CART });
  assertEquals(await api.thread(fields, range), { line: 12, startLine: 10, originalLine: 10, isOutdated: false });
  pr.forcePush({ "src/cart.ts": CART.replace("line 9\n", "other\n") });
  assertEquals(await api.thread(fields, range), { line: null, startLine: null, originalLine: 10, isOutdated: true });
  assertEquals((await api.thread(fields)).line, 10);
  pr.push({ "src/cart.ts": null });
  assertEquals((await api.thread(fields)).isOutdated, true);
});

test("a recorded thread keeps its id, hunk and position", async (t) => {
  const { api, pr, bot } = await setup(t);
  const recorded = pr.thread(bot, { path: "a", line: 3, body: "b", id: 77, diffHunk: "@@", current: { line: null } });
  assertEquals(await api.thread("isOutdated comments(first: 1) { nodes { fullDatabaseId diffHunk } }", recorded), {
    isOutdated: true,
    comments: { nodes: [{ fullDatabaseId: "77", diffHunk: "@@" }] },
  });
});

test("a draft is seen by its author alone, and inside threads only when the switch says so", async (t) => {
  const { api, as, pr, thread, author, reviewer, sandbox } = await setup(t);
  pr.draft(author, { replies: [{ thread, body: "Unfinished" }] });
  const states = async (client) =>
    (await client.thread("comments(first: 9) { nodes { state } }")).comments.nodes.map((c) => c.state);
  const drafts = async (client) => (await client.pull("reviews(states: PENDING) { totalCount }")).reviews.totalCount;
  assertEquals([await states(api), await drafts(api)], [["SUBMITTED", "PENDING"], 1]);
  assertEquals([await states(as(reviewer)), await drafts(as(reviewer))], [["SUBMITTED"], 0]);
  sandbox.switches.draftsInThreads = false;
  assertEquals([await states(api), await drafts(api)], [["SUBMITTED"], 1]);
});

test("one bot has several logins", async (t) => {
  const { api, as, pr, bot, thread, sandbox } = await setup(t);
  pr.thread(sandbox.bot("copilot-pull-request-reviewer"), { path: "src/cart.ts", line: 10, body: "Hm" });
  thread.resolve(bot);
  const logins = async (path) => (await api.rest("GET", path)).body.map(({ user }) => user.login);
  assertEquals(await logins("/pulls/1/comments"), ["coderabbitai[bot]", "Copilot"]);
  assertEquals(await logins("/pulls/1/reviews"), ["coderabbitai[bot]", "copilot-pull-request-reviewer[bot]"]);
  assertEquals(await api.thread("resolvedBy { login } comments(first: 1) { nodes { author { __typename login } } }"), {
    resolvedBy: { login: "coderabbitai[bot]" },
    comments: { nodes: [{ author: { __typename: "Bot", login: "coderabbitai" } }] },
  });
  assertEquals((await as(bot).graphql("{ viewer { login } }")).data.viewer.login, "coderabbitai[bot]");
  assertEquals((await as(bot).send("GET", "/api/v3/user")).status, 403);
  sandbox.switches.botResolverNamed = false;
  assertEquals(await api.thread("resolvedBy { login }"), { resolvedBy: null });
});

test("a deleted account and a deleted fork read as null", async (t) => {
  const { api, repo, reviewer } = await setup(t);
  const fork = repo.fork(reviewer);
  const pr = repo.openPullRequest({ author: reviewer, from: fork, files: { "a.txt": "a\n" } });
  const fields = "author { login } isCrossRepository headRepository { nameWithOwner } headRefOid";
  assertEquals((await api.pull(fields, pr)).headRepository, { nameWithOwner: "reviewer/shop" });
  fork.delete();
  reviewer.isDeleted = true;
  assertEquals(await api.pull(fields, pr), {
    author: null,
    isCrossRepository: true,
    headRepository: null,
    headRefOid: pr.head,
  });
  assertEquals((await api.rest("GET", "/pulls/2")).body.head.repo, null);
});

test("files, folders and commits are read by expression", async (t) => {
  const { api, pr } = await setup(t);
  const sha = pr.push({ "logo.png": new Uint8Array([1, 0, 2]) }, "Add a logo");
  const { data } = await api.graphql(`{ repository(owner: "acme", name: "shop") {
    text: object(expression: "${sha}:src/cart.ts") { ... on Blob { text } }
    binary: object(expression: "discount:logo.png") { ... on Blob { text isBinary } }
    folder: object(expression: "HEAD:src") { ... on Tree { entries { path type } } }
    commit: object(expression: "${sha.slice(0, 7)}") { ... on Commit { oid message } }
    missing: object(expression: "${sha}:nothing") { oid }
    pullRequests(first: 5, headRefName: "discount", states: OPEN) { nodes { number } } } }`);
  assertEquals(data.repository, {
    text: { text: CART },
    binary: { text: null, isBinary: true },
    folder: { entries: [{ path: "src/cart.ts", type: "blob" }] },
    commit: { oid: sha, message: "Add a logo" },
    missing: null,
    pullRequests: { nodes: [{ number: 1 }] },
  });
});

test("a bad token is 401, and a private repository does not exist for strangers", async (t) => {
  const { as, client, repo, reviewer, thread } = await setup(t);
  assertEquals((await client("wrong").post("{ viewer { login } }")).status, 401);
  repo.isPrivate = true;
  const stranger = as(reviewer);
  assertEquals((await stranger.rest("GET", "/pulls/1")).status, 404);
  const { errors } = await stranger.graphql(
    `{ repository(owner: "acme", name: "shop") { id } node(id: "${thread.id}") { id } }`,
  );
  assertEquals(errors.map(({ type }) => type), ["NOT_FOUND", "NOT_FOUND"]);
});
