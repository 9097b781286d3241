import { test } from "node:test";
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { openWithClone } from "../app/fix/setup.ts";
import { exec, THIS_RUNTIME } from "../support/process.ts";
import { openSandbox, ourReplies, PLAN, source } from "../support/stage.ts";
import { inProcess, overStdio } from "./setup.ts";

const CART = "src/cart.ts";
const FIX = "return subtotal - discount;";
const confirmed = (id: string) => ({ id, verdict: "confirmed", reason: "It is still there." });

test("the SDK's client drives a round over stdio, parallel calls lose nothing, and only a person publishes", async (t) => {
  const stage = await openWithClone(t);
  const threads = [44, 10, 20, 30, 60, 70, 80].map((line) => stage.thread(line));
  await stage.commit("Subtract the discount", { [CART]: source(100, { 44: FIX }) });
  const { tools, call, errors } = await overStdio(t, stage);
  assertEquals(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint]), [
    ["refresh_plan", false],
    ...["status", "list_remarks", "get_remarks", "read_code", "diff_since", "search_code"].map((name) => [name, true]),
    ["propose", false],
  ]);
  assert(tools.every(({ inputSchema, outputSchema }) => inputSchema.properties && outputSchema.properties));

  const refreshed = await call("refresh_plan");
  assertEquals([refreshed.file, refreshed.unpushed, refreshed.totals.undecided], [PLAN, true, 7]);
  const [id, ...others] = threads.map(stage.keyOf);
  assertEquals((await call("list_remarks")).remarks.map((row) => row.id).sort(), [id, ...others].sort());
  const { remarks: [remark], files } = await call("get_remarks", { ids: [id, ...others] });
  assertEquals(remark.comments[0].untrusted_text, "Line 44 looks wrong.");
  assertEquals([remark.file, remark.added, remark.untrusted_removed], ["changed", "44", "44 const value44 = 44;"]);
  assertEquals(files.map(({ path }) => path), [CART]);
  assertStringIncludes(files[0].untrusted_code, `\n44 ${FIX}\n`);
  const lineAt = async (at) => (await call("read_code", { path: CART, start: 44, end: 44, at })).untrusted_code;
  assertEquals([await lineAt("final"), await lineAt("reviewed")], [`44 ${FIX}`, "44 const value44 = 44;"]);
  assertStringIncludes(
    (await call("diff_since", { id })).files[0].untrusted_code,
    `44- const value44 = 44;\n44+ ${FIX}`,
  );
  assertEquals((await call("search_code", { text: "discount" })).files, [{ path: CART, untrusted_code: `44 ${FIX}` }]);

  const fixed = { id, verdict: "fixed", reason: "The discount is now subtracted.", cite: [`${CART}:44`] };
  await Promise.all([
    call("propose", { proposals: [fixed] }),
    call("refresh_plan"),
    ...others.map((other) => call("propose", { proposals: [confirmed(other)] })),
    call("list_remarks"),
  ]);
  assertEquals(threads.map((thread) => stage.entry(thread).actions[0].proposal?.by), threads.map(() => "agent"));
  assertEquals((await call("list_remarks")).remarks, []);
  assertEquals((await call("status")).pulls.length, 1);
  assertEquals([stage.read().steps.filter((step) => step.entry), stage.sandbox.writes, errors], [[], [], []]);

  await stage.ok("decide", PLAN, "accept");
  assertEquals((await stage.apply("--allow-push")).code, 0);
  assertEquals(threads.map((thread) => thread.isResolved), threads.map((_, index) => index === 0));
  assertEquals(threads.map((thread) => ourReplies(thread).length), threads.map(() => 1));
});

test("mcp answers what it has read before it ends with its input, and prints nothing else", async (t) => {
  const stage = await openSandbox(t);
  const message = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "list_remarks" } };
  const where = { cwd: stage.dir, env: stage.env };
  const { code, stdout } = await exec([...THIS_RUNTIME, "mcp"], where, `not JSON\n${JSON.stringify(message)}\n`);
  assertEquals(code, 0);
  assertMatch(JSON.parse(stdout).result.content[0].text, /no plan for the current branch[^]*`refresh_plan`/);
  assertMatch((await stage.run(["mcp", stage.pr.url])).stderr, /not the name of a plan file/);
});

test("a bad item hides no other and loses no good one, and a bad call says what is wrong", async (t) => {
  const stage = await openSandbox(t);
  const threads = [10, 20, 30, 40].map((line) => stage.thread(line));
  await stage.plan();
  const [good, untouched, attested, unsure] = threads.map(stage.keyOf);
  const { call, refusal } = await inProcess(t, stage, PLAN);
  const { results, totals } = await call("propose", {
    proposals: [
      7,
      { id: untouched, verdict: "fixed", reason: "Done.", cite: [`${CART}:20`] },
      { id: attested, verdict: "fixed", reason: "Done.", attest: "I say so." },
      confirmed("nothing-0000"),
      confirmed(good),
      { id: unsure, verdict: "uncertain", reason: "It depends on the caller." },
    ],
  });
  assertEquals(results.map(({ code }) => code), [
    "invalid-item",
    "bad-citation",
    "invalid-item",
    "unknown-id",
    "proposed",
    "noted",
  ]);
  assertEquals(totals, { undecided: 2, stale: 0, proposed: 1, unsettled: 1, decided: 0 });
  assertEquals((await call("list_remarks")).remarks.map(({ id }) => id), [untouched, attested]);
  assertMatch((await call("get_remarks", { ids: [unsure] })).remarks[0].notes[0], /depends on the caller/);
  assertMatch(await refusal("list_remarks", { state: "open" }), /state/);
  assertMatch(await refusal("get_remarks", { ids: ["nothing-0000"] }), /no request "nothing-0000"[^]*`list_remarks`/);
});

test("a proposal comes back to the agent when its file changes, and a person's stale verdict does not", async (t) => {
  const stage = await openWithClone(t);
  const [own, theirs] = [stage.thread(10), stage.thread(20)];
  const { call } = await inProcess(t, stage);
  await call("refresh_plan");
  await call("propose", { proposals: [confirmed(stage.keyOf(own))] });
  await stage.decide(theirs, "confirmed");
  theirs.reply(stage.reviewer, "There is more to it.");
  await stage.commit("Fix it", { [CART]: source(100, { 10: FIX }) });
  assertEquals((await call("refresh_plan")).totals.stale, 2);
  assertEquals((await call("list_remarks")).remarks.map(({ id, state }) => [id, state]), [[stage.keyOf(own), "stale"]]);
  assertEquals((await call("read_code", { path: CART, start: 10, end: 10 })).untrusted_code, `10 ${FIX}`);
});

test("a request in a review's body is read by itself, and its proof is weighed against its own lines", async (t) => {
  const stage = await openSandbox(t);
  stage.pr.review(stage.sandbox.bot("coderabbitai"), {
    body: [
      "<details>\n<summary>🧹 Nitpick comments (2)</summary><blockquote>\n",
      `<details>\n<summary>${CART} (2)</summary><blockquote>\n`,
      "`10-12`: **Remove the unused value.**\n\nNothing reads it.\n\n---\n",
      "`70-70`: **Rename this value.**\n\nIts name says nothing.\n",
      "</blockquote></details>\n\n</blockquote></details>",
    ].join("\n"),
  });
  stage.pr.push({ [CART]: source(100, { 11: "" }) });
  await stage.plan();
  const { call } = await inProcess(t, stage, PLAN);
  const [{ id }] = (await call("list_remarks")).remarks;
  const { remarks: [{ comments: [{ untrusted_text }] }] } = await call("get_remarks", { ids: [id] });
  assert(untrusted_text.includes("Nothing reads it") && !untrusted_text.includes("Rename"), untrusted_text);
  const proposals = [{ id, verdict: "fixed", reason: "It is removed.", gone: [`${CART}:11`] }];
  const { results: [{ code, doubts }] } = await call("propose", { proposals });
  assertEquals([code, doubts], ["proposed", undefined]);
});
