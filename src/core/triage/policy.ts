import { isNamed } from "../model/actors.ts";
import type { Actor } from "../model/review.ts";
import type { Action, Entry, Evidence, Observation, Policy, Scope } from "./schema.ts";
import { isRefusal, needsEvidence, type ResolvePolicy, type Verdict } from "./verdicts.ts";

type WantedState = "open" | "resolved" | "unchanged";

export const DEFAULT_POLICY: Policy = { scope: "bots", resolve: "verified_settled", drift: "hold", writers: [] };

export function isInScope(author: Actor, scope: Scope): boolean {
  return scope === "all" || (scope === "bots" ? author.bot : isNamed(author, scope));
}

/** Nobody else can check an attestation or a local run, so each is only the word of whoever recorded it. */
export function isTakenOnTrust(piece: Evidence): boolean {
  return "attest" in piece || "ran" in piece;
}

/** Only a person's word counts. A verdict that names no decider was typed by one. */
// guard: a verdict needs evidence
export function lacksEvidence({ verdict, evidence = [], decided_by = "person" }: Action): boolean {
  return needsEvidence(verdict) && evidence.every((piece) => isTakenOnTrust(piece) && decided_by !== "person");
}

/** Whether the entry's decisions may be acted on. One reply covers them all, so one stale action stops the entry. */
export function isActionable(entry: Entry, observation: Pick<Observation, "seen" | "internal">): boolean {
  // guard: an internal note gets no step
  return entry.state !== "deleted" && !observation.internal &&
    entry.actions.every((action) =>
      // guard: a decision answers one state of its conversation
      action.verdict === "undecided" || (!action.stale && action.seen === observation.seen && !lacksEvidence(action))
    );
}

function isAccepted(action: Action, byBot: boolean): boolean {
  // A standing answer is a person's word too, given in advance.
  const isVouchedFor = action.decided_by === "person" || action.decided_by === "configuration";
  const attested = isVouchedFor && !!action.evidence?.some((piece) => "attest" in piece);
  return !!action.accepted || (byBot && attested);
}

/** Open if any action wants that, else unchanged if any is undecided, else resolved if any settles it. */
export function wantedState(entry: Entry, byBot: boolean, resolve: ResolvePolicy): WantedState {
  if (entry.kind !== "thread" || entry.resolve === false || resolve === "never") return "unchanged";
  const judged = entry.actions.filter((action) => action.verdict !== "context");
  if (judged.some((action) => wantsOpen(action, byBot))) return "open";
  const settles = (action: Action): boolean =>
    action.verdict !== "undecided" && policyAllows(resolve, action.verdict, isAccepted(action, byBot));
  return judged.length > 0 && judged.every(settles) ? "resolved" : "unchanged";
}

export function wantsOpen(action: Action, byBot: boolean): boolean {
  switch (action.verdict) {
    case "undecided":
    case "context":
    case "fixed":
    case "superseded":
    case "rejection-upheld":
      return false;
    case "incorrect":
      // guard: a person's thread stays open until they accept
      return !byBot && !action.accepted;
    case "declined":
    case "answered":
      return !isAccepted(action, byBot);
    case "confirmed":
    case "rejection-disputed":
    case "uncertain":
      return true;
  }
}

function policyAllows(resolve: Exclude<ResolvePolicy, "never">, verdict: Verdict, accepted: boolean): boolean {
  switch (resolve) {
    case "verified_settled":
      return true;
    case "accepted_only":
      return accepted || !isRefusal(verdict);
    case "rejected_and_agree":
      return verdict === "rejection-upheld";
    case "incorrect_only":
      return verdict === "incorrect";
  }
}

/** How `policy` allows more than `base` does, in words for the person who approves it. */
export function widenings(policy: Policy, base: Policy): string[] {
  const added = (now: readonly string[] = [], before: readonly string[] = []): string =>
    now.filter((login) => !before.includes(login)).join(", ");
  const narrower = policy.resolve === base.resolve || policy.resolve === "never" || base.resolve === "verified_settled";
  const scope = [policy.scope].flat();
  const [writers, bots] = [added(policy.writers, base.writers), added(policy.bots, base.bots)];
  return [
    base.scope !== "all" && added(scope, [base.scope].flat()) && `scope is ${scope.join(", ")}, not ${base.scope}`,
    !narrower && `resolve is ${policy.resolve}, not ${base.resolve}`,
    policy.drift === "hold" && base.drift === "stop" && "drift is hold, not stop",
    base.strict && !policy.strict && "strict is off",
    ...(policy.automations ?? []).filter((one) =>
      !base.automations?.some((same) => JSON.stringify(same) === JSON.stringify(one))
    )
      .map(({ name }) => `${name} is declared by the plan`),
    writers && `markers by ${writers} are trusted`,
    bots && `${bots} count as bots`,
  ].filter((line): line is string => !!line);
}
