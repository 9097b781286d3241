// What the judge and the challenger share: from requests to a result for each.
import { LEVELS } from "../../../core/model/requests/severity.ts";
import { visible } from "../../../core/model/text/escape.ts";
import type { Closing } from "../../../core/triage/models/challenge.ts";
import type { LiveRequest, TriageContext } from "../../../core/triage/requests.ts";
import { judgeCaseOf, masked, textsOf } from "../../../judge/context.ts";
import type { Guidance } from "../../../judge/instructions.ts";
import { maskFor } from "../../../judge/masks.ts";
import { openJudge } from "../../../judge/open.ts";
import { type Role, roleOf } from "../../../judge/protocol.ts";
import { type JudgeResult, runJudge } from "../../../judge/runner.ts";
import { ThreadplanError } from "../../../lib/errors.ts";
import type { Message } from "../../../lib/phrase.ts";
import type { Runtime } from "../../../lib/runtime.ts";
import type { Session } from "../../session/session.ts";
import { lookerAt } from "./looking.ts";

const LONGEST_WORDS = 600;

export interface JudgeOptions {
  /** `command:CMD`, `by-file:CMD`, `anthropic:MODEL`, `openai:MODEL`, or a bare command. */
  spec: string;
  /** How many questions may be asked. Cached answers are free. */
  budget?: number;
  concurrency?: number;
  /** For each attempt at one turn of a question. */
  timeoutMs?: number;
}

export interface AskingContext {
  shared: Omit<TriageContext, "facts">;
  guidance?: Guidance;
  session: Pick<Session, "withFacts">;
  runtime: Runtime;
}

/** Asks about the most severe first. Only a judge that is wrongly named throws; any other fault spoils one request. */
export async function askAbout(
  subjects: readonly { request: LiveRequest; closing?: Closing }[],
  name: Role["name"],
  { spec, budget = 200, concurrency = 4, timeoutMs = 120_000 }: JudgeOptions,
  { shared, guidance = {}, session, runtime }: AskingContext,
): Promise<{ results: Map<LiveRequest, JudgeResult>; warnings: Message[] }> {
  if (!(budget >= 0 && concurrency >= 1)) {
    throw new ThreadplanError("usage", {
      problem: `The ${name} has a budget of ${budget} and a concurrency of ${concurrency}`,
      next: "give a budget of at least 0 and a concurrency of at least 1",
    });
  }
  const judge = openJudge(name, spec, timeoutMs, runtime);
  const rank = ({ asked }: LiveRequest): number => LEVELS.indexOf(asked.level ?? "medium");
  const ordered = subjects.toSorted((a, b) => rank(b.request) - rank(a.request));
  const cases = await session.withFacts((facts) =>
    ordered.map(({ request, closing }) => judgeCaseOf(request, { ...shared, facts }, closing))
  );
  const mask = await maskFor(cases.flatMap((one) => one.holds ? textsOf(one.value) : []), runtime.env);
  const results = new Map<LiveRequest, JudgeResult>();
  const listed = ordered.flatMap(({ request }, index) => {
    const one = cases[index]!;
    if (!one.holds) results.set(request, { kind: "unheard", problem: `was not asked: ${one.problem}` });
    return one.holds ? [{ request, case: masked(one.value, mask), problem: request.advice.group ?? request.id }] : [];
  });

  const role = roleOf(name, judge.answersEach, guidance);
  const look = lookerAt({ finalSha: shared.finalSha, session, runtime });
  const run = await runJudge(listed, { judge, role, look, runtime }, { budget, concurrency });
  for (const one of listed) results.set(one.request, run.results.get(one.case)!);
  return { results, warnings: run.warnings };
}

/** Words of a model that go into the plan, which is committed: one short line each, without secrets. */
export async function fitForPlan(texts: readonly string[], { env }: Runtime): Promise<string[]> {
  const mask = await maskFor(texts, env);
  return texts.map((text) =>
    visible(mask(text).replace(/\s+/g, " ").trim().slice(0, LONGEST_WORDS).replace(/[\ud800-\udbff]$/, ""))
  );
}
