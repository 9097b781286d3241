import type { DecisionInput } from "../../app/decide/decide.ts";
import type { Code, Side } from "../../app/inspect/code.ts";
import type { PlanInspection } from "../../app/inspect/inspector.ts";
import type { ShownRequest } from "../../app/inspect/requests.ts";
import type { Choice } from "../../core/triage/decide/choice.ts";
import type { Verdict } from "../../core/triage/verdicts.ts";
import type { FoundLines } from "../../app/inspect/repository.ts";
import type { Binding } from "./bindings.ts";
import { type Folds, foldsOf, inListOrder, type Row, rowsOf } from "./list/rows.ts";
import type { Highlighter } from "./view/line.ts";
import { needsLook, passes, type ScreenFilter, waitsForFix } from "./requests.ts";

export interface Picker {
  kind: "pick";
  /** Absent while the user only looks around. A verdict key then cites the line. */
  verdict?: Verdict;
  code?: Code;
  side: Side;
  line: number;
  /** The other end of a range. */
  mark?: number;
  /** The text that was last searched for. */
  sought?: string;
  /** Where Esc leads, if not to the request. */
  back?: Look;
}

/** The diff since the review, or the matches of a search. Each line opens its file in the picker. */
export interface Results extends FoundLines, Pick<Picker, "verdict" | "sought" | "back"> {
  kind: "results";
  title: string;
  cursor: number;
}

export type Look = Picker | Results;

export interface Input {
  kind: "input";
  purpose:
    | { for: "reply" | "by" | "path" | "words" | "row" | "close" }
    | { for: "reason"; choice: Choice; link?: string; mayClose?: boolean; offered?: string }
    | { for: "agreement"; choices: ReadonlyMap<string, Choice> }
    | { for: "attest" | "line"; from: Picker }
    | { for: "find"; from: Look }
    | { for: "file" | "search"; from?: Look };
  /** The text on each side of the cursor. */
  before: string;
  after: string;
  options: readonly string[];
  /** An index into the options that match the text; -1 is the text itself. */
  chosen: number;
  /** Which of the earlier replies the text is, until it is edited. */
  recalled?: number;
}

export interface ConfirmationItem {
  decision: ScreenDecision;
  lines: readonly string[];
  /** One line above `lines`, which is cut where the window ends. */
  heading?: string;
  /** The request is left out only because of a hint. `y` passes over it, and `h` includes it. */
  isOptional?: boolean;
}

export interface Confirmation {
  kind: "confirm";
  question(count: number): string;
  /** What stands above the items. */
  lines: readonly string[];
  items: readonly ConfirmationItem[];
  /** The items that would be refused have been taken out. */
  isChecked?: boolean;
}

type Mode = { kind: "browse" } | { kind: "help" } | { kind: "reloaded" } | Look | Input | Confirmation;

export interface State extends PlanInspection {
  name: string;
  mode: Mode;
  /** What browsing shows. In the list, the cursor is on the row that holds `at`. */
  view: "list" | "request";
  folds: Folds;
  /** The files that were changed from this screen, as the work tree had them then. They are shown, and never cited. */
  edited: readonly Code[];
  /** The replies that were typed here, the latest first. */
  replies: readonly string[];
  openFolds: readonly string[];
  /** The list holds only a model's answers that can be skimmed. It lasts for as long as `at` is one of them. */
  isSkimming?: boolean;
  /** The requests that the user took out of the list to skim. */
  takenOut: readonly string[];
  /** By request: the reply whose words have stood in full below the list to skim. */
  skimmed?: Readonly<Record<string, string | undefined>>;
  /** What accepting the model's answer to the open request would post. See `withOffers`. */
  replyIfAccepted?: { id: string; text: string };
  /** The next verdict in the list is for these requests. */
  selected: readonly string[];
  /** The keys that the footer offers, and why it leaves out the others. See `withOffers`. */
  offers: readonly Binding[];
  refusals: Readonly<Record<string, string | undefined>>;
  /** Keys are ignored until Esc, since they may be meant for another request, or for a prompt that did not open. */
  isHalted?: boolean;
  highlight?: Highlighter;
  /** The request on the screen. Undefined past the last one. */
  at?: string;
  scroll: number;
  filter: ScreenFilter;
  /** The requests that the filter found. A verdict changes the words of a row, and must not take it out of the list. */
  found?: readonly string[];
  showsAll: boolean;
  unfolded: boolean;
  /** Requests decided here stay in the list, so that going back finds them. */
  touched: readonly string[];
  /** By request: typed replies that the plan does not hold yet. */
  drafts: Readonly<Record<string, string | undefined>>;
  /** By request: typed attestations that the plan does not hold yet. */
  notes: Readonly<Record<string, string | undefined>>;
  history: readonly { text: string; at?: string }[];
  /** The next verdict is for this whole batch. */
  batch?: string;
  last?: Pick<Choice, "reply"> & { verdict: Verdict };
  message?: { tone: "done" | "warning" | "error"; lines: readonly string[] };
}

/** In a decision for a batch, `id` is only the request that was on the screen. */
export type ScreenDecision = DecisionInput & { id: string };

export type ScreenEffect =
  | { do: "save"; decisions: readonly ScreenDecision[]; advance: boolean }
  | { do: "restore"; text: string }
  | { do: "edit"; text: string }
  | { do: "browse"; url: string }
  | { do: "edit-code" }
  | { do: "apply-suggestion" }
  | { do: "pick"; verdict?: Verdict }
  | { do: "list-agreements" }
  | { do: "list-files"; from?: Look }
  | { do: "open-file"; from?: Look; path: string; at?: Pick<Picker, "side" | "line"> }
  | { do: "show-changes"; from?: Look }
  | { do: "search"; from?: Look; text: string }
  | { do: "quit" };

export interface ScreenUpdate {
  state: State;
  effect?: ScreenEffect;
}

export const BROWSE: Mode = { kind: "browse" };

export function initialState(name: string, inspection: PlanInspection, filter: ScreenFilter): State {
  const blank = { scroll: 0, showsAll: false, unfolded: false, touched: [], drafts: {}, notes: {}, history: [] };
  const list = {
    view: "list",
    openFolds: [],
    selected: [],
    takenOut: [],
    folds: foldsOf(inspection.requests),
  } as const;
  const rest = { name, filter, mode: BROWSE, offers: [], refusals: {}, edited: [], replies: [] };
  const state = toNextLeft({ ...inspection, ...blank, ...list, ...rest });
  return goTo(state, state.at ?? listed(state)[0]?.id);
}

export function currentRequest({ requests, at }: State): ShownRequest | undefined {
  return requests.find((request) => request.id === at);
}

export function filtered({ requests, folds, filter, found }: State): ShownRequest[] {
  return inListOrder(requests, folds).filter((request) => found?.includes(request.id) || passes(request, filter));
}

/** The requests that skipping and going back pass through. */
export function listed(state: State): ShownRequest[] {
  const { showsAll, touched, at } = state;
  return filtered(state).filter(({ id }) => !state.isSkimming || isToSkim(state, id)).filter((request) =>
    showsAll || needsLook(request) || waitsForFix(request) || request.id === at || touched.includes(request.id)
  );
}

/** A search shows each match on a row of its own. */
export function listedRows(state: State): Row[] {
  const { folds, filter, isSkimming, openFolds } = state;
  return rowsOf(listed(state), folds, ({ id }) => !!isSkimming || !!filter.words || openFolds.includes(id));
}

export function isToSkim({ folds }: State, id: string | undefined): boolean {
  return id !== undefined && folds.get(id)?.kind === "skim";
}

export function currentRow(state: State): Row | undefined {
  return listedRows(state).find(({ requests }) => requests.some(({ id }) => id === state.at));
}

export function isFiltered({ filter }: State): boolean {
  return !!(filter.by || filter.path || filter.words);
}

export function goTo(state: State, at: string | undefined): State {
  const isSkimming = state.isSkimming && isToSkim(state, at);
  return { ...state, at, isSkimming, mode: BROWSE, scroll: 0, unfolded: false, batch: undefined };
}

/** As `goTo`, but an answer that can be skimmed is met in its list, so that nobody goes through those one by one. */
export function arriveAt(state: State, at: string | undefined): State {
  return goTo(isToSkim(state, at) && !state.filter.words ? { ...state, view: "list", isSkimming: true } : state, at);
}

/** Goes round to the skipped requests after the last one. */
export function toNextLeft(state: State): State {
  const requests = filtered(state);
  const after = requests.findIndex((request) => request.id === state.at) + 1;
  return arriveAt(state, [...requests.slice(after), ...requests.slice(0, after)].find(needsLook)?.id);
}

export function say(state: State, tone: "done" | "warning" | "error", ...lines: string[]): State {
  return { ...state, message: { tone, lines } };
}

/** A reply that is still a draft goes along with its entry's next decision. */
export function decisionFor({ drafts }: State, request: ShownRequest, choice: Choice): ScreenDecision {
  return { ...choice, id: request.id, reply: choice.reply ?? drafts[request.id] };
}

export function undecidedInBatch({ requests }: State, batch: string | undefined): ShownRequest[] {
  return requests.filter(({ action }) => batch && action.batch === batch && action.verdict === "undecided");
}

/** For a key that usually opens a prompt. The words that follow it must not run as commands. */
export function refusePrompt(state: State, ...lines: string[]): State {
  return say({ ...state, isHalted: true }, "warning", ...lines);
}

export function ask(state: State, confirmation: Omit<Confirmation, "kind">): State {
  return { ...state, scroll: 0, mode: { kind: "confirm", ...confirmation } };
}

/** A verdict in the list uses the selection up. One on an open request leaves the others selected. */
export function selectedAfter({ view, selected }: State, decided: readonly string[]): string[] {
  return view === "list" ? [] : selected.filter((id) => !decided.includes(id));
}
