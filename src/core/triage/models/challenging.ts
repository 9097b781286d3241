// Which verdicts are challenged, what an outcome does to them, and how long it lasts.
import { textHash } from "../../model/hash.ts";
import { parsePlace } from "../../model/place.ts";
import { joinParts } from "../action-parts.ts";
import { checkEvidence } from "../evidence/evidence.ts";
import { isPublic } from "../replies/drafting.ts";
import {
  awaitsDecision,
  evidenceContextOf,
  type LiveRequest,
  pathOf,
  type TriageContext,
  withAdvice,
} from "../requests.ts";
import type { Action } from "../schema.ts";
import { isClosing, isModel } from "../verdicts.ts";
import { type Challenge, challengeHash, challengeOf, type Closing } from "./challenge.ts";
import { isInRepository } from "./judgment.ts";

const CHANGED = "The verdict, its code or its conversation has changed since the challenger was asked.";

/** A model's verdict or proposal that would end the request. */
export function closingOf({ decision, advice: { proposal } }: LiveRequest): Closing | undefined {
  const given = decision.verdict === "undecided" ? proposal : { ...decision, by: decision.decided_by };
  if (!given || !isModel(given.by)) return undefined;
  const { verdict, evidence } = given;
  return isClosing(verdict) ? { verdict, evidence } : undefined;
}

export function awaitsChallenge(request: LiveRequest): boolean {
  const outcome = challengeOf(joinParts(request))?.outcome ?? "unanswered";
  // A stale verdict yields no step, and is challenged once it is renewed.
  return !!closingOf(request) && !isOver(request) && !request.decision.stale && outcome === "unanswered";
}

/** Records what the challenger said. `read` are the files that it asked to see. */
export function withOutcome(
  request: LiveRequest,
  { outcome, reason, read }: Pick<Challenge, "outcome" | "reason"> & { read: readonly string[] },
  context: TriageContext,
): LiveRequest {
  const cited = (closingOf(request)?.evidence ?? []).flatMap((piece) => {
    if ("at" in piece) return parsePlace(piece.at).path;
    return "from" in piece ? piece.from : [];
  });
  const seen = read.filter((path) =>
    isInRepository(path) && context.facts.file(context.finalSha, path).kind === "text"
  );
  const files = [...new Set([pathOf(request) ?? [], cited, seen].flat())].sort();
  const code = files.length > 0 ? { files, hash: hashOfFiles(files, context) } : undefined;
  return withChallenge(request, { outcome, reason, of: challengeHash(joinParts(request)), code });
}

/**
 * Carries over the challenge that `earlier`, this request's action in the last plan, had. Once what it was about
 * has changed, a model's closing is held back whatever the outcome was, until a challenger or a person has seen it.
 */
export function withEarlierChallenge(
  live: LiveRequest,
  earlier: Action | undefined,
  context: TriageContext,
): LiveRequest {
  const bare = withChallenge(live, undefined);
  const challenge = earlier && challengeOf(earlier);
  if (!challenge) return bare;
  const { code } = challenge;
  const isSameCode = !code || code.hash === hashOfFiles(code.files, context);
  const request = withJudgesProposal(bare, earlier, context);
  const isSame = challenge.of === challengeHash(joinParts(request));
  if (isSame && (isSameCode || isOver(request))) return withChallenge(request, challenge);
  return closingOf(request) && !isOver(request)
    ? withOutcome(request, { outcome: "unanswered", reason: CHANGED, read: [] }, context)
    : request;
}

/** A judge's proposal is otherwise worked out afresh in each round, and its challenge would be lost with it. */
function withJudgesProposal(request: LiveRequest, { proposal, seen }: Action, context: TriageContext): LiveRequest {
  const isFree = awaitsDecision(request) && !isModel(request.advice.proposal?.by) && !isOver(request);
  if (!isFree || proposal?.by !== "judge" || seen !== request.decision.seen) return request;
  const checked = checkEvidence(proposal.verdict, proposal.evidence ?? [], evidenceContextOf(request, context));
  return checked.holds
    ? withAdvice(request, { proposal: { ...proposal, evidence: proposal.evidence && checked.value } })
    : request;
}

/** A model's verdict that the challenge does not uphold becomes a proposal. */
function withChallenge(request: LiveRequest, challenge: Challenge | undefined): LiveRequest {
  const { verdict, decided_by: by, evidence, reason = "", seen, stale } = request.decision;
  const stands = !challenge || challenge.outcome === "upheld" || !!stale || isOver(request);
  if (stands || verdict === "undecided" || !isModel(by)) {
    return { ...request, decision: { ...request.decision, challenge } };
  }
  return {
    ...withAdvice(request, { proposal: { verdict, by, reason, evidence }, note: undefined }),
    decision: { verdict: "undecided", seen, challenge },
  };
}

/** Whether the thread is resolved or the verdict is published, so that holding the verdict back would prevent nothing. */
function isOver({ item, index, decision, conversation }: LiveRequest): boolean {
  const wasDecided = decision.verdict !== "undecided" && item.entry.actions[index]!.verdict === decision.verdict;
  return !!conversation.thread?.resolved || (wasDecided && isPublic(item, index));
}

function hashOfFiles(files: readonly string[], { facts, finalSha }: TriageContext): string {
  return textHash(JSON.stringify(files.filter(isInRepository).map((path) => facts.file(finalSha, path))));
}
