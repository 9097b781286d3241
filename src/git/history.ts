import type { Ancestry, Comparison } from "../core/model/review.ts";
import { isCommitId } from "./files.ts";
import { askGit, runGit } from "./git.ts";
import type { ProcessContext } from "./program.ts";

export interface LocalCommit {
  sha: string;
  /** None at the edge of a shallow clone. */
  parents: string[];
  message: string;
}

/** Each answer is undefined where the clone lacks the objects to be sure of it. */
export interface LocalHistory {
  changedPaths(from: string, to: string): Promise<string[] | undefined>;
  /** Like `changedPaths`, with the deleted paths too. */
  differingPaths(from: string, to: string): Promise<string[] | undefined>;
  compare(from: string, to: string): Promise<Comparison | undefined>;
  ancestry(commit: string, descendant: string): Promise<Ancestry | undefined>;
  /** This commit and its nearest ancestors, each before its parents. */
  latest(sha: string, count: number): Promise<LocalCommit[] | undefined>;
  /** The commits at which the clone's history of this one ends. */
  rootsOf(sha: string): Promise<string[]>;
}

interface Clone extends ProcessContext {
  /** What git said of commits that it has. */
  answers: Map<string, string>;
  /** The commits that git has listed, by their full ids. */
  listed: Map<string, LocalCommit>;
}

export function localHistory(place: ProcessContext): LocalHistory {
  const clone: Clone = { ...place, answers: new Map(), listed: new Map() };
  return {
    changedPaths: (from: string, to: string): Promise<string[] | undefined> => diff(clone, from, to, "--diff-filter=d"),
    differingPaths: (from: string, to: string): Promise<string[] | undefined> => diff(clone, from, to),
    compare: (from: string, to: string): Promise<Comparison | undefined> => compare(clone, from, to),
    ancestry: (commit: string, to: string): Promise<Ancestry | undefined> => ancestry(clone, commit, to),
    async latest(sha: string, count: number): Promise<LocalCommit[] | undefined> {
      const known = clone.listed.get(sha);
      // A commit listed without parents may be the edge of a shallow clone that has since been deepened, so ask again.
      if (count === 1 && known?.parents.length) return [known];
      const commits = isCommitId(sha) ? await log(clone, `--max-count=${count}`, `${sha}^{commit}`) : undefined;
      return isNamedBy(sha, commits?.[0]?.sha) ? commits : undefined;
    },
    async rootsOf(sha: string): Promise<string[]> {
      const commit = await findCommit(clone, sha);
      const roots = commit && await askGit(["rev-list", "--max-parents=0", commit, "--"], clone);
      return roots ? roots.split("\n") : [];
    },
  };
}

async function diff(clone: Clone, from: string, to: string, ...filters: string[]): Promise<string[] | undefined> {
  if (!isCommitId(from) || !isCommitId(to)) return undefined;
  const options = ["-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", ...filters];
  const listing = await askOnce(["diff-tree", ...options, `${from}^{commit}`, `${to}^{commit}`, "--"], clone);
  return listing?.split("\0").filter((path) => path !== "").sort();
}

async function compare(clone: Clone, from: string, to: string): Promise<Comparison | undefined> {
  const [base, head] = await findBoth(clone, from, to);
  if (!base || !head) return undefined;
  if (base === head) return { mergeBase: base, paths: [], commits: [] };
  const commits = await log(clone, "--reverse", `${base}..${head}`);
  if (!commits) return undefined;
  const mergeBase = growOnlyFrom(base, commits) ? base : await certainMergeBase(clone, base, head, commits.length);
  if (!mergeBase) return undefined;
  const paths = await diff(clone, mergeBase, head);
  return { mergeBase, paths, commits: commits.map(({ sha, message }) => ({ sha, message })) };
}

/** Whether every path back from these commits leads to `base`. It is then the merge base, and git need not be asked. */
function growOnlyFrom(base: string, commits: readonly LocalCommit[]): boolean {
  const inside = new Set([base, ...commits.map(({ sha }) => sha)]);
  return commits.length > 0 &&
    commits.every(({ parents }) => parents.length > 0 && parents.every((parent) => inside.has(parent)));
}

/** `count` is the number of commits that the head has and the base lacks. */
async function certainMergeBase(clone: Clone, base: string, head: string, count: number): Promise<string | undefined> {
  const [mergeBase, ...others] = (await askGit(["merge-base", "--all", base, head], clone))?.split("\n") ?? [];
  // Of several merge bases, only the forge knows which one it measures from.
  if (!mergeBase || others.length > 0) return undefined;
  if (await isWhole(clone)) return mergeBase;
  // What was cut off can hide a way from the base to one of these commits, unless it all lies behind the merge base.
  const cutEnds = await askGit(["rev-list", "--max-parents=0", `${head}..${base}`, "--"], clone);
  const later = await askGit(["rev-list", "--count", "--ancestry-path", `${mergeBase}..${head}`, "--"], clone);
  return cutEnds === "" && Number(later) === count ? mergeBase : undefined;
}

async function log(clone: Clone, ...range: string[]): Promise<LocalCommit[] | undefined> {
  const options = ["--date-order", "--encoding=UTF-8", "--format=%P%n%B%x00"];
  const listing = await askGit(["rev-list", ...options, ...range, "--"], clone);
  return listing?.split("\0").slice(0, -1).map((entry) => {
    const [header = "", parents = "", ...lines] = entry.trimStart().split("\n");
    const sha = header.replace("commit ", "");
    const commit = { sha, parents: parents ? parents.split(" ") : [], message: lines.join("\n").trimEnd() };
    clone.listed.set(sha, commit);
    return commit;
  });
}

async function ancestry(clone: Clone, commit: string, descendant: string): Promise<Ancestry | undefined> {
  if (!isCommitId(commit) || !isCommitId(descendant)) return "unknown-commit";
  const [older, newer] = await findBoth(clone, commit, descendant);
  if (!older || !newer) return undefined;
  if (older === newer || clone.listed.get(newer)?.parents.includes(older)) return "ancestor";
  const { code } = await runGit(["merge-base", "--is-ancestor", older, newer], clone);
  if (code === 0) return "ancestor";
  // In a shallow clone, the way between the two can lie in the part that was cut off.
  return code === 1 && await isWhole(clone) ? "not-ancestor" : undefined;
}

async function isWhole(clone: Clone): Promise<boolean> {
  return await askGit(["rev-parse", "--is-shallow-repository"], clone) === "false";
}

function findBoth(clone: Clone, one: string, other: string): Promise<[string | undefined, string | undefined]> {
  const first = findCommit(clone, one);
  return Promise.all([first, one === other ? first : findCommit(clone, other)]);
}

async function findCommit(clone: Clone, sha: string): Promise<string | undefined> {
  if (!isCommitId(sha)) return undefined;
  if (clone.listed.has(sha)) return sha;
  const found = await askOnce(["rev-parse", "--verify", "--quiet", `${sha}^{commit}`], clone);
  return isNamedBy(sha, found) ? found : undefined;
}

/** A branch or tag can have a name that looks like an abbreviation. */
function isNamedBy(sha: string, found: string | undefined): boolean {
  return found?.startsWith(sha.toLowerCase()) ?? false;
}

/** For an answer that cannot change. A failure is not kept, since a missing commit may arrive. */
async function askOnce(args: readonly string[], clone: Clone): Promise<string | undefined> {
  const key = args.join(" ");
  const answer = clone.answers.get(key) ?? await askGit(args, clone);
  if (answer !== undefined) clone.answers.set(key, answer);
  return answer;
}
