import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { assert, assertEquals, assertNotMatch, assertStringIncludes } from "@std/assert";
import { lacksEvidence } from "../../../src/core/triage/policy.ts";
import { decide } from "../../../src/mod.ts";
import { ourReplies, PLAN, source } from "../../support/stage.ts";
import { CART, openWithClone, suggestion } from "./setup.ts";

const skip = spawnSync("/bin/sh", ["-c", "bwrap --unshare-all --ro-bind / / --proc /proc true"]).status !== 0 &&
  "bwrap is not on PATH, or cannot start here";

test("fix runs plain checks always, and others only if the fix changes one of their paths", async (t) => {
  const shop = await openWithClone(t);
  const thread = shop.thread(10, shop.bot, suggestion("good();"));
  await shop.confirm(thread);
  const docs = { name: "docs", run: "exit 1", paths: ["docs", "*.md"] };
  shop.configure({ checks: [docs, "touch ~/plain", { name: "unit", run: "exit 3", paths: ["src/**/*.ts"] }] });
  const said = await shop.fix(5);
  assertStringIncludes(said, "Check docs, if docs or *.md changes: exit 1");
  assertStringIncludes(said, "the check `unit` exited with code 3, and it already fails before any fix");
  assert(existsSync(join(shop.home, "plain")));

  shop.configure({ checks: [docs] });
  assertStringIncludes(await shop.fix(0), "No check ran on");
  assertEquals(shop.verdicts(thread), ["fixed"]);
});

/** Two threads whose lines a pushed commit has changed. The head's own configuration names a check too. */
async function openFixed(t: TestContext, checks: object[]) {
  const shop = await openWithClone(t, { base: { ".threadplan.yaml": JSON.stringify({ checks }) } });
  const threads = [shop.thread(10), shop.thread(60, shop.bot, "This total is never rounded.")];
  shop.pr.push({
    [CART]: source(100, { 10: "good();", 60: "round();" }),
    ".threadplan.yaml": JSON.stringify({ checks: [{ name: "mine", run: "true" }] }),
  });
  await shop.git("pull", "--quiet", "--ff-only");
  await shop.plan();
  const cite = (name: string, host = {}) =>
    shop.run(["decide", PLAN, threads[0]!.id, "fixed", "--run-check", name], host);
  return { shop, threads, cite };
}

test("one run on a clean checkout serves many decisions, and lapses with the final commit", async (t) => {
  const run = `grep -q good ${CART} && test -z "$GH_ENTERPRISE_TOKEN" && echo once >> ~/runs`;
  const { shop, threads } = await openFixed(t, [{ name: "unit", run, paths: ["docs"] }]);
  writeFileSync(join(shop.dir, CART), "uncommitted\n");
  const stdin = JSON.stringify(threads.map(({ id }) => ({ id, verdict: "fixed", run_check: ["unit"] })));
  const { code, stderr } = await shop.run(["decide", PLAN, "--from", "-"], { stdin });
  assertEquals([code, readFileSync(join(shop.home, "runs"), "utf8")], [0, "once\n"], stderr);
  const sha = shop.pr.head;
  const [action] = shop.entry(threads[1]!).actions;
  assertEquals(action!.evidence, [{ ran: "unit", sha }]);
  assertNotMatch(shop.text(), /grep -q/);
  assertEquals([lacksEvidence(action!), lacksEvidence({ ...action!, decided_by: "agent" })], [false, true]);

  await shop.decide(threads[1]!, "keep", "--no-reply");
  assertStringIncludes((await shop.ok("apply", PLAN, "--dry-run")).stdout, 'said to have passed locally: "unit"');
  await shop.git("checkout", CART);
  const decided = shop.text();
  await shop.commit("Commit more", { "other.txt": "more\n" });
  await shop.plan("--with-push");
  assertStringIncludes(shop.entry(threads[0]!).actions[0]!.stale!, `the check "unit" was run at ${sha.slice(0, 7)}`);
  assertEquals((await shop.run(["decide", PLAN, threads[0]!.id, "keep"])).code, 1);

  await shop.git("reset", "--hard", sha);
  shop.edit(() => decided);
  assertEquals((await shop.apply()).code, 0);
  assertStringIncludes(ourReplies(threads[0]!)[0]!.body, `\`unit\` passed locally at ${sha.slice(0, 7)}.`);
});

test("a failing, slow or unknown check records nothing, and the head cannot name one", async (t) => {
  const checks = [{ name: "unit", run: "echo 2 failed; exit 1" }, { name: "slow", run: "sleep 9", timeout: 0.05 }];
  const { shop, cite } = await openFixed(t, checks);
  const before = shop.text();
  const errors = {
    unit: '"unit" exited with code 1',
    slow: "did not end within 0.05 s",
    mine: 'No configured check is named "mine"; there are unit, slow',
  };
  for (const [name, error] of Object.entries(errors)) {
    const { code, stderr } = await cite(name);
    assertStringIncludes(stderr, error);
    assertEquals([code > 0, shop.text(), readdirSync(shop.env.TMPDIR!)], [true, before, []]);
  }
});

test("an untrusted head's cited check is confined, or does not run", async (t) => {
  const { shop, cite } = await openFixed(t, [{ name: "unit", run: `grep -q good ${CART} && : > ~/ran` }]);
  shop.useToken(shop.sandbox.token(shop.maintainer));
  symlinkSync(spawnSync("/bin/sh", ["-c", "command -v git"]).stdout.toString().trim(), join(shop.home, "git"));
  assertStringIncludes((await cite("unit", { env: { PATH: shop.home } })).stderr, "bubblewrap cannot start");
  if (!skip) assertEquals((await cite("unit")).code, 0);
  assert(!existsSync(join(shop.home, "ran")));
});

test("a plan can choose neither the repository that gives the command nor a commit that is not checked out", async (t) => {
  const { shop, cite } = await openFixed(t, [{ name: "unit", run: "touch ~/ran" }]);
  await shop.commit("Commit more", { "other.txt": "more\n" });
  await shop.plan("--with-push");
  await shop.git("reset", "--hard", shop.pr.head);
  assertStringIncludes((await cite("unit")).stderr, "is not in the branch that is checked out");
  const url = await shop.git("config", "remote.origin.url");
  await shop.git("remote", "set-url", "origin", url.trim().replace(/\.git$/, "-other.git"));
  assertStringIncludes((await cite("unit")).stderr, "no remote of this one is that");
  assert(!existsSync(join(shop.home, "ran")));
});

test("the library cites a local run, which outlasts a commit of the plan alone", async (t) => {
  const { shop, threads } = await openFixed(t, [{ name: "unit", run: "true" }]);
  await decide(PLAN, [{ id: threads[0]!.id, verdict: "fixed", run_check: ["unit"] }], { cwd: shop.dir, env: shop.env });
  await shop.commit("Commit more", { [PLAN]: shop.text() });
  await shop.plan("--with-push");
  const [action] = shop.entry(threads[0]!).actions;
  assertEquals([action!.stale, action!.evidence], [undefined, [{ ran: "unit", sha: shop.pr.head }]]);
});

test("a passing check shows no fix while nothing has changed since the review", async (t) => {
  const shop = await openWithClone(t);
  const thread = shop.thread(10);
  shop.configure({ checks: [{ name: "unit", run: "true" }] });
  await shop.plan();
  const { stderr } = await shop.run(["decide", PLAN, thread.id, "fixed", "--run-check", "unit"]);
  assertStringIncludes(stderr, "nothing has changed since the reviewed commit");
  assertEquals(shop.verdicts(thread), ["undecided"]);
});

test("a refusal that rests on a local run is only proposed for the same remark later", async (t) => {
  const shop = await openWithClone(t);
  const body = "This total is never rounded before it is stored.";
  const first = shop.thread(10, shop.bot, body);
  shop.configure({ checks: [{ name: "unit", run: "true" }] });
  await shop.plan();
  await shop.decide(first, "incorrect", "--run-check", "unit");
  await shop.apply();
  const again = shop.thread(10, shop.bot, body);
  await shop.plan();
  const { verdict, proposal } = shop.entry(again).actions[0]!;
  assertEquals([verdict, proposal?.by, proposal?.verdict], ["undecided", "memory", "incorrect"]);
});
