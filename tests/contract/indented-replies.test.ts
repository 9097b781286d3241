// In Markdown, four spaces or a tab at the start of a reply make its first lines a block of code.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertEquals, assertMatch } from "@std/assert";
import { review } from "../cli/tui/drive.ts";
import { openSandbox, ourReplies, type Stage } from "../support/stage.ts";
import { contract } from "./forges.ts";
import { applies, earlierReply } from "./setup.ts";

const CODE = "    total(cart);\n    pay(cart);\n\nThis is the order.";
const textOf = ({ body }: { body: string }) => body.split("\n\n<!-- threadplan:v1")[0];
const ourComments = (stage: Stage) =>
  [...stage.pr.comments, ...stage.pr.reviews ?? []].filter(({ body }) => body.includes("<!-- threadplan:v1"));

contract("a reply keeps its first indent, however it comes in, and is posted once", async (t) => {
  const stage = await openSandbox(t);
  const [typed, filed, listed, byHand, templated, spaced] = [1, 2, 3, 4, 5, 6].map((line) => stage.thread(line));
  const question = stage.pr.comment(stage.reviewer, "Why is there no cache?");
  const list = stage.pr.comment(
    stage.reviewer,
    "Some points:\n\n1. **Rename a** in `src/cart.ts:61`.\n2. **Rename b** in `src/cart.ts:62`.",
  );
  const [config, file] = [join(stage.dir, "indent.yaml"), join(stage.dir, "reply.md")];
  writeFileSync(config, `templates:\n  uncertain: ${JSON.stringify(CODE)}\n`);
  writeFileSync(file, `\r\n${CODE.replaceAll("\n", "\r\n")}\r\n`);
  await stage.plan("--config", config);
  await stage.decide(typed, "declined", "--reply", CODE);
  await stage.decide(filed, "declined", "--reply-file", file);
  const stdin = JSON.stringify([
    { id: listed.id, verdict: "declined", reply: "\ttotal(cart);" },
    { id: spaced.id, verdict: "declined", reply: "   Three spaces are no code." },
    { id: byHand.id, verdict: "declined", reply: "Placeholder." },
    { id: templated.id, verdict: "uncertain" },
    { id: question.id, verdict: "answered", reply: CODE },
    { id: `${stage.keyOf(list)}.1`, verdict: "declined", reply: CODE },
    { id: `${stage.keyOf(list)}.2`, verdict: "declined", reply: "    none" },
  ]);
  const decided = await stage.run(["decide", stage.planPath, "--from", "-"], { stdin });
  assertEquals(decided.code, 0, decided.stderr);
  stage.edit((text) =>
    text.replace(/^( +)reply: Placeholder\.$/m, (_, at) => `${at}reply: |2\n${CODE.replace(/^(?=.)/gm, `${at}  `)}`)
  );
  for (let round = 0; round < 2; round++) {
    await stage.plan("--config", config);
    await applies(stage, 0);
    for (const thread of [typed, filed, byHand, templated]) assertEquals(ourReplies(thread).map(textOf), [CODE]);
    assertEquals(ourReplies(listed).map(textOf), ["\ttotal(cart);"]);
    assertEquals(ourReplies(spaced).map(textOf), ["Three spaces are no code."]);
    assertEquals(ourComments(stage).map(({ body }) => body).join().split(`\n\n${CODE}\n\n<!--`).length - 1, 2);
  }
});

contract("a reply that was published without its indent is not published again", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(1);
  thread.reply(stage.author, earlierReply(stage, thread, "declined", CODE.trim()));
  thread.reply(stage.reviewer, "I still think so.");
  const question = stage.pr.comment(stage.reviewer, "Why is there no cache?");
  await stage.plan();
  await stage.decide(question, "answered", "--reply", CODE.trim());
  await stage.decide(thread, "declined", "--reply", CODE);
  await applies(stage, 0);
  await stage.plan();
  await stage.decide(question, "answered", "--reply", CODE);
  assertEquals(stage.stepsOf(question), []);
  await applies(stage, 0);
  assertEquals([ourReplies(thread).length, ourComments(stage).length], [1, 1]);
});

contract("an indented reply has to be safe both with its indent and without", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(1);
  await stage.plan();
  for (const reply of ["    /close", "    ```\ncode\n```", "    ```"]) {
    const { code, stderr } = await stage.run(["decide", stage.planPath, thread.id, "declined", "--reply", reply]);
    assertEquals(code, 1, reply);
    assertMatch(stderr, /slash command|never closed/);
  }
});

test("the screen's editor keeps a reply's first indent, both ways", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(1);
  await stage.plan();
  writeFileSync(join(stage.dir, "reply.md"), `${CODE}\n`);
  await review(stage, ["\re"], { env: { EDITOR: `cp "${join(stage.dir, "reply.md")}"` } });
  assertEquals(stage.entry(thread).reply, CODE);
  await review(stage, ["\re", /The reply is unchanged/], { env: { EDITOR: `cp "${join(stage.dir, "reply.md")}"` } });
});

test("a standing answer keeps its first indent", async (t) => {
  const stage = await openSandbox(t);
  const remark = (line: number) => stage.thread(line, stage.bot, "**Add a docstring here.**");
  const first = remark(1);
  await stage.plan();
  await stage.decide(first, "declined", "--reply", CODE, "--always", "--yes");
  const later = remark(50);
  await stage.plan("--config", ".threadplan.yaml");
  assertEquals([stage.entry(first).reply, stage.entry(later).reply], [CODE, CODE]);
});

test("a proposed reply and one pasted into the screen keep their first indent", async (t) => {
  const stage = await openSandbox(t);
  const pasted = stage.thread(1);
  await stage.plan();
  await review(stage, [`\rd\x1b[200~${CODE}\x1b[201~\r`]);
  const proposed = stage.thread(50);
  await stage.plan();
  const proposal = { id: proposed.id, verdict: "incorrect", reason: "It is a constant.", cite: ["src/cart.ts:50"] };
  await stage.run(["propose", stage.planPath, "--from", "-"], {
    stdin: JSON.stringify([{ ...proposal, reply: CODE }]),
  });
  await stage.decide(proposed, "accept");
  assertEquals([stage.entry(pasted).reply, stage.entry(proposed).reply], [CODE, CODE]);
});
