import type { World } from "../forge/ports.ts";
import { checkPlan, type Problem } from "../plan/check.ts";
import type { Plan } from "../plan/schema.ts";
import { secretsIn } from "./secrets.ts";

/** Everything that can be found wrong with a plan offline. */
export async function problemsOf(plan: Plan, { env }: Pick<World, "env">): Promise<Problem[]> {
  return [...await checkPlan(plan), ...await secretsIn(plan.ledger, env)];
}
