// Puts many cases to one judge: cache, sharing of questions, budget and concurrency.
import { visible } from "../core/model/text/escape.ts";
import { redact } from "../lib/environment.ts";
import { messageOf } from "../lib/errors.ts";
import { option, phrase } from "../lib/phrase.ts";
import type { Runtime } from "../lib/runtime.ts";
import { type Heard, openCache } from "./cache.ts";
import type { JudgeCase } from "./context.ts";
import { converse, firstQuestion, type Hearing, stillHold } from "./turns.ts";

/** A judge that is down would otherwise cost a timeout for every question. */
const MOST_FAILURES_IN_A_ROW = 12;
/** Each remark makes the question longer, and the answer, which can be cut off. */
const MOST_REMARKS = { answeredEach: 10, answeredAsOne: 6 };
const CHARACTERS_PER_TOKEN = 3.5;

export type JudgeResult = Heard | { kind: "unheard"; problem: string };

export interface Listed {
  case: JudgeCase;
  /** Names the problem, which other cases may share. */
  problem: string;
}

/**
 * Gives a result for each case, and asks about them in the order given. The cache is by case, because the cases that
 * share a question change as some are decided, and the rest must not be asked again.
 */
export async function runJudge(
  listed: readonly Listed[],
  hearing: Hearing,
  { budget, concurrency }: { budget: number; concurrency: number },
): Promise<{ results: Map<JudgeCase, JudgeResult>; warnings: string[] }> {
  const { judge, role, runtime } = hearing;
  const cache = openCache(judge, role, runtime.env);
  const results = new Map<JudgeCase, JudgeResult>();
  for (const { case: one } of listed) {
    const heard = await cache.read(one);
    if (heard && await stillHold(heard.sights, hearing)) results.set(one, heard);
  }
  const waiting = shareQuestions(listed.filter((one) => !results.has(one.case)), judge.answersEach);
  const queue = waiting.slice(0, budget);
  const total = queue.length;
  const failures: string[] = [];
  let [done, inARow] = [0, 0];
  let [stopped, uncached] = ["", ""];

  const askNext = async (cases: readonly JudgeCase[]): Promise<void> => {
    const outcome = await converse(cases, hearing, () => !!stopped);
    if (outcome.kind === "misconfigured") return void (stopped ||= explained(outcome, runtime));
    runtime.progress({ kind: "counting", work: `ask-${role.name}`, done: ++done, total });
    if (outcome.kind === "failed") {
      failures.push(explained(outcome, runtime));
      if (++inARow === MOST_FAILURES_IN_A_ROW) stopped ||= `failed ${inARow} questions in a row`;
      return cases.forEach((one) => results.set(one, { kind: "unheard", problem: outcome.problem }));
    }
    inARow = 0;
    for (const [index, one] of cases.entries()) {
      const ruling = outcome.rulings[index];
      const heard = ruling && { ...ruling, sights: outcome.sights };
      results.set(one, heard ?? { kind: "unheard", problem: "left this remark out of its answer" });
      // A challenger's bad answer holds a verdict back, so the next plan has to be able to get a better one.
      if (!heard || (role.name === "challenger" && heard.kind !== "answer")) continue;
      await cache.write(one, heard).catch((error) => void (uncached = messageOf(error)));
    }
  };
  if (total > 0) runtime.progress(forecast(queue, hearing));
  await Promise.all(Array.from({ length: Math.max(1, Math.min(concurrency, total)) }, async () => {
    while (queue.length > 0 && !stopped) await askNext(queue.shift()!);
  }));

  const left = waiting.filter((cases) => !results.has(cases[0]!));
  const problem = stopped ? "could not be asked" : "was not asked: the budget is spent";
  for (const one of left.flat()) results.set(one, { kind: "unheard", problem });
  const [who, remaining] = [`The ${role.name}`, counted(left.length, "question")];
  const warnings = [
    failures.length > 0 &&
    `${who} failed on ${counted(failures.length, "question")}, which the next plan asks again. On one it ${
      failures[0]
    }.`,
    stopped && `${who} ${stopped}. Asking stopped with ${remaining} left.`,
    !stopped && left.length > 0 &&
    phrase`${who}'s budget of ${budget} is spent, with ${remaining} left. Plan again, or raise ${
      option("judgeBudget")
    }.`,
    uncached && `${who}'s answers cannot be kept in ${cache.folder}, so they will be asked for again: ${uncached}`,
  ];
  return { results, warnings: warnings.filter((warning): warning is string => !!warning) };
}

/** The cases of each question. A question has the place in the order that its first case had. */
function shareQuestions(listed: readonly Listed[], answersEach: boolean): JudgeCase[][] {
  const most = answersEach ? MOST_REMARKS.answeredEach : MOST_REMARKS.answeredAsOne;
  const questions: JudgeCase[][] = [];
  const filling = new Map<string, JudgeCase[]>();
  for (const { case: one, problem } of listed) {
    const key = answersEach ? one.now?.path ?? "" : problem;
    const cases = filling.get(key) ?? [];
    if (cases.length === 0) questions.push(cases);
    filling.set(key, cases.push(one) < most ? cases : []);
  }
  return questions;
}

function forecast(questions: readonly JudgeCase[][], hearing: Hearing): string {
  const { name, instructions, schema } = hearing.role;
  const sizes = questions.map((cases) => JSON.stringify([instructions, schema, firstQuestion(cases, hearing)]).length);
  const tokens = Number((sizes.reduce((sum, size) => sum + size) / CHARACTERS_PER_TOKEN).toPrecision(2));
  return `Asking the ${name} ${counted(questions.length, "question")} on ${
    counted(questions.flat().length, "request")
  }: ` +
    `about ${tokens.toLocaleString("en-US")} tokens, and more if it looks at other code`;
}

function explained({ problem, detail }: { problem: string; detail?: string }, { env }: Runtime): string {
  const words = visible(redact(detail ?? "", env).replace(/\s+/g, " ").slice(0, 200)).replace(/[. ]+$/, "");
  return words ? `${problem}: ${words}` : problem;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
