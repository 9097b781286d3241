import { explainedBlockers } from "../../core/plan/blockers.ts";
import type { Plan, Step } from "../../core/plan/schema.ts";
import { isCarried, isContext, isSafeOrder, SUMMARY, wakersOf, wakes, writeKindOf } from "../../core/triggers/order.ts";
import type { AutomationRule } from "../../core/triggers/schema.ts";
import { isConsequential } from "../../core/triggers/writes.ts";
import { stepTally } from "./words.ts";

const SUBJECTS: Readonly<Record<Step["do"], string>> = {
  "push": "The push",
  "reply": "A reply",
  "finding": "A finding",
  "submit": "Submitting the replies",
  "comment": "A general comment",
  "edit": "An edit",
  "metadata": "The new title or description",
  "react": "A reaction",
  "resolve": "A resolve",
  "reopen": "A reopen",
  "request-review": "The review request",
  "command": "The bot command",
  "run-workflow": "The workflow run",
};

/** The order, and why it is so, in a few plain lines. */
export function orderLines({ steps, triggers, replacements = [] }: Plan): string[] {
  const isSafe = isSafeOrder(steps);
  if (steps.length === 0) return [];
  const loud = [
    ...new Map(
      steps.filter((step) => step.trigger !== "non-triggering").map((
        step,
      ) => [`${step.do} ${step.bot} ${step.reviewer} ${step.workflow}`, step]),
    ).values(),
  ];
  const reasons = loud.flatMap((step) => {
    const checks = replacements.find(({ workflow }) => workflow === step.workflow)?.checks.join(", ");
    if (checks) {
      return [
        `${step.workflow} is run last, with all of its jobs. The plan says that the output of ${checks} expired.`,
      ];
    }
    const rows = wakersOf({ ...step, closesLast: true }, triggers.automations);
    const verb = step.trigger === "unknown" ? "may wake" : "wakes";
    return [
      `${SUBJECTS[step.do]}${step.reviewer ? ` to ${step.reviewer}` : ""} ${verb} ${namesOf(rows)}${
        isSafe ? consequenceOf(step, rows) : ""
      }.`,
      ...rows.map((row) => `  ${row.name}: ${row.paused ?? row.evidence}`),
    ];
  });
  const others = triggers.automations.filter(({ effect, trigger, writes }) =>
    !isConsequential(effect) && trigger !== "non-triggering" &&
    steps.some((step) => writes.some((kind) => !isCarried(step) && kind === writeKindOf(step)))
  );
  const [chat, ci] = ["chat", "ci"].map((kind) => namesOf(others.filter(({ effect }) => effect === kind)));
  return [
    isSafe ? `Order: ${phasesOf(steps).map(stepTally).join("; then ")}.` : "There is no safe order.",
    ...reasons.length > 0 ? reasons : ["No write wakes a review bot that could be seen."],
    ...steps.some((step) => step.via)
      ? ["General comments ride in the review's body, so that they are one write with it."]
      : [],
    ...chat ? [`${chat} may also write back. An answer is not a review, so it does not affect the order.`] : [],
    ...ci ? [`${ci} may also run. That counts as CI and not as a review, so it does not affect the order.`] : [],
  ];
}

/** The reviews that these steps start, or may start. */
export function wokenLabel({ steps, triggers }: Pick<Plan, "steps" | "triggers">): string {
  const rows = steps.filter((step) => step.trigger !== "non-triggering")
    .flatMap((step) => wakersOf({ ...step, closesLast: true }, triggers.automations)).filter(({ paused }) => !paused);
  const certain = new Set(rows.filter(({ trigger }) => trigger !== "unknown").map(({ name }) => name));
  const names = [
    ...rows.map(({ name }) => certain.has(name) ? name : `perhaps ${name}`),
    ...steps.flatMap(({ bot, workflow, trigger }) => workflow ?? (trigger === "non-triggering" && bot || [])),
  ];
  return [...new Set(names)].join(", ") || "no review bot that could be seen";
}

/** `reword` fits a way out to the place where it is read. */
export function blockerLines(plan: Plan, reword: (way: string) => string = (way) => way): string[] {
  return explainedBlockers(plan).flatMap((blocker) => [
    `Blocked: ${blocker.problem}`,
    ...blocker.ways_out.map((way) => `  - ${reword(way)}`),
  ]);
}

function consequenceOf(step: Step, rows: readonly AutomationRule[]): string {
  if (!wakes(step) && rows.some(({ waived }) => waived)) return ", which is only a guess, so the plan is not blocked";
  if (!wakes(step)) return ", but a pause covers that";
  if (step.do === "push") return ", so it comes after every reply";
  if (isContext(step)) return ", so it comes after the final commit and every other reply";
  return step.entry === SUMMARY || step.bot
    ? ", so it comes last"
    : ", so each goes alone, once everything else is public";
}

function phasesOf(steps: readonly Step[]): Step[][] {
  const phaseOf = (step: Step): string => isCarried(step) ? "submit" : step.do;
  const phases: Step[][] = [];
  for (const step of steps) {
    const last = phases.at(-1);
    if (last && phaseOf(last[0]!) === phaseOf(step)) last.push(step);
    else phases.push([step]);
  }
  return phases;
}

function namesOf(rows: readonly AutomationRule[]): string {
  return [...new Set(rows.map(({ name }) => name))].join(", ");
}
