import { compareText } from "../../../lib/collections.ts";
import { actorNamed } from "../../model/actors.ts";
import { textHash } from "../../model/hash.ts";
import { parsePlace } from "../../model/place.ts";
import { severityOf } from "../../model/requests/find-requests.ts";
import type { Actor, Conversation, Review } from "../../model/review.ts";
import { excerptOf } from "../../model/text/excerpt.ts";
import { withoutUnusedAnswers } from "../advice/standing-answers.ts";
import { withEditsAdopted } from "../decide/given.ts";
import type { Facts } from "../facts.ts";
import { isTyped, type Item } from "../replies/replies.ts";
import { isAnswered } from "../replies/rereview.ts";
import type { Action, Entry, Observation, Policy } from "../schema.ts";
import { wantsOpen } from "../policy.ts";
import { isDismissal, isModel } from "../verdicts.ts";
import { actionsFor, isUntouched } from "./actions.ts";
import { firstVerdict, recalledInList } from "./first-verdict.ts";
import { newKey } from "./keys.ts";
import { describe, observe, rawFingerprint } from "./observe.ts";
import { type Heads, unchangedSince, withOverwritten } from "./overwritten.ts";
import { isMereNotice } from "./reviewed.ts";
import { shelvingOf, withShelving } from "./shelved.ts";
import { withoutStaleMark } from "./stale-marks.ts";
import { recheck } from "./staleness.ts";
import { unseenReplies, withOwnReplySeen } from "./unseen-replies.ts";

interface LedgerInput {
  review: Pick<Review, "pull" | "viewer">;
  conversations: readonly Conversation[];
  /** The last plan, hand edits included. */
  previous?: {
    ledger: readonly Entry[];
    snapshot: readonly Observation[];
    finalSha: string;
    headSha?: string;
    triggers?: { as: string };
  };
  policy: Policy;
  finalSha: string;
  facts: Facts;
  /** The plan's own files, from the repository's root. */
  planPaths: readonly string[];
  /** Whether an apply on this machine resolved the thread in this state. The forge keeps no trace of that. */
  resolvedHere(observation: Observation): boolean;
}

const KIND_ORDER: readonly Entry["kind"][] = ["thread", "review", "comment", "description", "output"];

/** One item for each conversation there is or was, with every earlier decision kept. Replies are not drafted. */
export function buildLedger(input: LedgerInput): Item[] {
  const earlier = earlierItems(input);
  const keys = new Set(input.previous?.ledger.map((entry) => entry.key));
  const items = input.conversations.map((conversation) => {
    const before = earlier.get(conversation.id);
    earlier.delete(conversation.id);
    const key = before?.entry.key ?? newKey(conversation, keys);
    keys.add(key);
    return refresh(key, conversation, before, input);
  });
  // guard: a deleted conversation keeps its entry
  for (const { entry, observation } of earlier.values()) {
    items.push({ entry: { ...entry, state: "deleted", note: undefined }, observation });
  }
  const ranked = items.map((item) => ({ item, rank: rankOf(item) }));
  return ranked.sort((a, b) => compareText(a.rank, b.rank)).map(({ item }) => item);
}

/** The last plan's items by conversation id. */
function earlierItems({ previous, conversations, review, policy }: LedgerInput): Map<string, Item> {
  const observations = new Map(previous?.snapshot.map((observation) => [observation.entry, observation]));
  const byUrl = new Map(conversations.map((conversation) => [conversation.opening.comment.url, conversation]));
  const items = new Map<string, Item>();
  for (const entry of previous?.ledger ?? []) {
    // A merge or a careless edit can lose the snapshot line. The entry still holds a person's words.
    const live = byUrl.get(entry.url);
    const found = live ? observe(live, review.viewer, policy.bots) : { id: entry.url, seen: entry.actions[0]!.seen };
    const observation = observations.get(entry.key) ?? { comments: [], ...found, entry: entry.key, excerpt: "" };
    const id = items.has(observation.id) ? `${observation.id} ${entry.key}` : observation.id;
    const adopted = withEditsAdopted(entry, previous!.finalSha, { observation, policy });
    items.set(id, { entry: adopted, observation: { ...observation, id } });
  }
  return items;
}

function refresh(key: string, conversation: Conversation, before: Item | undefined, input: LedgerInput): Item {
  const { review, policy, finalSha, facts } = input;
  const excerpt = excerptOf(conversation.opening.comment.body);
  const accounts = publishersOf(input);
  const kept = before ? keptActions(before, conversation, excerpt, input) : [];
  const listed = actionsFor(kept, conversation, excerpt);
  const observation: Observation = {
    ...observe(conversation, review.viewer, policy.bots, accounts, { actions: listed, known: before }),
    entry: key,
    raw: policy.strict ? rawFingerprint(conversation) : undefined,
    excerpt: kept.some(({ id, overwritten }) => overwritten && !id) ? before!.observation.excerpt : textHash(excerpt),
    // guard: a template never replaces typed words
    drafted: before && !isTyped(before) ? before.observation.drafted : undefined,
    typed: before?.observation.typed,
    corrects: before?.observation.corrects,
    reopened: before?.observation.reopened,
    since: unchangedSince(before, conversation, headsOf(input)),
    decided: before?.entry.actions.some((one) => isDismissal(one.verdict) && one.decided_by === "person")
      ? before.observation.decided ?? input.previous!.finalSha
      : undefined,
  };
  const reopened = !!before && !!conversation.thread && !conversation.thread.resolved &&
    (before.entry.state === "resolved" || input.resolvedHere(before.observation));
  if (reopened) observation.reopened = (observation.reopened ?? 0) + 1;

  const actions = before && listed.some(({ decided_by }) => decided_by === "configuration")
    ? actionsFor(
      withoutUnusedAnswers({ entry: { ...before.entry, actions: listed }, observation }, isTyped(before)),
      conversation,
      excerpt,
    )
    : listed;
  const entry: Entry = {
    key,
    ...describe(conversation),
    actions,
    resolve: before?.entry.resolve,
    // guard: planning again keeps the reply
    reply: before?.entry.reply,
  };
  const subject = { finalSha, observation, conversation, facts };
  const shared = { conversation, pullAuthor: review.pull.author, subject };
  const lastRound = before && { entry: { ...entry, actions: kept }, observation: before.observation };
  const unseen = lastRound
    ? unseenReplies(withOwnReplySeen(lastRound, conversation, accounts), conversation, accounts)
    : [];
  let note: string | undefined;
  const severity = conversation.thread && severityOf(conversation.opening.comment.body);
  const judged = actions.map((action, index): Action => {
    if (action.id && action.decided_by === "rule") return { ...action, seen: observation.seen };
    // What is said of a resolved thread holds for each of its requests.
    const followsWhole = action.id ? conversation.thread?.resolved : actions.length === 1;
    if (followsWhole && isUntouched(action)) {
      const first = firstVerdict(action.claim, { ...shared, before, observation, policy, planPaths: input.planPaths });
      note = first.note;
      // A reply typed under no verdict is a draft, and a verdict that nobody gave must not publish it.
      const holdsDraft = action.verdict === "undecided" && !!before && isTyped(before);
      if (!holdsDraft) return action.id ? { ...action, ...first.action } : { ...first.action, severity };
    }
    if (action.id && !followsWhole && isUntouched(action)) {
      return recalledInList(actions, index, { before, observation, conversation });
    }
    if (action.verdict === "undecided") return withoutStaleMark({ ...action, seen: observation.seen });
    return recheck(action, {
      ...shared,
      before: before!,
      now: { entry, observation },
      reopened,
      unseen: unseen.filter((reply) => (reply.index ?? index) === index).map(({ reason }) => reason),
      policy,
      headSha: review.pull.tipSha,
      index,
    });
  });
  if (actions.some(({ overwritten }) => overwritten)) note = `The bot has overwritten its comment with: ${excerpt}`;
  const asksAnyway = !!policy.strict || (!!before && isTyped(before) && !observation.published);
  const marked = withShelving(judged, shelvingOf(conversation), asksAnyway);
  const refreshed = { entry: { ...entry, actions: marked, note }, observation };
  return withHistory(before ? withPlaceKept(refreshed, before.entry) : refreshed, before);
}

/** A finished thread keeps the place that it last had, so that later commits do not change its lines in the plan. */
function withPlaceKept({ entry, observation }: Item, before: Entry): Item {
  // A reply that has yet to be posted may name the place.
  const isReplyToCome = !observation.published && isAnswered({ entry, observation });
  const isFinished = entry.state === "resolved" && !before.finding && !isReplyToCome &&
    entry.actions.every((one) => !one.stale && one.verdict !== "undecided" && !wantsOpen(one, !!observation.bot));
  return { entry: isFinished ? { ...entry, at: before.at, outdated: before.outdated } : entry, observation };
}

/** The last plan's actions, as this round starts from them. */
function keptActions(before: Item, conversation: Conversation, excerpt: string, input: LedgerInput): Action[] {
  // A notice is no feedback, so a decision on what the comment said before still answers it.
  const stillAnswers = (action: Action): boolean =>
    !input.policy.strict && !!action.overwritten && action.seen === before.observation.seen &&
    isMereNotice(conversation);
  return withOverwritten(before, conversation, headsOf(input)).map((action) => ({
    ...carriedOver(action, action.overwritten ? action.claim : excerpt, before),
    ...stillAnswers(action) && { seen: conversation.seen },
  }));
}

function headsOf({ previous, review }: LedgerInput): Heads {
  return { before: previous?.headSha, now: review.pull.tipSha };
}

/** Whose replies are this plan's own. A bot that plans usually does so for a person, who then applies. */
function publishersOf({ review: { viewer, pull }, previous }: LedgerInput): Actor[] {
  return viewer.bot ? [viewer, previous?.triggers?.as ? actorNamed(previous.triggers.as) : pull.author] : [viewer];
}

/** An action as the next round starts from it. A claim that nobody has reworded is refreshed. */
function carriedOver(action: Action, excerpt: string, before: Item): Action {
  const { decided_by: decider, given } = action;
  // These notes tell the reader where a verdict came from.
  const keepsNote = decider === "memory" || isModel(decider) || decider === "findings" || !!given?.from;
  return {
    ...action,
    // Advice is worked out afresh in each round.
    ...{ proposal: undefined, group: undefined, contradicts: undefined, anchor: undefined },
    shelved: undefined,
    unsettled_by: undefined,
    note: keepsNote ? action.note : undefined,
    claim: textHash(action.claim) === before.observation.excerpt ? excerpt : action.claim,
  };
}

/** Deleted comments stay, so that a reader can still see what a decision answered. */
function withHistory({ entry, observation }: Item, before: Item | undefined): Item {
  const present = new Set(observation.comments.map((comment) => comment.id));
  const lost = before?.observation.comments.filter((comment) => !present.has(comment.id)) ?? [];
  if (!before || lost.length === 0) return { entry, observation };
  const opening = { by: before.entry.by, says: before.entry.actions[0]!.claim };
  const history = lost.map(({ id }) => ({
    ...(before.entry.followups?.find((followup) => followup.id === id) ?? { ...opening, id }),
    deleted: true,
  }));
  const followups = [...entry.followups ?? [], ...history].sort((a, b) => compareText(padded(a.id), padded(b.id)));
  const comments = [...observation.comments, ...lost.map((comment) => ({ ...comment, role: "deleted" as const }))];
  return { entry: { ...entry, followups }, observation: { ...observation, comments } };
}

/** By file and reviewed line, which later pushes do not move. */
function rankOf({ entry, observation }: Item): string {
  const { path, lines } = parsePlace(observation.anchor ?? "");
  const id = observation.comments[0]?.id ?? "";
  return [KIND_ORDER.indexOf(entry.kind), path, padded(String(lines?.start ?? 0)), padded(id), entry.key].join("\0");
}

function padded(digits: string): string {
  return digits.padStart(20, "0");
}
