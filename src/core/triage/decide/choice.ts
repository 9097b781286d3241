// What a person says of an entry, and the evidence that comes with it.
import { trimReply } from "../../model/hash.ts";
import { parsePlace } from "../../model/place.ts";
import { type EvidenceContext, quoteAt } from "../evidence/evidence.ts";
import { type Checked, fails, holds } from "../facts.ts";
import { isTakenOnTrust } from "../policy.ts";
import type { Action, Evidence } from "../schema.ts";
import { isModel, type Verdict } from "../verdicts.ts";

export interface Choice {
  verdict: Verdict | "keep" | "accept";
  reply?: string;
  cite?: readonly string[];
  gone?: readonly string[];
  suggestion?: boolean;
  check?: readonly string[];
  /** Configured checks to run. */
  run_check?: readonly string[];
  /** The evidence of those checks, once they have passed. */
  passed?: readonly Evidence[];
  attest?: string;
  accepted?: string;
  /** Leaves the rest of the group undecided. */
  only?: boolean;
  /** Lets an `accept` of several requests take hints too. */
  hints?: boolean;
}

export function verdictFor(action: Action, { verdict }: Choice): Verdict {
  if (verdict === "keep") return action.verdict;
  return verdict === "accept" ? action.proposal!.verdict : verdict;
}

/** A model's or a report's explanation lasts as long as the verdict and the evidence that it explains. */
export function standingReason(action: Action, choice: Choice): string | undefined {
  if (choice.verdict === "accept" && action.proposal && isModel(action.proposal.by)) {
    return action.proposal.reason || undefined;
  }
  return keepsVerdict(action, choice) && !givesEvidence(choice) ? action.reason : undefined;
}

/** The evidence that a choice takes over when it brings none. */
export function standingEvidence(action: Action, choice: Choice): Evidence[] {
  if (choice.verdict === "accept") {
    const { by, evidence = [] } = action.proposal ?? {};
    // Accepting would turn a model's word into the person's.
    return evidence.filter((piece) => !(isTakenOnTrust(piece) && isModel(by)));
  }
  return keepsVerdict(action, choice) ? action.evidence ?? [] : [];
}

export function keepsVerdict(action: Action, choice: Choice): boolean {
  return choice.verdict === "keep" || choice.verdict === action.verdict;
}

export function givesEvidence({ cite, gone, suggestion, check, passed, attest }: Choice): boolean {
  return !!(cite?.length || gone?.length || suggestion || check?.length || passed?.length || attest !== undefined);
}

export function citedEvidence(
  choice: Choice,
  { facts, finalSha, observation, conversation }: EvidenceContext,
): Checked<Evidence[]> {
  const evidence: Evidence[] = [];
  for (const at of choice.cite?.map(tidyPlace) ?? []) {
    // A fix is compared with the reviewed file next. Asked for now, the two are loaded together.
    if (choice.verdict === "fixed" && observation.reviewed) facts.file(observation.reviewed, parsePlace(at).path);
    const quote = quoteAt(facts, finalSha, parsePlace(at));
    if (!quote.holds) return quote;
    evidence.push({ at, quote: quote.value });
  }
  for (const place of choice.gone?.map(tidyPlace).map(parsePlace) ?? []) {
    if (!observation.reviewed) return fails("this comment names no reviewed commit to compare with");
    const quote = quoteAt(facts, observation.reviewed, place);
    if (!quote.holds) return quote;
    evidence.push({ gone: quote.value, from: place.path });
  }
  if (choice.suggestion) {
    if (!conversation) {
      return fails("this conversation is no longer there, so its suggestion cannot be read; plan again");
    }
    evidence.push({ suggestion: conversation.opening.comment.number });
  }
  for (const check of choice.check ?? []) evidence.push({ check });
  evidence.push(...choice.passed ?? []);
  if (choice.attest !== undefined) {
    if (!choice.attest.trim()) return fails("an attestation has to say what you checked");
    evidence.push({ attest: trimReply(choice.attest) });
  }
  return holds(evidence);
}

export function tidyPlace(place: string): string {
  return place.trim().replace(/^\.\//, "").replace(/(?:#L|:L?)0*(\d+)(?:-L?0*(\d+))?$/, (_, start, end) => {
    return end ? `:${start}-${end}` : `:${start}`;
  });
}
