// The one way in which a use case changes a plan file: under its lock, and so that the change can be taken back.
import { resolve } from "node:path";
import { sha256 } from "../core/model/hash.ts";
import { awaitFileLock } from "../journal/lock.ts";
import { keepChange } from "../journal/plan-history.ts";
import { redact } from "../lib/environment.ts";
import { realPathOf, replaceFile } from "../lib/files.ts";
import type { Runtime } from "../lib/runtime.ts";

/** Replaces the plan's text, and refuses unless the file still holds `expected`: an editor takes no lock. */
export type ReplacePlan = (text: string, expected: string | undefined) => Promise<void>;

/** Runs `work`, which reads and replaces the plan, while no other command can. All that it writes is one change. */
export async function editPlan<T>(
  name: string,
  by: "plan" | "decide" | "propose" | "fix",
  runtime: Runtime,
  work: (replace: ReplacePlan) => Promise<T>,
): Promise<T> {
  return await withPlanLock(name, runtime, async (path) => {
    let before: string | undefined;
    let after: string | undefined;
    try {
      return await work(async (text, expected) => {
        await replaceFile(resolve(runtime.cwd, name), text, expected);
        // If somebody edited the file between two writes, only what follows that edit may be taken back.
        if (expected !== after) before = expected;
        after = text;
      });
    } finally {
      // A text in which someone typed a token is not copied. A history that cannot be kept is no reason to fail.
      if (before !== undefined && after !== undefined && before !== after && redact(before, runtime.env) === before) {
        await keepChange({ path, by, before, after: sha256(after) }, runtime.env).catch(() => {});
      }
    }
  });
}

/** Runs `work` while no other command can change the plan. `path` is the plan's, with every link followed. */
export async function withPlanLock<T>(name: string, runtime: Runtime, work: (path: string) => Promise<T>): Promise<T> {
  const path = await realPathOf(resolve(runtime.cwd, name));
  const unlock = await awaitFileLock(path, runtime);
  try {
    return await work(path);
  } finally {
    await unlock();
  }
}
