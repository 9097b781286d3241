import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals, assertMatch } from "@std/assert";
import { round } from "../../../src/mod.ts";
import { requested } from "../../contract/writes.ts";
import { ourReplies, PLAN, source } from "../../support/stage.ts";
import { CART, suggestion } from "../fix/setup.ts";
import { openForRound, SCREEN } from "./setup.ts";

const [PUSH, PUBLISH, WAIT, MENU] = [/^Push these commits/, /^Publish this/, /^Wait for the bots/, /^What now/];
const FIXES = { 10: "const total = subtotal - discount;", 40: "const tax = total * rate;" };

test("round asks about each changed remark once, and a no to the push publishes nothing", async (t) => {
  const stage = await openForRound(t);
  const [fixed, touched, untouched] = [10, 40, 70].map((line) => stage.thread(line));
  await stage.fixByHand(FIXES);

  const first = await stage.round([[/1 of 2/, "y"], [/2 of 2/, "n"], [SCREEN, ""], [MENU, "q"]]);
  assertMatch(first.said, /these 2 remarks: fixed\?[^]*> Line 10 looks wrong[^]*10- const value10[^]*10\+ const total/);
  assertMatch(
    first.said,
    /2 requests to decide; what is decided is not published yet.\nNext: `threadplan round` goes on/,
  );
  assertEquals([first.code, stage.verdicts(fixed, touched, untouched)], [0, ["fixed", "undecided", "undecided"]]);

  const refused = await stage.round([[SCREEN, ""], [MENU, "p"], [PUSH, "n"]], "--yes");
  assertEquals([refused.code, stage.sandbox.writes], [4, []]);
  assertMatch(
    refused.said,
    /Permissions of this run, whether or not the plan uses them: .*, push if you approve it[^]*You did not approve every step/,
  );
  assertMatch(refused.said, /drop the push with `threadplan round --no-push`/);

  const sha = await stage.fixByHand({ ...FIXES, 40: "const tax = round(total * rate);" });
  const last = await stage.round(
    [[/1 of 1/, "y"], [SCREEN, ""], [MENU, "p"], [PUSH, "y"], [PUBLISH, "y"], [WAIT, "n"]],
  );
  assertEquals([last.code, stage.pr.head], [0, sha]);
  assertEquals([fixed, touched, untouched].map((one) => ourReplies(one).length), [1, 1, 0]);
});

test("round commits changes from the work tree, and a no keeps a remark as one to fix", async (t) => {
  const stage = await openForRound(t);
  const threads = [10, 40].map((line) => stage.thread(line));
  await stage.confirm(...threads);
  writeFileSync(join(stage.dir, "notes.txt"), "mine\n");

  const { said } = await stage.round([
    [MENU, () => (stage.change(FIXES), "c")],
    [/^Commit them as "(?!Update cart).* in src\/cart.ts"/, "e"],
    [/^Subject/, "Take the discount off"],
    [/1 of 2/, "y"],
    [/2 of 2/, "n"],
    [MENU, "q"],
  ]);
  assertMatch(said, /2 remarks to fix:[^]*New files are left out[^]*notes.txt[^]*1 remark to fix:\n +src\/cart.ts:40/);
  assertEquals([await stage.subjects(), stage.verdicts(...threads)], [["Take the discount off"], [
    "fixed",
    "confirmed",
  ]]);
  assertEquals(stage.entry(threads[1]).actions[0].stale, undefined);
});

test("round applies a suggestion, and commits the plan where plans are kept in git", async (t) => {
  const stage = await openForRound(t, { base: { "plans/pr-7.yaml": "# an earlier pull request\n" } });
  const thread = stage.thread(10, stage.bot, suggestion(FIXES[10]));
  await stage.confirm(thread);

  const { code } = await stage.round([[/^Make these commits/, "y"], [PUSH, "y"], [PUBLISH, "y"], [WAIT, "y"]]);
  assertEquals([code, stage.pr.head, ourReplies(thread).length], [0, await stage.git("rev-parse", "HEAD"), 1]);
  assertEquals(await stage.git("show", "--format=", "--name-only"), `plans/plan.schema.json\n${PLAN}`);
  assertMatch((await stage.round([])).said, /Nothing is left/);

  const question = stage.thread(40, stage.reviewer);
  const answer = () => stage.decide(question, "answered", "--reply", "It is on purpose.").then(() => "");
  const { said } = await stage.round([[SCREEN, answer], [PUBLISH, "y"], [WAIT, "n"]]);
  assertMatch(said, /The plan's commit is not pushed[^]*`git push`/);
  assert(!said.includes("Next:"), said);
});

test("round explains a step that a new comment holds, and goes on to that comment", async (t) => {
  const stage = await openForRound(t);
  const threads = [10, 40].map((line) => stage.thread(line, stage.reviewer));
  await stage.plan();
  for (const thread of threads) await stage.decide(thread, "answered", "--reply", "It is on purpose.");

  const object = () => (threads[0].reply(stage.reviewer, "And the rounding?"), "y");
  const { said } = await stage.round([[PUBLISH, object], [/^Read what changed/, "y"], [SCREEN, ""], [MENU, "q"]]);
  assertMatch(said, /Held/);
  assertEquals(threads.map((one) => ourReplies(one).length), [0, 1]);
});

test("round explains a blocked plan, and does not offer to publish it", async (t) => {
  const stage = await openForRound(t);
  stage.thread(10);
  const { blockers: [blocker] } = await stage.plan("--strict");
  const { code, said } = await stage.round([[SCREEN, ""], [/^What now\? \[r review/, "p"], [MENU, "q"]]);
  assertEquals([code, stage.sandbox.writes], [4, []]);
  assert(said.includes(blocker.problem) && said.includes(blocker.ways_out[0]), said);
});

test("round takes CI's plan, and warns of a checkout that is behind", async (t) => {
  const stage = await openForRound(t);
  const thread = stage.thread(10);
  stage.pr.push({ "src/tax.ts": source(3) });
  await stage.plan();
  await stage.decide(thread, "answered", "--reply", "It is on purpose.");
  stage.repo.uploadArtifact("threadplan-pr-1", { "pr-1.yaml": stage.text() });
  await stage.git("clean", "-fdq");

  const { code, said } = await stage.round([[PUBLISH, "n"]], "--from", "artifact");
  assertEquals([code, stage.verdicts(thread), stage.sandbox.writes], [4, ["answered"], []]);
  assertMatch(said, /git pull --rebase/);
});

test("with no terminal, round names commands that work, and the library publishes only as apply does", async (t) => {
  const stage = await openForRound(t);
  const thread = stage.thread(10);
  const sha = await stage.fixByHand(FIXES);
  const options = { cwd: stage.dir, env: stage.env, paceMs: 0 };

  const { stage: now, left, looksFixed, report } = await round(undefined, options);
  const evidence = [{ at: `${CART}:10`, quote: FIXES[10] }];
  assertEquals([now, left, report], ["confirm", 1, undefined]);
  assertEquals(looksFixed, [{ id: stage.keyOf(thread), claim: "Line 10 looks wrong.", evidence }]);

  const { code, stdout } = await stage.run(["round"]);
  assertEquals(code, 4);
  await stage.ok(.../`threadplan (decide .*)`/.exec(stdout)![1].split(" "));
  assertMatch((await stage.run(["round"])).stdout, /threadplan apply.* --allow-push/);
  assertEquals((await round(undefined, { ...options, yes: true })).report?.exit_code, 4);
  assertEquals(stage.sandbox.writes, []);
  assertEquals((await stage.run(["round", "--yes", "--allow-push"])).code, 0);
  assertEquals([stage.pr.head, ourReplies(thread).length], [sha, 1]);
});

test("a fault of its own after publishing does not give the exit code for nothing published", async (t) => {
  const stage = await openForRound(t);
  const thread = stage.thread(10);
  await stage.plan();
  await stage.decide(thread, "answered", "--reply", "Yes.");
  const { code, stderr } = await stage.run(["round"], {
    prompt: (question) =>
      WAIT.test(question) ? Promise.reject(new Error("the terminal is gone")) : Promise.resolve("y"),
    openTerminal: () => Promise.reject(new Error("nothing is left for the screen")),
  });
  assertMatch(stderr, /the terminal is gone/);
  assertEquals([code, ourReplies(thread).length], [5, 1]);
});

test("round asks about a merge by itself, and names the way to go on after a no", async (t) => {
  const stage = await openForRound(t);
  const thread = stage.thread(10);
  stage.pr.autoMergeBy = stage.author;
  await stage.fixByHand(FIXES);
  const merge = /could merge/;
  const held = await stage.round([[/1 of 1/, "y"], [PUSH, "y"], [PUBLISH, "y"], [merge, "n"]]);
  assertEquals([held.code, stage.pr.state], [5, "OPEN"]);
  assertMatch(held.said, /Next: .*`threadplan round --allow-merge`/);
  await stage.round([[PUBLISH, "y"], [merge, "y"], [WAIT, "y"]]);
  assertEquals([stage.pr.state, ourReplies(thread).length], ["MERGED", 1]);
});

test("round asks about a workflow's run by itself, and never about a step that is forbidden", async (t) => {
  const workflow = ".github/workflows/lint.yml";
  const text = "on: [pull_request, workflow_dispatch]\njobs:\n  lint:\n    steps:\n      - run: make\n";
  const stage = await openForRound(t, { base: { [workflow]: text } });
  const annotations = [{ path: CART, line: 3, message: "Never used." }];
  const lint = stage.pr.check("lint", { workflow, conclusion: "failure", annotations });
  await stage.plan();
  lint.expire();
  stage.pr.push({ "src/tax.ts": source(3) });
  await stage.plan("--strict");
  assertEquals((await stage.round([[/^Run .*lint.yml again/, "n"]], "--yes")).code, 4);
  stage.configure({ forbid: ["run-workflow"] });
  assertMatch((await stage.round([], "--yes")).said, /the configuration forbids it/);
  assertEquals(stage.sandbox.writes, []);
  stage.configure({});
  await stage.round([[/^Run /, "y"], [WAIT, "n"]], "--yes");
  assertEquals(requested(stage).at(-1), "run-workflow");
});

test("Ctrl-C on the screen ends the round, even where everything is decided and approved", async (t) => {
  const stage = await openForRound(t);
  const thread = stage.thread(10, stage.reviewer);
  const interrupt = () => stage.decide(thread, "answered", "--reply", "It is on purpose.").then(() => "ctrl-c");
  const { said } = await stage.round([[SCREEN, interrupt]], "--yes");
  assertEquals(stage.sandbox.writes, []);
  assertMatch(said, /what is decided is not published yet/);
});

test("round does not advise a push by hand once that would take a fix along", async (t) => {
  const stage = await openForRound(t, { base: { "plans/pr-7.yaml": "# an earlier pull request\n" } });
  const thread = stage.thread(10, stage.reviewer);
  await stage.plan();
  await stage.decide(thread, "answered", "--reply", "It is on purpose.");
  const fixNewRemark = async () => (stage.thread(40), await stage.fixByHand({ 40: FIXES[40] }), "y");
  const { said } = await stage.round([[PUBLISH, "y"], [WAIT, fixNewRemark], [/1 of 1/, "q"]]);
  assert(said.includes("Committed") && !said.includes("git push"), said);
});

test("round --no-push offers no commit, and on another branch round says where to fix", async (t) => {
  const stage = await openForRound(t);
  await stage.confirm(stage.thread(10, stage.bot, suggestion(FIXES[10])));
  stage.change({ 70: "mine();" });
  await stage.round([[MENU, "q"]], "--no-push");
  await stage.git("checkout", "-qb", "other");
  assertMatch((await stage.round([[MENU, "q"]], PLAN)).said, /To fix them, quit, check out \S+ in a clone/);
  assertEquals(await stage.subjects(), []);
});

test("round --rereview names who is asked again, and shows the comment that asks a bot", async (t) => {
  const stage = await openForRound(t);
  stage.configure({ commands: ["coderabbit"] });
  const threads = [stage.thread(10, stage.maintainer), stage.thread(40, stage.sandbox.bot("coderabbitai"))];
  stage.pr.review(stage.maintainer, { state: "CHANGES_REQUESTED", body: "" });
  await stage.fixByHand(FIXES);
  const turns = [[/1 of 2/, "y"], [/2 of 2/, "y"], [PUSH, "y"], [PUBLISH, "y"]];
  const { said } = await stage.round(turns, "--rereview", "--timeout", "1");
  assertMatch(said, /Ask: +maintainer and coderabbit for a new review[^]*\| @coderabbitai review/);
  assertMatch(said, /asked maintainer for a review/);
  assertEquals(threads.map((one) => ourReplies(one).length), [1, 1]);
});

test("from a subfolder, round commits the plan alone, and only on a branch that has the head", async (t) => {
  const stage = await openForRound(t, { base: { "plans/pr-7.yaml": "# an earlier pull request\n" } });
  stage.folder = join(stage.dir, "src");
  writeFileSync(join(stage.dir, "notes.txt"), "mine\n");
  await stage.git("add", "notes.txt");
  const answerOne = async (line: number) => {
    const thread = stage.thread(line, stage.reviewer);
    await stage.plan();
    await stage.decide(thread, "answered", "--reply", "It is on purpose.");
    return await stage.round([[/^Commit them/, "n"], [PUBLISH, "y"], [WAIT, "n"]]);
  };
  await answerOne(10);
  assertEquals(await stage.git("show", "--format=", "--name-only"), `plans/plan.schema.json\n${PLAN}`);
  assertEquals(await stage.git("diff", "--cached", "--name-only"), "notes.txt");

  const before = await stage.git("rev-parse", "HEAD");
  stage.pr.push({ "src/tax.ts": source(3) });
  const { said } = await answerOne(40);
  assertEquals([await stage.git("rev-parse", "HEAD"), said.includes("`git push`")], [before, false]);
});
