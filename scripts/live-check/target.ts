import type { RepositoryAddress } from "../../src/forge/address.ts";
import { findCredential } from "../../src/forge/github/credentials.ts";
import { findInstance } from "../../src/forge/gitlab/instance.ts";
import type { Session } from "./api.ts";
import { GITHUB_PROBES } from "./github-probes.ts";
import { GitHubScratch } from "./github.ts";
import { GITLAB_PROBES } from "./gitlab-probes.ts";
import { GitLabScratch } from "./gitlab.ts";
import type { Finding, Probes, Tools } from "./probe.ts";
import type { Scratch } from "./scratch.ts";
import { SHARED_PROBES } from "./shared-probes.ts";

export interface Target {
  scratch: Scratch;
  probes: Map<string, (tools: Tools) => Promise<Finding>>;
  /** What the person agrees to. */
  writes: string[];
}

/** Finds the token that is bound to the host, as the product does. It makes no request. */
export async function targetAt(address: RepositoryAddress, session: Session): Promise<Target> {
  if (address.forge === "github") {
    const { token } = await findCredential(address.origin, session);
    return target(new GitHubScratch(address, token, session), GITHUB_PROBES, "a pull request", "reviews");
  }
  const instance = await findInstance(address.origin, address.repository, session);
  const more = "a new title, a review request to yourself, a commit status and a commit of 1,001 small files";
  return target(new GitLabScratch(address, instance, session), GITLAB_PROBES, "a merge request", more);
}

function target<S extends Scratch>(scratch: S, own: Probes<S>, pull: string, more: string): Target {
  const probes = Object.entries({ ...SHARED_PROBES, ...own } satisfies Probes<S>);
  return {
    scratch,
    probes: new Map(probes.map(([name, probe]) => [name, (tools) => probe(scratch, tools)])),
    writes: [
      `the branch ${scratch.branch}, and ${pull} from it`,
      `on that, up to 100 comments, with reactions, resolves, ${more}`,
      "a ref under refs/threadplan/lease",
    ],
  };
}
