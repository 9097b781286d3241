import { anchorOf, type ShownRequest } from "../../app/inspect/requests.ts";
import { trimReply } from "../../core/model/hash.ts";
import { NO_REPLY, saysNoReply } from "../../core/triage/replies/replies.ts";
import { claimsChange, isSpoken, needsEvidence, type Verdict, VERDICTS } from "../../core/triage/verdicts.ts";
import { VERDICT_KEYS } from "./bindings.ts";
import { EARLY_KEY } from "./early-keys.ts";
import { decideCurrent, isClosable, offerProposals, offerRepeat, severalTargets, whyNoneTakes } from "./groups.ts";
import { decideWithReason, narrowed, onInputKey, openInput, withReply, withTypingKept } from "./input.ts";
import type { Key } from "./keys.ts";
import { onRowKey, toggled } from "./list/keys.ts";
import { withTakenOut } from "./list/skim.ts";
import { onPickerKey } from "./look/picker.ts";
import { onResultsKey } from "./look/results.ts";
import { isInThread, proposalOf, typedReplyOf } from "./requests.ts";
import {
  arriveAt,
  BROWSE,
  currentRequest,
  goTo,
  isFiltered,
  listed,
  refusePrompt,
  say,
  type ScreenUpdate,
  type State,
  undecidedInBatch,
} from "./state.ts";
import type { Size } from "./terminal.ts";
import { scrollRoom, withSkimmed } from "./view/screen.ts";

export function update(before: State, key: Key, size: Size): ScreenUpdate {
  if (key === "ctrl-c") return { state: withTypingKept(before), effect: { do: "quit" } };
  if (before.isHalted) return { state: { ...before, isHalted: key !== "escape" } };
  if (key === EARLY_KEY) return { state: { ...before, isHalted: true } };
  const state = { ...withSkimmed(before, size), message: undefined };
  const { mode } = state;
  if (mode.kind === "input") return onInputKey(state, mode, key);
  if (typeof key !== "string") return { state };
  if (mode.kind === "pick") return onPickerKey(state, mode, key);
  if (mode.kind === "results") return onResultsKey(state, mode, key);
  const isOnRows = mode.kind === "browse" && state.view === "list" && !state.batch;
  const onRows = isOnRows && onRowKey(state, key, scrollRoom(state, size).page);
  if (onRows) return { state: onRows };
  const scroll = scrolled(state, key, size);
  if (scroll !== undefined) return { state: { ...state, scroll } };

  const closed = { ...state, mode: BROWSE, scroll: 0 };
  if (mode.kind === "help") return { state: closed };
  if (mode.kind === "confirm") {
    const takesHints = key === "h" && mode.items.some(({ isOptional }) => isOptional);
    if (key !== "y" && !takesHints) return { state: closed };
    const decisions = mode.items.filter(({ isOptional }) => takesHints || !isOptional).map(({ decision }) => decision);
    return decisions.length > 0 ? { state: closed, effect: { do: "save", decisions, advance: true } } : { state };
  }
  // Keys typed ahead were meant for the plan as it was, so only one that decides nothing goes on.
  if (mode.kind === "reloaded") return { state: key === "escape" ? closed : state };
  const request = currentRequest(state);
  if (request && state.batch) return onBatchKey(state, key);
  return (request && onRequestKey(state, request, key)) ?? onGeneralKey(state, key);
}

function scrolled(state: State, key: string, size: Size): number | undefined {
  const pages: Record<string, number> = { " ": 1, "page-down": 1, "page-up": -1, "home": -Infinity, "end": Infinity };
  const lines: Record<string, number> = { j: 1, down: 1, k: -1, up: -1 };
  if (!Object.hasOwn({ ...pages, ...lines }, key)) return undefined;
  const { page, limit } = scrollRoom(state, size);
  return Math.max(0, Math.min(limit, Math.min(state.scroll, limit) + (lines[key] ?? pages[key]! * page)));
}

function onRequestKey(state: State, request: ShownRequest, key: string): ScreenUpdate | undefined {
  const verdict = VERDICTS.find((name) => VERDICT_KEYS[name] === key);
  if (verdict) return onVerdict(state, verdict);
  const several = severalTargets(state);
  if (several && key === "y") return decideCurrent(state, { verdict: "accept" });
  if (several && [..."vre-AwEP"].includes(key)) {
    const problem = "That key is for one request. Enter opens the one at the cursor.";
    return { state: key === "r" ? refusePrompt(state, problem) : say(state, "warning", problem) };
  }
  const draft = state.drafts[request.id];
  const typed = typedReplyOf(request) === NO_REPLY ? "" : typedReplyOf(request);
  // The text of an entry with several requests also answers the others, so it is no start for this one.
  const template = request.entry.actions.length === 1 && !saysNoReply(request.entry)
    ? trimReply(request.entry.reply ?? "")
    : "";
  switch (key) {
    case "y": {
      const proposal = proposalOf(request);
      return proposal
        ? decideCurrent(state, proposal.choice)
        : { state: say(state, "warning", "Nothing is proposed here. Give a verdict; ? lists them.") };
    }
    case "D": {
      const problem = isClosable(state)
        ? whyNoneTakes(state, "declined")
        : `${whyNotClosable(several ?? [request])} Decline with d.`;
      return {
        state: problem ? refusePrompt(state, problem) : openInput(state, { for: "close" }, several ? "" : draft),
      };
    }
    case "+": {
      const selected = toggled(state.selected, [request.id]);
      const next = moved({ ...state, selected }, 1);
      return {
        state: selected.length > 0 ? say(next, "done", "Tab, then a verdict, decides all that are selected.") : next,
      };
    }
    case "X":
      return { state: withTakenOut(state) };
    case "A":
      return { state, effect: { do: "list-agreements" } };
    case "E":
      return { state, effect: { do: "edit-code" } };
    case "P":
      return { state, effect: { do: "apply-suggestion" } };
    case "w":
      return pick(state, undefined);
    case "C":
      return { state, effect: { do: "show-changes" } };
    case "S":
      return { state: openInput(state, { for: "search" }) };
    case "B":
      return undecidedInBatch(state, request.action.batch).length > 0
        ? { state: { ...state, batch: request.action.batch } }
        : { state: say(state, "warning", "This entry is in no batch that has undecided members.") };
    case "v":
      return isSpoken(request.action.verdict)
        ? pick(state, request.action.verdict)
        : { state: say(state, "warning", "Give a verdict first.") };
    case "r":
      return { state: openInput(state, { for: "reply" }, draft ?? typed) };
    case "e":
      return { state, effect: { do: "edit", text: draft ?? (typed || template) ?? "" } };
    case "-":
      return withReply(state, NO_REPLY);
    case "b":
      return { state: { ...state, unfolded: !state.unfolded } };
    case "o":
      return { state, effect: { do: "browse", url: request.entry.url } };
    default:
      return undefined;
  }
}

function whyNotClosable(requests: readonly ShownRequest[]): string {
  return requests.some(isInThread)
    ? "Only a bot's thread closes without its reviewer."
    : "A remark marked ¶ stands in no thread, so there is nothing to close.";
}

/** A key that gives no verdict goes back to deciding one request, and does nothing else. */
function onBatchKey(state: State, key: string): ScreenUpdate {
  if (key === "y") return decideCurrent(state, { verdict: "accept" });
  const verdict = VERDICTS.find((name) => VERDICT_KEYS[name] === key);
  if (key === "D") return { state: refusePrompt(state, "A batch is closed from its row in the list.") };
  if (!verdict) return { state: { ...state, batch: undefined } };
  // Only `incorrect` takes one piece of evidence for all. A fix is shown by each member's own change.
  return verdict === "incorrect" ? pick(state, verdict) : decideWithReason(state, { verdict });
}

function onVerdict(state: State, verdict: Verdict): ScreenUpdate {
  if (severalTargets(state) && claimsChange({ verdict })) return decideCurrent(state, { verdict });
  if (!needsEvidence(verdict)) return decideWithReason(state, { verdict });
  const problem = whyNoneTakes(state, verdict);
  return problem ? { state: refusePrompt(state, problem) } : pick(state, verdict);
}

function pick(state: State, verdict: Verdict | undefined): ScreenUpdate {
  return { state, effect: { do: "pick", verdict } };
}

function onGeneralKey(state: State, key: string): ScreenUpdate {
  switch (key) {
    case "n":
    case "right":
      return { state: moved(state, 1) };
    case "p":
    case "left":
      return { state: moved(state, -1) };
    case "l": {
      const next = { ...state, showsAll: !state.showsAll };
      return { state: next.at === undefined ? goTo(next, listed(next)[0]?.id) : next };
    }
    case "@":
      return { state: openInput(state, { for: "by" }, "", distinct(state, (request) => request.entry.by)) };
    case "/":
      return { state: openInput(state, { for: "path" }, "", distinct(state, (request) => anchorOf(request)?.path)) };
    case "escape":
      if (state.selected.length > 0) {
        return { state: state.view === "list" ? { ...state, selected: [] } : toList(state) };
      }
      return { state: isFiltered(state) ? narrowed(state, {}) : toList(state) };
    case "tab":
      return { state: toList(state) };
    case "F":
      return { state: openInput(toList(state), { for: "words" }) };
    case ":":
      return { state: openInput(state, { for: "row" }) };
    case "Y":
      return { state: offerProposals(state) };
    case ".":
      return { state: offerRepeat(state) };
    case "u": {
      const text = state.history.at(-1)?.text;
      return text ? { state, effect: { do: "restore", text } } : { state: say(state, "warning", "Nothing to undo.") };
    }
    case "?":
      return { state: { ...state, mode: { kind: "help" }, scroll: 0 } };
    case "q":
      return { state, effect: { do: "quit" } };
    default:
      return { state };
  }
}

function toList(state: State): State {
  return goTo({ ...state, view: "list" }, state.at ?? listed(state)[0]?.id);
}

/** The closing page stands between the last request and the first. */
function moved(state: State, by: number): State {
  const stops = [...listed(state).map((request) => request.id), undefined];
  const index = stops.indexOf(state.at) + by;
  if (index < 0) return say(state, "warning", "This is the first entry.");
  return (state.isSkimming ? goTo : arriveAt)(state, stops[index % stops.length]);
}

function distinct({ requests }: State, valueOf: (request: ShownRequest) => string | undefined): string[] {
  return [...new Set(requests.flatMap((request) => valueOf(request) ?? []))].sort();
}
