// Which automation our writes woke, and what it has shown since. Pure.
import { ACTIONS, isNamed, profileOf } from "../../core/model/actors.ts";
import { BOTS } from "../../core/model/bots/known-bots.ts";
import type { BotProfile } from "../../core/model/bots/profile.ts";
import type { CheckRun } from "../../core/model/check-runs.ts";
import type { Remark } from "../../core/model/review.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { isRunOf, profileOfRun } from "../../core/triage/ledger/outputs.ts";
import { isReviewOf, reviewersByCheck } from "../../core/triage/ledger/reviewed.ts";
import { isCiName, isHookName, isJobName, PIPELINE } from "../../core/triggers/names.ts";
import { isCarried, type OrderedWrite, writeKindOf } from "../../core/triggers/order.ts";
import type { AutomationRule } from "../../core/triggers/schema.ts";
import { isWorkflowToken } from "../../core/triggers/workflows/events.ts";
import type { Effect } from "../../core/triggers/writes.ts";
import type { Look } from "./look.ts";

export type Sent = Pick<OrderedWrite, "do" | "entry" | "bot" | "reviewer" | "workflow" | "via" | "direct">;

export interface Woken {
  name: string;
  effect: Effect;
  bot?: string;
  by: Sent["do"];
  /** It will show itself at the final commit, so its silence means that it is not done. */
  certain: boolean;
}

/** `watched`: it may yet show itself, and is given the queue time to do so. */
export type Progress = "running" | "silent" | "watched" | "done";

/** The workflow events that a write fires. A run that another run started has the event of that one. */
export const EVENTS: Readonly<Partial<Record<Sent["do"], readonly string[]>>> = {
  "push": ["push", "pull_request", "pull_request_target"],
  "submit": ["pull_request_review", "pull_request_review_comment"],
  "comment": ["issue_comment"],
  "command": ["issue_comment"],
  "edit": ["pull_request_review", "pull_request_review_comment", "issue_comment"],
  "metadata": ["pull_request", "pull_request_target"],
  "request-review": ["pull_request", "pull_request_target"],
  "run-workflow": ["workflow_dispatch"],
};

export function asksBot(step: Pick<Sent, "do">): boolean {
  return step.do === "request-review" || step.do === "command";
}

export function wokenBy(steps: readonly Sent[], automations: readonly AutomationRule[]): Woken[] {
  const all = steps.flatMap((step): Woken[] => {
    if (step.workflow) return [{ name: step.workflow, effect: "review", by: step.do, certain: true }];
    const asked = asksBot(step) ? BOTS.find(({ id }) => id === step.bot) : undefined;
    const heard = automations.filter((row) => hears(row, step)).map((row): Woken => {
      const { name, effect, bot } = row;
      return { name, effect, bot, by: step.do, certain: isCertain(row, step) };
    });
    return asked
      ? [{ name: asked.name, effect: "review", bot: asked.id, by: step.do, certain: true }, ...heard]
      : heard;
  });
  return [...new Map(all.map((one) => [JSON.stringify(one), one])).values()];
}

function hears({ name, effect, trigger, paused, writes, only, bot }: AutomationRule, step: Sent): boolean {
  if (isCarried(step) || effect === "merge" || trigger === "non-triggering" || paused) return false;
  // A receiver that reviews nothing will never show itself.
  if (isHookName(name) && effect === "ci") return false;
  // Of the bots, only the one that is asked hears a request or a command.
  if (bot && (step.reviewer || (asksBot(step) && step.bot && bot !== step.bot))) return false;
  return writes.some((kind) => kind === writeKindOf(step)) && (!only || !step.entry || only.includes(step.entry));
}

/** Chat may have nothing to say. Plain CI may be skipped, and a comment's runs are only matched by their time. */
function isCertain({ trigger, effect, name }: AutomationRule, step: Sent): boolean {
  if (trigger !== "triggering" || effect === "chat" || effect === "ci") return false;
  // Nothing says which runs or words are theirs.
  if (name === PIPELINE || isHookName(name)) return false;
  return !isCiName(name) || step.do === "push" || step.do === "submit";
}

export function belongsTo(run: CheckRun, { name, bot }: Pick<Woken, "name" | "bot">): boolean {
  return isRunOf(run, name) || (name === PIPELINE && isJobName(run.workflow)) ||
    (!!bot && profileOfRun(run)?.id === bot);
}

export function progressOf(woken: Woken, plan: Plan, look: Look): Progress {
  const finalSha = plan.target.final_sha;
  const own = look.runs.filter((run) =>
    run.sha === finalSha && belongsTo(run, woken) && (!run.event || EVENTS[woken.by]?.includes(run.event))
  );
  if (own.some((run) => run.status === "pending")) return "running";
  // A dispatch counts as sent only once its run is listed. That run is not pending, so it has ended.
  if (woken.by === "run-workflow") return "done";
  const fresh = freshRemarks(plan, look).filter((remark) => speaksFor(remark, woken));
  // The final commit is new with our push, and a bot is asked only for a review that it has not given.
  // After any other write, what stands at that commit may be older than the write.
  const isAnswer = woken.by === "push" || asksBot({ do: woken.by });
  const reviewed = isAnswer && woken.bot
    ? reviewersOf(look, finalSha).includes(woken.bot)
    : [...look.conversations.values()].some((one) => fresh.includes(one.opening) && isReviewOf(one, finalSha));
  if (reviewed || (woken.by === "push" && own.length > 0)) return "done";
  if (own.length > 0 && !isAnswer) return "watched";
  return woken.certain && fresh.length === 0 && !isHidden(woken, look) ? "silent" : "watched";
}

/** A workflow is known only by its runs, and a token may be unable to read them or to tell whose they are. */
function isHidden({ name }: Woken, { runs, unreadable }: Look): boolean {
  return isCiName(name) && (!!unreadable || runs.some((run) => run.suite && !run.workflow));
}

/** Where the customer names a bot's account, only its text tells. A workflow's token speaks for its workflow. */
function speakerOf({ author, comment }: Remark): string | undefined {
  const isSigned = ({ wakes }: BotProfile): boolean =>
    Object.values(wakes.on ?? {}).some(({ signature }) => signature?.test(comment.body));
  return (profileOf(author) ?? (author.bot && !isWorkflowToken(author) ? BOTS.find(isSigned) : undefined))?.id;
}

function speaksFor(remark: Remark, { name, bot }: Woken): boolean {
  const { author } = remark;
  if (bot && speakerOf(remark) === bot) return true;
  return author.bot && isNamed(author, [isCiName(name) ? ACTIONS : name]);
}

/** What was said or changed since the plan, in what people and bots post. */
export function freshRemarks(plan: Plan, { conversations }: Pick<Look, "conversations">): Remark[] {
  const known = new Set(plan.snapshot.flatMap(({ comments }) => comments.map(({ id, hash }) => `${id} ${hash}`)));
  return [...conversations.values()].flatMap(({ remarks }) => remarks).filter(({ comment, hash, role }) =>
    role !== "ours" && isPosted(comment) &&
    !known.has(`${comment.number} ${hash}`)
  );
}

function isPosted({ kind }: Remark["comment"]): boolean {
  return kind === "thread" || kind === "comment" || kind === "review" || kind === "description";
}

/** The ids of the profiles whose bots have really reviewed this commit. */
export function reviewersOf(look: Look, sha: string): string[] {
  const conversations = [...look.conversations.values()];
  const spoke = conversations.filter((one) => isReviewOf(one, sha)).map(({ opening }) => speakerOf(opening));
  const ran = reviewersByCheck(look.runs, conversations, sha);
  return BOTS.map(({ id }) => id).filter((id) => spoke.includes(id) || ran.includes(id));
}
