// Finds the plan of the checked-out branch, without the network.
import { relative } from "node:path";
import { readCheckout } from "../git/checkout.ts";
import { findClone } from "../git/git.ts";
import type { ProcessContext } from "../git/program.ts";
import { ThreadplanError } from "../lib/errors.ts";
import { isOutside, realPathOf } from "../lib/files.ts";
import { phrase, useCase } from "../lib/phrase.ts";
import { plansOfBranch } from "./find-plan/branch.ts";
import { type FoundPlan, plansOfClone } from "./find-plan/files.ts";

/** The plan's name as seen from the current folder, or undefined if there is none. It throws if there are several. */
export async function findCurrentPlan(place: ProcessContext): Promise<string | undefined> {
  return (await search(place)).name;
}

/** The plan that was named, or else the current branch's. It throws if there is none. */
export async function namedOrCurrentPlan(named: string | undefined, place: ProcessContext): Promise<string> {
  if (named !== undefined) return named;
  const { name, why, details } = await search(place);
  if (name !== undefined) return name;
  throw new ThreadplanError("usage", {
    problem: `No plan was named, and ${why}`,
    details,
    next: phrase`name the plan's file, or run ${useCase("plan")} on the branch of a pull or merge request`,
  });
}

async function search({ cwd, env }: ProcessContext): Promise<{ name?: string; why?: string; details?: string[] }> {
  const [clone, checkout] = [await findClone(cwd, env), await readCheckout(cwd, env)];
  if (!clone || !checkout) return { why: "this is not a git clone" };
  const [here, root] = [await realPathOf(cwd), await realPathOf(clone.root)];
  const { own, doubtful } = await plansOfBranch(await plansOfClone(root, env), checkout, { cwd: root, env });
  const nameOf = ({ path }: FoundPlan): string => isOutside(root, path) ? path : relative(here, path);
  const subject = checkout.branch ? `the branch ${checkout.branch}` : "the commit that is checked out";
  if (own.length > 1) {
    throw new ThreadplanError("usage", {
      problem: `No plan was named, and ${subject} has ${own.length} plans`,
      details: own.map((plan) => `${nameOf(plan)}: ${plan.target.url}`),
      next: "name the one that you mean, or delete the others",
    });
  }
  return own[0] ? { name: nameOf(own[0]) } : {
    why: `${subject} has none`,
    details: doubtful.map((plan) =>
      `${nameOf(plan)} was passed over: its commits are merged, or are not this branch's`
    ),
  };
}
