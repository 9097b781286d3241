import { test } from "node:test";
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { DEFAULT_SWITCHES, type Switches } from "../../src/sandbox/mod.ts";
import { killApply, openScenario } from "../support/crash.ts";
import { matrixTest } from "../support/matrix.ts";
import { openStage, ourReplies, PLAN } from "../support/stage.ts";
import {
  applies,
  earlierReply,
  everyWrite,
  fixedThreads,
  once,
  OPEN,
  operations,
  RESOLVE,
  sends,
  STAGE,
  states,
  stepOf,
  SUBMIT,
} from "./setup.ts";

const DONE = ["1 resolved", "1 resolved"];

test("80 threads are planned, answered, reacted to and resolved in at most 60 requests and one review", async (t) => {
  const { stage, threads } = await fixedThreads(t, 80);
  const { report } = await applies(stage, 0);
  assertEquals([report.counts.replied, report.counts.reacted, report.counts.resolved], [80, 80, 80]);
  assertEquals(new Set(states(threads)), new Set(["1 resolved"]));
  assertEquals(stage.sandbox.writes.filter(sends(SUBMIT)).length, 1);
  assert(stage.sandbox.writes.filter(sends(RESOLVE)).every((write) => write.operations.length <= 10));
  assert(stage.sandbox.requests.length <= 60, `${stage.sandbox.requests.length} requests`);
  t.diagnostic(`${stage.sandbox.requests.length} requests`);
});

const otherSettings = [
  ...Object.entries(DEFAULT_SWITCHES).flatMap(([name, value]) =>
    typeof value === "boolean" ? [{ [name]: !value }] : []
  ),
  ...[{ fileThreadLine: 1 }, { bodyLimit: "bytes" }, { hourlyLimit: 1000 }],
  ...[{ contentLimit: "requests" }, { contentLimit: "mutations" }],
] as Partial<Switches>[];
for (const switches of otherSettings) {
  matrixTest(`the whole job, and a second plan without steps, with ${JSON.stringify(switches)}`, async (t) => {
    const { stage, scene } = await openScenario(t, everyWrite, { switches });
    await applies(stage, 0);
    everyWrite.assertPublished(stage, scene);
    assertEquals((await stage.plan()).steps, []);
  });
}

test("plan, apply, plan: a second apply writes nothing, and the second plan has no steps", async (t) => {
  const { stage } = await openScenario(t, everyWrite);
  await applies(stage, 0);
  const sent = stage.sandbox.writes.length;
  assertStringIncludes((await stage.ok("apply", PLAN)).stdout, "nothing was left to write");
  assertEquals([(await stage.plan()).steps, stage.sandbox.writes.length], [[], sent]);
});

test("promise 2: a reply of ours on a later page of a long thread is found", async (t) => {
  const stage = await openStage(t);
  const thread = stage.thread(1);
  for (let count = 0; count < 101; count++) thread.reply(stage.bot, `Remark ${count}.`);
  await stage.plan();
  await stage.decide(thread, "uncertain", "--reply", "Please check.");
  await applies(stage, 0);
  stage.loseJournal();
  await applies(stage, 0);
  assertEquals(states([thread]), ["1 open"]);
});

test("promise 2: nothing is written on a read that fails", async (t) => {
  const { stage } = await fixedThreads(t);
  stage.sandbox.faults.add({ kind: "error", at: "before" }, { times: Infinity });
  await applies(stage, 1);
  assertEquals(stage.sandbox.writes, []);
});

test("the reply succeeds and the resolve fails: a rerun sends only the resolve", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  stage.sandbox.faults.add({ kind: "error", at: "before" }, { when: sends(RESOLVE), times: Infinity });
  await applies(stage, 5);
  stage.sandbox.faults.heal();
  const sent = stage.sandbox.writes.length;
  await applies(stage, 0);
  assertEquals([operations(stage, sent), states(threads)], [[RESOLVE, RESOLVE], DONE]);
});

test("a token that may reply but not resolve is warned of the permission, and a rerun only resolves", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  const full = stage.env.GH_ENTERPRISE_TOKEN;
  stage.env.GH_ENTERPRISE_TOKEN = stage.sandbox.token(stage.author, { contents: "read" });
  const { stderr, report } = await applies(stage, 5);
  assertStringIncludes(stderr.slice(0, stderr.indexOf("Drafting")), "contents: write");
  assertEquals([report.counts.resolve_denied, states(threads)], [2, ["1 open", "1 open"]]);
  stage.env.GH_ENTERPRISE_TOKEN = full;
  const sent = stage.sandbox.writes.length;
  await applies(stage, 0);
  assertEquals([operations(stage, sent), states(threads)], [[RESOLVE, RESOLVE], DONE]);
});

for (const as of ["error", "too-quickly", "resource-limit", "502", "drop"] as const) {
  for (const operation of [STAGE, "addReaction", RESOLVE]) {
    matrixTest(`a batch of ${operation} fails from the middle (${as}): only the missing are sent again`, async (t) => {
      const { stage, threads } = await fixedThreads(t, 4);
      stage.sandbox.faults.add({ kind: "fail-batch", from: 2, as }, { when: sends(operation) });
      await applies(stage, 0);
      assertEquals(stage.sandbox.writes.filter(sends(operation)).map((write) => write.operations.length), [4, 2]);
      assertEquals(states(threads), [...DONE, ...DONE]);
    });
  }
}

test("a reply that stays pending does not get its thread resolved", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  stage.sandbox.faults.add({ kind: "error", at: "before" }, { when: sends(SUBMIT), times: Infinity });
  assertEquals(stepOf((await applies(stage, 5)).report, "resolve").status, "held");
  assertEquals(states(threads), ["0 open", "0 open"]);
  stage.sandbox.faults.heal();
  await applies(stage, 0);
  assertEquals(states(threads), DONE);
});

test("a resolve that does not stick is retried once, and then reported", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  stage.sandbox.faults.add({ kind: "resolve-lost" }, { times: 3 });
  assertEquals(stepOf((await applies(stage, 5)).report, "resolve").status, "unknown");
  assertEquals([stage.sandbox.writes.filter(sends(RESOLVE)).length, states(threads)], [2, ["1 open", "1 resolved"]]);
  await applies(stage, 0);
});

test("promise 8: the person's own draft stops the run before any write", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  const draft = stage.pr.draft(stage.author, { replies: [{ thread: threads[0], body: "My own note." }] });
  assertStringIncludes((await applies(stage, 4)).report.error.problem, draft.id);
  assertEquals(stage.sandbox.writes, []);
});

for (const change of ["edits our comment in", "adds a comment to", "writes a summary in"]) {
  for (const when of ["mid-run", "after a kill", "as the head moves"]) {
    matrixTest(`promise 8: the person ${change} our draft ${when}, and it is left untouched`, async (t) => {
      const { stage, threads } = await fixedThreads(t);
      const act = () => {
        const draft = stage.pr.draftOf(stage.author)!;
        if (change.startsWith("edits")) draft.comments[0].edit(stage.author, `Mine. ${draft.comments[0].body}`);
        else if (change.startsWith("adds")) draft.reply(threads[0], "Mine.");
        else draft.edit(stage.author, "Mine.");
        if (when === "as the head moves") stage.pr.push({ "other.ts": "1\n" }, "Move", stage.maintainer);
      };
      if (when === "after a kill") await killApply(stage, 1, "after").then(act);
      else once(stage, "after", STAGE, act);
      await applies(stage, when === "as the head moves" ? 3 : 4);
      assertEquals(operations(stage), [OPEN, STAGE, STAGE]);
    });
  }
}

test("an empty draft is reused", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  const draft = stage.pr.draft(stage.author);
  await applies(stage, 0);
  assertEquals([draft.state, draft.comments.length, states(threads)], ["COMMENTED", 2, DONE]);
});

test("promise 7: a draft left with older wording is published with the plan's text only", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  await killApply(stage, 1, "after");
  await stage.decide(threads[0], "fixed", "--cite", "src/cart.ts:1", "--reply", "Newer words.");
  await applies(stage, 0);
  assertEquals([states(threads), threads[0].comments[1].body.split("\n")[0]], [DONE, "Newer words."]);
});

test("a bot that thanks us gets no new reply", async (t) => {
  const { stage, threads } = await fixedThreads(t, 1);
  await applies(stage, 0);
  threads[0].reply(stage.bot, "Thanks for the fix!");
  await applies(stage, 0);
  await stage.plan();
  await stage.decide(threads[0], "keep");
  await applies(stage, 0);
  assertEquals(states(threads), ["1 resolved"]);
});

test("a stranger's comment that holds our marker is an ordinary comment", async (t) => {
  const stage = await openStage(t);
  const thread = stage.thread(1);
  thread.reply(stage.stranger, earlierReply(stage, thread, "uncertain", "Please check."));
  await stage.plan();
  await stage.decide(thread, "uncertain", "--reply", "Please check.");
  await applies(stage, 0);
  assertEquals(thread.comments.slice(1).map((comment) => comment.author.login), ["stranger", "pr-author"]);
});

const RICH = "No \u2014 see \u201c\u4fee\u6b63\u201d \u2013 \u{1F389}";

for (const garbles of [0, 1, Infinity]) {
  matrixTest(`dashes, CJK and emoji from a plan with a BOM, garbled ${garbles} times on the way`, async (t) => {
    const stage = await openStage(t);
    const thread = stage.thread(1);
    await stage.plan();
    await stage.decide(thread, "uncertain", "--reply", RICH);
    stage.edit((text) => `\ufeff${text}`);
    stage.sandbox.faults.add({ kind: "garble", as: "cp1252" }, { times: garbles });
    const isHopeless = garbles === Infinity;
    const { report } = await applies(stage, isHopeless ? 5 : 0);
    assertEquals(report.counts.encoding_repaired, isHopeless ? 0 : garbles);
    assertEquals(ourReplies(thread).map(({ body }) => body.startsWith(`${RICH}\n\n<!--`)), [!isHopeless]);
  });
}

test("new wording edits our reply, and a new verdict supersedes it", async (t) => {
  const stage = await openStage(t);
  const thread = stage.thread(1);
  for (const [verdict, reply] of [["uncertain", "One."], ["uncertain", "Two."], ["confirmed", "Three."]]) {
    await stage.plan();
    await stage.decide(thread, verdict, "--reply", reply);
    await applies(stage, 0);
  }
  const [first, second] = ourReplies(thread);
  assertEquals(ourReplies(thread).map(({ body }) => body.split("\n")[0]), ["Two.", "Three."]);
  assertStringIncludes(second.body, `"supersedes_reply_id":"${first.databaseId}"`);
});

for (const moment of ["before the run", "during the run"]) {
  matrixTest(`promise 8: a person's correction to our reply ${moment} is never overwritten`, async (t) => {
    const { stage, scene } = await openScenario(t, everyWrite);
    const [reply] = ourReplies(scene.reworded);
    const corrected = reply.body.replace("First wording.", "My correction.");
    if (moment === "before the run") reply.edit(stage.author, corrected);
    else once(stage, "after", "addComment", () => reply.edit(stage.author, corrected));
    assertEquals(stepOf((await applies(stage, 5)).report, "edit").status, "held");
    assertEquals(reply.body, corrected);
  });
}

const olderMarkers: Record<string, (id: number) => string> = {
  "resolve-review-comments": (id) =>
    `<!-- resolve-review-comments:v1 {"item_id":"${id}","disposition":"Implement"} -->`,
  "triage-existing-review-comments": (id) => `<!-- triage-existing-review-comments: comment_id=${id} -->`,
  "claude-pr-review": () => "<!-- claude-pr-review-marker:v1 -->\n<!-- claude-pr-review-action:resolve -->",
};
for (const [name, marker] of Object.entries(olderMarkers)) {
  matrixTest(`promise 4: a reply with a ${name} marker that came after the plan is not repeated`, async (t) => {
    const { stage, threads: [thread] } = await fixedThreads(t, 1);
    thread.reply(stage.author, `Fixed.\n\n${marker(thread.comments[0].databaseId)}`);
    await applies(stage, 0, "--resume");
    assertEquals([thread.comments.length, thread.isResolved], [2, true]);
  });
}

test("a duplicate from another machine is reported by id and not deleted", async (t) => {
  const { stage, threads } = await fixedThreads(t, 1);
  once(stage, "after", SUBMIT, () => threads[0].reply(stage.author, ourReplies(threads[0])[0].body));
  const { report } = await applies(stage, 5);
  const ids = ourReplies(threads[0]).map((reply) => String(reply.databaseId));
  assertEquals([ids.length, report.duplicates], [2, [{ entry: stage.keyOf(threads[0]), ids }]]);
});

test("promise 4: of two applies on one machine, the second is blocked", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  once(stage, "after", STAGE, async () => assertStringIncludes((await applies(stage, 4)).stderr, "Another apply"));
  await applies(stage, 0);
  assertEquals(states(threads), DONE);
});

test("a failure that nobody expected ends in exit 5 and a report once something is public", async (t) => {
  const { stage } = await fixedThreads(t);
  const sleep = (ms: number) =>
    operations(stage).includes(SUBMIT) ? Promise.reject(new Error("broken")) : stage.clock.sleep(ms);
  const { code, stdout } = await stage.run(["apply", PLAN, "--yes"], { clock: { now: stage.clock.now, sleep } });
  assertEquals(code, 5);
  assertStringIncludes(stdout, "replied 2");
});
