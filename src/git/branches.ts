import { askGit } from "./git.ts";
import type { ProcessContext } from "./program.ts";

/** Undefined when the clone has no such branch. */
export function branchTip(branch: string, place: ProcessContext): Promise<string | undefined> {
  return askGit(["show-ref", "--verify", "--hash", `refs/heads/${branch}`], place);
}

/** How many commits `sha` has that `other` lacks: a commit, or `--remotes`. Undefined when the clone lacks either. */
export async function countCommits(sha: string, other: string, place: ProcessContext): Promise<number | undefined> {
  const count = await askGit(["rev-list", "--count", sha, "--not", other, "--"], place);
  return count === undefined ? undefined : Number(count);
}
