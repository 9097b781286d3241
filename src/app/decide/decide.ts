import { waiverWarnings } from "../../core/plan/blockers.ts";
import { checkKeys, checkReplies } from "../../core/plan/check.ts";
import { type Answers, recordsAfter } from "../../core/plan/merge/records.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { itemsOf, withItems, wordingOf } from "../../core/plan/steps.ts";
import { formatPlan } from "../../core/plan/yaml/codec.ts";
import { memberLeftOut, whyLeftOutOfBatch } from "../../core/triage/decide/batch-decisions.ts";
import { type DecideContext, needsConversation, recordChoice } from "../../core/triage/decide/decide.ts";
import { decisionWarnings } from "../../core/triage/decide/decision-warnings.ts";
import { shareWithGroups, withdrawCopies } from "../../core/triage/decide/group-decisions.ts";
import { movedByKeeping } from "../../core/triage/decide/keeping.ts";
import {
  type DecisionOutcome,
  idsDecided,
  outcomeOf,
  type RequestChange,
  type SelectedChoice,
} from "../../core/triage/decide/outcome.ts";
import type { HistoryFacts } from "../../core/triage/evidence/changing-commit.ts";
import { fails } from "../../core/triage/facts.ts";
import type { Item } from "../../core/triage/replies/replies.ts";
import { parsePullUrl } from "../../forge/address.ts";
import { type Machine, thisMachine } from "../../journal/machine.ts";
import { groupBy } from "../../lib/collections.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import { type Message, option, phrase, useCase } from "../../lib/phrase.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { withGitPaths, withPathsFromRoot } from "./cited-paths.ts";
import { type DecisionInput, select, type Selection } from "./selection.ts";
import { editPlan, type ReplacePlan } from "../edit-plan.ts";
import { type NamedPlan, readPlanFile, requireSound } from "../plan-file.ts";
import { caughtUp } from "../plan/catch-up.ts";
import { secretsIn } from "../secrets.ts";
import { completePlan } from "../session/complete.ts";
import { openSession, type Session } from "../session/session.ts";

const EVIDENCE_OPTIONS = phrase`${option("cite")} PATH:LINE, ${option("gone")} PATH:LINE, ${option("suggestion")}, ${
  option("check")
} NAME or ${option("attest")} NOTE`;

export type { DecisionInput };

export interface Decided extends DecisionOutcome {
  plan: Plan;
  /** The file as it was written, or would be. */
  text: string;
  /** The keys of the entries that were decided. */
  keys: string[];
  /** The requests that were decided: those that were named, and then those that followed their group. */
  decidedIds: string[];
  warnings: Message[];
}

export interface DecideOptions {
  /** The text that the person saw. If the file holds another, nothing is decided. */
  shown?: string;
  dryRun?: boolean;
  /** Asked before a choice that names several requests at once replaces earlier decisions. */
  mayReplace?(replaced: readonly RequestChange[]): Promise<boolean>;
  /** A person typed the cited paths, so each may start at the current folder. */
  typedPaths?: boolean;
  /** From a caller that is already editing the plan. */
  within?: ReplacePlan;
  /** From a caller that decides again and again, so that code and history are read only once. */
  session?: Session;
}

/** Records all of the decisions or none, and derives the steps again. It goes online only for what it cannot check here. */
export async function decide(
  name: string,
  decisions: readonly DecisionInput[],
  runtime: Runtime,
  { shown, dryRun, mayReplace, typedPaths, within, session }: DecideOptions = {},
): Promise<Decided> {
  const work = async (replace?: ReplacePlan): Promise<{ decided: Decided; read: string; mustAsk: boolean }> => {
    const file = await readPlanFile(name, runtime.cwd);
    if (shown !== undefined && shown !== file.text) {
      throw new ThreadplanError("file-system", {
        problem: `${name} changed after it was shown`,
        next: "read it, and decide again",
      });
    }
    const result = await decideIn(file, decisions, runtime, thisMachine(runtime.env), typedPaths, session);
    const decided = { ...result, text: formatPlan(result.plan, file.text) };
    const mustAsk = !!mayReplace && result.replaced.some(({ isBulk }) => isBulk);
    if (!mustAsk) await replace?.(decided.text, file.text);
    return { decided, read: file.text, mustAsk };
  };
  if (dryRun) return (await work()).decided;
  const { decided, read, mustAsk } = await (within ? work(within) : editPlan(name, "decide", runtime, work));
  if (!mustAsk) return decided;
  // The lock is not held while the question is open. If the plan changes meanwhile, the write below is refused.
  if (!await mayReplace!(decided.replaced)) {
    throw new ThreadplanError("not-approved", {
      problem: "The earlier decisions were not replaced",
      state: `${name} is unchanged`,
      next: "name KEY.rest for the undecided requests of an entry, or KEY.2 for its second one",
    });
  }
  await editPlan(name, "decide", runtime, (replace) => replace(decided.text, read));
  return decided;
}

/** The plan that `decide` would write. */
export async function decideIn(
  file: NamedPlan,
  decisions: readonly DecisionInput[],
  runtime: Runtime,
  machine: Machine,
  typedPaths = false,
  kept?: Session,
): Promise<Omit<Decided, "text">> {
  const doubts = requireSound(checkKeys(file.plan), file);
  if (decisions.some(({ reason }) => reason !== undefined)) {
    throw new ThreadplanError("usage", {
      problem: "Only an agent's decision takes a reason",
      state: `${file.name} is unchanged`,
      next: phrase`give your own words with ${option("reply")}; an agent adds ${option("decidedBy")} agent`,
    });
  }
  const written = itemsOf(file.plan);
  const session = kept ?? openSession(runtime, async () => {
    const { connect } = await import("../../forge/connect.ts");
    return await connect(parsePullUrl(file.plan.target.url), runtime);
  }, file.path);
  const selections: Selection[] = [];
  for (const decision of decisions) selections.push(await select(withGitPaths(decision), written, file, session));
  const selected = selections.flatMap((selection) => selection.choices);
  const named = selected.some(({ choice }) => choice.run_check?.length)
    ? await (await import("../fix/run-checks.ts")).withChecksRun(selected, file, session, runtime)
    : selected;

  file = { ...file, plan: await caughtUp(file.plan, named.map(({ key }) => key), session, machine, runtime) };
  const byKey = new Map(itemsOf(file.plan).map((item) => [item.entry.key, item]));
  const located = typedPaths
    ? await withPathsFromRoot(named, { items: byKey, finalSha: file.plan.target.final_sha }, session, runtime)
    : { choices: named, warnings: [] };
  const online = named.some(({ key, choice }) => needsConversation(byKey.get(key)!, choice));
  const live = online ? await readLive(session, file.plan) : new Map();
  const { decided, choices, problems, shared, passedOver } = await session.withFacts((facts) =>
    carryOut(located.choices, byKey, file.plan, facts, live)
  );
  if (problems.length > 0) throw refusal([...problems, ...located.warnings], file);
  if (named.length > 0 && choices.length === 0) throw refusal(passedOver, file);

  const keys = [...new Set([...choices.map(({ key }) => key), ...shared])];
  const records = recordsAfter(file.plan, answersIn(choices, byKey, decided));
  const plan = await completePlan({ ...withItems(file.plan, decided), ...records }, session, keys);
  const touched = { ...plan, ledger: plan.ledger.filter(({ key }) => keys.includes(key)) };
  const found = [...await checkReplies(touched), ...await secretsIn(touched.ledger, runtime.env)];
  const errors = found.filter((problem) => problem.severity === "error").map((problem) => problem.message);
  if (errors.length > 0) throw refusal(errors, file);

  const cautions = keys.flatMap((key) => decisionWarnings(decided.get(key)!, byKey.get(key)!));
  const notes = [...movedByKeeping(choices, byKey, decided), ...selections.flatMap(({ left }) => left ?? [])];
  const waivers = waiverWarnings(plan.triggers).filter((one) => !waiverWarnings(file.plan.triggers).includes(one));
  const messages = found.map((problem) => problem.message);
  const warnings = [...doubts, ...located.warnings, ...messages, ...cautions, ...passedOver, ...notes, ...waivers];
  const outcome = outcomeOf(choices, byKey, decided);
  return { plan, keys, warnings, ...outcome, decidedIds: idsDecided(outcome.chosen, keys, byKey, decided) };
}

/** A verdict that came from a group answers nothing, since the person did not look at that entry. */
function answersIn(
  choices: readonly SelectedChoice[],
  before: ReadonlyMap<string, Item>,
  after: ReadonlyMap<string, Item>,
): Answers {
  const byKey = groupBy(choices, ({ key }) => key);
  return {
    isDecided: (entry, action) =>
      (byKey.get(entry) ?? []).some(({ key, actions, choice }) => {
        const all = before.get(key)!.entry.actions;
        // The action may be gone from an edited comment, and its disagreement still needs a way out.
        const index = Math.min(action, all.length) - 1;
        const { verdict, proposal } = all[index]!;
        const isSkipped = choice.verdict === "keep"
          ? verdict === "undecided"
          : choice.verdict === "accept" && !proposal;
        return actions.includes(index) && !isSkipped;
      }),
    isReworded: (entry) =>
      before.get(entry)?.entry.reply !== after.get(entry)?.entry.reply ||
      (byKey.get(entry) ?? []).some(({ choice }) => choice.reply !== undefined),
  };
}

async function readLive(session: Session, plan: Plan): Promise<Map<string, DecideContext["live"]>> {
  const review = await (await session.reader()).readReview();
  const conversations = await session.conversations(review, plan.policy);
  return new Map(
    conversations.map((conversation) => [conversation.id, { conversation, pullAuthor: review.pull.author }]),
  );
}

/** `choices` are those that were recorded: all that are named, except the members of a batch that are left out. */
function carryOut(
  named: readonly SelectedChoice[],
  items: ReadonlyMap<string, Item>,
  plan: Plan,
  facts: HistoryFacts,
  live: ReadonlyMap<string, DecideContext["live"]>,
): {
  decided: Map<string, Item>;
  choices: SelectedChoice[];
  problems: Message[];
  shared: string[];
  passedOver: Message[];
} {
  const [policy, finalSha] = [wordingOf(plan), plan.target.final_sha];
  const decided = new Map(items);
  const problems: Message[] = [];
  const leftOut: [member: SelectedChoice, why: Message][] = [];
  const choices: SelectedChoice[] = [];
  for (const one of named) {
    const item = decided.get(one.key)!;
    const context = { policy, finalSha, facts, live: live.get(item.observation.id) };
    const objection = one.isOfBatch && whyLeftOutOfBatch(item, one, context);
    const result = objection ? fails(objection) : recordChoice(item, one.actions, one.choice, context);
    if (result.holds) {
      decided.set(one.key, result.value);
      choices.push(one);
    } else if (one.isOfBatch) leftOut.push([one, result.problem]);
    else problems.push(phrase`${one.key}: ${result.problem}`);
  }
  const led = choices.filter(({ choice }) => !choice.only && choice.verdict !== "keep");
  const withdrawn = withdrawCopies(decided, { policy, finalSha });
  const { shared, passedOver } = shareWithGroups(led, items, decided, { policy, finalSha, facts });
  const notTaken = leftOut.flatMap(([one, why]) => memberLeftOut(decided.get(one.key)!, one, why) ?? []);
  return { decided, choices, problems, shared, passedOver: [...notTaken, ...withdrawn, ...passedOver] };
}

function refusal(details: readonly Message[], { name }: NamedPlan): ThreadplanError {
  return new ThreadplanError("invalid-decision", {
    problem: `Cannot record ${details.length === 1 ? "this decision" : "these decisions"}`,
    details,
    state: `${name} is unchanged`,
    next: phrase`correct the decision and run it again. Evidence is given with ${EVIDENCE_OPTIONS}; after a push, run ${
      useCase("plan", [name])
    } first`,
  });
}
