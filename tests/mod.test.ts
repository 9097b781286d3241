import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertEquals, assertRejects, assertStringIncludes } from "@std/assert";
import * as library from "../src/mod.ts";
import { openWithClone, suggestion } from "./app/fix/setup.ts";
import { openWithJudge, rebuttal, script } from "./judge/support.ts";
import { exec, ROOT, RUN_SCRIPT } from "./support/process.ts";
import { openSandbox, ourReplies, source } from "./support/stage.ts";

test("the library exports its functions and one error, and no more", () => {
  assertEquals(Object.keys(library).sort(), [
    "ThreadplanError",
    "apply",
    "check",
    "decide",
    "diff",
    "fix",
    "learn",
    "plan",
    "planAll",
    "propose",
    "remarks",
    "round",
    "status",
    "verify",
  ]);
});

test("the manual's example runs as it is written", async (t) => {
  const stage = await openSandbox(t);
  const [zone, other] = [stage.thread(5, stage.bot, "This depends on the time zone."), stage.thread(6)];
  const [, example] = /```ts\n([^]*?)```/.exec(readFileSync(join(ROOT, "docs", "library.md"), "utf8"))!;
  const module = JSON.stringify(pathToFileURL(join(ROOT, "src", "mod.ts")).href);
  const script = join(stage.dir, "example.mts");
  writeFileSync(
    script,
    `${
      example.replace('"threadplan"', module)
    }\nconsole.log(String(await confirmTimeZoneRemarks("${stage.pr.url}")));\n`,
  );
  const { stdout, stderr } = await exec([...RUN_SCRIPT, script], { cwd: stage.dir, env: stage.env });
  assertEquals(stdout, "1\n", stderr);
  assertEquals([ourReplies(zone).length, ourReplies(other).length], [1, 0]);
});

test("the library checks its input, compares plans, and publishes nothing without approval", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(5);
  const options = { cwd: stage.dir, env: stage.env };
  const heard: unknown[] = [];
  await library.plan(stage.pr.url, { ...options, out: "before.yaml", onProgress: (line) => heard.push(line) });
  assertEquals(heard.filter((line) => typeof line !== "string"), []);
  const { file } = await library.plan(stage.pr.url, options);
  const misspelt = [{ id: thread.id, verdict: "confirm" }] as unknown as library.Decision[];
  await assertRejects(() => library.decide(file, misspelt, options), library.ThreadplanError, "confirmed");
  await library.decide(file, [{ id: thread.id, verdict: "confirmed" }], options);
  assertEquals((await library.check(file, options)).plan.steps.length, 3);
  assertEquals((await library.diff("before.yaml", file, options)).conversations.length, 1);
  assertEquals([(await library.apply(file, options)).exit_code, stage.sandbox.writes.length], [4, 0]);
});

test("the library reads remarks and code, and refuses a path outside the repository", async (t) => {
  const stage = await openWithClone(t);
  const options = { cwd: stage.dir, env: stage.env };
  const thread = stage.thread(5);
  stage.pr.push({ "src/cart.ts": source(100, { 5: "mended();" }) });
  await stage.git("pull", "--quiet");
  await library.plan(stage.pr.url, options);
  const [reader, id] = [await library.remarks(undefined, options), stage.keyOf(thread)];
  assertEquals((await reader.list()).remarks.map((row) => row.id), [id]);
  assertEquals((await reader.get([id])).remarks[0]!.comments[0]!.untrusted_text, "Line 5 looks wrong.");
  assertEquals((await reader.readCode({ path: "src/cart.ts", start: 5, end: 5 })).untrusted_code, "5 mended();");
  assertStringIncludes((await reader.diffSince({ id })).files[0]!.untrusted_code, "5+ mended();");
  assertEquals((await reader.searchCode({ text: "mended" })).files.map(({ path }) => path), ["src/cart.ts"]);
  await assertRejects(() => reader.readCode({ path: "../notes.txt" }), library.ThreadplanError);
  await assertRejects(() => reader.get(["none"]), library.ThreadplanError, "threadplan remarks");
});

test("the library fixes, publishes, verifies, reports the status and learns", async (t) => {
  const stage = await openWithClone(t);
  const options = { cwd: stage.dir, env: stage.env };
  const thread = stage.thread(10, stage.bot, suggestion("const value10 = 0;"));
  await stage.confirm(thread);
  const ids = [stage.keyOf(thread)];
  const dry = await library.fix(undefined, { ...options, dryRun: true });
  assertEquals([dry.planned, dry.commits], [[{ ids, by: "suggestion" }], []]);
  assertEquals(
    (await assertRejects(() => library.fix(undefined, options), library.ThreadplanError)).code,
    "not-approved",
  );
  const { commits, fixed, unchecked } = await library.fix(undefined, { ...options, yes: true });
  assertEquals([commits.map(({ paths }) => paths), fixed, unchecked], [[["src/cart.ts"]], ids, true]);

  await library.apply(undefined, { ...options, yes: true, allowPush: true, paceMs: 0 });
  assertEquals([thread.isResolved, stage.pr.head], [true, commits[0]!.sha]);
  const verification = await library.verify(undefined, { ...options, timeoutMs: 0 });
  assertEquals([verification.url, verification.error, verification.missing], [stage.pr.url, undefined, []]);
  assertEquals((await library.verify("missing.yaml", options)).outcome, "error");
  assertEquals((await library.status(stage.pr.url, options)).pulls.map(({ url }) => url), [stage.pr.url]);
  const learned = await library.learn(undefined, { ...options, write: true });
  assertEquals([learned.pulls, learned.written?.file], [[stage.pr.url], "REVIEW-LESSONS.md"]);
});

test("the library's plan takes what the command's flags take", async (t) => {
  const stage = await openSandbox(t);
  const options = { cwd: stage.dir, env: stage.env };
  stage.thread(5, stage.bot, "The discount is never applied to the total.");
  const claim = { path: "src/cart.ts", line: 5, claim: "The discount is never applied to the total." };
  writeFileSync(join(stage.dir, "verdicts.json"), JSON.stringify([claim]));
  const report = { inline_comments: [{ path: "src/cart.ts", line: 50, body: "This can overflow." }] };
  const same = ["--title", "Cart", "--rereview", "--as", "maintainer", "--writer", "stranger", "--wait", "0"];
  writeFileSync(join(stage.dir, "lint.json"), JSON.stringify(report));
  writeFileSync(join(stage.dir, "text.md"), "Adds a cart.");
  const files = ["--verdicts", "verdicts.json", "--description-file", "text.md", "--findings", "lint.json"];
  await stage.plan(...same, ...files, "--findings-commit", stage.pr.head);
  await library.plan(stage.pr.url, {
    ...{ ...options, out: "plans/other.yaml", title: "Cart", rereview: true, as: "maintainer", writers: ["stranger"] },
    ...{ waitMs: 0, verdicts: "verdicts.json", description: "Adds a cart.", findingsCommit: stage.pr.head },
    findings: [{ name: "lint.json", text: JSON.stringify(report) }],
  });
  assertEquals(readFileSync(join(stage.dir, "plans/other.yaml"), "utf8"), stage.text());
  const { plans, failures } = await library.planAll("acme/shop", { ...options, out: "all" });
  assertEquals([plans.map(({ plan }) => plan.target.url), failures], [[stage.pr.url], []]);
});

test("the library's round asks a challenger, and an abort stops a judge's command", async (t) => {
  const disputed = { outcome: "disputed", reason: "It stands." };
  const stage = await openWithJudge(t, (q) => q.remarks[0]!.closing ? disputed : rebuttal(q));
  const [thread, model] = [stage.thread(5), { spec: "openai:local" }];
  const options = { cwd: stage.dir, env: stage.env };
  const controller = new AbortController();
  const onProgress = (line: string) => void (line.startsWith("Asking") && setTimeout(() => controller.abort()));
  const judge = { spec: script(stage.dir, "sleep 3600"), timeoutMs: 3_600_000 };
  const aborted = () => library.plan(stage.pr.url, { ...options, judge, onProgress, signal: controller.signal });
  assertEquals((await assertRejects(aborted, library.ThreadplanError)).code, "aborted");
  const senseless = { ...options, judge: { ...model, budget: -1 } };
  await assertRejects(() => library.plan(stage.pr.url, senseless), library.ThreadplanError, "budget");

  const { left } = await library.round(stage.pr.url, { ...options, judge: model, challenger: model, yes: true });
  assertEquals([left, stage.action(thread).challenge?.outcome, stage.sandbox.writes], [1, "disputed", []]);
});
