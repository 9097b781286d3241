import { mkdir, mkdtemp, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { ThreadplanError } from "../lib/errors.ts";
import { askGit, runGit } from "./git.ts";
import { type ProcessContext, runProgram } from "./program.ts";

/** A temporary checkout with its own index. Its commits go into the clone's objects, and move no branch. */
export interface Worktree {
  /** The private folder that holds the checkout. */
  folder: string;
  path: string;
  gitDir: string;
  /** Changes a tracked file. False for a link, which could lead out of the checkout. */
  edit(path: string, change: (text: string) => string): Promise<boolean>;
  /** The tree of the files as they stand, or why git refuses them. */
  snapshot(): Promise<string | { refusal: string }>;
  commit(tree: string, parent: string, message: string): Promise<string>;
  diff(from: string, to: string): Promise<string>;
  changedPaths(from: string, to: string): Promise<string[]>;
  /** Makes the checkout exactly this commit, whatever a tool has left in it. */
  reset(sha: string): Promise<void>;
  /** Gives the files, without `.git`, to code that may do anything to them. */
  withCopy<T>(use: (path: string) => Promise<T>): Promise<T>;
  remove(): Promise<void>;
}

// A hooks path or a monitor that is relative names a program of the checked-out commit.
const NO_HOOKS = [`core.hooksPath=${devNull}`, "core.fsmonitor=false", "submodule.recurse=false", "gc.auto=0"]
  .flatMap((setting) => ["-c", setting]);
const WHOLE = ["-c", "core.sparseCheckout=false"];

/** Without what would point git at the person's own index. */
export function detachedEnv(env: ProcessContext["env"]): ProcessContext["env"] {
  const kept = Object.entries(env).filter(([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR)$/.test(name));
  return Object.fromEntries(kept);
}

export async function openWorktree(clone: ProcessContext, sha: string): Promise<Worktree> {
  const folder = await realpath(await mkdtemp(join(clone.env.TMPDIR || tmpdir(), "threadplan-fix-")));
  const path = join(folder, "checkout");
  const outside = { cwd: clone.cwd, env: detachedEnv(clone.env) };
  const remove = async (): Promise<void> => {
    await removeFolder(folder, outside);
    await runGit([...NO_HOOKS, "worktree", "remove", "--force", "--force", path], outside);
  };
  let gitDir: string;
  try {
    await mustGit([...WHOLE, "worktree", "add", "--detach", "--no-checkout", path, sha], outside);
    gitDir = await mustGit(["rev-parse", "--absolute-git-dir"], { ...outside, cwd: path });
  } catch (error) {
    await remove();
    throw error;
  }
  // Named outright, so that nothing which a tool does to the checkout's `.git` file redirects us.
  const inside = { cwd: path, env: { ...outside.env, GIT_DIR: gitDir, GIT_WORK_TREE: path } };
  const git = (...args: string[]): Promise<string> => mustGit([...WHOLE, ...args], inside);
  const isSigned = await askGit(["config", "--type=bool", "commit.gpgSign"], outside) === "true";

  return {
    folder,
    path,
    gitDir,
    remove,
    async edit(name: string, change: (text: string) => string): Promise<boolean> {
      const file = join(path, name);
      if (await realpath(file).catch(() => undefined) !== file) return false;
      await writeFile(file, change(await readFile(file, "utf8")));
      return true;
    },
    async snapshot(): Promise<string | { refusal: string }> {
      const { code, stderr } = await runGit([...NO_HOOKS, ...WHOLE, "add", "--all"], inside);
      return code === 0 ? await git("write-tree") : { refusal: stderr.trim() };
    },
    commit: (tree, parent, message) =>
      mustGit(["commit-tree", ...isSigned ? ["-S"] : [], "-p", parent, tree], outside, `${message}\n`),
    diff: (from, to) => git("diff-tree", "-r", "-p", "--no-renames", "--no-ext-diff", "--no-textconv", from, to),
    changedPaths: async (from, to) =>
      (await git("diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to)).split("\0").filter(Boolean),
    async reset(to: string): Promise<void> {
      // A tool that was killed inside git leaves this behind.
      await rm(join(gitDir, "index.lock"), { force: true });
      // A tool may have checked out a branch, which a reset would move.
      await git("update-ref", "--no-deref", "HEAD", to);
      await git("reset", "--quiet", "--hard");
      await git("clean", "-ffdxq");
    },
    async withCopy<T>(use: (path: string) => Promise<T>): Promise<T> {
      const copy = join(folder, "copy");
      await mkdir(copy);
      try {
        await git("checkout-index", "--all", `--prefix=${copy}/`);
        return await use(copy);
      } finally {
        await removeFolder(copy, outside);
      }
    },
  };
}

/** Moves the checked-out branch, unless that would touch uncommitted work. Returns git's reason if it does not. */
export async function fastForward(clone: ProcessContext, sha: string): Promise<string | undefined> {
  const options = ["--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash"];
  const { code, stderr } = await runGit([...NO_HOOKS, "merge", ...options, sha], clone);
  return code === 0 ? undefined : stderr.trim();
}

export async function createBranch(clone: ProcessContext, name: string, sha: string): Promise<void> {
  if (await askGit(["rev-parse", "--verify", "--quiet", `refs/heads/${name}`], clone) === sha) return;
  await mustGit(["branch", "--no-track", name, sha], clone);
}

async function removeFolder(folder: string, place: ProcessContext): Promise<void> {
  // On Windows, a program that was just ended can hold its files for a moment longer.
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  // Some build tools leave folders that cannot be written.
  await remove().catch(() => runProgram("chmod", ["-R", "u+rwx", folder], place).then(remove));
}

async function mustGit(args: readonly string[], place: ProcessContext, input?: string): Promise<string> {
  const { code, stdout, stderr } = await runGit([...NO_HOOKS, ...args], place, input);
  if (code === 0) return stdout.toString().replace(/\n$/, "");
  throw new ThreadplanError("git", {
    problem: "Git failed while making the fixes",
    details: stderr.trim().split("\n"),
    state: "your branch, your files and the plan are unchanged",
    next: "correct what git names above, and run the command again",
  });
}
