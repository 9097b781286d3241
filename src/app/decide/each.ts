import type { DecisionOutcome } from "../../core/triage/decide/outcome.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { decide, type Decided, type DecisionInput } from "./decide.ts";
import { editPlan, type ReplacePlan } from "../edit-plan.ts";
import type { PlanFile } from "../plan-file.ts";
import type { Session } from "../session/session.ts";

export interface PartlyDecided<Decision> extends Omit<Decided, keyof DecisionOutcome | "decidedIds"> {
  recorded: Decision[];
  /** The errors that kept the other decisions from being recorded. */
  refusals: unknown[];
}

/**
 * Records every decision that holds, provided that the file is still as it was shown. A list that is refused is tried
 * in halves, so that one bad decision does not hold back the rest.
 */
export async function decideEach<Decision extends DecisionInput>(
  { name, text, plan }: Pick<PlanFile, "name" | "text" | "plan">,
  decisions: readonly Decision[],
  runtime: Runtime,
  session?: Session,
): Promise<PartlyDecided<Decision>> {
  const result: PartlyDecided<Decision> = { text, plan, recorded: [], keys: [], warnings: [], refusals: [] };
  const record = async (some: readonly Decision[], within: ReplacePlan): Promise<void> => {
    try {
      const { plan, text, keys, warnings } = await decide(name, some, runtime, { shown: result.text, within, session });
      [result.plan, result.text] = [plan, text];
      result.recorded.push(...some);
      result.keys.push(...keys);
      result.warnings.push(...warnings);
    } catch (error) {
      const isDivisible = some.length > 1 && error instanceof ThreadplanError && error.code === "invalid-decision";
      if (!isDivisible) return void result.refusals.push(error);
      await record(some.slice(0, some.length >> 1), within);
      await record(some.slice(some.length >> 1), within);
    }
  };
  await editPlan(name, "decide", runtime, (replace) => record(decisions, replace)).catch((error) =>
    result.refusals.push(error)
  );
  return result;
}
