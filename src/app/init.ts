// Sets a repository up. The front end supplies the files, since they hold its commands.
import { join } from "node:path";
import { type ForgeName, nounOf, type RepositoryAddress } from "../forge/address.ts";
import { GITHUB_COM, isTenant } from "../forge/hosts.ts";
import { baseRemote, knownHosts } from "../forge/locate/remotes.ts";
import { readCheckout } from "../git/checkout.ts";
import { findClone } from "../git/git.ts";
import { ThreadplanError } from "../lib/errors.ts";
import { readTextFile, replaceFile } from "../lib/files.ts";
import { phrase, useCase } from "../lib/phrase.ts";
import type { Runtime } from "../lib/runtime.ts";

export { PLAN_JOB } from "../forge/artifacts/store.ts";
export type { ForgeName };

export interface Project {
  root: string;
  forge: ForgeName;
  /** What the forge calls a pull request. */
  noun: string;
  /** Whether the remote looks like a GitHub that its owner runs. */
  isEnterpriseServer: boolean;
  read(path: string): Promise<string | undefined>;
}

export type FileOutcome = "written" | "replaced" | "current" | "kept";

/** The clone that holds the working directory. Its forge is detected unless one is given. */
export async function findProject(given: ForgeName | undefined, runtime: Runtime): Promise<Project> {
  const root = (await findClone(runtime.cwd, runtime.env))?.root;
  if (!root) {
    throw new ThreadplanError("usage", {
      problem: `${runtime.cwd} is not in a git clone, or git is not installed`,
      next: phrase`run ${useCase("init")} in a clone of the repository`,
    });
  }
  const read: Project["read"] = (path) => readTextFile(join(root, path), path);
  const [checkout, hosts] = [await readCheckout(runtime.cwd, runtime.env), knownHosts(runtime.env)];
  const remote = checkout && baseRemote(checkout, hosts);
  const forge = given ?? await forgeOfClone(remote, hosts.github, read);
  const isEnterpriseServer = remote?.forge === "github" && isOwnServer(remote.origin, hosts.github);
  return { root, forge, noun: nounOf(forge), isEnterpriseServer, read };
}

/** Writes texts by path, and yields each outcome as it happens. A `starters` file is never written over another. */
export async function* installFiles(
  { root, read }: Project,
  texts: Readonly<Record<string, string>>,
  { starters, mayReplace }: { starters: readonly string[]; mayReplace(path: string): Promise<boolean> },
): AsyncGenerator<{ path: string; outcome: FileOutcome }> {
  // Everything is read and asked first, so that a failure there leaves no half-made setup.
  const files = await Promise.all(
    Object.entries(texts).map(async ([path, text]) => {
      const present = starters.includes(path) ? undefined : await read(path);
      return { path, text, present, outcome: outcomeOf(text, present) };
    }),
  );
  for (const file of files) if (file.outcome === "replaced" && !await mayReplace(file.path)) file.outcome = "kept";
  for (const { path, text, present, outcome } of files) {
    if (outcome === "written" || outcome === "replaced") await replaceFile(join(root, path), text, present);
    yield { path, outcome };
  }
}

function outcomeOf(text: string, present: string | undefined): FileOutcome {
  if (present === undefined) return "written";
  // Git may have checked our own text out with CRLF.
  return [present, present.replaceAll("\r\n", "\n")].includes(text) ? "current" : "replaced";
}

/** A host such as `work` or `github.com-work` is most likely an ssh alias for github.com, unless it is the one set up. */
function isOwnServer(origin: string, github: string): boolean {
  if (origin === GITHUB_COM || isTenant(origin)) return false;
  return origin === github || origin.includes(".") && !/\bgithub\.com(?![.a-z])/.test(origin);
}

/** A remote on a host that is not set up could be on either forge, and then the CI file tells. */
async function forgeOfClone(
  remote: RepositoryAddress | undefined,
  github: string,
  read: Project["read"],
): Promise<ForgeName> {
  if (remote && (remote.forge === "gitlab" || [GITHUB_COM, github].includes(remote.origin))) return remote.forge;
  return await read(".gitlab-ci.yml") === undefined ? "github" : "gitlab";
}
