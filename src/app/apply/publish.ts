import { asksForReview } from "../../core/plan/steps.ts";
import { isContext, SUMMARY, wakersOf, wakes } from "../../core/triggers/order.ts";
import { openBoundedSession } from "../session/bounded.ts";
import { awaitQuiet } from "../verify/quiet.ts";
import type { Run } from "./engine/run.ts";
import { hasEntry, isDone, isInReview, isTransition, markUnfinished, type Task } from "./engine/task.ts";
import { holdIfEarly, reclassify } from "./engine/trigger-order.ts";
import { repairGarbled } from "./recovery/repair.ts";
import { recheckResolved } from "./recovery/undo-transitions.ts";
import { publishDirectly } from "./steps/direct-writes.ts";
import type { OwnDraft } from "./steps/draft.ts";
import type { DraftNotes } from "./steps/draft-notes.ts";
import { pushFinalCommit } from "./steps/push.ts";
import { awaitEarlierRuns } from "./steps/replacement-runs.ts";
import { publishReplies } from "./steps/replies.ts";
import { publishTogether } from "./steps/replies-together.ts";
import { transitionThreads } from "./steps/transitions.ts";

export interface PublishOptions {
  mayMerge: boolean;
  /** How long a request for a review may wait for the reviews that are already running. */
  timeLeftMs(): number;
}

/** Neighbouring steps that are sent the same way. */
interface Phase {
  name: string;
  tasks: Task[];
}

/** Carries out the steps in the plan's order, and reads everything back. */
export async function publish(
  run: Run,
  own: OwnDraft,
  notes: DraftNotes,
  { mayMerge, timeLeftMs }: PublishOptions,
): Promise<void> {
  let hasAwaitedReviews = false;
  for (const { name, tasks } of phasesOf(run.tasks)) {
    if (!tasks.some((task) => run.remaining().includes(task))) continue;
    if (name !== "review") await repairGarbled(run, false);
    if (tasks.some(({ step }) => wakes(step) || asksForReview(step) || step.entry === SUMMARY)) {
      await prepareToWake(run, tasks);
    }
    if (tasks[0]!.step.bot && !hasAwaitedReviews) {
      await awaitRunningReviews(run, timeLeftMs());
      hasAwaitedReviews = true;
    }
    await dropNeedlessRequests(run, tasks);
    if (tasks[0]!.step.do === "run-workflow") await awaitEarlierRuns(run, tasks);
    if (name === "review") {
      await publishReplies(run, own);
      await own.tidy();
    } else if (name === "transitions") await transitionThreads(run, mayMerge);
    else if (tasks[0]!.step.do === "push") await pushFinalCommit(run, tasks[0]!);
    else {
      if (tasks[0]!.step.do === "reply") await publishTogether(run, notes, tasks.filter(hasEntry));
      await publishDirectly(run, own, tasks);
    }
  }
  await own.tidy();
  await notes.tidy();
  await repairGarbled(run, true);
  if (run.wrote) await run.read();
  // guard: the last read checks every resolve again
  await recheckResolved(run);
  const paused = run.tasks.filter(isDone).flatMap(({ step }) => wakersOf(step, run.automations));
  for (const { name, paused: how } of new Map(paused.map((row) => [row.name, row])).values()) {
    if (how) run.notices.push(`${name} has not seen this round: ${how}`);
  }
}

function phaseNameOf(task: Task): string {
  const { step } = task;
  if (isInReview(task) || step.do === "submit") return "review";
  return isTransition(task) ? "transitions" : `${step.do} ${wakes(step)} ${step.entry === SUMMARY}`;
}

function phasesOf(tasks: readonly Task[]): Phase[] {
  const phases: Phase[] = [];
  for (const task of tasks) {
    const name = phaseNameOf(task);
    if (phases.at(-1)?.name === name) phases.at(-1)!.tasks.push(task);
    else phases.push({ name, tasks: [task] });
  }
  return phases;
}

/** Checks once more what the next write wakes, and waits until a woken bot would be shown the final commit. */
async function prepareToWake(run: Run, tasks: readonly Task[]): Promise<void> {
  const isPush = tasks[0]!.step.do === "push";
  if (run.published && (isPush || tasks.some(({ step }) => isContext(step)))) await reclassify(run);
  if (isPush || run.view.pull.tipSha !== run.setup.plan.target.final_sha) return;
  // guard: a waking write waits for the reported head
  await run.awaitReportedHead();
  run.requireCurrent();
}

/** A plan is untrusted and can be old, so a person is asked only while the forge shows their request for changes. */
async function dropNeedlessRequests(run: Run, tasks: readonly Task[]): Promise<void> {
  const { session, journal } = run.setup;
  // On GitLab, a request that was cut off half way has itself taken the reviewer's verdict off the list.
  const asks = tasks.filter((task) =>
    task.step.reviewer && run.remaining().includes(task) && !journal.get(run.keyOf(task))
  );
  if (asks.length === 0) return;
  const standing = await (await session.reader()).readChangeRequests();
  for (const task of asks) {
    if (!Array.isArray(standing)) {
      markUnfinished(task, "waits", `the requests for changes cannot be read (${standing.unavailable})`);
    } else if (!standing.some(({ by }) => by?.login === task.step.reviewer)) {
      task.state = { kind: "unneeded" };
      run.notices.push(`${task.step.reviewer} does not request changes now, and was not asked again.`);
    }
  }
}

/** A bot is asked only once the reviews that are running have ended, and not at all if it has seen the final commit. */
async function awaitRunningReviews(run: Run, timeoutMs: number): Promise<void> {
  const { plan, path } = run.setup;
  const asks = run.remaining().filter(({ step }) => step.bot);
  if (holdIfEarly(run, asks)) return;
  // For a bot that an earlier run woke, we wait only while it is seen running. Otherwise a silent bot would hold every rerun.
  const sentReview = run.tasks.some((task) => isInReview(task) && isDone(task));
  const woken = run.tasks.filter((task) => isDone(task) || (task.step.do === "submit" && sentReview)).map((
    task,
  ) => task.step);
  const { session, runtime } = openBoundedSession(plan.target.url, path, timeoutMs, run.setup.runtime);
  const { pending, reviewedBy, unread } = await awaitQuiet(session, run.livePlan, { timeoutMs, woken }, runtime);
  run.token.useUp();
  for (const task of asks) {
    if (reviewedBy.includes(task.step.bot!)) {
      task.state = { kind: "unneeded" };
      run.notices.push(`${task.step.bot} has reviewed the final commit, so it was not asked again.`);
    } else if (unread) {
      markUnfinished(task, "review-running", `it is not known whether a review is running (${unread}); apply again`);
    } else if (pending.length > 0) {
      markUnfinished(task, "review-running", `still running: ${pending.join(", ")}; apply again when that has ended`);
    }
  }
}
