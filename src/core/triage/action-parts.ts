// The plan file keeps a request, its decision and its advice in one flat record, the action. They are taken apart and
// joined here, so that code which advises cannot change a decision by accident.
import type { Item } from "./replies/replies.ts";
import type { Action } from "./schema.ts";

/** A verdict and what supports it. It is kept from round to round. Its `note` says where the verdict came from. */
export type RecordedDecision = Omit<Action, keyof ActionParts["asked"] | Exclude<keyof Advice, "note">>;

/** What threadplan derives to help decide. Its `note` says why the request is still undecided. */
export type Advice = Pick<
  Action,
  "at" | "was" | "anchor" | "severity" | "note" | "proposal" | "group" | "contradicts" | "unsettled_by"
>;

export interface ActionParts {
  /** The request itself, and a person's own words about it. Both outlast any decision. */
  asked: Pick<Action, "claim" | "id" | "level" | "rule" | "batch" | "overwritten" | "shelved" | "reply" | "set_aside">;
  decision: RecordedDecision;
  advice: Advice;
}

/** Nobody has decided it, and no person has said to leave it undecided. */
export function isBlank({ verdict, decided_by }: RecordedDecision): boolean {
  return verdict === "undecided" && !decided_by;
}

export function partsOf(action: Action): ActionParts {
  const { claim, id, level, rule, batch, overwritten, shelved, reply, set_aside, ...rest } = action;
  const { at, was, anchor, severity, proposal, group, contradicts, unsettled_by, note, ...decision } = rest;
  return {
    asked: {
      claim,
      id,
      ...level && { level },
      ...rule && { rule },
      ...batch && { batch },
      ...overwritten && { overwritten },
      ...shelved && { shelved },
      ...reply !== undefined && { reply },
      ...set_aside && { set_aside },
    },
    decision: { ...decision, note: isBlank(decision) ? undefined : note },
    advice: {
      at,
      was,
      anchor,
      severity,
      proposal,
      group,
      contradicts,
      ...unsettled_by && { unsettled_by },
      note: isBlank(decision) ? note : undefined,
    },
  };
}

/** The item with these as its actions. Advice that has served its purpose is left out, to keep the plan short. */
export function withParts({ entry, observation }: Item, parts: readonly ActionParts[]): Item {
  const anchor = parts.some(({ decision }) => needsWork(decision)) ? entry.anchor : undefined;
  return { entry: { ...entry, actions: parts.map(joinParts), anchor }, observation };
}

export function joinParts({ asked, decision, advice }: ActionParts): Action {
  const note = isBlank(decision) ? advice.note : decision.note;
  return { ...asked, ...stillUseful(advice, decision), ...decision, note };
}

/** A `confirmed` request keeps the advice that fixing goes by. */
function stillUseful(advice: Advice, decision: RecordedDecision): Advice {
  if (decision.verdict === "undecided") return advice;
  const { at, was, anchor, group, contradicts } = advice;
  const offered = decision.stale_code === "code" && { proposal: advice.proposal };
  if (decision.verdict === "confirmed") return { at, was, anchor, group, contradicts, ...offered };
  return decision.stale ? { at, was, anchor, group, ...offered } : { at, was };
}

function needsWork({ verdict, stale }: RecordedDecision): boolean {
  return verdict === "undecided" || verdict === "confirmed" || !!stale;
}
