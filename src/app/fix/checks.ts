// Runs configured checks on a commit, confined where the head is untrusted.
import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { shortSha } from "../../core/model/place.ts";
import type { Pull } from "../../core/model/review.ts";
import type { Target } from "../../core/plan/schema.ts";
import { isUnder } from "../../core/triage/decide/selection.ts";
import { type CommandLimits, installedPackages, runCommand } from "../../git/commands.ts";
import type { Isolation } from "../../git/isolation.ts";
import type { ProcessContext } from "../../git/program.ts";
import type { Worktree } from "../../git/worktree.ts";
import { errnoOf, ThreadplanError } from "../../lib/errors.ts";
import { phrase, useCase } from "../../lib/phrase.ts";
import { inShell } from "../../lib/programs.ts";
import type { Runtime } from "../../lib/runtime.ts";
import type { Check } from "../config/config.ts";
import type { NamedPlan } from "../plan-file.ts";
import type { Session } from "../session/session.ts";

export const TIMEOUT_MS = 15 * 60_000;

export interface CheckContext {
  worktree: Worktree;
  /** For the fixer, the reviewer and a trusted head's checks. */
  env: ProcessContext["env"];
  /** Present when the checks have to be confined. */
  isolation?: Exclude<Isolation, { unavailable: string }>;
  limits: CommandLimits;
}

export interface FailedCheck {
  check: Check;
  failure: string;
  tail: string[];
}

export function checksFor(changed: readonly string[], checks: readonly Check[]): Check[] {
  return checks.filter(({ paths }) => !paths || paths.some((glob) => changed.some((path) => isUnder(path, glob))));
}

/** Node and npm look in the folders above the checkout too, where no commit can pick the link up. */
export async function linkPackages(
  clone: ProcessContext,
  { folder }: Pick<Worktree, "folder">,
  progress: Runtime["progress"],
): Promise<void> {
  const packages = await installedPackages(clone.cwd);
  if (!packages) return;
  // On Windows a symbolic link needs a privilege, and a junction does not. Other systems ignore the type.
  await symlink(packages, join(folder, "node_modules"), "junction").catch((error: unknown) => {
    // Some file systems have no links at all, and a check that needs no packages can still pass.
    progress(`Cannot link ${packages} (${errnoOf(error)}), so a check or fixer that needs it has to install its own.`);
  });
}

/** Runs the checks in order on a clean checkout of the commit, and stops at the first that fails. */
export async function firstFailure(
  checks: readonly Check[],
  sha: string,
  { worktree, isolation, env, limits }: CheckContext,
): Promise<FailedCheck | undefined> {
  if (checks.length === 0) return undefined;
  const runIn = async (cwd: string): Promise<FailedCheck | undefined> => {
    for (const check of checks) {
      const command = isolation ? isolation.confine(check.run, cwd) : inShell(check.run, { cwd, env });
      const { failure, tail } = await runCommand(command, {
        ...limits,
        timeoutMs: check.timeout ? check.timeout * 1000 : limits.timeoutMs,
      });
      if (failure) return { check, failure, tail };
    }
    return undefined;
  };
  await worktree.reset(sha);
  return await (isolation ? worktree.withCopy(runIn) : runIn(worktree.path));
}

export async function requireCurrent({ name, plan }: NamedPlan, pull: Pull, session: Session): Promise<void> {
  const problem = await whyNotCurrent(plan.target, pull, session);
  if (problem) throw new ThreadplanError("stale", { problem, next: phrase`run ${useCase("plan", [name])}` });
}

async function whyNotCurrent(target: Target, pull: Pull, { code }: Session): Promise<string | undefined> {
  if (pull.state !== "open") return `${pull.url} is ${pull.state}`;
  if (pull.repository.id !== target.repository_id) return `${pull.url} is not in the repository that was planned`;
  if (![target.head_sha, target.final_sha].includes(pull.tipSha)) {
    return `The head moved from ${shortSha(target.head_sha)} to ${shortSha(pull.tipSha)}`;
  }
  // Trust is judged for this pull request, so a plan may not point at code from elsewhere.
  const isElsewhere = await code.ancestry(pull.tipSha, target.final_sha) === "not-ancestor";
  return isElsewhere ? `The final commit ${shortSha(target.final_sha)} is not on top of the head` : undefined;
}
