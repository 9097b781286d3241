import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { parsePlan } from "../../src/core/plan/yaml/codec.ts";
import { exec, NEEDS_NODE, ROOT, RUNTIMES } from "../support/process.ts";
import { openSandbox, PLAN, source } from "../support/stage.ts";

test("Node and Deno write the same plan, byte for byte", NEEDS_NODE, async (t) => {
  const stage = await openSandbox(t, {
    files: { "src/cart.ts": source(20), "src/Ärger.ts": source(3), "src/zebra.ts": source(3) },
  });
  const { pr, bot, reviewer } = stage;
  const fixed = stage.thread(5, bot, "Use “smart” quotes — 日本語 🎉\r\nand a second line");
  stage.thread(7, bot, "Rename it.\n```suggestion\nconst renamed = 7;\n```");
  for (const path of ["src/zebra.ts", "src/Ärger.ts"]) {
    pr.thread(reviewer, { path, line: 1, body: "no" }).reply(bot, "1.10");
  }
  pr.review(reviewer, { body: "A few things \u202e below." });
  pr.comment(reviewer, "Is this ready?");
  pr.push({ "src/cart.ts": source(20, { 5: "const five = '五';", 7: "const renamed = 7;" }) });

  const texts = [];
  for (const cli of Object.values(RUNTIMES)) {
    const where = { cwd: stage.dir, env: stage.env };
    assertEquals((await exec([...cli, "plan", pr.url], where)).code, 0);
    const decisions = JSON.stringify([{ id: fixed.id, verdict: "fixed", cite: ["src/cart.ts:5"] }]);
    assertEquals((await exec([...cli, "decide", PLAN, "--from", "-"], where, decisions)).code, 0);
    texts.push(stage.text());
    rmSync(join(stage.dir, PLAN));
  }
  assertStringIncludes(texts[0], "const five = '五';");
  assertEquals(texts[0], texts[1]);
});

test("the example plan is valid, and its editor hint leads to the current schema", async (t) => {
  const { run } = await openSandbox(t);
  const example = join(ROOT, "plans", "example.yaml");
  const { code, stdout, stderr } = await run(["check", example]);
  assertEquals([code, stderr], [0, ""]);
  assertMatch(stdout, /is valid: 5 entries/);
  const text = readFileSync(example, "utf8");
  assertEquals(parsePlan(text, example).value.version, 1);
  const hint = /^# yaml-language-server: \$schema=(.+)/.exec(text)![1];
  assertEquals(
    readFileSync(join(ROOT, "plans", hint), "utf8"),
    readFileSync(join(ROOT, "schemas", "plan.schema.json"), "utf8"),
  );
});
