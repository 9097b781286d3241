import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { eventNames, setup } from "./setup.ts";

const ABSENT = "0".repeat(40);
const LOCK = "refs/locks/one";

async function withCommits(t, options) {
  const stage = await setup(t, options);
  const { api, repo } = stage;
  const entry = { path: "lease", mode: "100644", type: "blob", content: "held" };
  const tree = (await api.rest("POST", "/git/trees", { tree: [entry] })).body.sha;
  const commit = async (message) => (await api.rest("POST", "/git/commits", { tree, message })).body.sha;
  const update = async (...refUpdates) => (await api.mutate("updateRefs", { repositoryId: repo.id, refUpdates })).error;
  return { ...stage, update, first: await commit("first"), second: await commit("second") };
}

test("a custom ref is created once, read back through both APIs, and fires nothing", async (t) => {
  const { sandbox, api, repo, first, second } = await withCommits(t);
  assertEquals((await api.rest("GET", "/git/ref/locks/one")).status, 404);
  assertEquals((await api.rest("POST", "/git/refs", { ref: LOCK, sha: first })).status, 201);
  const loser = await api.rest("POST", "/git/refs", { ref: LOCK, sha: second });
  assertEquals([loser.status, loser.body.message], [422, "Reference already exists"]);
  assertEquals((await api.rest("GET", "/git/ref/locks/one")).body.object, { type: "commit", sha: first });
  const { body } = await api.rest("GET", `/git/commits/${first}`);
  assertEquals([body.message, body.parents, repo.read(first, "lease")], ["first", [], "held"]);
  const read = await api.pull(`repository { ref(qualifiedName: "${LOCK}") { target { ... on Commit { message } } } }`);
  assertEquals([read.repository.ref.target.message, eventNames(sandbox)], ["first", []]);
});

for (const [shape, type] of [["stale", "STALE_DATA"], ["unprocessable", "UNPROCESSABLE"], ["opaque", "INTERNAL"]]) {
  test(`updateRefs moves every ref or none (${shape} error)`, async (t) => {
    const { sandbox, repo, update, first, second } = await withCommits(t, { switches: { refMismatchError: shape } });
    const create = (name, afterOid) => ({ name, beforeOid: ABSENT, afterOid });
    assertEquals(await update(create(LOCK, first)), undefined);
    assertEquals((await update(create("refs/locks/two", second), create(LOCK, second))).type, type);
    assertEquals([repo.git.refs.get(LOCK), repo.git.refs.has("refs/locks/two")], [first, false]);
    const takeover = { name: LOCK, beforeOid: first, afterOid: second };
    assertEquals((await update(takeover)).message, "Update is not a fast forward");
    assertEquals(await update({ ...takeover, force: true }), undefined);
    assertEquals((await update({ name: LOCK, beforeOid: first, afterOid: ABSENT })).type, type);
    assertEquals(await update({ name: LOCK, beforeOid: second, afterOid: ABSENT }), undefined);
    assertEquals([repo.git.refs.has(LOCK), sandbox.events], [false, []]);
  });
}

test("writing git data needs write access and contents: write", async (t) => {
  const { as, author, reviewer, repo, pr } = await setup(t);
  for (const api of [as(author, { contents: "read" }), as(reviewer)]) {
    for (const path of ["trees", "commits", "refs"]) {
      assertEquals((await api.rest("POST", `/git/${path}`, {})).status, 403);
    }
    const refUpdates = [{ name: LOCK, afterOid: pr.head }];
    assertEquals((await api.mutate("updateRefs", { repositoryId: repo.id, refUpdates })).error.type, "FORBIDDEN");
  }
});

test("a ref needs a valid, free name and a commit that exists", async (t) => {
  const { api, pr } = await setup(t);
  for (const ref of ["refs/lock", "refs/locks/../one", "refs/locks/a b", "refs/heads/main/one", "refs/pull/9/head"]) {
    assertEquals((await api.rest("POST", "/git/refs", { ref, sha: pr.head })).status, 422, ref);
  }
  assertEquals((await api.rest("POST", "/git/refs", { ref: LOCK, sha: "1".repeat(40) })).status, 422);
});
