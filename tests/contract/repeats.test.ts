// What plan remembers of findings in bodies, and the hints that it gives for changed lines.
import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { nitpicks } from "../app/plan/nitpicks.ts";
import { FIX, openForReplanning, suggesting } from "../app/plan/setup.ts";
import { source } from "../support/stage.ts";
import { contract } from "./forges.ts";

const FIRST = {
  10:
    "`readLiveRate` may report stale prices.\n\nThe cache outlives a currency switch, so shoppers keep yesterday's rate.",
  30:
    "Catch narrower error types.\n\nA broad handler is tolerable around the network, though intent is clearer without.",
};
const AGAIN = {
  10:
    "The cached currency lookup rate could report stale prices.\n\nNothing evicts entries after an update. Key them by revision.",
  30:
    "Catch narrower error types instead of bare `Error`.\n\nOur guidelines ask for this, since debugging gets easier.",
  50: "Close the file handle.",
};

async function openDeclined(t) {
  const s = await openForReplanning(t);
  const rabbit = s.sandbox.bot("coderabbitai");
  const post = (findings) =>
    t.forge === "github" ? s.pr.review(rabbit, { body: nitpicks(findings) }) : s.pr.comment(rabbit, nitpicks(findings));
  const first = post(FIRST);
  await s.plan();
  const decline = (n: number) =>
    s.ok("decide", s.planPath, `${s.keyOf(first)}.${n}`, "declined", "--attest", "By design.");
  return { ...s, post, decline, deciders: (body) => s.entry(body).actions.map(({ decided_by }) => decided_by) };
}

contract("declined findings of a body are not asked again in other words, and plan counts them", async (t) => {
  const s = await openDeclined(t);
  for (const n of [1, 2]) await s.decline(n);
  await s.publish();
  s.pr.push({ "NOTES.md": "notes\n" });
  const again = s.post(AGAIN);
  assertMatch((await s.ok("plan", s.pr.url)).stdout, /Memory: +2 repeats/);
  await s.replan();
  assertEquals(s.deciders(again), ["memory", "memory", undefined]);
  assertStringIncludes(s.entry(again).reply!, "By design.");
});

contract("each finding of a body is remembered from the commit at which it was declined", async (t) => {
  const s = await openDeclined(t);
  await s.decline(1);
  s.pushCart({ 90: FIX });
  await s.plan();
  await s.decline(2);
  const again = s.post(AGAIN);
  await s.replan();
  assertEquals(s.deciders(again), [undefined, "memory", undefined]);
});

contract("any change to the commented lines gives a hint or a note, and no real support", async (t) => {
  const s = await openForReplanning(t);
  const range = (startLine: number, line: number) =>
    s.pr.thread(s.bot, { path: "src/cart.ts", startLine, line, body: "Split this up." });
  const hinted = [range(1, 9), range(26, 34), s.thread(50)];
  const [disputed, unfinished, long] = [s.thread(70), s.thread(80), range(85, 100)];
  hinted[1].reply(s.author, "Done.");
  disputed.reply(s.reviewer, "This is still wrong.");
  unfinished.reply(s.author, "Partly fixed.");
  const changed = source(100, { 5: FIX, 70: "a(1);", 80: "b(2);", 90: "c(3);" });
  s.pr.push({ "src/cart.ts": changed.replace(/const value[35]0 .*\n/g, "") });
  await s.replan();
  assertEquals(hinted.map((thread) => s.action(thread).proposal?.hint), [true, true, true]);
  assertMatch(s.action(disputed).note!, /lines changed, but comment \d+ may object/);
  assertMatch(s.action(unfinished).note!, /lines changed, but comment \d+ may leave work/);
  assertMatch(s.action(long).note!, /only 1 of its 16 lines changed/i);
  await s.fails(["decide", s.planPath, "accept"], /3 proposals are only hints/);
  await s.ok("decide", s.planPath, "accept", "--hints");
  assertEquals(hinted.map((thread) => s.action(thread).verdict), ["fixed", "fixed", "superseded"]);
});

contract("two suggestions for the same lines do not contradict each other", async (t) => {
  const s = await openForReplanning(t);
  const threads = [s.thread(10, s.bot, suggesting("a();")), s.thread(10, s.reviewer, suggesting("b();"))];
  await s.replan();
  assertEquals(threads.map((thread) => s.action(thread).contradicts), [undefined, undefined]);
});
