import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals, assertMatch } from "@std/assert";
import { DENO_DIR, THIS_RUNTIME } from "../../support/process.ts";
import { HAS_PTY, onPty } from "../../support/pty.ts";
import { openSandbox, PLAN, source, type Stage } from "../../support/stage.ts";

function review(t: Parameters<typeof onPty>[0], stage: Stage, env: Record<string, string>, columns: number) {
  const where = { cwd: stage.dir, env: { ...stage.env, DENO_DIR, ...env }, columns, rows: 30 };
  return onPty(t, [...THIS_RUNTIME, "review", PLAN], where);
}

test("a whole review on a terminal: cite, edit, browse, resize, type ahead, Ctrl-C", { skip: !HAS_PTY }, async (t) => {
  const stage = await openSandbox(t);
  const threads = [10, 20, 30, 40].map((line) => stage.thread(line));
  stage.pr.push({ "src/cart.ts": source(100, { 11: "return subtotal - discount;" }) });
  await stage.plan();
  writeFileSync(join(stage.dir, "editor.sh"), 'echo "editor ready"; read words; echo "$1 $words" > "$2"');
  writeFileSync(join(stage.dir, "browser.sh"), 'echo "$1" > opened');
  const pty = review(t, stage, { VISUAL: "sh editor.sh 'Dear reviewer:'", BROWSER: "sh browser.sh" }, 120);

  await pty.sees(/4 left[^]*Enter open/);
  pty.type("\r");
  await pty.sees(/4 left[^]*Line 10 looks wrong[^]*11- const value11 = 11; +│ +11\+ return subtotal - discount;/);
  pty.type("of");
  await pty.sees(/fixed: cite src\/cart.ts:11/);
  pty.type("\r");
  await pty.sees(/Line 20 looks wrong/);
  pty.type("e");
  await pty.sees(/editor ready/);
  pty.type("it is on purpose.\r");
  await pty.sees(/Reply +Dear reviewer: it is on purpose\./);
  pty.resize(40);
  await pty.sees(/^── copilot.{29,30}$/m);
  pty.type("d\rc");
  await pty.sees(/Line 30 looks wrong[^]*Keys are ignored/);
  pty.type("\x1ba合計です\r");
  await pty.sees(/Line 40 looks wrong/);
  pty.type("c\x03");

  const { code, restored, screen } = await pty.end();
  assertEquals([code, restored], [0, true]);
  assertMatch(screen, /Left: +nothing to decide\nNext: `threadplan apply/);
  const entries = threads.map(stage.entry);
  assertEquals(entries.map(({ actions }) => actions[0].verdict), ["fixed", "declined", "answered", "confirmed"]);
  assertEquals(entries.slice(1, 3).map(({ reply }) => reply?.trim()), ["Dear reviewer: it is on purpose.", "合計です"]);
  assertEquals(readFileSync(join(stage.dir, "opened"), "utf8").trim(), entries[0].url);
  await stage.ok("check", PLAN);
});

test("without colour and 40 columns wide, an edit on disk is noticed and SIGTERM restores the terminal", {
  skip: !HAS_PTY,
}, async (t) => {
  const stage = await openSandbox(t);
  stage.thread(10, stage.reviewer, "Wrong \x1b]0;title\x07\x1b[2J here");
  stage.thread(20);
  await stage.plan();
  const pty = review(t, stage, { NO_COLOR: "1" }, 40);

  await pty.sees(/Wrong \\u001b\]0;title/);
  pty.type("\rc");
  await pty.sees(/1 left[^]*Saved/);
  stage.edit((text) => `${text}# mine\n`);
  const edited = stage.text();
  await pty.sees(/changed on disk/);
  pty.type("\x1b");
  await pty.sees(/Line 20 looks wrong/);
  pty.type("u");
  await pty.sees(/Nothing to undo/);
  pty.signal("SIGTERM");

  const { restored, screen } = await pty.end();
  assert(restored);
  assertMatch(screen, /Left: +1 request to decide\nNext: `threadplan review/);
  assertEquals(stage.text(), edited);
  assert(!pty.output().split("\x1b").slice(1).some((sequence) => /^(?:\[[\d;]*m|\])/.test(sequence)));
});
