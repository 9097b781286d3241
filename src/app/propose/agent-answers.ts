// Puts an agent's answers into a plan, each by itself. Proposing and deciding as an agent both come here.
import { checkKeys } from "../../core/plan/check.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { itemsOf, withItems, wordingOf } from "../../core/plan/steps.ts";
import { formatPlan } from "../../core/plan/yaml/codec.ts";
import { challengeHash, challengeOf, isHeldByChallenge } from "../../core/triage/models/challenge.ts";
import { DOUBT_WORDS, NEAR_LINES } from "../../core/triage/models/doubts.ts";
import type { ModelAnswer, Ruling } from "../../core/triage/models/judgment.ts";
import { whyAgentMayNot, withAgentAnswer, withVerdictWithdrawn } from "../../core/triage/decide/agent-decisions.ts";
import type { DecideContext } from "../../core/triage/decide/decide.ts";
import { itemsNamed, selectById } from "../../core/triage/decide/selection.ts";
import type { HistoryFacts } from "../../core/triage/evidence/changing-commit.ts";
import { withRequests } from "../../core/triage/ledger/split-review.ts";
import type { Item } from "../../core/triage/replies/replies.ts";
import { actionId, conversationsById, type LiveRequest, liveRequestsOf } from "../../core/triage/requests.ts";
import type { Action } from "../../core/triage/schema.ts";
import { parsePullUrl } from "../../forge/address.ts";
import { thisMachine } from "../../journal/machine.ts";
import { closest } from "../../lib/documents/suggest.ts";
import { redact } from "../../lib/environment.ts";
import { withSlashes } from "../../lib/files.ts";
import { type Message, phrase, useCase } from "../../lib/phrase.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { withPathsFromRoot } from "../decide/cited-paths.ts";
import type { ReplacePlan } from "../edit-plan.ts";
import { ruleOnAnswers } from "../model-answers.ts";
import { type NamedPlan, readPlanFile, requireSound } from "../plan-file.ts";
import { caughtUp } from "../plan/catch-up.ts";
import type { ProposalResult } from "./schema.ts";
import { completePlan } from "../session/complete.ts";
import { openSession, type Session } from "../session/session.ts";

const LONGEST_ID = 200;

export type AnswerResult = Omit<ProposalResult, "message"> & { message: Message };

export interface AgentAnswer {
  key: string;
  index: number;
  answer: Omit<ModelAnswer, "citations" | "by" | "onlyProposes">;
}

interface Answered {
  /** The plan with every answer that holds. */
  plan: Plan;
  /** One for each item, in order. */
  results: AnswerResult[];
  /** The keys of the entries that got a verdict. */
  keys: string[];
  warnings: Message[];
  /** Writes the plan, if it has changed. */
  save(replace: ReplacePlan): Promise<void>;
}

const REMEDIES: Readonly<Record<Extract<Ruling, { holds: false }>["code"], [AnswerResult["code"], string]>> = {
  verdict: ["bad-verdict", "Choose another verdict"],
  reason: ["bad-reason", "Give the reason as a sentence or two of plain prose"],
  reply: ["bad-reply", "Reword the reply, or leave it out to get the template's"],
  citation: [
    "bad-citation",
    "Cite PATH:LINE or PATH:START-END of the final commit, and for `fixed` lines that changed since the review. " +
    "Give removed lines as `gone`, numbered in the reviewed commit",
  ],
  secret: ["secret", "Cite other lines, and keep the secret out of the reason and the reply"],
};

export function refused(id: string, code: AnswerResult["code"], message: Message): AnswerResult {
  return { id, ok: false, code, message };
}

export function refusedAttestation(id: string): AnswerResult {
  return refused(id, "invalid-item", "Only a person can attest, or say that a reviewer accepted. Cite the code.");
}

/** An agent answers one request at a time, so an id that names several is refused. */
export function answerTo(
  id: string,
  answer: AgentAnswer["answer"],
  items: readonly Item[],
): AgentAnswer | AnswerResult {
  const named = itemsNamed(items, id);
  if (named.length > 1) return refused(id, "ambiguous-id", `${named.length} entries start so. Give the whole key.`);
  const selected = selectById(items, id);
  if (!selected?.actions.length) {
    const guess = closest(id, items.map(({ entry }) => entry.key));
    return refused(id, "unknown-id", `The plan has no such request${guess ? `; did you mean ${guess}?` : "."}`);
  }
  const { key, actions } = selected;
  const [cite, gone] = [answer.cite, answer.gone].map((places) => places?.map((place) => withSlashes(place)));
  if (actions.length === 1) return { key, index: actions[0]!, answer: { ...answer, cite, gone } };
  const advice = `Answer each by itself, from ${key}.${actions[0]! + 1} to ${key}.${actions.at(-1)! + 1}.`;
  return refused(id, "ambiguous-id", `This names ${actions.length} requests. ${advice}`);
}

/** Reads the plan, and checks the answers that `answersFor` finds for it. Nothing is written before `save`. */
export async function withAgentAnswers(
  name: string,
  answersFor: (items: readonly Item[]) => (AgentAnswer | AnswerResult)[],
  { decides, typedPaths }: { decides: boolean; typedPaths?: boolean },
  runtime: Runtime,
): Promise<Answered> {
  const file = await readPlanFile(name, runtime.cwd);
  const warnings = requireSound(checkKeys(file.plan), file);
  const items = answersFor(itemsOf(file.plan));
  const answers = items.filter((one) => "answer" in one);
  const session = sessionFor(file, runtime);
  const located = typedPaths ? await citedFromRoot(answers, file.plan, session, runtime) : { answers, warnings: [] };
  const { plan, results } = answers.length > 0
    ? await recordAnswers(file, located.answers, decides, session, runtime)
    : { plan: file.plan, results: [] };
  // A refusal can repeat what was given, and that can be a token.
  const masked = ({ id, message, ...rest }: AnswerResult): AnswerResult => ({
    id: redact(id, runtime.env).slice(0, LONGEST_ID),
    ...rest,
    message: typeof message === "string" ? redact(message, runtime.env) : message,
  });
  return {
    plan,
    results: items.map((one) => "answer" in one ? results[answers.indexOf(one)]! : masked(one)),
    keys: [...new Set(answers.filter((_, at) => results[at]!.code === "decided").map(({ key }) => key))],
    warnings: [...warnings, ...located.warnings],
    async save(replace): Promise<void> {
      if (plan !== file.plan) await replace(formatPlan(plan, file.text), file.text);
    },
  };
}

async function citedFromRoot(
  answers: readonly AgentAnswer[],
  plan: Plan,
  session: Session,
  runtime: Runtime,
): Promise<{ answers: AgentAnswer[]; warnings: string[] }> {
  const subject = {
    items: new Map(itemsOf(plan).map((item) => [item.entry.key, item])),
    finalSha: plan.target.final_sha,
  };
  const typed = answers.map(({ answer, ...request }) => ({ ...request, choice: answer }));
  const { choices, warnings } = await withPathsFromRoot(typed, subject, session, runtime);
  return { answers: choices.map(({ choice, ...request }) => ({ ...request, answer: choice })), warnings };
}

function sessionFor({ plan, path }: NamedPlan, runtime: Runtime): Session {
  return openSession(runtime, async () => {
    const { connect } = await import("../../forge/connect.ts");
    return await connect(parsePullUrl(plan.target.url), runtime);
  }, path);
}

/** The checks need the whole conversations, so this reads the forge. */
async function recordAnswers(
  file: NamedPlan,
  answers: readonly AgentAnswer[],
  decides: boolean,
  session: Session,
  runtime: Runtime,
): Promise<{ plan: Plan; results: AnswerResult[] }> {
  const plan = await caughtUp(file.plan, answers.map(({ key }) => key), session, thisMachine(runtime.env), runtime);
  const review = await (await session.reader()).readReview();
  const conversations = conversationsById(await session.conversations(withRequests(review, plan.policy), plan.policy));
  const shared = {
    conversations,
    pullAuthor: review.pull.author,
    finalSha: plan.target.final_sha,
    policy: plan.policy,
  };
  const items = new Map(itemsOf(plan).map((item) => [item.entry.key, item]));
  const contextFor = ({ observation }: Item, facts: HistoryFacts): DecideContext => {
    const live = { conversation: conversations.get(observation.id)!, pullAuthor: shared.pullAuthor };
    return { policy: wordingOf(plan), finalSha: shared.finalSha, facts, live };
  };

  const ids = answers.map(({ key, index }) => actionId(key, index, items.get(key)!.entry.actions.length));
  const results = answers.map(({ key, index }, at): AnswerResult | undefined => {
    const [id, item] = [ids[at]!, items.get(key)!];
    if (ids.indexOf(id) < at) return refused(id, "duplicate", "An earlier item is for this request too.");
    const objection = whyAgentMayNot(item, index, decides);
    if (objection) return refused(id, objection.code, `An agent cannot answer this: ${objection.problem}. Leave it.`);
    if (conversations.get(item.observation.id)?.seen === item.observation.seen) return undefined;
    const remedy = phrase`Run ${useCase("plan", [file.name])}, read it again, and answer what it says now`;
    return refused(
      id,
      "conversation-changed",
      phrase`The conversation has changed since the plan was made. ${remedy}.`,
    );
  });

  const open = answers.flatMap((one, at) => results[at] ? [] : { ...one, at });
  const cases = await session.withFacts((facts) =>
    open.map(({ key, index, answer }) => {
      const item = items.get(key)!;
      const blank = withVerdictWithdrawn(item, index, contextFor(item, facts));
      const request = liveRequestsOf([blank.holds ? blank.value : item], conversations)[index]!;
      return { request, answer: { ...answer, citations: [], by: "agent" as const, onlyProposes: true } };
    })
  );
  const rulings = await ruleOnAnswers(cases, shared, session, runtime.env);
  const changed = await session.withFacts((facts) => {
    const changed = new Map<string, Item>();
    const record = (key: string, request: LiveRequest): AnswerResult => {
      const item = changed.get(key) ?? items.get(key)!;
      const context = contextFor(item, facts);
      const blank = withVerdictWithdrawn(item, request.index, context);
      const before = item.entry.actions[request.index]!;
      // Otherwise an agent could overrule the challenger by deciding again, perhaps by way of another verdict.
      const isHeld = isHeldByChallenge(before);
      const next = blank.holds ? withAgentAnswer(blank.value, request, decides && !isHeld, context) : blank;
      if (!next.holds) return refused(request.id, "bad-verdict", phrase`It cannot be recorded: ${next.problem}.`);
      const { entry, observation } = next.value;
      const action = isHeld ? stillHeld(entry.actions[request.index]!) : entry.actions[request.index]!;
      changed.set(key, { entry: { ...entry, actions: entry.actions.with(request.index, action) }, observation });
      return resultOf(request.id, action);
    };
    open.forEach(({ key, at }, position) => {
      const ruling = rulings[position]!;
      if (ruling.holds) return void (results[at] = record(key, ruling.value));
      const [code, remedy] = REMEDIES[ruling.code];
      results[at] = refused(ids[at]!, code, `The answer does not hold: ${ruling.problem}. ${remedy}.`);
    });
    return changed;
  });
  return {
    plan: changed.size > 0 ? await completePlan(withItems(plan, changed), session, [...changed.keys()]) : file.plan,
    results: results.map((result) => result!),
  };
}

/** Another citation or verdict is no answer to a challenge, so the new proposal waits for a challenger or a person. */
function stillHeld(action: Action): Action {
  if (challengeOf(action)) return action;
  const reason = "The proposal has changed since the challenger was asked.";
  return { ...action, challenge: { outcome: "unanswered", reason, of: challengeHash(action) } };
}

export function resultOf(id: string, action: Action): AnswerResult {
  const { verdict, decided_by, proposal, unsettled_by } = action;
  if (decided_by) return { id, ok: true, code: "decided", verdict, message: `Decided "${verdict}".` };
  if (unsettled_by || !proposal) {
    return { id, ok: true, code: "noted", verdict: "uncertain", message: "It stays undecided, with your note." };
  }
  const { doubts = [] } = proposal;
  const needsProof = doubts.includes("far-proof") || doubts.includes("weak-citation");
  const message = [
    `Proposed "${proposal.verdict}", for a person to accept`,
    doubts.length > 0 ? `: ${doubts.map((doubt) => DOUBT_WORDS[doubt]).join("; ")}.` : ".",
    isHeldByChallenge(action) ? " The challenger has not upheld it." : "",
    doubts.includes("speaks-for-you") ? ' Say what the code does, without "I checked".' : "",
    needsProof ? ` If code within ${NEAR_LINES} lines of the remark shows it, cite that too.` : "",
  ].join("");
  return { id, ok: true, code: "proposed", verdict: proposal.verdict, ...doubts.length > 0 && { doubts }, message };
}
