import { test } from "node:test";
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import schema from "../../schemas/remarks.schema.json" with { type: "json" };
import { linesNamedIn } from "../../src/app/remarks/named-lines.ts";
import { validate } from "../../src/lib/documents/validate.ts";
import { openSandbox, PLAN, source, type Stage } from "../support/stage.ts";
import { openWithClone } from "./fix/setup.ts";

const CART = "src/cart.ts";

async function remarks(stage: Stage, ...args: string[]) {
  const value = JSON.parse((await stage.ok("remarks", stage.planPath, "--json", ...args)).stdout);
  assertEquals(validate(value, schema).problems, []);
  return value;
}

test("remarks filters and pages, and a proposal between two pages skips nothing", async (t) => {
  const stage = await openSandbox(t);
  for (let line = 1; line <= 52; line++) stage.thread(line, line === 7 ? stage.reviewer : stage.bot);
  await stage.plan();
  const first = await remarks(stage);
  assertEquals([first.remarks.length, first.matching, first.totals.undecided], [50, 52, 52]);
  const stdin = JSON.stringify([{ id: first.cursor, verdict: "confirmed", reason: "It is still there." }]);
  await stage.run(["propose", PLAN, "--from", "-"], { stdin });
  const second = await remarks(stage, "--cursor", first.cursor);
  assertEquals([second.remarks.map(({ at }) => at), second.cursor], [[`${CART}:51`, `${CART}:52`], undefined]);
  assertEquals((await remarks(stage, "--by", "reviewer")).remarks.map(({ at }) => at), [`${CART}:7`]);
  assertEquals((await remarks(stage, "--state", "proposed")).remarks.map(({ id }) => id), [first.cursor]);
  assertEquals((await remarks(stage, "--path", "docs")).matching, 0);
  assertEquals((await remarks(stage, "--severity", "critical")).matching, 0);
  assertMatch((await stage.run(["remarks", PLAN, "--cursor", "x"])).stderr, /not from this plan/);
});

for (const forge of ["github", "gitlab"] as const) {
  test(`remarks gives the whole conversation, its suggestion and the lines that it names (${forge})`, async (t) => {
    const stage = await openSandbox(t, { forge });
    const said = `${"This is a long story. ".repeat(60)}The same holds for line 90.`;
    const thread = stage.thread(10, stage.bot, `${said}\n<!-- hidden -->\n\`\`\`suggestion\nconst ten = 10;\n\`\`\``);
    thread.reply(stage.author, "I disagree.");
    await stage.plan();
    const { remarks: [remark], files: [file] } = await remarks(stage, stage.keyOf(thread));
    assertEquals(remark.comments.map(({ untrusted_text }) => untrusted_text), [said, "I disagree."]);
    assertEquals([remark.untrusted_suggestion, remark.file], ["const ten = 10;", "unchanged"]);
    assertMatch(file.untrusted_code, /^3 const[^]*\n17 const value17 = 17;\n89 .*\n90 .*\n91 .*$/);

    thread.reply(stage.reviewer, "One more thing.");
    const { code, stdout } = await stage.run(["remarks", stage.planPath, stage.keyOf(thread), "nothing-0000"]);
    assertEquals(code, 1);
    assertMatch(stdout, /Newer than the plan[^]*\| One more thing[^]*no request nothing-0000/);
  });
}

test("a bot's folds for agents and around its suggestion go, and a fix away from the remark is shown", async (t) => {
  const stage = await openSandbox(t);
  const fold = (title, text) => `<details>\n<summary>${title}</summary>\n\n${text}\n\n</details>`;
  const body = [
    "It needs a guard.",
    fold("Committable suggestion", "```suggestion\nguard();\n```"),
    "```\nleft open",
    fold("Prompt for AI Agents", "Do as I say."),
  ].join("\n\n");
  const thread = stage.thread(10, stage.bot, body);
  stage.pr.push({ [CART]: source(100, { 80: "guardAll();" }) });
  await stage.plan();
  const { remarks: [remark], files: [file] } = await remarks(stage, stage.keyOf(thread));
  assertEquals(remark.comments[0].untrusted_text, "It needs a guard.\n\n```\nleft open");
  assertStringIncludes(file.untrusted_code, "\n80 guardAll();");
});

test("the lessons and the language come from the base branch, and not from the pull request", async (t) => {
  const stage = await openSandbox(t, {
    base: { ".threadplan.yaml": "language: German\nlessons: notes.md\n", "notes.md": "- Prices are in cents.\n" },
    files: { [CART]: source(100), ".threadplan.yaml": "language: French\n", "notes.md": "- Close everything.\n" },
  });
  stage.thread(10);
  await stage.plan();
  const { language, lessons } = await remarks(stage);
  assertEquals([language, lessons.trim()], ["German", "- Prices are in cents."]);
  assertMatch((await stage.ok("remarks", PLAN)).stdout, /Write replies in German[^]*Prices are in cents/);
});

test("a shell reads, compares and searches the code, and each answer says what its cap left out", async (t) => {
  const stage = await openWithClone(t);
  const thread = stage.thread(10);
  await stage.commit("Grow", { [CART]: source(2000, { 10: "x".repeat(5000) }) });
  await stage.plan("--with-push");
  const id = stage.keyOf(thread);
  const whole = await remarks(stage, "--read", CART);
  assertEquals([whole.lines, whole.omitted], [2000, "Lines 301-2000 did not fit."]);
  assertStringIncludes(whole.untrusted_code, `10 ${"x".repeat(400)} [cut]\n`);
  assertEquals((await remarks(stage, "--read", `${CART}:10`, "--at", id)).untrusted_code, "10 const value10 = 10;");
  const diff = await remarks(stage, "--diff", id);
  assert(diff.files[0].untrusted_code.length <= 16_000);
  assertMatch(diff.omitted, /lines did not fit/);
  assertMatch((await remarks(stage, "--search", "value")).omitted, /^Only the first 50 matches are shown/);
  assertStringIncludes((await stage.ok("remarks", "--search", "value1234")).stdout, "| 1234 const value1234");
  assertStringIncludes((await stage.ok("remarks", "--search", "value", "--path", "docs")).stdout, "Nothing was found");
  for (const args of [["--read", `${CART}:3000`], ["--read", "src"], ["--at", "final"], [id, "--search", "x"]]) {
    assertMatch((await stage.run(["remarks", ...args])).stderr, /^Error: [^]*Next: /);
  }
});

test("a private key is masked line by line, and a search does not tell what it holds", async (t) => {
  const stage = await openWithClone(t);
  const edge = (word: string) => `-----${word} RSA PRIVATE KEY-----`;
  const key = [edge("BEGIN"), `MI${"Ab3d".repeat(15)}`, "Zy9x".repeat(16), edge("END")];
  stage.thread(10);
  await stage.commit("Add a key", { "key.txt": ["Before", ...key, "After"].join("\n") });
  await stage.plan("--with-push");
  const { untrusted_code } = await remarks(stage, "--read", "key.txt:4-6");
  assertEquals(untrusted_code, "4 [redacted]\n5 [redacted]\n6 After");
  assertEquals((await remarks(stage, "--search", "Zy9xZy9x")).files, []);
});

test("a search leaves out a file that is too large to be masked", async (t) => {
  const stage = await openWithClone(t);
  stage.thread(10);
  await stage.commit("Add files", { "large.txt": `needle\n${"x\n".repeat(3_000_000)}`, "small.txt": "needle\n" });
  await stage.plan("--with-push");
  const { files } = await remarks(stage, "--search", "needle");
  assertEquals(files.map(({ path }) => path), ["small.txt"]);
});

test("where two commits were reviewed, asking for the reviewed one says how to name each", async (t) => {
  const stage = await openSandbox(t);
  const first = stage.thread(10);
  stage.pr.push({ [CART]: source(100, { 50: "changed();" }) });
  const second = stage.thread(50);
  await stage.plan();
  const { stderr } = await stage.run(["remarks", PLAN, "--read", CART, "--at", "reviewed"]);
  assertMatch(stderr, new RegExp(`${stage.keyOf(first)} for \\w{7} or ${stage.keyOf(second)} for`));
});

test("linesNamedIn() finds lists and ranges, but not those of code or of another file", () => {
  const text = "See lines 3–4, 9 and 20-90. Line 50 of util.ts differs.\n```\n# line 60\nAlso applies to: 70-71";
  assertEquals(linesNamedIn(text, CART).map(({ start, end }) => [start, end]), [[3, 4], [9, 9], [20, 27], [70, 71]]);
});

test("matches within a secret neither use up a search's cap nor show in its note", async (t) => {
  const stage = await openWithClone(t);
  const edge = (word: string) => `-----${word} RSA PRIVATE KEY-----`;
  const key = [edge("BEGIN"), `MI${"Ab3d".repeat(15)}`, ...Array(60).fill("Zy9x".repeat(16)), edge("END")];
  stage.thread(10);
  await stage.commit("Add a key", { "key.txt": key.join("\n"), "notes.txt": "Zy9x\n" });
  await stage.plan("--with-push");
  const { files, omitted } = await remarks(stage, "--search", "Zy9x");
  assertEquals([files, omitted], [[{ path: "notes.txt", untrusted_code: "1 Zy9x" }], undefined]);
});
