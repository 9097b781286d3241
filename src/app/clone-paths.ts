import { realpath } from "node:fs/promises";
import { join, relative } from "node:path";
import { findClone } from "../git/git.ts";
import type { ProcessContext } from "../git/program.ts";

/** Turns paths from the top of the repository into paths from the current folder. Outside a clone they stay as they are. */
export async function pathsFromHere({ cwd, env }: ProcessContext): Promise<(path: string) => string> {
  const clone = await findClone(cwd, env);
  const top = clone && relative(await realpath(cwd), clone.root);
  return (path) => top ? join(top, path) : path;
}
