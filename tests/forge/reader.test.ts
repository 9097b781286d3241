import { assert, assertEquals, assertMatch } from "@std/assert";
import { test } from "node:test";
import { connect } from "../../src/forge/connect.ts";
import { THROTTLE_SHAPES } from "../../src/sandbox/mod.ts";
import { failsWith, jsonResponse, onSandbox, onStub } from "./setup.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(`Remark ${index}`));
const ids = (items) => items.map(({ id }) => id);

test("readReview() reads 100 threads in one request that costs one point", async (t) => {
  const { sandbox, reader, thread } = await onSandbox(t);
  const threads = times(100, thread);
  assertEquals(ids((await reader.readReview()).threads), ids(threads));
  assertEquals(sandbox.requests.map(({ points }) => points), [1]);
});

test("readReview() puts a review into our words", async (t) => {
  const { reader, pull, repo, author, reviewer, bot } = await onSandbox(t);
  const reviewed = pull.head;
  const thread = pull.thread(bot, { path: "cart.ts", startLine: 2, line: 3, body: "Wrong total." });
  thread.comments[0].react(author);
  thread.reply(reviewer, "Agreed").edit(reviewer, "Agreed!");
  thread.resolve(bot);
  pull.review(reviewer, { body: "Please add tests.", state: "CHANGES_REQUESTED" }).dismiss(author);
  pull.comment(reviewer, "Hello").react(reviewer);
  pull.autoMergeBy = author;
  const tip = pull.push({ "cart.ts": "first\na\nb\nc\nd\n" });

  const review = await reader.readReview();
  assertEquals(review.viewer, { login: "pr-author", bot: false });
  assertEquals(review.pull.repository, { id: repo.id, name: "acme/shop", cloneUrl: `${repo.url}.git` });
  assertEquals([review.pull.tipSha, review.pull.baseSha, review.pull.autoMerge], [tip, repo.tip("main"), true]);
  const { comments, ...rest } = review.threads[0];
  assertEquals(rest, {
    id: thread.id,
    path: "cart.ts",
    side: "new",
    reviewedLines: { start: 2, end: 3 },
    currentLines: { start: 3, end: 4 },
    resolved: true,
    resolvedBy: { login: "review-bot", bot: true },
    mayReply: true,
    mayTransition: true,
  });
  assertEquals(comments[0], {
    id: thread.comments[0].id,
    number: String(thread.comments[0].databaseId),
    kind: "thread",
    url: thread.comments[0].url,
    author: { login: "review-bot", bot: true },
    body: "Wrong total.",
    edited: false,
    reacted: true,
    reviewedSha: reviewed,
  });
  assertEquals([comments[1].body, comments[1].edited], ["Agreed!", true]);
  assertEquals(review.reviews.map(({ body, reviewedSha }) => [body, reviewedSha]), [["Please add tests.", reviewed]]);
  assertEquals(review.comments.map(({ kind, reacted }) => [kind, reacted]), [["comment", false]]);
});

for (const fileThreadLine of [1, null]) {
  test(`a thread on a whole file has no lines when GitHub gives ${fileThreadLine}`, async (t) => {
    const { reader, pull, bot } = await onSandbox(t, { fileThreadLine });
    pull.thread(bot, { path: "cart.ts", body: "Rename this file." });
    const [thread] = (await reader.readReview()).threads;
    assertEquals([thread.reviewedLines, thread.currentLines], [undefined, undefined]);
  });
}

test("an app viewer, a deleted account, a lagging head and a merged pull request are reported as such", async (t) => {
  const { sandbox, as, pull, bot, reviewer } = await onSandbox(t);
  pull.comment(reviewer, "Bye");
  reviewer.isDeleted = true;
  sandbox.faults.lag = { reads: 10, only: "head" };
  const tip = pull.push({ "cart.ts": "new\n" });
  pull.merge();
  const review = await (await as(sandbox.token(bot))).reader.readReview();
  assertEquals(review.viewer, { login: "review-bot", bot: true });
  assertEquals(review.comments[0].author, { login: "ghost", bot: false });
  assertEquals([review.pull.tipSha, review.pull.state], [tip, "merged"]);
});

test("readReview() follows every collection's pages, nested ones in one request", async (t) => {
  const { sandbox, reader, pull, thread, reviewer, runtime } = await onSandbox(t);
  const threads = times(101, thread);
  for (const long of [threads[0], threads[1], threads[100]]) {
    pull.review(reviewer, { body: "More", replies: times(120, (body) => ({ thread: long, body })) });
  }
  times(201, (body) => pull.comment(reviewer, body));
  const review = await reader.readReview();
  assertEquals(review.threads.map(({ comments }) => ids(comments)), threads.map(({ comments }) => ids(comments)));
  assertEquals([ids(review.comments), review.reviews.length], [ids(pull.comments), 3]);
  assertEquals(sandbox.requests.length, 3);
  assertMatch(runtime.lines[0], /Read 100 threads/);
});

for (const draftsInThreads of [true, false]) {
  test(`only the viewer's draft is read, whole and apart (drafts in threads: ${draftsInThreads})`, async (t) => {
    const { reader, pull, thread, author, reviewer } = await onSandbox(t, { draftsInThreads });
    const published = thread();
    pull.draft(reviewer, { body: "Not ours", replies: [{ thread: published, body: "Hidden" }] });
    assertEquals((await reader.readReview()).draft, undefined);
    const draft = pull.draft(author, {
      body: "Mine",
      threads: [{ path: "cart.ts", line: 1, body: "Unpublished" }],
      replies: times(105, (body) => ({ thread: published, body })),
    });
    const review = await reader.readReview();
    assertEquals(review.threads.map(({ comments }) => ids(comments)), [ids(published.comments)]);
    assertEquals([review.draft.id, ids(review.draft.comments), review.reviews], [draft.id, ids(draft.comments), []]);
  });
}

test("a read starts again when the head moves or a deletion shifts the pages", async (t) => {
  const { sandbox, reader, pull, thread, runtime } = await onSandbox(t);
  times(103, thread);
  sandbox.after(({ index }) => {
    if (index === 0) pull.push({ "other.ts": "x\n" });
    if (index === 2) pull.threads[0].comments[0].delete();
  });
  const review = await reader.readReview();
  assertEquals([review.pull.tipSha, ids(review.threads)], [pull.head, ids(pull.threads)]);
  assertEquals(runtime.lines.filter((line) => line.includes("starting again")).length, 2);

  sandbox.after(({ index }) => pull.push({ "other.ts": `${index}\n` }));
  await failsWith("forge", () => reader.readReview(), "kept changing");
});

test("a second page that keeps failing fails the read", async (t) => {
  const { sandbox, reader, thread } = await onSandbox(t);
  times(101, thread);
  sandbox.faults.add({ kind: "error", at: "before", status: 500 }, { when: ({ index }) => index > 0, times: Infinity });
  await failsWith("forge", () => reader.readReview(), "HTTP 500");
  assertEquals(sandbox.requests.length, 5);
});

const threadsOf = (json) => json.data.repository.pullRequest.threads;
const holes = [
  ["a null item", (json) => threadsOf(json).nodes[0] = null],
  ["a null list", (json) => threadsOf(json).nodes = null],
  ["a null nested item", (json) => threadsOf(json).nodes[0].comments.nodes = [null]],
  ["a missing collection", (json) => delete json.data.repository.pullRequest.comments],
  ["a null pull request without an error", (json) => json.data.repository.pullRequest = null],
  ["an error beside whole data", (json) => json.errors = [{ message: "Something went wrong" }]],
  ["a cursor that stands still", (json) => threadsOf(json).pageInfo.hasNextPage = true],
  ["more pages but no cursor", (json) => threadsOf(json).pageInfo = { hasNextPage: true, endCursor: null }],
];
for (const [hole, change] of holes) {
  test(`readReview() fails on ${hole}`, async (t) => {
    const { altered, thread } = await onSandbox(t);
    thread();
    const { reader } = await altered(change);
    await failsWith("forge", () => reader.readReview(), "completely");
  });
}

const passing = [
  { kind: "resource-limit", pageSize: 20 },
  { kind: "error", at: "before", status: 502 },
  { kind: "error", at: "before", status: 504 },
  { kind: "drop", at: "before" },
];
for (const fault of passing) {
  test(`readReview() recovers from ${JSON.stringify(fault)}`, async (t) => {
    const { sandbox, reader, thread } = await onSandbox(t);
    const threads = times(30, thread);
    sandbox.faults.add(fault, { times: fault.kind === "resource-limit" ? Infinity : 2 });
    assertEquals(ids((await reader.readReview()).threads), ids(threads));
    assertEquals(ids((await reader.readThreads(ids(threads))).threads), ids(threads));
  });
}

for (const shape of THROTTLE_SHAPES.filter((shape) => shape !== "abuse-422" && shape !== "too-quickly")) {
  test(`a read waits out ${shape} and says so`, async (t) => {
    const { sandbox, reader, runtime } = await onSandbox(t);
    sandbox.faults.add({ kind: "throttle", shape, seconds: 30 });
    await reader.readReview();
    assert(runtime.sleeps.length === 1 && runtime.sleeps[0] >= 30_000);
    assertMatch(runtime.lines[0], /^Waiting \(\d+ (s|minutes) left\): .*rate limit/);
  });
}

test("a read gives up on a long or endless limit and says when to come back", async (t) => {
  const { sandbox, reader, runtime } = await onSandbox(t);
  sandbox.faults.add({ kind: "throttle", shape: "secondary-403", seconds: 1800 });
  await failsWith("throttled", () => reader.readReview(), "again in 30 minutes");
  assertEquals(runtime.sleeps, []);
  sandbox.faults.add({ kind: "throttle", shape: "secondary-429", seconds: 1 }, { times: Infinity });
  await failsWith("throttled", () => reader.readReview());
});

test("an unknown pull request or repository is not found, and a revoked token is refused", async (t) => {
  const { address, runtime, sandbox, reader } = await onSandbox(t);
  for (const change of [{ number: 9 }, { repository: "acme/other" }]) {
    const forge = await connect({ ...address, ...change }, runtime);
    await failsWith("not-found", () => forge.reader.readReview(), "no access");
  }
  sandbox.revoke(runtime.env.GH_ENTERPRISE_TOKEN);
  await failsWith("credentials", () => reader.readReview(), "GH_ENTERPRISE_TOKEN");
});

test("readThreads() tells ours from deleted and foreign ones in one request", async (t) => {
  const { sandbox, reader, repo, pull, thread, author, bot } = await onSandbox(t);
  const [kept, deleted] = times(3, thread);
  deleted.comments[0].delete();
  const other = repo.openPullRequest({ author, files: { "x.ts": "x\n" } }).thread(bot, {
    path: "x.ts",
    line: 1,
    body: "X",
  });
  const read = await reader.readThreads([kept.id, deleted.id, other.id, kept.id, pull.id]);
  assertEquals([read.pull.id, ids(read.threads), read.foreign], [pull.id, [kept.id], [other.id, pull.id]]);
  assertEquals(sandbox.requests.length, 1);
  assertEquals((await reader.readThreads([])).threads, []);
});

test("readThreads() pages ids and comments, and takes no unexplained null for a deletion", async (t) => {
  const { reader, pull, thread, reviewer, altered } = await onSandbox(t);
  const threads = times(101, thread);
  pull.review(reviewer, { replies: times(101, (body) => ({ thread: threads[100], body })) });
  const read = await reader.readThreads(ids(threads));
  assertEquals([read.threads.length, read.threads[100].comments.length], [101, 102]);
  const forge = await altered((json) => json.data.nodes = [null]);
  await failsWith("forge", () => forge.reader.readThreads([threads[0].id]), "gap");
});

test("hasWriteAccess() asks once for each person, and never for a bot", async () => {
  const { reader, requests } = await onStub(({ url }) =>
    jsonResponse({ permission: /maintainer/.test(url) ? "write" : "read" })
  );
  const actors = [["maintainer", false], ["Maintainer", false], ["reviewer", false], ["maintainer", true]];
  const answers = [];
  for (const [login, bot] of actors) answers.push(await reader.hasWriteAccess({ login, bot }));
  assertEquals([answers, requests.length], [[true, true, false, false], 2]);
});

test("hasWriteAccess() goes by the author's association when the token may not ask", async (t) => {
  const { sandbox, address, runtime, repo, pull, reviewer } = await onSandbox(t);
  repo.grant(sandbox.user("maintainer"), "write");
  pull.comment(sandbox.user("maintainer"), "Fine by me");
  pull.comment(reviewer, "And me");
  const transport = async ({ url, ...init }) =>
    init.method === "GET"
      ? jsonResponse({ message: "Must have push access" }, 403)
      : jsonResponse(await (await fetch(url, init)).json());
  const { reader } = await connect(address, { ...runtime, transport });
  const { comments } = await reader.readReview();
  assertEquals(await Promise.all(comments.map(({ author }) => reader.hasWriteAccess(author))), [true, false]);
});

test("readChecks() reads every page, and is unavailable to a fine-grained token", async (t) => {
  const { sandbox, reader, pull, author, as } = await onSandbox(t);
  times(100, (name) => pull.check(name));
  pull.check("running", { conclusion: null });
  const checks = await reader.readChecks(pull.head);
  assertEquals([checks.length, checks[0].status, checks[100].status], [101, "passed", "pending"]);
  assert("unavailable" in await (await as(sandbox.token(author, {}))).reader.readChecks(pull.head));
  assert("unavailable" in await reader.readChecks("a".repeat(40)));
});

test("readChecks() keeps the newest run of a name in each suite, and adds commit statuses", async () => {
  const run = (id, suite, conclusion) => ({
    id,
    name: "test",
    status: "completed",
    conclusion,
    check_suite: { id: suite },
  });
  const { reader } = await onStub(({ url }) =>
    jsonResponse(
      url.includes("check-runs")
        ? {
          total_count: 4,
          check_runs: [run(4, 3, "skipped"), run(3, 1, "success"), run(2, 2, "timed_out"), run(1, 1, "failure")],
        }
        : { total_count: 1, statuses: [{ id: 1, context: "deploy", state: "error" }] },
    )
  );
  assertEquals((await reader.readChecks("abc1234")).map(({ id, name, status }) => `${id} ${name} ${status}`), [
    "3 test passed",
    "2 test failed",
    "4 test neutral",
    "status-1 deploy failed",
  ]);
});

test("readChecks() reads every page of commit statuses, each at its newest state", async (t) => {
  const { reader, pull } = await onSandbox(t);
  times(100, (name) => pull.status(name));
  pull.status("deploy");
  pull.status("deploy", "failure");
  const checks = await reader.readChecks(pull.head);
  assertEquals([checks.length, checks[0].status], [101, "passed"]);
  assertEquals([checks[100].name, checks[100].status], ["deploy", "failed"]);
});

test("hasWriteAccess() follows the role that the repository grants", async (t) => {
  const { sandbox, reader, repo } = await onSandbox(t);
  for (const role of ["admin", "write", "read"]) repo.grant(sandbox.user(`may-${role}`), role);
  const logins = ["may-admin", "may-write", "may-read", "stranger"];
  const answers = await Promise.all(logins.map((login) => reader.hasWriteAccess({ login, bot: false })));
  assertEquals(answers, [true, true, false, false]);
});
