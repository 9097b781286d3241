import { test } from "node:test";
import { assertEquals, assertMatch } from "@std/assert";
import { bodies, CART, lines, setup } from "./setup.ts";

test("lists hold 30 items and continue through the Link header", async (t) => {
  const { api, pr, bot, sandbox } = await setup(t);
  for (let i = 1; i <= 31; i++) pr.comment(bot, `${i}`);
  const first = await api.rest("GET", "/issues/1/comments");
  assertEquals([first.body.length, first.headers["x-ratelimit-remaining"]], [30, "4999"]);
  const next = await api.send("GET", /<([^>]+)>; rel="next"/.exec(first.headers.link)[1].slice(sandbox.url.length));
  assertEquals([bodies(next.body), next.headers.link.includes("next")], [["31"], false]);
  assertEquals(
    (await api.rest("GET", "/issues/1/comments", undefined, { "if-none-match": first.headers.etag })).status,
    304,
  );
});

test("malformed requests are refused", async (t) => {
  const { api } = await setup(t);
  const responses = [
    await api.rest("GET", "", undefined, { "user-agent": "" }),
    await api.rest("GET", "", undefined, { "x-github-api-version": "1999-01-01" }),
    await api.rest("GET", "/pulls/1/"),
    await api.rest("POST", "/issues/1/comments", "{"),
    await api.rest("POST", "/issues/1/comments", { body: 7 }),
  ];
  assertEquals(responses.map(({ status }) => status), [403, 400, 404, 400, 422]);
});

test("a reply goes to a root comment only, and a repeated reaction answers 200", async (t) => {
  const { api, thread } = await setup(t);
  const root = thread.comments[0].databaseId;
  const reply = await api.rest("POST", `/pulls/1/comments/${root}/replies`, { body: "Yes" });
  assertEquals([reply.status, reply.body.in_reply_to_id], [201, root]);
  assertEquals((await api.rest("POST", `/pulls/1/comments/${reply.body.id}/replies`, { body: "No" })).status, 404);
  const react = async () => (await api.rest("POST", `/pulls/comments/${root}/reactions`, { content: "+1" })).status;
  assertEquals([await react(), await react(), thread.comments[0].reactions.length], [201, 200, 1]);
  await api.rest("PATCH", `/pulls/comments/${reply.body.id}`, { body: "Edited" });
  assertEquals((await api.rest("DELETE", `/pulls/comments/${root}`)).status, 204);
  assertEquals(bodies(thread.comments), ["Edited"]);
});

test("a review is drafted and submitted, and an inline comment needs a line in the diff", async (t) => {
  const { api, pr } = await setup(t);
  const { body: draft } = await api.rest("POST", "/pulls/1/reviews", { body: "Summary" });
  assertEquals([draft.state, draft.submitted_at], ["PENDING", undefined]);
  assertEquals(
    (await api.rest("POST", `/pulls/1/reviews/${draft.id}/events`, { event: "COMMENT" })).body.state,
    "COMMENTED",
  );
  const inline = (line) =>
    api.rest("POST", "/pulls/1/comments", { body: "x", commit_id: pr.head, path: "src/cart.ts", line });
  assertEquals((await inline(10)).status, 201);
  assertEquals((await inline(25)).body.errors[0].field, "pull_request_review_thread.line");
});

test("contents come as base64 or raw, and above 1 MB only raw", async (t) => {
  const { api, pr } = await setup(t);
  const sha = pr.push({ "a b/big.txt": "x".repeat(1_100_000) });
  const get = async (path, headers) => (await api.rest("GET", `/contents/${path}?ref=${sha}`, undefined, headers)).body;
  assertEquals(atob((await get("src/cart.ts")).content), CART);
  assertEquals((await get("a%20b/big.txt")).encoding, "none");
  assertEquals((await get("a%20b/big.txt", { accept: "application/vnd.github.raw+json" })).length, 1_100_000);
  assertEquals((await get("src")).map(({ path }) => path), ["src/cart.ts"]);
  assertEquals((await get("nothing")).message, "Not Found");
});

test("compare gives status, merge base, renames and patches", async (t) => {
  const { api, pr, repo } = await setup(t);
  const start = pr.base;
  pr.push({ "README.md": null, "docs/README.md": lines(9, "doc") });
  const compare = async (base, head) => (await api.rest("GET", `/compare/${base}...${head}`)).body;
  const ahead = await compare("main", pr.head);
  assertEquals([ahead.status, ahead.ahead_by], ["ahead", 2]);
  assertEquals(ahead.files.map((file) => [file.status, file.previous_filename]), [["renamed", "README.md"], [
    "modified",
    undefined,
  ]]);
  assertMatch(ahead.files[1].patch, /^@@ -7,7 \+7,7 @@\n[^]*\n-line 10\n\+changed 10\n/);
  assertEquals((await compare(pr.head, "main")).status, "behind");
  repo.commit("main", { "other.txt": "x\n" });
  const diverged = await compare("main", pr.head);
  assertEquals([diverged.status, diverged.merge_base_commit.sha, diverged.files.length], ["diverged", start, 2]);
});

test("compare stops at 300 files, while the pull request lists them all", async (t) => {
  const { api, pr } = await setup(t);
  pr.push(Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`many/${i}`, "same\n"])));
  assertEquals((await api.rest("GET", `/compare/main...${pr.head}`)).body.files.length, 300);
  assertEquals((await api.rest("GET", "/pulls/1/files?per_page=100&page=4")).body.length, 1);
});

test("check runs belong to a commit and are closed to fine-grained tokens", async (t) => {
  const { api, as, author, pr } = await setup(t);
  pr.check("test", { conclusion: "failure" });
  pr.push({ "a.txt": "a\n" });
  pr.check("test", { conclusion: null });
  const path = `/commits/${pr.head}/check-runs`;
  assertEquals((await api.rest("GET", path)).body.check_runs.map(({ status }) => status), ["in_progress"]);
  assertEquals((await as(author, {}).rest("GET", path)).status, 403);
});

test("the combined status takes the newest of each context, and is pending when there is none", async (t) => {
  const { api, pr } = await setup(t);
  const combined = async () => {
    const { body } = await api.rest("GET", `/commits/${pr.head}/status`);
    return [body.state, ...body.statuses.map(({ context, state }) => `${context} ${state}`)];
  };
  pr.status("deploy");
  pr.push({ "a.txt": "a\n" });
  assertEquals(await combined(), ["pending"]);
  pr.status("deploy", "error");
  pr.status("lint", "pending");
  assertEquals(await combined(), ["failure", "deploy error", "lint pending"]);
  pr.status("deploy");
  assertEquals(await combined(), ["pending", "deploy success", "lint pending"]);
  pr.status("lint");
  assertEquals(await combined(), ["success", "deploy success", "lint success"]);
  assertEquals((await api.rest("GET", `/commits/${"a".repeat(40)}/status`)).status, 404);
});

test("only someone who can push may ask for another's permission", async (t) => {
  const { sandbox, api, as, pr } = await setup(t);
  pr.repository.grant(sandbox.user("maintainer"), "admin");
  const ask = (client, login) => client.rest("GET", `/collaborators/${login}/permission`);
  assertEquals((await ask(api, "maintainer")).body.permission, "admin");
  assertEquals((await ask(api, "stranger")).body.permission, "read");
  assertEquals((await ask(as(sandbox.user("stranger")), "maintainer")).status, 403);
});

test("a recorded thread keeps its ids", async (t) => {
  const { api, author, pr } = await setup(t);
  const thread = pr.thread(author, { path: "a.txt", body: "Why?", id: 7, nodeId: "PRRC_old", threadId: "PRRT_old" });
  const [{ id, node_id }] = (await api.rest("GET", "/pulls/1/comments")).body;
  assertEquals([thread.id, id, node_id], ["PRRT_old", 7, "PRRC_old"]);
});
