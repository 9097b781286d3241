import { ThreadplanError } from "../errors.ts";
import { type Checkout, readCheckout } from "../repo/checkout.ts";
import { isRepositoryName, parsePullNumber, parsePullUrl, type PullAddress, pullUrl, webOrigin } from "./address.ts";
import { type Client, openClient } from "./github/client.ts";
import { describeRepository, openPulls, pullState } from "./github/lookup.ts";
import { defaultOrigin, originOf } from "./hosts.ts";
import type { World } from "./ports.ts";
import { baseRemote, type RepositoryAddress, repositoryFromEnvironment, repositoryOf } from "./remotes.ts";

const NAME_IT = 'name the pull request, as in "threadplan plan https://github.com/OWNER/REPO/pull/123"';

/** `spec` is a URL (its scheme is optional), `owner/repo#N` or a number. Without one, this finds the current branch's open pull request. */
export async function locatePull(spec: string | undefined, world: World): Promise<PullAddress> {
  if (spec === undefined) return await locateCurrent(world);
  if (spec.includes("://")) return parsePullUrl(spec.trim());
  const [, host = "", path] = spec.trim().match(/^([\w.:[\]-]+)(\/[^/]+\/[^/]+\/pull\/.*)$/) ?? [];
  const origin = path && originOf(host);
  if (origin) return parsePullUrl(origin + path);
  const [, repository, digits = ""] = spec.trim().match(/^(?:([^#]+)?#)?(\d+)$/) ?? [];
  const number = parsePullNumber(digits);
  if (!number || (repository !== undefined && !isRepositoryName(repository))) {
    throw new ThreadplanError("usage", {
      problem: `${/^[\w./#-]*$/.test(spec) ? `"${spec}"` : "The argument"} does not name a pull request`,
      details: ["A pull request is a URL, OWNER/REPO#123, or a number in a clone of its repository"],
      next: NAME_IT,
    });
  }
  if (repository) return { origin: defaultOrigin(world.env), repository, number };
  return await locateNumber(number, await readCheckout(world.cwd, world.env), world);
}

/** `spec` is a repository's URL or `owner/repo`. Without one, it is the clone's. */
export async function locateOpenPulls(spec: string | undefined, world: World): Promise<PullAddress[]> {
  const { origin, repository } = spec === undefined ? await ownRepository(world) : namedRepository(spec, world);
  const pulls = await openPulls(await openClient(origin, world), repository);
  return pulls.map(({ number }) => ({ origin, repository, number })).sort((a, b) => a.number - b.number);
}

async function ownRepository({ cwd, env }: World): Promise<RepositoryAddress> {
  const checkout = await readCheckout(cwd, env);
  return (checkout && baseRemote(checkout, env)) ?? repositoryFromEnvironment(env) ?? noRepository(checkout);
}

function namedRepository(spec: string, { env }: World): RepositoryAddress {
  const url = /^https?:\/\//.test(spec) && URL.canParse(spec) ? new URL(spec) : undefined;
  const repository = (url?.pathname.slice(1) ?? spec).replace(/(\.git)?\/?$/, "");
  if (isRepositoryName(repository)) return { origin: url ? webOrigin(url) : defaultOrigin(env), repository };
  throw new ThreadplanError("usage", {
    problem: "--all-open takes a repository, as OWNER/REPO or its URL",
    next: 'run "threadplan plan --all-open OWNER/REPO", or leave it out in a clone',
  });
}

async function locateNumber(number: number, checkout: Checkout | undefined, world: World): Promise<PullAddress> {
  const base = checkout && baseRemote(checkout, world.env);
  if (!base) return { ...repositoryFromEnvironment(world.env) ?? noRepository(checkout), number };
  const own = { origin: base.origin, repository: base.repository, number };
  if (base.remote === "upstream") return own;

  const client = await openClient(own.origin, world);
  const { parent } = await describeRepository(client, own.repository);
  if (!parent) return own;
  const parents = { ...own, repository: parent.nameWithOwner };
  const ownState = await pullState(client, own.repository, number);
  if (!ownState) return parents;
  if (await pullState(client, parents.repository, number) !== "OPEN") return own;
  if (ownState !== "OPEN") return parents;
  throw ambiguous(`Both this fork and its parent have an open pull request ${number}`, [own, parents]);
}

async function locateCurrent(world: World): Promise<PullAddress> {
  const checkout = await readCheckout(world.cwd, world.env);
  if (checkout?.branch) return await locateBranch(checkout, checkout.branch, world);
  // Actions checks a pull request out without a branch.
  const number = numberInRef(world.env.GITHUB_REF) ?? checkout?.refsAtHead.map(numberInRef).find(Boolean);
  if (number) return await locateNumber(number, checkout, world);
  throw new ThreadplanError("usage", {
    problem: `No pull request was named, and ${checkout ? "no branch is checked out" : "this is not a git clone"}`,
    next: NAME_IT,
  });
}

async function locateBranch(checkout: Checkout, branch: string, world: World): Promise<PullAddress> {
  const base = baseRemote(checkout, world.env) ?? noRepository(checkout);
  const { upstream, pushRemote } = checkout;
  const find = (remote?: string): RepositoryAddress | undefined =>
    remote === undefined ? undefined : repositoryOf(remote, checkout, world.env);
  const tracked = find(upstream?.remote);
  const number = numberInRef(upstream?.ref);
  if (tracked && number) return { ...tracked, number };

  const trackedBranch = upstream?.ref.replace(/^refs\/heads\//, "");
  const home = find(pushRemote) ?? (trackedBranch === branch ? tracked : undefined) ?? find("origin") ?? base;
  const heads = [{ ...home, branch }];
  if (tracked && trackedBranch && trackedBranch !== branch) heads.push({ ...tracked, branch: trackedBranch });

  const client = await openClient(base.origin, world);
  for (const head of heads.filter(({ origin }) => origin === base.origin)) {
    const [first, ...others] = await pullsFrom(client, head, base.repository, head.branch !== branch);
    if (first && others.length === 0) return first;
    if (first) throw ambiguous(`The branch ${head.branch} has several open pull requests`, [first, ...others]);
  }
  throw new ThreadplanError("not-found", {
    problem: `The branch ${branch} of ${home.repository} has no open pull request`,
    next: `push the branch and open one, or ${NAME_IT}`,
  });
}

async function pullsFrom(
  client: Client,
  head: RepositoryAddress & { branch: string },
  base: string,
  isOnlyTracked: boolean,
): Promise<PullAddress[]> {
  const { id, nameWithOwner, parent, defaultBranchRef } = await describeRepository(client, head.repository);
  // A branch tracks the default branch because it started there, not because it is pushed there.
  if (isOnlyTracked && head.branch === defaultBranchRef?.name) return [];
  const found = new Map<string, PullAddress>();
  const bases = [nameWithOwner, parent?.nameWithOwner, base === head.repository ? undefined : base];
  for (const repository of new Set(bases.filter((name) => name !== undefined))) {
    for (const pull of await openPulls(client, repository, head.branch)) {
      if (pull.headRepository?.id === id) found.set(pull.id, { origin: head.origin, repository, number: pull.number });
    }
  }
  return [...found.values()];
}

function numberInRef(ref: string | undefined): number | undefined {
  return parsePullNumber(ref?.match(/^refs\/(?:remotes\/(?:[^/]+\/)?)?pull\/(\d+)\/(?:head|merge)$/)?.[1] ?? "");
}

function noRepository(checkout: Checkout | undefined): never {
  const cause = checkout ? "no remote of this clone is on GitHub" : "this is not a git clone";
  throw new ThreadplanError("usage", {
    problem: `Cannot tell which repository is meant: ${cause}`,
    next: `${NAME_IT}, or set GH_REPO=OWNER/REPO and give its number`,
  });
}

function ambiguous(problem: string, pulls: readonly PullAddress[]): ThreadplanError {
  return new ThreadplanError("usage", { problem, details: pulls.map(pullUrl), next: 'run "threadplan plan URL"' });
}
