// The plan files that a clone holds, or that were written from it.
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Target } from "../../core/plan/schema.ts";
import { peekTarget } from "../../core/plan/yaml/codec.ts";
import { parsePullUrl, type PullAddress } from "../../forge/address.ts";
import { askGit } from "../../git/git.ts";
import { knownPlans } from "../../journal/known-plans.ts";
import type { Environment } from "../../lib/environment.ts";
import { readTextFile, realPathOf } from "../../lib/files.ts";

export interface FoundPlan {
  path: string;
  target: Target;
  address: PullAddress;
}

export async function plansOfClone(root: string, env: Environment): Promise<FoundPlan[]> {
  const grep = ["grep", "-lzF", "--untracked", "head_repository_id", "--", "*.yaml", "*.yml"];
  const [usual, others = "", known] = await Promise.all([
    // The usual folder is listed as well, because git may be told to ignore it.
    readdir(join(root, "plans")).catch(() => []),
    askGit(grep, { cwd: root, env }),
    knownPlans(root, env),
  ]);
  const paths = await Promise.all([
    ...usual.filter((name) => /\.ya?ml$/i.test(name)).map((name) => join(root, "plans", name)),
    ...others.split("\0").filter(Boolean).map((name) => join(root, name)),
    ...known,
  ].map(realPathOf));
  const plans: FoundPlan[] = [];
  for (const path of [...new Set(paths)].sort()) {
    // A file that is not a readable plan is no candidate, and must not stop the search.
    const found = await planAt(path).catch(() => undefined);
    if (found) plans.push(found);
  }
  return plans;
}

async function planAt(path: string): Promise<FoundPlan | undefined> {
  const target = peekTarget(await readTextFile(path) ?? "");
  return target && { path, target, address: parsePullUrl(target.url) };
}
