import type { ShownRequest } from "../../../app/inspect/requests.ts";
import { MEANINGS, type Verdict } from "../../../core/triage/verdicts.ts";
import { summaryLines } from "../../render/summary.ts";
import { replyLine } from "../answers.ts";
import { type Binding, OTHER_KEYS, VERDICT_KEYS } from "../bindings.ts";
import { countLeft } from "../../../core/plan/left.ts";
import { attentionOf, unseenAnswerOf } from "../../../core/plan/attention.ts";
import { answerLines, wholeAnswerLines } from "./skim.ts";
import { rowIndexOf } from "../list/rows.ts";
import { listLines } from "./list.ts";
import { resultLines } from "./results.ts";
import { concernOf, countLeftAmong, needsLook } from "../requests.ts";
import {
  type Confirmation,
  currentRequest,
  currentRow,
  filtered,
  isFiltered,
  isToSkim,
  listedRows,
  type Look,
  type State,
} from "../state.ts";
import type { Size } from "../terminal.ts";
import { pickerLines } from "./code.ts";
import { messageLines, promptLines } from "./footer.ts";
import { flowed, type Line, paint, paragraph, rule, wrapped } from "./line.ts";
import { requestLines, titleLines } from "./request.ts";

const NARROWEST = 20;
const KEY_WIDTH = 7;
const PREVIEW_LINES = 3;
/** With a model's work, the preview also holds its reason and its reply, if the window is high enough. */
const MODEL_PREVIEW_LINES = 7;
const SKIM_PREVIEW_LINES = 14;

interface ScreenLayout {
  header: Line[];
  body: Line[];
  footer: Line[];
  /** How many of the body's lines fit. */
  room: number;
}

/** One string for each row of the window, none wider than it. */
export function render(state: State, size: Size, colour: boolean): string[] {
  const { header, body, footer, room } = layoutOf(state, size);
  const top = Math.min(state.scroll, Math.max(0, body.length - room));
  const shown = Array.from({ length: room }, (_, index) => body[top + index] ?? []);
  const hidden = [[top, "above (k)"], [body.length - top - room, "below (j)"]] as const;
  const more = hidden.flatMap(([count, where]) => count > 0 ? [`${count} ${where}`] : []).join(", ");
  return [...header, ...shown, rule(more, size.columns), ...footer].slice(-size.rows)
    .map((line) => paint(line, size.columns, colour));
}

export function scrollRoom(state: State, size: Size): { page: number; limit: number } {
  const { body, room } = layoutOf(state, size);
  return { page: Math.max(1, room - 1), limit: Math.max(0, body.length - room) };
}

function layoutOf(state: State, { columns, rows }: Size): ScreenLayout {
  const width = Math.max(NARROWEST, columns);
  const request = ["browse", "pick", "results", "input"].includes(state.mode.kind) && currentRequest(state);
  const isList = request && state.view === "list" && !lookOf(state);
  const header = [...statusLines(state, width), ...request && !isList ? titleLines(request, width) : []];
  const footer = [
    ...isList && state.mode.kind === "browse" ? previewLines(state, request, width, rows) : [],
    ...messageLines(state, width).slice(0, rows / 3),
    ...promptLines(state, width),
  ];
  const room = Math.max(1, rows - header.length - footer.length - 1);
  return { header, footer, room, body: bodyOf(state, width, room) };
}

/** The file or the results that are on the screen, also while a question about them is answered. */
function lookOf({ mode }: State): Look | undefined {
  if (mode.kind === "input") return "from" in mode.purpose ? mode.purpose.from : undefined;
  return mode.kind === "pick" || mode.kind === "results" ? mode : undefined;
}

/** What the row at the cursor has no room for. It has a fixed height, so that the list stands still. */
function previewLines(state: State, request: ShownRequest, width: number, rows: number): Line[] {
  if (state.isSkimming) return skimPreview(state, request, width, rows).lines;
  const hasModelWork = [...state.folds.values()].some((fold) => fold?.kind === "skim" || fold?.concern);
  const height = Math.max(PREVIEW_LINES, hasModelWork ? Math.min(MODEL_PREVIEW_LINES, Math.floor(rows / 3)) : 0);
  const members = currentRow(state)?.requests ?? [];
  const lines = members.length > 1
    ? members.slice(0, height).map(({ action }): Line => [[action.claim]])
    : [...titleLines(request, width), ...requestPreview(state, request, width, height - 1)];
  return Array.from({ length: height }, (_, index) => lines[index] ?? []);
}

function skimPreview(
  state: State,
  request: ShownRequest,
  width: number,
  rows: number,
): { lines: Line[]; isWhole: boolean } {
  const height = Math.max(PREVIEW_LINES, Math.min(SKIM_PREVIEW_LINES, (rows >> 1) - 1));
  const all = [...titleLines(request, width), ...wholeAnswerLines(state, request, width)];
  const isWhole = all.length <= height;
  const lines: Line[] = isWhole ? all : [...all.slice(0, height - 1), [["… Enter shows the rest", "dim"]]];
  return { lines: Array.from({ length: height }, (_, index) => lines[index] ?? []), isWhole };
}

/** Notes the words that stand in full below the list to skim, so that accepting all rows need not repeat them. */
export function withSkimmed(state: State, { columns, rows }: Size): State {
  const request = state.isSkimming && state.view === "list" && state.mode.kind === "browse" && currentRequest(state);
  return request && skimPreview(state, request, Math.max(NARROWEST, columns), rows).isWhole
    ? { ...state, skimmed: { ...state.skimmed, [request.id]: replyLine(state, request) } }
    : state;
}

function requestPreview(state: State, request: ShownRequest, width: number, room: number): Line[] {
  const { claim, proposal } = request.action;
  if (concernOf(request) || unseenAnswerOf(request, request.index)) {
    return [[[claim]], ...answerLines(state, request, width, room - 1)];
  }
  return [
    ...paragraph(claim, width).slice(0, proposal ? 1 : room),
    ...proposal ? paragraph(`${proposal.verdict}: ${proposal.reason}`, width, "green") : [],
  ];
}

function statusLines(state: State, width: number): Line[] {
  const { filter: { by, path, words }, showsAll, selected, plan, name } = state;
  const left = countLeftAmong(filtered(state));
  const waiting = filtered(state).filter(needsLook);
  const toAccept = waiting.length - left;
  const toSkim = waiting.filter(({ id }) => isToSkim(state, id)).length;
  const toWeigh = waiting.filter((request) => attentionOf(request, request.index)).length - toSkim;
  const items: (Line | false)[] = [
    [[` ${left} left `, "bold", "reverse"]],
    toAccept > 0 && [[`${toAccept} to accept`]],
    toSkim > 0 && state.view === "list" && [[`${toWeigh} to weigh, ${toSkim} to skim`]],
    selected.length > 0 && [[`${selected.length} selected`, "bold", "yellow"]],
    state.at !== undefined && state.view === "request" && [[positionOf(state)]],
    showsAll && [["(all)"]],
    !!by && [[`@${by}`, "yellow"]],
    !!path && [[`/${path}`, "yellow"]],
    !!words && [[`"${words}"`, "yellow"]],
    isFiltered(state) && [[`${countLeft(plan) - left} outside the filter`, "dim"]],
    width >= 80 && [[name, "dim"]],
  ];
  return flowed(items.filter((item) => item !== false), width);
}

/** The row has the number that the list shows, and that a jump takes. */
function positionOf(state: State): string {
  const rows = listedRows(state);
  const index = rowIndexOf(rows, state.at);
  const members = rows[index]?.requests ?? [];
  const member = members.findIndex(({ id }) => id === state.at) + 1;
  if (member === 0) return "";
  return `row ${index + 1} of ${rows.length}${members.length > 1 ? ` (${member} of ${members.length} in it)` : ""}`;
}

function confirmationLines({ lines, items }: Confirmation, width: number): Line[] {
  const whole = (texts: readonly string[]): Line[] => texts.flatMap((text) => paragraph(text, width));
  const linesOf = (isOptional: boolean): Line[] =>
    items.filter((item) => !!item.isOptional === isOptional)
      .flatMap(({ heading, lines }): Line[] => [...heading ? [[[heading, "bold"]] as Line] : [], ...whole(lines)]);
  const optional = linesOf(true);
  return [
    ...whole(lines),
    ...linesOf(false),
    ...whole(optional.length > 0 ? ["", "With only a hint, which h includes:"] : []),
    ...optional,
  ];
}

function bodyOf(state: State, width: number, room: number): Line[] {
  const { mode, name } = state;
  if (mode.kind === "help") return helpLines(width);
  if (mode.kind === "confirm") return confirmationLines(mode, width);
  if (mode.kind === "reloaded") {
    return [
      ...paragraph(`\n${name} changed on disk, and has been read again.\n`, width, "bold", "yellow"),
      ...paragraph(
        "That edit stands. A decision that you gave since was not saved; its typed text is kept. Undo starts afresh.",
        width,
      ),
    ];
  }
  const request = currentRequest(state);
  if (!request) return closingLines(state, width);
  const look = lookOf(state);
  if (!look) return state.view === "list" ? listLines(state, width, room) : requestLines(state, request, width, room);
  const reminder = paragraph(request.action.claim, width).slice(0, Math.min(2, room / 4));
  return [...reminder, ...lookLines(state, look, width, room - reminder.length)];
}

function lookLines({ highlight }: State, look: Look, width: number, room: number): Line[] {
  if (look.kind === "results") return resultLines(look, width, room, highlight);
  return look.code
    ? pickerLines(look, look.code, width, room, highlight)
    : paragraph("\nThis request names no file.", width, "dim");
}

function closingLines(state: State, width: number): Line[] {
  const headline = closingHeadline(state);
  return [...paragraph(`\n${headline}\n`, width, "bold"), ...paragraph(summaryLines(state.plan).join("\n"), width)];
}

function closingHeadline(state: State): string {
  if (filtered(state).some(needsLook)) return "This is the end of the list. n goes round to what you skipped.";
  return isFiltered(state) ? "Nothing is left in this filter. Esc clears it." : "Nothing is left to decide.";
}

function helpLines(width: number): Line[] {
  const verdicts = Object.entries(VERDICT_KEYS).map(([verdict, key]): Binding => [
    key,
    `${verdict}: ${MEANINGS[verdict as Verdict]}`,
  ]);
  return Object.entries({ Verdicts: verdicts, ...OTHER_KEYS }).flatMap(([title, bindings]) => [
    rule(title, width),
    ...bindings.flatMap(([keys, meaning]) =>
      wrapped(meaning, width - KEY_WIDTH).map((line, index): Line => [
        [(index === 0 ? keys : "").padEnd(KEY_WIDTH), "bold", "cyan"],
        [line],
      ])
    ),
  ]);
}
