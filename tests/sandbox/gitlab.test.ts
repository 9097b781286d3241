import { execFile } from "node:child_process";
import process from "node:process";
import { test } from "node:test";
import { promisify } from "node:util";
import { assertEquals, assertRejects } from "@std/assert";
import { request } from "undici";
import { MR, PROJECT, setup } from "./gitlab-setup.ts";
import { bodies, CART, eventNames } from "./setup.ts";

const statusOf = async (answer) => (await answer).status;
const bodyOf = async (answer) => (await answer).body;

test("a project is found by path or id, under a subfolder, and only read at its old path", async (t) => {
  const { sandbox, api, repo } = setup(t, { subfolder: "/gitlab" });
  const { web_url } = await bodyOf(api("GET", MR));
  assertEquals(web_url, "http://127.0.0.1/gitlab/acme/web/shop/-/merge_requests/1");
  assertEquals(await statusOf(api("GET", "/projects/acme/web/shop")), 404);
  assertEquals(await statusOf(sandbox.handle({ method: "GET", path: `/api/v4${MR}`, headers: {}, body: [] })), 404);
  repo.rename("acme/store");
  const { status, headers } = await api("GET", MR);
  assertEquals([status, headers.location], [301, `${sandbox.url}/api/v4/projects/${repo.databaseId}/merge_requests/1`]);
  assertEquals(await statusOf(api("POST", `${MR}/notes`, { body: "a" })), 405);
  assertEquals(await statusOf(api("POST", `/projects/${repo.databaseId}/merge_requests/1/notes`, { body: "a" })), 201);
});

test("each kind of token and each role gets only its own routes", async (t) => {
  const { sandbox, repo, pr, author, reviewer, outsider, api, as, client, D } = setup(t);
  const reach = async (send) => [
    await statusOf(send("GET", MR)),
    await statusOf(send("GET", `${MR}/discussions`)),
    await statusOf(send("POST", `${D}/notes`, { body: "a" })),
    await statusOf(send("PUT", D, { resolved: true })),
  ];
  assertEquals(await reach(client({})), [200, 401, 401, 401]);
  assertEquals(await reach(client({ "job-token": sandbox.token(author, { kind: "job" }) })), [200, 401, 401, 401]);
  assertEquals(await reach(client({ "private-token": sandbox.token(author, { kind: "oauth" }) })), [
    401,
    401,
    401,
    401,
  ]);
  assertEquals(await reach(client({ "private-token": sandbox.token(author) })), [200, 200, 201, 200]);
  assertEquals(await reach(as(author, { scopes: ["read_api"] })), [200, 200, 403, 403]);
  assertEquals(await reach(as(outsider)), [200, 200, 201, 403]);
  pr.lock();
  assertEquals(await reach(as(outsider)), [200, 200, 403, 403]);
  repo.isPrivate = true;
  assertEquals(await reach(as(outsider)), [404, 404, 404, 404]);
  assertEquals(await reach(as(reviewer)), [200, 200, 201, 403]);
  repo.hook({ note_events: true });
  assertEquals(await statusOf(api("GET", `${PROJECT}/hooks`)), 403);
  assertEquals((await bodyOf(as(repo.owner)("GET", `${PROJECT}/hooks`)))[0].note_events, true);
});

test("internal notes are dropped after paging, which leaves an empty page before the end", async (t) => {
  const { sandbox, pr, reviewer, outsider, as, api } = setup(t);
  const secret = pr.thread(reviewer, { body: "Internal", internal: true });
  pr.comment(reviewer, "Public");
  const second = `${MR}/discussions?per_page=1&page=2`;
  const { body, headers } = await as(outsider)("GET", second);
  assertEquals([body, headers["x-next-page"], headers["x-total"]], [[], "3", "3"]);
  assertEquals(await statusOf(as(outsider)("POST", `${MR}/discussions/${secret.id}/notes`, { body: "a" })), 404);
  assertEquals((await bodyOf(api("POST", `${MR}/discussions/${secret.id}/notes`, { body: "a" }))).internal, true);
  Object.assign(sandbox.switches, { totals: false, linkOrigin: "http://127.0.0.1:1" });
  const bare = (await api("GET", second)).headers;
  assertEquals([bare["x-total"], bare.link.includes("last")], [undefined, false]);
  assertEquals(bare.link.startsWith("<http://127.0.0.1:1/api/v4/"), true);
});

test("a reply turns an individual note into an open thread, and leaves a resolved thread resolved", async (t) => {
  const { pr, thread, reviewer, api, D } = setup(t);
  const path = `${MR}/discussions/${pr.comment(reviewer, "Why?").discussion.id}`;
  const shape = async () => {
    const { individual_note, notes: [{ type, resolvable, resolved }] } = await bodyOf(api("GET", path));
    return [individual_note, type, resolvable, resolved];
  };
  assertEquals(await shape(), [true, null, false, undefined]);
  assertEquals(await statusOf(api("PUT", path, { resolved: true })), 403);
  await api("POST", `${path}/notes`, { body: "Because" });
  assertEquals(await shape(), [false, "DiscussionNote", true, false]);
  thread.resolve(reviewer);
  const { resolved_by, body } = await bodyOf(api("POST", `${D}/notes`, { body: " a\r\nb \n" }));
  assertEquals([resolved_by.username, body, thread.isResolved], ["pr-author", " a\nb", true]);
});

test("older servers lack the recent fields", async (t) => {
  const { api, D } = setup(t, { switches: { olderShapes: true } });
  const { resolved, notes: [note] } = await bodyOf(api("GET", D));
  assertEquals([resolved, note.internal, note.suggestions, note.attachment], [undefined, undefined, undefined, null]);
});

test("only the last resolve fires an event, and it merges when auto-merge is armed", async (t) => {
  const { sandbox, pr, reviewer, api, D } = setup(t);
  const other = pr.thread(reviewer, { body: "General" });
  pr.autoMergeBy = reviewer;
  sandbox.events.length = 0;
  await api("PUT", D, { resolved: true });
  assertEquals([eventNames(sandbox), pr.state], [[], "OPEN"]);
  for (let time = 0; time < 2; time++) await api("PUT", `${MR}/discussions/${other.id}`, { resolved: true });
  assertEquals(eventNames(sandbox), ["merge_request.update.resolved", "merge_request.merge"]);
  assertEquals((await bodyOf(api("GET", `${MR}/notes`)))[0].body, "resolved all threads");
});

test("a push shows late, then moves the threads whose lines survive and marks the others", async (t) => {
  const { sandbox, repo, pr, reviewer, api, D } = setup(t);
  const kept = pr.thread(reviewer, {
    path: "src/cart.ts",
    line: 12,
    startLine: 11,
    body: "```suggestion:-1+0\nx\n```",
  });
  repo.settings.resolveOutdated = true;
  sandbox.faults.lag = { reads: 2, only: "head" };
  const [before, after] = [pr.head, pr.push({ "src/cart.ts": `top\n${CART.replace("changed 10", "again")}` })];
  assertEquals((await bodyOf(api("GET", MR))).sha, before);
  assertEquals((await bodyOf(api("GET", `${PROJECT}/repository/branches/feature%2Fdiscount`))).commit.id, after);
  assertEquals((await bodyOf(api("GET", `${MR}/versions`))).map((version) => version.head_commit_sha), [after, before]);
  const { notes: [root, system] } = await bodyOf(api("GET", D));
  assertEquals([root.position.head_sha, root.position.new_line, root.resolved], [before, 10, true]);
  assertEquals([root.updated_at, system.system, system.body.slice(0, 20)], [
    root.created_at,
    true,
    "changed this line in",
  ]);
  const { notes: [{ position, suggestions }] } = await bodyOf(api("GET", `${MR}/discussions/${kept.id}`));
  assertEquals([position.head_sha, position.old_line, position.new_line], [after, 12, 13]);
  assertEquals([position.line_range.start.new_line, suggestions[0].from_content], [12, "line 11\nline 12\n"]);
});

test("a new diff thread needs the right numbers for its kind of line", async (t) => {
  const { pr, api } = setup(t);
  const { diff_refs } = await bodyOf(api("GET", MR));
  const file = { ...diff_refs, position_type: "text", old_path: "src/cart.ts", new_path: "src/cart.ts" };
  const open = (at) => statusOf(api("POST", `${MR}/discussions`, { body: "a", position: { ...file, ...at } }));
  for (const at of [{ new_line: 10 }, { old_line: 10 }, { old_line: 9, new_line: 9 }]) {
    assertEquals(await open(at), 201);
  }
  for (const at of [{ new_line: 9 }, { old_line: 10, new_line: 10 }, { old_line: 25, new_line: 25 }, {}]) {
    assertEquals(await open(at), 400);
  }
  assertEquals([await open({ new_line: 10, head_sha: "f".repeat(40) }), pr.threads.length], [500, 5]);
});

test("a quick action runs only at the start of a line of a plain paragraph", async (t) => {
  const { sandbox, pr, api } = setup(t);
  const runs = async (body) => {
    await api("POST", `${MR}/notes`, { body });
    return sandbox.quickActions.splice(0).length > 0;
  };
  for (const body of ["a\n/Todo", "<!-- a -->\n/todo b", "a\n\r/to\rdo", "```\na\n```\n/todo", "> a\n\n/todo"]) {
    assertEquals(await runs(body), true, body);
  }
  const fenced = "~~~\n/todo\n~~~";
  for (
    const body of [" /todo", "\\/todo", "/usr/bin", "/todo:", "`a\n/todo\nb`", "> a\n/todo", "<div>\n/todo", fenced]
  ) {
    assertEquals(await runs(body), false, body);
  }
  sandbox.switches.olderQuickActions = true;
  assertEquals(await runs(fenced), true);
  assertEquals((await bodyOf(api("PUT", MR, { description: "Text\n/label ~a\n/merge" }))).description, "Text");
  const { status, body } = await api("POST", `${MR}/notes`, { body: "/close" });
  assertEquals([status, body.id, pr.labels, pr.state], [202, undefined, ["a"], "CLOSED"]);
});

test("/approve publishes the caller's drafts, and a draft reply reopens its thread", async (t) => {
  const { pr, thread, author, reviewer, api } = setup(t);
  thread.resolve(author);
  pr.draftNote(author, "Half a thought", thread);
  pr.draftNote(reviewer, "Not yours");
  assertEquals((await bodyOf(api("GET", `${MR}/draft_notes`))).map(({ note }) => note), ["Half a thought"]);
  await api("POST", `${MR}/notes`, { body: "Done\n/approve" });
  assertEquals([bodies(thread.comments).at(-1), thread.isResolved], ["Half a thought", false]);
  assertEquals(bodies(pr.draftNotes), ["Not yours"]);
});

test("a duplicate emoji is a 404", async (t) => {
  const { thread: { comments: [note] }, api } = setup(t);
  const award = () => statusOf(api("POST", `${MR}/notes/${note.id}/award_emoji`, { name: "thumbsup" }));
  assertEquals([await award(), await award(), note.reactions.length], [201, 404, 1]);
});

test("the sixty-first note in a minute is refused before it is written", async (t) => {
  const { clock, thread, api, D } = setup(t);
  const reply = () => api("POST", `${D}/notes`, { body: "a" });
  for (let count = 0; count < 60; count++) await reply();
  const { status, headers } = await reply();
  assertEquals([status, headers["ratelimit-remaining"], thread.comments.length], [429, "1939", 61]);
  await clock.sleep(headers["retry-after"] * 1000);
  assertEquals(await statusOf(reply()), 201);
});

test("a dropped reply can have landed unseen, and a lost resolve looks like success", async (t) => {
  const { sandbox, thread, api, D } = setup(t);
  sandbox.faults.lag = { reads: 1 };
  sandbox.faults.add({ kind: "drop", at: "after" });
  assertEquals(await api("POST", `${D}/notes`, { body: "a" }), "dropped");
  assertEquals(sandbox.writes[0].operations, [
    "POST /projects/:id/merge_requests/:iid/discussions/:discussion_id/notes",
  ]);
  const seen = async () => (await bodyOf(api("GET", D))).notes.length;
  assertEquals([await seen(), await seen()], [1, 2]);
  sandbox.faults.add({ kind: "resolve-lost" });
  assertEquals([(await bodyOf(api("PUT", D, { resolved: true }))).resolved, thread.isResolved], [true, false]);
});

test("Duo reviews once it is assigned, and reviews pushes only with automatic review", async (t) => {
  const { sandbox, repo, pr, api } = setup(t);
  const { wakings } = sandbox.reviewer(sandbox.duo, { on: ["duo.review"] });
  const [{ id }] = await bodyOf(api("GET", "/users?username=gitlabduo"));
  assertEquals((await bodyOf(api("GET", `/users/${id}`))).bot, true);
  for (let time = 0; time < 2; time++) await api("PUT", MR, { reviewer_ids: [id] });
  const first = pr.head;
  pr.push({ "a.txt": "a" });
  repo.settings.duoAutoReview = true;
  const last = pr.push({ "a.txt": "b" });
  assertEquals(wakings.map(({ tip }) => tip), [first, last]);
});

test("a pipeline follows its jobs, which are listed apart from bridges and outside statuses", async (t) => {
  const { pr, api } = setup(t);
  const pipeline = pr.pipeline();
  const job = pipeline.job("lint", { status: "running", trace: "log", artifacts: { "out/a.json": "[]" } });
  pipeline.bridge("child");
  pr.status("scanner");
  const names = async (path) => (await bodyOf(api("GET", PROJECT + path))).map(({ name }) => name);
  assertEquals(await names(`/pipelines/${pipeline.id}/jobs`), ["lint"]);
  assertEquals(await names(`/pipelines/${pipeline.id}/bridges`), ["child"]);
  assertEquals(await names(`/repository/commits/${pr.head}/statuses`), ["lint", "child", "scanner"]);
  assertEquals((await bodyOf(api("GET", MR))).head_pipeline.status, "running");
  job.complete("failed");
  assertEquals((await bodyOf(api("GET", `${MR}/pipelines`))).map(({ status }) => status), ["failed"]);
  const artifact = () => api("GET", `${PROJECT}/jobs/${job.id}/artifacts/out/a.json`);
  assertEquals([await bodyOf(artifact()), await bodyOf(api("GET", `${PROJECT}/jobs/${job.id}/trace`))], ["[]", "log"]);
  job.expire();
  assertEquals(await statusOf(artifact()), 404);
});

test("the repository's files and history can be read", async (t) => {
  const { repo, pr, api } = setup(t);
  const read = (path) => bodyOf(api("GET", `${PROJECT}/repository/${path}`));
  const [first, second] = [pr.head, pr.push({ "docs/a.md": "a\n" })];
  assertEquals(await read(`files/src%2Fcart.ts/raw?ref=${second}`), CART);
  assertEquals((await read(`tree?ref=${second}&path=docs`)).map(({ path }) => path), ["docs/a.md"]);
  assertEquals((await read(`merge_base?refs[]=main&refs[]=${second}`)).id, repo.tip("main"));
  assertEquals((await read(`compare?from=main&to=${second}`)).commits.map(({ id }) => id), [first, second]);
  assertEquals((await read(`commits/${second}/diff`))[0].diff, "@@ -0,0 +1 @@\n+a\n");
});

test("git pushes with a Developer's token, but not to GitLab's own refs", async (t) => {
  const { sandbox, repo, pr, author, reviewer } = setup(t, { subfolder: "/gitlab" });
  await sandbox.listen();
  const sha = repo.git.objects.writeCommit([pr.head], { "a.txt": "a" }, "Add a");
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: "/dev/null" };
  const push = (account, ref) => {
    const remote = `${repo.url.replace("//", `//oauth2:${sandbox.token(account)}@`)}.git`;
    return promisify(execFile)("git", ["push", remote, `${sha}:${ref}`], { cwd: repo.git.dir, env });
  };
  await assertRejects(() => push(reviewer, "refs/heads/feature/discount"), Error, "403");
  await assertRejects(() => push(author, "refs/merge-requests/1/head"), Error, "hidden ref");
  await push(author, "refs/heads/feature/discount");
  assertEquals([pr.reportedHead, eventNames(sandbox)], [sha, ["push", "merge_request.update.push"]]);
});

test("the switches about resolving change what a resolve and a reopen leave behind", async (t) => {
  const switches = { repeatedResolveAnnounces: true, reopenFiresHook: true, resolveTouchesNotes: false };
  const { sandbox, thread: { comments: [note] }, api, D } = setup(t, { switches });
  for (const resolved of [true, true, false]) await api("PUT", D, { resolved });
  assertEquals(eventNames(sandbox).map((name) => name.split(".")[2]), ["resolved", "resolved", "unresolved"]);
  assertEquals(note.updatedAt, note.createdAt);
});

test("a download can be a signed link on another origin, which notices a token", async (t) => {
  const { sandbox, pr, api } = setup(t, { switches: { artifactsRedirect: true } });
  await sandbox.listen();
  const job = pr.check("plan", { artifacts: { "a.txt": "a" } });
  const { status, headers: { location } } = await api("GET", `${PROJECT}/jobs/${job.id}/artifacts`);
  assertEquals([status, new URL(location).host === sandbox.host], [302, false]);
  const { body } = await request(location, { headers: { "private-token": "a" } });
  assertEquals([(await body.text()).slice(0, 2), sandbox.downloads[0].hadToken], ["PK", true]);
});
