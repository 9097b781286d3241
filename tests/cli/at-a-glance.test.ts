import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals, assertMatch, assertNotMatch, assertStringIncludes } from "@std/assert";
import { contextOf } from "../../src/cli/output.ts";
import { statusLineOn } from "../../src/cli/status-line.ts";
import { countLeft } from "../../src/core/plan/left.ts";
import { DISCOUNT } from "../app/plan/remarks.ts";
import { openSandbox, PLAN, source } from "../support/stage.ts";

const APPLY = ["apply", PLAN, "--yes", "--pace", "0"];

test("every command gives the same count of what is left", async (t) => {
  const stage = await openSandbox(t);
  stage.thread(10, stage.bot, DISCOUNT[0]);
  stage.thread(12, stage.sandbox.bot("cursor"), DISCOUNT[1]);
  const [stale, closed, answered] = [stage.thread(20), stage.thread(30), stage.thread(40)];
  stage.thread(50, stage.bot, "Use zero.\n\n```suggestion\nexport const value50 = 0;\n```");
  stage.pr.comment(
    stage.reviewer,
    "Please:\n\n1. Add a test for the total.\n2. Rename the cart module.\n3. Update the docs.",
  );
  closed.resolve(stage.author);
  stage.pr.push({ "src/cart.ts": source(100, { 50: "export const value50 = 0;" }) });
  await stage.plan();
  const list = stage.read().ledger.find(({ kind }) => kind === "comment");
  if (list.actions.length === 1) await stage.ok("decide", PLAN, list.key, "--split");
  await stage.ok("decide", PLAN, `${list.key}.1`, "declined", "--reply", "Not now.");
  await stage.decide(stale, "declined", "--reply", "No.");
  stale.reply(stage.reviewer, "Please think again.");
  writeFileSync(join(stage.dir, "before.yaml"), stage.text());
  await stage.plan();

  const decided = await stage.ok("decide", PLAN, answered.id, "answered", "--reply", "Yes.");
  const actions = stage.read().ledger.flatMap((entry) => entry.actions);
  assert(actions.some(({ group }) => group) && actions.some(({ stale }) => stale));
  assert(actions.some(({ verdict, decided_by }) => verdict === "fixed" && decided_by === "rule"));
  // Two in the group, one stale, and two in the list.
  assertEquals(countLeft(stage.read()), 5);
  const summary = join(stage.dir, "summary.md");
  const outputs = [
    decided.stdout,
    (await stage.run(["plan", PLAN], { env: { ...stage.env, GITHUB_STEP_SUMMARY: summary } })).stdout,
  ];
  outputs.push(readFileSync(summary, "utf8"));
  for (const argv of [["show", PLAN], ["check", PLAN], ["diff", "before.yaml", PLAN], ["apply", PLAN, "--dry-run"]]) {
    outputs.push((await stage.ok(...argv)).stdout);
  }
  for (const output of outputs) {
    assertEquals(
      [...new Set(output.match(/\d+ (requests? )?(to decide|undecided)/g))],
      ["5 requests to decide"],
      output,
    );
  }
  assertEquals(JSON.parse((await stage.ok("diff", "before.yaml", PLAN, "--format", "json")).stdout).left, 5);
});

test("a round's preview, report, verification and diff each lead with what matters", async (t) => {
  const stage = await openSandbox(t);
  const [one, two, cited, waiting] = [5, 20, 30, 40].map((line) => stage.thread(line));
  await stage.plan();
  for (const thread of [one, two]) {
    await stage.decide(
      thread,
      "incorrect",
      "--attest",
      "I ran it.",
      "--reply",
      "It holds.\n\nSee [`a.ts:1`](https://example.com/a).",
    );
  }
  await stage.decide(cited, "incorrect", "--cite", "src/cart.ts:30");
  await stage.decide(waiting, "confirmed");
  writeFileSync(join(stage.dir, "before.yaml"), stage.text());

  const { stdout, stderr } = await stage.ok(...APPLY);
  const summary = /Post: +4 replies.*\nClose: +3 threads\nWake: .+\nLeft: +nothing to decide\n/.source;
  assertMatch(stderr, new RegExp(`^http.*\\n${summary}[^]*\\n\\n${summary}Drafting`));
  assertMatch(
    stderr,
    /These 2 get the same text:\n(.*\n +attested: I ran it\.\n){2} +\| It holds\.\n +\| See .*example\.com\/a\)/,
  );
  assertStringIncludes(stderr, "[`src/cart.ts:30`](...)");
  assertNotMatch(stderr, /page|\r/);
  assertMatch(
    stdout,
    /^Posted 4 replies.* and resolved 3 threads\. Of the threads that this plan covers, 1 is still open\.\n/,
  );

  const fresh = stage.thread(50, stage.reviewer, "Rename the constant.");
  one.reply(stage.reviewer, "I still see it.");
  const verified = (await stage.run(["verify", PLAN])).stdout;
  assertMatch(verified, /Feedback: new thread at src\/cart.ts:50\n {2}\S+: Rename the constant\.\n {4}http/);
  assertMatch(verified, /added comment \d+, at src\/cart.ts:5\n {2}\S+: I still see it\./);
  const { feedback, feedback_details } = JSON.parse((await stage.run(["verify", PLAN, "--json"])).stdout);
  assertEquals([feedback.length, feedback_details.map(({ entry }) => entry)], [2, [stage.entry(one).key, undefined]]);

  await stage.plan();
  const difference = (await stage.ok("diff", "before.yaml", PLAN)).stdout;
  assertMatch(
    difference,
    /Your answers were published in 3 conversations, and 2 threads[^]*\n\nNeeds you \(2 conversations\)/,
  );
  const isListed = (thread) => difference.includes(stage.entry(thread).key);
  assertEquals([one, fresh, two, cited, waiting].map(isListed), [true, true, false, false, false]);
  const shown = (await stage.ok("show", PLAN)).stdout;
  assertMatch(shown, new RegExp(`Still open.*\\n +${stage.entry(waiting).key}.*confirmed\\n\\nNothing to do`));
});

test("show --format quickfix gives one line for each open remark", async (t) => {
  const stage = await openSandbox(t);
  const open = stage.thread(5, stage.reviewer, "Rename the\nconstant.");
  stage.thread(7).resolve(stage.author);
  stage.pr.comment(stage.reviewer, "Please add a test.");
  await stage.plan();
  const lines = (await stage.ok("show", PLAN, "--format", "quickfix")).stdout.trimEnd().split("\n");
  assertEquals(lines.length, 2);
  assertMatch(lines[0], new RegExp(`^src/cart.ts:5:1: Rename the constant\\. \\[${stage.entry(open).key}, `));
  const [file, line] = lines[1].split(":");
  assertEquals(file, PLAN);
  assertMatch(stage.text().split("\n")[Number(line) - 1], /key: comment-/);
});

test("a terminal's progress is one line that counts pages and time, and gives way to other output", () => {
  let [screen, now, latest] = ["", 0, () => ""];
  const status = statusLineOn((text) => void (screen += text), () => 40);
  const stderr = (text) => (status.clear(), void (screen += text));
  const showStatus = (text) => status.show(latest = text);
  const { runtime } = contextOf({ env: {}, clock: { now: () => now }, stderr, showStatus });
  runtime.progress({ kind: "page" });
  runtime.progress({ kind: "page" });
  assertEquals(latest(), "Reading: 2 pages so far");
  runtime.progress({ kind: "publishing", replies: 0, findings: 1, inReview: true });
  runtime.progress({ kind: "page" });
  assertEquals(latest(), "Publishing 1 new thread in one review");
  runtime.progress({ kind: "waiting", leftMs: 60_000, reasons: ["a\u001b[2J\nbot with a very long name is running"] });
  now = 15_000;
  assertMatch(latest(), /^Waiting \(45 s left\): a[ -~\u2400-\u24ff]*running$/);
  assert(!screen.includes("\n") && !screen.includes("running"));
  runtime.progress("Done");
  assert(screen.endsWith("\r\u001b[KDone\n"));
});

test("plan --all-open names the pull request before each line of progress", async (t) => {
  const stage = await openSandbox(t);
  const workflow = "dynamic/copilot-pull-request-reviewer/copilot-pull-request-reviewer";
  stage.pr.check("copilot-pull-request-reviewer", { workflow, event: "dynamic", status: "in_progress" });
  const { stderr } = await stage.ok("plan", "--all-open", "acme/shop", "--wait", "20");
  assertMatch(stderr, /^#1: Waiting/m);
});
