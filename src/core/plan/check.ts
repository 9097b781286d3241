import { type Message, option, phrase, useCase } from "../../lib/phrase.ts";
import { seenOf } from "../model/fingerprint.ts";
import { nounAt } from "../model/noun.ts";
import { checkTypedTexts } from "../model/text/typed-text.ts";
import { isTitle } from "../triage/ledger/metadata.ts";
import { isActionable, lacksEvidence } from "../triage/policy.ts";
import { isMuted } from "../triage/replies/drafting.ts";
import { englishWarnings } from "../triage/replies/english.ts";
import { checkableCode } from "../triage/replies/finding-text.ts";
import { isDraftOutdated, wordsLeftOut } from "../triage/replies/outdated.ts";
import {
  dispositionOf,
  isOwnText,
  isPosted,
  isTyped,
  type Item,
  replyNeed,
  replyText,
  saysNoReply,
} from "../triage/replies/replies.ts";
import { isSummaryOutdated } from "../triage/replies/rereview.ts";
import { holdsWordsForAnotherVerdict, wantsNoAnswer, wordsOf } from "../triage/replies/typed-words.ts";
import type { Policy } from "../triage/schema.ts";
import { isSpoken } from "../triage/verdicts.ts";
import { SUMMARY } from "../triggers/order.ts";
import type { Plan, Step } from "./schema.ts";
import { derive, describeStep, itemsOf } from "./steps.ts";
import { uncheckedClaims } from "./unchecked-claims.ts";

export interface PlanProblem {
  severity: "error" | "warning";
  /** Where in the plan, as keys and indexes. */
  path: (string | number)[];
  message: Message;
}

/** What is wrong with a plan that fits the schema, found without the forge or the code. */
export async function checkPlan(plan: Plan): Promise<PlanProblem[]> {
  const structure = [...checkKeys(plan), ...checkEntries(plan)];
  const steps = structure.some((problem) => problem.severity === "error") ? [] : checkSteps(plan);
  return [
    ...structure,
    ...await checkReplies(plan),
    ...steps,
    ...checkDrafts(plan),
    ...checkTypedVerdicts(plan),
    ...checkClaims(plan),
  ];
}

function checkClaims(plan: Plan): PlanProblem[] {
  return uncheckedClaims(plan).map(({ key, index, message }) => ({
    severity: "warning",
    path: ["ledger", plan.ledger.findIndex((entry) => entry.key === key), "actions", index, "verdict"],
    message,
  }));
}

export function checkKeys(plan: Plan): PlanProblem[] {
  const repeats = (list: "ledger" | "snapshot", field: string, values: string[]): PlanProblem[] => {
    const seen = new Set<string>();
    return values.flatMap((value, index) =>
      seen.size === seen.add(value).size ? [error([list, index, field], `${value} stands twice in the ${list}`)] : []
    );
  };
  return [
    ...repeats("ledger", "key", plan.ledger.map((entry) => entry.key)),
    ...repeats("snapshot", "entry", plan.snapshot.map((observation) => observation.entry)),
    ...repeats("snapshot", "id", plan.snapshot.map((observation) => observation.id)),
  ];
}

/** Checks the text of the replies that would be published. */
export async function checkReplies(plan: Plan): Promise<PlanProblem[]> {
  const positions = new Map(plan.ledger.map((entry, index) => [entry.key, index]));
  const items = itemsOf(plan);
  const entries = items.filter((item) => replyNeed(item) !== "nothing").map((item) => item.entry);
  const found = await checkTypedTexts(
    entries.map(({ reply = "", finding }) =>
      [reply, ...finding?.suggestion ? [checkableCode(finding.suggestion)] : []].join("\n")
    ),
  );
  const inTexts = entries.flatMap((entry, index) =>
    (found[index] ?? []).map(({ severity, line, message }) => ({
      severity,
      path: ["ledger", positions.get(entry.key)!, "reply"],
      message: phrase`${entry.key}: line ${line} of the reply: ${message}`,
    }))
  );
  return [
    ...inTexts,
    ...items.flatMap((item) => unpublishedWords(item, ["ledger", positions.get(item.entry.key)!])),
    ...englishWarnings(items, plan.policy).map((message): PlanProblem => ({
      severity: "warning",
      path: ["policy", "language"],
      message,
    })),
  ];
}

/** Warns of words that a person typed and that no step will publish. */
function unpublishedWords(item: Item, path: PlanProblem["path"]): PlanProblem[] {
  const { entry } = item;
  if (entry.state === "deleted" || isOwnText(entry.kind)) return [];
  const warning = (at: PlanProblem["path"], message: Message): PlanProblem => (
    { severity: "warning", path: [...path, ...at, "reply"], message }
  );
  const nameOf = (index: number): string => entry.actions.length === 1 ? entry.key : `${entry.key}.${index + 1}`;
  const undecided = (name: string): string =>
    `${name} is undecided, so its reply is not published until it has a verdict`;
  return [
    ...isTyped(item) && !saysNoReply(entry) && !dispositionOf(entry) ? [warning([], undecided(entry.key))] : [],
    ...entry.actions.flatMap((action, index) =>
      action.verdict === "undecided" && wordsOf(action) && !wantsNoAnswer(action)
        ? [warning(["actions", index], undecided(nameOf(index)))]
        : []
    ),
    ...entry.actions.flatMap((action, index): PlanProblem[] =>
      action.set_aside && !wordsOf(action) && !isTyped(item) && replyNeed(item) !== "nothing"
        ? [{
          severity: "warning",
          path: [...path, "actions", index, "set_aside"],
          message: phrase`${
            nameOf(index)
          }: what you typed for an earlier verdict will not be published; if it still fits, give it again with ${
            option("reply")
          }`,
        }]
        : []
    ),
    ...wordsLeftOut(item).map((index) =>
      warning(
        ["actions", index],
        phrase`the words for ${
          nameOf(index)
        } are not in the entry's reply, which is what is published; decide it with ${
          option("reply")
        } to add them, or delete them`,
      )
    ),
  ];
}

/** A template must not be published for decisions that were edited after it was written. */
// guard: a template for an edited verdict is refused
function checkDrafts(plan: Plan): PlanProblem[] {
  const items = itemsOf(plan);
  return items.filter((item) =>
    item.entry.key === SUMMARY
      ? isSummaryOutdated(item, items, plan.target.final_sha, plan.policy)
      : item.entry.state !== "deleted" && isDraftOutdated(item, plan.policy)
  ).map(({ entry }) =>
    error(
      ["ledger", plan.ledger.indexOf(entry), "reply"],
      phrase`${entry.key}: this reply was drafted before the decisions were edited, and may say something else; run ${
        useCase("plan", [])
      } to draft it again, or write your own`,
    )
  );
}

function checkTypedVerdicts(plan: Plan): PlanProblem[] {
  return itemsOf(plan).filter((item) =>
    isActionable(item.entry, item.observation) && replyNeed(item) !== "nothing" && holdsWordsForAnotherVerdict(item)
  ).map(({ entry }) =>
    error(
      ["ledger", plan.ledger.indexOf(entry), "reply"],
      phrase`${entry.key}: this reply was typed before the verdict was edited; reword it, or run ${
        useCase("plan", [])
      } to set it aside`,
    )
  );
}

function checkEntries(plan: Plan): PlanProblem[] {
  const items = new Map(itemsOf(plan).map((item) => [item.entry.key, item]));
  return plan.ledger.flatMap((entry, index): PlanProblem[] => {
    const item = items.get(entry.key);
    if (!item) return [error(["ledger", index, "key"], `${entry.key} has no line in the snapshot`)];
    const hasUrl = isPosted(entry.kind) || entry.kind === "description";
    if (hasUrl && !entry.url.startsWith(`${plan.target.url}#`) && entry.state !== "deleted") {
      const { url } = plan.target;
      return [error(["ledger", index, "url"], `${entry.key} belongs to another ${nounAt(url)} than ${url}`)];
    }
    return entry.state === "deleted" ? [] : checkItem(item, ["ledger", index], plan.policy);
  });
}

function checkItem(item: Item, path: PlanProblem["path"], policy: Policy): PlanProblem[] {
  const { entry, observation } = item;
  // guard: check refuses an internal note
  if (observation.internal && (entry.reply || entry.actions.some(({ verdict }) => verdict !== "context"))) {
    return [
      error(
        path,
        `${entry.key} is an internal note, which a plan never answers; leave it as \`context\`, with no reply`,
      ),
    ];
  }
  const problems = entry.actions.flatMap((action, index): PlanProblem[] => {
    const at = [...path, "actions", index, "verdict"];
    if (action.stale) return [{ severity: "warning", path: at, message: `${entry.key} is stale (${action.stale})` }];
    return lacksEvidence(action)
      ? [error(at, `${entry.key}: "${action.verdict}" needs evidence, and there is none`)]
      : [];
  });
  if (seenOf(observation.comments.filter((comment) => !comment.role)) !== observation.seen) {
    problems.push(error([...path, "key"], `the snapshot line of ${entry.key} is not as \`plan\` wrote it`));
  }
  if (observation.id === "title" && !isTitle(entry.reply?.trim() ?? "")) {
    problems.push(error([...path, "reply"], "a title is one line of at most 256 characters"));
  }
  const speaks = !isMuted(item, policy) &&
    entry.actions.some((action) => isSpoken(action.verdict) && !wantsNoAnswer(action));
  const answered = observation.published && dispositionOf(entry) !== "";
  if (speaks && isActionable(entry, observation) && !answered && !replyText(entry) && !saysNoReply(entry)) {
    problems.push(error([...path, "key"], `${entry.key} has a verdict but no reply; write one, or "reply: none"`));
  }
  return problems;
}

// guard: the steps follow from the ledger
function checkSteps(plan: Plan): PlanProblem[] {
  const derived = derive(plan);
  const name = (step: Step | undefined): string =>
    step
      ? `"${describeStep(step)}" (${
        [step.trigger, step.covered && "covered", step.via && "in the review"].filter(Boolean).join(", ")
      })`
      : "nothing";
  for (let index = 0; index < Math.max(plan.steps.length, derived.steps.length); index++) {
    const [found, expected] = [name(plan.steps[index]), name(derived.steps[index])];
    if (found !== expected) {
      return [
        error(["steps", index], `the steps no longer follow from the ledger: found ${found}, expected ${expected}`),
      ];
    }
  }
  const problems = ({ blockers }: Plan): string => blockers.map((blocker) => blocker.problem).join("\n");
  return problems(plan) === problems(derived)
    ? []
    : [error(["blockers"], "the blockers no longer follow from the ledger")];
}

function error(path: PlanProblem["path"], message: Message): PlanProblem {
  return { severity: "error", path, message };
}
