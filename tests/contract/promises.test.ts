// The promises that planning keeps. Each test of the others has "promise N" in its name too.
import { assertEquals, assertNotEquals, assertStringIncludes } from "@std/assert";
import { RESOLVE_POLICIES } from "../../src/core/triage/verdicts.ts";
import { FIX, openForReplanning } from "../app/plan/setup.ts";
import { contract } from "./forges.ts";

contract("promise 1: plan, decide and check send no write", async (t) => {
  const s = await openForReplanning(t);
  const thread = s.thread(5);
  s.pushCart({ 5: FIX });
  await s.plan();
  await s.decide(thread, "fixed", "--cite", "src/cart.ts:5");
  await s.replan();
  const requests = s.sandbox.requests.length;
  await s.ok("check", s.planPath);
  assertEquals(s.stepsOf(thread), ["reply", "react", "resolve"]);
  assertEquals([s.sandbox.writes, s.sandbox.requests.length], [[], requests]);
});

contract("promise 2: every page is read, and a page that fails leaves the old plan", async (t) => {
  const s = await openForReplanning(t);
  const threads = Array.from({ length: 101 }, (_, index) => s.thread(index % 100 + 1));
  for (const thread of threads.slice(0, 100)) thread.resolve(s.author);
  for (let n = 0; n < 105; n++) {
    threads[100].reply(s.reviewer, `Also ${n}.`);
    s.pr.comment(s.reviewer, `Remark ${n}.`);
  }

  const plan = await s.plan();
  const open = plan.ledger.filter((entry) => entry.kind === "thread" && entry.state === "open");
  assertEquals(open.map((entry) => entry.key), [s.keyOf(threads[100])]);
  assertEquals(
    plan.snapshot.flatMap((observation) => observation.comments.map((comment) => comment.id)).sort(),
    [...threads.flatMap((thread) => thread.comments), ...s.pr.comments]
      .map((comment) => String(comment.databaseId)).sort(),
    "every comment is there, and nothing else",
  );

  const reads = s.sandbox.requests.length;
  s.thread(7);
  s.sandbox.faults.add({ kind: "error", at: "before", status: 502 }, {
    when: ({ index }) => index > reads,
    times: Infinity,
  });
  await s.fails(["plan", s.planPath], /502/);
});

contract('promise 3: outdated is not fixed, and neither is "done"', async (t) => {
  const s = await openForReplanning(t);
  const [outdated, done] = [s.thread(5), s.thread(50)];
  const sha = s.pushCart({ 5: FIX });
  done.reply(s.author, `Done in ${sha}.`);
  done.comments[0].edit(s.bot, `Line 50 looks wrong.\n\n✅ Addressed in commit ${sha.slice(0, 7)}`);
  const plan = await s.plan("--scope", "all");
  assertEquals(s.entry(outdated).anchor, "changed");
  assertEquals([s.action(outdated).verdict, s.action(done).verdict, plan.steps], ["undecided", "undecided", []]);
});

contract("promise 3: no flag, policy or hand edit resolves without evidence", async (t) => {
  const s = await openForReplanning(t);
  const [bare, invented, judged, accepted, other] = [5, 15, 25, 35, 45].map((line) => s.thread(line));
  await s.plan();
  for (const verdict of ["fixed", "superseded", "incorrect", "rejection-upheld"]) {
    await s.refuses(bare, [verdict, "--no-reply"], /needs evidence/);
  }
  await s.fails(["decide", s.planPath, "incorrect", "--path", "src"], /needs evidence/);

  s.editEntry(bare, ({ actions }) => actions[0].verdict = "fixed");
  await s.fails(["check", s.planPath], /[pm]r-1\.yaml:\d+: .*needs evidence/);
  const edits = [
    [invented, { verdict: "incorrect", evidence: [{ at: "src/cart.ts:15", quote: FIX }] }],
    [judged, { verdict: "incorrect", decided_by: "judge", evidence: [{ attest: "Looks fine." }] }],
    [accepted, { verdict: "declined", accepted: { comment: "1" } }],
  ] as const;
  for (const [thread, edit] of edits) s.editEntry(thread, ({ actions }) => Object.assign(actions[0], edit));
  for (const policy of RESOLVE_POLICIES) {
    s.edit((text) => text.replace(new RegExp(`resolve: (${RESOLVE_POLICIES.join("|")})`), `resolve: ${policy}`));
    const plan = await s.plan();
    assertEquals([plan.policy.resolve, plan.steps], [policy, []]);
  }
  assertEquals([bare, invented, judged, accepted].map(s.mark), ["evidence", "evidence", "evidence", "acceptance"]);

  s.edit((text) => text.replace("resolve: never", "resolve: verified_settled"));
  s.editEntry(invented, ({ actions }) => delete actions[0].stale);
  s.editEntry(bare, ({ actions }) => actions[0].verdict = "undecided");
  await s.decide(other, "context");
  assertStringIncludes((await s.apply()).stderr, "the quoted text is not at src/cart.ts:15");
  assertEquals(s.sandbox.writes, []);
});

contract("promise 8: a person's edits survive re-planning, a push and a deleted thread", async (t) => {
  const s = await openForReplanning(t);
  const [kept, deleted] = [s.thread(5), s.thread(50)];
  await s.plan();
  await s.decide(kept, "declined", "--reply", "Not here — 後で 🙂\n\n    indented");
  await s.decide(deleted, "answered", "--reply", "Because of rounding.");
  s.editEntry(kept, (entry) => {
    entry.resolve = false;
    entry.actions[0].claim = "In my own words.";
    entry.actions.push({ claim: "A second request.", verdict: "confirmed", seen: entry.actions[0].seen });
  });
  for (const thread of [kept, deleted]) {
    s.edit((text) => text.replace(`  - key: ${s.keyOf(thread)}`, `  # about ${thread.id}\n$&`));
  }
  s.pushCart({ 90: FIX });
  deleted.comments[0].delete();
  await s.replan();

  const { actions, reply, resolve } = s.entry(kept);
  assertEquals(actions.map(({ claim, verdict, decided_by }) => [claim, verdict, decided_by]), [
    ["In my own words.", "declined", "person"],
    ["A second request.", "confirmed", "person"],
  ]);
  // The request that was added gets an answer of its own, after the typed one.
  assertStringIncludes(
    reply,
    "> In my own words.\n\nNot here — 後で 🙂\n\n    indented\n\n> A second request.\n\nConfirmed",
  );
  assertEquals(resolve, false);
  assertEquals([s.entry(deleted).state, s.entry(deleted).reply?.trim()], ["deleted", "Because of rounding."]);
  assertEquals([s.stepsOf(kept), s.stepsOf(deleted)], [["reply", "react"], []]);
  for (const thread of [kept, deleted]) assertStringIncludes(s.text(), `# about ${thread.id}\n`);
  await s.refuses(deleted, ["keep"], /was deleted/);
  await s.ok("check", s.planPath);
});

contract("promise 8: a file that does not parse is never overwritten", async (t) => {
  const s = await openForReplanning(t);
  const thread = s.thread(5);
  await s.plan();
  const sound = s.text();
  for (const broken of [`${sound}<<<<<<< HEAD\n`, sound.replace("undecided", "fixd"), "my: notes\n"]) {
    assertNotEquals(broken, sound);
    s.edit(() => broken);
    for (
      const argv of [["plan", s.pr.url], ["plan", s.planPath], ["decide", s.planPath, thread.id, "context"], [
        "check",
        s.planPath,
      ]]
    ) {
      await s.fails(argv, /[pm]r-1\.yaml/);
    }
  }
});

contract("check names steps that no longer follow, and plan mends them", async (t, { batchesReplies }) => {
  const s = await openForReplanning(t);
  const thread = s.thread(5);
  await s.plan();
  s.editEntry(thread, (entry) => Object.assign(entry, { reply: "Yes." }).actions[0].verdict = "confirmed");
  await s.fails(["check", s.planPath], /no longer follow[^]*threadplan plan plans\/[pm]r-1\.yaml/);
  await s.ok("plan", s.planPath);
  s.edit((text) => text.replace("Yes.", "Yes, it is."));
  const steps = `; 1 reply, ${batchesReplies ? "1 review submission, " : ""}1 reaction;`;
  assertStringIncludes((await s.ok("check", s.planPath)).stdout, steps);
  s.editEntry(thread, (entry) => entry.url = entry.url.replace("/1#", "/2#"));
  await s.fails(["check", s.planPath], /another (pull|merge) request/);
});
