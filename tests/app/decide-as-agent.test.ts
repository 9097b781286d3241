import { test } from "node:test";
import { assert, assertEquals, assertMatch, assertRejects, assertStringIncludes } from "@std/assert";
import schema from "../../schemas/decided.schema.json" with { type: "json" };
import type { DecideResult } from "../../src/app/propose/schema.ts";
import { validate } from "../../src/lib/documents/validate.ts";
import * as library from "../../src/mod.ts";
import { openSandbox, ourReplies, PLAN, type Stage } from "../support/stage.ts";

const AGENT = ["--decided-by", "agent", "--reason", "It is a number."];

async function decide(stage: Stage, ...words: string[]) {
  const { code, stdout } = await stage.run(["decide", PLAN, ...words, "--json"]);
  const result: DecideResult = JSON.parse(stdout);
  assertEquals(validate(result, schema).problems, []);
  return { ...result, exit: code };
}

test("an agent's verdict is recorded, worded and counted as a model's", async (t) => {
  const stage = await openSandbox(t);
  const [unseen, kept, own] = [stage.thread(10), stage.thread(40), stage.thread(70)];
  await stage.plan();
  await decide(stage, unseen.id, "incorrect", "--cite", "src/cart.ts:10", ...AGENT);
  const second = await decide(stage, kept.id, "incorrect", "--cite", "src/cart.ts:40", ...AGENT);
  assertEquals([second.decided_by, second.left, second.unseen_closings], ["agent", 1, 2]);
  await stage.decide(kept, "keep");
  await stage.decide(own, "incorrect", "--cite", "src/cart.ts:70");
  await stage.plan();
  assertEquals(stage.read().ledger.map(({ actions }) => actions[0]!.decided_by), ["agent", "person", "person"]);

  assertEquals((await stage.apply("--dry-run")).report.unseen_closings, 1);
  const { stdout, stderr } = await stage.ok("apply", PLAN, "--yes");
  assertStringIncludes(stdout + stderr, "Close:  3 threads, 1 on a model's verdict that no person has seen");
  assertStringIncludes(stdout, "1 thread was closed on a model's verdict that no person has seen.");
  const checkedAt = stage.read().target.final_sha.slice(0, 7);
  assertMatch(ourReplies(unseen)[0]!.body, new RegExp(`^This does not hold at ${checkedAt}\\. It is a number\\. See `));
  assertMatch(ourReplies(kept)[0]!.body, /^This does not hold at \w+\. It is a number\. See /);
  assertMatch(ourReplies(own)[0]!.body, /^I checked this against/);
});

test("a verdict that leaves a doubt becomes a proposal, and closes nothing", async (t) => {
  const stage = await openSandbox(t, { base: { "README.md": "# The shop and its cart\n" } });
  const cases: [thread: { id: string }, words: string[], doubt: string][] = [
    [stage.thread(5), ["incorrect", "--cite", "README.md:1"], "weak-citation"],
    [stage.thread(20), ["incorrect", "--cite", "src/cart.ts:99"], "far-proof"],
    [stage.thread(35), ["context"], "unprovable"],
    [stage.thread(50, stage.reviewer), ["incorrect", "--cite", "src/cart.ts:50"], "out-of-scope"],
    [stage.thread(65), ["incorrect", "--cite", "src/cart.ts:65", "--reply", "I've also tested it."], "speaks-for-you"],
    [stage.thread(80), ["confirmed", "--reason", "I checked it."], "speaks-for-you"],
  ];
  await stage.plan();
  for (const [thread, words, doubt] of cases) {
    const { results: [result] } = await decide(stage, thread.id, ...AGENT, ...words);
    assertEquals<unknown>([result!.code, result!.doubts], ["proposed", [doubt]]);
  }
  assertEquals((await stage.plan()).steps, []);
});

test("an agent cannot do what only a person can", async (t) => {
  const stage = await openSandbox(t);
  const [open, decided] = [stage.thread(10), stage.thread(40)];
  await stage.plan();
  await stage.decide(decided, "confirmed");
  const before = stage.text();
  const attempts: [words: string[], why: RegExp][] = [
    [[open.id, "declined", "--attest", "Fine."], /Only a person can attest/],
    [[open.id, "declined", "--accepted", "1"], /Only a person can attest/],
    [[open.id, "incorrect", "--run-check", "unit"], /local run/],
    [[open.id, "accept"], /Only a person can choose/],
    [[open.id, "confirmed", "--no-reply"], /without a reply/],
    [[open.id, "declined", "--always", "--reply", "No."], /standing answer/],
    [["confirmed", "--path", "src/**"], /each request by its id/],
    [[decided.id, "incorrect", "--cite", "src/cart.ts:40"], /decided by: person/],
  ];
  for (const [words, why] of attempts) {
    const { exit, error } = await decide(stage, ...words, ...AGENT);
    assertMatch([error!.problem, ...error!.details].join("\n"), why);
    assertEquals([exit, stage.text()], [1, before]);
  }
});

test("an agent may replace its own verdict and words, and a dry run changes nothing", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(10);
  await stage.plan();
  await decide(stage, thread.id, "incorrect", "--cite", "src/cart.ts:10", "--reply", "It is a constant.", ...AGENT);
  await stage.plan();
  const before = stage.text();
  assert((await decide(stage, thread.id, "confirmed", "--dry-run", ...AGENT)).dry_run);
  assertEquals(stage.text(), before);
  await decide(stage, thread.id, "confirmed", ...AGENT);
  assertMatch(stage.entry(thread).reply!, /^At least part of this still applies at /);
});

test("a person's decide prints JSON too, and takes no reason", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(10);
  await stage.plan();
  assertEquals((await decide(stage, thread.id, "confirmed", "--reason", "It is.")).error!.code, "usage");
  const { decided_by, left, results } = await decide(stage, thread.id, "confirmed");
  assertEquals([decided_by, left, results.map(({ id, verdict }) => [id, verdict])], ["person", 0, [[
    stage.keyOf(thread),
    "confirmed",
  ]]]);
});

test("the library proposes item by item, and decides as an agent all or none", async (t) => {
  const stage = await openSandbox(t);
  const [first, second] = [stage.thread(10), stage.thread(40)];
  await stage.plan();
  const options = { cwd: stage.dir, env: stage.env };
  const sound = { id: first.id, verdict: "incorrect" as const, reason: "It is 10.", cite: ["src/cart.ts:10"] };
  const unproven = { ...sound, id: second.id, cite: [] };
  const { results } = await library.propose(PLAN, [7 as never, unproven, sound], options);
  assertEquals(results.map(({ code }) => code), ["invalid-item", "bad-citation", "proposed"]);

  const [before, asAgent] = [stage.text(), { ...options, decidedBy: "agent" as const }];
  await assertRejects(() => library.decide(PLAN, [sound, unproven], asAgent), library.ThreadplanError, "cites nothing");
  const misspelt = { ...options, decidedBy: "Agent" as never };
  await assertRejects(() => library.decide(PLAN, [sound], misspelt), library.ThreadplanError, "decidedBy");
  assertEquals(stage.text(), before);
  const { plan } = await library.decide(PLAN, [sound], asAgent);
  assertEquals(plan.ledger.map(({ actions }) => actions[0]!.decided_by), ["agent", undefined]);
});

test("an agent's verdict needs a reason, so that it is never worded as a person's own check", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(10);
  await stage.plan();
  const before = stage.text();
  const words = [thread.id, "incorrect", "--cite", "src/cart.ts:99"];
  const { error } = await decide(stage, ...words, "--decided-by", "agent");
  assertStringIncludes(error!.details.join(), "it gives no reason");
  assertEquals(stage.text(), before);
  await decide(stage, ...words, ...AGENT);
  await stage.decide(thread, "accept");
  assertMatch(stage.entry(thread).reply!, /^This does not hold at \w+\. It is a number\./);
});
