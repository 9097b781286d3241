import { mkdtemp, readFile, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ForgeName } from "../../app/init.ts";
import { readPlanFile } from "../../app/plan-file.ts";
import { shortSha } from "../../core/model/place.ts";
import type { Clock } from "../../lib/clock.ts";
import { EXIT } from "../../lib/errors.ts";
import { type DemoForge, type DemoThread, FORGES, type Sandbox } from "../demo/forges.ts";
import { commitFix, setScene } from "../demo/scene.ts";
import { serve } from "../demo/serve.ts";
import type { Host } from "../host.ts";
import type { CommandContext } from "../output.ts";
import { counted, indent } from "../render/words.ts";

type RunCli = (argv: readonly string[], host: Host) => Promise<number>;

interface DemoFlags {
  forge?: ForgeName;
  serve?: string;
}

export async function demoCommand(flags: DemoFlags, context: CommandContext, runCli: RunCli): Promise<number> {
  const forge = FORGES[flags.forge ?? "github"];
  if (flags.serve !== undefined) return await serve(flags.serve, forge, context);
  // Git reports real paths. From a folder that is reached through a link, every path to them would be a long one.
  const dir = await realpath(await mkdtemp(join(tmpdir(), "threadplan-demo-")));
  const clock = skippingClock();
  const sandbox = await forge.start({ clock });
  try {
    await play(sandbox, forge, dir, { ...context, host: { ...context.host, clock } }, runCli);
    return EXIT.done;
  } finally {
    await sandbox.close();
    await rm(dir, { recursive: true, force: true });
  }
}

/** Pacing and waiting for bots take no real time. */
function skippingClock(): Clock {
  let time = Date.now();
  return { now: (): number => time, sleep: (ms: number): Promise<void> => Promise.resolve(void (time += ms)) };
}

async function play(
  sandbox: Sandbox,
  forge: DemoForge,
  home: string,
  { host, out }: CommandContext,
  runCli: RunCli,
): Promise<void> {
  const { pr, repo, author, reviewer, coderabbit, threads } = setScene(sandbox, forge);
  const plan = forge.planFile;
  const dir = join(home, "shop");
  await repo.clone(dir, "coupons");
  // The commands see none of the person's own tokens, configuration or journals.
  const env = {
    PATH: host.env.PATH,
    HOME: home,
    [forge.hostVariable]: sandbox.host,
    [forge.tokenVariable]: sandbox.token(author),
  };
  const inner: Host = { ...host, env, cwd: dir, stderr: host.stdout, prompt: undefined, showStatus: undefined };
  const say = (heading: string): void => out.result(`\n== ${heading}`);
  const run = async (argv: string[], expected: number = EXIT.done): Promise<void> => {
    out.result(`\n$ threadplan ${argv.map((word) => /\s/.test(word) ? `"${word}"` : word).join(" ")}`);
    const code = await runCli(argv, inner);
    if (code !== expected) throw new Error(`the demo's ${argv[0]} ended with exit code ${code}, not ${expected}`);
    if (code !== EXIT.done) out.result(`(exit code ${code})`);
  };

  out.result(`This runs the real commands against a simulated ${forge.name} on this machine. Nothing leaves it.`);
  say("1. Plan: read the whole review, and write nothing remote");
  await run(["plan", pr.url]);
  const { snapshot } = (await readPlanFile(plan, dir)).plan;
  const key = (thread: DemoThread): string => snapshot.find(({ id }) => id === thread.id)!.entry;

  say("2. Decide: a rule saw one suggestion applied; the rest is yours, and closing takes evidence");
  await run(["decide", plan, key(threads.discount), "fixed", "--cite", "src/cart.ts:11"]);
  const seeded = "`reduce` starts from 0 here, so an empty cart gives a total of 0.";
  await run(["decide", plan, key(threads.emptyCart), "incorrect", "--cite", "src/cart.ts:9", "--reply", seeded]);
  await run(["decide", plan, key(threads.expiry), "incorrect", "--attest", "Dates compare as instants, in any zone."]);
  await run(["decide", plan, key(threads.stacking), "answered", "--reply", "No: an order takes one coupon."]);

  say(`3. Review: this is one entry of ${plan}, the file that you read, edit and commit`);
  out.result(`\n${indent(entryIn(await readFile(join(dir, plan), "utf8"), key(threads.expiry)), "  ")}`);

  say("4. Meanwhile a reviewer objects in one of the threads that the plan would close");
  const objection = "The bot has a point: `expires` is parsed from a date with no zone.";
  threads.expiry.reply(reviewer, objection);
  out.result(`\n${reviewer.login}, in ${key(threads.expiry)}: ${objection}`);

  say("5. Apply: publish exactly the plan, and hold what has changed");
  const notified = sandbox.notifications;
  await run(["apply", plan, "--yes"], EXIT.incomplete);
  out.result(`\nOn the ${forge.noun}, after ${counted(sandbox.notifications - notified, "notification")}:`);
  for (const thread of Object.values(threads)) {
    const replies = thread.comments.filter((comment) => comment.author === author).length;
    out.result(
      `  ${key(thread).padEnd(14)}${(thread.isResolved ? "resolved" : "open").padEnd(10)}${
        counted(replies, "reply", "replies")
      } of ours`,
    );
  }

  say("6. Apply again: nothing is posted twice");
  const writes = sandbox.writes.length;
  await run(["apply", plan, "--yes"], EXIT.incomplete);
  out.result(`\nThe forge received ${counted(sandbox.writes.length - writes, "write")}.`);

  say("7. The objection is right. Fix it locally, and let the plan carry the push");
  await commitFix({ cwd: dir, env });
  const { wakings } = sandbox.reviewer(coderabbit, {
    on: [forge.pushEvent],
    act: (pull) => void pull.check("CodeRabbit", { app: coderabbit.login }),
  });
  await run(["plan", plan, "--with-push"]);
  await run(["decide", plan, key(threads.expiry), "fixed", "--cite", "src/coupons.ts:8"]);

  say("8. CodeRabbit reviews every push, which forces the order: the reply first, then the push");
  await run(["apply", plan, "--yes", "--allow-push"]);
  for (const { tip, comments } of wakings) {
    const replies = comments.filter((body) => body.includes("<!-- threadplan:")).length;
    out.result(
      `\nCodeRabbit woke at ${shortSha(tip ?? "")}, and could see ${counted(replies, "reply", "replies")} of ours.`,
    );
  }
  await run(["verify", plan, "--interval", "30"]);
  out.result(`\nOn a ${forge.noun} of your own, ${forge.signIn}, check out its branch, and run: threadplan round`);
}

/** An entry's lines, as they stand in the plan's text. */
function entryIn(yaml: string, key: string): string {
  return new RegExp(`^( *)- key: ${key}\\n(?:\\1 .*\\n|\\n)*`, "m").exec(yaml)![0].trimEnd();
}
