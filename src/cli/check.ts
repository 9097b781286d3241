import { EXIT } from "../errors.ts";
import { checkPlan } from "../plan/check.ts";
import { readPlanFile, requireSound } from "../planning/plan-file.ts";
import type { Context } from "./output.ts";
import { counted } from "./render/words.ts";

export async function checkCommand(name: string, { out, world }: Context): Promise<number> {
  const file = await readPlanFile(name, world.cwd);
  out.warn(requireSound(await checkPlan(file.plan), file));
  const { ledger, steps } = file.plan;
  out.result(`${name} is valid: ${counted(ledger.length, "entry", "entries")}, ${counted(steps.length, "step")}`);
  return EXIT.done;
}
