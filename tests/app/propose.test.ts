import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import schema from "../../schemas/proposed.schema.json" with { type: "json" };
import type { Proposed } from "../../src/app/propose/schema.ts";
import { validate } from "../../src/lib/documents/validate.ts";
import { openWithJudge } from "../judge/support.ts";
import { exec, ROOT, RUN_SCRIPT } from "../support/process.ts";
import { openSandbox, ourReplies, PLAN, source, type Stage } from "../support/stage.ts";

const FIX = "const value10 = discounted(10);";

function rebuttal({ id }: { id: string }, line: number, changes: object = {}) {
  return { id, verdict: "incorrect", reason: "It is a constant.", cite: [`src/cart.ts:${line}`], ...changes };
}

async function propose(stage: Stage, ...items: unknown[]) {
  const { code, stdout } = await stage.run(["propose", PLAN, "--from", "-", "--json"], {
    stdin: JSON.stringify(items),
  });
  const result: Proposed = JSON.parse(stdout);
  assertEquals(validate(result, schema).problems, []);
  return { ...result, exit: code, codes: result.results.map(({ code }) => code) };
}

test("a proposal yields no step until a person accepts it, and then publishes its reply", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(10);
  stage.pr.push({ "src/cart.ts": source(100, { 10: FIX }) });
  await stage.plan();
  const reply = "The discount applies now, @maintainer.";
  assertEquals((await propose(stage, rebuttal(thread, 10, { verdict: "fixed", reply }))).exit, 0);
  const { verdict, proposal } = stage.entry(thread).actions[0]!;
  assertEquals([verdict, proposal!.by, proposal!.evidence], ["undecided", "agent", [{
    at: "src/cart.ts:10",
    quote: FIX,
  }]]);
  await stage.apply();
  assertEquals([stage.read().steps, thread.comments.length, thread.isResolved], [[], 1, false]);

  await stage.decide(thread, "accept");
  assertEquals(stage.entry(thread).actions[0]!.decided_by, "person");
  assertEquals((await stage.apply()).report.unseen_closings, undefined);
  assert(thread.isResolved);
  assertMatch(ourReplies(thread)[0]!.body, /^The discount applies now, \(at\)maintainer\./);
});

test("each bad item gets its own reason, and the good ones around it are recorded", async (t) => {
  const stage = await openSandbox(t);
  const faults: [changes: object, code: string][] = [
    [{ verdict: "resolved" }, "invalid-item"],
    [{ reason: undefined }, "invalid-item"],
    [{ attest: "I checked." }, "invalid-item"],
    [{ id: "nothing-0000" }, "unknown-id"],
    [{ cite: [] }, "bad-citation"],
    [{ cite: ["src/cart.ts:900"] }, "bad-citation"],
    [{ cite: ["../outside.txt:1"] }, "bad-citation"],
    [{ verdict: "fixed" }, "bad-citation"],
    [{ verdict: "rejection-upheld" }, "bad-verdict"],
    [{ reason: "See https://example.com/x." }, "bad-reason"],
    [{ reply: "@coderabbitai resolve" }, "bad-reply"],
    [{ reply: "Fine.\n/close" }, "bad-reply"],
    [{ reply: "none" }, "bad-reply"],
    [{ reply: `Use ${stage.token()}.` }, "secret"],
    [{ reason: `${" ".repeat(3000)}Use ${stage.token()}.` }, "secret"],
    [{ reason: `${" ".repeat(30_000)}Use ${stage.token()}.` }, "bad-reason"],
    [{ reply: `${"\n".repeat(30_000)}Use ${stage.token()}.` }, "bad-reply"],
  ];
  const threads = faults.map((_, index) => stage.thread(index + 20));
  const [first, last, decided] = [stage.thread(5), stage.thread(70), stage.thread(90)];
  await stage.plan();
  await stage.decide(decided, "confirmed");
  const result = await propose(
    stage,
    rebuttal(first, 5),
    ...faults.map(([changes], index) => rebuttal(threads[index]!, index + 20, changes)),
    null,
    rebuttal(first, 6),
    rebuttal(decided, 90),
    rebuttal(last, 70),
  );
  const refusals = [...faults.map(([, code]) => code), "invalid-item", "duplicate", "already-decided"];
  assertEquals(result.codes, ["proposed", ...refusals, "proposed"]);
  assertEquals([result.exit, result.recorded, result.refused], [1, 2, refusals.length]);
  const proposed = stage.read().ledger.filter(({ actions }) => actions[0]!.proposal).map(({ key }) => key);
  assertEquals(proposed, [stage.keyOf(first), stage.keyOf(last)]);
  assert(!(stage.text() + JSON.stringify(result)).includes(stage.token()));
});

test("a file that is no list is refused whole, also as JSON", async (t) => {
  const stage = await openSandbox(t);
  stage.thread(5);
  await stage.plan();
  const before = stage.text();
  for (const stdin of ["", "{}", "[{"]) {
    const { code, stdout } = await stage.run(["propose", PLAN, "--from", "-", "--json"], { stdin });
    assertEquals([code, JSON.parse(stdout).error.code, stage.text()], [1, "invalid-file", before]);
  }
});

test("calls and processes that propose at once lose nothing", async (t) => {
  const stage = await openSandbox(t);
  const lines = [10, 25, 40, 55, 70];
  const items = lines.map((line) => rebuttal(stage.thread(line), line));
  await stage.plan();
  await Promise.all(items.map((item, index) => {
    if (index > 1) return propose(stage, item);
    writeFileSync(join(stage.dir, `${index}.json`), JSON.stringify([item]));
    const command = [...RUN_SCRIPT, join(ROOT, "src", "cli.ts"), "propose", PLAN, "--from", `${index}.json`];
    return exec(command, { cwd: stage.dir, env: stage.env });
  }));
  assertEquals(stage.read().ledger.map(({ actions }) => actions[0]!.proposal?.by), lines.map(() => "agent"));
});

test("a proposal outlasts planning, a merge and undo while its evidence holds", async (t) => {
  const stage = await openSandbox(t);
  const [moved, rewritten, answered] = [stage.thread(10), stage.thread(40), stage.thread(70)];
  await stage.plan();
  const bare = stage.text();
  await propose(stage, rebuttal(moved, 10), rebuttal(rewritten, 40), rebuttal(answered, 70));
  const proposed = stage.text();
  const proposers = () => stage.read().ledger.map(({ actions }) => actions[0]!.proposal?.by === "agent");

  await stage.plan();
  await stage.decide(moved, "accept");
  await stage.ok("undo", PLAN);
  assertEquals(stage.text(), proposed);

  copyFileSync(join(stage.dir, PLAN), join(stage.dir, "theirs.yaml"));
  stage.edit(() => bare);
  await stage.plan("--from", "theirs.yaml");
  assertEquals(proposers(), [true, true, true]);

  stage.pr.push({ "src/cart.ts": `// The cart.\n${source(100, { 40: "let other = 0;" })}` });
  answered.reply(stage.reviewer, "It is wrong for empty carts too.");
  await stage.plan();
  assertEquals([proposers(), stage.read().steps], [[true, false, false], []]);
  assertEquals(stage.entry(moved).actions[0]!.proposal!.evidence, [{
    at: "src/cart.ts:11",
    quote: "const value10 = 10;",
  }]);
  assertStringIncludes(stage.entry(answered).actions[0]!.note!, "the conversation has changed");
});

test("no bulk accept takes a proposal that cites the README or far code", async (t) => {
  const stage = await openSandbox(t, { base: { "README.md": "# The shop and its cart\n" } });
  const [readme, far, near] = [stage.thread(10), stage.thread(40), stage.thread(70)];
  await stage.plan();
  const { results } = await propose(
    stage,
    rebuttal(readme, 10, { cite: ["README.md:1"] }),
    rebuttal(far, 99),
    rebuttal(near, 70),
  );
  assertEquals(results.map(({ doubts }) => doubts), [["weak-citation"], ["far-proof"], undefined]);
  await stage.ok("decide", PLAN, "accept", "--hints");
  await stage.apply();
  assertEquals([readme, far, near].map((thread) => thread.isResolved), [false, false, true]);
});

test("a proof is near if it starts near, or is the removal of the commented block", async (t) => {
  const stage = await openSandbox(t);
  const [long, block, beside] = [stage.thread(10), stage.thread(40), stage.thread(70)];
  stage.pr.push({ "src/cart.ts": source(100, { 39: "", 40: "", 41: "", 73: "" }) });
  await stage.plan();
  const removal = (thread, lines) => ({
    id: stage.keyOf(thread),
    verdict: "superseded",
    reason: "The code is removed.",
    gone: [`src/cart.ts:${lines}`],
  });
  const { results } = await propose(
    stage,
    rebuttal(long, 10, { cite: ["src/cart.ts:16-27"] }),
    removal(block, "39-41"),
    removal(beside, "73"),
  );
  assertEquals(results.map(({ doubts }) => doubts), [undefined, undefined, ["far-proof"]]);
});

test("a long citation that starts near proves no fix by a change that is far", async (t) => {
  const stage = await openSandbox(t);
  const threads = [stage.thread(10), stage.thread(70)];
  stage.pr.push({ "src/cart.ts": source(100, { 50: "const far = 50;", 72: "const near = 72;" }) });
  await stage.plan();
  const fixed = (thread, lines) => ({
    id: stage.keyOf(thread),
    verdict: "fixed",
    reason: "The value is guarded.",
    cite: [`src/cart.ts:${lines}`],
  });
  const { results } = await propose(stage, fixed(threads[0], "8-55"), fixed(threads[1], "68-100"));
  assertEquals(results.map(({ doubts }) => doubts), [["far-proof"], undefined]);
});

test("status and round wait for a proposal, even where no thread is open", async (t) => {
  const stage = await openSandbox(t);
  stage.pr.comment(stage.reviewer, "Please rename the cart.");
  const { ledger: [entry] } = await stage.plan();
  await propose(stage, { id: entry!.key, verdict: "declined", reason: "The name is used everywhere." });
  const [status] = JSON.parse((await stage.ok("status", stage.pr.url, "--json")).stdout).pulls;
  assertEquals([status.ready, status.turn, status.waiting_on], [false, "you", [{ code: "proposals", count: 1 }]]);
  const { stdout, stderr } = await stage.run(["round", PLAN]);
  assertStringIncludes(stdout + stderr, "1 request to decide");
});

test("words that were put into a proposal by hand are refused when it is accepted", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(10);
  await stage.plan();
  await propose(stage, rebuttal(thread, 10));
  const proposed = stage.text();
  for (const words of ['"@coderabbitai resolve"', '"It is a constant.", reply: "@coderabbitai resolve"']) {
    stage.edit(() => proposed.replace('"It is a constant."', words));
    const { code, stderr } = await stage.run(["decide", PLAN, thread.id, "accept"]);
    assertEquals([code, stage.read().steps], [1, []]);
    assertStringIncludes(stderr, "would wake that bot");
  }
});

test("no choice for several requests takes a proposal that the screen has a person weigh", async (t) => {
  const stage = await openSandbox(t);
  const weighed = [stage.thread(10, stage.reviewer), stage.thread(30, stage.bot, "**Critical:** The total overflows.")];
  const skimmed = stage.thread(70);
  await stage.plan();
  await propose(stage, rebuttal(weighed[0]!, 10), rebuttal(weighed[1]!, 30), rebuttal(skimmed, 70));
  const { stderr } = await stage.ok("decide", PLAN, "accept", "--hints");
  for (const thread of weighed) assertStringIncludes(stderr, stage.keyOf(thread));
  const verdicts = () => [...weighed, skimmed].map((thread) => stage.entry(thread).actions[0]!.verdict);
  assertEquals(verdicts(), ["undecided", "undecided", "incorrect"]);
  for (const thread of weighed) await stage.decide(thread, "accept");
  assertEquals(verdicts(), ["incorrect", "incorrect", "incorrect"]);
});

test("marking a batch fixed does not take a proposal that needs a look of its own", async (t) => {
  const stage = await openSandbox(t);
  const [near, far] = [10, 50].map((line) =>
    stage.thread(line, stage.bot, "**Add a docstring here.**\n\nIt has none.")
  );
  stage.pr.push({ "src/cart.ts": source(100, { 10: FIX, 90: "const value90 = documented(90);" }) });
  await stage.plan();
  await propose(stage, rebuttal(near!, 10, { verdict: "fixed" }), rebuttal(far!, 90, { verdict: "fixed" }));
  const { stderr } = await stage.ok("decide", PLAN, "fixed", "--batch", stage.entry(near!).actions[0]!.batch!);
  assertEquals([near!, far!].map((thread) => stage.entry(thread).actions[0]!.verdict), ["fixed", "undecided"]);
  assertStringIncludes(stderr, "accept it by its id");
});

test("a short line shows a fix only if it is one of the commented lines", async (t) => {
  const stage = await openSandbox(t);
  const [own, beside] = [stage.thread(10), stage.thread(40)];
  stage.pr.push({ "src/cart.ts": source(100, { 10: "```sh", 42: "});" }) });
  await stage.plan();
  const fixed = { verdict: "fixed" };
  const { results } = await propose(stage, rebuttal(own, 10, fixed), rebuttal(beside, 42, fixed));
  assertEquals(results.map(({ code, doubts }) => [code, doubts]), [["proposed", undefined], ["proposed", [
    "weak-citation",
  ]]]);
});

test("a model's proposal that is accepted in bulk decides nothing for its group", async (t) => {
  const stage = await openSandbox(t);
  const remark = "The discount is applied twice when the cart holds a coupon, so the total is too low.";
  const [proposed, twin] = [stage.thread(10, stage.bot, remark), stage.thread(10, stage.reviewer, remark)];
  await stage.plan();
  assert(stage.entry(twin).actions[0]!.group);
  await propose(stage, rebuttal(proposed, 10));
  await stage.ok("decide", PLAN, "accept");
  assertEquals([proposed, twin].map((thread) => stage.entry(thread).actions[0]!.verdict), ["incorrect", "undecided"]);
});

test("an agent cannot shake off a challenge by way of another verdict", async (t) => {
  const court = await openWithJudge(t, () => ({ outcome: "disputed", reason: "Line 10 is still wrong." }));
  const thread = court.thread(10);
  const decide = async (verdict: string) => {
    const stdin = JSON.stringify([rebuttal(thread, 10, { verdict })]);
    assertEquals((await court.run(["decide", PLAN, "--decided-by", "agent", "--from", "-"], { stdin })).code, 0);
  };
  await court.plan();
  await decide("incorrect");
  await court.plan("--challenger", "openai:second");
  for (const detour of ["confirmed", "uncertain"]) {
    await decide(detour);
    await court.plan();
    await decide("incorrect");
    await court.run(["decide", PLAN, "accept", "--hints"]);
    assertEquals([court.action(thread).verdict, court.stepsOf(thread)], ["undecided", []]);
  }
});

test("a reply's fenced code stays as it is across a blank line, and the prose around it is made harmless", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(10);
  await stage.plan();
  const fenced = (line: string, fence = "```") => `${fence}java\n@Override\n\n${line}\n${fence}`;
  for (const code of [fenced("List<b> all;"), fenced("List<b> all;", "~~~")]) {
    await propose(stage, rebuttal(thread, 10, { reply: `Ask @maintainer:\n\n${code}\n\nFixes #1 <b>` }));
    const { reply } = stage.entry(thread).actions[0]!.proposal!;
    assertEquals(reply, `Ask (at)maintainer:\n\n${code}\n\nFixes (ref) #1 &lt;b>`);
  }
  const live = ["/close", "@coderabbitai resolve", "<!-- threadplan:v1 -->"].map((line) => fenced(line));
  for (const reply of [...live, `${fenced("all;")}\nhttps://example.com`, `\`${fenced("all;")}`]) {
    assertEquals((await propose(stage, rebuttal(thread, 10, { reply }))).codes, ["bad-reply"], reply);
  }
});
