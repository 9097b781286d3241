import { itemsOf } from "../../core/plan/steps.ts";
import { countUnseenClosings } from "../../core/plan/unseen.ts";
import { isInScope } from "../../core/triage/policy.ts";
import { openerOf } from "../../core/triage/replies/replies.ts";
import { isSpoken } from "../../core/triage/verdicts.ts";
import { EXIT, exitCodeOf, failureOf, type ThreadplanError } from "../../lib/errors.ts";
import type { Message } from "../../lib/phrase.ts";
import { asksNothing } from "../verify/effects.ts";
import { changedConversations, duplicatesIn, repeatedFindings, repeatedRequests } from "./changes.ts";
import type { Run } from "./engine/run.ts";
import { carriesText, isComplete, isInReview, type Task, type TaskState } from "./engine/task.ts";
import type { ApplyResult, StepResult } from "./schema.ts";
import { remedyFor } from "./unfinished.ts";

const UNPUBLISHED = "nothing was published";

type StepProgress = Pick<StepResult, "status" | "reason" | "code" | "url">;

export function stepReports(run: Run): StepResult[] {
  const replies = run.tasks.filter(isInReview).map(progressOf);
  return run.tasks.map((task) => {
    const { do: kind, entry, bot, reviewer, workflow } = task.step;
    const fault = run.faults.get(task);
    const { status, reason, code, url } = kind === "submit" ? submitOf(replies) : progressOf(task);
    return {
      do: kind,
      entry,
      bot,
      ...reviewer && { reviewer },
      ...workflow && { workflow },
      status: fault ? "unknown" : status,
      reason: fault ?? reason,
      code: fault ? "faulty" : code,
      url,
    };
  });
}

function progressOf({ state }: Task): StepProgress {
  if (state.kind === "waiting" || state.kind === "in-flight") return { status: "pending" };
  return { ...state, status: state.kind === "unneeded" ? "already" : state.kind };
}

/** The submit has no effect of its own to read back, so its status is that of the replies that it publishes. */
function submitOf(replies: readonly StepProgress[]): StepProgress {
  const order = ["pending", "done", "unknown", "denied", "held"] as const;
  const status = order.find((one) => replies.some((reply) => reply.status === one)) ?? "already";
  const { code } = replies.find((reply) => reply.status === status) ?? {};
  const why = status === "unknown" ? "its replies have not been seen as published" : "no reply was published with it";
  return { status, code, reason: code && why };
}

/** Whether a step is held, denied or unknown, or a reply of the plan stands twice. */
export function isUnfinished(run: Run): boolean {
  const written = new Set(run.tasks.filter(carriesText).map((task) => task.step.entry));
  return stepReports(run).some(({ status }) => status === "held" || status === "denied" || status === "unknown") ||
    duplicatesIn(run.setup.plan, run.view).some(({ entry }) => written.has(entry));
}

/** The codes of `verify` other than 0 and 5 would say that nothing was published, so they hold only if that is so. */
function exitCodeAfterVerifying({ verification, published }: Run): number {
  const code = verification?.exit_code ?? EXIT.done;
  return published && code !== EXIT.done ? EXIT.incomplete : code;
}

export function reportOf(
  run: Run,
  mode: ApplyResult["mode"],
  notices: readonly Message[],
  stop?: ThreadplanError,
): ApplyResult {
  const { plan } = run.setup;
  const steps = stepReports(run);
  const count = (kind: TaskState["kind"], test: (task: Task) => boolean): number =>
    run.tasks.filter((task) => task.state.kind === kind && test(task)).length;
  const inScope = itemsOf(plan).filter(({ entry, observation }) =>
    entry.actions.some((action) => isSpoken(action.verdict)) ||
    (entry.kind === "thread" && entry.state === "open" &&
      isInScope(openerOf({ entry, observation }), plan.policy.scope))
  );
  const sent = steps.filter(({ status }) => status === (mode === "dry_run" ? "pending" : "done"));
  const unseen = countUnseenClosings(plan.ledger, sent);
  const duplicates = duplicatesIn(plan, run.view);
  const unfinished = isUnfinished(run);
  const ending = unfinished || run.repaired.size > 0 ? "partial" : "completed";
  const code = stop || unfinished ? EXIT.incomplete : exitCodeAfterVerifying(run);
  return {
    version: 1,
    url: plan.target.url,
    mode,
    outcome: stop ? "failed" : ending,
    exit_code: stop && !run.published ? exitCodeOf(stop) : code,
    counts: {
      in_scope: inScope.length,
      replied: count("done", carriesText),
      reacted: count("done", ({ step }) => step.do === "react"),
      resolved: count("done", ({ step }) => step.do === "resolve"),
      reopened: count("done", ({ step }) => step.do === "reopen"),
      left_open:
        inScope.filter(({ observation }) => run.view.conversations.get(observation.id)?.thread?.resolved === false)
          .length,
      resolve_denied: count("denied", ({ step }) => step.do === "resolve"),
      encoding_repaired: run.repaired.size,
    },
    ...unseen > 0 && { unseen_closings: unseen },
    steps,
    duplicates,
    remedy: remedyFor(steps),
    ...run.blockers.length > 0 && { blockers: run.blockers },
    notices: [
      ...notices,
      ...run.notices,
      ...repeatedRequests(plan, run.view),
      ...repeatedFindings(plan, run.view),
      // guard: a change that came too late is reported
      ...changedConversations(plan, run.view).flatMap((change) => noticesOf(change, steps, run)),
    ],
    error: stop && { ...failureOf(stop, UNPUBLISHED), ...run.published && { state: partialState(run) } },
    ...run.verification && { verification: run.verification },
  };
}

/** A change that held a step is already in the report as that step's reason, so its notice only says where to read it. */
function noticesOf(
  { id, sentence }: { id: string; sentence: string },
  steps: readonly StepResult[],
  { setup: { plan }, view }: Run,
): string[] {
  const held = steps.find(({ entry, reason }) => reason && sentence === `${entry}: ${reason}`);
  if (!held) return [asksNothing(id, plan, view) ? `${sentence} (no request was found in it)` : sentence];
  const item = itemsOf(plan).find(({ entry }) => entry.key === held.entry);
  const conversation = view.conversations.get(id);
  if (!item?.entry.url || !conversation) return [];
  const { entry, observation } = item;
  const added = conversation.remarks.find(({ comment, role }) =>
    role === "feedback" && !observation.comments.some((known) => known.id === comment.number)
  );
  return [`read ${entry.key}${entry.at ? ` (${entry.at})` : ""} at ${added?.comment.url ?? entry.url}`];
}

function partialState(run: Run): string {
  const tasks = run.tasks.filter(({ step }) => step.do !== "submit");
  return `${tasks.filter(isComplete).length} of ${tasks.length} writes are confirmed; the report lists the others`;
}

/** The report of a run that failed before it had read the pull request. */
export function failureReport(error: ThreadplanError, mode: ApplyResult["mode"], url?: string): ApplyResult {
  const counts = {
    in_scope: 0,
    replied: 0,
    reacted: 0,
    resolved: 0,
    reopened: 0,
    left_open: 0,
    resolve_denied: 0,
    encoding_repaired: 0,
  };
  return {
    version: 1,
    url,
    mode,
    outcome: "failed",
    exit_code: exitCodeOf(error),
    counts,
    steps: [],
    duplicates: [],
    notices: [],
    error: failureOf(error, UNPUBLISHED),
  };
}
