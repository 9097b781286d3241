import { chooseFixes, idsOf, type Left, methodOf } from "../../core/fix/choose-fixes.ts";
import { shortSha } from "../../core/model/place.ts";
import type { Pull } from "../../core/model/review.ts";
import { checkKeys } from "../../core/plan/check.ts";
import { itemsOf } from "../../core/plan/steps.ts";
import { withRequests } from "../../core/triage/ledger/split-review.ts";
import { conversationsById, liveRequestsOf } from "../../core/triage/requests.ts";
import { parsePullUrl } from "../../forge/address.ts";
import { connect } from "../../forge/connect.ts";
import { askGit, findClone } from "../../git/git.ts";
import { openIsolation } from "../../git/isolation.ts";
import type { ProcessContext } from "../../git/program.ts";
import { detachedEnv, openWorktree } from "../../git/worktree.ts";
import { messageOf, ThreadplanError } from "../../lib/errors.ts";
import { phrase, useCase } from "../../lib/phrase.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { loadConfiguration, readOwnConfig } from "../config/config.ts";
import { type PlanFile, readPlanFile, requireSound } from "../plan-file.ts";
import { openSession } from "../session/session.ts";
import { approve, type Approver, type FixPreview } from "./approval.ts";
import { deliver, type Delivery, startOf } from "./branch.ts";
import { checksFor, linkPackages, requireCurrent, TIMEOUT_MS } from "./checks.ts";
import { type Commit, type CommitContext, makeCommits } from "./commits.ts";
import { record, type Recorded } from "./record.ts";
import { settingsOf, withoutForgeTokens } from "./settings.ts";

export interface FixOptions extends Approver {
  dryRun?: boolean;
  config?: string;
  /** For each run of a check, the fixer or the reviewer. */
  timeoutMs?: number;
  /** Stops the running tool and keeps nothing. */
  signal?: AbortSignal;
  onPreview(preview: FixPreview): void;
}

export interface FixReport extends Recorded {
  commits: Commit[];
  delivery?: Delivery;
  /** Neither checks nor a reviewer have looked at the commits. */
  unchecked?: boolean;
}

interface FixJob extends Pick<CommitContext, "session" | "isolation"> {
  preview: FixPreview;
  pull: Pull;
  clone: ProcessContext;
}

/** Turns `confirmed` actions into local commits, and records them in the plan. Nothing is written to the forge. */
export async function fix(name: string, options: FixOptions, runtime: Runtime): Promise<FixReport> {
  const file = await readPlanFile(name, runtime.cwd);
  requireSound(checkKeys(file.plan), file);
  const nothing = (left: Left[]): FixReport => ({ commits: [], fixed: [], left, warnings: [] });
  if (!file.plan.ledger.some(({ actions }) => actions.some(({ verdict }) => verdict === "confirmed"))) {
    return nothing([]);
  }

  const job = await prepare(file, options, runtime);
  const { preview } = job;
  if (preview.fixes.length === 0) return nothing(preview.left);
  options.signal?.throwIfAborted();
  options.onPreview(preview);
  if (options.dryRun) return nothing([]);
  await requireIdentity(job.clone);
  const objection = await approve(preview, options, runtime.progress);
  const report = await carryOut(job, file, { ...options, objection }, runtime);
  return { ...report, left: [...preview.left, ...report.left] };
}

async function prepare(file: PlanFile, options: FixOptions, runtime: Runtime): Promise<FixJob> {
  const { plan, plan: { target } } = file;
  const own = await readOwnConfig(options.config, runtime);
  const root = (await findClone(runtime.cwd, runtime.env))?.root;
  if (!root) {
    throw new ThreadplanError("git", {
      problem: "Fixes are local commits, and this is not a clone",
      next: `run the command in a clone with ${target.head_ref} checked out`,
    });
  }
  const clone = { cwd: root, env: detachedEnv(runtime.env) };
  const session = openSession(runtime, () => connect(parsePullUrl(target.url), runtime), file.path);
  const review = await (await session.reader()).readReview();
  const { pull } = review;
  await requireCurrent(file, pull, session);
  const settings = settingsOf(await loadConfiguration(pull, session.code, own), review);
  const start = await startOf(target, pull, session.planCommits, clone);

  const conversations = await session.conversations(withRequests(review, plan.policy), plan.policy);
  const items = itemsOf(plan);
  const chosen = chooseFixes(items, liveRequestsOf(items, conversationsById(conversations)));
  const methods = await session.withFacts((facts) =>
    chosen.fixes.map((one) => methodOf(one, start, facts, !!settings.fixer))
  );
  const isolation = settings.distrust && settings.checks.length > 0 ? await openIsolation(clone) : undefined;
  const preview: FixPreview = { start, fixes: [], left: chosen.left, settings };
  for (const [index, fix] of chosen.fixes.entries()) {
    const method = methods[index]!;

    if (method.holds) preview.fixes.push({ fix, method: method.value });
    else preview.left.push({ ids: idsOf(fix), reason: method.problem });
  }
  if (!isolation || "confine" in isolation) return { preview, pull, clone, session, isolation };

  const ids = preview.fixes.splice(0).flatMap((one) => idsOf(one.fix));
  const reason = `the checks did not run, so no fix is kept. The head is untrusted (${settings.distrust}), and ` +
    `${isolation.unavailable}. You can ${isolation.remedy}, or, if you trust this code, add that login to trusted_authors`;
  if (ids.length > 0) preview.left.push({ ids, reason, details: isolation.details });
  return { preview, pull, clone, session };
}

async function carryOut(
  { preview: { start, fixes, settings }, pull, clone, session, isolation }: FixJob,
  { name, plan }: PlanFile,
  { objection, config, signal, timeoutMs = TIMEOUT_MS }: FixOptions & Pick<CommitContext, "objection">,
  runtime: Runtime,
): Promise<FixReport> {
  const worktree = await openWorktree(clone, start);
  try {
    await linkPackages(clone, worktree, runtime.progress);
    const { commits, left: unfixed } = await makeCommits(fixes.map((one) => one.fix), {
      ...{ worktree, start, settings, session, isolation, objection },
      env: withoutForgeTokens(clone.env),
      limits: { timeoutMs, signal },
      planPaths: await session.planCommits.paths(pull.url),
      names: [
        ...plan.ledger.flatMap(({ key, by }) => [key, by]),
        ...plan.snapshot.flatMap(({ id, comments }) => [id, ...comments.map((comment) => comment.id)]),
      ],
      progress: runtime.progress,
    });
    signal?.throwIfAborted();
    const tip = commits.at(-1)?.sha;
    if (!tip) return { commits, fixed: [], left: unfixed, warnings: [] };

    const delivery = await deliver({ start, tip }, pull, name, clone);
    // Planning takes HEAD for the final commit. With the checkout's HEAD, it finds the fixes wherever they went.
    await worktree.reset(tip);
    const env = { ...runtime.env, GIT_DIR: worktree.gitDir, GIT_WORK_TREE: clone.cwd };
    const recorded = await record(commits, { name, config }, session, { ...runtime, env }).catch((error: unknown) => {
      throw unrecorded(error, delivery, name);
    });
    const unchecked = settings.checks.length === 0 && !settings.reviewer;
    const warnings = commits.filter(({ paths }) =>
      settings.checks.length > 0 && checksFor(paths, settings.checks).length === 0
    )
      .map(({ sha }) => `No check ran on ${shortSha(sha)}, since it changes none of their paths.`);
    const left = [...unfixed, ...recorded.left];
    return { ...recorded, left, warnings: [...recorded.warnings, ...warnings], commits, delivery, unchecked };
  } finally {
    await worktree.remove();
  }
}

async function requireIdentity(clone: ProcessContext): Promise<void> {
  for (const role of ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"]) {
    if (await askGit(["var", role], clone)) continue;
    throw new ThreadplanError("git", {
      problem: "Git does not know whose commits these would be",
      next: "set user.name and user.email with `git config`, and run the command again",
    });
  }
}

function unrecorded(error: unknown, { branch }: Delivery, name: string): ThreadplanError {
  const known = error instanceof ThreadplanError ? error : undefined;
  return new ThreadplanError(known?.code ?? "unexpected", {
    ...known?.unworded ?? { problem: messageOf(error) },
    state: `the fixes are committed on ${branch}, but ${name} does not record them as fixed`,
    next: phrase`with ${branch} checked out, run ${
      useCase("plan", [name], { withPush: true })
    } and decide them \`fixed\``,
  }, { cause: error });
}
