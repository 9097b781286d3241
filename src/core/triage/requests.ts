import { groupBy } from "../../lib/collections.ts";
import { parsePlace, type Place } from "../model/place.ts";
import type { Actor, Conversation } from "../model/review.ts";
import { type ActionParts, type Advice, isBlank, partsOf, type RecordedDecision, withParts } from "./action-parts.ts";
import type { EvidenceContext } from "./evidence/evidence.ts";
import type { Facts } from "./facts.ts";
import { isOwnText, type Item } from "./replies/replies.ts";
import type { Action, Entry, Policy } from "./schema.ts";

/** A request with its conversation as the forge has it now: what advising, the judge and a fixer work on. */
export interface LiveRequest extends ActionParts {
  /** `KEY`, or `KEY.N` in an entry that has several actions. */
  id: string;
  /** Its entry in the ledger. The actions there do not follow changes to `decision` and `advice`. */
  item: Item;
  index: number;
  conversation: Conversation;
  /** The reviewer's own words for it, whole. */
  text: string;
  /** Where it was raised: in the reviewed commit, or in the base for a thread on removed lines. */
  origin?: Place;
  /** Where it is at the final commit. Absent when it has no place, or that is ambiguous or lost. */
  place?: Place;
}

/** What is the same for every request of a plan. */
export interface TriageContext {
  conversations: ReadonlyMap<string, Conversation>;
  pullAuthor: Actor;
  finalSha: string;
  policy: Policy;
  facts: Facts;
}

export function conversationsById(conversations: readonly Conversation[]): Map<string, Conversation> {
  return new Map(conversations.map((one) => [one.id, one]));
}

export function actionId(key: string, index: number, count: number): string {
  return count > 1 ? `${key}.${index + 1}` : key;
}

/** Every action of these items with its id, whether or not its conversation is still there. */
export function actionsIn(items: Iterable<Item>): { id: string; item: Item; index: number; action: Action }[] {
  return [...items].flatMap((item) =>
    item.entry.actions.map((action, index, all) => ({
      id: actionId(item.entry.key, index, all.length),
      item,
      index,
      action,
    }))
  );
}

/** Every request of every conversation that is still there, in the ledger's order. */
export function liveRequestsOf(items: readonly Item[], conversations: TriageContext["conversations"]): LiveRequest[] {
  return items.flatMap((item) => {
    const { entry, observation } = item;
    const conversation = conversations.get(observation.id);
    if (!conversation || isOwnText(entry.kind)) return [];
    const { body, requests = [] } = conversation.opening.comment;
    const byId = new Map(requests.map((request) => [request.id, request]));
    return entry.actions.map(partsOf).map((parts, index): LiveRequest => {
      const listed = byId.get(parts.asked.id ?? "");
      const origin = listed?.at ?? observation.anchor;
      return {
        ...parts,
        id: actionId(entry.key, index, entry.actions.length),
        item,
        index,
        conversation,
        text: listed?.text ?? (listed || index > 0 || parts.asked.overwritten ? parts.asked.claim : body),
        origin: origin ? parsePlace(origin) : undefined,
        place: placeOf(parts.advice, entry, conversation),
      };
    });
  });
}

/** The ledger with the decisions and advice of `requests`, which are all of its live ones. */
export function ledgerWith(items: readonly Item[], requests: readonly LiveRequest[]): Item[] {
  const byKey = groupBy(requests, ({ item }) => item.entry.key);
  return items.map((item) => {
    const own = byKey.get(item.entry.key);
    return own ? withParts(own[0].item, own) : withParts(item, item.entry.actions.map(partsOf));
  });
}

export function withAdvice(request: LiveRequest, more: Advice): LiveRequest {
  const advice = { ...request.advice, ...more };
  return {
    ...request,
    advice,
    place: "at" in more ? placeOf(advice, request.item.entry, request.conversation) : request.place,
  };
}

export function isOpen({ action, item }: { action: RecordedDecision; item: Item }): boolean {
  return isBlank(action) && item.entry.state !== "deleted";
}

export function awaitsDecision({ decision, item }: LiveRequest): boolean {
  return isOpen({ action: decision, item });
}

export function pathOf({ place, origin }: LiveRequest): string | undefined {
  return (place ?? origin)?.path;
}

export function evidenceContextOf(
  { item: { observation }, conversation }: LiveRequest,
  { facts, finalSha }: Pick<TriageContext, "facts" | "finalSha">,
): EvidenceContext {
  return { finalSha, observation, conversation, facts };
}

function placeOf(advice: Advice, entry: Entry, { thread }: Conversation): Place | undefined {
  // A finished thread's `at` is not kept up to date, but a new remark is compared with its present place.
  if (!advice.at && thread?.resolved && thread.path) {
    return { path: thread.path, lines: thread.currentLines ?? thread.reviewedLines };
  }
  const at = advice.at ?? entry.at;
  return at && !["ambiguous", "lost"].includes(advice.anchor ?? entry.anchor ?? "") ? parsePlace(at) : undefined;
}
