import { test } from "node:test";
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import fc from "fast-check";
import { parseDocument } from "yaml";
import { matrixTest } from "../support/matrix.ts";
import { PLAN, source, type Stage } from "../support/stage.ts";
import { type Heard, listen, openRound, type RoundOptions } from "./round.ts";
import { applies, once, OPEN, RESOLVE, states, stepOf } from "./setup.ts";

const PUSH = "--allow-push";

const ROWS: [string, RoundOptions, string][] = [
  ["nothing wakes: the push goes first", {}, "push submit resolve resolve"],
  [
    "the push wakes: it follows every reply and the title",
    { bots: [["push"]], questions: 1, metadata: ["title"] },
    "submit comment metadata push resolve resolve",
  ],
  [
    "the review wakes: it follows the push and the quiet writes",
    { bots: [["submit"]], questions: 1, metadata: ["title"] },
    "push comment metadata submit resolve resolve",
  ],
  [
    "the title wakes: it goes last",
    { bots: [["metadata"]], metadata: ["title"], push: false },
    "submit metadata resolve resolve",
  ],
  [
    "general comments that would wake ride in the review's body",
    { bots: [["push", "comment"]], questions: 3 },
    "submit push resolve resolve",
  ],
  [
    "general comments ride in a review that has no thread replies",
    { bots: [["submit", "comment"]], questions: 3, threads: 0 },
    "push submit",
  ],
  [
    "a declared pause covers the earlier writes",
    { bots: [["push", "submit", "metadata"], ["push"]], paused: true, metadata: ["title"] },
    "submit metadata push resolve resolve",
  ],
];

for (const [name, options, log] of ROWS) {
  matrixTest(`promise 6: ${name}`, async (t) => {
    const round = await openRound(t, options);
    await applies(round.stage, 0, PUSH);
    assertEquals(round.log(), log);
    assertEquals(round.wakings().length > 0, !!options.bots);
    round.assertLaw();
    assertEquals((await round.stage.plan()).steps, []);
  });
}

test("garbled general comments in a review's body are all repaired before the push wakes a bot", async (t) => {
  const answer = "No \u2014 see \u201c\u4fee\u6b63\u201d";
  const round = await openRound(t, { bots: [["push", "comment"]], questions: 3, threads: 0, answer });
  round.stage.sandbox.faults.add({ kind: "garble", as: "cp1252" });
  assertEquals((await applies(round.stage, 0, PUSH)).report.counts.encoding_repaired, 3);
  round.assertLaw();
  assertEquals(round.wakings().map(({ comments }) => comments.join().split(answer).length - 1), [3]);
});

test("transitions that wake go one at a time, after everything else", async (t) => {
  const round = await openRound(t, { bots: [["resolve"]], threads: 3, push: false });
  await applies(round.stage, 0);
  const requests = round.stage.sandbox.writes.filter(({ operations }) => operations.includes(RESOLVE));
  assertEquals([requests.map(({ operations }) => operations.length), round.wakings().length], [[1, 1, 1], 3]);
  round.assertLaw();
});

for (const [ms, code] of [[8000, 0], [3_600_000, 5]]) {
  matrixTest(`a review that wakes waits for a head that lags ${ms / 1000} s`, async (t) => {
    const round = await openRound(t, { bots: [["submit"]] });
    round.stage.sandbox.faults.lag = { ms, only: "head" };
    await applies(round.stage, code, PUSH);
    assertEquals(round.wakings().length > 0, code === 0);
    round.stage.sandbox.faults.heal();
    await applies(round.stage, 0);
    assertEquals(states(round.threads), ["1 resolved", "1 resolved"]);
    round.assertLaw();
  });
}

const withCodeRabbit = (stage: Stage) => stage.thread(3, stage.sandbox.bot("coderabbitai"));

const WAYS_OUT: Record<string, (round) => Promise<unknown>> = {
  "Push first yourself": async ({ stage }) => {
    stage.pr.push({ "src/cart.ts": source(100, { 1: "const fixed = 0;" }) });
    await stage.plan("--no-push");
  },
  'Pause CodeRabbit with the comment "@coderabbitai pause"': async ({ stage }) => {
    stage.pr.comment(stage.author, "@coderabbitai pause");
    await stage.plan();
  },
  "If you have paused watcher-0": async ({ stage, reviewers }) => {
    stage.edit((text: string) => {
      const document = parseDocument(text);
      document.setIn(["policy", "automations", 0, "paused"], true);
      return document.toString();
    });
    reviewers.length = 0;
    await stage.plan();
  },
};

for (const [way, take] of Object.entries(WAYS_OUT)) {
  matrixTest(`a blocked plan names the writes, and this way out unblocks it: ${way}`, async (t) => {
    const round = await openRound(t, { bots: [["submit"]], before: withCodeRabbit });
    const { stage } = round;
    const [problem, ...ways] = (await applies(stage, 4, PUSH)).report.error.details;
    assertStringIncludes(problem, "the push wakes CodeRabbit; the review that publishes the replies wakes watcher-0");
    assert(ways.some((line: string) => line.includes(way)), ways.join("\n"));
    assertEquals([ways.length, stage.sandbox.writes], [3, []]);
    const rabbit = stage.sandbox.reviewer(stage.sandbox.bot("coderabbitai"), {
      on: ["pull_request.synchronize"],
      pausedBy: "@coderabbitai pause",
    });
    await take(round);
    await applies(stage, 0, PUSH);
    assertEquals(states(stage.pr.threads), ["1 resolved", "1 resolved", "1 resolved"]);
    if (way.startsWith("Push")) return;
    round.reviewers.push(rabbit);
    assert(round.wakings().length > 0);
    round.assertLaw();
  });
}

test("a pause that ended after planning blocks the apply", async (t) => {
  const before = (stage: Stage) => withCodeRabbit(stage) && stage.pr.comment(stage.author, "@coderabbitai pause");
  const { stage } = await openRound(t, { bots: [["submit"]], before });
  assertEquals(stage.read().blockers, []);
  stage.pr.comment(stage.maintainer, "@coderabbitai resume");
  await applies(stage, 4, PUSH);
});

matrixTest("promise 6: with any declared bots, no bot wakes early, or the plan is blocked", async (t) => {
  const heard = fc.subarray<Heard>(["push", "submit", "comment", "metadata", "resolve"], {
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
    const round = await openRound(t, options);
    const isBlocked = round.stage.read().blockers.length > 0;
    if (options.lags) round.stage.sandbox.faults.lag = { ms: 4000 };
    await applies(round.stage, isBlocked ? 4 : 0, PUSH);
    round.assertLaw();
    seen.blocked += Number(isBlocked);
    seen.woken += Number(round.wakings().length > 0);
  }
  assert(seen.blocked > 2 && seen.woken > 10, JSON.stringify(seen));
});

const workflow = (on: string, condition = "true") => ({
  ".github/workflows/review.yml":
    `on: ${on}\njobs:\n  review:\n    if: ${condition}\n    runs-on: ubuntu-latest\n    steps:\n      - uses: anthropics/claude-code-action@v1\n        with: { prompt: Review this }\n`,
});

async function applyAs(stage: Stage, account: Stage["author"]) {
  const env = { GH_ENTERPRISE_TOKEN: stage.sandbox.token(account) };
  const { code, stdout } = await stage.run(["apply", PLAN, "--yes", "--json", PUSH], { env });
  return { code, error: JSON.parse(stdout).error };
}

test("an identity that wakes less applies the plan as it is", async (t) => {
  const round = await openRound(t, { base: workflow("pull_request", "github.actor == 'pr-author'") });
  assertEquals(round.order(), "reply submit push resolve");
  assertEquals((await applyAs(round.stage, round.stage.maintainer)).code, 0);
});

test("an identity that needs another order exits 3, and planning with --as gives that order", async (t) => {
  const round = await openRound(t, { base: workflow("pull_request", "github.actor == 'maintainer'") });
  const { stage } = round;
  const { code, error } = await applyAs(stage, stage.maintainer);
  assertEquals([code, stage.sandbox.writes], [3, []]);
  assertStringIncludes(error.next, '--as "maintainer"');
  await stage.plan("--as", "maintainer");
  round.reviewers.push(listen(stage, "claude", ["push"]));
  assertEquals([(await applyAs(stage, stage.maintainer)).code, round.wakings().length], [0, 1]);
  round.assertLaw();
});

for (const [what, threads, questions] of [["replies", 2, 0], ["riding comments", 0, 2]] as const) {
  matrixTest(`an identity whose push and ${what} would both wake exits 4`, async (t) => {
    const base = workflow("pull_request_review", "github.actor == 'maintainer'");
    const { stage } = await openRound(t, { base, bots: [["push", "comment"]], threads, questions });
    assertEquals(stage.read().blockers, []);
    const { code, error } = await applyAs(stage, stage.maintainer);
    assertEquals([code, error.problem, stage.sandbox.writes], [4, `${PLAN} is blocked as maintainer`, []]);
  });
}

for (const moment of ["after planning", "during the prompt"]) {
  matrixTest(`a review workflow added to the base ${moment} stops an order that is no longer safe`, async (t) => {
    const { stage } = await openRound(t);
    const add = () => stage.repo.commit("main", workflow("pull_request_target"));
    if (moment === "after planning") add();
    const { code, stderr } = await stage.run(["apply", PLAN, PUSH], { prompt: () => Promise.resolve(add() && "y") });
    assertEquals([code, stage.sandbox.writes], [3, []], stderr);
  });
}

test("drift that would hold a waking push exits 3 before the first write", async (t) => {
  const { stage, threads } = await openRound(t, { bots: [["push"]] });
  threads[1].reply(stage.reviewer, "Not so fast.");
  assertStringIncludes((await applies(stage, 3, PUSH)).report.error.problem, '"push" wakes a review');
  assertEquals(stage.sandbox.writes, []);
});

test("so does drift during the prompt, even when a harmless step was held already", async (t) => {
  const { stage, threads } = await openRound(t, { bots: [["push"]], threads: 3 });
  await stage.decide(threads[2], "fixed", "--attest", "Checked by hand.", "--no-reply");
  threads[2].reply(stage.reviewer, "One more thing.");
  const prompt = () => Promise.resolve(threads[1].reply(stage.reviewer, "Not so fast.") && "y");
  const { code } = await stage.run(["apply", PLAN, PUSH], { prompt });
  assertEquals([code, threads[1].comments.length, stage.sandbox.writes], [3, 2, []]);
});

for (const fate of ["denied", "held"]) {
  matrixTest(`a reply that is ${fate} mid-run holds the push and every transition`, async (t) => {
    const round = await openRound(t, { bots: [["push"]] });
    const { stage, threads } = round;
    once(stage, "after", OPEN, () => {
      if (fate === "held") return threads[1].reply(stage.reviewer, "Not so fast.");
      stage.pr.isLocked = true;
      stage.repo.grant(stage.author, "read");
    });
    const { report } = await applies(stage, 5, PUSH);
    assertEquals(stepOf(report, "reply", stage.keyOf(threads[1])).status, fate);
    assertEquals([stepOf(report, "push").status, stage.pr.head, round.wakings()], ["held", round.head, []]);
    assertEquals(states(threads), [fate === "held" ? "1 open" : "0 open", "0 open"]);
  });
}
