// A reply that is still on its way when the conversation moves on, so that a new plan places it elsewhere.
import { join } from "node:path";
import { assertEquals } from "@std/assert";
import { killApply } from "../support/crash.ts";
import { openSandbox } from "../support/stage.ts";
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

for (const [name, { write, remark, posts }] of Object.entries(ANSWERS)) {
  const copies = (stage, subject) => posts(stage, subject).filter(({ body }) => body.includes(WORDS)).length;

  const sendLate = async (stage, subject) => {
    await decline(stage, subject);
    stage.sandbox.faults.add({ kind: "late", ms: 3_600_000 }, { when: sends(write), times: 100 });
    await applies(stage, 5);
    stage.sandbox.faults.heal();
  };

  const assertSentOnce = async (stage, subject) => {
    await decline(stage, subject);
    await stage.apply();
    await stage.sandbox.landLateWrites();
    await stage.apply();
    assertEquals(copies(stage, subject), 1);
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
