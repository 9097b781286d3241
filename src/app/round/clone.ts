// What a round reads from the person's clone, and the two commits that it makes there.
import { posix, relative, sep } from "node:path";
import { commitMessage } from "../../core/fix/subject.ts";
import { PLAN_SCHEMA_FILE } from "../../core/plan/yaml/codec.ts";
import { localHead, readCheckout } from "../../git/checkout.ts";
import { askGit, findClone, runGit } from "../../git/git.ts";
import type { ProcessContext } from "../../git/program.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import { isOutside } from "../../lib/files.ts";
import { phrase, useCase } from "../../lib/phrase.ts";
import type { Runtime } from "../../lib/runtime.ts";
import type { NamedPlan } from "../plan-file.ts";
import { isBranchOf } from "../session/same-pull.ts";

/** A clone that has the pull request's branch checked out. Paths are from its root. */
export interface Branch {
  place: ProcessContext;
  head: string;
  /** The plan and the schema beside it. Empty if the plan is kept outside the clone. */
  planPaths: string[];
  uncommitted: string[];
}

/** Undefined on any other branch, whose changes are no part of this round. */
export async function readBranch({ path, plan }: NamedPlan, { cwd, env }: Runtime): Promise<Branch | undefined> {
  const root = (await findClone(cwd, env))?.root;
  if (!root) return undefined;
  const place = { cwd: root, env };
  const [checkout, head] = await Promise.all([readCheckout(cwd, env), localHead({ cwd, env })]);
  const { url, head_ref: headRef } = plan.target;
  if (!head || !checkout?.branch || !isBranchOf(checkout, { url, headRef })) return undefined;
  const own = relative(root, path).split(sep).join("/");
  const planPaths = isOutside(root, path) ? [] : [own, posix.join(posix.dirname(own), PLAN_SCHEMA_FILE)];
  return { place, head: head.sha, planPaths, uncommitted: head.dirty.filter((one) => !planPaths.includes(one)) };
}

/** New files that a commit of the tracked ones would leave out. */
export async function untrackedFiles({ place, planPaths }: Branch): Promise<string[]> {
  const paths = await listFiles(["--others", "--exclude-standard"], place);
  return paths.filter((path) => !planPaths.includes(path) && !isPlanName(path));
}

/** The uncommitted changes, and a subject for their commit. */
export async function readChanges({ place, uncommitted: paths }: Branch): Promise<{ diff: string; subject: string }> {
  const options = ["--no-color", "--no-ext-diff", "--no-textconv"];
  const diff = await askGit(["diff", ...options, "HEAD", "--", ...literal(paths)], place) ?? "";
  return { diff, subject: commitMessage({ paths, diff }, "", []) };
}

/** False for a branch that is behind, or that only shares its name with a fork's branch. */
export async function holdsCommit({ place }: Branch, sha: string): Promise<boolean> {
  return (await runGit(["merge-base", "--is-ancestor", sha, "HEAD"], place)).code === 0;
}

/** The plan's files that have changed, if this repository keeps its plans in git. */
export async function planFilesToCommit({ place, planPaths }: Branch): Promise<string[]> {
  const [own] = planPaths;
  if (!own) return [];
  const tracked = await listFiles(["--", ...literal([posix.dirname(own)])], place);
  if (!tracked.some((path) => path === own || isPlanName(path))) return [];
  const options = ["--porcelain", "-z", "--no-renames", "--untracked-files=all"];
  const status = await askGit(["status", ...options, "--", ...literal(planPaths)], place) ?? "";
  const changed = status.split("\0").filter(Boolean).map((line) => line.slice(3));
  return changed.includes(own) ? changed : [];
}

/** Commits these paths alone, whatever else is staged. The clone's hooks run as they do for any commit. */
export async function commitPaths(
  paths: readonly string[],
  subject: string,
  { place, planPaths }: Branch,
): Promise<void> {
  const mayBeNew = paths.filter((path) => planPaths.includes(path));
  if (mayBeNew.length > 0) await runGit(["add", "--intent-to-add", "--", ...literal(mayBeNew)], place);
  const { code, stdout, stderr } = await runGit(["commit", "--quiet", "-m", subject, "--", ...literal(paths)], place);
  if (code === 0) return;
  throw new ThreadplanError("git", {
    problem: `Git did not commit ${paths.join(", ")}`,
    details: `${stdout.toString()}${stderr}`.split("\n").filter((line) => line.trim()),
    state: "the changes are still in your work tree, and nothing more was published",
    next: phrase`commit them yourself, and run ${useCase("round")} again`,
  });
}

async function listFiles(options: readonly string[], place: ProcessContext): Promise<string[]> {
  return (await askGit(["ls-files", "-z", ...options], place) ?? "").split("\0").filter(Boolean);
}

function isPlanName(path: string): boolean {
  return /(^|\/)[pm]r-\d+\.yaml$/.test(path);
}

/** A file's name may hold characters that git would read as a pattern. */
function literal(paths: readonly string[]): string[] {
  return paths.map((path) => `:(literal)${path}`);
}
