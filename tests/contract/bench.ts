// What the tests that drive `plan --findings` through the command line have in common.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { assertEquals } from "@std/assert";
import type { Thread } from "../../src/sandbox/mod.ts";
import { type Stage } from "../support/stage.ts";
import { driverOf } from "./forges.ts";

/** From now on the commands run as CI's bot, not as the author. */
export function actAsBot({ sandbox, repo, forge, useToken }: Stage) {
  const bot = sandbox.bot(driverOf({ forge }).ciBot);
  repo.grant(bot, "write");
  useToken(sandbox.token(bot));
  return bot;
}

/** As on a new CI runner: no plan and no journal. */
export function forgetEverything(stage: Stage) {
  stage.loseJournal();
  rmSync(join(stage.dir, "plans"), { recursive: true, force: true });
}

export async function publishFindings(stage: Stage, ...reports: string[]) {
  await stage.plan(...reports.flatMap((file) => ["--findings", file]));
  const { code, stdout, stderr } = await stage.apply();
  assertEquals(code, 0, stdout + stderr);
}

/** The first word of each reply and the thread's state, such as "Done Resolved, resolved". */
export function storyOf({ comments, isResolved }: Thread) {
  const words = comments.slice(1).map(({ body }) => body.replace(/<!--.*?-->/gs, "").match(/\w+/)![0]);
  return `${words.join(" ") || "silent"}, ${isResolved ? "resolved" : "open"}`;
}
