// Whether a plan is that of the checked-out branch, judged from the clone alone.
import { relative } from "node:path";
import { peekTarget } from "../../core/plan/yaml/codec.ts";
import type { RepositoryAddress } from "../../forge/address.ts";
import { numberInRef, pipelineRequest } from "../../forge/locate/from-clone.ts";
import { knownHosts, repositoryOf } from "../../forge/locate/remotes.ts";
import type { Checkout } from "../../git/checkout.ts";
import { askGit, runGit } from "../../git/git.ts";
import type { ProcessContext } from "../../git/program.ts";
import type { FoundPlan } from "./files.ts";

/** How many earlier positions of a branch are searched for a plan's commit, which a rebase may have replaced. */
const REFLOG_DEPTH = 200;

/** `doubtful` plans have the branch's name, but are of merged work or of a branch elsewhere. `clone.cwd` is the root. */
export async function plansOfBranch(
  plans: readonly FoundPlan[],
  checkout: Checkout,
  clone: ProcessContext,
): Promise<{ own: FoundPlan[]; doubtful: FoundPlan[] }> {
  const doubtful: FoundPlan[] = [];
  for (const isNamed of await namings(checkout, clone)) {
    const own: FoundPlan[] = [];
    for (const plan of plans.filter(isNamed)) {
      const isOwn = await isSameWork(plan, checkout, clone) && !await isMerged(plan, checkout, clone);
      (isOwn ? own : doubtful).push(plan);
    }
    if (own.length > 0) return { own, doubtful };
  }
  return { own: [], doubtful: [...new Set(doubtful)] };
}

/** The ways in which the checkout may name a pull request, the surest first. */
async function namings(checkout: Checkout, clone: ProcessContext): Promise<((plan: FoundPlan) => boolean)[]> {
  const { branch, upstream, refsAtHead } = checkout;
  const { env } = clone;
  const numbered = (...numbers: (number | undefined)[]) => ({ address }: FoundPlan): boolean =>
    numbers.includes(address.number);
  const from = (...names: (string | undefined)[]) => ({ target }: FoundPlan): boolean =>
    names.includes(target.head_ref);
  if (branch) {
    if (numberInRef(upstream?.ref)) return [numbered(numberInRef(upstream?.ref))];
    const tracked = upstream?.ref.replace(/^refs\/heads\//, "");
    if (!tracked || tracked === branch) return [from(branch)];
    // A branch that is pushed under its own name tracks another only because it started there.
    const isPushed = await askGit(["for-each-ref", "--count=1", `refs/remotes/*/${branch}`], clone);
    const isTracked = ({ target }: FoundPlan): boolean => target.head_ref === tracked && target.base_ref !== tracked;
    return isPushed ? [from(branch)] : [from(branch), isTracked];
  }
  const ofCi = pipelineRequest(env)?.number ?? numberInRef(env.GITHUB_REF);
  if (ofCi) return [numbered(ofCi)];
  const head = await askGit(["rev-parse", "HEAD"], clone);
  const branches = refsAtHead.map((ref) => /^refs\/(?:heads|remotes\/[^/]+)\/(.+)$/.exec(ref)?.[1]);
  return [
    numbered(...refsAtHead.map(numberInRef)),
    from(env.CI_COMMIT_BRANCH?.trim(), ...branches),
    ({ target }) => target.head_sha === head || target.final_sha === head,
  ];
}

/** A name proves little: forks share names such as `patch-1`, and a name is used again after a merge. */
async function isSameWork(plan: FoundPlan, checkout: Checkout, clone: ProcessContext): Promise<boolean> {
  const { branch, upstream, pushRemote } = checkout;
  const { head_sha, final_sha, repository_id, head_repository_id, head_ref } = plan.target;
  const remotes = remotesOf(plan.address, checkout, clone);
  if (upstream && numberInRef(upstream.ref)) {
    return isAt(plan.address, repositoryOf(upstream.remote, checkout, knownHosts(clone.env)));
  }
  const home = pushRemote ?? (upstream?.ref === `refs/heads/${head_ref}` ? upstream.remote : "origin");
  const refs = branch ? [`refs/heads/${branch}`, `refs/remotes/${home}/${head_ref}`] : [];
  const logs = refs.map((ref) => askGit(["rev-list", "--walk-reflogs", `-n${REFLOG_DEPTH}`, ref, "--"], clone));
  const tips = ["HEAD", ...refs, ...(await Promise.all(logs)).flatMap((log) => log ? log.split("\n") : [])];
  const held = await Promise.all([...new Set([head_sha, final_sha])].map((sha) => holds(tips, sha, clone)));
  if (held.includes(true)) return true;
  // The plan's commit may not be fetched yet. Within one repository, the branch's name is then enough.
  return held[0] === undefined && head_repository_id === repository_id && remotes.includes(home);
}

/** The base branch holds the plan's commit, or, after a squash, the plan itself. */
async function isMerged(
  { path, target, address }: FoundPlan,
  checkout: Checkout,
  clone: ProcessContext,
): Promise<boolean> {
  const named = remotesOf(address, checkout, clone);
  // A fork's copy of the base branch will do, unless that copy is the pull request's own branch.
  const remotes = named.length > 0 || target.base_ref === target.head_ref ? named : [...checkout.remotes.keys()];
  const file = relative(clone.cwd, path).replaceAll("\\", "/");
  for (const base of remotes.map((remote) => `refs/remotes/${remote}/${target.base_ref}`)) {
    if (await holds([base], target.final_sha, clone)) return true;
    // A file such as `review.yaml` may serve one pull request after another.
    const merged = await askGit(["cat-file", "blob", `${base}:${file}`], clone);
    if (merged && peekTarget(merged)?.url === target.url) return true;
  }
  return false;
}

/** Whether the commit is in the history of any of the tips. Undefined if the clone lacks the commit. */
async function holds(tips: readonly string[], sha: string, clone: ProcessContext): Promise<boolean | undefined> {
  if ((await runGit(["cat-file", "-e", `${sha}^{commit}`], clone)).code !== 0) return undefined;
  return await askGit(["rev-list", "--ignore-missing", "-n1", sha, "--not", ...new Set(tips), "--"], clone) === "";
}

function remotesOf(address: RepositoryAddress, checkout: Checkout, { env }: ProcessContext): string[] {
  const hosts = knownHosts(env);
  return [...checkout.remotes.keys()].filter((remote) => isAt(address, repositoryOf(remote, checkout, hosts)));
}

function isAt(a: RepositoryAddress, b: RepositoryAddress | undefined): boolean {
  return a.origin === b?.origin && a.repository.toLowerCase() === b.repository.toLowerCase();
}
