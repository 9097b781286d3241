import { appendFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { assertEquals, assertStringIncludes } from "@std/assert";
import { ROOT, start, THIS_RUNTIME } from "../support/process.ts";
import { contract } from "./forges.ts";
import { applies, fixedThreads, states, stepOf } from "./setup.ts";
import { once, requested } from "./writes.ts";

contract("Ctrl-C says what is already public and what to run next, and that finishes the work", async (t) => {
  const { stage, threads } = await fixedThreads(t, 2);
  const plan = join(stage.dir, stage.planPath);
  const argv = [...THIS_RUNTIME, "apply", plan, "--yes", "--pace", "0", "--allow-merge"];
  const child = start(argv, { cwd: ROOT, env: stage.env });
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => printed += chunk);
  const ended = new Promise((resolve) => child.on("close", resolve));
  once(stage, "after", "react", () => process.kill(child.pid, "SIGINT") && ended);

  assertEquals(await ended, 5, printed);
  for (
    const line of [
      "Error: The run was interrupted",
      "Already public: 2 replies",
      "Sent, and possibly public: ",
      `Next: run \`threadplan apply ${plan} --allow-merge --pace 0\` again`,
    ]
  ) assertStringIncludes(printed, line);
  assertStringIncludes(/^Not sent: .*/m.exec(printed)[0], "2 resolves");
  await applies(stage, 0);
  assertEquals(states(threads), ["1 resolved", "1 resolved"]);
});

contract("an approval does not count if the plan changed while the prompt was open", async (t) => {
  const { stage } = await fixedThreads(t, 1);
  const prompt = () => {
    appendFileSync(join(stage.dir, stage.planPath), "# On second thoughts\n");
    return Promise.resolve("y");
  };
  const { code, stderr } = await stage.run(["apply", stage.planPath], { prompt });
  assertEquals([code, requested(stage)], [3, []]);
  assertStringIncludes(stderr, "changed while you were being asked");
});

contract("a held step has a code, and the advice follows the code and not the words of the reason", async (t) => {
  const { stage, threads: [thread] } = await fixedThreads(t, 1);
  thread.reply(stage.sandbox.user("try--resume"), "Not so fast.");
  const { report } = await applies(stage, 5);
  assertStringIncludes(stepOf(report, "resolve").reason, "--resume");
  assertEquals([stepOf(report, "resolve").code, report.remedy], ["changed", "plan"]);
  assertStringIncludes((await stage.run(["apply", stage.planPath, "--yes"])).stdout, "Next: run `threadplan plan");
});

contract("a late resolve in our own name is reported if the plan now leaves that thread open", async (t) => {
  const { stage, threads: [thread] } = await fixedThreads(t, 1);
  await stage.decide(thread, "uncertain", "--reply", "Let me look again.");
  await applies(stage, 0);
  thread.resolve(stage.author);
  const { report } = await stage.apply();
  assertEquals(report.notices, [
    `${stage.keyOf(thread)}: your account resolved this thread, which the plan leaves open`,
  ]);
});
