// Committing a plan must not make it stale. Everything that reads the forge sees a branch without such commits at its
// end, so no guard, rule or report has to know of them. Only a push and the checks need the real tip.
import { posix, relative, sep } from "node:path";
import type { Comment, Pull, Thread } from "../../core/model/review.ts";
import { PLAN_SCHEMA_FILE } from "../../core/plan/yaml/codec.ts";
import { planPathOf } from "../../forge/address.ts";
import type { ReviewReader } from "../../forge/ports.ts";
import { findClone } from "../../git/git.ts";
import type { CodeReader } from "../../git/ports.ts";
import type { Runtime } from "../../lib/runtime.ts";

const MOST_PLAN_COMMITS = 50;

export interface PlanCommits {
  /** The own files of the plan for the pull request at `url`, from the repository's root. */
  paths(url: string): Promise<string[]>;
  /** This commit and those under it, down to the newest that changes anything but the plan. That one is last. */
  chainFrom(sha: string, url: string): Promise<string[]>;
}

/** The paths come from where the plan is, never from what it says: a plan cannot declare code to be no change. */
export function planCommits(planPath: string | undefined, code: CodeReader, { cwd, env }: Runtime): PlanCommits {
  let own: Promise<string[]> | undefined;
  const ownPath = async (): Promise<string[]> => {
    const root = planPath && (await findClone(cwd, env))?.root;
    const path = root && relative(root, planPath).split(sep).join("/");
    return path && !path.startsWith("../") ? [path] : [];
  };
  const paths = async (url: string): Promise<string[]> =>
    [planPathOf(url), ...await (own ??= ownPath())]
      .flatMap((path) => [path, posix.join(posix.dirname(path), PLAN_SCHEMA_FILE)]);
  return {
    paths,
    async chainFrom(sha: string, url: string): Promise<string[]> {
      const [chain, ignored] = [[sha], await paths(url)];
      while (chain.length <= MOST_PLAN_COMMITS) {
        const commit = await code.readCommit(chain.at(-1)!);
        const isPlanOnly = commit?.parents.length === 1 && commit.paths.length > 0 &&
          commit.paths.every((path) => ignored.includes(path));
        if (!isPlanOnly) break;
        chain.push(commit.parents[0]!);
      }
      return chain;
    },
  };
}

export function lookingPastPlanCommits(reader: ReviewReader, commits: PlanCommits): ReviewReader {
  // From the real tip down, as last read.
  let chain: string[] = [];
  const folded = (sha: string): string => chain.includes(sha) ? chain.at(-1)! : sha;
  const foldComment = (comment: Comment): Comment =>
    comment.reviewedSha ? { ...comment, reviewedSha: folded(comment.reviewedSha) } : comment;
  const foldThread = (thread: Thread): Thread => ({ ...thread, comments: thread.comments.map(foldComment) });
  const foldPull = async (pull: Pull): Promise<Pull> => {
    chain = await commits.chainFrom(pull.tipSha, pull.url);
    return { ...pull, branchSha: pull.tipSha, tipSha: chain.at(-1)!, reportedSha: folded(pull.reportedSha) };
  };
  const readThreads: ReviewReader["readThreads"] = async (ids) => {
    const read = await reader.readThreads(ids);
    return { ...read, pull: await foldPull(read.pull), threads: read.threads.map(foldThread) };
  };
  const currentChain = async (): Promise<string[]> => {
    if (chain.length === 0) await readThreads([]);
    return chain;
  };

  return {
    ...reader,
    readThreads,
    async readReview(reactionsIn?: readonly string[]): ReturnType<ReviewReader["readReview"]> {
      const review = await reader.readReview(reactionsIn);
      const pull = await foldPull(review.pull);
      return { ...review, pull, threads: review.threads.map(foldThread), reviews: review.reviews.map(foldComment) };
    },
    readChecks: async (sha) => await reader.readChecks((await currentChain()).includes(sha) ? chain[0]! : sha),
    async readRuns(shas, options): ReturnType<ReviewReader["readRuns"]> {
      const current = await currentChain();
      const runs = await reader.readRuns(
        [...new Set(shas.flatMap((sha) => current.includes(sha) ? current : sha))],
        options,
      );
      return Array.isArray(runs) ? runs.map((run) => ({ ...run, sha: folded(run.sha), listedAt: run.sha })) : runs;
    },
    async readReviewRequests(): ReturnType<ReviewReader["readReviewRequests"]> {
      const requests = await reader.readReviewRequests();
      return Array.isArray(requests)
        ? requests.map((one) => ({ ...one, headSha: one.headSha && folded(one.headSha) }))
        : requests;
    },
  };
}
