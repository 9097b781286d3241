import { trimReply } from "../../core/model/hash.ts";
import { parsePlace, type Place } from "../../core/model/place.ts";
import { attentionOf, type Concern, unseenAnswerOf } from "../../core/plan/attention.ts";
import { awaitsFix, isLeft } from "../../core/plan/left.ts";
import type { ShownRequest } from "../../app/inspect/requests.ts";
import { isNamed } from "../../core/model/actors.ts";
import type { Choice } from "../../core/triage/decide/choice.ts";
import { selectByFilter } from "../../core/triage/decide/selection.ts";
import { withSlashes } from "../../lib/files.ts";
import { isTyped, openerOf } from "../../core/triage/replies/replies.ts";
import { isModel, isSpoken, type Verdict } from "../../core/triage/verdicts.ts";
import { conversationOf, type PlanInspection } from "../../app/inspect/inspector.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { hasSeveralPoints } from "../../core/triage/advice/points.ts";
import { wantedState } from "../../core/triage/policy.ts";
import { FOUND_WORDS, VERDICT_WORDS } from "./bindings.ts";

export interface ScreenFilter {
  by?: string;
  path?: string;
  /** Words that the request's row must all hold, in any letter case. */
  words?: string;
}

interface ShownProposal {
  label: string;
  choice: Choice;
  isHint?: boolean;
}

/** What one key accepts. */
export function proposalOf(request: ShownRequest): ShownProposal | undefined {
  const { action, entry, observation } = request;
  const { verdict, stale, decided_by: decider = "person" } = action;
  const { proposal } = action;
  if (proposal && (verdict === "undecided" || stale)) {
    const source = proposal.hint && !isModel(proposal.by) ? "hint" : `by ${proposal.by}`;
    const label = `accept ${proposal.verdict} (${concernOf(request) === "disputed" ? "disputed" : source})`;
    return { label, choice: { verdict: "accept" }, isHint: proposal.hint };
  }
  if (verdict === "undecided") return undefined;
  if (stale) return { label: `keep ${verdict}`, choice: { verdict: "keep" } };
  const isOver = !!observation.published || entry.state === "resolved";
  const isUnseen = isModel(decider)
    ? !!unseenAnswerOf(request, request.index)
    : decider !== "person" && isSpoken(verdict) && !isOver;
  return isUnseen ? { label: `accept ${verdict} (by ${decider})`, choice: { verdict: "keep" } } : undefined;
}

export function concernOf(request: ShownRequest): Concern | undefined {
  const attention = attentionOf(request, request.index);
  return attention?.needs === "weighing" ? attention.concern : undefined;
}

/** Whether a model proposed a verdict for the request, or failed to settle it. It then takes none from its group. */
export function hasOwnAnswer({ action }: ShownRequest): boolean {
  return isModel(action.proposal?.by) || !!action.unsettled_by;
}

/** What the person has typed as the answer to this request. */
export function typedReplyOf(request: ShownRequest): string {
  const { entry, action } = request;
  return trimReply((entry.actions.length === 1 && isTyped(request) ? entry.reply : action.reply) ?? "");
}

/** Besides what is left to decide, the screen stops at the verdicts that a person has not accepted. */
export function needsLook(request: ShownRequest): boolean {
  return isLeft(request.entry, request.action) || !!proposalOf(request);
}

export function countLeftAmong(requests: readonly ShownRequest[]): number {
  return requests.filter(({ entry, action }) => isLeft(entry, action)).length;
}

export function passes(request: ShownRequest, { by, path, words }: ScreenFilter): boolean {
  const { entry, action, observation } = request;
  const row = words &&
    `${request.id} ${describe(request)} ${action.rule ?? ""} ${action.verdict} ${statusOf(request)}`.toLowerCase();
  if (row && !words.toLowerCase().split(/\s+/).every((word) => row.includes(word))) return false;
  if (by && !isNamed(openerOf(request), [by])) return false;
  if (!path) return true;
  // The filter of `decide` sees undecided actions only, so it is shown this one as such.
  const asked = { ...entry, at: action.at ?? entry.at, actions: [{ ...action, verdict: "undecided" as const }] };
  return selectByFilter([{ entry: asked, observation }], { path: [withSlashes(path)] }, "undecided").length > 0;
}

/** The word that the list shows for a request. */
export function statusOf(request: ShownRequest): string {
  const { verdict, stale, proposal, decided_by: decider = "person" } = request.action;
  if (stale) return "stale";
  if (verdict === "undecided") return proposal ? `${FOUND_WORDS[proposal.verdict]}?` : "";
  return needsLook(request) ? "accept" : (decider === "person" ? VERDICT_WORDS : FOUND_WORDS)[verdict];
}

export function describe({ entry, action }: ShownRequest): string {
  const severity = action.level ?? action.severity;
  return `${action.at ?? entry.at ?? entry.kind} (${entry.by}${severity ? `, ${severity}` : ""}) ${action.claim}`;
}

/** Where the request's lines are at the final commit, as far as that is known. */
export function placeNow({ action, entry }: ShownRequest): Place | undefined {
  const at = action.at ?? entry.at;
  return at === undefined ? undefined : parsePlace(at);
}

/** The verdict that accepting would record. */
export function proposedVerdict(request: ShownRequest): Verdict | undefined {
  const proposal = proposalOf(request);
  return proposal && (proposal.choice.verdict === "accept" ? request.action.proposal : request.action)?.verdict;
}

/** A `confirmed` that no person has looked at is still to be reviewed, so it is not listed as work to do. */
export function waitsForFix(request: ShownRequest): boolean {
  return awaitsFix(request.entry, request.action) && !needsLook(request);
}

/** A point of a review's body, or a comment, stands in no thread that could be closed. */
export function isInThread({ entry }: ShownRequest): boolean {
  return entry.kind === "thread" || entry.kind === "finding";
}

/** Whether declining with an attestation would resolve the request's thread. */
export function closesIfDeclined({ entry, observation, index, action }: ShownRequest, plan: Plan): boolean {
  const actions = entry.actions.with(index, {
    ...action,
    verdict: "declined",
    decided_by: "person",
    evidence: [{ attest: "Checked." }],
    accepted: undefined,
  });
  return wantedState({ ...entry, actions }, !!observation.bot, plan.policy.resolve) === "resolved";
}

/** The reviewer's words for this request alone, if the forge was read and they can be told from the rest. */
export function ownTextOf(inspection: PlanInspection, request: ShownRequest): string | undefined {
  const comment = conversationOf(inspection, request)?.opening.comment;
  return comment?.requests?.find(({ id }) => id === request.action.id)?.text ??
    (request.entry.actions.length === 1 ? comment?.body : undefined);
}

/** What to read before saying that one change settles the request. */
export function cautionFor(inspection: PlanInspection, request: ShownRequest, verdict?: Verdict): string | undefined {
  const settles = verdict === "fixed" || verdict === "superseded";
  return settles && hasSeveralPoints(ownTextOf(inspection, request) ?? request.action.claim)
    ? "This remark has several points, and one change may answer only some."
    : undefined;
}
