// Records verdicts as an agent's. Each is checked as a judge's is, so one that leaves a doubt becomes a proposal.
import { checkKeys } from "../core/plan/check.ts";
import type { Plan } from "../core/plan/schema.ts";
import { itemsOf } from "../core/plan/steps.ts";
import { formatPlan } from "../core/plan/yaml/codec.ts";
import type { Item } from "../core/triage/replies/replies.ts";
import { ThreadplanError } from "../lib/errors.ts";
import { type Message, phrase } from "../lib/phrase.ts";
import type { Runtime } from "../lib/runtime.ts";
import {
  type AgentAnswer,
  type AnswerResult,
  refused,
  requestNamed,
  withAgentAnswers,
} from "./propose/agent-answers.ts";
import type { DecisionInput } from "./decide-selection.ts";
import { editPlan, type ReplacePlan } from "./edit-plan.ts";
import { readPlanFile, requireSound } from "./plan-file.ts";

export interface DecidedByAgent {
  plan: Plan;
  /** The keys of the entries that got a verdict. */
  keys: string[];
  results: AnswerResult[];
  warnings: Message[];
}

/** Records all of the decisions or none. A verdict is never shared with a group, since the agent did not read those. */
export async function decideAsAgent(
  name: string,
  decisions: readonly DecisionInput[],
  runtime: Runtime,
  { dryRun }: { dryRun?: boolean } = {},
): Promise<DecidedByAgent> {
  const work = async (replace?: ReplacePlan): Promise<DecidedByAgent> => {
    const file = await readPlanFile(name, runtime.cwd);
    const warnings = requireSound(checkKeys(file.plan), file);
    const items = itemsOf(file.plan);
    const read = decisions.map((decision) => answerIn(decision, items));
    const { plan, results } = await withAgentAnswers(file, read, { decides: true }, runtime);
    const refusals = results.filter(({ ok }) => !ok);
    if (refusals.length > 0) {
      throw new ThreadplanError("invalid-decision", {
        problem: `Cannot record ${refusals.length === 1 ? "this decision" : "these decisions"} as an agent's`,
        details: refusals.map(({ id, message }) => id ? phrase`${id}: ${message}` : message),
        state: `${name} is unchanged`,
        next: "correct or leave out what is listed, and run it again",
      });
    }
    if (plan !== file.plan) await replace?.(formatPlan(plan, file.text), file.text);
    const keys = read.flatMap((one, at) => "key" in one && results[at]!.code === "decided" ? one.key : []);
    return { plan, keys: [...new Set(keys)], results, warnings };
  };
  return await (dryRun ? work() : editPlan(name, "decide", runtime, work));
}

function answerIn(decision: DecisionInput, items: readonly Item[]): AgentAnswer | AnswerResult {
  if (!("id" in decision)) return refused("", "ambiguous-id", "An agent decides each request by its id.");
  const { id, verdict, reason = "", reply, cite, gone, suggestion, check } = decision;
  if (verdict === "accept" || verdict === "keep" || verdict === "undecided") {
    return refused(id, "bad-verdict", `Only a person can choose "${verdict}". Give the verdict itself.`);
  }
  if (decision.attest !== undefined || decision.accepted !== undefined) {
    return refused(id, "invalid-item", "Only a person can attest, or say that a reviewer accepted. Cite the code.");
  }
  if (decision.run_check?.length) {
    return refused(id, "invalid-item", "Only a person can cite a local run of a check. Cite the code.");
  }
  const request = requestNamed(id, items);
  return "key" in request ? { ...request, answer: { verdict, reason, reply, cite, gone, suggestion, check } } : request;
}
