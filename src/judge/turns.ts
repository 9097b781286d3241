// One question from start to end: the judge looks at more code for a few turns, and then answers.
import { textHash } from "../core/model/hash.ts";
import { redact } from "../lib/environment.ts";
import { type Runtime, throwIfAborted } from "../lib/runtime.ts";
import type { Ruling, Sight } from "./cache.ts";
import type { JudgeCase } from "./context.ts";
import { sizeOf, within } from "./listing.ts";
import type { Judge, JudgeOutcome, Said } from "./port.ts";
import { readReply, type Role } from "./protocol.ts";
import { type JudgeQuestion, type Look, type Looked, questionFor, reviewsOf } from "./question.ts";

const MOST_LOOKING_TURNS = 3;
/** The characters that all the looks of one question may add to it. */
const MOST_LOOKED = 80_000;
const MOST_ATTEMPTS = 3;
const PAUSE_MS = 1000;
const LONGEST_WAIT_MS = 120_000;

export interface Hearing {
  judge: Judge;
  role: Role;
  /** Its result is capped, and its secrets are masked. */
  look(look: Look, reviewed: string | undefined): Promise<Looked>;
  runtime: Runtime;
}

type Ending = Exclude<JudgeOutcome, Said> | { kind: "heard"; rulings: (Ruling | undefined)[]; sights: Sight[] };

export function firstQuestion(cases: readonly JudgeCase[], { judge }: Hearing): JudgeQuestion {
  return questionFor(cases, judge.answersEach, { looks_left: MOST_LOOKING_TURNS });
}

/** Each turn repeats the whole question, so a judge needs no memory. */
export async function converse(
  cases: readonly JudgeCase[],
  hearing: Hearing,
  isStopped: () => boolean,
): Promise<Ending> {
  const { judge, role, runtime } = hearing;
  const sights: Sight[] = [];
  const forAll = (ruling: Ruling): Ending => ({ kind: "heard", rulings: cases.map(() => ruling), sights });
  let [question, room] = [firstQuestion(cases, hearing), MOST_LOOKED];
  for (;;) {
    const outcome = await persist(question, hearing, isStopped);
    if (outcome.kind === "unusable") return forAll(outcome);
    if (outcome.kind !== "answer") return outcome;
    const reply = readReply(redact(outcome.text, runtime.env), question, role, judge.answersEach);
    if (!reply.holds) return forAll({ kind: "unsound", problem: reply.problem });
    if ("answers" in reply.value) {
      const rulings = reply.value.answers.map((one): Ruling | undefined =>
        one && (one.holds ? { kind: "answer", answer: one.value } : { kind: "unsound", problem: one.problem })
      );
      return { kind: "heard", rulings, sights };
    }
    if (question.looks_left === 0) return forAll({ kind: "unusable", problem: "kept looking, and gave no answer" });

    const looked = [...question.looked ?? []];
    for (const look of reply.value.look) {
      const reviewed = reviewsOf(cases)[(look.review || 1) - 1];
      const found = await hearing.look(look, reviewed);
      sights.push({ look, reviewed, hash: hashOf(found) });
      const lines = within(found.lines, room);
      room -= sizeOf(lines);
      const note = lines.length < found.lines.length ? "The question has no room for more." : found.note;
      looked.push({ ...look, of: look.of.slice(0, 300), lines, note });
    }
    question = questionFor(cases, judge.answersEach, { looked, looks_left: question.looks_left - 1 });
  }
}

/** Whether each look would show today what it showed when the answer was given. */
export async function stillHold(sights: readonly Sight[], hearing: Hearing): Promise<boolean> {
  for (const { look, reviewed, hash } of sights) if (hashOf(await hearing.look(look, reviewed)) !== hash) return false;
  return true;
}

function hashOf(looked: Looked): string {
  return textHash(JSON.stringify(looked));
}

async function persist(
  question: JudgeQuestion,
  { judge, role, runtime }: Hearing,
  isStopped: () => boolean,
): Promise<JudgeOutcome> {
  for (let tries = 1;; tries++) {
    throwIfAborted(runtime);
    const outcome = await judge.ask(question, role);
    if (outcome.kind !== "failed" || !outcome.retry || tries === MOST_ATTEMPTS || isStopped()) return outcome;
    const waitMs = Math.max(outcome.retry.waitMs ?? 0, PAUSE_MS * 2 ** (tries - 1));
    const wait = `${Math.ceil(waitMs / 1000)} s`;
    if (waitMs > LONGEST_WAIT_MS) return { kind: "misconfigured", problem: `asks for a wait of ${wait}` };
    runtime.progress(`The ${role.name} ${outcome.problem}; trying again in ${wait}`);
    await runtime.clock.sleep(waitMs);
  }
}
