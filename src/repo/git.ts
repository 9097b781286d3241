import { lstat, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Exit, type Place, runProgram } from "./program.ts";

/** Runs git without prompts. A failure, a missing git included, is an exit code and never an exception. */
export function runGit(
  args: readonly string[],
  { cwd, env }: Place,
  input?: string,
  timeoutMs?: number,
): Promise<Exit> {
  const quiet = { GIT_TERMINAL_PROMPT: "0", GCM_INTERACTIVE: "never", GIT_OPTIONAL_LOCKS: "0", LC_ALL: "C" };
  return runProgram("git", args, { cwd, env: { ...env, ...quiet }, input, timeoutMs });
}

/** What git printed, without the last line break, or undefined when it failed. */
export async function askGit(args: readonly string[], place: Place): Promise<string | undefined> {
  const { code, stdout } = await runGit(args, place);
  return code === 0 ? stdout.toString().replace(/\n$/, "") : undefined;
}

/** The top directory of the work tree. Undefined outside a clone, and when git is not installed. */
export async function findClone(cwd: string, env: Place["env"]): Promise<{ root: string } | undefined> {
  if (!env.GIT_DIR && !await isUnderDotGit(await realpath(cwd).catch(() => cwd))) return undefined;
  const root = await askGit(["rev-parse", "--show-toplevel"], { cwd, env });
  return root ? { root } : undefined;
}

/** Looking costs far less than starting git to hear that this is no clone. */
async function isUnderDotGit(folder: string): Promise<boolean> {
  const isHere = await lstat(join(folder, ".git")).then(() => true, () => false);
  return isHere || (dirname(folder) !== folder && await isUnderDotGit(dirname(folder)));
}
