import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertEquals, assertMatch } from "@std/assert";
import { FIX, openForReplanning } from "../../app/plan/setup.ts";
import { PLAN } from "../../support/stage.ts";
import { review, verdictsOf } from "./drive.ts";

const SMALL = { columns: 80, rows: 24 };
const NITS = ["Nit: sort the imports.", "Nit: this name is vague.", "Nit: a comma is missing."];

test("the list puts people first, then severity, and folds a bot's nitpicks into one row", async (t) => {
  const desk = await openForReplanning(t);
  const nits = NITS.map((body, index) => desk.thread(10 + 10 * index, desk.bot, body));
  const minor = desk.thread(50, desk.bot, "Minor: the total is rounded twice.");
  const critical = desk.thread(60, desk.bot, "Critical: the query is not escaped.");
  const person = desk.thread(70, desk.reviewer, "Nit: why is this exported?");
  nits[2].reply(desk.maintainer, "This one matters.");
  await desk.plan();
  await review(desk, [
    /6 left.*\n>1 nit +reviewer .*\n 2 critical .*\n 3 low .*\n 4 nit .*3 left +▸ 3 nitpicks/,
    ...[":4\rz", /\n>4 .*│ Nit: sort[^]*\n 6 .*│ Nit: a comma/, "z"],
    ...["dNot now.\r", /Left out for a look of their own: 1[^]*Mark 2 requests declined\?/, "y", /4 left/],
    ...["Fquery ESCAPED\r", /1 left +"query ESCAPED" +3 outside.*\n>1 critical/, "\x1b"],
    ...[":9\r", /from 1 to 4/, "\x1b", "j++", /2 selected/, "c", /Mark 2 requests confirmed\?/, "y"],
    ...[":1\r\r", /nit +src\/cart.ts:70[^]*why is this exported/, "\t", /\n>1 nit/, "a\r", /1 left/],
  ], SMALL);
  assertEquals([...nits, minor, critical, person].map((thread) => desk.action(thread).verdict), [
    ...["declined", "declined", "undecided"],
    ...["confirmed", "confirmed", "answered"],
  ]);
});

test("a folded row takes a hint only when asked, and a selection takes the ones that it names", async (t) => {
  const desk = await openForReplanning(t);
  const nits = NITS.map((body, index) => desk.thread(10 + 10 * index, desk.bot, body));
  desk.pushCart({ 10: FIX });
  await desk.plan();
  assertEquals(desk.action(nits[0]).proposal?.hint, true);
  await review(desk, [
    /f fixed/,
    "f",
    /only a hint[^]*\nh yes/,
    "y",
    /\nh yes/,
    "n",
    "*f",
    /src\/cart.ts:10: return[^]*Mark 1 request fixed\?\ny yes/,
    "y",
  ]);
  assertEquals(nits.map((thread) => desk.action(thread).verdict), ["fixed", "undecided", "undecided"]);
});

test("a bot's thread is declined and closed, and a person's is closed once they agree", async (t) => {
  const desk = await openForReplanning(t);
  const [person, bot] = [desk.thread(10, desk.reviewer), desk.thread(20)];
  await desk.plan();
  await review(desk, ["D", /Only a bot's thread/, "\x1bdIt is on purpose.\r", "D\r", /why\?/, "It is generated.\r"]);
  await desk.publish();
  assertEquals([person.isResolved, bot.isResolved], [false, true]);

  person.reply(desk.reviewer, "Thanks!");
  await desk.plan();
  await review(desk, ["l", /^(?![^]*they agreed)/, "A", /only says thanks/]);
  person.reply(desk.reviewer, "You are right, leave it.");
  person.reply(desk.reviewer, "The name is still odd.");
  person.reply(desk.reviewer, "Thank you.");
  await desk.plan();
  await review(desk, [
    ...["l", /A they agreed \(reviewer\)/, "A", /> \d\. reviewer: The name is still odd.\n.*You are right.*\nEnter/],
    ...["nothing like it\r", /Which comment/, "\x1b", "A\t\r", /Saved/],
  ]);
  assertMatch(
    JSON.stringify(desk.action(person).accepted),
    new RegExp(`"${String(person.comments[3].id).replace(/\D/g, "")}"`),
  );
  await desk.publish();
  assertEquals([person.isResolved, person.comments.length], [true, 6]);
});

test("keys typed during a save meet the request that was shown, or none if the save is refused", async (t) => {
  const desk = await openForReplanning(t);
  const threads = [10, 20, 30, 40].map((line) => desk.thread(line));
  await desk.plan();
  const verdicts = () => threads.map((thread) => desk.action(thread).verdict);
  const stdout = await review(desk, [
    ...["\rcnaYes.\rcu", /4 of 4/, () => assertEquals(verdicts(), ["confirmed", "undecided", "answered", "undecided"])],
    ...["d@coderabbitai no\raHalf a reply\rcc", /4 of 4[^]*Not saved[^]*Esc go on/, "cc\r\x1b", /: @coderabbitai no▏/],
  ]);
  assertEquals(verdicts(), ["confirmed", "undecided", "answered", "undecided"]);
  assertMatch(stdout, /not saved:\n {2}Half a reply/);
});

test("a selection leaves out earlier decisions, and folded conversations that went on", async (t) => {
  const desk = await openForReplanning(t);
  const nits = NITS.map((body, index) => desk.thread(10 + 10 * index, desk.bot, body));
  const person = desk.thread(70, desk.reviewer);
  nits[2].reply(desk.maintainer, "This one matters.");
  await desk.plan();
  await review(desk, ["c", "*dNot now.\r", /look of their own: 1[^]*Mark 2 requests declined\?/, "y"]);
  assertEquals([person, ...nits].map((one) => desk.action(one).verdict), [
    "confirmed",
    "declined",
    "declined",
    "undecided",
  ]);
});

test("a selection in a group does not reach the other members", async (t) => {
  const desk = await openForReplanning(t);
  const bots = [desk.bot, desk.sandbox.bot("cursor"), desk.sandbox.bot("greptile-apps")];
  const threads = bots.map((bot) => desk.thread(10, bot, "The `total` is rounded twice, which loses a cent."));
  await desk.plan();
  assertEquals(threads.map((one) => !!desk.action(one).group), [true, true, true]);
  await review(desk, ["z++c", /Mark 2 requests confirmed\?/, "y"]);
  assertEquals(threads.map((one) => desk.action(one).verdict), ["confirmed", "confirmed", "undecided"]);
});

test("a repeat does not reach a member of a group that the filter hides", async (t) => {
  const desk = await openForReplanning(t);
  const first = desk.thread(5, desk.bot, "Why is this exported?");
  const twins = [desk.bot, desk.sandbox.bot("cursor")]
    .map((bot) => desk.thread(50, bot, "The `total` is rounded twice, which loses a cent."));
  await desk.plan();
  await review(desk, ["\rc", /Saved/, ".", /Mark 1 entry confirmed\?/, "y"], { flags: ["--by", desk.bot.login] });
  assertEquals([first, ...twins].map((one) => desk.action(one).verdict), ["confirmed", "confirmed", "undecided"]);
});

test("a save that is refused behind Ctrl-C is reported", async (t) => {
  const desk = await openForReplanning(t);
  [10, 20].forEach((line) => desk.thread(line));
  await desk.plan();
  assertMatch(await review(desk, ["\rd@coderabbitai no\r\x03"]), /Not saved: [^]*@coderabbitai/);
});

test("after a refusal, a key that was meant for the next request decides nothing", async (t) => {
  const desk = await openForReplanning(t);
  const threads = [10, 20].map((line) => desk.thread(line));
  await desk.plan();
  const path = join(desk.dir, PLAN);
  const text = readFileSync(path, "utf8");
  await review(desk, [
    ...["\rfsaYes.\r", /Not saved[^]*Esc go on/, "\x1b", "\x1b"],
    ...[() => writeFileSync(path, "ledger: ["), "c", /Not saved[^]*Esc go on/, () => writeFileSync(path, text), "c"],
  ]);
  assertEquals(threads.map((one) => desk.action(one).verdict), ["undecided", "undecided"]);
});

test("D closes the bots' threads of a selection, and declines what stands in no thread", async (t) => {
  const desk = await openForReplanning(t);
  const thread = desk.thread(10);
  desk.pr.comment(desk.reviewer, "Please rename the module.");
  await desk.plan();
  await review(desk, [
    ...[/¶ Please rename[^]*¶ no thread to close/, "D", /nothing to close/],
    ...["\x1b*DOn purpose.\r", /closes 1 thread of bots, and only declines the other 1/, "y", /Saved 2/],
  ], SMALL);
  await desk.publish();
  assertEquals([thread.isResolved, verdictsOf(desk)], [true, ["declined", "declined"]]);
});

test("a batch and a group of hints are accepted whole, and no member moves to another row", async (t) => {
  const desk = await openForReplanning(t);
  [10, 30].forEach((line) => desk.thread(line, desk.bot, "**Add a docstring here.**"));
  for (const bot of [desk.bot, desk.sandbox.bot("cursor")]) {
    desk.thread(50, bot, "Nit: the `total` is rounded twice, which loses a cent.");
  }
  NITS.forEach((body, index) => desk.thread(70 + 10 * index, desk.bot, body));
  desk.pushCart({ 10: FIX, 30: "second(total);", 50: "third(total);" });
  await desk.plan();
  await review(desk, [
    ...["B", /f fixed[^]*y accept/, "y", /hint, fixed[^]*hint, fixed/, "y", /Saved 2/],
    ...["y", /Accept 2 proposals/, "y", /done +▸ 2 alike[^]*3 left +▸ 3 nitpicks/],
  ], SMALL);
  assertEquals(verdictsOf(desk).filter((verdict) => verdict === "fixed").length, 4);
});

for (const [way, keys] of [["a fold", "d\r"], ["a selection", "*d\r"], ["a batch", "Bd\r"], ["a repeat", "\rd\r."]]) {
  test(`a verdict for ${way} takes what looks fixed only when asked`, async (t) => {
    const desk = await openForReplanning(t);
    const threads = [10, 30, 50].map((line) => desk.thread(line, desk.bot, "**Add a docstring here.**"));
    desk.pushCart({ 50: FIX });
    await desk.plan();
    const before = desk.text();
    await review(desk, [keys, /With only a hint.*\nsrc\/cart.ts:50[^]*h yes, and the 1 with only a hint/, "y"]);
    assertEquals(threads.map((one) => desk.action(one).verdict), ["declined", "declined", "undecided"]);
    desk.edit(() => before);
    await review(desk, [keys, "h"]);
    assertEquals(verdictsOf(desk), ["declined", "declined", "declined"]);
  });
}

test("open remarks are selected and deselected, and Up recalls a reply", async (t) => {
  const desk = await openForReplanning(t);
  const nits = NITS.map((body, index) => desk.thread(10 + 10 * index, desk.bot, body));
  await desk.plan();
  await review(desk, [
    ...["+z", /3 selected/, "+", /2 selected/, "\r+", /1 selected +row 3 of 3/, "p+", /2 selected/],
    ...["ppdNot now.\r", /2 selected/, "\td", /Up an earlier reply/, "\x1b[A\r", /Mark 2 requests/, "y"],
  ], SMALL);
  assertEquals(nits.map((one) => desk.entry(one).reply?.trim()), Array(3).fill("Not now."));
});

test("remarks that wait for a fix have the first row", async (t) => {
  const desk = await openForReplanning(t);
  const threads = [10, 20, 30].map((line) => desk.thread(line));
  await desk.plan();
  await review(desk, ["jcc"]);
  await review(desk, [/\n 1 .*2 to fix +▸ 2 that you will fix\n>2 /, "c"], SMALL);
  desk.pushCart({ 90: FIX });
  await desk.plan();
  await review(desk, [/\n>1 .*3 to fix/, "\rf\r"], SMALL);
  assertEquals(desk.action(threads[0]).verdict, "fixed");
});

test("keys typed ahead do not clear a save's warning", async (t) => {
  const desk = await openForReplanning(t);
  [10, 30].forEach((line) => desk.thread(line, desk.bot, "**Add a docstring here.**"));
  desk.pushCart({ 10: FIX });
  await desk.plan();
  await review(desk, ["Bfyjk", /stays undecided/, "j", /^(?![^]*stays undecided)/]);
});

test("a verdict on an open remark does not reach a member of its group that looks fixed", async (t) => {
  const desk = await openForReplanning(t);
  for (const bot of [desk.bot, desk.sandbox.bot("cursor")]) {
    desk.thread(50, bot, "The `total` is rounded twice, which loses a cent.");
  }
  desk.pushCart({ 50: FIX });
  await desk.plan();
  await review(desk, ["\r", /only "fixed" here also goes/, "d\r"]);
  assertEquals(verdictsOf(desk).sort(), ["declined", "undecided"]);
});
