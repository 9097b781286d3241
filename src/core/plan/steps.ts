import { closesLastThread } from "../model/open-threads.ts";
import { wantsNewValue } from "../triage/ledger/metadata.ts";
import { withPlannedText } from "../triage/ledger/unseen-replies.ts";
import { isActionable, wantedState } from "../triage/policy.ts";
import { withDraftedReply } from "../triage/replies/drafting.ts";
import { isPosted, type Item, replyNeed } from "../triage/replies/replies.ts";
import { requestsToPeople } from "../triage/replies/ask-again.ts";
import { requestsFor, withDraftedSummary } from "../triage/replies/rereview.ts";
import type { ReplyContext } from "../triage/replies/templates.ts";
import type { Policy } from "../triage/schema.ts";
import { earnsReaction } from "../triage/verdicts.ts";
import { arrange, label, SUMMARY, wakes, type WantedWrite, withWaivers } from "../triggers/order.ts";
import { blockersOf } from "./blockers.ts";
import type { Plan, Step } from "./schema.ts";

/** Everything in a plan that is not derived. */
export type PlanSource = Omit<Plan, "steps" | "blockers">;

/** The ledger's entries with their snapshot lines. An entry without one is left out. */
export function itemsOf(plan: Pick<Plan, "ledger" | "snapshot">): Item[] {
  const observations = new Map(plan.snapshot.map((observation) => [observation.entry, observation]));
  return plan.ledger.flatMap((entry) => {
    const observation = observations.get(entry.key);
    return observation ? [{ entry, observation }] : [];
  });
}

/** Completes a plan with what follows from the rest of it. */
export function derive(source: PlanSource): Plan {
  const items = itemsOf(source);
  const { head_sha, final_sha } = source.target;
  const wanted: WantedWrite[] = [
    ...head_sha === final_sha ? [] : [{ do: "push" as const }],
    ...withLastResolve(
      items.flatMap((item) => writesFor(item, source.policy).map((kind) => ({ do: kind, entry: item.entry.key }))),
      source,
    ),
    ...requestsFor(source.rereview ?? [], items),
    ...requestsToPeople(source.ask_again ?? [], items),
    ...(source.replacements ?? []).map(({ workflow }) => ({ do: "run-workflow" as const, workflow })),
  ];
  const triggers = { ...source.triggers, automations: withWaivers(wanted, source.triggers, source.policy.strict) };
  const { steps, conflicts } = arrange(wanted, triggers);
  const plan = { ...source, triggers, steps };
  return { ...plan, blockers: blockersOf(plan, conflicts) };
}

/** Drafts every reply that nobody has typed, in the words that suit the order, and derives the steps. */
export function complete(source: PlanSource): Plan {
  const { final_sha: finalSha } = source.target;
  const items = itemsOf(source);
  const drafted = new Map(items.map((item) => [
    item.entry.key,
    item.entry.key === SUMMARY
      ? withDraftedSummary(item, items, finalSha, source.policy, source.triggers.as)
      : withDraftedReply(item, finalSha, wordingOf(source)),
  ]));
  return derive(withItems(source, new Map([...drafted].map(([key, item]) => [key, withPlannedText(item)]))));
}

/** The policy whose templates are true at the moment that the replies go out. */
export function wordingOf({ target, policy, triggers }: PlanSource): ReplyContext {
  const precedesPush = target.head_sha !== target.final_sha && wakes(label({ do: "push" }, triggers.automations));
  return { ...policy, pullUrl: target.url, precedesPush };
}

export function withItems(source: PlanSource, items: ReadonlyMap<string, Item>): PlanSource {
  return {
    ...source,
    ledger: source.ledger.map((entry) => items.get(entry.key)?.entry ?? entry),
    snapshot: source.snapshot.map((observation) => items.get(observation.entry)?.observation ?? observation),
  };
}

function withLastResolve(writes: WantedWrite[], { ledger }: PlanSource): WantedWrite[] {
  const open = [
    ...ledger.filter(({ kind, state }) => kind === "thread" && state === "open").map(({ key }) => key),
    ...writes.filter((write) => write.do === "reopen" || write.do === "finding").map(({ entry }) => entry!),
  ];
  const resolves = writes.filter((write) => write.do === "resolve");
  const closesAll = closesLastThread(open, resolves.map(({ entry }) => entry!));
  return writes.map((write) => closesAll && write === resolves.at(-1) ? { ...write, closesLast: true } : write);
}

export function writesFor(item: Item, policy: Policy): WantedWrite["do"][] {
  const { entry, observation } = item;
  if (!isActionable(entry, observation)) return [];
  if (entry.kind === "metadata") return wantsNewValue(item) ? ["metadata"] : [];
  if (entry.kind === "finding") {
    return entry.actions[0]?.verdict === "confirmed" && replyNeed(item) === "post" ? ["finding"] : [];
  }
  const writes: WantedWrite["do"][] = [];
  const need = replyNeed(item);
  if (need === "post") writes.push(entry.kind === "thread" ? "reply" : "comment");
  if (need === "edit") writes.push("edit");
  const mayReact = policy.reactions !== false && isPosted(entry.kind) && !observation.reacted;
  if (mayReact && entry.actions.some((action) => earnsReaction(action.verdict))) writes.push("react");
  const wanted = wantedState(entry, !!observation.bot, policy.resolve);
  if (wanted !== "unchanged" && wanted !== entry.state) writes.push(wanted === "open" ? "reopen" : "resolve");
  return writes;
}

/** The conversations that earn a reaction, and get no new reply from which to tell that a run has been there. */
export function reactsWithoutReply(plan: Plan): string[] {
  return itemsOf(plan).filter((item) =>
    item.entry.actions.some(({ verdict }) => earnsReaction(verdict)) && replyNeed(item) !== "post"
  ).map(({ observation }) => observation.id);
}

export function publishesText(step: Pick<Step, "do">): boolean {
  return ["reply", "finding", "comment", "edit", "metadata"].includes(step.do);
}

/** Whether it asks a bot or a person for a review. */
export function asksForReview({ do: kind }: Pick<Step, "do">): boolean {
  return kind === "request-review" || kind === "command";
}

export function describeStep(
  { do: kind, entry, bot, reviewer, workflow }: Pick<Step, "do" | "entry" | "bot" | "reviewer" | "workflow">,
): string {
  return [kind, entry ?? bot ?? reviewer ?? workflow].filter(Boolean).join(" ");
}
