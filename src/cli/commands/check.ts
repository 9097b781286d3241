import { check } from "../../app/check.ts";
import { explainedBlockers } from "../../core/plan/blockers.ts";
import { EXIT } from "../../lib/errors.ts";
import type { CommandContext } from "../output.ts";
import { planInBrief } from "../render/summary.ts";

export async function checkCommand(name: string, { out, runtime }: CommandContext): Promise<number> {
  const { plan, warnings } = await check(name, runtime);
  out.warn([...warnings, ...explainedBlockers(plan).map(({ problem }) => `The plan is blocked. ${problem}`)]);
  out.result(`${name} is valid: ${planInBrief(plan)}`);
  return EXIT.done;
}
