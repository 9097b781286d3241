// What a person should look at before publishing, named in a few lines.
import { needsOwnLook } from "../../core/plan/attention.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { itemsOf } from "../../core/plan/steps.ts";
import { unrelatedFiles } from "../../core/triage/evidence/relevance.ts";
import type { Item } from "../../core/triage/replies/replies.ts";
import { actionsIn } from "../../core/triage/requests.ts";
import type { Action } from "../../core/triage/schema.ts";
import { isModel } from "../../core/triage/verdicts.ts";
import { groupBy } from "../../lib/collections.ts";
import { counted, countedIfAny, proposalLabel } from "./words.ts";

/** A longer list ends in a count. The plan's own listing has them all. */
const MOST_NAMED = 10;

interface NamedAction {
  id: string;
  item: Item;
  action: Action;
}

function doubtsIn(plan: Plan): { stale: NamedAction[]; moved: NamedAction[]; offTopic: string[] } {
  const actions = liveActions(plan);
  const hasSteps = ({ entry }: Item): boolean => plan.steps.some((step) => step.entry === entry.key);
  const stale = actions.filter(({ action }) => action.stale);
  // The list is cut short, and a `confirmed` that was fixed meanwhile is the one that misleads a reviewer.
  const rank = ({ action }: NamedAction): number => action.verdict === "confirmed" ? 0 : 1;
  const moved = actions.filter(({ action }) => action.second_look && !action.stale).sort((a, b) => rank(a) - rank(b));
  const offTopic = actions.flatMap((named) => {
    const files = named.action.stale ? [] : unrelatedFiles(named.item, named.action);
    return files.length > 0 && hasSteps(named.item) ? [`${placed(named)} cites ${files.join(" and ")}`] : [];
  });
  return { stale, moved, offTopic };
}

/** What `doubtLines` lists, as counts. */
export function doubtCounts(plan: Plan): string[] {
  const { stale, moved, offTopic } = doubtsIn(plan);
  return [
    ...countedIfAny(stale.length, "stale decision"),
    ...countedIfAny(moved.length, "verdict on code that has changed since", "verdicts on code that has changed since"),
    ...countedIfAny(offTopic.length, "verdict that cites only another file", "verdicts that cite only another file"),
  ];
}

/** The stale decisions with their reasons, and the verdicts that need a second look. */
export function doubtLines(plan: Plan): string[] {
  const { stale, moved, offTopic } = doubtsIn(plan);
  return [
    ...listed(
      `Stale: ${counted(stale.length, "decision")} to make again, or to keep`,
      stale.map(({ id, action: { verdict, stale, proposal } }) =>
        `${id} (${verdict}): ${stale}${proposal ? `; ${proposalLabel(proposal)}: ${proposal.verdict}` : ""}`
      ),
    ),
    ...listed(
      `Second look: the code has changed since ${counted(moved.length, "verdict was", "verdicts were")} made`,
      moved.map(placed),
    ),
    ...listed(`Second look: ${counted(offTopic.length, "verdict cites", "verdicts cite")} only another file`, offTopic),
  ];
}

/** All that awaits a person, beyond the count of undecided requests. */
export function attentionLines(plan: Plan): string[] {
  const { proposals, hints, ofModel } = adviceIn(plan);
  const vanished = hints.filter(({ item, action }) =>
    item.entry.finding && action.verdict === "undecided" && action.proposal!.verdict === "fixed"
  );
  const counts = [
    proposals.length > 0 && counted(proposals.length, "proposal"),
    hints.length > 0 && `${counted(hints.length, "hint")} to check one by one`,
    ...ofModel,
  ].filter(Boolean);
  return [
    ...counts.length > 0 ? [`Advice:   ${counts.join(", ")}`] : [],
    ...batchLines(plan),
    ...doubtLines(plan),
    ...listed(
      `Left open: ${counted(vanished.length, "finding")} no longer reported, with nothing to show a fix`,
      vanished.map(({ id, item: { entry } }) => `${id}${entry.at ? ` at ${entry.at}` : ""}`),
    ),
  ];
}

/** A model's proposals are counted as the review screen sorts them, whether or not they are hints. */
function adviceIn(plan: Plan): { proposals: NamedAction[]; hints: NamedAction[]; ofModel: string[] } {
  const proposed = liveActions(plan).filter(({ action }) => action.proposal);
  const others = proposed.filter(({ action }) => !isModel(action.proposal!.by));
  const toWeigh = proposed.filter(({ item, action }) => needsOwnLook(item, item.entry.actions.indexOf(action))).length;
  const count = (number: number, need: string): string[] =>
    countedIfAny(number, `proposal of a model to ${need}`, `proposals of a model to ${need}`);
  return {
    proposals: others.filter(({ action }) => !action.proposal!.hint),
    hints: others.filter(({ action }) => action.proposal!.hint),
    ofModel: [...count(toWeigh, "weigh"), ...count(proposed.length - others.length - toWeigh, "skim")],
  };
}

/** The undecided requests that one decision can cover, the largest batch first. */
function batchLines(plan: Plan): string[] {
  const undecided = liveActions(plan).filter(({ action }) => action.verdict === "undecided");
  const batches = [...groupBy(undecided.filter(({ action }) => action.batch), ({ action }) => action.batch)]
    .filter(([, members]) => members.length > 1).sort(([, a], [, b]) => b.length - a.length);
  const nits = undecided.filter(({ action }) => action.level === "nit").length;
  return [
    ...listed(
      "Batches:  remarks under one rule, which `decide --batch NAME` decides together",
      batches.map(([name, members]) =>
        `${name} (${members.length} by ${members[0]!.item.entry.by}): ${members[0]!.action.rule ?? ""}`
      ),
    ),
    ...nits > 1 ? [`Nitpicks: ${nits}, which \`decide --severity nit\` decides together`] : [],
  ];
}

/** The same as counts on one line, for a command that is run many times in a row. */
export function attentionCounts(plan: Plan): string[] {
  const actions = liveActions(plan).map(({ action }) => action);
  const { proposals, hints, ofModel } = adviceIn(plan);
  const count = (holds: (action: Action) => unknown, one: string, many?: string): string[] =>
    countedIfAny(actions.filter(holds).length, one, many);
  const counts = [
    ...count(({ stale }) => stale, "stale decision"),
    ...count(
      ({ stale, second_look }) => second_look && !stale,
      "verdict for a second look",
      "verdicts for a second look",
    ),
    ...countedIfAny(proposals.length, "proposal"),
    ...countedIfAny(hints.length, "hint"),
    ...ofModel,
  ];
  return counts.length > 0 ? [`Waiting: ${counts.join(", ")}`] : [];
}

function liveActions(plan: Plan): NamedAction[] {
  return actionsIn(itemsOf(plan).filter(({ entry }) => entry.state !== "deleted"));
}

function placed({ id, item: { entry }, action }: NamedAction): string {
  const at = action.at ?? entry.at;
  return `${id} (${action.verdict})${at ? ` at ${at}` : ""}`;
}

function listed(heading: string, lines: readonly string[]): string[] {
  if (lines.length === 0) return [];
  const rest = lines.length > MOST_NAMED ? [`and ${lines.length - MOST_NAMED} more`] : [];
  return [heading, ...[...lines.slice(0, MOST_NAMED), ...rest].map((line) => `  ${line}`)];
}
