// Merges the two entries that two plans hold for one conversation. `own` is the entry in the person's plan, and
// `theirs` the one in the incoming plan. Within them, `ours` and `other` are the two actions for one request.
import { textHash, trimReply } from "../../model/hash.ts";
import { isBlank } from "../../triage/action-parts.ts";
import { hasAgentAdvice } from "../../triage/models/agent-advice.ts";
import { markStale, REOPENED } from "../../triage/ledger/stale-marks.ts";
import { dispositionOf, isTyped, type Item, replyNeed } from "../../triage/replies/replies.ts";
import type { Action } from "../../triage/schema.ts";
import { pairActions } from "../pairing.ts";
import type { Disagreement } from "../schema.ts";
import { asSeenBy, hasSeen, matchesPublished, type PublishedReply } from "./published.ts";
import { evidenceBeyond } from "./records.ts";

type Decider = Action["decided_by"];

interface Sides {
  own: Item;
  theirs: Item;
  /** The name of the incoming plan. */
  source: string;
}

/**
 * Merges the actions first, then chooses the reply. An incoming decision or typed reply that loses is returned as a
 * disagreement. The person's snapshot line is kept, so that planning reports what happened since they last looked.
 */
export function mergeItems(
  own: Item,
  theirs: Item,
  source: string,
  liveReply: PublishedReply,
): { item: Item; disagreements: Disagreement[] } {
  const sides = { own, theirs, source };
  // An action that only they have is dropped if it is just an undecided or derived excerpt of the comment.
  const pairs = pairActions(own.entry.actions, theirs.entry.actions)
    .filter(([ours, other]) =>
      ours || other!.id || other!.reply || hasAgentAdvice(other!) || !hasGeneratedClaim(other!, theirs) ||
      isDeliberate(deciderIn(other!))
    );
  const actions = pairs.map(([ours, other]) => mergeActions(ours, other, sides));
  const disagreementAt = (index: number): Disagreement => {
    const other = pairs[index]![1] ?? theirs.entry.actions[0]!;
    const { verdict, seen, evidence, accepted } = other;
    const decided_by = deciderIn(other);
    return { entry: own.entry.key, action: index + 1, source, verdict, seen, decided_by, evidence, accepted };
  };
  const disagreements = pairs.flatMap(([ours, other], index) =>
    ours && other && isLostInMerge(actions[index]!, other) && isSecondOpinion(ours, other)
      ? [disagreementAt(index)]
      : []
  );

  const lostWords = pairs.flatMap(([, other], index) =>
    other?.reply && other.reply !== actions[index]!.reply ? [{ ...disagreementAt(index), reply: other.reply }] : []
  );

  const reopened = Math.max(own.observation.reopened ?? 0, theirs.observation.reopened ?? 0) || undefined;
  const item: Item = {
    entry: { ...own.entry, actions, resolve: own.entry.resolve ?? theirs.entry.resolve },
    observation: { ...own.observation, reopened },
  };
  const theyTypedAnotherReply = isTyped(theirs) && !(isTyped(own) && hasSameReply(sides));
  // Their reply was written for their verdicts and for the comments that they saw. If either differs, it is not taken.
  const verdictsMatchTheirs = pairs.every(([, other], index) => {
    const { verdict, seen } = actions[index]!;
    return verdict === (other?.verdict ?? "undecided") && (verdict === "undecided" || seen === other!.seen);
  });
  const takesTheirReply = theyTypedAnotherReply && verdictsMatchTheirs && prefersTheirReply(sides, liveReply);
  if (takesTheirReply) {
    item.entry.reply = theirs.entry.reply;
    item.observation.drafted = undefined;
  }
  const replyComesFromThem = takesTheirReply ||
    (!isTyped(own) && dispositionOf(item.entry) !== dispositionOf(own.entry));
  if (replyComesFromThem && !isTyped(theirs)) {
    item.entry.reply = theirs.entry.reply;
    item.observation.drafted = theirs.observation.drafted;
  }
  // If the reply rests on decisions from both plans, the one that missed the live reply counts.
  const ownMissedIt = !hasSeen(own, liveReply) && own.entry.actions.some((action) => isDeliberate(deciderIn(action)));
  const author = replyComesFromThem && !ownMissedIt ? theirs : own;
  const wouldOverwrite = !hasSeen(author, liveReply) &&
    replyNeed({ ...item, observation: { ...item.observation, published: liveReply } }) !== "nothing";
  // If their typed reply was not taken, a disagreement keeps it. That is skipped only when the reply was already
  // published and nothing else is in dispute.
  if (
    theyTypedAnotherReply && !takesTheirReply &&
    (wouldOverwrite || disagreements.length > 0 || !wasPublished(theirs, sides))
  ) {
    const decided = pairs.findIndex(([, other]) => other && other.verdict !== "undecided");
    disagreements[0] = { ...disagreements[0] ?? disagreementAt(Math.max(decided, 0)), reply: theirs.entry.reply };
  }
  const others = disagreements.filter((one) => one.reply || !lostWords.some(({ action }) => action === one.action));
  return { item: asSeenBy(author, item), disagreements: [...others, ...lostWords] };
}

/**
 * A reply that the person typed and has not published always stays. If theirs is the reply now on the forge, it
 * replaces any other. Otherwise it replaces only a template, and only if no later reply has superseded it.
 */
function prefersTheirReply(sides: Sides, liveReply: PublishedReply): boolean {
  const { own, theirs } = sides;
  if (matchesPublished(theirs, liveReply)) return !isTyped(own) || wasPublished(own, sides);
  return !isTyped(own) && !(liveReply && wasPublished(theirs, sides));
}

function mergeActions(ours: Action | undefined, other: Action | undefined, sides: Sides): Action {
  const { own, theirs } = sides;
  if (!ours) return adoptTheirAction(other!, undefined, sides);
  if (!other) return staleIfReopenedSince(ours, own, theirs);
  const claim = hasGeneratedClaim(ours, own) && !hasGeneratedClaim(other, theirs) ? other.claim : ours.claim;
  const [ourDecider, theirDecider] = [deciderIn(ours), deciderIn(other)];
  // If ours is undecided, any deliberate decision of theirs is taken. If ours came from a rule or from memory, only a
  // person's is. Their rule's verdict is never taken: planning derives it again under the person's own policy.
  const takesTheirs = ourDecider ? !isDeliberate(ourDecider) && theirDecider === "person" : isDeliberate(theirDecider);
  const isSame = ours.verdict === other.verdict && ours.seen === other.seen;
  // Their words for the request were written for their verdict.
  const reply = ours.reply ?? (takesTheirs || isSame ? other.reply : undefined);
  const aside = [...new Set([...ours.set_aside ?? [], ...other.set_aside ?? []])];
  const words = { claim, reply, set_aside: aside.length > 0 ? aside : undefined };
  if (takesTheirs) return { ...adoptTheirAction(other, ours, sides), ...words };
  const accepted = ours.accepted ?? (isSame ? other.accepted : undefined);
  return staleIfReopenedSince({ ...ours, ...words, accepted, ...agentAdviceFrom(other, ours) }, own, theirs);
}

/** What their agent said of a request that is open here, unless ours has a proposal. Planning checks it again. */
function agentAdviceFrom(other: Action, ours: Action): Partial<Action> {
  if (!isBlank(ours) || !hasAgentAdvice(other) || ours.proposal?.by === "agent") return {};
  const { proposal, challenge, unsettled_by, note, seen } = other;
  return { proposal, challenge, unsettled_by, note, seen };
}

/**
 * Takes their action whole, including `seen`. If it changes the verdict under a reply that the person typed and has not
 * published, it is marked stale, so that the reply does not go out under a verdict that it was not written for.
 */
function adoptTheirAction(other: Action, replaced: Action | undefined, sides: Sides): Action {
  const { own, theirs, source } = sides;
  const action = staleIfReopenedSince({ ...other, decided_by: deciderIn(other) }, theirs, own);
  const hasOtherWords = (isTyped(own) && !hasSameReply(sides)) || (!!replaced?.reply && replaced.reply !== other.reply);
  const hasUnpublishedReply = hasOtherWords && !matchesPublished(own, own.observation.published);
  if (!hasUnpublishedReply || other.verdict === "undecided" || other.verdict === replaced?.verdict) return action;
  if (action.decided_by === "rule") return action;
  return markStale(action, "edited", `this verdict comes from ${source}, and your reply was typed without it`);
}

/** `action` comes from the entry `from`. If only `other` saw the thread reopened, the decision is marked stale. */
function staleIfReopenedSince(action: Action, from: Item, other: Item): Action {
  const missedReopening = (from.observation.reopened ?? 0) < (other.observation.reopened ?? 0);
  if (!missedReopening || action.verdict === "undecided" || action.verdict === "context") return action;
  return markStale(action, "reopened", REOPENED);
}

/**
 * Whether the merged action lacks their verdict, or evidence that a person gave. Evidence is never combined, since that
 * would reword a template reply. If their decision is out of date, only its attestations count, as they were typed.
 */
function isLostInMerge(merged: Action, other: Action): boolean {
  if (merged.verdict !== other.verdict) return true;
  const isCurrent = !other.stale && other.seen === merged.seen;
  return deciderIn(other) === "person" &&
    evidenceBeyond(merged.evidence, other.evidence).some((piece) => isCurrent || "attest" in piece);
}

/** Their verdict is shown if it is deliberate. A rule's is shown only against a deliberate one, and never `context`. */
function isSecondOpinion(ours: Action, other: Action): boolean {
  const decider = deciderIn(other);
  return isDeliberate(decider) ||
    (decider === "rule" && other.verdict !== "context" && isDeliberate(deciderIn(ours)));
}

/** Planning can derive the verdict of a rule, of memory or of a standing answer again. Any other verdict is lost if the merge drops it. */
function isDeliberate(decider: Decider): boolean {
  return decider !== undefined && decider !== "rule" && decider !== "memory" && decider !== "configuration";
}

/** If an undecided action has evidence, a person has started on it, so it counts as that person's. */
function deciderIn(action: Action): Decider {
  return action.decided_by ?? (action.evidence?.length ? "person" : undefined);
}

function hasGeneratedClaim({ id, claim }: Action, { observation }: Item): boolean {
  return id !== undefined || textHash(claim) === observation.excerpt;
}

function hasSameReply({ own, theirs }: Sides): boolean {
  return trimReply(own.entry.reply ?? "") === trimReply(theirs.entry.reply ?? "");
}

/** Whether the reply in `author` was on the forge when either plan was made. */
function wasPublished(author: Item, { own, theirs }: Sides): boolean {
  return [own, theirs].some(({ observation }) => matchesPublished(author, observation.published));
}
