// Faults that the simulation found or covers, each played by script, since a seed's meaning moves with the generator.
import { assert, assertEquals } from "@std/assert";
import type { RequestInfo } from "../../src/sandbox/mod.ts";
import { CART, finding, openForFindings, review } from "../contract/findings.ts";
import { contractCase } from "../contract/forges.ts";
import { applies, fixedThreads, states } from "../contract/setup.ts";
import { once, PUBLISH, sends, STAGE } from "../contract/writes.ts";
import { killApply, LAG } from "../support/crash.ts";
import { openSandbox, source, type Stage } from "../support/stage.ts";

const COMMAND = "bugbot run";

const ASKS = {
  "a bot command": {
    bot: ({ sandbox }: Stage) => sandbox.bot("cursor"),
    isIt: ({ isWrite, input }: RequestInfo) => isWrite && JSON.stringify(input).includes(COMMAND),
    count: ({ pr }: Stage) => pr.comments.filter(({ body }) => body === COMMAND).length,
    repeat: ({ pr, author }: Stage) => pr.comment(author, COMMAND),
  },
  "a review request": {
    bot: ({ bot }: Stage) => bot,
    isIt: sends("request-review"),
    count: ({ pr }: Stage) => pr.reviewRequests.length,
    repeat: ({ pr, author, bot }: Stage) => pr.requestReview(author, bot),
  },
};

for (const [name, { bot, isIt, count, repeat }] of Object.entries(ASKS)) {
  contractCase(
    `${name} that reads do not show yet is not repeated without the journal; a repeat is reported`,
    async (t) => {
      const stage = await openSandbox(t, { base: { ".threadplan.yaml": "commands: [bugbot]\n" } });
      const thread = stage.thread(1, bot(stage));
      stage.pr.push({ "other.ts": "other\n" });
      await stage.plan("--rereview");
      await stage.decide(thread, "declined");
      stage.sandbox.faults.lag = LAG;
      await killApply(stage, isIt, "after");
      stage.loseJournal();
      assertEquals((await applies(stage, 0)).report.notices, []);
      assertEquals(count(stage), 1);

      stage.sandbox.faults.heal();
      repeat(stage);
      const { notices } = (await applies(stage, 0)).report;
      assert(notices.some((notice: string) => notice.includes("was asked 2 times")), notices.join());
    },
  );
}

for (const isKilled of [false, true]) {
  const name = `a drafted reply that lands just before the submit is not doubled${isKilled ? " by a rerun" : ""}`;
  contractCase(name, { batchesReplies: true }, async (t) => {
    const { stage, threads } = await fixedThreads(t, 1);
    stage.sandbox.faults.add({ kind: "late", ms: 3_600_000 }, { when: sends(STAGE) });
    once(stage, "before", PUBLISH, () => stage.sandbox.landLateWrites());
    if (isKilled) await killApply(stage, sends(STAGE), "after");
    await applies(stage, 0);
    assertEquals(states(threads), ["1 resolved"]);
  });
}

contractCase(
  "a comment that lag hid from the resolve of a finding's thread is brought up by the next plan",
  async (t) => {
    const rounds = await openForFindings(t);
    await rounds.round(review([finding(10, "The total overflows.")]));
    const thread = rounds.threadOn("overflows");
    rounds.pr.push({ [CART]: source(100, { 10: "clamp();" }) });
    await rounds.planWith(review([]));
    once(rounds, "before", "resolve", () => {
      rounds.sandbox.faults.lag = LAG;
      thread.reply(rounds.maintainer, "It still does, with a coupon.");
    });
    await rounds.publish();
    rounds.sandbox.faults.heal();
    await rounds.planWith(review([]));
    assertEquals([thread.isResolved, rounds.entry(thread).actions[0].verdict], [true, "undecided"]);
  },
);

contractCase("an answer that stands twice is reported even when the comment that it answers is deleted", async (t) => {
  const stage = await openSandbox(t);
  const question = stage.pr.comment(stage.reviewer, "Why is there no cache?");
  await stage.plan();
  await stage.decide(question, "answered", "--reply", "The cart is small.");
  await applies(stage, 0);
  const answer = stage.pr.comments.at(-1)!;
  const copy = stage.pr.comment(stage.author, answer.body);
  question.delete();
  const { duplicates } = (await applies(stage, 5)).report;
  assertEquals(duplicates.map(({ ids }: { ids: string[] }) => ids), [[`${answer.databaseId}`, `${copy.databaseId}`]]);
});

for (const hasJournal of [true, false]) {
  const name = `a submit that lands late publishes nothing that a later plan added, ${
    hasJournal ? "with" : "without"
  } the journal`;
  contractCase(name, { batchesReplies: true }, async (t) => {
    const { stage } = await fixedThreads(t, 1);
    const added = stage.thread(5);
    stage.sandbox.faults.add({ kind: "late", ms: 3_600_000 }, { when: sends(PUBLISH) });
    await killApply(stage, sends(PUBLISH), "after");
    if (!hasJournal) stage.loseJournal();
    await stage.plan();
    await stage.decide(added, "confirmed");
    once(stage, "after", STAGE, () => {
      added.reply(stage.reviewer, "Wait, there is more.");
      return stage.sandbox.landLateWrites();
    });
    await applies(stage, 5);
    assertEquals(states([added]), ["0 open"]);
  });
}

contractCase("no finding is posted once a merge has been read", { batchesReplies: false }, async (t) => {
  const rounds = await openForFindings(t);
  const bodies = ["The total overflows.", "Nobody closes this file.", "This loop never ends."];
  await rounds.planWith(review(bodies.map((body, index) => finding(10 * (index + 1), body))));
  // The first goes alone, and the other two follow one guard.
  const off = rounds.sandbox.after(() => {
    if (rounds.pr.threads.length < 2) return;
    off();
    rounds.pr.merge(rounds.maintainer);
  });
  assertEquals((await rounds.apply()).code, 5);
  assertEquals(rounds.pr.threads.length, 2);
});

contractCase("a thread that was seen resolved from elsewhere, and then reopened, is held until --resume", async (t) => {
  const { stage, threads } = await fixedThreads(t, 1);
  await killApply(stage, sends(PUBLISH), "after");
  threads[0].resolve(stage.author);
  await applies(stage, 0);
  threads[0].reopen(stage.maintainer);
  await applies(stage, 5);
  assertEquals(states(threads), ["1 open"]);
  await applies(stage, 0, "--resume");
  assertEquals(states(threads), ["1 resolved"]);
});

contractCase("a thread that is resolved from elsewhere and reopened during one run is held by the next", async (t) => {
  const { stage, threads } = await fixedThreads(t, 1);
  once(stage, "after", PUBLISH, () => threads[0].resolve(stage.author));
  once(stage, "after", "react", () => threads[0].reopen(stage.maintainer));
  await applies(stage, 5);
  await stage.plan();
  await stage.apply();
  assertEquals(states(threads), ["1 open"]);
});

contractCase("an earlier plan's resolve that lands over a newer comment is taken back", async (t) => {
  const { stage, threads: [thread] } = await fixedThreads(t, 1);
  stage.sandbox.faults.add({ kind: "late", ms: 3_600_000 }, { when: sends("resolve") });
  once(stage, "before", "resolve", () => thread.reply(stage.reviewer, "Are you sure?"));
  await applies(stage, 5);
  await stage.plan();
  await stage.decide(thread, "keep");
  thread.reply(stage.reviewer, "No, this is still wrong.");
  await stage.sandbox.landLateWrites();
  assert(thread.isResolved);
  await applies(stage, 5);
  assertEquals(thread.isResolved, false);
});

for (const botResolverNamed of [true, false]) {
  const outcome = botResolverNamed ? "stands if the forge names the bot" : "is taken back if it looks like ours";
  contractCase(`a bot's resolve over a newer comment, in the same instant as ours, ${outcome}`, {
    batchesReplies: true,
  }, async (t) => {
    const { stage, threads: [thread] } = await fixedThreads(t, 1);
    stage.sandbox.switches.botResolverNamed = botResolverNamed;
    once(stage, "before", "resolve", () => {
      thread.reply(stage.reviewer, "No, this is still wrong.");
      thread.resolve(stage.bot);
    });
    const { stdout, stderr } = await stage.run(["apply", stage.planPath, "--yes", "--pace", "0"]);
    assertEquals(thread.isResolved, botResolverNamed);
    assert(`${stdout}${stderr}`.includes("added comment"), stdout + stderr);
  });
}

contractCase("a review request that a colleague makes in the same instant as ours is reported", {
  batchesReplies: true,
}, async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(1);
  stage.pr.push({ "other.ts": "other\n" });
  await stage.plan("--rereview");
  await stage.decide(thread, "declined");
  once(stage, "before", "request-review", () => stage.pr.requestReview(stage.maintainer, stage.bot));
  const { notices } = (await applies(stage, 0)).report;
  const isReported = notices.some((notice: string) => notice.includes("was asked 2 times"));
  assertEquals([stage.pr.reviewRequests.length, isReported], [2, true]);
});

for (const next of ["the report", "keep"]) {
  contractCase(`planning without the report does not repeat another run's finding, until ${next}`, async (t) => {
    const rounds = await openForFindings(t);
    const report = review([finding(10, "The total overflows."), finding(50, "Nobody closes this file.")]);
    await rounds.planWith(report);
    const ours = rounds.text();
    await rounds.round(review([finding(10, "The total overflows. Badly.")]));
    rounds.edit(() => ours);
    const { ledger } = await rounds.plan();
    await rounds.apply();
    assertEquals(rounds.pr.threads.length, 1);

    const { key } = ledger.find(({ reply }) => reply === "Nobody closes this file.");
    await (next === "keep" ? rounds.ok("decide", rounds.planPath, key, "keep") : rounds.planWith(report));
    await applies(rounds, 0);
    assertEquals(rounds.pr.threads.map(({ comments }) => comments[0].body.includes("closes")), [false, true]);
  });
}

contractCase("two open threads for one finding are reported by a later plan too, until one is resolved", async (t) => {
  const rounds = await openForFindings(t);
  const report = review([finding(10, "The total overflows.")]);
  await rounds.round(report);
  const [first] = rounds.pr.threads;
  const copy = rounds.pr.thread(rounds.poster, { path: CART, line: 10, body: first.comments[0].body });
  await rounds.planWith(report);
  const ids = [first, copy].map(({ comments }) => comments[0].databaseId).join(", ");
  const { notices } = (await applies(rounds, 0)).report;
  assert(notices.some((notice: string) => notice.includes(ids)), notices.join());
  copy.resolve(rounds.maintainer);
  assertEquals((await applies(rounds, 0)).report.notices, []);
});
