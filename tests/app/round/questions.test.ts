import { test } from "node:test";
import { assert, assertEquals, assertMatch } from "@std/assert";
import { ourReplies, source } from "../../support/stage.ts";
import { CART, suggestion } from "../fix/setup.ts";
import { openForRound, SCREEN } from "./setup.ts";

const [PUSH, PUBLISH, WAIT, MENU] = [/^Push these commits/, /^Publish this/, /^Wait for the bots/, /^What now/];
const FIX = "const total = subtotal - discount;";

test("a yes to a deleted line records fixed, and the reply names the commit that deleted it", async (t) => {
  const stage = await openForRound(t);
  const thread = stage.thread(10, stage.bot, "This is unused. Also, it is slow.");
  const sha = await stage.commit("Drop it", { [CART]: source(100).replace(/^const value10 .*\n/m, "") });
  await stage.commit("Add tax", { "src/tax.ts": source(3) });
  assertMatch((await stage.run(["round"])).stdout, /decide .* fixed --gone src\/cart.ts:10 --only/);
  const { said } = await stage.round([[/1 of 1/, "y"], [PUSH, "y"], [PUBLISH, "y"], [WAIT, "n"]]);
  assertMatch(said, /It has several points/);
  assertEquals(stage.verdicts(thread), ["fixed"]);
  assertMatch(ourReplies(thread)[0].body, new RegExp(`Addressed in ${sha.slice(0, 7)}`));
});

test("a deleted line is cited, and not an earlier line that starts with the same text", async (t) => {
  const stage = await openForRound(t);
  const text = source(100).replace(/^const value5 .*/m, "retry = limit * 20").replace(
    /^const value10 .*/m,
    "retry = limit * 2",
  );
  await stage.commit("Retry", { [CART]: text });
  await stage.git("push");
  stage.thread(10, stage.bot, "This is unused.");
  await stage.commit("Drop them", { [CART]: text.replace(/^retry .*\n/gm, "") });
  assertMatch((await stage.run(["round"])).stdout, /fixed --gone src\/cart.ts:10 --only/);
});

test("a commit that was made for one remark raises no question about another", async (t) => {
  const stage = await openForRound(t);
  const [fixed, other] = [stage.thread(10, stage.bot, suggestion(FIX)), stage.thread(10, stage.reviewer)];
  await stage.confirm(fixed);
  await stage.round([[SCREEN, ""], [/^Make these commits\? \[y yes, n no\]/, "y"], [MENU, "q"]]);
  await stage.round([[SCREEN, ""], [MENU, "q"]]);
  assertEquals(stage.verdicts(fixed, other), ["fixed", "undecided"]);
});

test("a remark to fix is asked about when its file changed elsewhere, unless for another remark", async (t) => {
  const stage = await openForRound(t);
  const threads = [10, 40].map((line) => stage.thread(line));
  await stage.confirm(...threads);
  await stage.fixByHand({ 10: FIX });
  const first = await stage.round([[/1 of 1/, "y"], [MENU, "q"]]);
  assertMatch(first.said, /You changed the lines of this remark: fixed\?/);
  await stage.fixByHand({ 10: FIX, 80: "const unrelated = 1;" });
  await stage.round([[/1 of 1/, "n"], [MENU, "q"]]);
  await stage.round([[MENU, "q"]]);
  await stage.fixByHand({ 10: FIX, 80: "checkTheTax(value40);" });
  const { said } = await stage.round([[/1 of 1/, "y"], [PUSH, "n"]]);
  assert(said.includes("Your changes may fix this remark.") && !said.includes("You changed the lines"), said);
  assertMatch(said, /elsewhere in its file:[^]*80\+ checkTheTax/);
  assertEquals(stage.entry(threads[1]).actions[0].evidence, [{ at: `${CART}:80`, quote: "checkTheTax(value40);" }]);
});

test("a preview that is longer than the terminal can be read in pages before approving", async (t) => {
  const stage = await openForRound(t);
  const thread = stage.thread(10);
  await stage.plan();
  const words = Array.from({ length: 300 }, (_, at) => `word${at}`);
  await stage.decide(thread, "answered", "--reply", words.join(" "));
  const [keys, drawn] = [[" ", " ", " ", "q"], []];
  const size = () => ({ columns: 80, rows: 24 });
  const nextKey = () => Promise.resolve(keys.shift());
  const terminal = { size, nextKey, draw: (lines) => drawn.push(...lines), close() {} };
  stage.host = { size, openTerminal: () => Promise.resolve(terminal) };
  const { stderr } = await stage.round([[/r read\s+it\s+all/, "r"], [PUBLISH, "y"], [WAIT, "n"]]);
  for (const text of [drawn.join("\n"), stderr]) assert(words.every((word) => text.split(/\s/).includes(word)), text);
  assert(stderr.split("\n").every((line) => !line.includes("word") || line.length <= 80));
});

test("a refusal after an earlier round has published does not exit as if nothing was", async (t) => {
  const stage = await openForRound(t);
  const thread = stage.thread(10, stage.reviewer);
  await stage.plan();
  await stage.decide(thread, "answered", "--reply", "It is on purpose.");
  let next;
  const comment = () => (next = stage.thread(40, stage.reviewer), "y");
  const answer = () => stage.decide(next, "answered", "--reply", "So is this.").then(() => "");
  const { code } = await stage.round([[PUBLISH, "y"], [WAIT, comment], [SCREEN, answer], [PUBLISH, "n"]]);
  assertEquals([code, ourReplies(thread).length, ourReplies(next).length], [5, 1, 0]);
});

test("the subject for several files says what was done", async (t) => {
  const stage = await openForRound(t);
  stage.thread(40);
  await stage.commit("Add tax", { "src/tax.ts": source(3) });
  await stage.git("rm", "-q", "src/tax.ts");
  stage.change({ 10: FIX, 11: "const other = 1;" });
  await stage.round([[/^Commit them as ".* in cart.ts, and delete tax.ts"/, "q"]]);
  await stage.git("checkout", CART);
  await stage.round([[/^Commit them as "Delete src\/tax.ts"/, "q"]]);
});

test("a no reaffirms a verdict that only this change made stale, and says so", async (t) => {
  const stage = await openForRound(t);
  const thread = stage.thread(10);
  await stage.plan();
  await stage.decide(thread, "declined");
  await stage.fixByHand({ 10: FIX });
  const { said } = await stage.round([[/1 of 1/, "n"], [PUSH, "n"]]);
  assertMatch(said, /No keeps your verdict, declined,/);
  const [{ verdict, stale, proposal }] = stage.entry(thread).actions;
  assertEquals([verdict, stale, proposal], ["declined", undefined, undefined]);
});

test("a no withdraws the proposal, through a push, until the lines change again", async (t) => {
  const stage = await openForRound(t);
  const thread = stage.thread(10);
  const proposal = () => stage.entry(thread).actions[0].proposal;
  await stage.fixByHand({ 10: FIX });
  const { said } = await stage.round([[/1 of 1/, "n"], [SCREEN, ""], [MENU, "q"]]);
  assertEquals([proposal(), said.includes("No keeps")], [undefined, false]);
  await stage.git("push");
  await stage.round([[SCREEN, ""], [MENU, "q"]]);
  assertEquals(proposal(), undefined);
  await stage.fixByHand({ 10: "const total = subtotal - rebate;" });
  await stage.round([[/1 of 1/, "q"]]);
});

test("a no does not reaffirm a fix that rests on the person's word", async (t) => {
  const stage = await openForRound(t);
  const thread = stage.thread(10);
  await stage.fixByHand({ 50: "mend();" });
  await stage.git("push");
  await stage.plan();
  await stage.decide(thread, "fixed", "--attest", "I tried it.");
  await stage.fixByHand({ 10: FIX, 50: "mend();" });
  await stage.round([[/1 of 1/, "n"], [SCREEN, ""], [MENU, "q"]]);
  assertEquals(stage.entry(thread).actions[0].stale_code, "code");
});

test("a question about a long remark and a long change fits in 24 rows", async (t) => {
  const stage = await openForRound(t);
  const body = "The total ignores the discount. ".repeat(9).concat("\n").repeat(8);
  stage.pr.thread(stage.bot, { path: CART, startLine: 10, line: 19, body });
  const lines = Array.from({ length: 10 }, (_, at) => [10 + at, `total${at} = ${"discount + ".repeat(12)}1;`]);
  await stage.fixByHand(Object.fromEntries(lines));
  stage.host = { size: () => ({ columns: 80, rows: 24 }) };
  const { stderr } = await stage.round([[/1 of 1/, "q"]]);
  const rows = stderr.slice(stderr.indexOf("You changed the lines")).split("\nSaved in")[0].trimEnd().split("\n");
  assert(rows.length < 24 && rows.every((row) => row.length <= 80), rows.join("\n"));
  assertMatch(rows.join("\n"), /The total ignores[^]*\d- [^]*\d\+ [^]*Yes records/);
});

test("status says who can close each answered thread, and its advice closes a bot's", async (t) => {
  const stage = await openForRound(t);
  const [bots, persons, owed] = [stage.thread(10), stage.thread(40, stage.reviewer), stage.thread(70)];
  await stage.plan();
  for (const thread of [bots, persons]) await stage.decide(thread, "declined", "--reply", "It is meant so.");
  await stage.decide(owed, "confirmed");
  await stage.round([[MENU, "p"], [PUBLISH, "y"], [WAIT, "n"]]);
  const { stdout } = await stage.run(["status"], { cwd: stage.dir });
  assertMatch(stdout, /1 waits for a fix that was promised.\n.*1 waits for the author.*\n.*1 waits for the reviewer/);
  assertMatch(
    stdout,
    /Next: make the promised fixes, close .* review \(l lists them, D closes\), then run threadplan round/,
  );

  const keys = ["l", "j", "j", "enter", "D", ..."Fine.", "enter", "q", "q"];
  const terminal = { size: () => ({ columns: 80, rows: 24 }), draw() {}, close() {} };
  const openTerminal = () => Promise.resolve({ ...terminal, nextKey: () => Promise.resolve(keys.shift() ?? "ctrl-c") });
  await stage.run(["review"], { cwd: stage.dir, openTerminal });
  await stage.round([[MENU, "p"], [PUBLISH, "y"], [WAIT, "n"]]);
  assertEquals([bots, persons, owed].map((one) => one.isResolved), [true, false, false]);
});
