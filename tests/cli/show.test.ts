import { test } from "node:test";
import { assert, assertEquals, assertMatch, assertNotMatch, assertStringIncludes } from "@std/assert";
import { openSandbox, PLAN, source } from "../support/stage.ts";

test("show gives the same plan as text, markdown and JSON without a request", async (t) => {
  const stage = await openSandbox(t);
  const [wrong, open, closed] = [
    stage.thread(5),
    stage.thread(6, stage.reviewer, "Why | this? @maintainer <img src=x>"),
    stage.thread(7),
  ];
  open.reply(stage.reviewer, "I meant line 8.");
  closed.resolve(stage.author);
  await stage.plan();
  await stage.decide(wrong, "incorrect", "--cite", "src/cart.ts:5", "--reply", "It is five.");
  const requests = stage.sandbox.requests.length;

  const text = (await stage.ok("show", PLAN)).stdout;
  assertMatch(
    text,
    /To publish \(1 conversation\)[^]*steps: reply, resolve\n\s+\| It is five\.[^]*Undecided \(1 conversation\)[^]*I meant line 8\.[^]*Nothing to do \(1 conversation\)/,
  );
  const markdown = (await stage.ok("show", PLAN, "--format", "markdown")).stdout;
  assertStringIncludes(markdown, "Why \\| this?");
  assertNotMatch(markdown, /@maintainer|(?<!\\)<img/);
  assertEquals(JSON.parse((await stage.ok("show", PLAN, "--format", "json")).stdout), stage.read());
  assertEquals(stage.sandbox.requests.length, requests);
});

test("control characters in a comment or a title never reach the terminal", async (t) => {
  const stage = await openSandbox(t);
  stage.thread(5, stage.bot, "Look \u001b[2Jhere \u009b31m \u202eesrever");
  stage.pr.edit(stage.author, { title: "Title \u001b]0;x\u0007" });
  await stage.plan();
  for (const format of ["text", "markdown", "json"]) {
    const { stdout } = await stage.ok("show", PLAN, "--format", format);
    assertStringIncludes(stdout, "esrever");
    assertEquals([...stdout].filter((character) => "\u001b\u009b\u202e\u0007".includes(character)), []);
  }
});

test("a plan takes at most 80 lines plus 20 for each thread, with every thread answered and fixed", async (t) => {
  const stage = await openSandbox(t);
  const lines = Array.from({ length: 60 }, (_, index) => index + 1);
  const threads = lines.map((line) => stage.thread(line));
  for (const thread of threads) thread.reply(stage.author, "Done.");
  stage.pr.push({ "src/cart.ts": source(100, Object.fromEntries(lines.map((line) => [line, `let mended${line};`]))) });
  await stage.plan();
  const decisions = threads.map(({ id }, index) => ({ id, verdict: "fixed", cite: [`src/cart.ts:${index + 1}`] }));
  assertEquals((await stage.run(["decide", PLAN, "--from", "-"], { stdin: JSON.stringify(decisions) })).code, 0);
  assert(stage.text().split("\n").length <= 80 + 20 * threads.length);
});
