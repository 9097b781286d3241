import type { Capabilities } from "../../core/model/capabilities.ts";
import type { Actor, AutomationSettings, Conversation, Review } from "../../core/model/review.ts";
import { proposedWrites } from "../../core/plan/payloads.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { takeInventory } from "../../core/triggers/inventory.ts";
import type { Triggers } from "../../core/triggers/schema.ts";
import type { Session } from "./session.ts";

/** What the forge is like, apart from the plan whose writes are classified. */
export interface Surroundings {
  review: Review;
  conversations: ReadonlyMap<string, Conversation>;
  settings: AutomationSettings;
  actor: Actor;
  capabilities: Capabilities;
}

export function classify(
  plan: Pick<Plan, "target" | "policy" | "ledger" | "snapshot" | "steps" | "rereview" | "ask_again">,
  { review, conversations, settings, actor, capabilities }: Surroundings,
  session: Session,
): Promise<Triggers> {
  const { bots = [], automations: declarations = [] } = plan.policy;
  const writes = proposedWrites(plan, conversations, capabilities);
  const survey = { review, finalSha: plan.target.final_sha, actor, writes, settings, bots, declarations, capabilities };
  return session.withFacts((code) => takeInventory({ ...survey, code }));
}
