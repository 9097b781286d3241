import { assertEquals, assertStringIncludes } from "@std/assert";
import { openWithDecidedPlan } from "../support/crash.ts";
import { openSandbox, ourReplies } from "../support/stage.ts";
import { contract, contractCase } from "./forges.ts";
import { applies, earlierReply, everyWrite, fixedThreads, states, stepOf } from "./setup.ts";
import { CARRY, once, PUBLISH, sends, written } from "./writes.ts";

const DONE = ["1 resolved", "1 resolved"];

contract("plan, apply, plan: a second apply writes nothing, and the second plan has no steps", async (t) => {
  const { stage } = await openWithDecidedPlan(t, everyWrite);
  await applies(stage, 0);
  const sent = stage.sandbox.writes.length;
  assertStringIncludes((await stage.ok("apply", stage.planPath)).stdout, "Nothing was left to write");
  assertEquals([(await stage.plan()).steps, stage.sandbox.writes.length], [[], sent]);
});

contract("promise 2: a reply of ours on a later page of a long thread is found", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(1);
  for (let count = 0; count < 101; count++) thread.reply(stage.bot, `Remark ${count}.`);
  await stage.plan();
  await stage.decide(thread, "uncertain", "--reply", "Please check.");
  await applies(stage, 0);
  stage.loseJournal();
  await applies(stage, 0);
  assertEquals(states([thread]), ["1 open"]);
});

contract("promise 2: nothing is written on a read that fails", async (t) => {
  const { stage } = await fixedThreads(t);
  stage.sandbox.faults.add({ kind: "error", at: "before" }, { times: Infinity });
  await applies(stage, 1);
  assertEquals(stage.sandbox.writes, []);
});

contract("the reply succeeds and the resolve fails: a rerun sends only the resolve", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  stage.sandbox.faults.add({ kind: "error", at: "before" }, { when: sends("resolve"), times: Infinity });
  await applies(stage, 5);
  stage.sandbox.faults.heal();
  const sent = stage.sandbox.writes.length;
  await applies(stage, 0);
  assertEquals([written(stage, sent), states(threads)], [["resolve", "resolve"], DONE]);
});

contract(
  "a token that may reply but not resolve is warned of the permission, and a rerun only resolves",
  async (t, forge) => {
    const { stage, threads } = await fixedThreads(t);
    const lift = forge.limitToReplies(stage);
    const { stderr, report } = await applies(stage, 5);
    assertStringIncludes(stderr.slice(0, stderr.search(/^(Drafting|Sending) replies/m)), forge.resolvePermission);
    assertEquals([report.counts.resolve_denied, states(threads)], [2, ["1 open", "1 open"]]);
    lift();
    const sent = stage.sandbox.writes.length;
    await applies(stage, 0);
    assertEquals([written(stage, sent), states(threads)], [["resolve", "resolve"], DONE]);
  },
);

contract("a resolve that does not stick is retried once, and then reported", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  stage.sandbox.faults.add({ kind: "resolve-lost" }, { times: 3 });
  assertEquals(stepOf((await applies(stage, 5)).report, "resolve").status, "unknown");
  assertEquals([written(stage).filter((word) => word === "resolve").length, states(threads)], [4, [
    "1 open",
    "1 resolved",
  ]]);
  await applies(stage, 0);
});

contract("a bot that thanks us gets no new reply", async (t) => {
  const { stage, threads } = await fixedThreads(t, 1);
  await applies(stage, 0);
  threads[0].reply(stage.bot, "Thanks for the fix!");
  await applies(stage, 0);
  await stage.plan();
  await stage.decide(threads[0], "keep");
  await applies(stage, 0);
  assertEquals(states(threads), ["1 resolved"]);
});

contract("a stranger's comment that holds our marker is an ordinary comment", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(1);
  thread.reply(stage.stranger, earlierReply(stage, thread, "uncertain", "Please check."));
  await stage.plan();
  await stage.decide(thread, "uncertain", "--reply", "Please check.");
  await applies(stage, 0);
  assertEquals(thread.comments.slice(1).map((comment) => comment.author.login), ["stranger", "pr-author"]);
});

const RICH = "No \u2014 see \u201c\u4fee\u6b63\u201d \u2013 \u{1F389}";

for (const garbles of [0, 1, Infinity]) {
  contractCase(`dashes, CJK and emoji from a plan with a BOM, garbled ${garbles} times on the way`, async (t) => {
    const stage = await openSandbox(t);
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

contract("new wording edits our reply, and a new verdict supersedes it", async (t) => {
  const stage = await openSandbox(t);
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
  contractCase(`promise 8: a person's correction to our reply ${moment} is never overwritten`, async (t) => {
    const { stage, scene } = await openWithDecidedPlan(t, everyWrite);
    const [reply] = ourReplies(scene.reworded);
    const corrected = reply.body.replace("First wording.", "My correction.");
    if (moment === "before the run") reply.edit(stage.author, corrected);
    else once(stage, "after", "comment", () => reply.edit(stage.author, corrected));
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
  contractCase(`promise 4: a reply with a ${name} marker that came after the plan is not repeated`, async (t) => {
    const { stage, threads: [thread] } = await fixedThreads(t, 1);
    thread.reply(stage.author, `Fixed.\n\n${marker(thread.comments[0].databaseId)}`);
    await applies(stage, 0, "--resume");
    assertEquals([thread.comments.length, thread.isResolved], [2, true]);
  });
}

contract("a duplicate from another machine is reported by id and not deleted", async (t) => {
  const { stage, threads } = await fixedThreads(t, 1);
  once(stage, "after", PUBLISH, () => threads[0].reply(stage.author, ourReplies(threads[0])[0].body));
  const { report } = await applies(stage, 5);
  const ids = ourReplies(threads[0]).map((reply) => String(reply.databaseId));
  assertEquals([ids.length, report.duplicates], [2, [{ entry: stage.keyOf(threads[0]), ids }]]);
});

contract("promise 4: of two applies on one machine, the second is blocked", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  once(stage, "after", CARRY, async () => assertStringIncludes((await applies(stage, 4)).stderr, "Another apply"));
  await applies(stage, 0);
  assertEquals(states(threads), DONE);
});

contract("a failure that nobody expected ends in exit 5 and a report once something is public", async (t) => {
  const { stage } = await fixedThreads(t);
  const sleep = (ms: number) =>
    written(stage).includes("react") ? Promise.reject(new Error("broken")) : stage.clock.sleep(ms);
  const { code, stdout } = await stage.run(["apply", stage.planPath, "--yes"], {
    clock: { now: stage.clock.now, sleep },
  });
  assertEquals(code, 5);
  assertStringIncludes(stdout, "Posted 2 replies");
});
