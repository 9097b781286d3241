import { relative } from "node:path";
import { sha256 } from "../core/model/hash.ts";
import { diffPlans } from "../core/plan/diff/diff.ts";
import type { Difference } from "../core/plan/diff/schema.ts";
import type { Plan } from "../core/plan/schema.ts";
import { parsePlan } from "../core/plan/yaml/codec.ts";
import { findClone } from "../git/git.ts";
import { type KeptChange, lastChangeOf, lastChanges } from "../journal/plan-history.ts";
import { ThreadplanError } from "../lib/errors.ts";
import { isOutside, realPathOf, replaceFile } from "../lib/files.ts";
import { phrase, useCase } from "../lib/phrase.ts";
import type { Runtime } from "../lib/runtime.ts";
import { withPlanLock } from "./edit-plan.ts";
import { type PlanFile, readPlanFile } from "./plan-file.ts";

type ShownPlan = Pick<PlanFile, "name" | "text">;

export interface Undone {
  file: string;
  /** The use case whose change was taken back. */
  by: string;
  plan: Plan;
  /** From the plan as it was to the plan as it is now. */
  difference: Difference;
}

/** Takes back the last change that a use case made to a plan. Without a name, that is the plan changed last here. */
export async function undo(named: string | undefined, runtime: Runtime): Promise<Undone> {
  const name = named ?? await lastChangedHere(runtime);
  return await withPlanLock(name, runtime, async (path) => {
    const [file, change] = [await readPlanFile(name, runtime.cwd), await lastChangeOf(path, runtime.env)];
    if (!change) throw nothingToUndo(`This machine has no change of ${name} to take back`);
    if (change.after !== sha256(file.text)) {
      throw new ThreadplanError("usage", {
        problem: `${name} was edited after its last change by threadplan, and taking that back would lose the edit`,
        state: `${name} is unchanged`,
        next: phrase`change a verdict with ${useCase("decide", [name, "KEY", "VERDICT"])}, or revert your edit first`,
      });
    }
    const plan = await putBack(file, change.before, path, change);
    return { file: name, by: change.by, plan, difference: diffPlans(file.plan, plan) };
  });
}

/** Takes back a change whose earlier text the caller has kept. It refuses unless the file still holds `shown`. */
export async function undoTo(shown: ShownPlan, earlier: string, runtime: Runtime): Promise<Plan> {
  return await withPlanLock(
    shown.name,
    runtime,
    async (path) => await putBack(shown, earlier, path, await lastChangeOf(path, runtime.env)),
  );
}

async function putBack(
  { name, text }: ShownPlan,
  earlier: string,
  path: string,
  last: KeptChange | undefined,
): Promise<Plan> {
  const plan = parsePlan(earlier, name).value;
  await replaceFile(path, earlier, text);
  if (last?.before === earlier && last.after === sha256(text)) await last.forget();
  return plan;
}

async function lastChangedHere({ cwd, env }: Runtime): Promise<string> {
  const [here, root] = [await realPathOf(cwd), await realPathOf((await findClone(cwd, env))?.root ?? cwd)];
  const change = (await lastChanges(env)).find(({ path }) => !isOutside(root, path));
  if (change) return relative(here, change.path);
  throw nothingToUndo(`This machine has no change of a plan in ${root} to take back`);
}

function nothingToUndo(problem: string): ThreadplanError {
  return new ThreadplanError("usage", {
    problem,
    next: "name the plan that you mean, or restore a committed version of it with git",
  });
}
