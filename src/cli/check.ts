import { EXIT } from "../errors.ts";
import { checkPlan } from "../plan/check.ts";
import { readPlanFile, requireSound } from "../planning/plan-file.ts";
import { secretsIn } from "../planning/secrets.ts";
import type { Context } from "./output.ts";
import { counted } from "./render/words.ts";

export async function checkCommand(name: string, { out, world }: Context): Promise<number> {
  const file = await readPlanFile(name, world.cwd);
  out.warn(requireSound([...await checkPlan(file.plan), ...await secretsIn(file.plan.ledger, world.env)], file));
  const { ledger, steps } = file.plan;
  out.warn(file.plan.blockers.map(({ problem }) => `The plan is blocked. ${problem}`));
  out.result(`${name} is valid: ${counted(ledger.length, "entry", "entries")}, ${counted(steps.length, "step")}`);
  return EXIT.done;
}
