import { textHash } from "../../model/hash.ts";
import { covers } from "../../model/markers/markers.ts";
import { parsePlace } from "../../model/place.ts";
import type { Actor, Conversation } from "../../model/review.ts";
import { acceptanceByResolving, checkAcceptance } from "../evidence/acceptance.ts";
import { checkEvidence, type EvidenceContext } from "../evidence/evidence.ts";
import { whyCommitIsMissing } from "../evidence/named-commits.ts";
import { lacksEvidence, wantedState, wantsOpen } from "../policy.ts";
import { correctedIn, isPublic } from "../replies/drafting.ts";
import {
  dispositionOf,
  isOvertaken,
  isTyped,
  type Item,
  replyNeed,
  replyText,
  saysNoReply,
} from "../replies/replies.ts";
import type { Action, Evidence, Policy } from "../schema.ts";
import { isRefusal } from "../verdicts.ts";
import { againstNewerCode, isProvenFix } from "./moved-code.ts";
import { changesSince } from "./observe.ts";
import {
  isStaleBecause,
  LASTING,
  markStale,
  REOPENED,
  type StaleKind,
  withoutCodeMark,
  withoutStaleMark,
} from "./stale-marks.ts";

interface RecheckContext {
  /** The entry as the last plan had it, and as the forge has it now with the same actions. */
  before: Item;
  now: Item;
  conversation: Conversation;
  pullAuthor: Actor;
  subject: EvidenceContext;
  /** The thread is open, though it was resolved at the last plan or by an apply since. */
  reopened: boolean;
  /** The marked replies that count as changes, in words. */
  unseen: readonly string[];
  policy: Policy;
  /** The newest commit that the forge has. */
  headSha: string;
  /** Which of the entry's actions is checked. */
  index: number;
}

/** Brings a decision up to date. One that no longer stands is kept as it is, with the reason. */
export function recheck(action: Action, round: RecheckContext): Action {
  const checked = againstConversation(withoutCodeMark(action), round);
  if (!checked.stale) return againstFinalCommit(checked, round);
  // Keeping a stale verdict moves it to the final commit and may write again, even if its reply is public.
  return isProvenFix(checked) ? checked : againstNewerCode(checked, round.now, round.index, round.subject);
}

function againstConversation(action: Action, round: RecheckContext): Action {
  const { before, now, conversation, subject } = round;
  const stale = (kind: StaleKind, why: string): Action => markStale(action, kind, why);
  const acceptanceContext = { conversation, pullAuthor: round.pullAuthor, facts: subject.facts };

  if (action.accepted) {
    const checked = checkAcceptance(action.accepted, acceptanceContext);
    if (!checked.holds) return { ...stale("acceptance", checked.problem), accepted: undefined };
    action = { ...action, accepted: checked.value };
  }
  const byBot = !!now.observation.bot;
  // Taken before any other mark, since a reviewer who accepts often writes a word and then resolves.
  const closer = before.entry.state === "open" && now.entry.state === "resolved" && now.observation.resolved_by;
  if (closer && isRefusal(action.verdict) && wantsOpen(action, byBot)) {
    action = { ...action, accepted: acceptanceByResolving(acceptanceContext) };
  }
  // guard: plan marks a decision stale over an unseen reply
  if (round.unseen.length > 0) {
    return stale("replied", [...changesSince(before.observation, conversation), ...round.unseen].join("; "));
  }
  // Where any action wants the thread open, reopening it is our own wish.
  // guard: plan marks a reopened thread stale
  if (round.reopened && action.verdict !== "context" && !now.entry.actions.some((one) => wantsOpen(one, byBot))) {
    return stale("reopened", REOPENED);
  }
  const earlier = before.observation.published?.id;
  if (earlier && !conversation.replies.some((reply) => reply.comment.number === earlier)) {
    return stale("withdrawn", `our reply ${earlier} was deleted or rewritten; reaffirming the verdict posts it again`);
  }
  if (LASTING.some((kind) => isStaleBecause(action, kind)) && !isMoot(action, now)) return action;
  // guard: plan marks a decision on a changed conversation stale
  if (action.seen !== now.observation.seen) {
    const changes = changesSince(before.observation, conversation).join("; ");
    if (!changes && isStaleBecause(action, "changed")) return action;
    return stale("changed", changes || "this verdict answers another state of the conversation");
  }

  const [rawChange] = now.observation.raw ? changesSince(before.observation, conversation) : [];
  if (rawChange && before.observation.seen === now.observation.seen) return stale("edited", rawChange);

  if (closer && wantsOpen(action, byBot)) {
    return stale("closed", `${closer} resolved this thread; reaffirming the verdict reopens it`);
  }

  if (lacksEvidence(action)) return stale("evidence", `${action.verdict} needs evidence, and there is none`);
  const missing = action.verdict === "fixed" &&
    whyCommitIsMissing(statedReply(round), subject.finalSha, subject.facts);
  if (missing) return stale("commit", missing);
  return withoutStaleMark(action);
}

/** A fix whose evidence holds in changed files moves to the final commit. Any other verdict stays at the commit of its making. */
function againstFinalCommit(decided: Action, round: RecheckContext): Action {
  const { now, subject } = round;
  const isPending = hasWritesToCome(round);
  const action = isPending && !isProvenFix(decided) ? againstNewerCode(decided, now, round.index, subject) : decided;
  if (action.stale || !action.evidence?.length || isFinished(action, now)) return action;
  // guard: evidence is checked at plan
  const checked = checkEvidence(action.verdict, action.evidence, subject);
  if (!checked.holds) return markStale(action, "evidence", checked.problem);
  const moves = isPending && isProvenFix(action) && !isAsChecked(action, round) && action.given;
  return { ...action, evidence: checked.value, given: moves ? { ...moves, sha: subject.finalSha } : action.given };
}

/**
 * Whether the fix was last checked at a pushed commit of this branch, and none of its files has changed since.
 * That commit then still says all that the final one would, and the plan's lines need not change.
 */
function isAsChecked({ given, evidence = [], at }: Action, { subject, now, headSha }: RecheckContext): boolean {
  const { facts, finalSha } = subject;
  if (!given || given.sha === finalSha || evidence.some(isOfWholeCommit)) return false;
  const isWithin = (tip: string): boolean => given.sha === tip || facts.ancestry(given.sha, tip) === "ancestor";
  const places = [at, now.entry.at, ...evidence.map((piece) => "at" in piece ? piece.at : undefined)];
  const paths = [
    ...places.flatMap((place) => place ? parsePlace(place).path : []),
    ...evidence.flatMap((piece) => "from" in piece ? piece.from : []),
  ];
  return [headSha, finalSha].every(isWithin) &&
    facts.changedPaths(given.sha, finalSha)?.some((path) => paths.includes(path)) === false;
}

/** A check or a report speaks of one commit as a whole. */
function isOfWholeCommit(piece: Evidence): boolean {
  return "check" in piece || "ran" in piece || "findings" in piece;
}

/** Whether anything that rests on the verdicts has yet to be written: a reply, a resolve or a reopen. */
function hasWritesToCome({ now, policy, index }: RecheckContext): boolean {
  const wanted = wantedState(now.entry, !!now.observation.bot, policy.resolve);
  return (wanted !== "unchanged" && wanted !== now.entry.state) || (awaitsReply(now) && !isLeftOut(now, index));
}

/** An answer to further requests does not repeat one that is public. */
function isLeftOut(item: Item, index: number): boolean {
  return isPublic(item, index) && !correctedIn(item).includes(index) &&
    item.entry.actions.some(({ verdict }, other) => verdict !== "undecided" && !isPublic(item, other));
}

/** A template may not be drafted yet, so this goes by the verdicts too. */
function awaitsReply(item: Item): boolean {
  const { entry, observation: { published } } = item;
  if (saysNoReply(entry)) return false;
  if (!published || !covers(published.verdict, dispositionOf(entry))) return true;
  if (isTyped(item) || correctedIn(item).length > 0) return replyNeed(item) !== "nothing";
  return isOvertaken(published) && textHash(replyText(entry) ?? "") !== published.text &&
    entry.actions.every(({ accepted }) => !accepted);
}

/** A mark about the thread's state means nothing once the thread is back in the other one. */
function isMoot(action: Action, { entry }: Item): boolean {
  return isStaleBecause(action, entry.state === "open" ? "closed" : "reopened");
}

/** The words that stand, or will: a template that is not yet published is about to be drafted again. */
function statedReply({ now, conversation }: RecheckContext): string {
  if (now.observation.drafted === undefined && replyNeed(now) !== "nothing") return now.entry.reply!;
  const last = correctedIn(now).length > 0 ? undefined : conversation.replies.at(-1);
  return last?.disposition.includes("fixed") && !isOvertaken(now.observation.published) ? last.text : "";
}

/** Once a conversation is closed, later commits matter only if they undo a fix. */
function isFinished(action: Action, now: Item): boolean {
  const { entry, observation } = now;
  const closed = entry.kind === "thread" ? entry.state === "resolved" : !!observation.published;
  const canRegress = (action.verdict === "fixed" || action.verdict === "superseded") &&
    !action.evidence?.some((piece) => "attest" in piece || isOfWholeCommit(piece));
  return closed && !canRegress && replyNeed(now) === "nothing" && !wantsOpen(action, !!observation.bot);
}
