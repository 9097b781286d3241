// Other advice is worked out afresh in each round. An agent's cannot be, so it is checked again and carried over.
import { checkEvidence } from "../evidence/evidence.ts";
import { whyCommitIsMissing } from "../evidence/named-commits.ts";
import { type Checked, fails, holds } from "../facts.ts";
import { isTakenOnTrust } from "../policy.ts";
import type { Item } from "../replies/replies.ts";
import {
  awaitsDecision,
  evidenceContextOf,
  type LiveRequest,
  pathOf,
  type TriageContext,
  withAdvice,
} from "../requests.ts";
import type { Action, Proposal } from "../schema.ts";
import { needsEvidence } from "../verdicts.ts";
import { challengeOf } from "./challenge.ts";
import { doubtsAbout, withDoubts } from "./doubts.ts";
import { withModelProposal } from "./judgment.ts";

export function hasAgentAdvice({ proposal, unsettled_by }: Pick<Action, "proposal" | "unsettled_by">): boolean {
  return proposal?.by === "agent" || unsettled_by === "agent";
}

/** Gives each undecided request what an agent said of it in the `earlier` plan, or a note on why that is dropped. */
export function withAgentAdvice(
  requests: readonly LiveRequest[],
  earlier: readonly Item[],
  context: TriageContext,
): LiveRequest[] {
  const entries = new Map(earlier.map(({ entry }) => [entry.key, entry]));
  return requests.map((request) => {
    const before = entries.get(request.item.entry.key)?.actions.find(({ id }) => id === request.asked.id);
    if (!before || !hasAgentAdvice(before) || !awaitsDecision(request)) return request;
    const { proposal, note, seen, unsettled_by } = before;
    const isSame = seen === request.item.observation.seen;
    const noted = isSame && unsettled_by === "agent" ? withAdvice(request, { note, unsettled_by }) : request;
    if (proposal?.by !== "agent") return noted;
    const checked = isSame ? rechecked(proposal, request, context) : fails("the conversation has changed");
    if (!checked.holds) {
      const dropped = `The agent's proposal "${proposal.verdict}" was dropped: ${checked.problem}.`;
      return withAdvice(request, { note: dropped, unsettled_by: "agent" });
    }
    const challenge = challengeOf(before);
    const carried = withModelProposal({ ...request, decision: { ...request.decision, challenge } }, checked.value);
    return unsettled_by ? withAdvice(carried, { note, unsettled_by }) : carried;
  });
}

/** The doubts are found anew, since the plan that holds the proposal may come from anywhere. */
function rechecked(proposal: Proposal, request: LiveRequest, context: TriageContext): Checked<Proposal> {
  const { verdict, reason, reply = "", evidence: cited = [], doubts: earlier = [] } = proposal;
  const { facts, finalSha } = context;
  if (cited.some(isTakenOnTrust)) return fails("only a person can attest");
  if (cited.length === 0 && needsEvidence(verdict)) return fails("it cites nothing");
  const missing = whyCommitIsMissing(`${reason}\n${reply}`, finalSha, facts);
  if (missing) return fails(missing);
  const checked = checkEvidence(verdict, cited, evidenceContextOf(request, context));
  if (!checked.holds) return checked;
  const doubts = [
    ...doubtsAbout({ ...proposal, evidence: checked.value }, request, context),
    ...earlier.filter((doubt) => doubt === "uncertain"),
    ...!needsEvidence(verdict) && hasFileChanged(proposal, request, context) ? ["code-changed" as const] : [],
  ];
  return holds(withDoubts({ ...proposal, evidence: cited.length > 0 ? checked.value : undefined }, doubts));
}

function hasFileChanged({ sha }: Proposal, request: LiveRequest, { facts, finalSha }: TriageContext): boolean {
  const path = pathOf(request);
  if (!sha || sha === finalSha || !path) return false;
  const [then, now] = [facts.file(sha, path), facts.file(finalSha, path)];
  return then.kind !== "text" || now.kind !== "text" || then.text !== now.text;
}
