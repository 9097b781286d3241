// What each effect's result does to the state.
import type { PartlyDecided } from "../../app/decide/each.ts";
import type { PlanInspection } from "../../app/inspect/inspector.ts";
import { requestsOf, type ShownRequest } from "../../app/inspect/requests.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { VERDICTS } from "../../core/triage/verdicts.ts";
import { worded } from "../../lib/phrase.ts";
import { decisionLines } from "../render/summary.ts";
import { counted } from "../render/words.ts";
import { withTypingKept } from "./input.ts";
import { foldsOf } from "./list/rows.ts";
import { needsLook } from "./requests.ts";
import {
  BROWSE,
  currentRequest,
  filtered,
  goTo,
  say,
  type ScreenDecision,
  type ScreenEffect,
  selectedAfter,
  type State,
  toNextLeft,
  undecidedInBatch,
} from "./state.ts";
import { reasonsOf, screenWording } from "./wording.ts";

export function afterSave(
  state: State,
  saved: PartlyDecided<ScreenDecision>,
  { decisions, advance }: Extract<ScreenEffect, { do: "save" }>,
): State {
  const { text, plan, recorded, keys, warnings } = saved;
  const refusals = saved.refusals.flatMap(reasonsOf);
  if (recorded.length === 0) return afterRefusal(state, decisions, refusals);
  const requests = requestsOf(plan);
  const changed = (one: ShownRequest): boolean =>
    requests.find(({ id }) => id === one.id)?.action.verdict !== one.action.verdict;
  const ids = recorded.flatMap((one) =>
    "batch" in one ? undecidedInBatch(state, one.batch).filter(changed).map(({ id }) => id) : [one.id]
  );
  const { verdict: said, reply } = recorded[0]!;
  const verdict = VERDICTS.find((name) => name === said);
  const next: State = {
    ...state,
    text,
    plan,
    requests,
    mode: BROWSE,
    selected: selectedAfter(state, ids),
    touched: [...state.touched, ...ids],
    drafts: without(state.drafts, ids),
    notes: without(state.notes, ids),
    history: text === state.text ? state.history : [...state.history, { text: state.text, at: state.at }],
    last: advance && ids.length === 1 && verdict ? { verdict, reply } : state.last,
  };
  const request = currentRequest(next);
  const summary = ids.length > 1
    ? `Saved ${counted(ids.length, "decision")}`
    : `Saved ${decisionLines(plan, keys).join("; ")}`;
  const remarks = [...refusals.map((line) => `Not saved: ${line}`), ...worded(warnings, screenWording)];
  const shown = advance && !(request && needsLook(request)) ? toNextLeft(next) : next;
  return say(shown, refusals.length > 0 ? "error" : remarks.length > 0 ? "warning" : "done", summary, ...remarks);
}

/** The mode stays, and with it the picked line or the typed text. */
export function afterRefusal(state: State, decisions: readonly ScreenDecision[], reasons: readonly string[]): State {
  const { id, reply } = decisions[0]!;
  const fromEditor = state.mode.kind === "browse" && decisions.length === 1 && reply;
  const drafts = fromEditor ? { ...state.drafts, [id]: reply } : state.drafts;
  return say({ ...state, drafts }, "error", ...reasons.map((reason) => `Not saved: ${reason}`));
}

export function afterUndo(state: State, plan: Plan): State {
  const { text, at } = state.history.at(-1)!;
  const restored = { ...state, text, plan, requests: requestsOf(plan), history: state.history.slice(0, -1) };
  const isHidden = at !== undefined && !filtered(restored).some((request) => request.id === at);
  return say(goTo(isHidden ? { ...restored, filter: {} } : restored, at), "done", "Undone");
}

/** The history goes: each of its texts lacks the other person's edit. */
export function afterReload(state: State, inspection: PlanInspection): State {
  const next = {
    ...withTypingKept(state),
    ...inspection,
    folds: foldsOf(inspection.requests, state.takenOut),
    isSkimming: false,
    edited: [],
    history: [],
    batch: undefined,
    selected: [],
    message: undefined,
    scroll: 0,
  };
  return { ...currentRequest(next) ? next : toNextLeft(next), mode: { kind: "reloaded" } };
}

function without<T>(record: Readonly<Record<string, T>>, keys: readonly string[]): Record<string, T> {
  return Object.fromEntries(Object.entries(record).filter(([key]) => !keys.includes(key)));
}
