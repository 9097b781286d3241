import { copyFileSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { assertEquals, assertStringIncludes } from "@std/assert";
import decidedSchema from "../../schemas/decided.schema.json" with { type: "json" };
import proposedSchema from "../../schemas/proposed.schema.json" with { type: "json" };
import reportSchema from "../../schemas/report.schema.json" with { type: "json" };
import verificationSchema from "../../schemas/verification.schema.json" with { type: "json" };
import { findCurrentPlan } from "../../src/app/current-plan.ts";
import { validate } from "../../src/lib/documents/validate.ts";
import { apply, check, decide } from "../../src/mod.ts";
import { contract } from "../contract/forges.ts";
import { PLAN, source } from "../support/stage.ts";
import { openWithClone } from "./fix/setup.ts";

async function openPlanned(t: TestContext, ...flags: string[]) {
  const stage = await openWithClone(t);
  const thread = stage.thread(2);
  assertEquals((await stage.run(["plan", stage.pr.url, ...flags])).code, 0);
  const find = (cwd = stage.dir) => findCurrentPlan({ cwd, env: stage.env });
  return { ...stage, thread, find };
}

test("commands find the branch's plan offline, from a subfolder, and decide takes every form", async (t) => {
  const { run, dir, thread, entry, sandbox, find } = await openPlanned(t);
  const cwd = join(dir, "src");
  assertEquals(await find(cwd), `../${PLAN}`);
  const requests = sandbox.requests.length;
  for (const command of ["show", "check", "diff"]) assertEquals((await run([command], { cwd })).code, 0);
  assertEquals(sandbox.requests.length, requests);

  const { key, by } = entry(thread);
  copyFileSync(join(dir, PLAN), join(dir, "copy"));
  const forms = [[key, "confirmed"], ["--by", by, "confirmed"], [PLAN, key, "confirmed"], [
    PLAN,
    "--by",
    by,
    "confirmed",
  ]];
  for (const form of forms) {
    const { code, stderr } = await run(["decide", ...form]);
    assertEquals([code, entry(thread).actions[0]!.verdict], [0, "confirmed"], stderr);
    await run(["undo"]);
  }
  assertStringIncludes((await run(["decide", "accept"])).stderr, `${PLAN} has no proposed entry`);
  assertStringIncludes((await run(["decide", "copy", "accept"])).stderr, "copy has no proposed entry");
});

contract(
  "the plan follows its branch through another name, a detached head and an amend, but no further",
  async (t) => {
    const { git, pr, find, run, planPath } = await openPlanned(t);
    await git("checkout", "-b", "mine", "--track", `origin/${pr.branch}`);
    assertEquals(await find(), planPath);
    // Once it is pushed under its own name, it is a branch stacked on the other.
    await git("update-ref", "refs/remotes/origin/mine", "HEAD");
    assertEquals(await find(), undefined);
    await git("checkout", "--detach");
    assertEquals(await find(), planPath);
    await git("checkout", pr.branch);
    await git("commit", "--amend", "-m", "Reword");
    assertEquals(await find(), planPath);
    await git("checkout", "main");
    const { code, stderr } = await run(["apply", "--yes"]);
    assertEquals(code, 1);
    assertStringIncludes(stderr, "No plan was named, and the branch main has none");
  },
);

contract(
  "a fork's plan and a merged plan with the branch's name are passed over, and two plans are listed",
  async (t) => {
    const { dir, text, pr, find, run, git, commit, planPath } = await openPlanned(t);
    const forks = text().replaceAll(pr.head, "ab".repeat(20)).replace(
      /head_repository_id: .*/,
      "head_repository_id: R_9",
    );
    writeFileSync(join(dir, "plans/pr-7.yaml"), forks.replaceAll(pr.url, pr.url.replace(/\d+$/, "7")));
    assertEquals(await find(), planPath);

    mkdirSync(join(dir, "reviews"));
    writeFileSync(join(dir, "reviews/old.yaml"), text());
    const { stderr } = await run(["show"]);
    assertStringIncludes(stderr, "has 2 plans");
    assertStringIncludes(stderr, "reviews/old.yaml");

    await git("checkout", "main");
    await git("update-ref", "refs/remotes/origin/main", await commit("Squash", { "reviews/old.yaml": undefined }));
    assertEquals(await find(), undefined);
    await git("checkout", pr.branch);
    await git("checkout", "main", "--", "reviews");
    assertEquals(await find(), planPath);
  },
);

test("a plan is found outside the clone, and its faulty hand edit is reported", async (t) => {
  const { run, home, pr, dir, env } = await openWithClone(t);
  const out = join(home, "review.yaml");
  await run(["plan", pr.url, "--out", out]);
  assertEquals(await findCurrentPlan({ cwd: dir, env }), out);
  writeFileSync(out, readFileSync(out, "utf8").replace("ledger:", "ledger: [ {"));
  assertStringIncludes((await run(["check"])).stderr, "review.yaml");
});

test("an id may be a unique prefix, an ambiguous one lists the candidates, and an exact one wins", async (t) => {
  const { run, thread, plan, entry, edit, keyOf } = await openWithClone(t);
  const [first, second] = [thread(2), thread(20)];
  await plan();
  const [one, two] = [keyOf(first), keyOf(second)];
  edit((text) => text.replaceAll(one, "cart-ab12").replaceAll(two, "cart-ab123"));
  const verdicts = () => [first, second].map((subject) => entry(subject).actions[0]!.verdict);

  const { code, stderr } = await run(["decide", "cart-a", "confirmed"]);
  assertEquals([code, verdicts()], [1, ["undecided", "undecided"]]);
  for (const line of ["cart-ab12: Line 2 looks", "cart-ab123: Line 20 looks"]) assertStringIncludes(stderr, line);
  await run(["decide", "cart-ab12", "confirmed", "--only"]);
  assertEquals(verdicts(), ["confirmed", "undecided"]);
  edit((text) => text.replaceAll("cart-ab123", "tax-1234"));
  await run(["decide", "TA.1", "uncertain"]);
  assertEquals(verdicts(), ["confirmed", "uncertain"]);
});

test("a cited path may start at the current folder, and the root's reading wins with a warning", async (t) => {
  const files = { "src/cart.ts": source(100), "src/README.md": "inner\n" };
  const { run, thread, plan, entry, dir, keyOf } = await openWithClone(t, { files });
  const remark = thread(2);
  await plan();
  const cite = async (place: string) => {
    const { code, stderr } = await run(["decide", keyOf(remark), "incorrect", "--cite", place], {
      cwd: join(dir, "src"),
    });
    assertEquals(code, 0, stderr);
    return [entry(remark).actions[0]!.evidence![0]!.at, stderr.includes("If you meant src/README.md")];
  };
  assertEquals(await cite("cart.ts:2"), ["src/cart.ts:2", false]);
  assertEquals(await cite("src/cart.ts:3-4"), ["src/cart.ts:3-4", false]);
  assertEquals(await cite("README.md:1"), ["README.md:1", true]);
  assertEquals(await cite("./README.md:1"), ["src/README.md:1", false]);
  assertEquals(await cite("../README.md:1"), ["README.md:1", false]);
  assertEquals(await cite(join(realpathSync(dir), "src/cart.ts:5")), ["src/cart.ts:5", false]);
});

test("the library finds the branch's plan too", async (t) => {
  const { dir, env, thread, entry } = await openPlanned(t);
  const options = { cwd: dir, env };
  assertEquals((await check(undefined, options)).file, PLAN);
  await decide(undefined, [{ id: "cart", verdict: "confirmed" }], options);
  assertEquals(entry(thread).actions[0]!.verdict, "confirmed");
  assertEquals((await apply(undefined, { ...options, dryRun: true })).exit_code, 0);
});

contract("a CI job on a detached head finds the plan of the request that it runs for", async (t, forge) => {
  const stage = await openPlanned(t);
  const { dir, env, git, pr, planPath } = stage;
  await git("checkout", "--detach");
  const findFor = (number) => findCurrentPlan({ cwd: dir, env: { ...env, ...forge.ciRequestEnv(stage, number) } });
  assertEquals([await findFor(pr.number), await findFor(pr.number + 1)], [planPath, undefined]);
});

test("the comment that accepts a refusal may be named by the start of its id", async (t) => {
  const { run, thread, reviewer, plan, entry, keyOf, edit } = await openWithClone(t);
  const remark = thread(2, reviewer);
  const agreement = remark.reply(reviewer, "Fine to leave as it is.");
  await plan();
  // The sandbox's ids differ only in their last digits.
  edit((text) => text.replaceAll(agreement.id, "agreed-1234"));
  const { code, stderr } = await run(["decide", keyOf(remark), "declined", "--accepted", "agreed"]);
  assertEquals([code, entry(remark).actions[0]!.accepted?.comment], [0, String(agreement.databaseId)], stderr);
});

test("a command that prints its failures as JSON also does so when it finds no plan", async (t) => {
  const { run } = await openWithClone(t);
  const commands = [
    [["decide", "cart-3fa9", "confirmed"], decidedSchema],
    [["propose", "--from", "-"], proposedSchema],
    [["apply", "--yes"], reportSchema],
    [["verify"], verificationSchema],
  ] as const;
  for (const [words, schema] of commands) {
    const { code, stdout, stderr } = await run([...words, "--json"]);
    const result = JSON.parse(stdout);
    assertEquals([code, result.error.code, validate(result, schema).problems], [1, "usage", []]);
    for (const text of [result.error.problem, stderr]) assertStringIncludes(text, "No plan was named");
    assertEquals((await run([...words])).stdout, "");
  }
});

test("an agent's cited path may start at the current folder, but not lead out of the clone", async (t) => {
  const { run, dir, thread, entry } = await openPlanned(t);
  const cwd = join(dir, "src");
  const [id, verdict, reason] = [thread.id, "incorrect", "It is a number."];
  const proposing = (place: string) =>
    run(["propose", "--from", "-"], { cwd, stdin: JSON.stringify([{ id, verdict, reason, cite: [place] }]) });
  const deciding = (place: string) =>
    run(["decide", id, verdict, "--cite", place, "--decided-by", "agent", "--reason", reason], { cwd });
  for (const citing of [proposing, deciding]) {
    assertEquals((await citing("../../cart.ts:2")).code, 1);
    for (const place of ["cart.ts:2", "../src/cart.ts:2", "src/cart.ts:2"]) {
      const { code, stdout, stderr } = await citing(place);
      assertEquals(code, 0, stdout + stderr);
      assertStringIncludes(JSON.stringify(entry(thread).actions[0]), '"at":"src/cart.ts:2"');
    }
  }
});
