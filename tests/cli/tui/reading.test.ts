import { test } from "node:test";
import { assert, assertEquals, assertMatch } from "@std/assert";
import { compare } from "../../../src/app/inspect/code.ts";
import { linesNamedIn } from "../../../src/cli/tui/look/code.ts";
import { bodyLines } from "../../../src/cli/tui/view/body.ts";
import { codeLines, type Focus } from "../../../src/cli/tui/view/code.ts";
import { type Line, paint } from "../../../src/cli/tui/view/line.ts";
import { openWithJudge } from "../../judge/support.ts";
import { review } from "./drive.ts";

const textOf = (lines: readonly Line[]) => lines.map((line) => paint(line, 80, false).trimEnd()).join("\n");
const OLD = Array.from({ length: 99 }, (_, index) => `step(${index + 1});`);
const paneOf = (now: string[], focus: Focus) =>
  textOf(codeLines(compare("a.ts", { sha: "a", lines: OLD }, { sha: "b", lines: now }), focus, 80, 8));

test("a range that is longer than the pane is shown where it matters", () => {
  const anchor = { start: 10, end: 60 };
  assertMatch(paneOf(OLD, { anchor }), />60 +step\(60\)/);
  assertMatch(paneOf(OLD, { anchor, named: [30] }), />30 +step\(30\)/);
  assertMatch(paneOf(OLD.with(39, "mended();"), { anchor, named: [30] }), />40\+ mended/);
  assertMatch(paneOf(OLD.toSpliced(39, 1), { anchor }), />40 +step\(41\)[^]*40- step\(40\)/);
});

test("a line that the remark names elsewhere in the file is shown before the anchor", () => {
  const named = linesNamedIn("<details>line 3</details> Lines 71, 75 and line 500 differ from line 12 of `b.ts`.");
  assertEquals(named, [71, 75, 500]);
  const focus = { anchor: { start: 7, end: 8 }, named };
  assertMatch(paneOf(OLD, focus), /names line 71, unchanged.*\n 71 +step[^]*> 7 +step/);
  assertMatch(paneOf(OLD.with(74, "mended();"), focus), /line 75, which has changed.*\n 75- step.*\n 75\+ mended/);
});

test("a collapsed block that is the request is open, and comes before the praise", () => {
  const block = (title: string, text: string) => `<details>\n<summary>${title}</summary>\n\n${text}\n</details>`;
  const body = `Nice tests.\n\n${block("💡 Add a slow case", "None times out.")}\n${block("Tools", "A log.")}`;
  assertEquals(
    textOf(bodyLines(body, 80, true, { claim: "Add a slow case" })),
    "💡 Add a slow case\nNone times out.\nNice tests.\n▸ b unfolds: Tools",
  );
});

test("text that arrives together is drawn once, and saved whole", async (t) => {
  const desk = await openWithJudge(t);
  const thread = desk.thread(10, desk.bot, "The sum overflows.");
  await desk.plan();
  const [words, frames] = ["The sum is far too small for that to happen.", [] as string[]];
  await review(desk, ["d", words, new RegExp(words), "\r"], { isHasty: true, frames });
  const typed = frames.filter((frame) => /\n: T/.test(frame));
  assert(typed.every((frame) => frame.includes(words)), typed[0]);
  assertEquals((await desk.apply()).code, 0);
  assertMatch(thread.comments.at(-1).body, new RegExp(words));
});
