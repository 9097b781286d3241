// Finds a pull request from where the command runs: the clone, its branch, and CI's variables.
import { type Checkout, readCheckout } from "../../git/checkout.ts";
import type { Environment } from "../../lib/environment.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import { phrase, useCase } from "../../lib/phrase.ts";
import type { Runtime } from "../../lib/runtime.ts";
import {
  type ForgeName,
  nounOf,
  parsePullNumber,
  type PullAddress,
  pullUrl,
  type RepositoryAddress,
} from "../address.ts";
import { openLookup } from "../connect.ts";
import type { Lookup } from "../ports.ts";
import { eitherForge } from "../registry.ts";
import { baseRemote, knownHosts, parseRemoteUrl, repositoryFromEnvironment, repositoryOf } from "./remotes.ts";

export const NAME_IT = phrase`name the pull or merge request, as in ${
  useCase("plan", ["https://github.com/OWNER/REPO/pull/123"])
}`;

type Head = RepositoryAddress & { branch: string };

export async function ownRepository({ cwd, env }: Runtime): Promise<RepositoryAddress> {
  const [checkout, hosts] = [await readCheckout(cwd, env), knownHosts(env)];
  return (checkout && baseRemote(checkout, hosts)) ?? repositoryFromEnvironment(env, hosts) ?? noRepository(checkout);
}

export async function locateNumber(
  number: number,
  only: ForgeName | undefined,
  runtime: Runtime,
): Promise<PullAddress> {
  const ofPipeline = pipelineRequest(runtime.env);
  if (ofPipeline?.number === number) return ofPipeline;
  const [checkout, hosts] = [await readCheckout(runtime.cwd, runtime.env), knownHosts(runtime.env, only)];
  const base = checkout && baseRemote(checkout, hosts);
  if (!base) return { ...repositoryFromEnvironment(runtime.env, hosts) ?? noRepository(checkout, only), number };
  const { remote, ...own } = { ...base, number };
  if (remote === "upstream") return own;

  const lookup = await openLookup(own, runtime);
  const { parent } = await lookup.describe(own.repository);
  if (!parent) return own;
  const parents = { ...own, repository: parent };
  const isOwnOpen = await lookup.isOpen(own.repository, number);
  if (isOwnOpen === undefined) return parents;
  if (!await lookup.isOpen(parent, number)) return own;
  if (!isOwnOpen) return parents;
  throw ambiguous(`Both this fork and its parent have an open ${nounOf(own.forge)} ${number}`, [own, parents]);
}

export async function locateCurrent(runtime: Runtime): Promise<PullAddress> {
  const { cwd, env } = runtime;
  const ofPipeline = pipelineRequest(env);
  if (ofPipeline) return ofPipeline;
  const checkout = await readCheckout(cwd, env);
  // CI checks a commit out without a branch.
  const branch = checkout?.branch ?? (env.CI_COMMIT_BRANCH?.trim() || undefined);
  if (checkout && branch) return await locateBranch(checkout, branch, runtime);
  const number = numberInRef(env.GITHUB_REF) ?? checkout?.refsAtHead.map(numberInRef).find(Boolean);
  if (number) return await locateNumber(number, undefined, runtime);
  throw new ThreadplanError("usage", {
    problem: `No pull or merge request was named, and ${
      checkout ? "no branch is checked out" : "this is not a git clone"
    }`,
    next: NAME_IT,
  });
}

/** The merge request that a GitLab pipeline runs for. It belongs to the target project, wherever the pipeline runs. */
export function pipelineRequest(env: Environment): PullAddress | undefined {
  const number = parsePullNumber(env.CI_MERGE_REQUEST_IID?.trim() ?? "");
  if (!number) return undefined;
  const project = parseRemoteUrl(env.CI_MERGE_REQUEST_PROJECT_URL?.trim() ?? "", knownHosts(env, "gitlab"));
  return project && { ...project, number };
}

async function locateBranch(checkout: Checkout, branch: string, runtime: Runtime): Promise<PullAddress> {
  const hosts = knownHosts(runtime.env);
  const base = baseRemote(checkout, hosts) ?? noRepository(checkout);
  const { upstream, pushRemote } = checkout;
  const find = (remote?: string): RepositoryAddress | undefined =>
    remote === undefined ? undefined : repositoryOf(remote, checkout, hosts);
  const tracked = find(upstream?.remote);
  const number = numberInRef(upstream?.ref);
  if (tracked && number) return { ...tracked, number };

  const trackedBranch = upstream?.ref.replace(/^refs\/heads\//, "");
  const home = find(pushRemote) ?? (trackedBranch === branch ? tracked : undefined) ?? find("origin") ?? base;
  const heads = [{ ...home, branch }];
  if (tracked && trackedBranch && trackedBranch !== branch) heads.push({ ...tracked, branch: trackedBranch });

  const lookup = await openLookup(base, runtime);
  for (const head of heads.filter(({ origin }) => origin === base.origin)) {
    const [first, ...others] = await pullsFrom(lookup, head, base.repository, head.branch !== branch);
    if (first && others.length === 0) return first;
    if (first) throw ambiguous(`The branch ${head.branch} has several open ${nounOf(base.forge)}s`, [first, ...others]);
  }
  throw new ThreadplanError("not-found", {
    problem: `The branch ${branch} of ${home.repository} has no open ${nounOf(base.forge)}`,
    next: phrase`push the branch and open one, or ${
      base.forge === "gitlab" ? phrase`name it, as in ${useCase("plan", ["123"])}` : NAME_IT
    }`,
  });
}

async function pullsFrom(lookup: Lookup, head: Head, base: string, isOnlyTracked: boolean): Promise<PullAddress[]> {
  const { forge, origin, branch } = head;
  const { id, name, parent, defaultBranch } = await lookup.describe(head.repository);
  // A branch tracks the default branch because it started there, not because it is pushed there.
  if (isOnlyTracked && branch === defaultBranch) return [];
  // The remote may have the name from before a rename.
  const baseName = base === head.repository || base === parent ? undefined : (await lookup.describe(base)).name;
  const found: PullAddress[] = [];
  for (const repository of new Set([name, parent, baseName].filter((one) => one !== undefined))) {
    for (const { number, headRepositoryId } of await lookup.openPulls(repository, branch)) {
      if (headRepositoryId === id) found.push({ forge, origin, repository, number });
    }
  }
  return found;
}

export function numberInRef(ref: string | undefined): number | undefined {
  const pattern =
    /^refs\/(?:remotes\/(?:[^/]+\/)?)?(?:pull\/(\d+)\/(?:head|merge)|merge-requests\/(\d+)(?:\/head|\/merge)?)$/;
  const [, pull, mergeRequest] = ref?.match(pattern) ?? [];
  return parsePullNumber(pull ?? mergeRequest ?? "");
}

function noRepository(checkout: Checkout | undefined, only?: ForgeName): never {
  const forges = eitherForge(({ label }) => label, only && [only]);
  const variable = eitherForge(({ repository }) => `${repository.variable}=${repository.form}`, only && [only]);
  throw new ThreadplanError("usage", {
    problem: `Cannot tell which repository is meant: ${
      checkout ? `no remote of this clone is on ${forges}` : "this is not a git clone"
    }`,
    details: checkout ? ["A self-managed GitLab is known by GITLAB_HOST or a glab login"] : [],
    next: phrase`${NAME_IT}, or set ${variable} and give its number`,
  });
}

function ambiguous(problem: string, pulls: readonly PullAddress[]): ThreadplanError {
  return new ThreadplanError("usage", {
    problem,
    details: pulls.map(pullUrl),
    next: phrase`run ${useCase("plan", ["URL"])}`,
  });
}
