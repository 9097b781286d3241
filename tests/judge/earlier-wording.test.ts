import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { test, type TestContext } from "node:test";
import { assert, assertEquals, assertMatch } from "@std/assert";
import { openSandbox, ourReplies, source } from "../support/stage.ts";
import { openWithJudge, rebuttal } from "./support.ts";

const RELEASED = "I checked this against {sha}, and it does not hold. {evidence}";

test("a judge's reply that was published in the first person is not repeated in today's words", async (t) => {
  const court = await openWithJudge(t, rebuttal, { base: { ".threadplan.yaml": "resolve: never\n" } });
  const thread = court.thread(10);
  writeFileSync(resolve(court.dir, "old.yaml"), `templates:\n  incorrect: "${RELEASED}"\n`);
  await court.judge("--config", "old.yaml");
  await court.apply();
  // Without the template, the plan and the reply are those that an earlier release left.
  writeFileSync(resolve(court.dir, court.planPath), court.text().replace(/^ {2}templates:\n.*\n/m, ""));
  await court.judge();
  assert(!court.text().includes("templates:"));
  assertEquals(court.stepsOf(thread), []);

  thread.reply(court.reviewer, "Are you sure?");
  await court.plan();
  await court.decide(thread, "keep");
  assertEquals(court.stepsOf(thread), []);
});

test("a model's `confirmed` claims only a part, and is not posted after the earlier words for it", async (t) => {
  const court = await openWithJudge(t, (question) => rebuttal(question, { verdict: "confirmed" }));
  const thread = court.thread(10);
  const released = "Confirmed: this is right, and still present at {sha}. {evidence}";
  writeFileSync(resolve(court.dir, "old.yaml"), `templates:\n  confirmed: "${released}"\n`);
  await court.judge("--config", "old.yaml");
  await court.apply();
  writeFileSync(resolve(court.dir, court.planPath), court.text().replace(/^ {2}templates:\n.*\n/m, ""));
  const fresh = court.thread(20);
  await court.judge();
  assertMatch(court.entry(fresh).reply!, /^At least part of this still applies at \w+\. /);
  assertEquals(court.stepsOf(thread), []);

  thread.reply(court.reviewer, "Are you sure?");
  await court.plan();
  await court.decide(thread, "keep");
  assertEquals(court.stepsOf(thread), []);
});

/** The remark is fixed in two commits, so that neither made the fix alone. */
async function fixedInTwoCommits(t: TestContext) {
  const stage = await openSandbox(t, { base: { ".threadplan.yaml": "resolve: never\n" } });
  const thread = stage.thread(10);
  stage.pr.push({ "src/cart.ts": source(100, { 10: "const attempt = 10;" }) });
  const last = stage.pr.push({ "src/cart.ts": source(100, { 10: "const right = 10;" }) });
  return { stage, thread, last };
}

test("planning again finds the commit of a fix afresh, whatever the last plan recorded", async (t) => {
  const { stage, thread, last } = await fixedInTwoCommits(t);
  await stage.plan();
  await stage.decide(thread, "fixed", "--cite", "src/cart.ts:10");
  // With this record of the commit, the plan is the one that an earlier release wrote.
  const released = stage.text().replace(/^( +)evidence:/m, `$1changed_in: { sha: "${last}" }\n$&`);
  writeFileSync(resolve(stage.dir, stage.planPath), released);
  await stage.plan();
  await stage.apply();
  assertMatch(ourReplies(thread)[0].body, /^Addressed as of /);
});

test("a reply that credited the last of several commits is not repeated with `as of`", async (t) => {
  const { stage, thread, last } = await fixedInTwoCommits(t);
  const released = `Addressed in ${last.slice(0, 7)}. {evidence}`;
  writeFileSync(resolve(stage.dir, "old.yaml"), `resolve: never\ntemplates:\n  fixed: "${released}"\n`);
  await stage.plan("--config", "old.yaml");
  await stage.decide(thread, "fixed", "--cite", "src/cart.ts:10");
  await stage.apply();
  assertMatch(ourReplies(thread)[0].body, /^Addressed in /);
  writeFileSync(resolve(stage.dir, stage.planPath), stage.text().replace(/^ {2}templates:\n.*\n/m, ""));

  await stage.plan();
  assert(!stage.text().includes("templates:"));
  thread.reply(stage.reviewer, "Are you sure?");
  await stage.plan();
  await stage.decide(thread, "fixed", "--cite", "src/cart.ts:10");
  assertEquals(stage.stepsOf(thread), []);
});
