import { test } from "node:test";
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { THROTTLE_SHAPES } from "../../src/sandbox/mod.ts";
import { openScenario } from "../support/crash.ts";
import { matrixTest } from "../support/matrix.ts";
import { applies, everyWrite, fixedThreads, once, OPEN, RESOLVE, sends, STAGE, states, SUBMIT } from "./setup.ts";

for (const shape of THROTTLE_SHAPES) {
  matrixTest(`${shape} at every kind of write is waited out, with a guard after the wait`, async (t) => {
    const { stage, scene } = await openScenario(t, everyWrite);
    const { faults, requests } = stage.sandbox;
    for (const operation of everyWrite.writes) {
      faults.add({ kind: "throttle", shape, seconds: 45 }, { when: sends(operation) });
    }
    assertStringIncludes((await applies(stage, 0)).stderr, "limiting writes; waiting");
    everyWrite.assertPublished(stage, scene);
    for (const operation of everyWrite.writes) {
      const [throttled, ...again] = requests.filter(sends(operation));
      const next = requests[throttled.index + 1];
      assertEquals([again.length, next.isWrite, next.at - throttled.at >= 45_000], [1, false, true], operation);
    }
  });
}

for (const operation of everyWrite.writes) {
  matrixTest(`a wait that is too long at ${operation} is a stop that a plain rerun finishes`, async (t) => {
    const { stage, scene } = await openScenario(t, everyWrite);
    stage.sandbox.faults.add({ kind: "throttle", shape: "secondary-403", seconds: 3600 }, { when: sends(operation) });
    const { report } = await applies(stage, [OPEN, STAGE, SUBMIT].includes(operation) ? 1 : 5);
    assertStringIncludes(report.error.next, "60 min");
    await applies(stage, 0);
    everyWrite.assertPublished(stage, scene);
  });
}

test("throttling that never ends is given up on", async (t) => {
  const { stage } = await fixedThreads(t);
  stage.sandbox.faults.add({ kind: "throttle", shape: "too-quickly" }, { when: sends(SUBMIT), times: Infinity });
  assertEquals((await applies(stage, 1)).report.error.code, "throttled");
});

test("promise 5: a comment that arrives during a throttle wait keeps its thread open", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  stage.sandbox.faults.add({ kind: "throttle", shape: "secondary-403", seconds: 30 }, { when: sends(RESOLVE) });
  once(stage, "after", RESOLVE, () => threads[0].reply(stage.reviewer, "Not so fast."));
  await applies(stage, 5);
  assertEquals(states(threads), ["1 open", "1 resolved"]);
});

test("promise 5: a half-throttled window is read back even when the head moved during the wait", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  stage.sandbox.faults.add({ kind: "fail-batch", from: 1, as: "too-quickly" }, { when: sends(RESOLVE) });
  once(stage, "before", RESOLVE, () => {
    threads[0].reply(stage.reviewer, "Not so fast.");
    stage.pr.push({ "other.ts": "1\n" });
  });
  await applies(stage, 5);
  assertEquals(states(threads), ["1 open", "1 open"]);
});

for (const [flags, pause] of [[[], 1000], [["--pace", "2500"], 2500], [["--pace", "0"], 0]] as const) {
  matrixTest(`write requests are ${pause} ms apart on the virtual clock, with flags [${flags}]`, async (t) => {
    const { stage } = await openScenario(t, everyWrite);
    await applies(stage, 0, ...flags);
    const times = stage.sandbox.writes.map((write) => write.at);
    assert(times.length > 1 && times.slice(1).every((time, index) => time - times[index] === pause));
  });
}
