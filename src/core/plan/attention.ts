// Sorts a model's work by the attention that it needs: what a person has to weigh, and what they can skim.
import { challengeOf } from "../triage/models/challenge.ts";
import { deciderOf } from "../triage/decide/decider.ts";
import { isPublic } from "../triage/replies/drafting.ts";
import type { Item } from "../triage/replies/replies.ts";
import type { Action, Doubt, Proposal } from "../triage/schema.ts";
import { claimsChange, isClosing, isModel, type Model } from "../triage/verdicts.ts";
import { isLeft } from "./left.ts";

/** Why a model's work on a request needs a look of its own, the most urgent first. */
export const CONCERNS = ["disputed", "person", "severe", "unsettled", "unanswered", "doubtful"] as const;

/** What stands behind an answer that can be skimmed, the weakest first. An `open` one leaves its request open. */
export const BACKINGS = ["unchallenged", "upheld", "open"] as const;

export type Concern = (typeof CONCERNS)[number];
export type Backing = (typeof BACKINGS)[number];

/** A request to weigh has no concern if no model has worked on it. */
export type Attention = { needs: "weighing"; concern?: Concern } | { needs: "skimming"; backing: Backing };

export interface UnseenAnswer extends Pick<Proposal, "verdict" | "evidence" | "doubts"> {
  by: Model;
  reason?: string;
  /** It is a decision and no proposal, so `apply` publishes it even if nobody looks. */
  isRecorded: boolean;
}

/** A model's proposal, or a model's verdict that no person has confirmed and no reply has published. */
export function unseenAnswerOf(item: Item, index: number): UnseenAnswer | undefined {
  const action = item.entry.actions[index]!;
  const { proposal, verdict, reason, evidence } = action;
  if (item.entry.state === "deleted") return undefined;
  if (isLeft(item.entry, action)) {
    return proposal && isModel(proposal.by) ? { ...proposal, by: proposal.by, isRecorded: false } : undefined;
  }
  const by = deciderOf(action, item.entry);
  return isModel(by) && !isPublic(item, index) ? { by, verdict, reason, evidence, isRecorded: true } : undefined;
}

/** Undefined if the request needs nothing from a person. */
export function attentionOf(item: Item, index: number): Attention | undefined {
  const action = item.entry.actions[index]!;
  const answer = unseenAnswerOf(item, index);
  if (!answer) {
    if (!isLeft(item.entry, action)) return undefined;
    return action.unsettled_by ? { needs: "weighing", concern: "unsettled" } : { needs: "weighing" };
  }
  const isUpheld = challengeOf(action)?.outcome === "upheld";
  const backing = !isClosing(answer.verdict) ? "open" : isUpheld ? "upheld" : "unchallenged";
  const concern = concernAbout(answer, backing, action, !!item.observation.bot);
  return concern ? { needs: "weighing", concern } : { needs: "skimming", backing };
}

/** Whether the request has a model's proposal that a person has to weigh, so that it is accepted only by itself. */
export function needsOwnLook(item: Item, index: number): boolean {
  const action = item.entry.actions[index]!;
  const { by, doubts } = action.proposal ?? {};
  // Scripts rely on a bulk `accept` to take what a judge alone proposes from the commented code.
  if (by === "judge" && !challengeOf(action) && !doubts?.includes("far-proof")) return false;
  return isModel(by) && attentionOf(item, index)?.needs !== "skimming";
}

/** `unseen` counts the recorded verdicts among both kinds. They are not left, and yet no person has looked at them. */
export function countAttention(items: readonly Item[]): { toWeigh: number; toSkim: number; unseen: number } {
  const requests = items.flatMap((item) => item.entry.actions.map((_, index) => [item, index] as const));
  const needs = requests.map((request) => attentionOf(...request)?.needs);
  return {
    toWeigh: needs.filter((need) => need === "weighing").length,
    toSkim: needs.filter((need) => need === "skimming").length,
    unseen: requests.filter((request) => unseenAnswerOf(...request)?.isRecorded).length,
  };
}

function concernAbout(answer: UnseenAnswer, backing: Backing, action: Action, isByBot: boolean): Concern | undefined {
  const { verdict, doubts = [] } = answer;
  const outcome = challengeOf(action)?.outcome;
  if (outcome === "disputed") return outcome;
  if (!isByBot || doubts.includes("person-joined")) return "person";
  const isSevere = action.level === "critical" || action.level === "high";
  if (isSevere && (backing === "unchallenged" || (backing === "upheld" && !claimsChange(answer)))) return "severe";
  if (action.unsettled_by || verdict === "uncertain" || doubts.includes("uncertain")) return "unsettled";
  if (outcome === "unanswered") return outcome;
  // Accepting the proposal of a stale request would replace an earlier decision.
  const isDoubtful = !!action.stale || doubts.some((doubt) => !isHarmless(doubt, backing));
  return isDoubtful ? "doubtful" : undefined;
}

/**
 * Every `declined` and `context` is unprovable, and neither resolves a thread. A challenger looks for exactly a proof
 * that is beside the point and a fix that is partial.
 */
function isHarmless(doubt: Doubt, backing: Backing): boolean {
  return doubt === "unprovable" || (backing === "upheld" && (doubt === "far-proof" || doubt === "partial"));
}
