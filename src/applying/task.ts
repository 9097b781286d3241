import type { Plan, Step } from "../plan/schema.ts";
import { itemsOf } from "../plan/steps.ts";
import { sha256 } from "../review/hash.ts";
import { withMarker } from "../review/markers.ts";
import type { Conversation } from "../review/model.ts";
import { dispositionOf, type Item, replyText } from "../triage/replies.ts";
import type { StepReport } from "./schema.ts";

/** A step on its way through a run. */
export interface Task {
  step: Step;
  /** Absent for a step that belongs to no entry. */
  item?: Item;
  status: StepReport["status"];
  reason?: string;
  url?: string;
  /** How many requests may have carried it out. */
  sends: number;
  /** Its effect is being looked for, so it is too late to hold it. */
  inFlight: boolean;
  /** The forge said yes, and only the read-back is missing. */
  acknowledged: boolean;
}

export type EntryTask = Task & { item: Item };

export function tasksOf(plan: Plan): Task[] {
  const items = new Map(itemsOf(plan).map((item) => [item.entry.key, item]));
  return plan.steps.map((step) => ({
    step,
    item: items.get(step.entry ?? ""),
    status: "pending",
    sends: 0,
    inFlight: false,
    acknowledged: false,
  }));
}

export function isComplete({ status }: Task): boolean {
  return status === "done" || status === "already";
}

export function carriesText({ step }: { step: Pick<Step, "do"> }): boolean {
  return step.do === "reply" || step.do === "comment" || step.do === "edit";
}

export function isTransition({ step }: { step: Pick<Step, "do"> }): boolean {
  return step.do === "resolve" || step.do === "reopen";
}

export function settle(task: Task, status: "held" | "denied" | "unknown", reason: string): void {
  Object.assign(task, { status, reason });
}

/** The plan's text with its marker. */
export function bodyOf(
  { item, step }: EntryTask,
  conversation: Conversation,
  where: { platform: string; finalSha: string },
): string {
  const { entry, observation } = item;
  const earlier = conversation.replies.map((reply) => reply.comment.number);
  const position = earlier.indexOf(observation.published?.id ?? "") - (step.do === "edit" ? 1 : 0);
  return withMarker(replyText(entry) ?? "", {
    ...where,
    itemKind: entry.kind,
    itemId: observation.id,
    bodySha256: `sha256:${sha256(conversation.opening.comment.body)}`,
    disposition: dispositionOf(entry),
    supersedesReplyId: earlier[position] ?? null,
    seen: observation.seen,
  });
}
