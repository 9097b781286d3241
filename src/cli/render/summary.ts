import { countLeft, isLeft } from "../../core/plan/left.ts";
import type { Plan, Taken } from "../../core/plan/schema.ts";
import { itemsOf } from "../../core/plan/steps.ts";
import { whyNothingToWrite } from "../../core/triage/decide/decision-warnings.ts";
import { describeUnreviewed } from "../../core/triage/ledger/reviewed.ts";
import { actionId } from "../../core/triage/requests.ts";
import { VERDICTS } from "../../core/triage/verdicts.ts";
import { finder, tally } from "../../lib/collections.ts";
import { shellWord } from "../wording.ts";
import { notAskedLines } from "./answers.ts";
import { attentionLines } from "./attention.ts";
import { blockerLines } from "./order.ts";
import { counted, countedIfAny, leftLabel, stepsByEntry, stepTally, verdictsLabel } from "./words.ts";

const TAKEN_NOUNS: Record<Taken["part"], [one: string, many: string]> = {
  verdict: ["decision", "decisions"],
  reply: ["typed reply", "typed replies"],
  resolve: ["`resolve` setting", "`resolve` settings"],
};

export function summaryLines(plan: Plan): string[] {
  const { ledger, steps, disagreements = [] } = plan;
  const live = ledger.filter(({ state, kind }) => state !== "deleted" && kind !== "metadata" && kind !== "summary");
  const kinds = tally(live.map((entry) => entry.kind));
  const open = live.filter((entry) => entry.kind === "thread" && entry.state === "open").length;
  const verdicts = tally(
    live.flatMap((entry) => entry.actions.filter((action) => !isLeft(entry, action)).map(({ verdict }) => verdict)),
  );
  const given = VERDICTS.flatMap((name) => verdicts.has(name) ? [`${verdicts.get(name)} ${name}`] : []);
  const shelved = live.flatMap(({ actions }) => actions).filter((action) => action.shelved).length;
  const ofKind = (kind: typeof live[number]["kind"], one: string, many?: string): string[] =>
    countedIfAny(kinds.get(kind) ?? 0, one, many);
  const feedback = [
    ...ofKind("thread", "thread").map((threads) => `${threads} (${open || "none"} open)`),
    ...ofKind("review", "review body", "review bodies"),
    ...ofKind("comment", "general comment"),
    ...ofKind("description", "review").map((reviews) => `${reviews} in the description`),
    ...ofKind("finding", "new finding"),
    ...ofKind("output", "check output"),
  ];
  return [
    `Feedback: ${feedback.join(", ") || "none"}`,
    `Verdicts: ${[given.join(", "), leftLabel(countLeft(plan))].filter(Boolean).join("; ")}`,
    `Steps:    ${stepTally(steps) || "none"}`,
    ...shelved > 0 ? [`Shelved:  ${counted(shelved, "remark")} dismissed, hidden or struck through`] : [],
    ...changeRequesters(plan).map((who) => `Review:   ${who} has requested changes`),
    ...(plan.unreviewed ?? []).map((one) => `Review:   ${describeUnreviewed(one)}`),
    ...notAskedLines(plan),
    ...takenLines(plan),
    ...disagreements.length > 0
      ? [`Differs:  ${disagreements.map((one) => `${idOf(one, plan)} (${one.source} says ${one.verdict})`).join(", ")}`]
      : [],
    ...attentionLines(plan),
  ];
}

/** A whole plan on one line. */
export function planInBrief(plan: Plan): string {
  const steps = plan.blockers.length > 0 ? "blocked" : stepTally(plan.steps) || "no steps";
  return `${counted(plan.ledger.length, "entry", "entries")}; ${steps}; ${leftLabel(countLeft(plan))}`;
}

const byKey = finder<Plan["ledger"][number]>(({ key }) => [key]);

/** What came from other plans would be published as the person's own, so it is named until they decide it. */
export function takenLines(plan: Plan): string[] {
  const taken = (plan.taken ?? []).filter(({ entry }) => byKey(plan.ledger, entry).length > 0);
  return [...new Set(taken.map(({ source }) => source))].flatMap((source) =>
    Object.entries(TAKEN_NOUNS).flatMap(([part, [one, many]]) => {
      const ids = taken.filter((it) => it.source === source && it.part === part).map((it) => idOf(it, plan));
      return ids.length > 0 ? [`Took ${counted(ids.length, one, many)} from ${source}: ${ids.join(", ")}`] : [];
    })
  );
}

function idOf({ entry, action }: Pick<Taken, "entry" | "action">, { ledger }: Plan): string {
  const count = byKey(ledger, entry)[0]?.actions.length ?? 1;
  return action ? actionId(entry, action - 1, count) : entry;
}

export function decisionLines(plan: Plan, keys: readonly string[]): string[] {
  const steps = stepsByEntry(plan.steps);
  const wanted = new Set(keys);
  return itemsOf(plan).filter(({ entry }) => wanted.has(entry.key)).map((item) => {
    const { key, actions } = item.entry;
    const writes = steps.get(key)?.map((step) => step.do).join(", ") ??
      `nothing to write: ${whyNothingToWrite(item, plan.policy)}`;
    return `${key}: ${verdictsLabel(actions)} -> ${writes}`;
  });
}

function afterUnverified({ unverified = [] }: Plan, file: string): string[] {
  const wait = unverified.some(({ code }) => code === "review-running") ? " --wait" : "";
  return unverified.length > 0
    ? [`Next: take one of those ways out, and run \`threadplan plan ${shellWord(file)}${wait}\``]
    : [];
}

/** `isFound` says that a command finds this plan when none is named. */
export function nextCommand(
  plan: Plan,
  file: string,
  { decideWith = "review", isFound = false }: { decideWith?: "review" | "round"; isFound?: boolean } = {},
): string {
  const named = isFound ? "" : ` ${shellWord(file)}`;
  const left = countLeft(plan);
  const deciding = `${leftLabel(left)}: \`threadplan ${decideWith}${named}\`, or \`show\` and \`decide\``;
  if (plan.blockers.length > 0) return [...blockerLines(plan), ...afterUnverified(plan, file)].join("\n");
  const grant = (kind: string, flag: string): string => plan.steps.some((step) => step.do === kind) ? ` ${flag}` : "";
  const applying = `\`threadplan apply${named}${grant("push", "--allow-push")}${
    grant("run-workflow", "--allow-run")
  }\``;
  const { disagreements = [] } = plan;
  const open = [
    ...left > 0 ? [deciding] : [],
    ...disagreements.slice(0, 1).map((first) =>
      `${counted(disagreements.length, "disagreement")} to answer: \`threadplan decide${named} ${
        idOf(first, plan)
      } VERDICT\`, where \`keep\` holds to yours`
    ),
  ];
  if (open.length === 0) return plan.steps.length > 0 ? `Next: ${applying}` : lastWord(plan);
  return `Next: ${open.join("\n      and ")}${
    plan.steps.length > 0 ? `\n      or publish what is decided: ${applying}` : ""
  }`;
}

function changeRequesters({ changes_requested = [] }: Plan): string[] {
  return changes_requested.map(({ by }) => by ?? "a reviewer");
}

/** With nothing to decide or to publish, the review may still be waiting for someone. */
function lastWord(plan: Plan): string {
  const waits = [
    ...changeRequesters(plan).map((who) => `${who} still requests changes`),
    ...(plan.unreviewed ?? []).map(({ by }) => `${by} has not reviewed the head`),
  ];
  return waits.length > 0
    ? `There is nothing to decide or publish, but ${waits.join(", and ")}. Ask for another review.`
    : "Nothing is left to do.";
}
