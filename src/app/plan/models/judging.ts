import { isForJudge, type JudgeAnswer, leftUndecided } from "../../../core/triage/models/judgment.ts";
import type { LiveRequest } from "../../../core/triage/requests.ts";
import type { Message } from "../../../lib/phrase.ts";
import { ruleOnAnswers } from "../../model-answers.ts";
import { askAbout, type AskingContext, fitForPlan, type JudgeOptions } from "./asking.ts";

/** Puts the open requests to a judge, and records each answer that passes the checks. */
export async function judgeRequests(
  requests: readonly LiveRequest[],
  options: JudgeOptions,
  context: AskingContext,
): Promise<{ requests: LiveRequest[]; warnings: Message[] }> {
  const { shared, session, runtime } = context;
  const confirmed = new Set(requests.flatMap((one) => one.decision.verdict === "confirmed" && one.advice.group || []));
  const open = requests.filter((one) => isForJudge(one) && !confirmed.has(one.advice.group ?? ""));
  const { results, warnings } = await askAbout(open.map((request) => ({ request })), "judge", options, context);

  const outcomes = new Map<LiveRequest, LiveRequest>();
  const answered: { request: LiveRequest; answer: JudgeAnswer }[] = [];
  const unsound = new Map<LiveRequest, string>();
  for (const [request, result] of results) {
    if (result.kind === "answer") answered.push({ request, answer: result.answer as unknown as JudgeAnswer });
    else if (result.kind === "unsound") unsound.set(request, result.problem);
    else outcomes.set(request, leftUndecided(request, `The judge ${result.problem}.`));
  }
  const total = answered.length + unsound.size;
  (await ruleOnAnswers(answered, shared, session, runtime.env)).forEach((ruling, index) => {
    const { request } = answered[index]!;
    if (ruling.holds) outcomes.set(request, ruling.value);
    else unsound.set(request, ruling.problem);
  });
  // A problem can repeat the judge's words.
  const problems = await fitForPlan([...unsound.values()], runtime);
  [...unsound.keys()].forEach((request, index) =>
    outcomes.set(request, leftUndecided(request, `The judge's answer was set aside: ${problems[index]}.`))
  );
  if (unsound.size > 0) {
    warnings.push(`The judge's answer was set aside for ${unsound.size} of ${total}; each note says why.`);
  }
  return { requests: requests.map((request) => outcomes.get(request) ?? request), warnings };
}
