// Records verdicts as an agent's. Each is checked as a judge's is, so one that leaves a doubt becomes a proposal.
import type { Plan } from "../core/plan/schema.ts";
import type { Item } from "../core/triage/replies/replies.ts";
import { ThreadplanError } from "../lib/errors.ts";
import { type Message, phrase } from "../lib/phrase.ts";
import type { Runtime } from "../lib/runtime.ts";
import {
  type AgentAnswer,
  type AnswerResult,
  answerTo,
  refused,
  refusedAttestation,
  withAgentAnswers,
} from "./propose/agent-answers.ts";
import type { DecisionInput } from "./decide/selection.ts";
import { editPlan, type ReplacePlan } from "./edit-plan.ts";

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
    const answersFor = (items: readonly Item[]): (AgentAnswer | AnswerResult)[] =>
      decisions.map((decision) => answerIn(decision, items));
    const { save, ...decided } = await withAgentAnswers(name, answersFor, { decides: true, typedPaths: true }, runtime);
    const refusals = decided.results.filter(({ ok }) => !ok);
    if (refusals.length > 0) {
      throw new ThreadplanError("invalid-decision", {
        problem: `Cannot record ${refusals.length === 1 ? "this decision" : "these decisions"} as an agent's`,
        details: refusals.map(({ id, message }) => id ? phrase`${id}: ${message}` : message),
        state: `${name} is unchanged`,
        next: "correct or leave out what is listed, and run it again",
      });
    }
    if (replace) await save(replace);
    return decided;
  };
  return await (dryRun ? work() : editPlan(name, "decide", runtime, work));
}

function answerIn(decision: DecisionInput, items: readonly Item[]): AgentAnswer | AnswerResult {
  if (!("id" in decision)) return refused("", "ambiguous-id", "An agent decides each request by its id.");
  const { id, verdict, reason = "", reply, cite, gone, suggestion, check } = decision;
  if (verdict === "accept" || verdict === "keep" || verdict === "undecided") {
    return refused(id, "bad-verdict", `Only a person can choose "${verdict}". Give the verdict itself.`);
  }
  if (decision.attest !== undefined || decision.accepted !== undefined) return refusedAttestation(id);
  if (decision.run_check?.length) {
    return refused(id, "invalid-item", "Only a person can cite a local run of a check. Cite the code.");
  }
  return answerTo(id, { verdict, reason, reply, cite, gone, suggestion, check }, items);
}
