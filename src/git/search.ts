import { isCommitId } from "./files.ts";
import { findClone, runGit } from "./git.ts";
import type { ProcessContext } from "./program.ts";

const TIMEOUT_MS = 10_000;
const UNREAD = /^error: '[0-9a-f]+:(.*)': unable to read [0-9a-f]+$/;

export interface Match {
  path: string;
  line: number;
  text: string;
}

/** The root of the clone at `cwd`, if it has the commit. */
export async function cloneWith(sha: string, { cwd, env }: ProcessContext): Promise<string | undefined> {
  const clone = isCommitId(sha) ? await findClone(cwd, env) : undefined;
  const found = clone && await runGit(["cat-file", "-e", `${sha}^{commit}`], { cwd, env });
  return found?.code === 0 ? clone!.root : undefined;
}

/**
 * Searches a commit's text files for a fixed text. `unread` names the files whose content the clone lacks.
 * Undefined without a clone that has the commit.
 */
export async function grepCommit(
  sha: string,
  text: string,
  place: ProcessContext,
): Promise<{ matches: Match[]; unread: string[]; isCutShort: boolean } | undefined> {
  const root = await cloneWith(sha, place);
  if (!root) return undefined;
  // No line holds a line break, and git would search for each line of the text by itself.
  if (text.includes("\n")) return { matches: [], unread: [], isCutShort: false };
  const options = ["-nIzF", "--no-color", "--no-column", "--no-textconv", ...text === text.toLowerCase() ? ["-i"] : []];
  // A user's `submodule.recurse` would add matches in files that this repository cannot read or cite.
  const args = ["grep", "--no-recurse-submodules", ...options, "-e", text, sha, "--"];
  const { code, stdout, stderr } = await runGit(args, { cwd: root, env: place.env }, undefined, TIMEOUT_MS);
  const matches = stdout.toString().split("\n").flatMap((row): Match[] => {
    const [name = "", line, found] = row.split("\0");
    return found === undefined ? [] : [{ path: name.slice(sha.length + 1), line: Number(line), text: found.trimEnd() }];
  });
  // Git reports a file once for each attempt to read it.
  const errors = [...new Set(stderr.split("\n").filter(Boolean))];
  const unread = errors.flatMap((error) => UNREAD.exec(error)?.[1] ?? []);
  // Exit code 1 means that nothing matched.
  return { matches, unread, isCutShort: code > 1 || errors.length > unread.length };
}
