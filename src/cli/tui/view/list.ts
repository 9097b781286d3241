import type { ShownRequest } from "../../../app/inspect/requests.ts";
import { parsePlace } from "../../../core/model/place.ts";
import type { Level } from "../../../core/model/requests/severity.ts";
import { type Row, rowIndexOf } from "../list/rows.ts";
import { concernOf, countLeftAmong, isInThread, needsLook, statusOf, waitsForFix } from "../requests.ts";
import { listedRows, type State } from "../state.ts";
import { counted } from "../../render/words.ts";
import { CONCERN_TAGS } from "../answers.ts";
import { SKIM_LEGEND, skimCells } from "./skim.ts";
import { fitted, type Line, type Style } from "./line.ts";

const LEVEL_STYLES: Readonly<Record<Level, readonly Style[]>> = {
  critical: ["red", "bold"],
  high: ["red"],
  medium: ["yellow"],
  low: [],
  nit: ["dim"],
};
const WIDTHS = { level: 8, author: 10, status: 9, file: 26 };
const AUTHOR_FROM = 60;
const FILE_FROM = 110;

/** The reviewer's severity on the common scale, or else in the reviewer's own word. */
export function severityLabel({ action }: ShownRequest, width?: number): Line {
  const word = action.level ?? action.severity ?? "";
  return [[width ? fitted(word, width) : word, ...action.level ? LEVEL_STYLES[action.level] : []]];
}

/** The page of rows that holds the cursor. */
export function listLines(state: State, width: number, room: number): Line[] {
  return state.isSkimming ? [SKIM_LEGEND, ...rowLines(state, width, room - 1)] : rowLines(state, width, room);
}

function rowLines(state: State, width: number, room: number): Line[] {
  const rows = listedRows(state);
  const cursor = rowIndexOf(rows, state.at);
  const top = Math.max(0, Math.min(cursor - (room >> 1), rows.length - room));
  const digits = String(rows.length).length;
  return rows.slice(top, top + room).map((row, offset): Line => {
    const isSelected = row.requests.some(({ id }) => state.selected.includes(id));
    const isCurrent = top + offset === cursor;
    const cells: Line = [
      [`${isCurrent ? ">" : " "}${String(top + offset + 1).padStart(digits)}`, "dim"],
      [isSelected ? "+" : " ", "bold", "yellow"],
      ...state.isSkimming ? skimCells(row.requests[0], width - digits - 2) : rowCells(row, width),
    ];
    return isCurrent ? [[fitted(cells.map(([text]) => text).join(""), width), "reverse"]] : cells;
  });
}

function rowCells(row: Row, width: number): Line {
  const [first] = row.requests;
  const file = parsePlace(first.action.at ?? first.entry.at ?? "").path.split("/").at(-1)!;
  const concern = concernOf(first);
  const isSkimRow = row.fold?.kind === "skim" && row.requests.length > 1;
  const by = isSkimRow ? "" : first.entry.by;
  return [
    ...isSkimRow ? [[fitted("", WIDTHS.level)] as const] : severityLabel(first, WIDTHS.level),
    [width >= AUTHOR_FROM ? ` ${fitted(by, WIDTHS.author)}` : "", first.observation.bot ? "dim" : "cyan"],
    [` ${fitted(rowStatusOf(row), WIDTHS.status)} `, row.requests.some(needsLook) ? "yellow" : "green"],
    [width >= FILE_FROM ? `${fitted(row.requests.length > 1 ? "" : file, WIDTHS.file)} ` : "", "dim"],
    [concern ? `[${CONCERN_TAGS[concern]}] ` : "", concern === "disputed" ? "red" : "yellow"],
    [titleOf(row)],
  ];
}

function rowStatusOf({ requests }: Row): string {
  if (requests.length > 1) {
    const left = countLeftAmong(requests);
    const toFix = requests.filter(waitsForFix).length;
    return left > 0 ? `${left} left` : requests.some(needsLook) ? "accept" : toFix > 0 ? `${toFix} to fix` : "done";
  }
  return statusOf(requests[0]);
}

function titleOf({ requests, fold }: Row): string {
  const { action } = requests[0];
  const claim = `${isInThread(requests[0]) ? "" : "¶ "}${action.claim}`;
  if (!fold) return claim;
  if (requests.length === 1) return `│ ${claim}`;
  if (fold.kind === "to-fix") return `▸ ${requests.length} that you will fix`;
  if (fold.kind === "skim") {
    const count = requests.filter(needsLook).length;
    return count > 0 ? `▸ ${counted(count, "answer")} of a model, to skim` : `▸ ${requests.length} skimmed`;
  }
  if (fold.kind === "nitpicks") return `▸ ${requests.length} nitpicks`;
  return fold.kind === "batch"
    ? `▸ ${requests.length} of: ${action.rule ?? claim}`
    : `▸ ${requests.length} alike: ${claim}`;
}
