import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertEquals, assertMatch } from "@std/assert";
import { VERDICTS } from "../../../src/core/triage/verdicts.ts";
import { ourReplies, PLAN } from "../../support/stage.ts";
import { FIX, openForReplanning } from "./setup.ts";

test("plan, apply, plan has no steps for any verdict, in the same file or a fresh one", async (t) => {
  const s = await openForReplanning(t);
  const decisions = VERDICTS.flatMap((verdict) =>
    [s.thread(5), s.thread(5, s.reviewer), s.pr.comment(s.reviewer, "Why?"), s.pr.review(s.bot, { body: "Hm." })]
      .map(({ id }) => ({ id, verdict, cite: ["src/cart.ts:5"] }))
  );
  s.pushCart({ 5: FIX });
  await s.plan();
  assertEquals((await s.run(["decide", PLAN, "--from", "-"], { stdin: JSON.stringify(decisions) })).code, 0);
  await s.publish();
  assertEquals(s.pr.threads.filter((thread) => thread.isResolved).length, 7);
  const again = await s.replan();
  assertEquals([again.steps, again.ledger.filter((entry) => entry.actions[0].stale)], [[], []]);
  rmSync(join(s.dir, PLAN));
  s.loseJournal();
  const fresh = await s.replan();
  assertEquals([fresh.steps, fresh.ledger.map((entry) => entry.key)], [[], again.ledger.map((entry) => entry.key)]);
});

test("an answered thread gets no reply without a person's new input", async (t) => {
  const s = await openForReplanning(t);
  const [thanked, quiet, asked] = [s.thread(5), s.thread(15), s.thread(25)];
  await s.plan();
  await s.ok("decide", PLAN, "confirmed", "--path", "src");
  await s.publish();
  thanked.reply(s.bot, "Thanks for confirming!");
  asked.reply(s.reviewer, "Is it still there?");
  s.pushCart({ 90: FIX });
  await s.replan();
  assertEquals([thanked, quiet, asked].map(s.mark), ["changed", undefined, "changed"]);
  for (const thread of [thanked, quiet, asked]) await s.decide(thread, "keep");
  await s.plan();
  assertEquals([thanked, quiet, asked].map(s.stepsOf), [[], [], ["reply"]]);
  await s.decide(quiet, "keep", "--reply", "In other words.");
  await s.decide(thanked, "declined");
  assertEquals([thanked, quiet].map(s.stepsOf), [["reply"], ["edit"]]);
});

test("a stranger's marker is an ordinary comment", async (t) => {
  const s = await openForReplanning(t);
  const thread = s.thread(5);
  await s.plan();
  await s.decide(thread, "confirmed");
  await s.publish();
  await s.plan();
  const [ours] = ourReplies(thread);
  thread.reply(s.stranger, ours.body);
  ours.delete();
  await s.replan();
  assertEquals([s.mark(thread), s.read().snapshot[0].published], ["withdrawn", undefined]);
  assertEquals(s.entry(thread).followups?.map(({ by, deleted }) => [by, deleted]), [
    ["pr-author", true],
    ["stranger", undefined],
  ]);
  await s.decide(thread, "keep");
  assertEquals(s.stepsOf(thread), ["reply"]);
});

test("only the reviewer or another maintainer accepts, and an edit revokes it", async (t) => {
  const s = await openForReplanning(t);
  const thread = s.thread(5, s.reviewer);
  await s.plan();
  await s.decide(thread, "declined", "--attest", "It is older than this change.");
  assertEquals(s.stepsOf(thread), ["reply"]);
  await s.publish();
  const [author, stranger, maintainer, reviewer] = [s.author, s.stranger, s.maintainer, s.reviewer]
    .map((by) => thread.reply(by, "Fine to leave as it is."));
  const thanks = thread.reply(s.reviewer, "Thanks a lot! :+1:");
  await s.refuses(thread, ["keep", "--accepted", reviewer.url], /plan again/);
  await s.plan();
  const refused = [
    [author, /neither the reviewer/],
    [stranger, /neither the reviewer/],
    [thanks, /only says thanks/],
    [thread.comments[0], /the request itself/],
    [thread.comments[1], /our own reply/],
  ] as const;
  for (const [comment, reason] of refused) await s.refuses(thread, ["keep", "--accepted", comment.id], reason);
  await s.refuses(thread, ["confirmed", "--accepted", reviewer.id], /nothing to accept/);
  await s.refuses(thread, ["keep", "--accepted", reviewer.id.slice(0, 3)], /starts the ids of several comments/);
  await s.refuses(thread, ["keep", "--accepted", reviewer.url.slice(0, -1)], /plan again/);
  for (const comment of [maintainer, reviewer]) {
    await s.decide(thread, "keep", "--accepted", comment.url);
    assertEquals(s.stepsOf(thread), ["resolve"]);
  }
  reviewer.edit(s.reviewer, "On reflection, no.");
  await s.replan();
  assertEquals([s.mark(thread), s.stepsOf(thread)], ["acceptance", []]);
  await s.decide(thread, "keep");
  assertEquals(s.stepsOf(thread), []);
});

test("what we left open is accepted, questioned or reopened, by who resolved it", async (t) => {
  const s = await openForReplanning(t);
  const [accepted, withWords, byAuthor, byBot] = [5, 15, 25, 35].map((line) => s.thread(line, s.reviewer));
  const confirmed = s.thread(45, s.reviewer);
  await s.plan();
  await s.decide(confirmed, "confirmed");
  await s.ok("decide", PLAN, "declined", "--by", "reviewer");
  await s.publish();
  withWords.reply(s.reviewer, "Fair enough.");
  for (const thread of [accepted, withWords, confirmed]) thread.resolve(s.reviewer);
  byAuthor.resolve(s.author);
  byBot.resolve(s.bot);
  await s.replan();
  const threads = [accepted, withWords, byAuthor, byBot, confirmed];
  assertEquals(threads.map(s.mark), [undefined, "changed", "closed", undefined, "closed"]);
  assertEquals(threads.map(s.stepsOf), [[], [], [], ["reopen"], []]);
  await s.decide(withWords, "keep");
  await s.decide(confirmed, "keep");
  await s.plan();
  assertEquals([withWords, confirmed].map(s.stepsOf), [[], ["reopen"]]);
  assertEquals(s.action(withWords).accepted, { resolved_by: "reviewer" });

  rmSync(join(s.dir, PLAN));
  await s.replan();
  assertMatch(s.entry(byBot).note!, /A bot resolved this/);
  assertEquals([accepted, byBot].map((thread) => s.action(thread).verdict), ["context", "undecided"]);
});

test("a resolved thread is context until it gains feedback or our fix regresses", async (t) => {
  const s = await openForReplanning(t);
  const [settled, revived, fixed] = [s.thread(5), s.thread(15), s.thread(25)];
  for (const thread of [settled, revived]) thread.resolve(s.maintainer);
  s.pushCart({ 25: FIX });
  await s.plan();
  await s.decide(fixed, "fixed", "--cite", "src/cart.ts:25");
  await s.publish();
  revived.reply(s.reviewer, "This is still broken.");
  s.pushCart({});
  assertEquals((await s.replan()).steps, []);
  assertEquals([settled, revived].map((thread) => s.action(thread).verdict), ["context", "undecided"]);
  assertEquals(s.mark(fixed), "evidence");
  await s.refuses(fixed, ["keep"], /quoted text is not at/);
  await s.decide(fixed, "confirmed");
  assertEquals(s.stepsOf(fixed), ["reply", "reopen"]);
});

for (const plannedBetween of [true, false]) {
  test(`a reopened thread is resolved again only once reaffirmed (planned between: ${plannedBetween})`, async (t) => {
    const s = await openForReplanning(t);
    const thread = s.thread(5);
    await s.plan();
    await s.decide(thread, "incorrect", "--cite", "src/cart.ts:5");
    for (let round = 0; round < 2; round++) {
      await s.publish();
      assertEquals([thread.isResolved, ourReplies(thread).length], [true, 1]);
      if (plannedBetween) await s.plan();
      thread.reopen(s.maintainer);
      await s.replan();
      assertEquals([s.mark(thread), s.stepsOf(thread)], ["reopened", []]);
      await s.decide(thread, "keep");
      await s.plan();
      assertEquals(s.stepsOf(thread), ["resolve"]);
    }
  });
}

test("keys and order stay as they were when lines move and threads are added", async (t) => {
  const s = await openForReplanning(t);
  const [comment, late, early] = [s.pr.comment(s.reviewer, "Why?"), s.thread(50), s.thread(9)];
  await s.plan();
  const keys = [early, late, comment].map(s.keyOf);
  s.pushCart({ 1: "moved();\n".repeat(60) });
  const added = s.thread(20);
  const { ledger } = await s.replan();
  assertEquals(ledger.map((entry) => entry.key), keys.toSpliced(1, 0, s.keyOf(added)));
});
