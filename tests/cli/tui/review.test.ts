import { test } from "node:test";
import { assert, assertEquals, assertMatch } from "@std/assert";
import fc from "fast-check";
import stringWidth from "string-width";
import { decodeKeys } from "../../../src/cli/tui/keys.ts";
import { bodyLines } from "../../../src/cli/tui/view/body.ts";
import { paint, paragraph } from "../../../src/cli/tui/view/line.ts";
import { VERDICTS } from "../../../src/core/triage/verdicts.ts";
import { FIX, openForReplanning, suggesting } from "../../app/plan/setup.ts";
import { PLAN, source } from "../../support/stage.ts";
import { review, verdictsOf } from "./drive.ts";

test("review without a terminal names show and decide", async (t) => {
  const desk = await openForReplanning(t);
  await desk.plan();
  await desk.fails(["review", PLAN], /needs a terminal[^]*threadplan show[^]*threadplan decide/);
});

test("every verdict has a key, and undo restores each earlier text exactly", async (t) => {
  const desk = await openForReplanning(t);
  for (let line = 5; line <= 50; line += 5) desk.thread(line);
  desk.pushCart({ 5: FIX, 10: "other();" });
  await desk.plan();
  desk.edit((text) => `${text}\n\n# kept   as is\n`);
  const texts: string[] = [];
  const keys = ["f\r", "s\r", "i\rIt starts at 0.\r", "hJ\r\r", "d\r", "aNo.\r", "c", "x\r", "m\r", "t", "p0"];
  await review(desk, [
    "\r?",
    (screen) => assertEquals(VERDICTS.filter((verdict) => !screen.includes(` ${verdict}: `)), []),
    "\x1b",
    ...keys.flatMap((typed) => [() => texts.push(desk.text()), typed]),
    () => assertEquals(verdictsOf(desk), [...VERDICTS.slice(2), "undecided"]),
    () =>
      assertEquals(desk.read().ledger.slice(0, 4).flatMap(({ actions }) => actions[0].evidence), [
        { at: "src/cart.ts:5", quote: FIX },
        { gone: "const value10 = 10;", from: "src/cart.ts" },
        { at: "src/cart.ts:15", quote: "const value15 = 15;" },
        { at: "src/cart.ts:20-21", quote: "const value20 = 20;\nconst value21 = 21;" },
      ]),
    () => assertEquals(desk.read().ledger[2].reply?.trim(), "It starts at 0."),
    ...keys.flatMap(() => ["u", () => assertEquals(desk.text(), texts.pop())]),
    /10 left +row 1 of/,
  ]);
});

test("a refusal shows in place and loses nothing typed", async (t) => {
  const desk = await openForReplanning(t);
  const [first, second] = [desk.thread(10), desk.thread(20)];
  await desk.plan();
  const stdout = await review(desk, [
    "\rf\r",
    /Not saved: .*nothing has changed[^]*fixed: cite src\/cart.ts:10/,
    "aChecked by hand.\r",
    "d@coderabbitai no\r",
    /Not saved: [^]*: @coderabbitai no▏/,
    "\x1b",
    "pe",
    /Unsaved +@codex review[^]*Not saved/,
  ], { env: { EDITOR: "echo @codex review >" } });
  assertEquals(desk.action(first).verdict, "fixed");
  assertEquals(desk.action(second).verdict, "undecided");
  assertMatch(stdout, /not saved:\n {2}@codex review/);
});

test("a decision or an undo made on an old view does not overwrite an edit on disk", async (t) => {
  const desk = await openForReplanning(t);
  const threads = [10, 20, 30].map((line) => desk.thread(line));
  await desk.plan();
  let edited = "";
  const decideElsewhere = (index: number) => async () => {
    await desk.decide(threads[index], "context");
    edited = desk.text();
  };
  const untouched = () => assertEquals(desk.text(), edited);
  await review(desk, [
    ...["\rc", decideElsewhere(2), "ucc", /changed on disk/, untouched, "\x1b", "u", /Nothing to undo/],
    ...[decideElsewhere(1), "dLater.\r", /changed on disk/, untouched, "\x1b", /Verdict +context[^]*Unsaved +Later/],
    () => desk.edit(() => edited = "ledger: ["),
    ...["c", /Not saved/, untouched],
  ]);
});

test("a group accepts the proposals that hold, and a repeat keeps to the filter", async (t) => {
  const desk = await openForReplanning(t, { files: { "src/cart.ts": source(100), "lib/tax.ts": source(9) } });
  const ruled = desk.thread(5, desk.bot, suggesting(FIX));
  const [kept, lapsed] = [desk.thread(10), desk.thread(15)];
  const people = [20, 25, 30, 35].map((line) => desk.thread(line, desk.reviewer));
  const other = desk.pr.thread(desk.reviewer, { path: "lib/tax.ts", line: 2, body: "Why?" });
  await desk.plan();
  await desk.decide(kept, "confirmed");
  await desk.decide(lapsed, "incorrect", "--cite", "src/cart.ts:45");
  kept.reply(desk.reviewer, "This is urgent.");
  desk.pushCart({ 5: FIX, 45: "other();" });
  await desk.plan();

  await review(desk, [
    ...[
      "\r",
      /reviewer/,
      ":5\r",
      /y accept fixed \(by rule\)/,
      "n",
      /Stale[^]*y keep confirmed/,
      "rSoon.\r",
      /saved when you keep/,
    ],
    () => assert(desk.action(kept).stale),
    ...["Y", /Left out: [^]*Accept 2 proposals\?/, "y", /Saved 2 decisions/],
    ...[
      "@rev",
      "\x1b[B\r",
      /4 left .*@reviewer/,
      "ndTracked elsewhere.\r.",
      /Mark 2 entries declined\?/,
      "y",
      /1 left/,
    ],
  ], { flags: ["--path", "src"] });
  assertEquals([desk.action(ruled).decided_by, desk.mark(kept), desk.entry(kept).reply?.trim()], [
    "person",
    undefined,
    "Soon.",
  ]);
  assert(desk.action(lapsed).stale);
  assertEquals([...people, other].map((thread) => desk.entry(thread).reply?.trim()), [
    undefined,
    ...Array(3).fill("Tracked elsewhere."),
    undefined,
  ]);
});

test("whole bodies are shown and scroll, newer comments are flagged, and excerpts serve without a forge", async (t) => {
  const desk = await openForReplanning(t);
  const thread = desk.thread(10, desk.reviewer, `${"全角の文字です。".repeat(150)}\n\nThe very end.`);
  await desk.plan();
  thread.reply(desk.maintainer, "One more thing.");
  await review(desk, [
    ...["\r", /Newer than the plan[^]*below \(j\)/, "\x1b[F"],
    /The very end\.[^]*maintainer +NEW since the plan\n +One more thing\./,
  ], { columns: 40 });
  await review(desk, ["\r", /Only the plan's excerpts[^]*cannot be read/, "c", /Nothing is left/, "u"], {
    env: { GH_ENTERPRISE_TOKEN: undefined },
  });
  desk.sandbox.close = ((closed) => () => closed)(desk.sandbox.close());
  await review(desk, ["\r", /Only the plan's excerpts/, "c", /Nothing is left/]);
});

test("an entry's actions come one at a time, and evidence may lie in another file", async (t) => {
  const desk = await openForReplanning(t);
  const thread = desk.thread(10);
  desk.pr.push({ "src/guard.ts": "\nguard();\n" });
  await desk.plan();
  desk.editEntry(thread, (entry) => {
    entry.actions.push({ ...entry.actions[0], claim: "Add a guard." });
    entry.url = "file:///plan";
  });
  await review(desk, [
    ...["\r", /request 1 of 2/, "o", /Not a web address/, "d", /your reply/, "\r", /Add a guard[^]*request 2 of 2/],
    ...["fo", /> src\/guard.ts/, "\r", /cite src\/guard.ts:2/, "\r", "p-"],
  ]);
  // The key drops the answer to one request, and leaves the other's.
  const { actions, reply } = desk.entry(thread);
  assertEquals([verdictsOf(desk), actions.map((action) => action.reply?.trim())], [["declined", "fixed"], [
    undefined,
    "none",
  ]]);
  assertEquals(reply?.trim(), "> Line 10 looks wrong.\n\nI am not changing this in this pull request.");
});

test("pasted text is never taken for commands", async (t) => {
  const desk = await openForReplanning(t);
  const thread = desk.thread(10);
  await desk.plan();
  const pasted = "\x1b[200~cat\rdog\x1b[201~";
  await review(desk, [pasted, /1 left/, `a${pasted}\r`]);
  assertEquals([desk.action(thread).verdict, desk.entry(thread).reply?.trim()], ["answered", "cat\ndog"]);
});

test("decodeKeys() waits for the rest of a sequence or a paste", () => {
  assertEquals(decodeKeys("a\x1b[1;"), { keys: ["a"], rest: "\x1b[1;" });
  assertEquals(decodeKeys("\x1b[200~ab"), { keys: [], rest: "\x1b[200~ab" });
  assertEquals(decodeKeys("\x1bOA\x1b[99~\x1b😀\x03").keys, ["up", "escape", "😀", "ctrl-c"]);
});

test("a bot's collapsed blocks fold, but never its suggestion", () => {
  const body = `**Bug.**\n<!-- id -->\n<details><summary>Prompt</summary>\n\nLong.\n${
    suggesting("fix();")
  }\n</details>`;
  const shown = (isFolded: boolean) => bodyLines(body, 60, isFolded).map((line) => paint(line, 60, false));
  assertEquals(shown(true), ["Bug.", "Suggestion:", "+ fix();", "▸ b unfolds: Prompt"]);
  assert(shown(false).includes("Long.") && shown(false).includes("<!-- id -->"));
});

test("no text is painted wider than the window, or with a control character", () => {
  const piece = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("\x1b[2J", "\t", "\r", "\n", " ", "漢字", "👩‍💻"),
  );
  fc.assert(
    fc.property(fc.array(piece), fc.integer({ min: 4, max: 40 }), (pieces, width) => {
      const lines = [...paragraph(pieces.join(""), width), pieces.map((text) => [text] as const)];
      return lines.map((line) => paint(line, width, false))
        .every((line) => stringWidth(line) <= width && !/\p{Cc}/u.test(line));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("B gives the next verdict to a whole batch, after showing its members", async (t) => {
  const desk = await openForReplanning(t);
  const [first] = [10, 30, 50].map((line) => desk.thread(line, desk.bot, "**Add a docstring here.**"));
  desk.thread(70);
  desk.pushCart({ 10: FIX });
  first.reply(desk.author, "Done.");
  await desk.plan();
  await review(desk, [
    "\r",
    /Batch +B decides all 3 undecided/,
    "B",
    /Which verdict for the whole batch of 3\?/,
    "\x1b",
    "Bcn",
    () => assertEquals(verdictsOf(desk), Array(4).fill("undecided")),
    "Bf",
    /look of their own: 2[^]*src\/cart.ts:10[^]*Mark this batch of 1 fixed\?/,
    "y",
    /is in the batch and stays undecided/,
    "BdModules only.\ry",
    /Saved 2 decisions/,
    "B",
    /in no batch/,
    "c",
  ]);
  assertEquals(verdictsOf(desk), ["fixed", "declined", "declined", "confirmed"]);
  assertEquals(desk.read().ledger.slice(1, 3).map(({ reply }) => reply?.trim()), Array(2).fill("Modules only."));
});
