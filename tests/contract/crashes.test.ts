import { readdirSync } from "node:fs";
import { join } from "node:path";
import { assert, assertEquals } from "@std/assert";
import { killApply, openWithDecidedPlan } from "../support/crash.ts";
import { ROOT, start, THIS_RUNTIME } from "../support/process.ts";
import { ourReplies } from "../support/stage.ts";
import { contract } from "./forges.ts";
import { applies, everyWrite, fixedThreads, states, stepOf } from "./setup.ts";
import { once, PUBLISH, sends } from "./writes.ts";

contract(
  "a process killed with SIGKILL right after a reply is public leaves a lock that does not block the rerun",
  async (t) => {
    const { stage, scene } = await openWithDecidedPlan(t, everyWrite);
    const argv = [...THIS_RUNTIME, "apply", join(stage.dir, stage.planPath), "--yes", "--pace", "0"];
    const child = start(argv, { cwd: ROOT, env: stage.env });
    const ended = new Promise((resolve) => child.on("exit", (_code, signal) => resolve(signal)));
    once(stage, "after", PUBLISH, () => child.kill("SIGKILL") && ended);
    assertEquals(await ended, "SIGKILL");
    assert(readdirSync(stage.env.XDG_STATE_HOME!, { recursive: true }).some((name) => name.includes("lock.")));
    await applies(stage, 0);
    everyWrite.assertPublished(stage, scene);
  },
);

contract("a thread closed unread by a killed run is reopened even though the plan has gone stale", async (t, forge) => {
  const { stage, threads } = await fixedThreads(t);
  await killApply(stage, sends("resolve"), "after", () => threads[0].reply(stage.reviewer, "Not so fast."));
  stage.pr.push({ "other.ts": "1\n" });
  assertEquals((await applies(stage, 5)).report.error.code, "stale");
  assertEquals(states(threads), ["1 open", forge.batchesWrites ? "1 resolved" : "1 open"]);
});

contract(
  "promise 4: a general comment that outlasts --settle is not sent again, and is found when it lands",
  async (t) => {
    const { stage, scene } = await openWithDecidedPlan(t, everyWrite);
    stage.sandbox.faults.add({ kind: "late", ms: 3_600_000 }, { when: sends("comment") });
    await applies(stage, 5);
    assertEquals(stepOf((await applies(stage, 5)).report, "comment").status, "unknown");
    await stage.sandbox.landLateWrites();
    await applies(stage, 0);
    everyWrite.assertPublished(stage, scene);
  },
);

contract(
  "promise 4: killed after the reply and rerun with no state, there is one reply, and the resolve waits",
  async (t) => {
    const { stage, threads } = await fixedThreads(t, 1);
    await killApply(stage, sends(PUBLISH), "after");
    stage.loseJournal();
    assert(stepOf((await applies(stage, 5)).report, "resolve").reason?.includes("--resume"));
    assertEquals([ourReplies(threads[0]).length, threads[0].isResolved], [1, false]);
    await applies(stage, 0, "--resume");
    assertEquals(states(threads), ["1 resolved"]);
  },
);

contract("promise 4: a reply that outlasts --settle is not doubled, and its thread waits for it", async (t) => {
  const { stage, threads } = await fixedThreads(t, 1);
  stage.sandbox.faults.add({ kind: "late", ms: 3_600_000 }, { when: sends(PUBLISH) });
  await stage.apply();
  await stage.apply();
  assert(["0 open", "1 resolved"].includes(states(threads)[0]), states(threads)[0]);
  await stage.sandbox.landLateWrites();
  await applies(stage, 0);
  assertEquals(states(threads), ["1 resolved"]);
});

contract("promise 4: while reads lag past --settle, at most one reply is risked, and a rerun finishes", async (t) => {
  const { stage, threads } = await fixedThreads(t, 3);
  stage.sandbox.faults.lag = { ms: 3_600_000 };
  await stage.apply();
  assert(threads.flatMap(ourReplies).length <= 1 && threads.every(({ isResolved }) => !isResolved));
  stage.sandbox.faults.heal();
  await applies(stage, 0);
  assertEquals(states(threads), ["1 resolved", "1 resolved", "1 resolved"]);
});
