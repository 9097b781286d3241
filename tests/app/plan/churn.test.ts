import { assertEquals } from "@std/assert";
import { diffLines } from "diff";
import { contract } from "../../contract/forges.ts";
import { FIX, openForReplanning } from "./setup.ts";

/** The fields whose lines differ, each as often as it does. */
function changedFields(before: string, after: string) {
  const fieldsOn = (side: "added" | "removed") =>
    diffLines(before, after).filter((part) => part[side]).flatMap(({ value }) => value.trimEnd().split("\n"))
      .map((line) => /(?:entry|do): [\w-]+|\w+/.exec(line)![0]);
  return { added: fieldsOn("added"), removed: fieldsOn("removed") };
}

contract("a round changes only the lines of the entries that changed", async (t) => {
  const stage = await openForReplanning(t);
  const { thread, decide, text, pr, keyOf, replan } = stage;
  const [fixed, superseded, wrong, open] = [thread(10), thread(30), thread(50), thread(70)];
  pr.comment(stage.bot, "The cart lacks a test for an empty list. Please add one.");
  const fixes = { 10: FIX, 30: "return total;" };
  stage.pushCart(fixes);
  await stage.plan();
  await decide(fixed, "fixed", "--cite", "src/cart.ts:10");
  await decide(superseded, "superseded", "--cite", "src/cart.ts:30");
  await decide(wrong, "incorrect", "--cite", "src/cart.ts:50");
  const round = async (event: () => unknown) => {
    const before = text();
    await event();
    await replan();
    return changedFields(before, text());
  };
  const heads = ["head_sha", "final_sha"];
  const lineOf = (subject: { id: string }) => `entry: ${keyOf(subject)}`;

  assertEquals(await round(() => {}), { added: [], removed: [] });
  assertEquals(await round(() => pr.push({ "notes.txt": "one\n" })), { added: heads, removed: heads });

  const { added, removed } = await round(stage.publish);
  const published = [fixed, superseded, wrong].map(lineOf);
  assertEquals(added, [...published.flatMap(() => ["state", "followups"]), "steps", ...published]);
  const kept = removed.filter((field) => !field.startsWith("do: "));
  assertEquals(kept, ["state", "state", "state", "steps", ...published]);

  const answered = await round(() => open.reply(stage.reviewer, "This matters for refunds too."));
  assertEquals(answered, { added: ["followups", "seen", lineOf(open)], removed: ["seen", lineOf(open)] });

  // A new first line moves every thread, but only the open one's place is rewritten. The fixes are checked again.
  const moved = await round(() => stage.pushCart({ ...fixes, 1: "// one\n// two" }));
  assertEquals(moved.added, [...heads, "given", "evidence", "given", "evidence", "at", ...published.slice(0, 2)]);
});

contract("a resolved thread's place is kept up to date while its reply is yet to be posted", async (t) => {
  const stage = await openForReplanning(t);
  const thread = stage.thread(50);
  await stage.plan();
  await stage.decide(thread, "incorrect", "--cite", "src/cart.ts:50");
  thread.resolve(stage.author);
  stage.pushCart({ 1: "// one\n// two" });
  await stage.replan();
  assertEquals([stage.stepsOf(thread)[0], stage.entry(thread).at], ["reply", "src/cart.ts:51"]);
});
