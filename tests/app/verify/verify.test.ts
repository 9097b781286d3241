import { test } from "node:test";
import { progressAsLines } from "../../../src/cli/render/progress.ts";
import { assert, assertEquals } from "@std/assert";
import { Ajv2020 } from "ajv/dist/2020.js";
import schema from "../../../schemas/verification.schema.json" with { type: "json" };
import { openSession } from "../../../src/app/session/session.ts";
import { breachesOf } from "../../../src/app/verify/checks.ts";
import { examine } from "../../../src/app/verify/examine.ts";
import { takeLook } from "../../../src/app/verify/look.ts";
import { awaitQuiet } from "../../../src/app/verify/quiet.ts";
import { metadataItems } from "../../../src/core/triage/ledger/metadata.ts";
import { parsePullUrl } from "../../../src/forge/address.ts";
import { connect } from "../../../src/forge/connect.ts";
import { applies, fixedThreads } from "../../contract/setup.ts";
import { openSandbox, PLAN } from "../../support/stage.ts";

const REVIEW = ".github/workflows/review.yml";
const PUSH = { do: "push", trigger: "triggering" };
const isVerification = new Ajv2020({ strict: false }).compile(schema);
const onPush = (trigger) => ({ name: "Cursor Bugbot", bot: "bugbot", effect: "review", writes: ["push"], trigger });

/** A round whose steps and inventory are given. A push among them has already happened. */
async function round(t, steps = [], automations = []) {
  const stage = await openSandbox(t);
  const thread = stage.thread(1, stage.reviewer);
  const planned = await stage.plan();
  if (steps.includes(PUSH)) stage.pr.push({ "fix.ts": "fix\n" });
  const target = { ...planned.target, final_sha: stage.pr.head };
  const plan = { ...planned, target, steps, triggers: { ...planned.triggers, automations } };
  const progress = [];
  const runtime = {
    env: stage.env,
    cwd: stage.dir,
    clock: stage.clock,
    progress: progressAsLines((line) => progress.push(line)),
  };
  const session = openSession(runtime, () => connect(parsePullUrl(target.url), runtime));
  async function verify(code, options = {}) {
    const result = await examine(session, plan, options, runtime);
    assertEquals(result.exit_code, code, JSON.stringify(result));
    assertEquals(stage.sandbox.writes, []);
    return result;
  }
  const gate = () => awaitQuiet(session, plan, { timeoutMs: 180_000, woken: steps }, runtime);
  return { ...stage, thread, plan, session, progress, verify, gate, bugbot: stage.sandbox.bot("cursor") };
}

test("verify names the steps that are missing, and is clean once they are applied", async (t) => {
  const { stage } = await fixedThreads(t, 1);
  const before = await stage.run(["verify", PLAN, "--json"]);
  const result = JSON.parse(before.stdout);
  assert(isVerification(result), JSON.stringify(isVerification.errors));
  assertEquals([before.code, ...result.missing.map((step) => step.do)], [5, "reply", "submit", "react", "resolve"]);
  await applies(stage, 0);
  const after = await stage.ok("verify", PLAN);
  assert(after.stdout.startsWith("Verified at") && after.stderr.includes("Waiting"));
  stage.thread(9);
  const late = await stage.run(["verify", PLAN]);
  assert(
    late.code === 3 &&
      /Feedback: new thread at .*\n +\S+: .+\n +http.*\nNext: run `threadplan plan/.test(late.stdout),
    late.stdout,
  );
});

test("a bot's review that asks for nothing is no news, but one that asks and a person's words are", async (t) => {
  const { sandbox, pr, reviewer, verify } = await round(t);
  const bot = sandbox.bot("coderabbitai");
  pr.review(bot, { body: "**Actionable comments posted: 0**" });
  await verify(0);
  pr.review(bot, { body: "Please add a test for the empty cart." });
  pr.comment(reviewer, "LGTM");
  assertEquals((await verify(3)).feedback.length, 2);
});

test("verify explains a plan that is not there", async (t) => {
  const { code, stdout, stderr } = await (await openSandbox(t)).run(["verify", PLAN, "--json"]);
  assert(code === 1 && stderr.includes("There is no plan") && isVerification(JSON.parse(stdout)));
});

test("a bot that was certainly woken is awaited past the queue time, and its findings are reported", async (t) => {
  const { sandbox, pr, bugbot, verify } = await round(t, [PUSH], [onPush("triggering")]);
  sandbox.schedule(100_000, () => pr.thread(bugbot, { path: "src/cart.ts", line: 5, body: "Off by one." }));
  const { settled, feedback } = await verify(3);
  assert(settled && feedback.length === 1 && feedback[0].startsWith("new thread by cursor"));
});

test("silence fails the run only for a bot that was certainly woken", async (t) => {
  const certain = await (await round(t, [PUSH], [onPush("triggering")])).verify(5);
  assert(certain.pending[0].startsWith("Cursor Bugbot has shown nothing"));
  const possible = await (await round(t, [PUSH], [onPush("unknown")])).verify(0);
  assert(possible.notices[0].includes("may have been woken"));
});

test("a bot that may have been woken is heard within the queue time", async (t) => {
  const { sandbox, pr, verify } = await round(t, [PUSH], [onPush("unknown")]);
  const annotations = [{ path: "src/cart.ts", line: 5, message: "Off by one." }];
  sandbox.schedule(50_000, () => pr.check("Cursor Bugbot", { app: "cursor", annotations }));
  assert((await verify(3)).feedback[0].startsWith("new output by cursor"));
});

test("a review that keeps changing does not move the deadline", async (t) => {
  const { sandbox, pr, verify } = await round(t);
  sandbox.before(() => void pr.check("poll"));
  assertEquals((await verify(5, { timeoutMs: 45_000 })).pending, ["the review is still changing"]);
});

test("a failure is superseded only by a later attempt of the same check that really ran", async (t) => {
  const { sandbox, pr, plan, verify } = await round(t, [PUSH]);
  pr.check("old", { conclusion: "failure", sha: plan.target.head_sha });
  const flaky = pr.check("flaky", { conclusion: "failure", workflow: "a.yml" });
  const retry = pr.check("flaky", { conclusion: null, suite: flaky.suite });
  sandbox.schedule(40_000, () => retry.complete());
  pr.check("test", { conclusion: "failure", workflow: "a.yml" });
  pr.check("test", { conclusion: "skipped", workflow: "a.yml" });
  pr.check("test", { workflow: "b.yml" });
  const { failed, settled } = await verify(5);
  assertEquals([settled, failed.map(({ name }) => name)], [true, ["test"]]);
});

test("a head that moved ends the watch, and a push that never happened is missing", async (t) => {
  const moved = await round(t, [PUSH], [onPush("triggering")]);
  moved.pr.push({ "other.ts": "other\n" });
  assert((await moved.verify(3)).moved.startsWith("the head moved"));
  assertEquals(moved.progress, []);
  const unsent = await round(t, [{ ...PUSH }], [onPush("triggering")]);
  unsent.plan.target.final_sha = "f".repeat(40);
  const { missing, pending } = await unsent.verify(5);
  assertEquals([missing.map((step) => step.do), pending], [["push"], []]);
});

test("checks that the token cannot read are not called clean", async (t) => {
  const { sandbox, env, author, verify } = await round(t);
  env.GH_ENTERPRISE_TOKEN = sandbox.token(author, { checks: "none" });
  assertEquals((await verify(5)).unreadable.length, 1);
});

test("our own command is no feedback, and the bot that it calls is awaited", async (t) => {
  const { sandbox, pr, author, verify } = await round(t, [{ do: "command", bot: "bugbot" }]);
  assertEquals((await verify(5)).missing.length, 1);
  pr.comment(author, "bugbot run");
  sandbox.schedule(120_000, () => pr.check("Cursor Bugbot", { app: "cursor" }));
  assertEquals((await verify(0)).notices, []);
});

test("a review that a quiet push started is a breach", async (t) => {
  const { pr, verify } = await round(t, [PUSH], [onPush("non-triggering")]);
  pr.check("Cursor Bugbot", { app: "cursor" });
  assert((await verify(5)).breaches[0].includes("started Cursor Bugbot"));
});

test("a review workflow that ran on our quiet submit is a breach, unless it was skipped or not ours", async (t) => {
  const row = { name: REVIEW, effect: "review", writes: ["submit"], trigger: "non-triggering" };
  const { pr, plan, session } = await round(t, [], [row]);
  pr.check("review", { workflow: REVIEW, event: "pull_request_review" });
  const look = await takeLook(session, plan);
  const count = (more) => {
    const runs = look.runs.map((run) => ({ ...run, actor: look.viewer, ...more }));
    const { certain, suspected } = breachesOf(plan, [{ do: "submit" }], { ...look, runs });
    return `${certain.length} ${suspected.length}`;
  };
  const variants = [{}, { actor: undefined }, { cutShort: "skipped" }, { actor: { login: "reviewer", bot: false } }];
  assertEquals(variants.map(count), ["1 0", "0 1", "0 0", "0 0"]);
});

test("the gate does not wait for plain CI", async (t) => {
  const { pr, gate, progress } = await round(t, [PUSH], [{ ...onPush("triggering"), effect: "ci" }]);
  pr.check("test", { conclusion: null });
  assertEquals([await gate(), progress], [{ pending: [], reviewedBy: [] }, []]);
});

test("the gate waits for a review that is under way, and names one that does not end", async (t) => {
  const { sandbox, pr, gate } = await round(t);
  const run = pr.check("Cursor Bugbot", { app: "cursor", conclusion: null });
  sandbox.schedule(250_000, () => run.complete());
  assert((await gate()).pending[0].startsWith("Cursor Bugbot is running"));
  assertEquals(await gate(), { pending: [], reviewedBy: ["bugbot"] });
});

test("neither a bot's reply nor a rate-limited success counts as its review", async (t) => {
  const { sandbox, pr, bot, bugbot, thread, gate } = await round(t);
  thread.reply(bugbot, "Understood.");
  pr.check("CodeRabbit", { app: "coderabbitai", title: "Review rate limited" });
  assertEquals((await gate()).reviewedBy, []);
  pr.thread(bot, { path: "src/cart.ts", line: 5, body: "Off by one." });
  pr.comment(sandbox.bot("greptile-apps"), `Last reviewed commit: ${pr.head}`);
  assertEquals((await gate()).reviewedBy, ["copilot", "greptile"]);
});

test("a planned title is missing until it stands, and is then no feedback", async (t) => {
  const { pr, plan, session, verify } = await round(t, [{ do: "metadata", entry: "title" }]);
  const [{ entry, observation }] = metadataItems((await takeLook(session, plan)).pull, [], { title: "Cart" }, false);
  Object.assign(plan, { ledger: [...plan.ledger, entry], snapshot: [...plan.snapshot, observation] });
  assertEquals((await verify(5)).missing.map((step) => step.entry), ["title"]);
  pr.title = "Cart";
  await verify(0);
});
