import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { apply } from "../../src/mod.ts";
import type { Stage } from "../support/stage.ts";
import { contract, driverOf } from "./forges.ts";
import { applies, fixedThreads, states } from "./setup.ts";
import { afterReplies, sends } from "./writes.ts";

const VERIFY = "--verify";
const isLeased = (stage: Stage) => !!stage.repo.git.resolve(driverOf(stage).lease.ref);

contract("apply --verify publishes and then verifies, and adds only one field to the report", async (t) => {
  const { stage, threads } = await fixedThreads(t, 1);
  const { report: { verification, ...report } } = await applies(stage, 0, VERIFY);
  assertEquals([report.outcome, verification.outcome, states(threads)], ["completed", "clean", ["1 resolved"]]);
  assertEquals(Object.keys((await applies(stage, 0)).report), Object.keys(report));
  assertMatch((await stage.ok("apply", stage.planPath, VERIFY)).stdout, /Nothing was left to write[^]*\nVerified at/);
});

contract("feedback that follows is exit 5 from a run that published, and 3 from one that did not", async (t) => {
  const { stage } = await fixedThreads(t, 1);
  afterReplies(stage, () => {
    const run = stage.pr.check("test", { conclusion: null });
    stage.sandbox.schedule(60_000, () => [stage.thread(9), run.complete()]);
  });
  const { code, stdout } = await stage.run(["apply", stage.planPath, "--yes", VERIFY]);
  assertEquals(code, 5);
  assertMatch(
    stdout,
    /Not verified: there is news in 1 conversation\.\nFeedback: new thread.*\n.+\n.+\nNext: run `threadplan plan/,
  );
  assertEquals(stdout.match(/Next:/g)!.length, 1);
  const { report } = await applies(stage, 3, VERIFY);
  assertEquals([report.outcome, report.verification.outcome], ["completed", "plan-again"]);
});

contract("a dry run, and a run that is unfinished, verify nothing", async (t) => {
  const { stage } = await fixedThreads(t, 1);
  assertEquals((await applies(stage, 0, VERIFY, "--dry-run")).report.verification, undefined);
  stage.sandbox.faults.add({ kind: "resolve-lost" }, { times: Infinity });
  const { stdout } = await stage.run(["apply", stage.planPath, "--yes", VERIFY]);
  assertMatch(stdout, /Next: .*--verify/);
  assertEquals((await applies(stage, 5, VERIFY)).report.verification, undefined);
});

contract("one lease is held and renewed until verifying has ended", async (t) => {
  const { stage } = await fixedThreads(t, 1);
  const run = stage.pr.check("test", { conclusion: null });
  const start = stage.clock.now();
  let rival;
  stage.sandbox.schedule(1_000_000, () => run.complete());
  const off = stage.sandbox.before(async () => {
    if (stage.clock.now() < start + 900_000) return;
    off();
    const env = { XDG_STATE_HOME: `${stage.dir}/another-machine` };
    rival = await stage.run(["apply", stage.planPath, "--yes", "--lease", VERIFY], { env });
  });
  assertEquals((await applies(stage, 0, VERIFY, "--lease", "--timeout", "1200")).report.verification.outcome, "clean");
  assertEquals(rival.code, 4);
  assertStringIncludes(rival.stderr, "holds the lease");
  assert(!isLeased(stage) && stage.sandbox.writes.filter(sends("lease")).length > 2);
});

contract("the wait before a review request and the verifying share one deadline", async (t) => {
  const { stage } = await fixedThreads(t, 1);
  await stage.plan("--rereview");
  const review = stage.pr.check("CodeRabbit", { app: "coderabbitai", conclusion: null });
  stage.pr.check("test", { conclusion: null });
  stage.sandbox.schedule(200_000, () => review.complete());
  const start = stage.clock.now();
  const { report } = await applies(stage, 5, VERIFY, "--timeout", "300", "--pace", "0");
  assertEquals([report.outcome, report.verification.outcome], ["completed", "incomplete"]);
  assertEquals(Math.round((stage.clock.now() - start) / 10_000), 30);
});

contract("a forge that fails while verifying leaves the report of what was published", async (t) => {
  const { stage } = await fixedThreads(t, 1);
  stage.pr.check("test", { conclusion: null });
  stage.sandbox.schedule(60_000, () => fail());
  const fail = () => stage.sandbox.faults.add({ kind: "error", at: "before", status: 502 }, { times: Infinity });
  const { report, stderr } = await applies(stage, 5, VERIFY);
  assertEquals([report.outcome, report.counts.resolved, report.error], ["completed", 1, undefined]);
  assertMatch(stderr, /State: every step of the plan is published.*\nNext: .*`threadplan verify/);
});

contract("the library verifies too", async (t) => {
  const { stage } = await fixedThreads(t, 1);
  stage.pr.check("test", { conclusion: "failure" });
  const options = { cwd: stage.dir, env: stage.env, yes: true, paceMs: 0, verify: true, timeoutMs: 0 };
  const { exit_code, verification } = await apply(stage.planPath, options);
  assertEquals([exit_code, verification!.failed.map(({ name }) => name)], [5, ["test"]]);
});
