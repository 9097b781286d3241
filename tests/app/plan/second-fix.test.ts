// A bot objects to a fix that we have announced.
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { applies } from "../../contract/setup.ts";
import { matrixTest } from "../../support/matrix.ts";
import { openSandbox, ourReplies, source } from "../../support/stage.ts";

const CITE = ["--cite", "src/cart.ts:5"];
const [FIRST, SECOND] = ["const five = 4;", "const five = 5;"];

async function objected(t) {
  const stage = await openSandbox(t);
  const thread = stage.thread(5);
  const push = async (lines: Record<number, string>) => {
    stage.pr.push({ "src/cart.ts": source(100, lines) });
    await stage.plan();
  };
  await push({ 5: FIRST });
  await stage.decide(thread, "fixed", ...CITE);
  await applies(stage, 0);
  thread.reply(stage.bot, "This is still wrong: five is not four.");
  return { stage, thread, push, replies: () => ourReplies(thread).map(({ body }) => body) };
}

for (const detour of [false, true]) {
  matrixTest(`a second fix is answered once, with its commit (confirmed in between: ${detour})`, async (t) => {
    const { stage, thread, push, replies } = await objected(t);
    const [first] = replies();
    await stage.plan();
    if (detour) await stage.decide(thread, "confirmed");
    await push({ 5: SECOND });
    await stage.decide(thread, "fixed", ...CITE);
    await stage.plan();
    await applies(stage, 0);
    const both = replies();
    assertEquals([both.length, both[0]], [2, first]);
    assert(both[1].startsWith(`Addressed as of ${stage.pr.head.slice(0, 7)}`), both[1]);

    stage.loseJournal();
    await applies(stage, 0);
    assertEquals((await stage.plan()).steps, []);
    thread.reply(stage.bot, "I still think that this is wrong.");
    await stage.plan();
    for (const choice of [["keep"], ["fixed", ...CITE]]) {
      await stage.decide(thread, ...choice);
      await applies(stage, 0);
    }
    assertEquals(replies(), both);
  });
}

matrixTest("after an objection, neither keep nor a commit beside the fix posts again", async (t) => {
  const { stage, thread, push, replies } = await objected(t);
  await push({ 5: FIRST, 50: "const fifty = 50;" });
  for (const choice of [["keep"], ["fixed", ...CITE]]) {
    await stage.decide(thread, ...choice);
    await applies(stage, 0);
    assertEquals(replies().length, 1);
  }
});

matrixTest("typed words that name the first fix are not repeated for the second, and a warning says so", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(5);
  stage.pr.push({ "src/cart.ts": source(100, { 5: FIRST }) });
  await stage.plan();
  await stage.decide(thread, "fixed", ...CITE, "--reply", `Done in ${stage.pr.head.slice(0, 7)}.`);
  await applies(stage, 0);
  thread.reply(stage.bot, "This is still wrong: five is not four.");
  stage.pr.push({ "src/cart.ts": source(100, { 5: SECOND }) });
  await stage.plan();
  assertStringIncludes((await stage.decide(thread, "fixed", ...CITE)).stderr, "names the earlier fix");
  await stage.decide(thread, "fixed", ...CITE, "--reply", "Now it is five.");
  await applies(stage, 0);
  assertEquals(ourReplies(thread).map(({ body }) => body.split(" ")[0]), ["Done", "Now"]);
});

matrixTest("a reply that names the commit of the fault is not taken to name an earlier fix", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(5);
  const faulty = stage.pr.head.slice(0, 7);
  stage.pr.push({ "src/cart.ts": source(100, { 5: SECOND }) });
  await stage.plan();
  await stage.decide(thread, "fixed", ...CITE, "--reply", `Fixed. The fault came in with ${faulty}.`);
  await applies(stage, 0);
  thread.reply(stage.bot, "This is still wrong: five is not four.");
  await stage.plan();
  const { stderr } = await stage.decide(thread, "fixed", ...CITE);
  await stage.decide(thread, "fixed", ...CITE, "--reply", "");
  await applies(stage, 0);
  assertEquals([ourReplies(thread).length, stderr.includes("earlier fix")], [1, false]);
});

matrixTest("a second reply that names only the first fix is not followed by a third for the same code", async (t) => {
  const { stage, thread, push, replies } = await objected(t);
  const first = stage.pr.head.slice(0, 7);
  await push({ 5: SECOND });
  await stage.decide(thread, "fixed", ...CITE, "--reply", `I corrected what I did in ${first}.`);
  await applies(stage, 0);
  assertEquals(replies().length, 2);
  thread.reply(stage.bot, "I still think that this is wrong.");
  await stage.plan();
  const { stderr } = await stage.decide(thread, "fixed", ...CITE);
  await stage.decide(thread, "fixed", ...CITE, "--reply", "");
  await applies(stage, 0);
  assertEquals([replies().length, stderr.includes("earlier fix")], [2, false]);
});

matrixTest("a first reply that names the earlier of two commits is not followed by another for them", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(5);
  stage.pr.push({ "src/cart.ts": source(100, { 5: FIRST }) });
  const first = stage.pr.head.slice(0, 7);
  stage.pr.push({ "src/cart.ts": source(100, { 5: SECOND }) });
  await stage.plan();
  await stage.decide(thread, "fixed", ...CITE, "--reply", `Done in ${first}.`);
  await applies(stage, 0);
  thread.reply(stage.bot, "This is still wrong.");
  await stage.plan();
  await stage.decide(thread, "fixed", ...CITE, "--reply", "");
  await applies(stage, 0);
  assertEquals(ourReplies(thread).length, 1);
});
