import type { Pull } from "../../core/model/review.ts";
import type { Target } from "../../core/plan/schema.ts";
import { parsePullUrl, pullRef } from "../../forge/address.ts";
import type { Checkout } from "../../git/checkout.ts";

/** By the repository's id, since a URL changes with a rename and a name can be reused. */
export function isPlanOf({ repository_id, url }: Target, repositoryId: string, number: number): boolean {
  return repository_id === repositoryId && parsePullUrl(url).number === number;
}

/** Whether the checked-out branch has the name of the pull request's, or tracks it. */
export function isBranchOf(
  { branch, upstream }: Pick<Checkout, "branch" | "upstream">,
  pull: Pick<Pull, "url" | "headRef">,
): boolean {
  return branch === pull.headRef || [`refs/heads/${pull.headRef}`, pullRef(pull.url)].includes(upstream?.ref ?? "");
}
