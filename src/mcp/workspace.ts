// Which plan the server works on. No tool's argument has a say in that.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { findCurrentPlan } from "../app/current-plan.ts";
import { findPlanFile } from "../app/plan-file.ts";
import { openRemarks, type RemarkReader } from "../app/remarks/remarks.ts";
import { ThreadplanError } from "../lib/errors.ts";
import { phrase, useCase } from "../lib/phrase.ts";
import type { Runtime } from "../lib/runtime.ts";

export interface Workspace {
  /** The file that the server was started with, which need not exist yet. */
  named?: string;
  /** Undefined while there is no plan. */
  findPlan(): Promise<string | undefined>;
  requirePlan(): Promise<string>;
  pullUrl(): Promise<string | undefined>;
  remarks(): Promise<RemarkReader>;
  /** Drops what was read from the forge. */
  forget(): void;
}

/** Without a name, it is the plan of whichever branch is checked out, because a server outlives a branch. */
export function openWorkspace(named: string | undefined, runtime: Runtime): Workspace {
  let open: { name: string; reader: RemarkReader } | undefined;

  async function findPlan(): Promise<string | undefined> {
    if (named === undefined) return await findCurrentPlan(runtime);
    return existsSync(resolve(runtime.cwd, named)) ? named : undefined;
  }

  async function requirePlan(): Promise<string> {
    const name = await findPlan();
    if (name !== undefined) return name;
    throw new ThreadplanError("usage", {
      problem: `There is no plan ${named === undefined ? "for the current branch" : `at ${named}`} yet`,
      next: phrase`call ${useCase("plan")}`,
    });
  }

  return {
    named,
    findPlan,
    requirePlan,
    async pullUrl(): Promise<string | undefined> {
      const name = await findPlan();
      return name && (await findPlanFile(name, runtime.cwd))?.plan.target.url;
    },
    async remarks(): Promise<RemarkReader> {
      const name = await requirePlan();
      if (open?.name !== name) open = { name, reader: openRemarks(name, runtime) };
      return open.reader;
    },
    forget: () => void (open = undefined),
  };
}
