// What `decide` did, as a result for programs.
import { countLeft } from "../core/plan/left.ts";
import { itemsOf } from "../core/plan/steps.ts";
import { countUnseenClosings } from "../core/plan/unseen.ts";
import { actionsIn } from "../core/triage/requests.ts";
import type { Message } from "../lib/phrase.ts";
import { type AnswerResult, resultOf } from "./propose/agent-answers.ts";
import type { DecidedByAgent } from "./decide-as-agent.ts";
import type { Decided } from "./decide/decide.ts";
import type { DecideResult } from "./propose/schema.ts";

/** `DecideResult`, before a front end has worded its messages. */
type DecideOutcome = Omit<DecideResult, "results" | "warnings"> & { results: AnswerResult[]; warnings: Message[] };

export function decideResultOf(decided: Decided | DecidedByAgent, file: string, isDryRun: boolean): DecideOutcome {
  const { plan, warnings } = decided;
  return {
    version: 1,
    file,
    decided_by: "results" in decided ? "agent" : "person",
    dry_run: isDryRun,
    results: "results" in decided ? decided.results : resultsOf(decided),
    left: countLeft(plan),
    unseen_closings: countUnseenClosings(plan.ledger, plan.steps),
    warnings,
  };
}

function resultsOf({ plan, decidedIds }: Decided): AnswerResult[] {
  const actions = new Map(actionsIn(itemsOf(plan)).map(({ id, action }) => [id, action]));
  return decidedIds.map((id) => resultOf(id, actions.get(id)!));
}
