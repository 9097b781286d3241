import { isActionable, wantedState } from "../triage/policy.ts";
import { type Item, replyNeed } from "../triage/replies.ts";
import type { Policy } from "../triage/schema.ts";
import { earnsReaction } from "../triage/verdicts.ts";
import type { Plan, Step } from "./schema.ts";

/** Everything in a plan that is not derived. */
export type PlanSource = Omit<Plan, "steps" | "blockers">;

// Replies first, then transitions: a thread is never closed before the words that explain it are public.
const ORDER: readonly Step["do"][] = ["reply", "submit", "comment", "edit", "react", "reopen", "resolve"];

/** The ledger's entries with their snapshot lines. An entry without one is left out. */
export function itemsOf(plan: Pick<Plan, "ledger" | "snapshot">): Item[] {
  const observations = new Map(plan.snapshot.map((observation) => [observation.entry, observation]));
  return plan.ledger.flatMap((entry) => {
    const observation = observations.get(entry.key);
    return observation ? [{ entry, observation }] : [];
  });
}

/** Completes a plan with what follows from the rest of it. */
export function derive(source: PlanSource): Plan {
  const writes = itemsOf(source).flatMap((item) =>
    writesFor(item, source.policy).map((kind): Step => ({ do: kind, entry: item.entry.key, trigger: "unknown" }))
  );
  if (writes.some((step) => step.do === "reply")) writes.push({ do: "submit", trigger: "unknown" });
  return { ...source, steps: ORDER.flatMap((kind) => writes.filter((step) => step.do === kind)), blockers: [] };
}

export function writesFor(item: Item, policy: Policy): Step["do"][] {
  const { entry, observation } = item;
  if (!isActionable(entry, observation)) return [];
  const writes: Step["do"][] = [];
  const need = replyNeed(item);
  if (need === "post") writes.push(entry.kind === "thread" ? "reply" : "comment");
  if (need === "edit") writes.push("edit");
  if (!observation.reacted && entry.actions.some((action) => earnsReaction(action.verdict))) writes.push("react");
  const wanted = wantedState(entry, !!observation.bot, policy.resolve);
  if (wanted !== "unchanged" && wanted !== entry.state) writes.push(wanted === "open" ? "reopen" : "resolve");
  return writes;
}

export function describeStep(step: Pick<Step, "do" | "entry">): string {
  return step.entry ? `${step.do} ${step.entry}` : step.do;
}
