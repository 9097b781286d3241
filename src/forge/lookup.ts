// The reads that find a pull request when its URL was not given.
import type { RepositoryAddress } from "./address.ts";
import { githubLookup } from "./github/lookup.ts";
import { gitlabLookup } from "./gitlab/lookup.ts";
import type { World } from "./ports.ts";

/** One host. Every repository is named as in an address. */
export interface Lookup {
  describe(repository: string): Promise<{ id: string; name: string; defaultBranch?: string; parent?: string }>;
  /** Undefined when the repository has no pull request with this number. */
  isOpen(repository: string, number: number): Promise<boolean | undefined>;
  /** All of them, or just those from a branch of this name, in whichever fork. */
  openPulls(repository: string, branch?: string): Promise<{ number: number; headRepositoryId?: string }[]>;
}

export async function openLookup(address: RepositoryAddress, world: World): Promise<Lookup> {
  return await (address.forge === "gitlab" ? gitlabLookup(address, world) : githubLookup(address.origin, world));
}
