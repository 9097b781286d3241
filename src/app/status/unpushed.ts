import type { Pull, Unavailable } from "../../core/model/review.ts";
import { knownHosts, repositoryOf } from "../../forge/locate/remotes.ts";
import { pullRef } from "../../forge/address.ts";
import { branchTip, countCommits } from "../../git/branches.ts";
import { readCheckout } from "../../git/checkout.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { isBranchOf } from "../session/same-pull.ts";
import type { Session } from "../session/session.ts";

/** Undefined where no clone here has the branch. Commits at its end that change only the plan do not count. */
export async function unpushedCommits(
  pull: Pull,
  { code, planCommits }: Session,
  runtime: Runtime,
): Promise<number | Unavailable | undefined> {
  const checkout = await readCheckout(runtime.cwd, runtime.env);
  if (!checkout) return undefined;
  const branch = checkout.branch && isBranchOf(checkout, pull) ? checkout.branch : pull.headRef;
  const tip = await branchTip(branch, runtime);
  if (!tip) return undefined;
  const remote = pull.branchSha ?? pull.tipSha;
  if (tip === remote) return 0;

  // Another repository's branch can have the same name.
  const hosts = knownHosts(runtime.env);
  const isHeadRepository = (name: string): boolean => {
    const { origin, repository } = repositoryOf(name, checkout, hosts) ?? {};
    return `${origin}/${repository}.git`.toLowerCase() === pull.headRepository?.cloneUrl.toLowerCase();
  };
  const isOwn = [...checkout.remotes.keys()].some(isHeadRepository) || checkout.upstream?.ref === pullRef(pull.url) ||
    await countCommits(remote, tip, runtime) === 0;
  if (!isOwn) return undefined;

  const work = (await planCommits.chainFrom(tip, pull.url)).at(-1)!;
  const count = await countCommits(work, remote, runtime);
  if (count !== undefined) return count;
  // The clone lacks the remote's tip, so only the forge can say whether that holds this work.
  if (await code.ancestry(work, remote) === "ancestor") return 0;
  return await countCommits(work, "--remotes", runtime) ?? { unavailable: `git cannot list the commits of ${branch}` };
}
