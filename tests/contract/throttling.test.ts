import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { openWithDecidedPlan } from "../support/crash.ts";
import { contract, contractCase, FORGES } from "./forges.ts";
import { applies, everyWrite, fixedThreads, states, throttle } from "./setup.ts";
import { once, OPEN, PUBLISH, sends, STAGE } from "./writes.ts";

for (const forge of FORGES) {
  const { name, throttleShapes } = forge;
  const writes = everyWrite.writes(forge);
  const words = [...new Set(writes)];

  for (const shape of throttleShapes) {
    contractCase(`${shape} at every kind of write is waited out, with a guard after the wait`, { name }, async (t) => {
      const { stage, scene } = await openWithDecidedPlan(t, everyWrite);
      const { faults, requests } = stage.sandbox;
      for (const word of words) faults.add({ kind: "throttle", shape, seconds: 45 }, { when: sends(word) });
      assertStringIncludes((await applies(stage, 0)).stderr, " s left): the forge is limiting writes");
      everyWrite.assertPublished(stage, scene);
      for (const word of words) {
        const [throttled, ...again] = requests.filter(sends(word));
        const next = requests[throttled.index + 1];
        const needed = writes.filter((one) => one === word).length;
        assertEquals([again.length, next.isWrite, next.at - throttled.at >= 45_000], [needed, false, true], word);
      }
    });
  }

  for (const word of words) {
    contractCase(`a wait that is too long at ${word} is a stop that a plain rerun finishes`, { name }, async (t) => {
      const { stage, scene } = await openWithDecidedPlan(t, everyWrite);
      throttle(stage, word, 3600);
      const { report } = await applies(stage, [OPEN, STAGE, PUBLISH].includes(word) ? 1 : 5);
      assertStringIncludes(report.error.next, "60 min");
      await applies(stage, 0);
      everyWrite.assertPublished(stage, scene);
    });
  }
}

contract("throttling that never ends is given up on", async (t) => {
  const { stage } = await fixedThreads(t);
  throttle(stage, PUBLISH, undefined, Infinity);
  assertEquals((await applies(stage, 1)).report.error.code, "throttled");
});

contract("promise 5: a comment that arrives during a throttle wait keeps its thread open", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  throttle(stage, "resolve", 30);
  once(stage, "after", "resolve", () => threads[0].reply(stage.reviewer, "Not so fast."));
  await applies(stage, 5);
  assertEquals(states(threads), ["1 open", "1 resolved"]);
});

for (const [flags, pause] of [[[], 1000], [["--pace", "2500"], 2500], [["--pace", "0"], 0]] as const) {
  contractCase(`write requests are ${pause} ms apart on the virtual clock, with flags [${flags}]`, async (t) => {
    const { stage } = await openWithDecidedPlan(t, everyWrite);
    await applies(stage, 0, ...flags);
    const times = stage.sandbox.writes.map((write) => write.at);
    assert(times.length > 1 && times.slice(1).every((time, index) => time - times[index] === pause));
  });
}
