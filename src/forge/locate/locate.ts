// From what the person typed to the addresses that it stands for.
import { readCheckout } from "../../git/checkout.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import { option, phrase, useCase } from "../../lib/phrase.ts";
import type { Runtime } from "../../lib/runtime.ts";
import {
  type ForgeName,
  isRepositoryName,
  parsePullNumber,
  parsePullUrl,
  type PullAddress,
  type RepositoryAddress,
} from "../address.ts";
import { openLookup } from "../connect.ts";
import { namedSite, type Site } from "../gitlab/sites.ts";
import { defaultOrigin, originOf } from "../hosts.ts";
import { locateCurrent, locateNumber, NAME_IT, ownRepository } from "./from-clone.ts";
import { baseRemote, knownHosts, parseRemoteUrl, projectOn } from "./remotes.ts";

/**
 * `spec` is a URL (its scheme is optional), `owner/repo#N`, `group/project!N` or a number. Without one, this finds the
 * current branch's open pull request.
 */
export async function locatePull(spec: string | undefined, runtime: Runtime): Promise<PullAddress> {
  if (spec === undefined) return await locateCurrent(runtime);
  if (spec.includes("://")) return parsePullUrl(spec.trim());
  const [, host = "", path] =
    spec.trim().match(/^([\w.:[\]-]+)(\/[^/]+\/[^/]+\/pull\/.*|\/[^/]+\/.+\/merge_requests\/.*)$/) ?? [];
  const origin = path && originOf(host);
  if (origin) return parsePullUrl(origin + path);

  const [, name, sign, digits = ""] = spec.trim().match(/^(?:([^#!]+)?([#!]))?(\d+)$/) ?? [];
  const number = parsePullNumber(digits);
  if (number && !name) return await locateNumber(number, sign === "!" ? "gitlab" : undefined, runtime);
  const repository = name && (sign === "!" ? projectOn(await usualSite(runtime), name) : onGitHub(name, runtime));
  if (number && repository) return { ...repository, number };
  throw new ThreadplanError("usage", {
    problem: `${
      /^[\w./#!-]*$/.test(spec) ? `"${spec}"` : "The argument"
    } does not name a pull request or a merge request`,
    details: ["Give a URL, OWNER/REPO#123 on GitHub, GROUP/PROJECT!123 on GitLab, or a number in a clone"],
    next: NAME_IT,
  });
}

/** `spec` is a repository's URL or path. Without one, it is the clone's. */
export async function locateOpenPulls(
  spec: string | undefined,
  runtime: Runtime,
): Promise<{ forge: ForgeName; pulls: PullAddress[] }> {
  const address = spec === undefined ? await ownRepository(runtime) : await namedRepository(spec, runtime);
  const { forge, origin, repository } = address;
  const open = await (await openLookup(address, runtime)).openPulls(repository);
  const pulls = open.map(({ number }) => ({ forge, origin, repository, number }));
  return { forge, pulls: pulls.sort((a, b) => a.number - b.number) };
}

/** The user's open pull requests on the clone's host. Outside a clone, the variables that are set name the host. */
export async function locateOwnPulls(
  runtime: Runtime,
): Promise<{ origin: string; pulls: PullAddress[]; hidden: number }> {
  const { forge, origin, repository } = await ownRepository(runtime).catch(async (error) => {
    if (!(error instanceof ThreadplanError && error.code === "usage")) throw error;
    // A lookup is opened through a repository, of which only the host and an instance's subfolder matter here.
    return (await isGitLabMeant(runtime)
      ? projectOn(await usualSite(runtime), "any/any")
      : onGitHub("any/any", runtime))!;
  });
  const { pulls, hidden } = await (await openLookup({ forge, origin, repository }, runtime)).ownPulls();
  return { origin, pulls: pulls.map((pull) => ({ forge, origin, ...pull })), hidden };
}

async function namedRepository(spec: string, runtime: Runtime): Promise<RepositoryAddress> {
  const hosts = knownHosts(runtime.env);
  const path = spec.replace(/\/-\/merge_requests\/?$/, "").replace(/(\.git)?\/?$/, "");
  const found = /^https?:\/\//.test(path)
    ? parseRemoteUrl(path, hosts) ?? parseRemoteUrl(path, { ...hosts, only: "gitlab" })
    : (await isGitLabMeant(runtime) ? undefined : onGitHub(path, runtime)) ?? projectOn(await usualSite(runtime), path);
  if (found) return found;
  throw new ThreadplanError("usage", {
    problem: phrase`${option("allOpen")} takes a repository, as OWNER/REPO, GROUP/PROJECT or its URL`,
    next: phrase`run ${useCase("plan", [], { allOpen: "OWNER/REPO" })}, or leave it out in a clone`,
  });
}

/** `a/b` could be on either forge. The clone decides, or else the variables that are set. */
async function isGitLabMeant({ cwd, env }: Runtime): Promise<boolean> {
  const [checkout, hosts] = [await readCheckout(cwd, env), knownHosts(env)];
  const base = checkout && baseRemote(checkout, hosts);
  if (base) return base.forge === "gitlab";
  const isSet = (...names: string[]): boolean => names.some((name) => env[name]?.trim());
  return isSet("GITLAB_HOST", "GITLAB_TOKEN", "GITLAB_CI") && !isSet("GH_HOST", "GH_TOKEN", "GITHUB_TOKEN");
}

function onGitHub(repository: string, { env }: Runtime): RepositoryAddress | undefined {
  if (!isRepositoryName(repository, "github")) return undefined;
  return { forge: "github", origin: defaultOrigin(env), repository };
}

/** The GitLab that a variable names, or else the clone's, or else glab's own. */
async function usualSite({ cwd, env }: Runtime): Promise<Site | undefined> {
  const named = namedSite(env);
  if (named) return named;
  const [checkout, hosts] = [await readCheckout(cwd, env), knownHosts(env)];
  const base = checkout && baseRemote(checkout, hosts);
  if (base?.forge !== "gitlab") return hosts.gitlabs[0];
  return hosts.gitlabs.find((site) => site.origin === base.origin) ??
    { name: base.origin, origin: base.origin, subfolder: "" };
}
