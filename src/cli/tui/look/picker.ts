import type { Code, CodeRow, Side } from "../../../app/inspect/code.ts";
import { anchorOf, type ShownRequest } from "../../../app/inspect/requests.ts";
import { formatPlace, parsePlace } from "../../../core/model/place.ts";
import type { LineRange } from "../../../core/model/review.ts";
import { isSpoken, type Verdict, VERDICTS } from "../../../core/triage/verdicts.ts";
import type { Choice } from "../../../core/triage/decide/choice.ts";
import { codeFirst } from "../../../core/triage/evidence/code-first.ts";
import { VERDICT_KEYS } from "../bindings.ts";
import { decideCurrent } from "../groups.ts";
import { decideWithReason, openInput } from "../input.ts";
import { currentRequest, type Picker, say, type ScreenUpdate, type State } from "../state.ts";
import { hasText, nearestRow, rowsAt } from "./code.ts";
import { MOVES } from "./moves.ts";
import { onLookKey } from "./results.ts";

const EXTENSIONS: Readonly<Record<string, number>> = { "J": 1, "shift-down": 1, "K": -1, "shift-up": -1 };

const MOST_STARTS = 12;
/** Code that is further from a changed comment belongs to another change. */
const NEARBY_LINES = 6;

/** Pickers that start on the lines most likely to be the evidence, the likeliest first. There is at least one. */
export function likelyStarts(verdict: Verdict | undefined, request: ShownRequest, code: Code | undefined): Picker[] {
  const blank: Picker = { kind: "pick", verdict, code, side: "now", line: 1 };
  if (!code) return [blank];
  const anchor = anchorOf(request);
  const { start, end } = rowsAt(code, anchor?.path === code.path ? anchor.lines : undefined);
  const distance = (index: number): number => index < start ? start - index + 0.5 : Math.max(0, index - end);
  const rows = code.rows.map((row, index) => ({ row, far: distance(index) })).sort((a, b) => a.far - b.far)
    .map(({ row }) => row);
  const on = (side: Side, row: CodeRow): Picker[] =>
    hasText(code, row, side) ? [{ ...blank, side, line: row[side]! }] : [];
  const { proposal } = request.action;
  const proposed = (proposal && proposal.verdict === verdict ? proposal.evidence ?? [] : []).flatMap(
    (piece): Picker[] => {
      const { path, lines } = parsePlace("at" in piece ? piece.at : "");
      if (path !== code.path || !lines || lines.end > code.now.lines.length) return [];
      return [{ ...blank, line: lines.end, mark: lines.start < lines.end ? lines.start : undefined }];
    },
  );
  const removed = code.rows.slice(start, end + 1).flatMap((row) => row.changed ? on("old", row) : []);
  const standing = rows.flatMap((row) => on("now", row));
  const changes = rows.filter((row) => row.changed).flatMap((row) =>
    hasText(code, row, "now") ? on("now", row) : on("old", row)
  );
  const likely = verdict === "superseded"
    ? [...withCodeFirst(removed, code).slice(0, MOST_STARTS / 2), ...changes]
    : verdict === "fixed"
    ? withCodeFirst(changes, code)
    : standing;
  // Removed lines often stand elsewhere too, and are then no evidence. The nearest added line is the last resort.
  const added = changes.find(({ side }) => side === "now") ?? [];
  return [...proposed, ...likely].slice(0, MOST_STARTS).concat(added, standing[0] ?? removed[0] ?? blank);
}

function withCodeFirst(starts: readonly Picker[], code: Code): Picker[] {
  const near = starts.filter(({ line }) => Math.abs(line - starts[0]!.line) <= NEARBY_LINES)
    .map((start) => ({ start, line: code[start.side].lines[start.line - 1]! }));
  return [...new Set([...codeFirst(near).map(({ start }) => start), ...starts])];
}

/** The choice that cites the picked lines. */
export function citing(picker: Picker, verdict: Verdict): Choice | undefined {
  const { code, side } = picker;
  if (!code?.[side].lines.length) return undefined;
  const places = [formatPlace({ path: code.path, lines: pickedLines(picker) })];
  return side === "now" ? { verdict, cite: places } : { verdict, gone: places };
}

export function pickedLines({ line, mark = line }: Picker): LineRange {
  return { start: Math.min(line, mark), end: Math.max(line, mark) };
}

export function onPickerKey(state: State, picker: Picker, key: string): ScreenUpdate {
  const { verdict, code, side, line, mark } = picker;
  const become = (change: Partial<Picker>): ScreenUpdate => ({ state: { ...state, mode: { ...picker, ...change } } });
  const common = onLookKey(state, picker, key);
  if (common) return common;
  if (verdict && key === "s") return decideCurrent(state, { verdict, suggestion: true });
  if (verdict && key === "a") {
    return { state: openInput(state, { for: "attest", from: picker }, state.notes[currentRequest(state)!.id]) };
  }
  if (code && ["tab", "left", "right"].includes(key)) {
    return become(onSide(picker, code, key === "left" || (key === "tab" && side === "now") ? "old" : "now"));
  }
  const count = code?.[side].lines.length ?? 0;
  if (!code || count === 0) {
    return {
      state: say(state, "warning", `There is no line here: ${verdict ? "attest with a, or " : ""}open a file with o.`),
    };
  }
  const moved = (by: number): number => Math.max(1, Math.min(count, line + by));
  if (Object.hasOwn(MOVES, key)) return become({ line: moved(MOVES[key]!) });
  if (Object.hasOwn(EXTENSIONS, key)) return become({ line: moved(EXTENSIONS[key]!), mark: mark ?? line });
  if (key === "v") return become({ mark: mark === undefined ? line : undefined });
  if (key === "n" || key === "p") return become({ line: nextChange(picker, code, key === "n") ?? line });
  if (key === ":") return { state: openInput(state, { for: "line", from: picker }) };
  const given = verdict
    ? key === "enter" && verdict
    : VERDICTS.find((name) => isSpoken(name) && VERDICT_KEYS[name] === key);
  if (!given) return { state };
  // Otherwise the refusal would come only after a reply was typed.
  const refusal = state.refusals[verdict ? "Enter" : key];
  return refusal
    ? { state: say(state, "error", `Not saved: ${refusal}`) }
    : decideWithReason(state, citing(picker, given)!);
}

function onSide({ side, line }: Picker, code: Code, wanted: Side): Partial<Picker> {
  const index = Math.max(0, code.rows.findIndex((row) => row[side] === line));
  const row = nearestRow(code, index, (row) => row[wanted] !== undefined);
  return row ? { side: wanted, line: row[wanted], mark: undefined } : {};
}

function nextChange({ side, line }: Picker, { rows }: Code, forwards: boolean): number | undefined {
  const changed = new Set(rows.flatMap((row) => row.changed ? row[side] ?? [] : []));
  const starts = [...changed].filter((number) => !changed.has(number - 1));
  return forwards ? starts.find((start) => start > line) : starts.findLast((start) => start < line);
}
