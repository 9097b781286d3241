// Runs the configured checks that decisions cite, under the rules by which `fix` runs them.
import { shortSha } from "../../core/model/place.ts";
import type { Pull } from "../../core/model/review.ts";
import type { Choice } from "../../core/triage/decide/choice.ts";
import { parsePullUrl } from "../../forge/address.ts";
import { knownHosts, parseRemoteUrl } from "../../forge/locate/remotes.ts";
import { readCheckout } from "../../git/checkout.ts";
import { askGit, findClone } from "../../git/git.ts";
import { openIsolation } from "../../git/isolation.ts";
import type { ProcessContext } from "../../git/program.ts";
import { detachedEnv, openWorktree } from "../../git/worktree.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import { type Runtime, throwIfAborted } from "../../lib/runtime.ts";
import { type Check, loadConfiguration, readOwnConfig } from "../config/config.ts";
import type { NamedPlan } from "../plan-file.ts";
import type { Session } from "../session/session.ts";
import { type CheckContext, firstFailure, linkPackages, requireCurrent, TIMEOUT_MS } from "./checks.ts";
import { settingsOf, withoutForgeTokens } from "./settings.ts";

/** Gives each choice the evidence of the checks that it names. Each check runs once, and unless all pass this throws. */
export async function withChecksRun<T extends { choice: Choice }>(
  chosen: readonly T[],
  file: NamedPlan,
  session: Session,
  runtime: Runtime,
): Promise<T[]> {
  const namesIn = ({ choice }: T): string[] => [...new Set(choice.run_check)];
  const names = [...new Set(chosen.flatMap(namesIn))];
  await requirePassing(names, file, session, runtime);
  const sha = file.plan.target.final_sha;
  return chosen.map((one) => ({
    ...one,
    choice: { ...one.choice, passed: namesIn(one).map((ran) => ({ ran, sha })) },
  }));
}

async function requirePassing(names: string[], file: NamedPlan, session: Session, runtime: Runtime): Promise<void> {
  const sha = file.plan.target.final_sha;
  const own = await readOwnConfig(undefined, runtime);
  const clone = await cloneOfTarget(file, runtime);
  const review = await (await session.reader()).readReview();
  await requireCurrent(file, review.pull, session);
  const { checks, distrust } = settingsOf(await loadConfiguration(review.pull, session.code, own), review);
  const wanted = checksNamed(names, checks, review.pull.baseRef, file);
  await requireFinalCommit(file, review.pull, clone);
  const isolation = distrust ? await requireIsolation(distrust, clone, file) : undefined;

  const worktree = await openWorktree(clone, sha);
  try {
    await linkPackages(clone, worktree, runtime.progress);
    const env = withoutForgeTokens(clone.env);
    for (const check of wanted) {
      runtime.progress(`Running ${check.name} at ${shortSha(sha)}${isolation ? " in bubblewrap" : ""}: ${check.run}`);
      const limits = { timeoutMs: TIMEOUT_MS, signal: runtime.signal };
      // Each gets a clean checkout, since its evidence is about the commit alone.
      const failed = await firstFailure([check], sha, { worktree, isolation, env, limits });
      if (!failed) continue;
      throw new ThreadplanError("invalid-decision", {
        problem: `The check "${check.name}" ${failed.failure} at ${shortSha(sha)}`,
        details: failed.tail,
        state: `${file.name} is unchanged`,
        next: "commit what makes it pass and plan again, or give other evidence",
      });
    }
  } finally {
    await worktree.remove();
    throwIfAborted(runtime);
  }
}

function checksNamed(names: string[], checks: readonly Check[], baseRef: string, file: NamedPlan): Check[] {
  const known = [...new Set(checks.flatMap(({ name }) => name ?? []))];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return checks.filter(({ name }) => name && names.includes(name));
  throw new ThreadplanError("usage", {
    problem: `No configured check is named "${unknown}"${known.length > 0 ? `; there are ${known.join(", ")}` : ""}`,
    state: `${file.name} is unchanged, and nothing was run`,
    next: `give it a \`name\` and a \`run\` under \`checks\`, on ${baseRef} or in your own configuration`,
  });
}

/** The plan says whose base branch gives the commands and the trusted authors, so it has to be this clone's repository. */
async function cloneOfTarget({ name, plan: { target } }: NamedPlan, { cwd, env }: Runtime): Promise<ProcessContext> {
  const { origin, repository } = parsePullUrl(target.url);
  const root = (await findClone(cwd, env))?.root;
  const urls = [...(await readCheckout(cwd, env))?.remotes.values() ?? []].flat();
  const hosts = knownHosts(env);
  const isTarget = (url: string): boolean => {
    const remote = parseRemoteUrl(url, hosts);
    return remote?.origin === origin && remote.repository.toLowerCase() === repository.toLowerCase();
  };
  if (root && urls.some(isTarget)) return { cwd: root, env: detachedEnv(env) };
  throw new ThreadplanError("git", {
    problem: `A check runs only in a clone of ${origin}/${repository}, and ${
      root ? "no remote of this one is that" : "this is not a clone"
    }`,
    state: `${name} is unchanged, and nothing was run`,
    next: `run the command in a clone of that repository${root ? ", or add it as a remote if you trust it" : ""}`,
  });
}

/** Trust is judged for the head, so any commit on top of it has to be one that the person has checked out. */
async function requireFinalCommit(
  { name, plan: { target } }: NamedPlan,
  pull: Pull,
  clone: ProcessContext,
): Promise<void> {
  const sha = target.final_sha;
  const test = sha === pull.tipSha
    ? ["cat-file", "-e", `${sha}^{commit}`]
    : ["merge-base", "--is-ancestor", sha, "HEAD"];
  if (await askGit(test, clone) !== undefined) return;
  throw new ThreadplanError("git", {
    problem: `A check runs on the final commit, and ${shortSha(sha)} is not in the branch that is checked out`,
    state: `${name} is unchanged, and nothing was run`,
    next: `fetch and check out ${pull.headRef}, and run the command again`,
  });
}

async function requireIsolation(
  distrust: string,
  clone: ProcessContext,
  file: NamedPlan,
): Promise<CheckContext["isolation"]> {
  const isolation = await openIsolation(clone);
  if ("confine" in isolation) return isolation;
  throw new ThreadplanError("not-approved", {
    problem: `The head is untrusted (${distrust}), and ${isolation.unavailable}`,
    details: isolation.details,
    state: `${file.name} is unchanged, and nothing was run`,
    next: `${isolation.remedy}, or, if you trust this code, add that login to trusted_authors`,
  });
}
