import { test } from "node:test";
import { assertEquals, assertMatch } from "@std/assert";
import { relatedTo } from "../../../src/app/round/related.ts";
import { ourReplies } from "../../support/stage.ts";
import { suggestion } from "../fix/setup.ts";
import { openForRound, SCREEN } from "./setup.ts";

const [PUBLISH, WAIT, MENU, MAKE] = [/^Publish this/, /^Wait for the bots/, /^What now/, /^Make these commits/];
const FIX = "const total = subtotal - discount;";

test("a fix raises its group, and few of the remarks that name the changed code", () => {
  const remark = (id: string, path: string, claim: string, group?: string) => ({ id, path, action: { claim, group } });
  const fixed = remark("fixed", "a.py", "`size=None` ends up as `--size None`.");
  const related = (...others) => relatedTo(fixed, ['size = spec.get("size") or 1'], others).map(({ id }) => id);
  assertEquals(
    related(
      remark("same file", "a.py", "Handle a size of None."),
      remark("one word", "a.py", "The size is logged twice."),
      remark("same quote", "b.py", "This passes `size=None` on."),
      remark("other file", "b.py", "Handle a size of None."),
      remark("group", "c.py", "It breaks.", "fixed"),
    ),
    ["group", "same file", "same quote"],
  );
  assertEquals(related(...[..."abcde"].map((id) => remark(id, "a.py", "A size of None."))), ["a", "b", "c"]);
});

for (const how of ["suggestion", "hand"]) {
  test(`a fix by ${how} raises a question about another remark on the same bug`, async (t) => {
    const stage = await openForRound(t);
    const threads = [
      stage.thread(10, stage.bot, suggestion(FIX)),
      stage.thread(40, stage.reviewer, "The discount never leaves the subtotal."),
      stage.thread(70),
    ];
    await stage.confirm(...threads);
    if (how === "hand") await stage.fixByHand({ 10: FIX });
    const { said } = await stage.round([[how === "hand" ? /1 of 1/ : MAKE, "y"], [/1 of 1/, "y"], [MENU, "q"]]);
    assertMatch(said, /fixed a related remark:[^]*10\+ const total/);
    assertEquals(stage.verdicts(...threads), ["fixed", "fixed", "confirmed"]);
  });
}

test("b at the approval publishes nothing, and opens the screen again", async (t) => {
  const stage = await openForRound(t);
  const thread = stage.thread(10);
  await stage.plan();
  await stage.decide(thread, "answered", "--reply", "It is on purpose.");
  const onScreen = () => (assertEquals(ourReplies(thread), []), "");
  const { code } = await stage.round([[PUBLISH, "b"], [SCREEN, onScreen], [PUBLISH, "y"], [WAIT, "n"]]);
  assertEquals([code, ourReplies(thread).length], [0, 1]);
});

test("what the person would not commit is offered again only when it has changed", async (t) => {
  const stage = await openForRound(t);
  await stage.confirm(stage.thread(10, stage.bot, suggestion(FIX)), stage.thread(40), stage.thread(70));
  stage.change({ 90: "mine();" });
  const edit = () => (stage.change({ 90: "other();" }), "");
  const { said } = await stage.round([
    ...[[/^Commit them/, "n"], [MAKE, "n"], [MENU, "r"], [SCREEN, ""]],
    ...[[MENU, "r"], [SCREEN, edit], [/^Commit them/, "q"]],
  ]);
  assertEquals(said.match(/names no `fixer`|to commit locally/g), ["names no `fixer`", "to commit locally"]);
});

test("a no withdraws its proposal even if the person then quits", async (t) => {
  const stage = await openForRound(t);
  const threads = [10, 40].map((line) => stage.thread(line));
  await stage.fixByHand({ 10: FIX, 40: "const tax = 1;" });
  await stage.round([[/1 of 2/, "n"], [/2 of 2/, "q"]]);
  assertEquals(threads.map((one) => !!stage.entry(one).actions[0].proposal), [false, true]);
});
