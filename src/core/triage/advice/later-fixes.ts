import { withAnchor } from "../anchors/anchors.ts";
import { changeSince } from "../evidence/citations.ts";
import { checkEvidence } from "../evidence/evidence.ts";
import { placeAt } from "../ledger/moved-code.ts";
import { evidenceContextOf, type LiveRequest, type TriageContext, withAdvice } from "../requests.ts";
import type { Proposal } from "../schema.ts";
import { withProposal } from "./proposals.ts";
import { whyChangeIsStray } from "./stray-change.ts";

/** Proposes `fixed` for a request whose lines changed after it was decided, if that very change can be cited. */
export function withLaterFix(request: LiveRequest, all: readonly LiveRequest[], context: TriageContext): LiveRequest {
  const { stale_code, given, verdict } = request.decision;
  if (stale_code !== "code" || !given) return request;
  const proposal = usualProposal(request, given.sha, all, context) ?? hintAt(request, given.sha, context);
  if (!proposal) return request;
  // Whoever promised a fix and then changed these lines is asked, whatever words the change has.
  const mayBeStray = proposal.hint && verdict !== "confirmed" &&
    !proposal.evidence?.some((piece) => "suggestion" in piece);
  const place = mayBeStray && placeAt(given.sha, request.asked, evidenceContextOf(request, context));
  const stray = place && whyChangeIsStray(proposal.evidence ?? [], { sha: given.sha, place }, request, context);
  return stray ? request : withAdvice(request, { proposal });
}

/** What an undecided request would be offered, if that cites a change made after `sha`. */
function usualProposal(
  request: LiveRequest,
  sha: string,
  all: readonly LiveRequest[],
  context: TriageContext,
): Proposal | undefined {
  const { item: { entry, observation }, decision: { seen } } = request;
  // A general comment names no reviewed commit, so its lines are taken to be those that were decided on.
  const item = { entry, observation: { ...observation, reviewed: observation.reviewed ?? sha } };
  const blank = withAnchor({ ...request, item, decision: { verdict: "undecided", seen } }, context);
  const { proposal } = withProposal(blank, all, context).advice;
  if (!proposal?.evidence || !["fixed", "superseded"].includes(proposal.verdict)) return undefined;

  const subject = evidenceContextOf(request, context);
  const sinceDecided = { ...subject, observation: { ...subject.observation, reviewed: sha } };
  // A suggestion's lines are numbered in the reviewed commit, so it cannot be checked against another.
  const cited = proposal.evidence.filter((piece) => !("suggestion" in piece));
  const isShown = checkEvidence("fixed", proposal.evidence, subject).holds &&
    checkEvidence("fixed", cited, sinceDecided).holds;
  return isShown ? { ...proposal, verdict: "fixed" } : undefined;
}

/** The doubts that silence a usual proposal do not count here, since the person has to look at this change anyway. */
function hintAt(request: LiveRequest, sha: string, context: TriageContext): Proposal | undefined {
  const place = placeAt(sha, request.asked, evidenceContextOf(request, context));
  const change = place && changeSince(sha, place, request, context);
  const reason = "This changed after the verdict was made; nobody says that it fixes the remark.";
  return change && { ...change, by: "rule", reason, hint: true };
}
