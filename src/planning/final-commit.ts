import { ThreadplanError } from "../errors.ts";
import type { World } from "../forge/ports.ts";
import type { Target } from "../plan/schema.ts";
import { localHead } from "../repo/checkout.ts";
import type { CodeReader } from "../repo/ports.ts";
import type { Pull } from "../review/model.ts";
import { shortSha } from "../triage/place.ts";

export interface Aim {
  target: Target;
  warnings: string[];
}

/** Pins the head and the final commit. A plan that carries a push goes on carrying it until it is pushed or dropped. */
export async function aimAt(
  pull: Pull,
  wish: { withPush?: boolean; previous?: Target },
  code: CodeReader,
  world: World,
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
  const local = await localHead(world);
  const isAhead = async (): Promise<boolean> =>
    !!local && local.sha !== pull.tipSha && await code.ancestry(pull.tipSha, local.sha) === "ancestor";
  const wasPushing = !!previous && previous.head_sha !== previous.final_sha && previous.head_sha === pull.tipSha;
  if (!(wish.withPush ?? wasPushing)) {
    const isForgotten = wish.withPush === undefined && await isAhead();
    return {
      target,
      warnings: isForgotten ? ["Your branch has commits that are not pushed. --with-push plans with them."] : [],
    };
  }

  if (!local) throw cannotPush("this is not a clone", `run it in a clone with ${pull.headRef} checked out`);
  if (!pull.headRepository) throw cannotPush("the repository of the head branch is gone", "plan with --no-push");
  if (local.sha !== pull.tipSha && !await isAhead()) {
    throw cannotPush(
      `HEAD (${shortSha(local.sha)}) does not build on the remote ${pull.headRef} (${
        shortSha(pull.tipSha)
      }), and only a fast-forward is pushed`,
      `check out ${pull.headRef} and run \`git pull --rebase\`, or plan with --no-push`,
    );
  }
  const dirty = local.dirty.filter((path) => !/(^|\/)(pr-\d+\.yaml|plan\.schema\.json)$/.test(path));
  return {
    target: { ...target, final_sha: local.sha },
    warnings: dirty.length > 0
      ? [`Uncommitted changes are neither evidence nor pushed: ${dirty.slice(0, 5).join(", ")}`]
      : [],
  };
}

function cannotPush(why: string, next: string): ThreadplanError {
  return new ThreadplanError("git", { problem: `Cannot plan a push: ${why}`, next });
}
