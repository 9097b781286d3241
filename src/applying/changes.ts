// What a report says about the review beyond the plan's own steps. Pure.
import type { Plan } from "../plan/schema.ts";
import { itemsOf } from "../plan/steps.ts";
import { withBotList } from "../review/actors.ts";
import { textHash } from "../review/hash.ts";
import type { Conversation } from "../review/model.ts";
import { changesSince } from "../triage/observe.ts";
import { isActionable, wantedState } from "../triage/policy.ts";
import type { Report } from "./schema.ts";
import type { View } from "./view.ts";

/** New and changed feedback since the plan, and threads that we want open and a bot has closed. */
export function changesAround(plan: Plan, { conversations }: View): string[] {
  const known = new Set(plan.snapshot.map((observation) => observation.id));
  const changed = itemsOf(plan).flatMap(({ entry, observation }) => {
    const live = conversations.get(observation.id);
    if (live?.kind === "metadata" && live.opening.hash === textHash(entry.reply ?? "") && entry.reply) return [];
    if (!live) {
      return entry.state === "deleted" || entry.kind === "output" ? [] : [`${entry.key}: the conversation was deleted`];
    }
    const changes = changesSince(observation, live);
    const resolver = live.thread?.resolvedBy;
    const closedByBot = entry.state === "open" && live.thread?.resolved &&
      (!resolver || withBotList(resolver, plan.policy.bots ?? []).bot);
    const wantedOpen = isActionable(entry, observation) &&
      wantedState(entry, !!observation.bot, plan.policy.resolve) === "open";
    if (closedByBot && wantedOpen) changes.push("a bot resolved this thread, which the plan leaves open");
    return changes.length > 0 ? [`${entry.key}: ${changes.join("; ")}`] : [];
  });
  const added = [...conversations.values()].filter(({ id, kind, opening, finding, remarks }) =>
    !known.has(id) && opening.role === "feedback" && kind !== "summary" && !(finding && remarks.length === 1)
  );
  return [
    ...changed,
    ...added.map(({ kind, opening }) => `new ${kind} by ${opening.author.login}: ${opening.comment.url}`),
  ];
}

export function duplicatesIn(plan: Plan, { conversations }: View): Report["duplicates"] {
  return plan.snapshot.flatMap(({ id, entry }) => {
    const live = conversations.get(id);
    return live ? repeatedReplies(live).map((ids) => ({ entry, ids })) : [];
  });
}

/** Runs of replies that give the same verdict on the same state of the conversation. */
function repeatedReplies({ replies }: Conversation): string[][] {
  const runs: string[][] = [];
  replies.forEach((reply, index) => {
    const previous = replies[index - 1];
    const repeats = reply.seen && previous?.seen === reply.seen && previous.disposition === reply.disposition;
    if (repeats) runs.at(-1)!.push(reply.comment.number);
    else runs.push([reply.comment.number]);
  });
  return runs.filter((ids) => ids.length > 1);
}
