import { shortSha } from "../../core/model/place.ts";
import type { Pull } from "../../core/model/review.ts";
import type { Target } from "../../core/plan/schema.ts";
import { localHead, readCheckout } from "../../git/checkout.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import { type Message, option, phrase } from "../../lib/phrase.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { isBranchOf } from "../session/same-pull.ts";
import type { Session } from "../session/session.ts";

const MOST_LISTED = 10;

interface Aim {
  target: Target;
  warnings: Message[];
}

/** What the clone's HEAD would add to the pull request. */
interface LocalWork {
  /** HEAD, less any commits at its end that change only the plan. */
  finalSha: string;
  /** The subjects of its commits. Undefined when pushing it would not be a fast-forward. */
  subjects?: string[];
  /** The checked-out branch, where that neither is nor tracks the pull request's. */
  otherBranch?: string;
  dirty: string[];
}

/** Pins the head and the final commit. A plan that carries a push goes on carrying it until it is pushed or dropped. */
export async function aimAt(
  pull: Pull,
  wish: { withPush?: boolean | "if-ahead"; previous?: Target },
  session: Session,
  runtime: Runtime,
): Promise<Aim> {
  const { previous } = wish;
  const target: Target = {
    url: pull.url,
    title: pull.title,
    repository_id: pull.repository.id,
    base_ref: pull.baseRef,
    head_repository_id: pull.headRepository?.id,
    head_ref: pull.headRef,
    head_sha: pull.tipSha,
    final_sha: pull.tipSha,
  };
  if (wish.withPush === false) return { target, warnings: [] };
  const work = await localWork(pull, session, runtime);
  const isAhead = !!work?.subjects && work.finalSha !== pull.tipSha;
  const isOwn = !!work && !work.otherBranch;
  const withPush = wish.withPush === "if-ahead" ? isAhead && isOwn && !!pull.headRepository : wish.withPush;
  const wasPushing = previous?.head_sha === pull.tipSha && previous.final_sha !== pull.tipSha;
  if (!withPush && !wasPushing) {
    const isBehind = wish.withPush === "if-ahead" && isOwn && !work.subjects && work.finalSha !== pull.tipSha;
    const warning = isBehind
      ? `Your checkout lacks commits of the remote ${pull.headRef}. No fix of yours counts until you run \`git pull --rebase\`.`
      : isAhead && isOwn && phrase`Your branch has commits that are not pushed. ${option("withPush")} plans with them.`;
    return { target, warnings: warning ? [warning] : [] };
  }

  // Refreshing a plan must never swap or drop its push because something else happens to be checked out.
  if (!withPush && work?.finalSha !== previous?.final_sha && (!isAhead || work.otherBranch)) {
    throw cannotPush(
      `the plan pushes ${shortSha(previous!.final_sha)}, and that is not what is checked out here`,
      phrase`check out ${pull.headRef} with that commit; or plan with ${option("withPush")} to push HEAD, or ${
        option("noPush")
      } to push nothing`,
    );
  }
  if (!work) throw cannotPush("this is not a clone", `run it in a clone with ${pull.headRef} checked out`);
  if (!pull.headRepository) {
    throw cannotPush("the repository of the head branch is gone", phrase`plan with ${option("noPush")}`);
  }
  // guard: plan takes only a fast-forward
  if (!work.subjects && work.finalSha !== pull.tipSha) {
    throw cannotPush(
      `HEAD is not work on top of the remote ${pull.headRef} (${
        shortSha(pull.branchSha ?? pull.tipSha)
      }), and only a fast-forward is pushed`,
      phrase`check out ${pull.headRef} and run \`git pull --rebase\`, or plan with ${option("noPush")}`,
    );
  }
  const subjects = isAhead ? work.subjects! : [];
  if (subjects.length > 0) runtime.progress(`To push to ${pull.headRef}: ${subjects.slice(-MOST_LISTED).join("; ")}`);
  const warnings = [
    isAhead && work.otherBranch &&
    `The commits to push are those of the branch ${work.otherBranch}, not of ${pull.headRef}.`,
    work.dirty.length > 0 &&
    `Uncommitted changes are neither evidence nor pushed: ${work.dirty.slice(0, MOST_LISTED).join(", ")}`,
  ].filter((warning): warning is string => !!warning);
  return { target: { ...target, final_sha: work.finalSha }, warnings };
}

async function localWork(pull: Pull, { code, planCommits }: Session, runtime: Runtime): Promise<LocalWork | undefined> {
  const head = await localHead(runtime);
  if (!head) return undefined;
  const planPaths = await planCommits.paths(pull.url);
  const dirty = head.dirty.filter((path) => !planPaths.includes(path));
  const remote = pull.branchSha ?? pull.tipSha;
  if (head.sha === remote) return { finalSha: pull.tipSha, subjects: [], dirty };

  const { branch, upstream } = await readCheckout(runtime.cwd, runtime.env) ?? {};
  const isOwn = !branch || isBranchOf({ branch, upstream }, pull);
  const commits = await code.ancestry(remote, head.sha) === "ancestor"
    ? (await code.compare(remote, head.sha))?.commits
    : undefined;
  const subjects = commits?.map(({ message }) => message.split("\n", 1)[0]!);
  // The merge that the forge makes to test a pull request is nobody's work.
  const isTestMerge = subjects?.some((subject) => /^Merge [0-9a-f]{40} into [0-9a-f]{40}$/.test(subject));
  return {
    finalSha: (await planCommits.chainFrom(head.sha, pull.url)).at(-1)!,
    subjects: isTestMerge ? undefined : subjects,
    otherBranch: isOwn ? undefined : branch,
    dirty,
  };
}

function cannotPush(why: string, next: Message): ThreadplanError {
  return new ThreadplanError("git", { problem: `Cannot plan a push: ${why}`, next });
}
