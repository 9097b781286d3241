// Where a round stands, and what comes next. Pure, so a round that was left at any point picks up there.
import { countAttention } from "../../core/plan/attention.ts";
import { awaitsFix, countLeft } from "../../core/plan/left.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { itemsOf } from "../../core/plan/steps.ts";
import { actionsIn } from "../../core/triage/requests.ts";
import type { LikelyFix } from "./likely-fixes.ts";

export type Stage = "commit" | "confirm" | "review" | "fix" | "blocked" | "publish" | "done";

export interface Remark {
  /** As a decision names it. */
  id: string;
  by: string;
  at?: string;
  claim: string;
}

export interface Standing {
  file: string;
  plan: Plan;
  /** The first stage that has work. */
  stage: Stage;
  /** The plan has steps, and nothing blocks them. */
  isPublishable: boolean;
  /** Tracked files, other than the plan's, that have uncommitted changes. */
  uncommitted: string[];
  looksFixed: LikelyFix[];
  /** How many requests are left to decide. */
  left: number;
  /** How many verdicts a model has recorded that no person has seen. */
  unseen: number;
  /** The remarks that the person said they will fix. */
  toFix: Remark[];
}

export function standingOf(file: string, plan: Plan, uncommitted: string[], looksFixed: LikelyFix[]): Standing {
  const toFix = actionsIn(itemsOf(plan)).filter(({ item, action }) => awaitsFix(item.entry, action))
    .map(({ id, item, action }) => ({ id, by: item.entry.by, at: action.at ?? item.entry.at, claim: action.claim }));
  const isPublishable = plan.steps.length > 0 && plan.blockers.length === 0;
  const { unseen } = countAttention(itemsOf(plan));
  const standing = { file, plan, isPublishable, uncommitted, looksFixed, left: countLeft(plan), unseen, toFix };
  return { ...standing, stage: nextStage(standing) };
}

/** The first stage that has work, other than those that the person has been through. */
export function nextStage(standing: Omit<Standing, "stage">, passed: ReadonlySet<Stage> = new Set()): Stage {
  const { plan, uncommitted, looksFixed, left, unseen, toFix } = standing;
  const work: [Stage, number][] = [
    ["commit", uncommitted.length],
    ["confirm", looksFixed.length],
    ["review", left + unseen],
    ["fix", toFix.length],
    ["blocked", plan.blockers.length],
    ["publish", plan.steps.length],
  ];
  return work.find(([stage, amount]) => amount > 0 && !passed.has(stage))?.[0] ?? "done";
}
