import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { assert, assertEquals } from "@std/assert";
import { crashMatrix, killApply, openScenario } from "../support/crash.ts";
import { ourReplies, PLAN } from "../support/stage.ts";
import { applies, everyWrite, fixedThreads, once, sends, states, stepOf, SUBMIT } from "./setup.ts";

crashMatrix(everyWrite);

test("a process killed with SIGKILL right after its submit leaves a lock that does not block the rerun", async (t) => {
  const { stage, scene } = await openScenario(t, everyWrite);
  const root = fileURLToPath(new URL("../..", import.meta.url));
  const runtime = "Deno" in globalThis ? ["run", "-A"] : ["--import", "tsx"];
  const argv = [...runtime, "src/cli.ts", "apply", join(stage.dir, PLAN), "--yes", "--pace", "0"];
  const child = spawn(process.execPath, argv, { cwd: root, env: stage.env, stdio: "ignore" });
  const ended = new Promise((resolve) => child.on("exit", (_code, signal) => resolve(signal)));
  once(stage, "after", SUBMIT, () => child.kill("SIGKILL") && ended);
  assertEquals(await ended, "SIGKILL");
  assert(readdirSync(stage.env.XDG_STATE_HOME!, { recursive: true }).some((name) => name.includes("lock.")));
  await applies(stage, 0);
  everyWrite.assertPublished(stage, scene);
});

test("a published reply that a lagging read still shows as a draft is never deleted", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  await killApply(stage, 2, "after", () => {
    threads[0].reply(stage.reviewer, "Not so fast.");
    stage.sandbox.faults.lag = { ms: 8000 };
  });
  await applies(stage, 5);
  assertEquals(states(threads), ["1 open", "1 resolved"]);
  assertEquals(stage.pr.draftOf(stage.author), undefined);
});

test("a thread closed unread by a killed run is reopened even though the plan has gone stale", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  await killApply(stage, 4, "after", () => threads[0].reply(stage.reviewer, "Not so fast."));
  stage.pr.push({ "other.ts": "1\n" });
  assertEquals((await applies(stage, 5)).report.error.code, "stale");
  assertEquals(states(threads), ["1 open", "1 resolved"]);
});

test("a submit left in doubt by a kill needs no --resume once its draft was discarded", async (t) => {
  const { stage, threads } = await fixedThreads(t);
  await killApply(stage, 2, "before", () => threads[0].reply(stage.reviewer, "Not so fast."));
  await applies(stage, 5);
  await stage.plan();
  await stage.decide(threads[0], "keep");
  await applies(stage, 0);
  assertEquals(states(threads), ["1 resolved", "1 resolved"]);
});

test("promise 4: a general comment that outlasts --settle is not sent again, and is found when it lands", async (t) => {
  const { stage, scene } = await openScenario(t, everyWrite);
  stage.sandbox.faults.add({ kind: "late", ms: 3_600_000 }, { when: sends("addComment") });
  await applies(stage, 5);
  assertEquals(stepOf((await applies(stage, 5)).report, "comment").status, "unknown");
  await stage.sandbox.settle();
  await applies(stage, 0);
  everyWrite.assertPublished(stage, scene);
});

test("promise 4: killed after the submit and rerun with no state, there is one reply, and the resolve waits", async (t) => {
  const { stage, threads } = await fixedThreads(t, 1);
  await killApply(stage, 2, "after");
  stage.loseJournal();
  assert(stepOf((await applies(stage, 5)).report, "resolve").reason?.includes("--resume"));
  assertEquals([ourReplies(threads[0]).length, threads[0].isResolved], [1, false]);
  await applies(stage, 0, "--resume");
  assertEquals(states(threads), ["1 resolved"]);
});
