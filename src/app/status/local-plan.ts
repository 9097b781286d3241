import { join, relative } from "node:path";
import type { Review, Unavailable } from "../../core/model/review.ts";
import type { Plan, Step } from "../../core/plan/schema.ts";
import { itemsOf, reactsWithoutReply } from "../../core/plan/steps.ts";
import { countModelProposals } from "../../core/plan/unseen.ts";
import { FIELDS, metadataConversation } from "../../core/triage/ledger/metadata.ts";
import { parsePullUrl, planPathOf, type PullAddress, pullUrl } from "../../forge/address.ts";
import { findClone } from "../../git/git.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { conversationsFor, readView } from "../apply/engine/view.ts";
import { plansOfClone } from "../find-plan/files.ts";
import { findPlanFile } from "../plan-file.ts";
import { isPlanOf } from "../session/same-pull.ts";
import type { Session } from "../session/session.ts";
import { missingSteps } from "../verify/effects.ts";
import type { Look } from "../verify/look.ts";

export interface LocalPlan {
  path: string;
  plan: Plan;
  /** The conversations whose reactions have to be read exactly. */
  reactionsIn: readonly string[];
}

/** The plan that names this pull request, or else whichever is in its usual place. */
export async function findLocalPlan(address: PullAddress, { cwd, env }: Runtime): Promise<LocalPlan | undefined> {
  const url = pullUrl(address);
  const root = (await findClone(cwd, env))?.root ?? cwd;
  const named = (await plansOfClone(root, env)).find(({ target }) => target.url.toLowerCase() === url.toLowerCase());
  const file = await findPlanFile(relative(cwd, named?.path ?? join(root, planPathOf(url))), cwd);
  if (!file || parsePullUrl(file.plan.target.url).origin !== address.origin) return undefined;
  return { path: file.path, plan: file.plan, reactionsIn: reactsWithoutReply(file.plan) };
}

/** How many of a model's proposals wait for a person, leaving out threads that have been resolved since. */
export function waitingProposals(plan: Plan | undefined, { pull, threads }: Review): number {
  if (!plan || !isPlanOf(plan.target, pull.repository.id, pull.number)) return 0;
  const resolved = new Set(threads.filter((thread) => thread.resolved).map(({ id }) => id));
  return itemsOf(plan).filter(({ entry, observation }) => entry.state !== "open" || !resolved.has(observation.id))
    .reduce((count, { entry }) => count + countModelProposals(entry), 0);
}

/** How many of the plan's steps the forge does not show. */
export async function unpublishedSteps(
  plan: Plan | undefined,
  review: Omit<Look, "conversations">,
  session: Session,
): Promise<number | Unavailable> {
  const { pull } = review;
  if (!plan?.steps.length || !isPlanOf(plan.target, pull.repository.id, pull.number)) return 0;
  const items = new Map(itemsOf(plan).map((item) => [item.entry.key, item]));
  // A check's output needs a read of its own, with its annotations.
  const answersOutput = plan.steps.some(({ entry }) => items.get(entry ?? "")?.entry.kind === "output");
  const conversations = new Map([
    ...answersOutput
      ? (await readView(session, plan)).conversations.values()
      : await conversationsFor(plan, review, [], session),
    ...FIELDS.map((field) => metadataConversation(field, pull)),
  ].map((one) => [one.id, one]));
  const asks = plan.steps.some((step) => step.do === "request-review");
  const requests = asks ? await (await session.reader()).readReviewRequests() : [];
  const missing = [
    ...missingSteps(plan, { ...review, conversations }, Array.isArray(requests) ? requests : undefined).keys(),
  ];

  // A thread that was answered and then reopened with new words is new feedback, and no resolve that was left out.
  const isOvertaken = ({ do: kind, entry }: Step): boolean => {
    const live = conversations.get(items.get(entry ?? "")?.observation.id ?? "");
    return kind === "resolve" && live?.spokeSince !== "nobody" &&
      !missing.some((other) => other.entry === entry && other.do === "reply");
  };
  const count = missing.filter((step) => step.do !== "submit" && !isOvertaken(step)).length;
  return count === 0 && !Array.isArray(requests) ? requests : count;
}
