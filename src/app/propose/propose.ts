// Records an agent's proposals. Each item stands or falls by itself, and none yields a step.
import schema from "../../../schemas/proposals.schema.json" with { type: "json" };
import type { Item } from "../../core/triage/replies/replies.ts";
import { isRecord } from "../../lib/collections.ts";
import { type DocumentProblem, problemLine } from "../../lib/documents/problems.ts";
import { validate } from "../../lib/documents/validate.ts";
import type { Message } from "../../lib/phrase.ts";
import type { Runtime } from "../../lib/runtime.ts";
import {
  type AgentAnswer,
  type AnswerResult,
  answerTo,
  refused,
  refusedAttestation,
  withAgentAnswers,
} from "./agent-answers.ts";
import { editPlan } from "../edit-plan.ts";
import type { AgentProposal, Proposed } from "./schema.ts";

/** `Proposed`, before a front end has worded its messages. */
export type ProposeOutcome = Omit<Proposed, "results" | "warnings"> & { results: AnswerResult[]; warnings: Message[] };

export interface ProposeOptions {
  /** Faults found while the items were read from a file. Each path starts with the item's index. */
  faults?: readonly DocumentProblem[];
  /** The items come from a shell, so each cited path may start at the current folder. */
  typedPaths?: boolean;
}

/** Throws only for a fault that is no item's, such as a missing plan. The items are checked against their schema here. */
export async function propose(
  name: string,
  proposals: readonly unknown[],
  runtime: Runtime,
  { faults = [], typedPaths }: ProposeOptions = {},
): Promise<ProposeOutcome> {
  return await editPlan(name, "propose", runtime, async (replace) => {
    const answersFor = (items: readonly Item[]): (AgentAnswer | AnswerResult)[] =>
      proposals.map((one, index) => answerIn(one, faults.filter(({ path }) => path?.[0] === index), items));
    const { results, warnings, save } = await withAgentAnswers(
      name,
      answersFor,
      { decides: false, typedPaths },
      runtime,
    );
    await save(replace);
    const count = results.filter(({ ok }) => ok).length;
    return { version: 1, file: name, recorded: count, refused: results.length - count, results, warnings };
  });
}

function answerIn(
  given: unknown,
  faults: readonly DocumentProblem[],
  items: readonly Item[],
): AgentAnswer | AnswerResult {
  const id = isRecord(given) && typeof given.id === "string" ? given.id : "";
  if (isRecord(given) && ("attest" in given || "accepted" in given)) return refusedAttestation(id);
  const problems = [...faults, ...validate([given], schema).problems];
  if (problems.length > 0) {
    const lines = problems.map(({ path = [], text }) => problemLine("", { path: path.slice(1), text }));
    return refused(id, "invalid-item", `It does not fit {id, verdict, reason, cite, gone, reply}: ${lines.join("; ")}`);
  }
  const { verdict, reason, cite, gone, reply } = given as AgentProposal;
  return answerTo(id, { verdict, reason, cite, gone, reply }, items);
}
