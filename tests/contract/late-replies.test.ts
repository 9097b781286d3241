// A reply that is still on its way when the conversation moves on, so that a new plan places it elsewhere.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assertEquals } from "@std/assert";
import { killApply } from "../support/crash.ts";
import { openSandbox, source } from "../support/stage.ts";
import { CART, finding, openForFindings, review } from "./findings.ts";
import { contract } from "./forges.ts";
import { applies } from "./setup.ts";
import { PUBLISH, sends } from "./writes.ts";

const ANSWERS = {
  "reply": { write: PUBLISH, remark: (stage) => stage.thread(1), posts: (_, thread) => thread.comments },
  "general comment": {
    write: "comment",
    remark: (stage) => stage.pr.comment(stage.reviewer, "Please rename the cart."),
    posts: (stage) => stage.pr.comments,
  },
};
const WORDS = "We keep the name for now.";

async function answerFromElsewhere(stage, subject, account) {
  const env = {
    ...stage.env,
    [stage.tokenVariable]: stage.sandbox.token(account),
    XDG_STATE_HOME: join(stage.dir, "their-state"),
  };
  const commands = [
    ["plan", stage.pr.url, "--out", "theirs.yaml"],
    ["decide", "theirs.yaml", subject.id, "answered", "--reply", "It is meant to be so."],
    ["apply", "theirs.yaml", "--yes"],
  ];
  for (const argv of commands) {
    const { code, stderr } = await stage.run(argv, { env });
    assertEquals(code, 0, stderr);
  }
}

async function decline(stage, subject) {
  await stage.plan();
  await stage.decide(subject, "declined", "--reply", WORDS);
}

/** The write is cut off, and the server carries it out only when the test lets late writes land. */
async function applyLate(stage, write) {
  stage.sandbox.faults.add({ kind: "late", ms: 3_600_000 }, { when: sends(write), times: 100 });
  await applies(stage, 5);
  stage.sandbox.faults.heal();
}

const withWords = (posts) => posts.filter(({ body }) => body.includes(WORDS)).length;

for (const [name, { write, remark, posts }] of Object.entries(ANSWERS)) {
  const sendLate = async (stage, subject) => {
    await decline(stage, subject);
    await applyLate(stage, write);
  };

  const assertSentOnce = async (stage, subject) => {
    await decline(stage, subject);
    await stage.apply();
    await stage.sandbox.landLateWrites();
    await stage.apply();
    assertEquals(withWords(posts(stage, subject)), 1);
  };

  for (const [who, account] of [["a colleague", "maintainer"], ["our account on another machine", "author"]]) {
    contract(`promise 4: a late ${name} is not sent again after ${who} has answered`, async (t) => {
      const stage = await openSandbox(t);
      const subject = remark(stage);
      await sendLate(stage, subject);
      await answerFromElsewhere(stage, subject, stage[account]);
      await assertSentOnce(stage, subject);
    });
  }

  contract(`promise 4: a late ${name} is not sent again after the answer before it was deleted`, async (t) => {
    const stage = await openSandbox(t);
    const subject = remark(stage);
    await answerFromElsewhere(stage, subject, stage.maintainer);
    const theirs = posts(stage, subject).at(-1);
    await sendLate(stage, subject);
    theirs.delete(stage.maintainer);
    await assertSentOnce(stage, subject);
  });

  contract(`a ${name} that a killed run never saw arrive does not hold the next one`, async (t) => {
    const stage = await openSandbox(t);
    const subject = remark(stage);
    await decline(stage, subject);
    await killApply(stage, sends(write), "after");
    await stage.plan();
    await stage.decide(subject, "confirmed", "--reply", "You are right after all.");
    await applies(stage, 0);
    assertEquals(posts(stage, subject).filter(({ body }) => body.includes("right after all")).length, 1);
  });
}

contract("a reply that a killed run never saw arrive, and that was reworded, does not hold the next one", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(1, stage.reviewer);
  await decline(stage, thread);
  await killApply(stage, sends(PUBLISH), "after");
  await stage.plan();
  await stage.decide(thread, "declined", "--reply", "We keep the name, as agreed.");
  assertEquals(stage.stepsOf(thread), ["edit"]);
  await applies(stage, 0);
  thread.reply(stage.reviewer, "Please think again.");
  await stage.plan();
  await stage.decide(thread, "confirmed", "--reply", "You are right after all.");
  await applies(stage, 0);
});

contract("promise 4: with a journal of the first release, an older reply is not taken for a late one", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(1, stage.reviewer);
  await stage.plan();
  await stage.decide(thread, "confirmed", "--reply", "I will look.");
  await applies(stage, 0);
  await answerFromElsewhere(stage, thread, stage.maintainer);
  const theirs = thread.comments.at(-1);
  await decline(stage, thread);
  await applyLate(stage, PUBLISH);
  const state = stage.env.XDG_STATE_HOME;
  const journal = join(state, readdirSync(state, { recursive: true }).find((name) => name.endsWith(".jsonl")));
  writeFileSync(journal, readFileSync(journal, "utf8").replace(/,"text":"[^"]*"/g, ""));
  theirs.delete(stage.maintainer);
  thread.reply(stage.reviewer, "Well?");
  await decline(stage, thread);
  await stage.apply();
  await stage.sandbox.landLateWrites();
  assertEquals(withWords(thread.comments), 1);
});

async function withLateSummary(t) {
  const stage = await openSandbox(t);
  const thread = stage.thread(1, stage.reviewer);
  await stage.plan("--rereview");
  await stage.decide(thread, "declined");
  await stage.ok("decide", stage.planPath, "summary", "keep", "--reply", WORDS);
  await applyLate(stage, "comment");
  stage.pr.push({ "src/other.ts": "export const a = 1;\n" });
  await stage.plan("--rereview");
  return stage;
}

contract("promise 4: a late summary is not sent again after a push", async (t) => {
  const stage = await withLateSummary(t);
  await applies(stage, 5);
  await stage.sandbox.landLateWrites();
  assertEquals(withWords(stage.pr.comments), 1);
});

contract("a summary that never arrived is sent after a push with --resume", async (t) => {
  const stage = await withLateSummary(t);
  await applies(stage, 0, "--resume");
  assertEquals(withWords(stage.pr.comments), 1);
});

for (const when of ["before", "after"]) {
  contract(`promise 4: a summary that arrives ${when} the last plan is repeated only with --resume`, async (t) => {
    const stage = await withLateSummary(t);
    await stage.sandbox.landLateWrites();
    if (when === "before") await stage.plan("--rereview");
    await applies(stage, 5);
    assertEquals(withWords(stage.pr.comments), 1);
    await applies(stage, 0, "--resume");
    assertEquals(withWords(stage.pr.comments), 2);

    stage.pr.push({ "src/other.ts": "export const a = 2;\n" });
    await stage.plan("--rereview");
    await stage.ok("decide", stage.planPath, "summary", "keep", "--reply", WORDS);
    await applies(stage, 0);
  });
}

async function withLateFinding(t, forge) {
  const stage = await openForFindings(t);
  await stage.planWith(review([finding(10, WORDS)]));
  await applyLate(stage, forge.batchesReplies ? PUBLISH : "open-thread");
  stage.pr.push({ [CART]: `// cart\n${source(100)}` });
  await stage.planWith(review([finding(11, WORDS)]));
  return stage;
}

contract("promise 4: a late finding is not sent again after a push has moved it", async (t, forge) => {
  const stage = await withLateFinding(t, forge);
  await stage.apply();
  await stage.sandbox.landLateWrites();
  assertEquals(withWords(stage.pr.threads.map(({ comments }) => comments[0])), 1);
});

contract("once a lost finding was resumed, it holds no other finding in the same words", async (t, forge) => {
  const stage = await withLateFinding(t, forge);
  await applies(stage, 0, "--resume");
  await stage.planWith(review([finding(11, WORDS), finding(60, WORDS)]));
  await applies(stage, 0);
  assertEquals(stage.pr.threads.length, 2);
});
