import { awaitsChallenge, closingOf, withOutcome } from "../../../core/triage/models/challenging.ts";
import type { LiveRequest } from "../../../core/triage/requests.ts";
import type { ChallengerAnswer } from "../../../judge/protocol.ts";
import type { JudgeResult } from "../../../judge/runner.ts";
import type { Message } from "../../../lib/phrase.ts";
import { askAbout, type AskingContext, fitForPlan, type JudgeOptions } from "./asking.ts";

/** Puts to a second judge each closing verdict or proposal of a model that it has not answered yet. */
export async function challengeRequests(
  requests: readonly LiveRequest[],
  options: JudgeOptions,
  context: AskingContext,
): Promise<{ requests: LiveRequest[]; warnings: Message[] }> {
  const { shared, session, runtime } = context;
  const subjects = requests.filter(awaitsChallenge).map((request) => ({ request, closing: closingOf(request) }));
  const { results, warnings } = await askAbout(subjects, "challenger", options, context);
  const said = [...results].map(([request, result]) => ({ request, ...outcomeOf(result), read: pathsRead(result) }));
  const reasons = await fitForPlan(said.map(({ reason }) => reason), runtime);
  const outcomes = await session.withFacts((facts) =>
    new Map(said.map(({ request, ...one }, index) => [
      request,
      withOutcome(request, { ...one, reason: reasons[index]! }, { ...shared, facts }),
    ]))
  );
  return { requests: requests.map((request) => outcomes.get(request) ?? request), warnings };
}

function outcomeOf(result: JudgeResult): { outcome: ChallengerAnswer["outcome"] | "unanswered"; reason: string } {
  const unanswered = (words: string): ReturnType<typeof outcomeOf> => ({ outcome: "unanswered", reason: words });
  if (result.kind === "unsound") return unanswered(`The challenger's answer was set aside: ${result.problem}.`);
  if (result.kind !== "answer") return unanswered(`The challenger ${result.problem}.`);
  const { outcome, reason } = result.answer as unknown as ChallengerAnswer;
  return { outcome, reason };
}

function pathsRead(result: JudgeResult): string[] {
  const sights = result.kind === "answer" ? result.sights : [];
  return sights.flatMap(({ look: { tool, of } }) => tool === "read" || tool === "diff" ? of : []);
}
