import { test } from "node:test";
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { openSandbox, ourReplies, PLAN, source } from "../../support/stage.ts";

const SECRET = `ghp_${"a1B2".repeat(9)}`;

test("a new verdict is not closed under typed words that were published for the old one", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(5);
  await stage.plan();
  await stage.decide(thread, "confirmed", "--reply", "Still broken.");
  await stage.apply();
  stage.pr.push({ "src/cart.ts": source(100, { 5: "const five = 5;" }) });
  await stage.plan();
  await stage.decide(thread, "fixed", "--cite", "src/cart.ts:5");
  assertEquals((await stage.apply()).code, 0);
  assertEquals(ourReplies(thread).map(({ body }) => body.split(" ")[0]), ["Still", "Addressed"]);
});

test("an unpublished typed reply is set aside when its verdict changes, with a warning", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(5);
  await stage.plan();
  await stage.decide(thread, "confirmed", "--reply", "Still broken.");
  assertMatch(
    (await stage.decide(thread, "incorrect", "--attest", "Checked.")).stderr,
    /for an earlier verdict will not be published/,
  );
  assertEquals(stage.entry(thread).actions[0].set_aside, ["Still broken."]);
});

test("a reply that its author deleted does not come back on another machine", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(5);
  await stage.plan();
  await stage.decide(thread, "confirmed");
  await stage.apply();
  await stage.plan();
  ourReplies(thread)[0].delete();
  stage.loseJournal();
  for (const _round of [1, 2]) assertEquals((await stage.plan()).steps, []);
  assertMatch(stage.entry(thread).actions[0].stale!, /^withdrawn:/);
});

test("words typed after an apply elsewhere are held until they are reaffirmed, which makes them an edit", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(5);
  await stage.plan();
  await stage.decide(thread, "confirmed");
  await stage.apply();
  stage.loseJournal();
  await stage.decide(thread, "confirmed", "--reply", "New words.");
  assertEquals((await stage.apply()).code, 5);
  await stage.plan();
  assertEquals(stage.entry(thread).actions[0].stale_code, "replied");
  await stage.decide(thread, "keep");
  assertEquals((await stage.apply()).code, 0);
  assertEquals(ourReplies(thread).map(({ body }) => body.split("\n")[0]), ["New words."]);
});

test("a first plan shows an objection that came after we resolved the thread", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(5);
  await stage.plan();
  await stage.decide(thread, "incorrect", "--attest", "Checked.");
  await stage.apply();
  thread.reply(stage.reviewer, "This is still wrong.");
  await stage.ok("plan", stage.pr.url, "--out", "fresh.yaml");
  assertMatch((await stage.ok("show", "fresh.yaml")).stdout, /Undecided \(1 conversation\)[^]*This is still wrong/);
});

test("no secret reaches a plan: not quoted by a reviewer, typed, or attested", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(5, stage.bot, `Hard-coded token ${SECRET} must go.`);
  thread.reply(stage.reviewer, `Yes, ${SECRET} is live.`);
  await stage.plan();
  assertStringIncludes(stage.text(), "Hard-coded token [redacted] must go.");
  const token = stage.env.GH_ENTERPRISE_TOKEN!;
  for (const flags of [["--reply", `I ran it with ${token}`], ["--reply", "No.", "--attest", `Ran with ${SECRET}`]]) {
    const { code, stderr } = await stage.run(["decide", PLAN, thread.id, "confirmed", ...flags]);
    assertEquals(code, 1);
    assertMatch(stderr, /secret/);
  }
  assert(!stage.text().includes(SECRET) && !stage.text().includes(token));
});

test("a blank --match selects nothing, and unchanged code does not show that a remark is superseded", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(5);
  stage.pr.push({ "other.ts": "x\n" });
  await stage.plan();
  assertEquals((await stage.run(["decide", PLAN, "incorrect", "--match", "", "--attest", "Checked."])).code, 1);
  const { stderr } = await stage.run(["decide", PLAN, thread.id, "superseded", "--cite", "src/cart.ts:5"]);
  assertMatch(stderr, /has not changed/);
});
