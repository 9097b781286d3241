import { existsSync } from "node:fs";
import { test } from "node:test";
import { assertEquals, assertStringIncludes } from "@std/assert";
import { parse, stringify } from "yaml";
import type { Plan } from "../../src/plan/schema.ts";
import { derive } from "../../src/plan/steps.ts";
import type { Thread } from "../../src/sandbox/mod.ts";
import { matrixTest } from "../support/matrix.ts";
import { openStage, PLAN, type Stage } from "../support/stage.ts";
import { applies, fixedThreads, once, OPEN, operations, RESOLVE, STAGE, states, stepOf, SUBMIT } from "./setup.ts";

const UNTOUCHED = ["0 open", "0 open"];
const DONE = ["1 resolved", "1 resolved"];
const STOP = { base: { ".threadplan.yaml": "drift: stop\n" } };
const moveHead = (stage: Stage) => stage.pr.push({ "other.ts": "1\n" }, "Move", stage.maintainer);

for (const lags of [false, true]) {
  for (const after of [undefined, OPEN, STAGE, SUBMIT, "addReaction"]) {
    matrixTest(
      `the head moves after ${after ?? "the plan"}${lags ? ", and its field lags" : ""}: the run stops`,
      async (t) => {
        const { stage, threads } = await fixedThreads(t);
        if (lags) stage.sandbox.faults.lag = { only: "head", ms: 3_600_000 };
        if (after) once(stage, "after", after, () => moveHead(stage));
        else moveHead(stage);
        const isPublic = after === SUBMIT || after === "addReaction";
        assertStringIncludes((await applies(stage, isPublic ? 5 : 3)).report.error.problem, "the head moved");
        assertEquals(states(threads), isPublic ? ["1 open", "1 open"] : UNTOUCHED);
        assertEquals(stage.pr.draftOf(stage.author), undefined);
      },
    );
  }
}

for (const end of ["merge", "close"] as const) {
  matrixTest(`after a ${end} between plan and apply, nothing is written`, async (t) => {
    const { stage } = await fixedThreads(t);
    stage.pr[end]();
    await applies(stage, 3);
    assertEquals(stage.sandbox.writes, []);
  });
}

const changes: Record<string, (stage: Stage, thread: Thread) => unknown> = {
  "gains a comment": (stage, thread) => thread.reply(stage.reviewer, "Not so fast."),
  "is edited": (stage, thread) => thread.comments[0].edit(stage.bot, "Something else is wrong."),
  "loses a comment": (_stage, thread) => thread.comments[0].delete(),
};
for (const [change, act] of Object.entries(changes)) {
  for (const [at, operation] of [["before", OPEN], ["after", STAGE], ["after", SUBMIT], ["before", RESOLVE]] as const) {
    matrixTest(`promise 5: of two threads, the one that ${change} ${at} ${operation} ends open`, async (t) => {
      const { stage, threads } = await fixedThreads(t);
      once(stage, at, operation, () => act(stage, threads[0]));
      const { report } = await applies(stage, 5);
      assertEquals(stepOf(report, "resolve", stage.keyOf(threads[0])).status, "held");
      assertEquals(states(threads), [operation === OPEN || operation === STAGE ? "0 open" : "1 open", "1 resolved"]);
      assertEquals(stage.pr.draftOf(stage.author), undefined);
    });
  }
}

test("promise 5: a person's comment that a lagging read-back missed is caught at the end, even in known words", async (t) => {
  const stage = await openStage(t);
  const thread = stage.thread(1);
  thread.reply(stage.reviewer, "Still wrong.");
  await stage.plan();
  await stage.decide(thread, "incorrect", "--cite", "src/cart.ts:1", "--reply", "It is right.");
  once(stage, "before", RESOLVE, () => {
    stage.sandbox.faults.lag = { reads: 1 };
    thread.reply(stage.reviewer, "Still wrong.");
  });
  await applies(stage, 5);
  assertEquals(states([thread]), ["1 open"]);
});

test("a thread that a person reopened after our resolve stays open, even with --resume", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  await applies(stage, 0);
  threads[0].reopen(stage.reviewer);
  await applies(stage, 5, "--resume");
  assertEquals(states(threads), ["1 open", "1 resolved"]);
});

test("a status edit, a marked acknowledgement and an advanced base are no change, even with drift: stop", async (t) => {
  const { stage, threads } = await fixedThreads(t, 2, STOP);
  const [opening] = threads[0].comments;
  opening.edit(stage.bot, `${opening.body}\n\n\u2705 Addressed in commit abc1234`);
  once(stage, "after", SUBMIT, () => threads[1].reply(stage.bot, "Thanks!\n\n<!-- <review_comment_addressed> -->"));
  stage.repo.commit(stage.pr.baseBranch, { "news.md": "1\n" }, "Advance", stage.maintainer);
  await applies(stage, 0);
  assertEquals(states(threads), DONE);
});

for (const stops of [false, true]) {
  matrixTest(`new feedback elsewhere ${stops ? "stops the run with drift: stop" : "is reported"}`, async (t) => {
    const { stage, threads } = await fixedThreads(t, 2, stops ? STOP : undefined);
    const { url } = stage.thread(50, stage.reviewer).comments[0];
    assertStringIncludes((await applies(stage, stops ? 3 : 0)).report.notices.join(), url);
    assertEquals(states(threads), stops ? UNTOUCHED : DONE);
  });
}

for (const [answer, code] of [["y", 0], ["", 4], ["no", 4], [undefined, 4]] as const) {
  matrixTest(`${answer === undefined ? "no terminal" : `the answer "${answer}"`} exits ${code}`, async (t) => {
    const { stage } = await fixedThreads(t);
    const result = await stage.run(["apply", PLAN], {
      prompt: answer === undefined ? answer : () => Promise.resolve(answer),
    });
    assertEquals([result.code, stage.sandbox.writes.length > 0], [code, code === 0]);
  });
}

test("a change during the prompt is seen before the first write", async (t) => {
  const { stage } = await fixedThreads(t);
  const { code } = await stage.run(["apply", PLAN], { prompt: () => Promise.resolve(moveHead(stage) && "y") });
  assertEquals([code, stage.sandbox.writes], [3, []]);
});

for (const [verdict, code] of [["answered", 0], ["confirmed", 4]] as const) {
  matrixTest(
    `auto_confirm: reply_only ${code === 0 ? "covers" : "does not cover"} a verdict of ${verdict}`,
    async (t) => {
      const stage = await openStage(t, { base: { ".threadplan.yaml": "auto_confirm: reply_only\n" } });
      const thread = stage.thread(1);
      await stage.plan();
      await stage.decide(thread, verdict, "--reply", "Here is why.");
      assertEquals([(await stage.run(["apply", PLAN])).code, thread.comments.length], [code, code === 0 ? 2 : 1]);
    },
  );
}

test("--dry-run writes nothing, here or there", async (t) => {
  const { stage } = await fixedThreads(t);
  assertEquals(stepOf((await applies(stage, 0, "--dry-run")).report, "resolve").status, "pending");
  assertEquals([stage.sandbox.writes, existsSync(stage.env.XDG_STATE_HOME!)], [[], false]);
});

const refusals: Record<string, (stage: Stage) => unknown> = {
  "a read-only token": (stage) =>
    stage.env.GH_ENTERPRISE_TOKEN = stage.sandbox.token(stage.author, { contents: "read", pullRequests: "read" }),
  "a revoked token": (stage) => stage.sandbox.revoke(stage.env.GH_ENTERPRISE_TOKEN!),
  "a locked pull request without write access": (stage) => {
    stage.pr.lock();
    stage.env.GH_ENTERPRISE_TOKEN = stage.sandbox.token(stage.stranger);
  },
};
for (const [name, act] of Object.entries(refusals)) {
  matrixTest(`${name} is an error that publishes nothing`, async (t) => {
    const { stage, threads } = await fixedThreads(t);
    act(stage);
    assertEquals([(await applies(stage, 1)).report.error.code, states(threads)], ["credentials", UNTOUCHED]);
  });
}

test("a token revoked right after the submit exits 5, and a rerun with a new one finishes", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  once(stage, "after", SUBMIT, () => stage.sandbox.revoke(stage.env.GH_ENTERPRISE_TOKEN!));
  await applies(stage, 5);
  stage.env.GH_ENTERPRISE_TOKEN = stage.sandbox.token(stage.author);
  await applies(stage, 0);
  assertEquals(states(threads), DONE);
});

/** Changes the plan and rederives its steps, so that only the forge can show it up. */
function tamper(stage: Stage, change: (plan: Plan) => unknown) {
  stage.edit((text) => {
    const plan = parse(text);
    change(plan);
    return stringify(derive(plan));
  });
}

test("promise 7: a plan that names another pull request's thread is refused", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  const other = stage.repo.openPullRequest({ author: stage.author, branch: "other", files: { "a.ts": "1\n" } });
  const foreign = other.thread(stage.bot, { path: "a.ts", line: 1, body: "Elsewhere." });
  stage.edit((text) => text.replaceAll(threads[0].id, foreign.id));
  assertStringIncludes((await applies(stage, 1)).report.error.details.join(), foreign.id);
  assertEquals(stage.sandbox.writes, []);
});

test("promise 7: forged evidence is refused", async (t) => {
  const { stage } = await fixedThreads(t);
  tamper(stage, (plan) => plan.ledger[0].actions[0].evidence = [{ at: "src/cart.ts:1", quote: "never written" }]);
  await applies(stage, 3);
  assertEquals(stage.sandbox.writes, []);
});

test("promise 7: a step that does not follow from the ledger is refused", async (t) => {
  const { stage } = await fixedThreads(t);
  const plan = stage.read();
  stage.edit(() => stringify({ ...plan, steps: [...plan.steps, { ...plan.steps[0], do: "reopen" }] }));
  assertStringIncludes((await applies(stage, 1)).stderr, "no longer follow");
  assertEquals(stage.sandbox.writes, []);
});

test("promise 7: a person's thread that the plan passes off as a bot's stays open", async (t) => {
  const stage = await openStage(t);
  const thread = stage.thread(1, stage.reviewer);
  await stage.plan();
  await stage.decide(thread, "incorrect", "--cite", "src/cart.ts:1", "--reply", "It is right.");
  tamper(stage, (plan) => plan.snapshot[0].bot = true);
  assertEquals([stepOf((await applies(stage, 5)).report, "resolve").status, thread.isResolved], ["held", false]);
});

test("promise 7: a forged published reply does not get someone else's comment edited, or a thread closed", async (t) => {
  const { stage, threads } = await fixedThreads(t, 1);
  tamper(
    stage,
    (plan) => plan.snapshot[0].published = { id: String(threads[0].comments[0].databaseId), verdict: "fixed" },
  );
  await applies(stage, 5, "--resume");
  assertEquals(operations(stage), []);
});
