import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals, assertMatch } from "@std/assert";
import schema from "../../../schemas/difference.schema.json" with { type: "json" };
import { differenceAsMarkdown, differenceAsText } from "../../../src/cli/render/diff.ts";
import { textHash } from "../../../src/core/model/hash.ts";
import { diffPlans } from "../../../src/core/plan/diff/diff.ts";
import { readDocument } from "../../../src/lib/documents/read.ts";
import { FIX, openForReplanning, suggesting } from "../../app/plan/setup.ts";
import { source } from "../../support/stage.ts";
import { planOf, said } from "./plans.ts";

/** The difference as a program reads it, held to its schema. */
function diff(before, after) {
  return readDocument(JSON.stringify(diffPlans(before, after)), { file: "difference", schema, next: "" }).value;
}

const eventsOf = ({ conversations }) => Object.fromEntries(conversations.map(({ id, events }) => [id, events]));

test("diffPlans() names what became of each conversation, and leaves out the others", async (t) => {
  const desk = await openForReplanning(t);
  const [answered, changed, reopened, gone] = [1, 2, 3, 4, 5].map((line) => desk.thread(line));
  const doomed = changed.reply(desk.reviewer, "Never mind.");
  reopened.resolve(desk.reviewer);
  await desk.plan();
  await desk.decide(answered, "incorrect", "--cite", "src/cart.ts:1");
  const before = desk.read();
  await desk.publish();
  changed.comments[0].edit(desk.bot, "Line 2 is worse.");
  doomed.delete();
  changed.reply(desk.maintainer, "I agree.");
  reopened.reopen(desk.reviewer);
  gone.comments[0].delete();
  const fresh = desk.thread(6);

  const difference = diff(before, await desk.plan());
  assertEquals(eventsOf(difference), {
    [answered.id]: ["answered", "resolved"],
    [changed.id]: ["changed"],
    [reopened.id]: ["reopened"],
    [gone.id]: ["gone"],
    [fresh.id]: ["new"],
  });
  assertEquals(difference.conversations[1].comments.map(({ change, by, says }) => [change, by, says]), [
    ["edited", desk.bot.login, "Line 2 is worse."],
    ["added", "maintainer", "I agree."],
    ["deleted", "reviewer", "Never mind."],
  ]);
  assertEquals(difference.steps.removed.map((step) => step.do), ["reply", "submit", "resolve"]);
  assertEquals(diff(desk.read(), await desk.plan()).conversations, []);
});

test("diffPlans() shows a verdict, its evidence, its reply and its going stale", async (t) => {
  const desk = await openForReplanning(t);
  const thread = desk.thread(3);
  const undecided = await desk.plan();
  await desk.decide(thread, "incorrect", "--cite", "src/cart.ts:3", "--reply", "It is right.");
  const decided = desk.read();
  const first = differenceAsText(diff(undecided, decided));
  assertMatch(first, /verdict: undecided -> incorrect\n +\+ evidence: src\/cart.ts:3: .*\n +reply:\n +\+ It is right/);
  await desk.decide(thread, "incorrect", "--cite", "src/cart.ts:4");
  assertMatch(
    differenceAsText(diff(decided, desk.read())),
    /- evidence: src\/cart.ts:3.*\n +\+ evidence: src\/cart.ts:4/,
  );
  thread.reply(desk.reviewer, "It is not.");
  assertMatch(differenceAsText(diff(decided, await desk.plan())), /incorrect -> incorrect \(stale\)\n +stale: changed/);
});

test("diffPlans() sees no change in moved lines, a template's new SHA or another key", async (t) => {
  const desk = await openForReplanning(t);
  const thread = desk.thread(30);
  desk.pushCart({ 30: FIX });
  // With citations from two commits, the template names the final one.
  const fixes = { 30: FIX, 60: "second();" };
  desk.pushCart(fixes);
  await desk.plan();
  await desk.decide(thread, "fixed", "--cite", "src/cart.ts:30", "--cite", "src/cart.ts:60");
  const before = desk.read();
  desk.pr.push({ "src/cart.ts": `// moved\n${source(100, fixes)}` });
  const after = JSON.parse(JSON.stringify(await desk.plan()).replaceAll(desk.keyOf(thread), "renamed"));
  assert(after.ledger[0].reply !== before.ledger[0].reply);
  const { head, ...rest } = diff(before, after);
  assertEquals(head, { before: before.target.head_sha, after: after.target.head_sha });
  assertEquals(rest, diff(after, after));
  assertMatch(differenceAsText(rest), /Nothing changed/);
});

test("diffPlans() reports policy, triggers, blockers and order as the plans state them", async (t) => {
  const desk = await openForReplanning(t);
  const plan = await desk.plan();
  const [push, submit] = ["push", "submit"].map((kind) => ({ do: kind, trigger: "non-triggering" }));
  const row = { name: "review.yml", effect: "review", writes: ["push"], trigger: "triggering", evidence: "line 3" };
  const before = { ...plan, steps: [push, submit] };
  const after = {
    ...plan,
    policy: { ...plan.policy, scope: "all", bots: [] },
    triggers: { ...plan.triggers, automations: [...plan.triggers.automations, row] },
    steps: [submit, { ...push, trigger: "triggering" }],
    blockers: [{ problem: "Two writes wake it", ways_out: [] }],
  };
  assertEquals(differenceAsText(diff(before, after)).split("\n").slice(1), [
    "Policy scope: bots -> all",
    "Trigger review.yml: (none) -> review, woken by push",
    "Order: push, submit -> submit, push (triggering)",
    "Now blocked: Two writes wake it",
    "Left: nothing to decide",
  ]);
  const moved = JSON.parse(JSON.stringify(after).replace("line 3", "line 9"));
  assertEquals(diff(after, moved).triggers, []);
});

test("the Markdown of a difference keeps other people's text inert and in its cell", async (t) => {
  const desk = await openForReplanning(t);
  desk.thread(1);
  const plan = await desk.plan();
  plan.ledger[0].actions[0].claim = "@maintainer | <img src=x> [a](b)\n# fixes #1 \ud83d";
  const row = differenceAsMarkdown(diffPlans(undefined, plan)).split("\n").at(-1);
  assertMatch(row, /\| new \| \(at\)maintainer \\\| \\<img src=x\\> \\\[a\\\]\(b\) # fixes \(ref\) #1/);
});

for (const [verdict, body] of [["undecided", "This looks wrong."], ["fixed", suggesting(FIX)]]) {
  test(`one new thread that is ${verdict} changes at most 25 lines of a plain git diff`, async (t) => {
    const desk = await openForReplanning(t);
    for (const line of [10, 20, 80, 90]) desk.thread(line);
    const reviewed = desk.pr.head;
    desk.pushCart({ 50: FIX });
    await desk.plan();
    writeFileSync(join(desk.dir, "before.yaml"), desk.text());
    const thread = desk.pr.thread(desk.bot, { path: "src/cart.ts", line: 50, body, commit: reviewed });
    await desk.plan();
    assertEquals(desk.action(thread).verdict, verdict);
    const args = ["diff", "--no-index", "--numstat", "before.yaml", "plans/pr-1.yaml"];
    const [added, removed] = spawnSync("git", args, { cwd: desk.dir, encoding: "utf8" }).stdout.split("\t").map(Number);
    assert(added > 0 && added + removed <= 25, `${added} added, ${removed} removed`);
  });
}

const changeOf = (before, after) => diffPlans(planOf(before), planOf(after)).conversations[0];

test("diffPlans() names an entry that was removed, and not the steps of one that is only renamed", () => {
  const { key, events, verdicts, reply } = changeOf([{ action: said("declined"), reply: "No." }], []);
  assertEquals([key, events, verdicts, reply], ["cart-1", ["gone"], [], undefined]);
  const replying = (key, ...entries) => ({
    ...planOf([{ key }]),
    steps: entries.map((entry) => ({ do: "reply", entry })),
  });
  assertEquals(diffPlans(replying("old", "old", "stray"), replying("new", "new")).steps, {
    added: [],
    removed: [{ do: "reply", entry: "stray" }],
  });
});

test("diffPlans() shows a planned title as a text that comes and goes", () => {
  const title = [{ key: "title", entry: { kind: "metadata" }, action: said("context"), reply: "Add a cart" }];
  assertEquals(
    [changeOf([], title), changeOf(title, [])].map(({ events, verdicts, reply }) => [events, verdicts, reply]),
    [
      [[], [], { before: undefined, after: "Add a cart" }],
      [[], [], { before: "Add a cart", after: undefined }],
    ],
  );
});

test("diffPlans() shows a thread that is now held open", () => {
  assertEquals(changeOf([{}], [{ resolve: false }]).resolve, { before: true, after: false });
});

test("diffPlans() numbers a removed action as it stood, and follows a request by its id", () => {
  const second = (claim) => [{ added: said("declined", { id: "r2", claim }) }];
  const [{ action, before, after }] = changeOf(second("Also."), [{}]).verdicts;
  assertEquals([action, before.verdict, after], [2, "declined", undefined]);
  assertEquals(changeOf(second("Also."), second("Reworded.")), undefined);
});

test("diffPlans() compares an attestation by its words, and a check by its name", () => {
  const fixed = (piece) => [{ action: said("fixed", { evidence: [piece] }) }];
  assertEquals(changeOf(fixed({ attest: "Ran it.", sha: "a" }), fixed({ attest: "Ran it.", sha: "b" })), undefined);
  assertEquals(changeOf(fixed({ check: "build" }), fixed({ check: "lint" })).verdicts.length, 1);
});

test("diffPlans() shows a template's reply going, unless it is public by now", () => {
  const published = { id: "9", verdict: "declined", text: textHash("No.") };
  const drafted = (observed) => [{ reply: "No.", observed: { drafted: textHash("No."), ...observed } }];
  assertEquals(changeOf(drafted(), [{}]).reply, { before: "No.", after: undefined });
  assertEquals(changeOf(drafted({ published }), [{ observed: { published } }]), undefined);
});

test("diffPlans() reports no comments as new because a snapshot line was lost", () => {
  assertEquals(diffPlans({ ...planOf([{}]), snapshot: [] }, planOf([{}])).conversations, []);
});

test("diffPlans() reports automation that is gone", () => {
  const row = { name: "review.yml", effect: "review", writes: ["push"], trigger: "triggering", evidence: "line 3" };
  const before = planOf([]);
  before.triggers.automations = [row];
  assertEquals(diffPlans(before, planOf([])).triggers, [{ name: "review.yml", before: [row], after: undefined }]);
});
