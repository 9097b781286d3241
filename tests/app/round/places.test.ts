import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertEquals, assertMatch } from "@std/assert";
import { gitIn } from "../../support/clone.ts";
import { ourReplies, source } from "../../support/stage.ts";
import { CART } from "../fix/setup.ts";
import { openForRound, SCREEN } from "./setup.ts";

const [PUSH, PUBLISH, WAIT, MENU] = [/^Push these commits/, /^Publish this/, /^Wait for the bots/, /^What now/];
const FIXES = { 10: "const total = subtotal - discount;" };

test("on a detached head, round asks for the pull request to be named, and then pushes a fix", async (t) => {
  const stage = await openForRound(t);
  await stage.confirm(stage.thread(10));
  await stage.git("checkout", "-q", "--detach");
  const { said } = await stage.round([[MENU, "q"]]);
  assertMatch(said, /check out change-1/);
  await stage.fixByHand(FIXES);
  assertMatch((await stage.round([])).said, /no branch is checked out[^]*`threadplan round https:/);
  const named = await stage.round([[/1 of 1/, "y"], [PUSH, "y"], [PUBLISH, "y"], [WAIT, "n"]], stage.pr.url);
  assertEquals([named.code, stage.pr.head], [0, await stage.git("rev-parse", "HEAD")]);
});

test("with no clone, round publishes the answers to a pull request that is named", async (t) => {
  const stage = await openForRound(t);
  const thread = stage.thread(10);
  mkdirSync(stage.folder = join(stage.home, "empty"));
  const unnamed = await stage.round([]);
  assertEquals(unnamed.code, 1);
  assertMatch(unnamed.said, /not a git clone[^]*`threadplan round https:/);
  const decide = ["decide", "plans/pr-1.yaml", thread.id, "answered", "--reply", "It is on purpose."];
  const answer = () => stage.run(decide, { cwd: stage.folder }).then(() => "");
  const { code } = await stage.round([[SCREEN, answer], [PUBLISH, "y"], [WAIT, "n"]], stage.pr.url);
  assertEquals([code, ourReplies(thread).length], [0, 1]);
});

test("in a clone of a fork, round pushes a fix to the fork", async (t) => {
  const stage = await openForRound(t);
  const fork = stage.repo.fork(stage.author);
  const pr = stage.repo.openPullRequest({
    author: stage.author,
    from: fork,
    branch: "fix",
    files: { [CART]: source(100) },
  });
  const thread = pr.thread(stage.reviewer, { path: CART, line: 10, body: "Line 10 looks wrong." });
  fork.clone(stage.folder = join(stage.home, "fork"), "fix");
  const sha = await gitIn(stage.folder, stage.env).commit("Mend the cart", { [CART]: source(100, FIXES) });
  const { code } = await stage.round([[/1 of 1/, "y"], [PUSH, "y"], [PUBLISH, "y"], [WAIT, "n"]]);
  assertEquals([code, pr.head, ourReplies(thread).length], [0, sha, 1]);
});
