// Chooses a plan's requests by filter or by id, and gives each a short row.
import { isNamed } from "../../core/model/actors.ts";
import { parsePlace } from "../../core/model/place.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { itemsOf } from "../../core/plan/steps.ts";
import { whyAgentMayNot } from "../../core/triage/decide/agent-decisions.ts";
import { isUnder, selectById } from "../../core/triage/decide/selection.ts";
import { isOwnText, openerOf } from "../../core/triage/replies/replies.ts";
import { actionId } from "../../core/triage/requests.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import { withSlashes } from "../../lib/files.ts";
import { phrase, useCase } from "../../lib/phrase.ts";
import { requestsOf, type ShownRequest } from "../inspect/requests.ts";
import type { Remark, RemarkFilter, RemarkList, RemarkState, Totals } from "./schema.ts";

const PAGE_ROWS = 50;
const CLAIM_LENGTH = 70;

/** What reviewers asked for. Our own findings and summaries are not there to be judged. */
export function remarksOf(plan: Plan): ShownRequest[] {
  return requestsOf(plan).filter(({ entry }) => !isOwnText(entry.kind))
    .map((one) => ({ ...one, id: actionId(one.entry.key, one.index, one.entry.actions.length) }));
}

/** An id is read as in a decision, so an entry's key names all of its requests. */
export function remarksNamed(plan: Plan, id: string): ShownRequest[] {
  const selected = selectById(itemsOf(plan), id);
  return remarksOf(plan).filter(({ entry, index }) => entry.key === selected?.key && selected.actions.includes(index));
}

export function noSuchRemark(ids: readonly string[]): ThreadplanError {
  return new ThreadplanError("not-found", {
    problem: `The plan has no request ${ids.map((id) => JSON.stringify(id)).join(" or ")}`,
    next: phrase`take an id from ${useCase("remarks")}`,
  });
}

export function totalsOf(plan: Plan): Totals {
  const totals = { undecided: 0, stale: 0, proposed: 0, unsettled: 0, decided: 0 };
  for (const request of remarksOf(plan)) totals[stateOf(request)]++;
  return totals;
}

export function matches(request: ShownRequest, { state = "left", by, path, severity }: RemarkFilter): boolean {
  const at = request.action.at ?? request.entry.at;
  return (state === "all" || (state === "left" ? awaitsAgent(request) : state === stateOf(request))) &&
    (by === undefined || isNamed(openerOf(request), [by])) &&
    (path === undefined || (at !== undefined && isUnder(parsePlace(at).path, withSlashes(path)))) &&
    (severity === undefined || request.action.level === severity);
}

/** The cursor is the last row's id, and not a count, because a proposal takes its request out of the filter. */
export function pageOf(plan: Plan, filter: RemarkFilter, mask: (text: string) => string): RemarkList {
  const all = remarksOf(plan);
  const last = all.findIndex(({ id }) => id === filter.cursor);
  if (filter.cursor !== undefined && last === -1) {
    throw new ThreadplanError("usage", {
      problem: `The cursor ${JSON.stringify(filter.cursor)} is not from this plan`,
      next: "start again without a cursor",
    });
  }
  const following = all.slice(last + 1).filter((one) => matches(one, filter));
  const page = following.slice(0, PAGE_ROWS);
  return {
    totals: totalsOf(plan),
    matching: all.filter((one) => matches(one, filter)).length,
    remarks: page.map((request) => {
      const claim = [...mask(request.action.claim).replace(/\s+/g, " ")];
      return {
        ...standingOf(request),
        by: request.entry.by,
        severity: request.action.level,
        untrusted_claim: claim.slice(0, CLAIM_LENGTH).join("") + (claim.length > CLAIM_LENGTH ? "..." : ""),
      };
    }),
    cursor: following.length > page.length ? page.at(-1)!.id : undefined,
  };
}

export function standingOf(request: ShownRequest): Pick<Remark, "id" | "at" | "state" | "verdict"> {
  const { id, action, entry } = request;
  const state = stateOf(request);
  const proposed = state !== "unsettled" && action.proposal?.by === "agent" ? action.proposal.verdict : undefined;
  const verdict = action.verdict === "undecided" ? proposed : action.verdict;
  return { id, at: action.at ?? entry.at, ...state !== "undecided" && { state, verdict } };
}

function awaitsAgent(request: ShownRequest): boolean {
  return ["undecided", "stale"].includes(stateOf(request)) && !whyAgentMayNot(request, request.index, false);
}

/** A rule's proposal is a guess from changed lines. It is not shown, so that the agent's verdict is a second opinion. */
function stateOf({ action }: ShownRequest): RemarkState {
  if (action.verdict !== "undecided" && !action.stale) return "decided";
  if (action.unsettled_by === "agent") return "unsettled";
  if (action.proposal?.by === "agent") return action.proposal.doubts?.includes("code-changed") ? "stale" : "proposed";
  return action.stale ? "stale" : "undecided";
}
