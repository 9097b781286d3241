import type { Checkout } from "../repo/checkout.ts";
import { isRepositoryName, type PullAddress } from "./address.ts";
import { defaultOrigin, GITHUB_COM, originOf } from "./hosts.ts";
import type { Environment } from "./ports.ts";

export type RepositoryAddress = Omit<PullAddress, "number">;

const PREFERRED_REMOTES = ["upstream", "origin"];

/** The repository behind a remote's name. git also allows a URL where a branch names its remote. */
export function repositoryOf(remote: string, checkout: Checkout, env: Environment): RepositoryAddress | undefined {
  const found = (checkout.remotes.get(remote) ?? [remote]).flatMap((url) => parseRemoteUrl(url, env) ?? []);
  return found.find(({ origin }) => isConfigured(origin, env)) ?? found[0];
}

/** The remote that pull requests most likely go to. A mirror on some other host comes last. */
export function baseRemote(checkout: Checkout, env: Environment): (RepositoryAddress & { remote: string }) | undefined {
  const names = new Set([
    ...PREFERRED_REMOTES.filter((name) => checkout.remotes.has(name)),
    ...checkout.remotes.keys(),
  ]);
  const found = [...names].flatMap((remote) => {
    const address = repositoryOf(remote, checkout, env);
    return address ? [{ ...address, remote }] : [];
  });
  return found.find(({ origin }) => isConfigured(origin, env)) ?? found[0];
}

/** `GH_REPO` is `[HOST/]OWNER/REPO` or a URL. Actions sets `GITHUB_REPOSITORY`. */
export function repositoryFromEnvironment(env: Environment): RepositoryAddress | undefined {
  const value = env.GH_REPO?.trim() || env.GITHUB_REPOSITORY?.trim() || "";
  if (isRepositoryName(value)) return { origin: defaultOrigin(env), repository: value };
  if (value.includes("://")) return parseRemoteUrl(value, env);
  const [host = "", ...path] = value.split("/");
  return addressOf(originOf(host), path.join("/"));
}

function parseRemoteUrl(text: string, env: Environment): RepositoryAddress | undefined {
  // The scp form, `git@host:owner/name`.
  const spelled = text.includes("://") ? text : text.replace(/^([^/:]+):\/?/, "ssh://$1/");
  if (!URL.canParse(spelled)) return undefined;
  const { protocol, hostname, pathname } = new URL(spelled);
  if (/^https?:$/.test(protocol)) return addressOf(originOf(spelled), pathname);
  if (!/^(ssh|git|git\+ssh):$/.test(protocol)) return undefined;
  // The port here is not the web's. Only the configured host can tell us that one.
  const host = hostname.toLowerCase().replace(/^ssh\.github\.com$/, "github.com");
  const configured = defaultOrigin(env);
  return addressOf(new URL(configured).hostname === host ? configured : originOf(host), pathname);
}

function addressOf(origin: string | undefined, path: string): RepositoryAddress | undefined {
  const repository = path.replace(/^\/|(\.git)?\/?$/g, "");
  return origin && isRepositoryName(repository) ? { origin, repository } : undefined;
}

function isConfigured(origin: string, env: Environment): boolean {
  return origin === GITHUB_COM || origin === defaultOrigin(env);
}
