// Where the commits start, and how they reach the person's branch.
import { ThreadplanError } from "../../errors.ts";
import { pullName } from "../../forge/address.ts";
import type { Target } from "../../plan/schema.ts";
import { readCheckout } from "../../repo/checkout.ts";
import { askGit } from "../../repo/git.ts";
import type { Place } from "../../repo/program.ts";
import { createBranch, fastForward } from "../../repo/worktree.ts";
import type { Pull } from "../../review/model.ts";
import { nounAt } from "../../review/noun.ts";
import { shortSha } from "../../review/place.ts";
import type { PlanCommits } from "../plan-commits.ts";
import { isBranchOf } from "../same-pull.ts";

export interface Delivery {
  /** The local branch that holds the commits. */
  branch: string;
  /** Present when that is not the person's own. */
  aside?: { why: string; commands: string[] };
}

/** The final commit, with any commits on top that change only the plan. The push has to contain those. */
export async function startOf(target: Target, pull: Pull, plans: PlanCommits, clone: Place): Promise<string> {
  const remote = target.final_sha === pull.tipSha ? pull.branchSha ?? pull.tipSha : target.final_sha;
  if (await askGit(["cat-file", "-e", `${remote}^{commit}`], clone) === undefined) {
    throw new ThreadplanError("git", {
      problem: `This clone does not have the commit ${shortSha(remote)}, on which the fixes are made`,
      next: `fetch and check out ${pull.headRef}, and run the command again`,
    });
  }
  const head = await askGit(["rev-parse", "--verify", "--quiet", "HEAD"], clone);
  return head && (await plans.chainFrom(head, pull.url)).includes(remote) ? head : remote;
}

export async function deliver(
  { start, tip }: { start: string; tip: string },
  pull: Pull,
  planName: string,
  clone: Place,
): Promise<Delivery> {
  const { branch, upstream } = await readCheckout(clone.cwd, clone.env) ?? {};
  const descends = async (from: string, to: string): Promise<boolean> =>
    await askGit(["merge-base", "--is-ancestor", from, to], clone) !== undefined;

  const name = `threadplan/${pullName(pull.url)}-${shortSha(tip)}`;
  const setAside = async (why: string, ...commands: string[]): Promise<Delivery> => {
    await createBranch(clone, name, tip);
    return { branch: name, aside: { why, commands } };
  };
  const merge = `git merge --ff-only ${name}`;

  // A fork's `main` is not our `main`, so the name alone does not tell.
  if (!branch || !isBranchOf({ branch, upstream }, pull) || !await descends(pull.tipSha, "HEAD")) {
    return await setAside(
      `the ${nounAt(pull.url)}'s ${pull.headRef} is not what is checked out; once it is, run`,
      merge,
    );
  }
  if (!await descends("HEAD", tip)) {
    return await setAside(
      `${branch} has commits that the plan does not know; to put the fixes on top of them, run`,
      `git cherry-pick ${shortSha(start)}..${name}`,
      `threadplan plan ${planName} --with-push`,
    );
  }
  const refusal = await fastForward(clone, tip);
  if (refusal === undefined) return { branch };
  const said = refusal.replace(/^(error|fatal): |\s*(Please|Aborting)[^]*$/g, "").replace(/\s+/g, " ");
  return await setAside(`git would not move ${branch} (${said}); once that is out of the way, run`, merge);
}
