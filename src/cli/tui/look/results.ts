import type { FoundLines } from "../../../app/inspect/repository.ts";
import { openInput } from "../input.ts";
import { BROWSE, type Look, type Results, say, type ScreenUpdate, type State } from "../state.ts";
import { found, MOVES } from "./moves.ts";

export function withResults(state: State, title: string, result: FoundLines, from?: Look, sought?: string): State {
  if (result.lines.length === 0) {
    return say({ ...state, mode: from ?? BROWSE }, "warning", `Found no ${title}. ${result.omitted ?? ""}`);
  }
  const cursor = Math.max(0, result.lines.findIndex(({ changed }) => changed));
  return { ...state, mode: { ...result, kind: "results", title, cursor, sought, verdict: from?.verdict, back: from } };
}

/** The keys that mean the same in a file and in results. */
export function onLookKey(state: State, from: Look, key: string): ScreenUpdate | undefined {
  switch (key) {
    case "escape":
      return { state: { ...state, mode: from.back ?? BROWSE } };
    case "q":
      return { state: { ...state, mode: BROWSE } };
    case "/":
      return { state: openInput(state, { for: "find", from }) };
    case "N":
      return { state: found(state, from, from.sought) };
    case "S":
      return { state: openInput(state, { for: "search", from }) };
    case "C":
      return { state, effect: { do: "show-changes", from } };
    case "o":
      return { state, effect: { do: "list-files", from } };
    default:
      return undefined;
  }
}

export function onResultsKey(state: State, results: Results, key: string): ScreenUpdate {
  const { lines, cursor } = results;
  const to = (next: number): ScreenUpdate => ({
    state: { ...state, mode: { ...results, cursor: Math.max(0, Math.min(lines.length - 1, next)) } },
  });
  if (Object.hasOwn(MOVES, key)) return to(cursor + MOVES[key]!);
  if (key === "n" || key === "p") {
    const starts = lines.flatMap(({ path }, index) => path === lines[index - 1]?.path ? [] : [index]);
    return to((key === "n" ? starts.find((at) => at > cursor) : starts.findLast((at) => at < cursor)) ?? cursor);
  }
  const { path, side, line } = lines[cursor]!;
  if (key === "enter") return { state, effect: { do: "open-file", from: results, path, at: { side, line } } };
  return onLookKey(state, results, key) ?? { state };
}
