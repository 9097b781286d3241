import { test } from "node:test";
import { assertEquals, assertMatch } from "@std/assert";
import { source } from "../../support/stage.ts";
import { nitpicks } from "./nitpicks.ts";
import { FIX, openForReplanning, suggesting } from "./setup.ts";

const fixing = (...lines: number[]) => Object.fromEntries(lines.map((line) => [line, `${FIX} // ${line}`]));

test("a changed anchor proposes a verdict that yields no steps until a person accepts it", async (t) => {
  const body = ["function total() {", "  legacyRounding(subtotal);", "  return subtotal;", "}", ""];
  const s = await openForReplanning(t, { files: { "src/cart.ts": source(100), "total.ts": body.join("\n") } });
  const [changed, untouched, lost, reindented] = [10, 20, 30, 40].map((line) => s.thread(line));
  const gone = s.pr.thread(s.bot, { path: "total.ts", line: 2, body: "This rounds twice." });
  const long = s.pr.thread(s.bot, { path: "src/cart.ts", startLine: 60, line: 90, body: "Split this up." });
  s.pr.push({
    "src/cart.ts": source(100, { 10: FIX, 40: "  const value40 = 40;", 70: "x();" }).replace(/const value30 .*\n/, ""),
    "total.ts": body.toSpliced(1, 1).join("\n"),
  });
  assertEquals((await s.replan()).steps, []);
  assertEquals(s.action(changed).proposal, {
    verdict: "fixed",
    by: "rule",
    reason: "The commented lines changed; nobody says that this fixes it.",
    evidence: [{ at: "src/cart.ts:10", quote: FIX }],
    hint: true,
  });
  assertEquals(s.action(gone).proposal?.evidence, [{ gone: "legacyRounding(subtotal);", from: "total.ts" }]);
  assertEquals([lost, long].map((thread) => s.action(thread).proposal?.hint), [true, undefined]);
  for (const thread of [untouched, reindented]) assertEquals(s.action(thread).proposal, undefined);
  for (const thread of [changed, gone]) await s.decide(thread, "accept");
  await s.replan();
  assertEquals([changed, gone].map(s.stepsOf), [["reply", "react", "resolve"], ["reply", "resolve"]]);
});

test("a small change in a long range is hinted only if it bears on the remark, and is otherwise noted", async (t) => {
  const s = await openForReplanning(t);
  const on = (startLine, body) => s.pr.thread(s.bot, { path: "src/cart.ts", startLine, line: startLine + 14, body });
  const [stray, removed] = [on(1, "Extract a helper."), on(21, "This file is too long.")];
  const [named, worded] = [on(41, "`taxRate` may be null."), on(61, "The discount is ignored.")];
  const declined = on(81, "Make these public.");
  await s.replan();
  await s.decide(declined, "declined");
  const changes = { 5: "check(path);", 45: "use(taxRate ?? 0);", 65: "sum -= discount;", 85: "round(sum);" };
  s.pr.push({ "src/cart.ts": source(100, changes).replace(/const value25 .*\n/, "") });
  await s.replan();
  const actions = [stray, removed, declined, named, worded].map(s.action);
  assertEquals(actions.map(({ proposal }) => proposal?.hint), [undefined, undefined, undefined, true, true]);
  for (const { note } of actions.slice(0, 2)) assertMatch(note, /^Only 1 of its 15 lines changed/);
  assertEquals(actions[2].stale_code, "code");
});

test("a claim that it is fixed proposes only with a change, in a commit of this branch", async (t) => {
  const s = await openForReplanning(t);
  const bot = s.sandbox.bot("coderabbitai");
  const threads = [10, 20, 30, 40, 50, 60].map((line) => s.thread(line, bot));
  s.pushCart(fixing(10, 30, 40, 60));
  const [sha, foreign] = [s.pr.head.slice(0, 7), "abc1234"];
  for (const [index, commit] of [sha, sha, foreign].entries()) {
    const [root] = threads[index].comments;
    root.edit(bot, `${root.body}\n\n✅ Addressed in commit ${commit}`);
    threads[index + 3].reply(s.author, `Done in ${commit}.`);
  }
  await s.replan();
  const actions = threads.map(s.action);
  assertEquals(actions.map(({ proposal }) => !!proposal), [true, false, false, true, false, false]);
  assertEquals(actions.map(({ proposal, note }) => proposal?.reason ?? note), [
    `The bot says addressed in ${sha}, and the commented lines changed.`,
    `The bot says addressed in ${sha}, but the commented lines have not changed.`,
    `The bot says addressed in abc1234, but that commit is not part of ${sha}.`,
    "The author says done, and the commented lines changed.",
    "The author says done, but the commented lines have not changed.",
    `The author says done, but the reply names abc1234, which is not part of ${sha}.`,
  ]);
});

test("the author's refusal proposes upholding it, and an unfinished answer proposes nothing", async (t) => {
  const s = await openForReplanning(t);
  const [refused, disputed, strangers] = [10, 20, 30].map((line) => s.thread(line));
  for (const thread of [refused, disputed]) thread.reply(s.author, "This is intentional: the total is net.");
  disputed.reply(s.reviewer, "I disagree.");
  strangers.reply(s.stranger, "Won't fix.");
  const unfinished = ["Not fixed yet.", "Done, then reverted.", "Partly done."].map((words, index) => {
    const thread = s.thread(50 + 10 * index);
    thread.reply(s.author, words);
    return thread;
  });
  s.pushCart(fixing(50, 60, 70));
  await s.replan();
  for (const thread of [disputed, strangers, ...unfinished]) assertEquals(s.action(thread).proposal, undefined);
  await s.decide(refused, "accept");
  const { verdict, evidence } = s.action(refused);
  assertEquals([verdict, evidence], ["rejection-upheld", [{ at: "src/cart.ts:10", quote: "const value10 = 10;" }]]);
});

test("an applied suggestion that no rule decided is proposed, in a thread or a body", async (t) => {
  const s = await openForReplanning(t);
  const [persons, followed] = [s.thread(10, s.reviewer, suggesting(FIX)), s.thread(20, s.bot, suggesting(FIX))];
  followed.reply(s.reviewer, "Good catch.");
  const diff = ["Subtract it.", "", "```diff", "-const value30 = 30;", `+${FIX}`, "```"].join("\n");
  const review = s.pr.review(s.sandbox.bot("coderabbitai"), { body: nitpicks({ 30: diff }) });
  s.pushCart({ 10: FIX, 20: FIX, 30: FIX });
  await s.replan();
  for (const subject of [persons, followed, review]) {
    assertEquals(s.action(subject).proposal?.reason, "The suggestion is applied.");
  }
  for (const subject of [persons, followed, review]) {
    await s.decide(subject, "accept", "--only");
    assertEquals(s.action(subject).verdict, "fixed");
  }
});

test("nothing is proposed as fixed that a later comment disputes or a later review raised again", async (t) => {
  const s = await openForReplanning(t);
  const claim = "The total ignores the discount.";
  const [disputed, repeated, other] = [s.thread(10), s.thread(30, s.bot, claim), s.thread(50, s.bot, claim)];
  s.pushCart(fixing(10, 30, 50));
  disputed.reply(s.author, "Done.");
  disputed.reply(s.reviewer, "It still overflows.");
  const again = s.thread(31, s.bot, "The total still ignores the discount.");
  s.thread(50, s.bot, "Add a unit test for shipping.");
  await s.replan();
  assertEquals([disputed, repeated, other].map((one) => s.action(one).proposal?.verdict), [
    undefined,
    undefined,
    "fixed",
  ]);
  assertMatch(s.action(disputed).note!, /^The author says done, but comment \d+ may object\.$/);
  assertMatch(s.action(repeated).note!, new RegExp(`raised it again in ${s.keyOf(again)}`));
});
