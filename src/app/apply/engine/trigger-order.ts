// No write may wake a review early. This checks that for the account that really applies, and the forge as last read.
import { nameOf } from "../../../core/model/actors.ts";
import { nounAt } from "../../../core/model/noun.ts";
import { explainedBlockers, orderBlockers } from "../../../core/plan/blockers.ts";
import type { Blocker } from "../../../core/plan/schema.ts";
import { asksForReview, describeStep } from "../../../core/plan/steps.ts";
import {
  arrange,
  isContext,
  isSafeOrder,
  label,
  SUMMARY,
  wakes,
  wantedOf,
  withWaivers,
} from "../../../core/triggers/order.ts";
import { ThreadplanError } from "../../../lib/errors.ts";
import { phrase, useCase } from "../../../lib/phrase.ts";
import { classify } from "../../session/classify.ts";
import type { UnfinishedCode } from "../unfinished.ts";
import type { Run } from "./run.ts";
import { staleError } from "./standing.ts";
import { isComplete, isInReview, markUnfinished, type Task, wasSent } from "./task.ts";

type Hold = [code: UnfinishedCode, reason: string];

/** Classifies the steps again, and throws unless what is left of them is still in a safe order. */
export async function reclassify(run: Run): Promise<void> {
  const { plan, session, forge, file } = run.setup;
  const { view } = run;
  // Classifying reads many files, so afterwards the last read of the review is too old to guard a write.
  run.token.useUp();
  const settings = await forge.reader.readAutomationSettings(view.pull);
  // Workflows see the real commits, including those that only change the plan. After the push, only the new tip counts.
  const tipSha = view.pull.branchSha ?? view.pull.tipSha;
  const isPushed = view.pull.tipSha === plan.target.final_sha;
  const target = { ...plan.target, head_sha: tipSha, final_sha: isPushed ? tipSha : run.setup.pushSha };
  const review = { ...view, pull: { ...view.pull, tipSha } };
  const { capabilities } = forge;
  const surroundings = { review, conversations: view.conversations, settings, actor: view.viewer, capabilities };
  const found = await classify({ ...plan, target }, surroundings, session);
  const [automations, batch] = [withWaivers(wantedOf(plan.steps), found, plan.policy.strict), found.batch];
  if (batch !== plan.triggers.batch) {
    throw staleError(file, "it publishes its replies in a way that this forge does not");
  }
  const quiet = run.tasks.filter(({ step }) => !wakes(step));
  run.relabel(automations);

  const early = quiet.find((task) => {
    const { step } = task;
    const senders = step.do === "submit" ? run.tasks.filter(isInReview) : [task];
    return senders.some(wasSent) && wakes(step) && (isContext(step) || step.do === "push");
  });
  if (early) {
    const step = describeStep(early.step);
    throw staleError(file, `"${step}" now wakes a review, which may already have seen a half-published state`);
  }

  const unsent = run.tasks.filter((task) => isUnpublished(task, run)).map((task) => task.step);
  // guard: apply checks the order again
  if (isSafeOrder(unsent)) return;
  const { conflicts } = arrange(wantedOf(unsent), { automations, batch });
  const order = { ...plan, steps: unsent, triggers: { ...found, automations } };
  const blockers = explainedBlockers({ ...order, blockers: orderBlockers(conflicts, order) });
  if (blockers.length > 0) throw blockedError(file, blockers, `as ${nameOf(view.viewer)}`);
  throw new ThreadplanError("stale", {
    problem: `${file} is stale: sent by ${
      nameOf(view.viewer)
    }, its steps would wake a review early, and need another order`,
    details: unsent.filter(wakes).map((step) => `${describeStep(step)}: ${step.trigger}`),
    next: phrase`run ${useCase("plan", [file], { as: `"${nameOf(view.viewer)}"` })}, and review the new order`,
  });
}

export function blockedError(
  file: string,
  blockers: readonly Blocker[],
  how: string = "as it stands",
): ThreadplanError {
  return new ThreadplanError("blocked", {
    problem: `${file} is blocked ${how}`,
    details: blockers.flatMap(({ problem, ways_out }) => [problem, ...ways_out.map((way) => `- ${way}`)]),
    next: phrase`take one of those ways out, then run ${useCase("plan", [file])}`,
  });
}

/** Throws if a held step would also hold a step that wakes a review, since half of such a plan is worse than none. */
// guard: a held conversation stops a waking plan
export function requireNoWakingStepHeld(run: Run, excused: readonly Task[]): void {
  const held = run.tasks.filter((task) => task.state.kind === "held" && !excused.includes(task));
  const loud = run.tasks.filter((task) => wakes(task.step) && isUnpublished(task, run));
  const blocking = held.filter((task) => wakes(task.step) || (loud.length > 0 && isNeededFirst(task)));
  if (blocking.length === 0) return;
  const details = [
    ...new Set(blocking.map(({ step, state }) => `${step.entry}: ${"reason" in state && state.reason}`)),
  ];
  throw staleError(
    run.setup.file,
    `"${describeStep(loud[0]!.step)}" wakes a review, and would have to wait for what changed`,
    details,
  );
}

/** Holds these tasks, which are about to be sent together, unless everything that has to precede them is public. */
export function holdIfEarly(run: Run, tasks: readonly Task[], isLoudLast: boolean = false): boolean {
  const sender = tasks.some(isInReview) ? run.tasks.filter(({ step }) => step.do === "submit") : tasks;
  const invites = sender.some(({ step }) => step.entry === SUMMARY || asksForReview(step));
  const hold = isLoudLast || invites || sender.some(({ step }) => wakes(step))
    ? whyEarly(run, tasks)
    : whyPushIsMissing(run, tasks[0]);
  if (hold) tasks.forEach((task) => markUnfinished(task, ...hold));
  return !!hold;
}

/** For a write that is no step of the plan: a repair, a restore or a deletion. */
// guard: a repair wakes nothing early
export function mayWriteNow(run: Run, kind: "edit" | "metadata" | "delete"): boolean {
  return !wakes(label({ do: kind }, run.automations)) || !whyEarly(run, []);
}

function whyEarly(run: Run, sending: readonly Task[]): Hold | undefined {
  // A bot's command has no marker, so the next plan recognises it by its place after the summary.
  const asks = sending.some(({ step }) => asksForReview(step));
  const precedes = (task: Task): boolean => isNeededFirst(task) || (asks && task.step.entry === SUMMARY);
  const missing = run.tasks.find((task) => precedes(task) && !isComplete(task) && !sending.includes(task));
  // guard: a waking write waits for the others
  if (missing) return ["waits", `it would wake a review before "${describeStep(missing.step)}" is published`];
  const isPush = sending.some(({ step }) => step.do === "push");
  const lags = !isPush && run.view.pull.reportedSha !== run.setup.plan.target.final_sha;
  const why = `the ${
    nounAt(run.view.pull.url)
  } still reports an older head, which a woken bot would review; apply again`;
  // guard: a waking write needs the final head reported
  return lags ? ["reads-lag", why] : undefined;
}

/** The steps after the push assume that the branch has the final commit, so they wait for the push. */
// guard: what follows the push waits for it
function whyPushIsMissing(run: Run, task: Task | undefined): Hold | undefined {
  const push = run.tasks.find(({ step }) => step.do === "push");
  const follows = push && task && run.tasks.indexOf(task) > run.tasks.indexOf(push);
  return follows && !isComplete(push) ? ["waits", "the final commit is not pushed"] : undefined;
}

function isNeededFirst(task: Task): boolean {
  return task.step.do === "push" || isInReview(task) || (isContext(task.step) && task.step.do !== "submit");
}

function isUnpublished(task: Task, run: Run): boolean {
  return task.step.do === "submit" ? run.tasks.some((one) => isInReview(one) && !isComplete(one)) : !isComplete(task);
}
