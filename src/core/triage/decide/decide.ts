import { type Message, option, phrase } from "../../../lib/phrase.ts";
import type { Actor, Conversation } from "../../model/review.ts";
import { partsOf, type RecordedDecision, withParts } from "../action-parts.ts";
import { checkAcceptance } from "../evidence/acceptance.ts";
import { completingCommit, type HistoryFacts } from "../evidence/changing-commit.ts";
import { checkEvidence } from "../evidence/evidence.ts";
import { whyCommitIsMissing } from "../evidence/named-commits.ts";
import { type Checked, fails, holds } from "../facts.ts";
import { hasNoPlace } from "../replies/finding-text.ts";
import { publishedDraft } from "../replies/drafting.ts";
import { holdsTypedWords, isTyped, type Item } from "../replies/replies.ts";
import { withWordsMatched } from "../replies/typed-words.ts";
import type { Acceptance, Action, Policy } from "../schema.ts";
import { isDismissal, isRefusal, needsEvidence, type Verdict } from "../verdicts.ts";
import {
  type Choice,
  citedEvidence,
  givesEvidence,
  keepsVerdict,
  standingEvidence,
  standingReason,
  verdictFor,
} from "./choice.ts";
import { withReplyFor } from "./chosen-reply.ts";
import { withGiven } from "./given.ts";
import { commentIdOf } from "./selection.ts";

export interface DecideContext {
  policy: Policy;
  finalSha: string;
  facts: HistoryFacts;
  /** Present when `needsConversation` said so. */
  live?: { conversation: Conversation; pullAuthor: Actor };
}

/** A plan holds excerpts only, so a suggestion or an acceptance has to be read from the forge. */
export function needsConversation({ entry }: Item, choice: Choice): boolean {
  const reusesSuggestion = !givesEvidence(choice) &&
    entry.actions.some((action) => standingEvidence(action, choice).some((piece) => "suggestion" in piece));
  return !!choice.suggestion || !!choice.accepted || reusesSuggestion;
}

/** Records a choice for some of an entry's actions, as an answer to the conversation that the plan shows. */
export function recordChoice(
  written: Item,
  indexes: readonly number[],
  choice: Choice,
  context: DecideContext,
): Checked<Item, Message> {
  // Words that were typed into the file since the last command are for the verdicts that it had then.
  const item = withWordsMatched(written);
  const { entry, observation } = item;
  const { finalSha, facts } = context;
  const objection = whyNotDecidable(item, choice);
  if (objection) return fails(objection);
  const { actions } = entry;
  const chosen = indexes.filter((index) =>
    choice.verdict === "accept"
      ? actions[index]!.proposal
      : choice.verdict !== "keep" || actions[index]!.verdict !== "undecided"
  );
  if (chosen.length === 0) {
    return fails(choice.verdict === "keep" ? "there is no verdict to keep" : "there is no proposal to accept");
  }
  if (choice.verdict === "accept" && choice.reply === undefined && chosen.some((index) => proposedReply(item, index))) {
    return acceptWithReplies(item, chosen, choice, context);
  }
  const parts = actions.map(partsOf);
  for (const index of chosen) {
    const decision = decisionOn(actions[index]!, item, choice, context);
    if (!decision.holds) return decision;
    const { asked, advice } = parts[index]!;
    // Whoever chooses `undecided` has seen the proposal too.
    const rest = { ...advice, proposal: undefined, severity: undefined, unsettled_by: undefined };
    parts[index] = { asked, decision: decision.value, advice: rest };
  }

  const verdicts = chosen.map((index) => parts[index]!.decision.verdict);
  const dated = verdicts.some(isDismissal) ? { ...observation, decided: finalSha } : observation;
  const decided = withParts({ entry, observation: dated }, parts);
  const marked = choice.verdict === "keep" ? decided : withSecondFixMarked(decided, context);
  const next = withReplyFor(marked, item, chosen, choice, context);
  const missing = holdsTypedWords(next) && verdicts.includes("fixed") &&
    whyCommitIsMissing(next.entry.reply!, finalSha, facts);
  return missing ? fails(missing) : holds(next);
}

/**
 * A bot's answer alone gets no second reply, or the two could go on for ever. A fix gets one if the cited change is
 * certainly from a later commit than the one that our last reply names, and was made after that reply.
 */
function withSecondFixMarked({ entry, observation }: Item, { finalSha, facts, live }: DecideContext): Item {
  const { published } = observation;
  if (!published?.fix) return { entry, observation };
  const { verdict, evidence = [] } = entry.actions[0]!;
  const sha = verdict === "fixed" &&
    completingCommit(evidence, { finalSha, observation, conversation: live?.conversation, facts });
  // A commit from before the review is no fix. The reply may name it as the one that brought the fault.
  const earlier = sha &&
    facts.comparison(observation.reviewed!, finalSha)?.commits?.find((one) => one.sha.startsWith(published.fix!));
  const isLater = !!earlier && earlier.sha !== sha && facts.ancestry(earlier.sha, sha) === "ancestor";
  // Typed words may name an older commit than the fix that they announce.
  const { sent_at: sentAt } = published;
  const isNew = isLater && !!sentAt && sha !== sentAt && facts.ancestry(sha, sentAt) === "not-ancestor";
  return { entry, observation: { ...observation, published: { ...published, fixed_again: isNew || undefined } } };
}

/** The words that come with a proposal, unless a person has typed others. */
function proposedReply(item: Item, index: number): string | undefined {
  const { proposal, reply } = item.entry.actions[index]!;
  return reply || (isTyped(item) && !publishedDraft(item)) ? undefined : proposal?.reply;
}

/** Each proposal has words of its own, so they are accepted one at a time. */
function acceptWithReplies(
  item: Item,
  chosen: readonly number[],
  choice: Choice,
  context: DecideContext,
): Checked<Item, Message> {
  return chosen.reduce<Checked<Item, Message>>(
    (last, index) =>
      last.holds ? recordChoice(last.value, [index], { ...choice, reply: proposedReply(item, index) }, context) : last,
    holds(item),
  );
}

function whyNotDecidable({ entry, observation }: Item, { verdict, reply }: Choice): Message | undefined {
  const isSilent = verdict === "context" || verdict === "keep";
  if (entry.state === "deleted") return "this conversation was deleted";
  // guard: decide refuses an internal note
  if (observation.internal && (reply || !isSilent)) {
    return `this is an internal note, and a plan is public; answer it at ${entry.url}`;
  }
  if (isSilent) return undefined;
  if (entry.kind === "metadata" || entry.kind === "summary") {
    return phrase`this is our own text and takes no verdict; use keep, with ${option("reply")} to reword it or ${
      option("noReply")
    } to drop it`;
  }
  if (entry.kind !== "finding") return undefined;
  if (verdict !== "confirmed") {
    return "this finding is not posted yet; `confirmed` opens its thread, and `context` leaves it out";
  }
  return hasNoPlace(entry)
    ? "this finding has no line in the diff at this commit, so it cannot have a thread"
    : undefined;
}

function decisionOn(action: Action, item: Item, choice: Choice, context: DecideContext): Checked<RecordedDecision> {
  const { observation } = item;
  const verdict = verdictFor(action, choice);
  const subject = {
    finalSha: context.finalSha,
    observation,
    conversation: context.live?.conversation,
    facts: context.facts,
  };

  const cited = givesEvidence(choice) ? citedEvidence(choice, subject) : holds(standingEvidence(action, choice));
  if (!cited.holds) return cited;
  const stamped = cited.value.map((piece) => "attest" in piece ? { ...piece, sha: context.finalSha } : piece);
  // guard: evidence is checked at decide
  const checked = checkEvidence(verdict, stamped, subject);
  if (!checked.holds && (givesEvidence(choice) || needsEvidence(verdict))) return checked;
  const evidence = checked.holds && checked.value.length > 0 ? checked.value : undefined;
  if (!evidence && needsEvidence(verdict)) return fails(`"${verdict}" needs evidence`);

  const accepted = choice.accepted
    ? citedAcceptance(choice.accepted, verdict, item, context)
    : holds(keepsVerdict(action, choice) ? action.accepted : undefined);
  if (!accepted.holds) return accepted;
  const reason = standingReason(action, choice);
  const decision: RecordedDecision = { verdict, seen: observation.seen, decided_by: "person", evidence, reason };
  return holds(withGiven({ ...decision, accepted: accepted.value }, context.finalSha));
}

function citedAcceptance(
  cited: string,
  verdict: Verdict,
  item: Item,
  { live, facts }: DecideContext,
): Checked<Acceptance> {
  if (!isRefusal(verdict)) return fails(`"${verdict}" turns nothing down, so there is nothing to accept`);
  const id = commentIdOf(cited);
  const { comments } = item.observation;
  const exact = comments.find((comment) => comment.id === id || comment.node === id);
  // A link holds a whole id, so it is never the start of another comment's.
  const mayBeStart = id !== "" && id === cited;
  const named = exact
    ? [exact]
    : comments.filter((comment) => mayBeStart && (comment.id.startsWith(id) || comment.node.startsWith(id)));
  if (named.length > 1) {
    return fails(`"${id}" starts the ids of several comments: ${named.map(({ id }) => id).join(", ")}`);
  }
  const [known] = named;
  if (!known || !live) return fails(`the plan has no comment ${id} in this conversation; if it is new, plan again`);
  return checkAcceptance({ comment: known.id, hash: known.hash }, { ...live, facts });
}
