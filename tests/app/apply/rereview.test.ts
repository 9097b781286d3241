import { test } from "node:test";
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { applies, stepOf } from "../../contract/setup.ts";
import { matrixTest } from "../../support/matrix.ts";
import { openSandbox, PLAN } from "../../support/stage.ts";

const COMMAND = "bugbot run";
const COMMANDS = { base: { ".threadplan.yaml": "commands: [bugbot]\n" } };
const said = (stage) => stage.pr.comments.map(({ body }) => body.split("<!--")[0].trim());
const mentions = (text) => text.match(/@[\w-]+/g) ?? [];

/** A declined thread by each of these bots, on a commit that is no longer the head. */
async function round(t, bots, options = {}, arrange = (_stage) => {}) {
  const stage = await openSandbox(t, options);
  arrange(stage);
  bots.forEach((login, index) => stage.thread(index + 1, stage.sandbox.bot(login)));
  stage.pr.push({ "other.ts": "other\n" });
  await stage.plan("--rereview");
  await stage.ok("decide", PLAN, "--path", "src", "declined");
  return stage;
}

const COPILOT = "copilot-pull-request-reviewer";

test("the summary mentions people only, and for a bot the person who asked for it", async (t) => {
  const options = { base: { ".threadplan.yaml": "bots: [stranger]\n" } };
  const stage = await round(t, [COPILOT, "cursor"], options, (stage) => {
    stage.pr.requestReview(stage.maintainer, stage.bot);
    stage.pr.review(stage.bot);
    stage.pr.requestReview(stage.stranger, stage.sandbox.bot("cursor"));
    [stage.reviewer, stage.author, stage.stranger].forEach((by, index) => stage.thread(10 + index, by));
  });
  await applies(stage, 0);
  assertEquals(said(stage).map(mentions), [["@maintainer", "@reviewer"]]);
});

test("the summary does not mention a bot that opened the pull request", async (t) => {
  const stage = await openSandbox(t);
  const pr = stage.repo.openPullRequest({ author: stage.sandbox.bot("dependabot"), files: { "a.ts": "a\n" } });
  const thread = pr.thread(stage.bot, { path: "a.ts", line: 1, body: "Wrong." });
  await stage.ok("plan", pr.url, "--rereview", "--out", PLAN);
  await stage.decide(thread, "declined");
  assertEquals(mentions(stage.read().ledger.at(-1).reply), []);
});

for (const on of [false, true]) {
  matrixTest(`Copilot is asked last and once, through the API (its switches ${on ? "on" : "off"})`, async (t) => {
    const switches = {
      copilotAliasWorks: on,
      copilotListedAsRequested: on,
      repeatedRequestIsSilent: on,
      timelineCountIgnoresTypes: on,
    };
    const stage = await round(t, [COPILOT], { switches });
    const copilot = stage.sandbox.reviewer(stage.bot, {
      on: ["pull_request.review_requested"],
      delayMs: 100_000,
      act: (pull) => pull.review(stage.bot, { body: "One more thing." }),
    });
    assertEquals(stage.read().steps.map((step) => step.do), ["reply", "submit", "comment", "request-review"]);
    await applies(stage, 0);
    assertEquals(copilot.wakings[0].comments.length, 3);
    stage.loseJournal();
    await applies(stage, 0);
    const applied = stage.text();
    assertEquals((await stage.plan()).steps, []);
    stage.edit(() => applied);
    const { code, stdout } = await stage.run(["verify", PLAN]);
    assert(code === 3 && stdout.includes(`Feedback: new review\n  ${COPILOT}: One more thing.`), stdout);
    assertEquals([stage.pr.reviewRequests.length, said(stage).length], [1, 1]);
  });
}

test("a request that leaves no event on the timeline is not called done, nor sent again", async (t) => {
  const stage = await round(t, [], { switches: { repeatedRequestIsSilent: true } }, (stage) => {
    stage.thread(1);
    stage.pr.requestReview(stage.maintainer, stage.bot);
  });
  assertEquals(stepOf((await applies(stage, 5)).report, "request-review").status, "unknown");
  const writes = stage.sandbox.writes.length;
  await applies(stage, 5);
  assertEquals(stage.sandbox.writes.length, writes);
});

test("another bot is called by its command only where that is configured, and once", async (t) => {
  assertEquals((await round(t, ["cursor"])).read().steps.at(-1).entry, "summary");
  const stage = await round(t, ["cursor"], COMMANDS);
  await applies(stage, 0);
  stage.loseJournal();
  await applies(stage, 0);
  assertEquals(said(stage).slice(1), [COMMAND]);
  assertEquals((await stage.plan()).steps, []);
});

test("without a summary, a command is still sent once for each final commit", async (t) => {
  const stage = await round(t, ["cursor"], COMMANDS);
  await stage.ok("decide", PLAN, "summary", "keep", "--no-reply");
  await applies(stage, 0);
  assertEquals([(await stage.plan()).steps, (await stage.plan()).steps], [[], []]);
  stage.pr.push({ "other.ts": "changed\n" });
  await stage.plan();
  await applies(stage, 0);
  assertEquals(said(stage), [COMMAND, COMMAND]);
});

test("the next round's summary has its own words, and mentions only those it answers", async (t) => {
  const stage = await round(t, [], {}, (stage) => void stage.thread(1, stage.reviewer));
  await stage.ok("decide", PLAN, "summary", "keep", "--reply", "First round done.");
  await applies(stage, 0);
  const thread = stage.thread(2, stage.maintainer);
  stage.pr.push({ "other.ts": "changed\n" });
  await stage.plan();
  await stage.decide(thread, "declined");
  await applies(stage, 0);
  assertEquals(said(stage).map(mentions), [[], ["@maintainer"]]);
});

test("a request waits for a running review, and a bot that has then seen the final commit is not asked", async (t) => {
  const stage = await round(t, [COPILOT, "cursor"], COMMANDS);
  const run = stage.pr.check("Cursor Bugbot", { app: "cursor", conclusion: null });
  stage.sandbox.schedule(60_000, () => {
    assertEquals(stage.pr.reviewRequests, []);
    run.complete();
  });
  assertStringIncludes((await applies(stage, 0)).stdout, "bugbot has reviewed the final commit");
  assertEquals([stage.pr.reviewRequests.length, said(stage).length], [1, 1]);
  stage.pr.review(stage.bot);
  assertEquals((await stage.plan()).steps, []);
});

test("a review that is still running at the deadline holds the request until a rerun", async (t) => {
  const stage = await round(t, [COPILOT]);
  const run = stage.pr.check("Cursor Bugbot", { app: "cursor", conclusion: null });
  assertStringIncludes(stepOf((await applies(stage, 5, "--timeout", "30")).report, "request-review").reason, "running");
  assertEquals(stage.pr.reviewRequests, []);
  run.complete();
  await applies(stage, 0);
  assertEquals([stage.pr.reviewRequests.length, said(stage).length], [1, 1]);
});

test("a bot that turned the review of the final commit down is asked", async (t) => {
  const stage = await round(t, ["cursor"], COMMANDS);
  stage.pr.check("Cursor Bugbot", { app: "cursor", title: "Review skipped", summary: "Try again later." });
  await stage.plan();
  await applies(stage, 0);
  assertEquals(said(stage).at(-1), COMMAND);
});
