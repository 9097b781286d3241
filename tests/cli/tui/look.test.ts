import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals, assertMatch } from "@std/assert";
import fc from "fast-check";
import { paint } from "../../../src/cli/tui/view/line.ts";
import { suggestionLines } from "../../../src/cli/tui/view/suggestion.ts";
import { highlight } from "../../../src/cli/tui/view/syntax.ts";
import { FIX, openForReplanning, suggesting } from "../../app/plan/setup.ts";
import { source } from "../../support/stage.ts";
import { type Move, review } from "./drive.ts";

const SMALL = { columns: 80, rows: 24 };

test("evidence is cited from the whole file, the changes and a search, and its link is offered", async (t) => {
  const desk = await openForReplanning(t);
  const threads = [10, 20, 30, 40].map((line) => desk.thread(line));
  desk.pr.push({ "src/guard.ts": "\nguardTotal();\n" });
  await desk.pr.repository.clone(desk.dir, desk.pr.branch);
  await desk.plan();
  await review(desk, [
    ...["\rw/VALUE77\r", /> 77 +const value77/, "iIt is set here.", /Tab done, with this link/, "\t"],
    ...["C", /src\/guard.ts\n[^]*2\+ guardTotal/, "j\rf"],
    ...["Sno such text\r", /Found no lines/, "iSguardtotal\r", /> +2 +guardTotal/, "\r\r\r"],
    ...["i:101\r", /from 1 to 100/, "\x15", "3-4\r", /cite src\/cart.ts:3-4/, "\r\r"],
  ], SMALL);
  assertEquals(threads.map((thread) => [desk.action(thread).verdict, desk.action(thread).evidence?.[0].at]), [
    ["incorrect", "src/cart.ts:77"],
    ["fixed", "src/guard.ts:2"],
    ["incorrect", "src/guard.ts:2"],
    ["incorrect", "src/cart.ts:3-4"],
  ]);
  assertMatch(desk.entry(threads[0]).reply!, /^It is set here\.\n\nhttp.*\/blob\/\w{40}\/src\/cart.ts#L77\s*$/);
});

test("the picker passes over a removed line that still stands elsewhere", async (t) => {
  const desk = await openForReplanning(t);
  const thread = desk.thread(10);
  desk.pr.push({ "src/cart.ts": source(100, { 10: "", 14: FIX }), "src/moved.ts": "const value10 = 10;\n" });
  await desk.plan();
  await review(desk, ["f", /cite src\/cart.ts:14/, "\r"]);
  assertEquals(desk.action(thread).verdict, "fixed");
});

test("a suggestion is applied and the editor opens at the line, but never over a changed line or a link", async (t) => {
  const desk = await openForReplanning(t);
  desk.thread(10, desk.bot, suggesting("const value10 = 11;"));
  desk.thread(20, desk.bot, suggesting(FIX));
  await desk.pr.repository.clone(desk.dir, desk.pr.branch);
  await desk.plan();
  const [file, other] = [join(desk.dir, "src/cart.ts"), join(desk.dir, "other.ts")];
  const edited = `\ufeff// mine\n${source(100, { 20: "mine();" })}`;
  writeFileSync(file, edited);
  await review(desk, [
    ...["\r", /- const value10 = \[-10-\];\s+\+ const value10 = \{\+11\+\};[^]*P apply/],
    ...["P", /2 of 2[^]*Applied at src\/cart.ts:11/, "pP", /applied already/],
    ...["n", /^(?![^]*P apply)/, "P", /have changed/, "E", /2 of 2[^]*Back from src\/cart.ts/],
    () => {
      assertEquals(readFileSync(file, "utf8"), edited.replace("value10 = 10", "value10 = 11"));
      assertMatch(readFileSync(join(desk.dir, "opened"), "utf8"), /^\+20 \/.*src\/cart.ts\n$/);
      writeFileSync(other, source(100));
      rmSync(file);
      symlinkSync(other, file);
    },
    ...["P", /not a file in the work tree/],
  ], { ...SMALL, env: { EDITOR: "echo >opened" } });
  assertEquals(readFileSync(other, "utf8"), source(100));
});

test("changed words are marked, and syntax colours keep the text", () => {
  const [, removed, added] = suggestionLines(["let a = 1;"], ["let b = 1;"], 20, true);
  const marked = [removed, added].map((line) => line.filter((span) => span.includes("reverse")).map(([text]) => text));
  assertEquals(marked, [["a"], ["b"]]);
  assert(paint(highlight("a/b.py", "return 1"), 20, true).startsWith("\x1b[35mreturn"));
  fc.assert(
    fc.property(fc.string(), fc.constantFrom("a.ts", "a.md", "a.sh", "constructor", "a"), (text, path) => {
      assertEquals(highlight(path, text).map(([part]) => part).join(""), text);
    }),
    { seed: 1 },
  );
});

/** The keys that the footer names, after the last rule. */
function offeredOn(screen: string) {
  const footer = screen.split(/^─.*$/m).at(-1)!;
  return [...footer.matchAll(/(?:^| {2})(Enter|Tab|Esc|\S) (?=[a-z])/gm)].map(([, key]) => key);
}

test("no key that is offered is refused", async (t) => {
  const desk = await openForReplanning(t);
  const [lapsed, refused] = [desk.thread(5), desk.thread(15, desk.reviewer)];
  desk.thread(25, desk.bot, suggesting(FIX));
  desk.thread(35, desk.bot, suggesting("other();"));
  desk.thread(45, desk.bot, "Nit: sort the imports.");
  desk.thread(55, desk.bot, "Nit: this name is vague.");
  desk.pushCart({ 5: "first();" });
  await desk.pr.repository.clone(desk.dir, desk.pr.branch);
  await desk.plan();
  await desk.decide(lapsed, "fixed", "--cite", "src/cart.ts:5");
  await desk.decide(refused, "declined");
  refused.reply(desk.reviewer, "Fine, leave it.");
  desk.pushCart({ 25: FIX, 45: "" });
  execFileSync("git", ["pull", "-q", desk.pr.repository.git.dir, desk.pr.branch], { cwd: desk.dir });
  await desk.plan();

  const BYTES: Record<string, string> = { Enter: "\r", Tab: "\t", Esc: "\x1b" };
  const pressed = new Set<string>();
  const isNotRefused =
    /^(?![^]*(?:Not saved|Not applied|Cannot|Left out:|Nothing (?:is proposed|to undo)|look of its own|Only a))/;
  /** Answers any question, and comes back to browsing with the plan as it was. */
  const finish: Move = (screen) => {
    assertMatch(screen, isNotRefused);
    if (/y yes/.test(screen)) return ["y", finish];
    if (/Which comment/.test(screen)) return ["\r", finish];
    if (/your reply|what did you check/i.test(screen) && screen.includes("▏")) return ["Looked at it.\r", finish];
    if (screen.includes("▏")) return ["\x1b", finish];
    if (screen.includes("Esc back")) return ["\x1b", finish];
    return /^Saved/m.test(screen) ? ["u"] : [];
  };
  const toList: Move = (screen) => screen.includes("Tab list") ? ["\t"] : screen.includes("selected") ? ["\x1b"] : [];
  const pressAll = (row: number, way: string): Move[] => {
    const go = [toList, `:${row}\r${way}`];
    const each: Move = (screen) => {
      const keys = offeredOn(screen).filter((key) => !"qz?j".includes(key));
      const tried = way.length > 1 ? keys.filter((key) => ["Enter", "s", "a", "f"].includes(key)) : keys;
      tried.forEach((key) => pressed.add(key));
      return [finish, ...tried.flatMap((key) => [...go, BYTES[key] ?? key, finish])];
    };
    return [...go, each];
  };
  const rows = [1, 2, 3, 4, 5];
  const others = fc.sample(fc.tuple(fc.constantFrom(...rows), fc.constantFrom("\rf", "\rs", "\rw", "\rf\t", "+")), {
    seed: 1,
    numRuns: 8,
  });
  await review(desk, [
    ...[":2\r\r", /Stale[^]*Refused/, /^(?![^]*y keep fixed)/],
    ...rows.flatMap((row) => pressAll(row, row === 5 ? "" : "\r")),
    ...others.flatMap(([row, way]) => pressAll(row, way)),
  ], { env: { EDITOR: "true" } });
  assertEquals([..."yfcidaDAPEwS"].filter((key) => !pressed.has(key)), []);
});

test("a change by P or E is shown, counts as will fix, and keeps a byte-order mark", async (t) => {
  const desk = await openForReplanning(t);
  desk.pr.push({ "src/cart.ts": `\ufeff${source(100)}` });
  const threads = [desk.thread(1, desk.bot, suggesting("first();")), desk.thread(20), desk.thread(30)];
  await desk.pr.repository.clone(desk.dir, desk.pr.branch);
  await desk.plan();
  await review(desk, [
    ...["\rP", /2 of 3[^]*\n\+ first\(\);/, "p", /not committed[^]*1\+ first\(\);/],
    ...[
      "n",
      /^(?![^]*not committed)/,
      "E",
      /3 of 3[^]*Changed src\/cart.ts[^]*\n\+ const other20/,
      "E",
      /3 of 3[^]*which is unchanged/,
    ],
  ], { ...SMALL, env: { EDITOR: `f() { sed s/value20/other20/ "$2" >edited && cat edited >"$2"; }; f` } });
  assertEquals(threads.map((one) => desk.action(one).verdict), ["confirmed", "confirmed", "undecided"]);
  assert(readFileSync(join(desk.dir, "src/cart.ts"), "utf8").startsWith("\ufefffirst();\n"));
});

test("a change that does not fit shows the code as it is now, and a proposal's evidence", async (t) => {
  const desk = await openForReplanning(t);
  const thread = desk.thread(30);
  const rewritten = Array.from({ length: 40 }, (_, index) => [10 + index, `step${index}(${"wide, ".repeat(14)});`]);
  desk.pushCart(Object.fromEntries(rewritten));
  await desk.plan();
  const cited = /:(\d+)/.exec(desk.action(thread).proposal?.evidence?.[0].at ?? "")?.[1] ?? "\\d+";
  await review(desk, ["\r", new RegExp(`── now[^]*\n> *${cited}\\+ step`)], SMALL);
});

test("the picker warns of several points, and starts on code rather than on its comment", async (t) => {
  const desk = await openForReplanning(t);
  desk.thread(10, desk.bot, "Round the total. Also migrate the print calls.");
  desk.pushCart({ 10: "// The total is rounded.", 11: FIX });
  await desk.plan();
  await review(desk, ["f", /several points[^]*cite src\/cart.ts:11/], SMALL);
});
