import { test } from "node:test";
import { assertEquals, assertStringIncludes } from "@std/assert";
import { batch, bodies, eventNames, setup } from "./setup.ts";

const reply = (api, thread, body, pullRequestReviewId) =>
  api.mutate(
    "addPullRequestReviewThreadReply",
    { pullRequestReviewThreadId: thread.id, body, pullRequestReviewId },
    "comment { id state }",
  );
const draft = async (api, pr, input = {}) =>
  (await api.mutate("addPullRequestReview", { pullRequestId: pr.id, ...input }, "pullRequestReview { id }"))
    .pullRequestReview.id;
const submit = (api, id) => api.mutate("submitPullRequestReview", { pullRequestReviewId: id, event: "COMMENT" });
const resolve = (api, thread) => api.mutate("resolveReviewThread", { threadId: thread.id });

test("a standalone reply is published at once, in an empty review", async (t) => {
  const { api, pr, thread, sandbox } = await setup(t);
  assertEquals((await reply(api, thread, "Yes")).comment.state, "SUBMITTED");
  assertEquals([pr.reviews.at(-1).body, pr.reviews.at(-1).state], ["", "COMMENTED"]);
  assertEquals(eventNames(sandbox), ["pull_request_review.submitted", "pull_request_review_comment.created"]);
  assertEquals(sandbox.writes.map(({ operations, login }) => [operations, login]), [[[
    "addPullRequestReviewThreadReply",
  ], "pr-author"]]);
});

test("beside a draft, a GraphQL reply silently joins it while REST and a second review are refused", async (t) => {
  const { api, pr, thread, author } = await setup(t);
  pr.draft(author);
  assertEquals((await reply(api, thread, "Hidden")).comment.state, "PENDING");
  const rest = await api.rest("POST", `/pulls/1/comments/${thread.comments[0].databaseId}/replies`, { body: "No" });
  assertEquals([rest.status, rest.body.errors[0].field], [422, "user_id"]);
  const second = await api.rest("POST", "/pulls/1/reviews", { body: "No", event: "COMMENT" });
  assertEquals(second.body.errors, ["User can only have one pending review per pull request"]);
  assertEquals(thread.comments.length, 1);
});

test("drafting is silent, and submitting fires N+1 events and one notification", async (t) => {
  const { api, pr, thread, sandbox } = await setup(t);
  const before = sandbox.notifications;
  const id = await draft(api, pr);
  for (const body of ["One", "Two"]) await reply(api, thread, body, id);
  assertEquals(sandbox.events.length, 0);
  await submit(api, id);
  assertEquals([sandbox.events.length, sandbox.notifications - before], [3, 1]);
  assertEquals(bodies(thread.comments.slice(1)), ["One", "Two"]);
  assertEquals((await reply(api, thread, "Late", id)).error.type, "VALIDATION");
  assertEquals((await api.mutate("deletePullRequestReview", { pullRequestReviewId: id })).error.type, "UNPROCESSABLE");
});

test("deleting a draft takes its comments and threads with it", async (t) => {
  const { api, pr, thread, sandbox } = await setup(t);
  const id = await draft(api, pr, { threads: [{ path: "src/cart.ts", line: 9, body: "New" }] });
  await reply(api, thread, "Draft", id);
  assertEquals(pr.allThreads.length, 2);
  await api.mutate("deletePullRequestReview", { pullRequestReviewId: id });
  assertEquals([pr.allThreads.length, thread.allComments.length, pr.reviews.length, sandbox.events.length], [
    1,
    1,
    1,
    0,
  ]);
});

test("an anchor outside the diff gives a null thread, or rejects the whole review", async (t) => {
  const { api, pr, sandbox } = await setup(t);
  const add = (line) =>
    api.mutate(
      "addPullRequestReviewThread",
      { pullRequestId: pr.id, path: "src/cart.ts", line, body: "x" },
      "thread { line }",
    );
  const whole = await api.rest("POST", "/pulls/1/reviews", { comments: [{ path: "README.md", line: 1, body: "x" }] });
  assertEquals(whole.body.errors, ["Pull request review thread path is invalid"]);
  assertEquals(await add(25), { thread: null, error: undefined });
  assertEquals((await add(13)).thread, { line: 13 });
  sandbox.switches.badAnchorFails = true;
  assertStringIncludes((await add(25)).error.message, "must be part of the diff");
});

test("resolving takes the author or write access, and a token with contents: write", async (t) => {
  const { as, bot, reviewer, repo, thread } = await setup(t);
  const app = as(bot, { contents: "read" });
  assertEquals(await app.thread("viewerCanReply viewerCanResolve"), { viewerCanReply: true, viewerCanResolve: false });
  const { error } = await resolve(app, thread);
  assertEquals([error.type, error.message], ["FORBIDDEN", "Resource not accessible by integration"]);
  assertEquals((await resolve(as(reviewer), thread)).error.type, "FORBIDDEN");
  assertEquals(thread.isResolved, false);
  repo.grant(reviewer, "write");
  await resolve(as(reviewer), thread);
  assertEquals(thread.resolvedBy, reviewer);
});

test("a read-only token and a locked conversation refuse comments; a closed one does not", async (t) => {
  const { api, as, author, reviewer, pr, thread } = await setup(t);
  const denied = await as(author, { pullRequests: "read" }).rest("POST", "/issues/1/comments", { body: "x" });
  assertEquals([denied.status, denied.headers["x-accepted-github-permissions"]], [403, "pull_requests=write"]);
  pr.lock();
  pr.close();
  assertEquals((await reply(as(reviewer), thread, "x")).error.type, "FORBIDDEN");
  assertEquals((await reply(api, thread, "x")).error, undefined);
});

test("blank and oversized bodies are refused, and other text is stored as sent", async (t) => {
  const { api, thread } = await setup(t);
  assertStringIncludes((await reply(api, thread, " \n")).error.message, "blank");
  assertStringIncludes((await reply(api, thread, "x".repeat(65_537))).error.message, "too long");
  await reply(api, thread, " 日本語 — 🎉\r\n");
  assertEquals(bodies(thread.comments.slice(1)), [" 日本語 — 🎉\r\n"]);
});

test("comments, reviews and the description can be edited and deleted by those who may", async (t) => {
  const { api, as, pr, thread, author, reviewer, sandbox } = await setup(t);
  const [inline, review] = [thread.reply(author, "a"), pr.review(author, { body: "a" })];
  sandbox.events.length = 0;
  const { id } =
    (await api.mutate("addComment", { subjectId: pr.id, body: "a" }, "commentEdge { node { id } }")).commentEdge.node;
  assertEquals((await as(reviewer).mutate("updateIssueComment", { id, body: "b" })).error.type, "FORBIDDEN");
  await api.mutate("updateIssueComment", { id, body: "b" });
  await api.mutate("updatePullRequestReviewComment", { pullRequestReviewCommentId: inline.id, body: "b" });
  await api.mutate("updatePullRequestReview", { pullRequestReviewId: review.id, body: "b" });
  await api.mutate("updatePullRequest", { pullRequestId: pr.id, body: "b", title: null });
  assertEquals(bodies([pr.comments[0], inline, review, pr]), ["b", "b", "b", "b"]);
  await api.mutate("deleteIssueComment", { id });
  await api.mutate("deletePullRequestReviewComment", { id: inline.id });
  assertEquals(eventNames(sandbox), [
    "issue_comment.created",
    "issue_comment.edited",
    "pull_request_review_comment.edited",
    "pull_request_review.edited",
    "pull_request.edited",
    "issue_comment.deleted",
    "pull_request_review_comment.deleted",
  ]);
});

test("a scripted bot answers only after the whole request has taken effect", async (t) => {
  const { api, sandbox, thread, bot } = await setup(t);
  sandbox.onEvent(({ name, subject }) => {
    if (name === "pull_request_review_comment.created" && subject.body === "One") thread.reply(bot, "Thanks");
  });
  await api.graphql(batch(thread, "One", "Two"));
  assertEquals(bodies(thread.comments.slice(1)), ["One", "Two", "Thanks"]);
});

const switched = {
  mutationsContinueAfterFailure: async ({ api, thread }) => {
    await api.graphql(batch(thread, "", "After"));
    return thread.comments.length === 2;
  },
  emptySubmitRefused: async ({ api, pr }) => !!(await submit(api, await draft(api, pr))).error,
  submitKeepsDraftBody: async ({ api, pr, thread, author }) => {
    const review = pr.draft(author, { body: "Kept", replies: [{ thread, body: "x" }] });
    await submit(api, review.id);
    return review.body === "Kept";
  },
  emptiedDraftVanishes: async ({ api, pr, thread, author }) => {
    await api.mutate("deletePullRequestReviewComment", { id: pr.draft(author).reply(thread, "x").id });
    return !pr.draftOf(author);
  },
  publishingReorders: async ({ api, pr, thread, author, bot }) => {
    const review = pr.draft(author, { replies: [{ thread, body: "Drafted" }] });
    thread.reply(bot, "Between");
    await submit(api, review.id);
    return thread.comments.at(-1).body === "Drafted";
  },
  submitFiresEdited: async ({ api, thread, sandbox }) => {
    await reply(api, thread, "x");
    return eventNames(sandbox).includes("pull_request_review.edited");
  },
  canResolveFollowsState: async ({ api }) => !(await api.thread("viewerCanUnresolve")).viewerCanUnresolve,
  repeatedResolveFails: async ({ api, thread, bot }) => {
    thread.resolve(bot);
    return !!(await resolve(api, thread)).error;
  },
  repeatedReactionFails: async ({ api, thread, author }) => {
    thread.comments[0].react(author);
    return !!(await api.mutate("addReaction", { subjectId: thread.comments[0].id, content: "THUMBS_UP" })).error;
  },
  replyReopensThread: async ({ api, thread, bot }) => {
    thread.resolve(bot);
    await reply(api, thread, "x");
    return !thread.isResolved;
  },
  trimsBodies: async ({ api, thread }) => {
    await reply(api, thread, " x\n");
    return thread.comments[1].body === "x";
  },
  largeDatabaseIds: async ({ api }) => (await api.pull("databaseId")).databaseId !== null,
  ghostUser: async ({ api, bot }) => {
    bot.isDeleted = true;
    return (await api.rest("GET", "/pulls/1/comments")).body[0].user !== null;
  },
};
for (const [name, observe] of Object.entries(switched)) {
  test(`the switch ${name} works both ways`, async (t) => {
    for (const value of [true, false]) {
      assertEquals(await observe(await setup(t, { switches: { [name]: value } })), value);
    }
  });
}

test("a thread on a whole file has the line that the switch says", async (t) => {
  const { api, pr, bot, sandbox } = await setup(t);
  const file = pr.thread(bot, { path: "src/cart.ts", body: "Whole file" });
  assertEquals(await api.thread("subjectType line", file), { subjectType: "FILE", line: null });
  sandbox.switches.fileThreadLine = 1;
  assertEquals(await api.thread("line", file), { line: 1 });
});
