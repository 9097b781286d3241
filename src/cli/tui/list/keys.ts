// The keys that move through the list, unfold its rows and select them.
import { currentRow, goTo, listedRows, say, type State } from "../state.ts";
import { isOnSkimRow } from "./skim.ts";
import { needsLook } from "../requests.ts";
import { type Row, rowIndexOf } from "./rows.ts";

/** Undefined for a key that means the same in the list as on a request. */
export function onRowKey(state: State, key: string, page: number): State | undefined {
  const rows = listedRows(state);
  const index = rowIndexOf(rows, state.at);
  const row = rows[index];
  if (!row) return undefined;
  const to = (next: number): State => onRow(state, rows[Math.max(0, Math.min(rows.length - 1, next))]!);
  if (["j", "down", "n", "right"].includes(key)) return to(index + 1);
  if (["k", "up", "p", "left"].includes(key)) return to(index - 1);
  if (isOnSkimRow(state) && ["enter", "tab", "z", "y"].includes(key)) return { ...state, isSkimming: true };
  const leavesSkimming = key === "z" || (key === "escape" && state.selected.length === 0);
  if (state.isSkimming && leavesSkimming) return { ...state, isSkimming: false };
  switch (key) {
    case " ":
    case "page-down":
      return to(index + page);
    case "page-up":
      return to(index - page);
    case "home":
      return to(0);
    case "end":
      return to(rows.length);
    case "enter":
    case "tab":
      return { ...state, view: "request", scroll: 0 };
    case "z":
      return withFoldToggled(state);
    case "+":
      return { ...to(index + 1), selected: toggled(state.selected, idsIn(row)) };
    case "*":
      return {
        ...state,
        selected: toggled(
          state.selected,
          rows.flatMap(({ requests }) => requests.filter(needsLook)).map(({ id }) => id),
        ),
      };
    default:
      return undefined;
  }
}

export function jumpToRow(state: State, typed: string): State {
  const rows = listedRows(state);
  const row = rows[Number(typed) - 1];
  return row ? onRow(state, row) : say(state, "warning", `Type a number from 1 to ${rows.length}.`);
}

function onRow(state: State, { requests }: Row): State {
  return goTo(state, (requests.find(needsLook) ?? requests[0]).id);
}

function withFoldToggled(state: State): State {
  const fold = currentRow(state)?.fold;
  return fold && fold.kind !== "skim" ? { ...state, openFolds: toggled(state.openFolds, [fold.id]) } : state;
}

/** A folded row stands for its members that are still to be looked at, so that no earlier decision is replaced unseen. */
function idsIn({ requests }: Row): string[] {
  return (requests.length > 1 ? requests.filter(needsLook) : requests).map(({ id }) => id);
}

export function toggled(all: readonly string[], some: readonly string[]): string[] {
  return some.every((id) => all.includes(id))
    ? all.filter((id) => !some.includes(id))
    : [...new Set([...all, ...some])];
}
