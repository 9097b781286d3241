// What a report says about the review beyond the plan's own steps. Pure.
import { sameActor, withBotList } from "../../core/model/actors.ts";
import { generalComments } from "../../core/model/general-comments.ts";
import { textHash } from "../../core/model/hash.ts";
import { readMarked } from "../../core/model/markers/markers.ts";
import type { OurReply } from "../../core/model/review.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { itemsOf } from "../../core/plan/steps.ts";
import { changesSince } from "../../core/triage/ledger/observe.ts";
import { isMereNotice } from "../../core/triage/ledger/reviewed.ts";
import { unseenReplies } from "../../core/triage/ledger/unseen-replies.ts";
import { isActionable, wantedState } from "../../core/triage/policy.ts";
import { wasRequested } from "../../core/triage/replies/rereview.ts";
import { groupBy } from "../../lib/collections.ts";
import { commandsSince } from "./engine/standing.ts";
import type { View } from "./engine/view.ts";
import type { ApplyResult } from "./schema.ts";

/** New and changed feedback since the plan, and threads that we want open and that a bot or our own account has closed. */
export function changesAround(plan: Plan, view: View): string[] {
  return changedConversations(plan, view).map(({ sentence }) => sentence);
}

/** `changesAround`, with the id of the conversation that each sentence is about. */
export function changedConversations(
  plan: Plan,
  { conversations, viewer, pull }: View,
): { id: string; sentence: string }[] {
  const known = new Set(plan.snapshot.map((observation) => observation.id));
  const changed = itemsOf(plan).flatMap(({ entry, observation }) => {
    const { id } = observation;
    const live = conversations.get(id);
    if (live?.kind === "metadata" && live.opening.hash === textHash(entry.reply ?? "") && entry.reply) return [];
    if (!live) {
      return entry.state === "deleted" || entry.kind === "output"
        ? []
        : [{ id, sentence: `${entry.key}: the conversation was deleted` }];
    }
    const edits = isMereNotice(live) && !plan.policy.strict ? [] : changesSince(observation, live);
    const changes = [...edits, ...unseenReplies({ entry, observation }, live, [viewer]).map(({ reason }) => reason)];
    const resolver = live.thread?.resolvedBy;
    const isClosedSince = entry.state === "open" && live.thread?.resolved;
    const wantedOpen = isActionable(entry, observation) &&
      wantedState(entry, !!observation.bot, plan.policy.resolve) === "open";
    const isBots = !resolver || withBotList(resolver, plan.policy.bots ?? []).bot;
    // A resolve in our own name can be an earlier plan's, which arrived late.
    if (isClosedSince && wantedOpen && (isBots || sameActor(resolver, viewer))) {
      changes.push(`${isBots ? "a bot" : "your account"} resolved this thread, which the plan leaves open`);
    }
    return changes.length > 0 ? [{ id, sentence: `${entry.key}: ${changes.join("; ")}` }] : [];
  });
  // A plan of the first release has no entry for a review in the description, but may guard the description whole.
  const isDescriptionKnown = plan.snapshot.some(({ id, comments }) =>
    id === "description" && comments[0]?.hash === textHash(pull.body)
  );
  const added = [...conversations.values()].filter(({ id, kind, opening, finding, remarks }) =>
    !known.has(id) && opening.role === "feedback" && kind !== "summary" && !(finding && remarks.length === 1)
  ).filter((one) => !isMereNotice(one) && !(one.kind === "description" && isDescriptionKnown));
  return [
    ...changed,
    ...added.map(({ id, kind, opening }) => ({
      id,
      sentence: `new ${
        kind === "description" ? "review in the description" : kind
      } by ${opening.author.login}: ${opening.comment.url}`,
    })),
  ];
}

/** The bots that were asked more than once about the final commit, at least once by this account. */
export function repeatedRequests({ steps, snapshot, target }: Plan, view: View): string[] {
  return steps.flatMap(({ do: kind, bot }) => {
    if (!bot) return [];
    const ids = commandsSince(bot, snapshot, view).map(({ number }) => number);
    const requests = (view.requests ?? []).filter((one) => wasRequested(bot, [one], target.final_sha));
    // A request that repeats another account's also starts a second review.
    const asked = requests.some(({ by }) => sameActor(by, view.viewer)) ? requests.length : 0;
    const count = kind === "command" ? ids.length : asked;
    const where = kind === "command" ? `, in comments ${ids.join(", ")}` : "";
    return count > 1 ? [`${bot} was asked ${count} times to review this commit${where}.`] : [];
  });
}

/**
 * Open threads that were posted for the same finding. A plan that came after both lists them only as threads, and by
 * then either may have replies, so a person has to choose.
 */
export function repeatedFindings({ snapshot }: Plan, { conversations }: View): string[] {
  const open = [...conversations.values()].filter(({ finding, thread }) => finding?.id && !thread?.resolved);
  return [...groupBy(open, ({ finding }) => finding!.id)]
    .filter(([id, threads]) => threads.length > 1 && !snapshot.some((known) => known.id === id))
    .map(([, threads]) => threads.map(({ opening }) => opening.comment.number).join(", "))
    .map((ids) => `Comments ${ids} each open a thread for the same finding. Resolve all but one.`);
}

// guard: duplicates are reported
export function duplicatesIn(plan: Plan, view: View): ApplyResult["duplicates"] {
  // Our answers to a general comment outlive it.
  const answers = generalComments(view).filter(({ author }) => sameActor(author, view.viewer))
    .flatMap((comment) => readMarked(comment.body).map((part) => ({ ...part, comment })));
  const byItem = groupBy(answers, ({ itemId }) => itemId);
  return plan.snapshot.flatMap(({ id, entry }) =>
    repeatedReplies(view.conversations.get(id)?.replies ?? byItem.get(id) ?? []).map((ids) => ({ entry, ids }))
  );
}

/** Runs of replies that give the same verdict on the same state of the conversation. Two people may each give their own. */
function repeatedReplies(
  replies: readonly Pick<
    OurReply,
    "comment" | "seen" | "disposition" | "textHash" | "requestIds" | "supersedesReplyId"
  >[],
): string[][] {
  const runs: string[][] = [];
  replies.forEach((reply, index) => {
    const previous = replies[index - 1];
    // A further reply to a list can give other words for one request, and so states the same verdicts.
    const addsWords = reply.requestIds && reply.supersedesReplyId === previous?.comment.number &&
      reply.textHash !== previous?.textHash;
    const repeats = !addsWords && reply.seen && previous?.seen === reply.seen &&
      previous.disposition === reply.disposition &&
      (sameActor(previous.comment.author, reply.comment.author) || previous.textHash === reply.textHash);
    if (repeats) runs.at(-1)!.push(reply.comment.number);
    else runs.push([reply.comment.number]);
  });
  return runs.filter((ids) => ids.length > 1);
}
