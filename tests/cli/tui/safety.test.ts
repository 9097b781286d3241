import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { FIX, openForReplanning } from "../../app/plan/setup.ts";
import { review, verdictsOf } from "./drive.ts";

const SMALL = { columns: 80, rows: 24 };
const TWIN = "The `total` is rounded twice, which loses a cent.";

test("a deciding key that was pressed before its request or its confirmation was drawn decides nothing", async (t) => {
  const desk = await openForReplanning(t);
  [10, 30, 50].forEach((line) => desk.thread(line));
  desk.pushCart({ 10: FIX, 30: "second(total);", 50: "third(total);" });
  await desk.plan();
  await review(desk, [
    ...["\ryyy", /row 2 of 3[^]*Keys are ignored/, "\x1b"],
    ...["ndNot in this PR.\r", /row 3 of 3[^]*Keys are ignored/, "\x1b"],
    ...["\t*yy", /Keys are ignored/, "\x1b", /Accept 2 proposals/],
  ], { ...SMALL, isHasty: true });
  assertEquals(verdictsOf(desk), ["fixed", "undecided", "undecided"]);
});

test("words for a prompt that does not open never run as commands", async (t) => {
  const desk = await openForReplanning(t);
  for (const line of [10, 30]) desk.thread(line, desk.bot, "**Add a docstring here.**").reply(desk.maintainer, "Do.");
  await desk.plan();
  await review(desk, ["*dNot in this PR.\r", /needs a look of its own[^]*Keys are ignored/], SMALL);
  assertEquals(verdictsOf(desk), ["undecided", "undecided"]);
});

test("a decline says that a bot's thread stays open, and Tab closes it", async (t) => {
  const desk = await openForReplanning(t);
  const threads = [10, 30].map((line) => desk.thread(line));
  await desk.plan();
  await review(
    desk,
    ["dLater.", /Enter done, and the thread stays open +Tab done, and close it/, "\r", "dNo.\t"],
    SMALL,
  );
  await desk.publish();
  assertEquals(threads.map((one) => one.isResolved), [false, true]);
});

test("a row is found by the word that the list shows, and keeps its number when it is opened", async (t) => {
  const desk = await openForReplanning(t);
  [10, 20].forEach((line) => desk.thread(line, desk.bot, "**Add a docstring here.**"));
  desk.thread(50, desk.bot, "Nit: this name is vague.");
  desk.pushCart({ 50: FIX });
  await desk.plan();
  await review(desk, [
    ...["\r", /row 1 of 2 \(1 of 2 in it\)/, "\tj", /\n>2 /, "\r", /row 2 of 2/],
    ...["Ffixed?\r", /1 left.*\n>1 .*fixed\? .*vague/, "y", "p", /vague/],
  ], SMALL);
});

test("Y does not reach a member of a group that the filter hides", async (t) => {
  const desk = await openForReplanning(t);
  const twins = [desk.bot, desk.sandbox.bot("cursor")].map((bot) => desk.thread(50, bot, TWIN));
  await desk.plan();
  desk.editEntry(
    twins[0],
    ({ actions }) => actions[0].proposal = { verdict: "confirmed", by: "rule", reason: "Seen." },
  );
  await review(desk, ["Y", /Accept 1 proposal/, "y"], { flags: ["--by", desk.bot.login] });
  assertEquals(twins.map((one) => desk.action(one).verdict), ["confirmed", "undecided"]);
});
