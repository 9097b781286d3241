// The reads that find a pull request when its URL was not given.
import type { RepositoryAddress } from "./address.ts";
import { githubLookup } from "./github/lookup.ts";
import { gitlabLookup } from "./gitlab/lookup.ts";
import type { Lookup, World } from "./ports.ts";

export async function openLookup(address: RepositoryAddress, world: World): Promise<Lookup> {
  return await (address.forge === "gitlab" ? gitlabLookup(address, world) : githubLookup(address.origin, world));
}
