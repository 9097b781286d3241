// Makes the commits in the temporary checkout. Nothing here touches the person's branch or the plan.
import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import type { CodeChange } from "../../core/fix/change.ts";
import { type Fix, idsOf, type Left, methodOf } from "../../core/fix/choose-fixes.ts";
import { type FileEdit, replaceLines } from "../../core/fix/replacement.ts";
import { commitMessage } from "../../core/fix/subject.ts";
import { runCommand } from "../../git/commands.ts";
import { inShell } from "../../lib/programs.ts";
import { type Message, phrase } from "../../lib/phrase.ts";
import type { Check } from "../config/config.ts";
import type { Session } from "../session/session.ts";
import { type CheckContext, checksFor, firstFailure } from "./checks.ts";
import { parseFindings, task, taskOf } from "./protocol.ts";
import type { Settings } from "./settings.ts";

const MOST_PASSES = 3;

export interface Commit {
  sha: string;
  parent: string;
  subject: string;
  paths: string[];
  /** Empty for a correction that the reviewer asked for. */
  fix: Fix;
  suggestedBy?: string;
}

export interface CommitContext extends CheckContext {
  start: string;
  settings: Settings;
  session: Session;
  planPaths: readonly string[];
  /** Logins and ids, which no commit message may hold. */
  names: readonly string[];
  /** Why this change is not approved, if it is not. */
  objection(change: CodeChange): Promise<Message | undefined>;
  progress(message: string): void;
}

type FixRefusal = Omit<Left, "ids">;
/** Changes the checkout. */
type Edit = () => Promise<{ message: string; claim?: string } | FixRefusal>;
type Attempt = (parent: string, edit: Edit) => Promise<Omit<Commit, "fix"> | FixRefusal>;

export async function makeCommits(
  fixes: readonly Fix[],
  context: CommitContext,
): Promise<{ commits: Commit[]; left: Left[] }> {
  const { settings, session, start } = context;
  const attempt = attempts(context);
  const commits: Commit[] = [];
  const left: Left[] = [];
  for (const [index, fix] of fixes.entries()) {
    context.limits.signal?.throwIfAborted();
    context.progress(`Fixing ${idsOf(fix).join(", ")} (${index + 1} of ${fixes.length})`);
    const tip = commits.at(-1)?.sha ?? start;
    const method = await session.withFacts((facts) => methodOf(fix, tip, facts, !!settings.fixer));
    const replacement = method.holds && method.value.by === "suggestion" ? method.value.replacement : undefined;
    const made = method.holds
      ? await attempt(tip, () => replacement ? suggest(replacement, fix, context) : runFixer(taskOf(fix), context))
      : { reason: method.problem };
    if ("reason" in made) left.push({ ids: idsOf(fix), ...made });
    else commits.push({ ...made, fix, suggestedBy: replacement?.id });
  }
  if (!settings.reviewer || commits.length === 0) return { commits, left };
  const reviewed = await review(commits, attempt, context);
  if (Array.isArray(reviewed)) return { commits: reviewed, left };
  const ids = commits.flatMap(({ fix }) => idsOf(fix));
  return {
    commits: [],
    left: [...left, { ...reviewed, ids, reason: phrase`nothing was kept, since ${reviewed.reason}` }],
  };
}

/** The commits with their corrections, once the reviewer finds nothing in them. */
async function review(
  made: readonly Commit[],
  attempt: Attempt,
  context: CommitContext,
): Promise<Commit[] | FixRefusal> {
  const { worktree, settings, env, limits } = context;
  const commits = [...made];
  for (let pass = 1;; pass++) {
    context.progress(`Reviewing the fixes (pass ${pass} of at most ${MOST_PASSES})`);
    const tip = commits.at(-1)!.sha;
    const cwd = await mkdtemp(join(worktree.folder, "review-"));
    const input = `${await worktree.diff(context.start, tip)}\n`;
    const { failure, stdout, tail } = await runCommand({ ...inShell(settings.reviewer!, { cwd, env }), input }, limits);
    if (failure) return { reason: `fix_reviewer ${failure}`, details: tail };
    const findings = parseFindings(stdout);
    if (!findings.holds) return { reason: `fix_reviewer ${findings.problem}`, details: tail };
    if (findings.value.length === 0) return commits;

    const details = findings.value.map(({ at, text }) => at ? `${at}: ${text}` : text);
    if (pass === MOST_PASSES) return { reason: `fix_reviewer still had findings in pass ${pass}`, details };
    if (!settings.fixer) {
      return { reason: "fix_reviewer had findings, and there is no `fixer` to act on them", details };
    }
    const correction = await attempt(tip, () => runFixer(task(findings.value), context));
    if ("reason" in correction) {
      const reason = phrase`fix_reviewer had findings, and in correcting them ${correction.reason}`;
      return { reason, details: [...details, ...correction.details ?? []] };
    }
    commits.push({ ...correction, fix: [] });
  }
}

/** An edit is committed before the checks run, so nothing that they write can get into a commit. */
function attempts(context: CommitContext): Attempt {
  const { worktree, start } = context;
  // A check that has passed after a fix is not to blame for failing after a later one.
  const failsAtStart = new Map<Check, boolean>();
  return async (parent, edit) => {
    await worktree.reset(parent);
    const edited = await edit();
    if ("reason" in edited) return edited;
    const tree = await worktree.snapshot();
    if (typeof tree !== "string") return { reason: "git cannot add the changed files", details: [tree.refusal] };
    const paths = await worktree.changedPaths(parent, tree);
    if (paths.length === 0) return { reason: "nothing was changed" };
    const plan = paths.find((path) => context.planPaths.includes(path));
    if (plan) return { reason: `the change touches the plan (${plan})` };

    const change = { paths, diff: await worktree.diff(parent, tree) };
    const message = commitMessage(change, edited.message, context.names, edited.claim);
    const sha = await worktree.commit(tree, parent, message);
    const files = await context.session.code.readFiles(paths.map((path) => ({ sha, path })));
    for (const [index, file] of files.entries()) {
      if (file.kind === "unreadable") return { reason: `the changed ${paths[index]} cannot be read: ${file.reason}` };
    }
    const objection = await context.objection(change);
    if (objection) return { reason: objection };

    const checks = checksFor(paths, context.settings.checks);
    const failed = await firstFailure(checks, sha, context);
    if (!failed) {
      for (const check of checks) failsAtStart.set(check, false);
      return { sha, parent, paths, subject: message.split("\n", 1)[0]! };
    }
    const { check, failure, tail } = failed;
    if (!failsAtStart.has(check)) {
      // A check may need what the checks before it have built.
      const before = await firstFailure(checks.slice(0, checks.indexOf(check) + 1), start, context);
      failsAtStart.set(check, before?.check === check);
    }
    const when = failsAtStart.get(check) ? ", and it already fails before any fix" : "";
    return { reason: `the check \`${check.name ?? check.run}\` ${failure}${when}`, details: tail };
  };
}

async function suggest(replacement: FileEdit, fix: Fix, { worktree }: CommitContext): ReturnType<Edit> {
  const isDone = await worktree.edit(replacement.path, (text) => replaceLines(text, replacement));
  const claim = fix.find(({ id }) => id === replacement.id)?.asked.claim;
  return isDone ? { message: "", claim } : { reason: `${replacement.path} is not a regular file` };
}

async function runFixer(input: string, { worktree, settings, env, limits }: CommitContext): ReturnType<Edit> {
  const command = inShell(settings.fixer!, { cwd: worktree.path, env });
  const { failure, stdout, tail } = await runCommand({ ...command, input }, limits);
  return failure ? { reason: `the fixer ${failure}`, details: tail } : { message: stdout };
}
