import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { openWithJudge, rebuttal } from "./support.ts";

test("a bulk accept takes an unchallenged judge's proposal on a thread that a person joined", async (t) => {
  const court = await openWithJudge(t, rebuttal);
  const thread = court.thread(10);
  thread.reply(court.reviewer, "I wonder about this too.");
  await court.judge();
  assertEquals(court.action(thread).proposal?.doubts?.[0], "person-joined");
  await court.ok("decide", court.planPath, "accept", "--hints");
  assertEquals(court.action(thread).verdict, "incorrect");
});
