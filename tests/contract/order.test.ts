import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import fc from "fast-check";
import { source, type Stage } from "../support/stage.ts";
import { contractCase, driverOf, type Heard, type Where } from "./forges.ts";
import { openWithListeningBots, type RoundOptions } from "./round.ts";
import { applies, states, stepOf } from "./setup.ts";
import { CARRY, once, sends } from "./writes.ts";

const PUSH = "--allow-push";

const BATCHED: Where = { batchesReplies: true };

const ROWS: [string, RoundOptions, string, Where?][] = [
  ["nothing wakes: the push goes first", {}, "push publish resolve"],
  [
    "the push wakes: it follows every reply and the title",
    { bots: [["push"]], questions: 1, metadata: ["title"] },
    "publish comment metadata push resolve",
  ],
  [
    "the one reply wakes: it follows the push and the title",
    { bots: [["reply"]], threads: 1, metadata: ["title"] },
    "push metadata publish resolve",
  ],
  [
    "the one general comment wakes: it follows the push and the title",
    { bots: [["comment"]], threads: 0, questions: 1, metadata: ["title"] },
    "push metadata comment",
  ],
  [
    "the review wakes: it follows the push and the quiet writes",
    { bots: [["reply"]], questions: 1, metadata: ["title"] },
    "push comment metadata publish resolve",
    BATCHED,
  ],
  [
    "the title wakes: it goes last",
    { bots: [["metadata"]], metadata: ["title"], push: false },
    "publish metadata resolve",
  ],
  [
    "general comments that would wake ride in the review's body",
    { bots: [["push", "comment"]], questions: 3 },
    "publish push resolve",
    BATCHED,
  ],
  [
    "general comments ride in a review that has no thread replies",
    { bots: [["reply", "comment"]], questions: 3, threads: 0 },
    "push publish",
    BATCHED,
  ],
  [
    "a declared pause covers the earlier writes",
    { bots: [["push", "reply", "metadata"], ["push"]], paused: true, metadata: ["title"] },
    "publish metadata push resolve",
  ],
];

const BLOCKED: [string, RoundOptions, Where?][] = [
  ["the push and a reply", { bots: [["push", "reply"]], threads: 1 }],
  ["the title and a reply", { bots: [["metadata"], ["reply"]], threads: 1, metadata: ["title"], push: false }],
  ["two replies", { bots: [["reply"]], push: false }, { batchesReplies: false }],
  ["two general comments", { bots: [["comment"]], threads: 0, questions: 2 }, { batchesReplies: false }],
];

for (const [name, options, where = {}] of BLOCKED) {
  contractCase(`promise 6: ${name} would each wake a bot: the plan is blocked`, where, async (t) => {
    const { stage } = await openWithListeningBots(t, options);
    assertEquals(stage.read().blockers.length, 1);
    await applies(stage, 4, PUSH);
    assertEquals(stage.sandbox.writes, []);
  });
}

for (const [name, options, log, where = {}] of ROWS) {
  contractCase(`promise 6: ${name}`, where, async (t) => {
    const round = await openWithListeningBots(t, options);
    await applies(round.stage, 0, PUSH);
    assertEquals(round.log(), log);
    assertEquals(round.wakings().length > 0, !!options.bots);
    round.assertLaw();
    assertEquals((await round.stage.plan()).steps, []);
  });
}

contractCase(
  "garbled general comments in a review's body are all repaired before the push wakes a bot",
  BATCHED,
  async (t) => {
    const answer = "No \u2014 see \u201c\u4fee\u6b63\u201d";
    const round = await openWithListeningBots(t, { bots: [["push", "comment"]], questions: 3, threads: 0, answer });
    round.stage.sandbox.faults.add({ kind: "garble", as: "cp1252" });
    assertEquals((await applies(round.stage, 0, PUSH)).report.counts.encoding_repaired, 3);
    round.assertLaw();
    assertEquals(round.wakings().map(({ comments }) => comments.join().split(answer).length - 1), [3]);
  },
);

contractCase("transitions that wake go one at a time, after everything else", async (t, forge) => {
  const round = await openWithListeningBots(t, { bots: [["resolve"]], threads: 3, push: false });
  await applies(round.stage, 0);
  const requests = round.stage.sandbox.writes.filter(sends("resolve"));
  assertEquals([requests.map(({ operations }) => operations.length), round.wakings().length], [
    [1, 1, 1],
    forge.announcesEachResolve ? 3 : 1,
  ]);
  round.assertLaw();
});

for (const [ms, code] of [[8000, 0], [3_600_000, 5]]) {
  contractCase(`a reply that wakes waits for a head that lags ${ms / 1000} s`, async (t) => {
    const round = await openWithListeningBots(t, { bots: [["reply"]], threads: 1 });
    round.stage.sandbox.faults.lag = { ms, only: "head" };
    await applies(round.stage, code, PUSH);
    assertEquals(round.wakings().length > 0, code === 0);
    round.stage.sandbox.faults.heal();
    await applies(round.stage, 0);
    assertEquals(states(round.threads), ["1 resolved"]);
    round.assertLaw();
  });
}

const withCodeRabbit = (stage: Stage) => stage.thread(1, stage.sandbox.bot("coderabbitai"));

const WAYS_OUT: Record<string, (round) => Promise<unknown>> = {
  "Push first yourself": async ({ stage }) => {
    stage.pr.push({ "src/cart.ts": source(100, { 1: "const fixed = 0;" }) });
    await stage.plan("--no-push");
  },
  'Pause CodeRabbit with the comment "@coderabbitai pause"': async ({ stage }) => {
    stage.pr.comment(stage.author, "@coderabbitai pause");
    await stage.plan();
  },
};

for (const [way, take] of Object.entries(WAYS_OUT)) {
  contractCase(`a blocked plan names the writes, and this way out unblocks it: ${way}`, async (t, forge) => {
    const round = await openWithListeningBots(t, { bots: [["reply"]], threads: 0, before: withCodeRabbit });
    const { stage } = round;
    const [problem, ...ways] = (await applies(stage, 4, PUSH)).report.error.details;
    assertMatch(problem, /^The push wakes CodeRabbit\. [^.]*repl(y|ies)[^.]* wakes watcher-0/);
    assert(ways.some((line: string) => line.includes(way)), ways.join("\n"));
    assertEquals([ways.length, stage.sandbox.writes], [2, []]);
    const rabbit = stage.sandbox.reviewer(stage.sandbox.bot("coderabbitai"), {
      on: forge.events.push,
      pausedBy: "@coderabbitai pause",
    });
    await take(round);
    // What the person did is not ours to answer for.
    for (const { wakings } of round.reviewers) wakings.length = 0;
    await applies(stage, 0, PUSH);
    assertEquals(states(stage.pr.threads), ["1 resolved"]);
    if (way.startsWith("Push")) return;
    round.reviewers.push(rabbit);
    assert(round.wakings().length > 0);
    round.assertLaw();
  });
}

contractCase("a pause that ended after planning blocks the apply", async (t) => {
  const before = (stage: Stage) => withCodeRabbit(stage) && stage.pr.comment(stage.author, "@coderabbitai pause");
  const { stage } = await openWithListeningBots(t, { bots: [["reply"]], threads: 0, before });
  assertEquals(stage.read().blockers, []);
  stage.pr.comment(stage.maintainer, "@coderabbitai resume");
  await applies(stage, 4, PUSH);
});

contractCase("promise 6: with any declared bots, no bot wakes early, or the plan is blocked", async (t) => {
  const heard = fc.subarray<Heard>(["push", "reply", "comment", "metadata", "resolve"], {
    minLength: 1,
    maxLength: 2,
  });
  const rounds = fc.record({
    bots: fc.array(heard, { minLength: 1, maxLength: 2 }),
    push: fc.boolean(),
    threads: fc.integer({ min: 1, max: 2 }),
    questions: fc.nat(2),
    metadata: fc.subarray<"title" | "description">(["title", "description"]),
    lags: fc.boolean(),
  });
  const seen = { blocked: 0, woken: 0 };
  for (const options of fc.sample(rounds, { seed: 6, numRuns: 24 })) {
    const round = await openWithListeningBots(t, options);
    const isBlocked = round.stage.read().blockers.length > 0;
    if (options.lags) round.stage.sandbox.faults.lag = { ms: 4000 };
    await applies(round.stage, isBlocked ? 4 : 0, PUSH);
    round.assertLaw();
    seen.blocked += Number(isBlocked);
    seen.woken += Number(round.wakings().length > 0);
  }
  assert(seen.blocked > 2 && seen.woken > 8, JSON.stringify(seen));
});

contractCase("drift that would hold a waking push exits 3 before the first write", async (t) => {
  const { stage, threads } = await openWithListeningBots(t, { bots: [["push"]] });
  threads[1].reply(stage.reviewer, "Not so fast.");
  assertStringIncludes((await applies(stage, 3, PUSH)).report.error.problem, '"push" wakes a review');
  assertEquals(stage.sandbox.writes, []);
});

contractCase("so does drift during the prompt, even when a harmless step was held already", async (t) => {
  const { stage, threads } = await openWithListeningBots(t, { bots: [["push"]], threads: 3 });
  await stage.decide(threads[2], "fixed", "--attest", "Checked by hand.", "--no-reply");
  threads[2].reply(stage.reviewer, "One more thing.");
  const prompt = () => Promise.resolve(threads[1].reply(stage.reviewer, "Not so fast.") && "y");
  const { code } = await stage.run(["apply", stage.planPath, PUSH], { prompt });
  assertEquals([code, threads[1].comments.length, stage.sandbox.writes], [3, 2, []]);
});

contractCase("a reply that is denied mid-run holds the push and every transition", async (t) => {
  const round = await openWithListeningBots(t, { bots: [["push"]] });
  const { stage, threads } = round;
  once(stage, "before", CARRY, () => {
    stage.pr.isLocked = true;
    driverOf(stage).expel(stage, stage.author);
  });
  const { report } = await applies(stage, 5, PUSH);
  assertEquals(stepOf(report, "reply", stage.keyOf(threads[1])).status, "denied");
  assertEquals([stepOf(report, "push").status, stage.pr.head, round.wakings()], ["held", round.head, []]);
  assertEquals(states(threads), ["0 open", "0 open"]);
});

contractCase("so does a reply that is held mid-run", async (t) => {
  const round = await openWithListeningBots(t, { bots: [["push"]], threads: 22 });
  const { stage, threads } = round;
  once(stage, "after", CARRY, () => threads[21].reply(stage.reviewer, "Not so fast."));
  const { report } = await applies(stage, 5, PUSH);
  assertEquals(stepOf(report, "reply", stage.keyOf(threads[21])).status, "held");
  assertEquals([stepOf(report, "push").status, stage.pr.head, round.wakings()], ["held", round.head, []]);
  assertEquals(states(threads), [...Array(21).fill("1 open"), "0 open"]);
});
