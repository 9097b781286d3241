// A verdict that nobody gave to this very thread must not outlive, or go against, what people said.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { assertEquals, assertStringIncludes } from "@std/assert";
import { PLAN, source } from "../../support/stage.ts";
import { DISCOUNT } from "./remarks.ts";
import { openForReplanning } from "./setup.ts";

const INCORRECT = ["incorrect", "--cite", "src/cart.ts:11"];
const REPLY_ONLY = { base: { ".threadplan.yaml": "auto_confirm: reply_only\n" } };

async function openTwins(t) {
  const s = await openForReplanning(t);
  return { ...s, first: s.thread(10, s.bot, DISCOUNT[0]), twin: s.thread(12, s.sandbox.bot("cursor"), DISCOUNT[1]) };
}

/** A judge that gives one verdict to everything, with a true quote. */
function judgeSaying({ dir }, verdict) {
  writeFileSync(
    join(dir, `${verdict}.mjs`),
    `import { readFileSync } from "node:fs";
    const { id, code } = JSON.parse(readFileSync(0, "utf8"));
    const { path, lines, commented: { start: line } } = code.find(({ when }) => when === "now");
    const quote = lines.find((text) => text.startsWith(line + ": ")).replace(/^\\d+: /, "");
    console.log(JSON.stringify({ id, verdict: "${verdict}", reason: "So it is.", citations: [{ path, line, quote }] }));`,
  );
  const runtime = "Deno" in globalThis ? "run -A" : "";
  return ["--judge", `command:'${process.execPath}' ${runtime} ${verdict}.mjs`];
}

for (const way of ["decide", "a hand edit"]) {
  test(`changing a verdict by ${way} takes it back from the rest of its group`, async (t) => {
    const s = await openTwins(t);
    await s.plan();
    await s.decide(s.first, ...INCORRECT);
    await s.plan();
    assertEquals(s.stepsOf(s.twin), ["reply", "resolve"]);
    if (way === "decide") await s.decide(s.first, "confirmed");
    else s.editEntry(s.first, ({ actions }) => actions[0].verdict = "confirmed");
    await s.plan();
    assertEquals([s.action(s.twin).verdict, s.stepsOf(s.twin)], ["undecided", []]);
  });
}

test("a group's verdict does not close a thread that someone reopened", async (t) => {
  const s = await openTwins(t);
  s.twin.resolve(s.author);
  await s.plan();
  s.twin.reopen(s.maintainer);
  await s.plan();
  await s.decide(s.first, ...INCORRECT);
  assertEquals(s.stepsOf(s.twin), []);
});

test("a refusal upheld in one thread does not close a person's twin", async (t) => {
  const s = await openForReplanning(t);
  const [first, twin] = [s.thread(10, s.bot, DISCOUNT[0]), s.thread(12, s.reviewer, DISCOUNT[1])];
  first.reply(s.author, "This is by design.");
  await s.plan();
  await s.decide(first, "accept");
  assertEquals([s.action(first).verdict, s.stepsOf(twin)], ["rejection-upheld", []]);
});

test("an edit of a remembered verdict stays, even when the source's key spells the new one", async (t) => {
  const s = await openForReplanning(t, { files: { "src/context.ts": source(100) } });
  const first = s.pr.thread(s.bot, { path: "src/context.ts", line: 10, body: DISCOUNT[0] });
  await s.plan();
  await s.decide(first, "incorrect", "--cite", "src/context.ts:11");
  const twin = s.pr.thread(s.sandbox.bot("cursor"), { path: "src/context.ts", line: 12, body: DISCOUNT[1] });
  await s.plan();
  s.editEntry(twin, ({ actions }) => actions[0].verdict = "context");
  await s.plan();
  assertEquals([s.action(twin).verdict, s.stepsOf(twin)], ["context", []]);
});

test("an author who agrees is not taken to refuse", async (t) => {
  const s = await openForReplanning(t);
  const threads = [
    "Agreed, that check is not needed. Removing it now.",
    "Good catch, this is not a false positive.",
    "You're right, it was never intentional.",
    "Thanks! Not a problem, will change it.",
  ].map((words, index) => {
    const thread = s.thread(10 + index * 20, s.reviewer);
    thread.reply(s.author, words);
    return thread;
  });
  await s.plan();
  assertEquals(threads.filter((thread) => s.action(thread).proposal?.verdict === "rejection-upheld"), []);
});

for (const [verdict, words] of [["rejection-upheld", "Good catch, I'll fix this."], ["fixed", "Partially fixed."]]) {
  test(`a judge only proposes ${verdict} after the author's "${words}"`, async (t) => {
    const s = await openForReplanning(t);
    const thread = s.thread(10);
    s.pushCart({ 10: "const value10 = 99;" });
    thread.reply(s.author, words);
    await s.plan(...judgeSaying(s, verdict));
    assertEquals([s.action(thread).proposal?.by, s.stepsOf(thread)], ["judge", []]);
  });
}

test("a judge is not asked about the twin of what a person confirmed", async (t) => {
  const s = await openForReplanning(t);
  const first = s.thread(10, s.bot, DISCOUNT[0]);
  await s.plan();
  await s.decide(first, "confirmed");
  const [twin, other] = [s.thread(12, s.sandbox.bot("cursor"), DISCOUNT[1]), s.thread(80)];
  await s.plan(...judgeSaying(s, "incorrect"));
  assertEquals([s.action(twin).verdict, s.action(other).verdict], ["undecided", "incorrect"]);
});

test("reply_only asks about a judge's verdict, another plan's, and more than ten replies", async (t) => {
  const s = await openForReplanning(t, REPLY_ONLY);
  const asks = async (why) => {
    const { code, stderr } = await s.run(["apply", PLAN]);
    assertEquals([code, s.sandbox.writes], [4, []]);
    assertStringIncludes(stderr, why);
  };
  const thread = s.thread(1);
  await s.plan();
  const fresh = s.text();
  await s.plan(...judgeSaying(s, "incorrect"));
  await asks("a judge decided");

  s.edit(() => fresh);
  writeFileSync(join(s.dir, "theirs.yaml"), fresh);
  await s.ok("decide", "theirs.yaml", thread.id, "declined");
  await s.plan("--from", "theirs.yaml");
  await asks("was decided in another plan");

  s.edit(() => fresh);
  for (let line = 10; line <= 100; line += 10) s.thread(line);
  await s.plan();
  await s.ok("decide", PLAN, "declined", "--path", "src");
  await asks("11 replies are more than 10");
});

test("an old copy of the plan does not undo a published correction", async (t) => {
  const s = await openForReplanning(t);
  const thread = s.thread(10, s.reviewer);
  const publish = async (words) => {
    await s.decide(thread, "answered", "--reply", words);
    await s.apply();
    await s.plan();
  };
  await s.plan();
  await publish("It rounds up.");
  const old = s.text();
  await publish("It rounds down.");
  s.edit(() => old);
  await s.plan();
  assertEquals([s.mark(thread), s.stepsOf(thread)], ["replied", []]);
});
