import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { wrapping } from "../../src/cli/round/reading.ts";
import { commandLines, standingLines } from "../../src/cli/round/text.ts";
import { openForRound } from "../app/round/setup.ts";
import { applies, fixedThreads } from "../contract/setup.ts";

test("advice to run a round again keeps its judges and --rereview", async (t) => {
  const stage = await openForRound(t);
  const thread = stage.thread(10);
  await stage.fixByHand({ 10: "const total = 0;" });
  await stage.plan("--with-push");
  await stage.decide(thread, "fixed", "--cite", "src/cart.ts:10");
  const flags = "--rereview --judge command:false --challenger command:true --judge-budget 3 --judge-timeout 9";
  const { stderr } = await stage.run(["round", "--yes", ...flags.split(" ")]);
  assertStringIncludes(stderr, `\`threadplan round --no-push ${flags}\``);
});

test("advice to drop a round's push keeps its --config and --lease", async (t) => {
  const stage = await openForRound(t);
  const thread = stage.thread(10);
  await stage.fixByHand({ 10: "const total = 0;" });
  await stage.plan("--with-push");
  await stage.decide(thread, "fixed", "--cite", "src/cart.ts:10");
  const config = join(stage.dir, "own.yaml");
  writeFileSync(config, "version: 1\n");
  const { stderr } = await stage.run(["round", "--yes", "--lease", "--config", config]);
  assertMatch(stderr, /`threadplan round --no-push --lease --config \S+own\.yaml/);
});

test("the next command quotes a plan whose name has a space", async (t) => {
  const stage = await openForRound(t);
  stage.thread(10);
  const planned = await stage.run(["plan", stage.pr.url, "--out", "my plan.yaml"]);
  assertStringIncludes(planned.stdout, "`threadplan round 'my plan.yaml'`");
  const decided = await stage.run(["decide", "my plan.yaml", "answered", "--path", "src/**", "--reply", "It is."]);
  assertStringIncludes(decided.stdout, "`threadplan apply 'my plan.yaml'`");
  const applied = await stage.run(["apply", "my plan.yaml", "--yes"]);
  assertStringIncludes(applied.stdout, "`threadplan verify 'my plan.yaml'`");
});

test("the command for a likely fix names every place that is gone", async (t) => {
  const plan = await (await openForRound(t)).plan();
  const choice = { verdict: "fixed", gone: ["a.ts:1", "b c.ts:2"] };
  const looksFixed = [{ id: "a-1", claim: "Unused.", evidence: [], choice }];
  const lines = commandLines({ plan, file: "p.yaml", uncommitted: [], toFix: [], left: 0, looksFixed });
  assertEquals(lines[1], "  `threadplan decide p.yaml a-1 fixed --gone a.ts:1 --gone 'b c.ts:2' --only`");
});

test("a blocked round says what wakes whom, names its own key, and leaves the YAML whole", async (t) => {
  const stage = await openForRound(t);
  const thread = stage.thread(10, stage.sandbox.bot("acme-review"));
  await stage.fixByHand({ 10: "const total = 0;" });
  await stage.plan("--with-push");
  await stage.decide(thread, "fixed", "--cite", "src/cart.ts:10");
  const plan = stage.read();
  const text = standingLines({ plan, left: 0, unseen: 0, toFix: [] }).join("\n");
  assertMatch(text, /^Blocked: The push (may wake|wakes) acme-review\. Posting the replies may wake acme-review\./);
  assertMatch(text, /finish, and press c\.\n.*only a push wakes acme-review/);
  assert(!/plan again/i.test(text), text);
  // Saved plans are checked against these words.
  assertMatch(plan.blockers[0].problem, /^Only one write can come last, but the push /);

  let printed = "";
  const host = { env: {}, size: () => ({ columns: 40, rows: 24 }) };
  wrapping({ host, out: { note: (note: string) => printed = note } }).out.note(text);
  assertMatch(printed, /\nautomations: \[\{ name: "acme-review", .*\}\]$/);
});

test("the note on a bot's new review says if no request was found in it", async (t) => {
  const { stage } = await fixedThreads(t, 1);
  const bot = stage.sandbox.bot("coderabbitai");
  stage.pr.review(bot, { body: "**Actionable comments posted: 0**" });
  stage.pr.review(stage.reviewer, { body: "Please add a test." });
  const { notices } = (await applies(stage, 0)).report;
  assertEquals(notices.map((notice: string) => notice.endsWith("(no request was found in it)")), [true, false]);
});
