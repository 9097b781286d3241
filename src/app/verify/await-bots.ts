import { profileOf } from "../../core/model/actors.ts";
import { isConsequential } from "../../core/triggers/writes.ts";
import { parsePullUrl } from "../../forge/address.ts";
import { connect } from "../../forge/connect.ts";
import { DeadlineError, withDeadline } from "../../lib/deadline.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { awaitCiPlan } from "../plan/incoming.ts";
import { composePlan, type PlanInput } from "../plan/plan.ts";
import { openSession } from "../session/session.ts";
import { activeReviews } from "./checks.ts";
import { watch, type Watched } from "./watch.ts";
import { reviewersOf, type Sent, type Woken, wokenBy } from "./woken.ts";

// All of a repository's workflows share one hourly quota, and this wait runs in one of them.
const LONGEST_INTERVAL_MS = 60_000;

// On a pull request that has just opened, a bot that has yet to show itself cannot be told from none.
const ANYONE: Woken = { name: "a review bot", effect: "review", by: "push", certain: false };

/**
 * Waits for the reviews of the present head, as `verify` would after pushing it, and then for CI's plan if that is to
 * be merged in. Returns the reviews that are still pending.
 */
export async function awaitBots(options: PlanInput, timeoutMs: number, runtime: Runtime): Promise<string[]> {
  const bounded = withDeadline(runtime, timeoutMs);
  try {
    const { look, pending, cutBy } = await watchBots(options, timeoutMs, bounded);
    if (cutBy?.isStalled) throw cutBy;
    const leftMs = bounded.deadline!.at - runtime.clock.now();
    if (options.from === "artifact" && leftMs > 0) await awaitCiPlan(look.pull, leftMs, bounded);
    return pending;
  } catch (error) {
    // A large review can take longer to read than the wait lasts. A forge that has stopped answering cannot be planned.
    if (error instanceof DeadlineError && !error.isStalled) return ["the review had not been read completely"];
    throw error;
  }
}

async function watchBots(options: PlanInput, timeoutMs: number, runtime: Runtime): Promise<Watched> {
  const asItStands = {
    ...options,
    withPush: false,
    from: undefined,
    judge: undefined,
    challenger: undefined,
    findings: undefined,
  };
  const { plan, path } = await composePlan(asItStands, runtime);
  const { url, head_sha: head } = plan.target;
  const { automations } = plan.triggers;
  const session = openSession(runtime, () => connect(parsePullUrl(url), runtime), path);
  const requests = await (await session.reader()).readReviewRequests();
  if (!Array.isArray(requests)) {
    runtime.progress(`A review that was requested and has not started is not waited for: ${requests.unavailable}`);
  }
  const asked = (Array.isArray(requests) ? requests : []).flatMap(({ reviewer, headSha }): Sent[] => {
    const bot = headSha === head ? profileOf(reviewer)?.id : undefined;
    return bot ? [{ do: "request-review", bot }] : [];
  });
  const woken = wokenBy([{ do: "push" }, ...asked], automations).filter(({ effect }) => isConsequential(effect));
  return await watch(session, plan, {
    timeoutMs,
    longestIntervalMs: LONGEST_INTERVAL_MS,
    trustIdle: true,
    awaited(look) {
      if (look.pull.tipSha !== head) return undefined;
      const isReviewed = reviewersOf(look, head).length > 0;
      return { woken: isReviewed ? woken : [...woken, ANYONE], runs: activeReviews(look, head, plan) };
    },
  }, runtime);
}
