// The list of a model's answers that need no look of their own. It is one row of the main list until it is opened.
import type { ShownRequest } from "../../../app/inspect/requests.ts";
import { needsLook } from "../requests.ts";
import { currentRequest, currentRow, goTo, isToSkim, listed, say, type State } from "../state.ts";
import { skimFoldOf } from "./rows.ts";

/** Whether the cursor is on the row of the main list that stands for all that can be skimmed. */
export function isOnSkimRow(state: State): boolean {
  if (state.view !== "list" || state.isSkimming || state.selected.length > 0) return false;
  const row = currentRow(state);
  return row?.fold?.kind === "skim" && row.requests.length > 1;
}

/** Takes the request at the cursor out of the list to skim, or puts it back. */
export function withTakenOut(state: State): State {
  const request = currentRequest(state)!;
  const { id } = request;
  if (state.takenOut.includes(id) && skimFoldOf(request)) {
    const folds = new Map(state.folds).set(id, skimFoldOf(request));
    const takenOut = state.takenOut.filter((other) => other !== id);
    return say({ ...state, folds, takenOut }, "done", "It is back in the list to skim.");
  }
  if (!isToSkim(state, id) || !needsLook(request) || isOnSkimRow(state)) {
    return say(state, "warning", "X takes one answer out of the list to skim, and this is none.");
  }
  const next = { ...state, folds: new Map(state.folds).set(id, undefined), takenOut: [...state.takenOut, id] };
  const shown = state.isSkimming ? goTo({ ...next, view: "list" }, neighbourOf(request, state)?.id ?? id) : next;
  return say(shown, "done", "Taken out. It waits on a row of its own in the main list.");
}

function neighbourOf({ id }: ShownRequest, state: State): ShownRequest | undefined {
  const members = listed(state);
  const index = members.findIndex((member) => member.id === id);
  return members[index + 1] ?? members[index - 1];
}
