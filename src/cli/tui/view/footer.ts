import { formatPlace } from "../../../core/model/place.ts";
import type { Verdict } from "../../../core/triage/verdicts.ts";
import { type Binding, VERDICT_WORDS } from "../bindings.ts";
import { canRecall, matchingOptions } from "../input.ts";
import { pickedLines } from "../look/picker.ts";
import { cautionFor, isInThread } from "../requests.ts";
import { type Confirmation, currentRequest, type Input, type Picker, type State, undecidedInBatch } from "../state.ts";
import { chopped, flowed, type Line, paragraph } from "./line.ts";

const TONES = { done: "green", warning: "yellow", error: "red" } as const;
const MOST_INPUT_LINES = 5;
const MOST_OPTIONS = 6;
const UNTIL_ESCAPE: readonly Binding[] = [["Esc", "go on"], ["Ctrl-C", "quit"]];
const HALTED = "Keys are ignored, since they may be meant for another request or a prompt.";
const CURSOR = "▏";

export function messageLines({ message }: State, width: number): Line[] {
  return message?.lines.flatMap((line) => paragraph(line, width, TONES[message.tone])) ?? [];
}

/** What the keys do now. */
export function promptLines(state: State, width: number): Line[] {
  const { mode } = state;
  if (state.isHalted) return [...paragraph(HALTED, width, "bold"), ...hints(UNTIL_ESCAPE, width)];
  switch (mode.kind) {
    case "help":
      return hints([["j k", "scroll"], ["Esc", "back"]], width);
    case "reloaded":
      return hints(UNTIL_ESCAPE, width);
    case "confirm":
      return confirmingLines(mode, width);
    case "pick":
      return [...cautionLines(state, mode, width), ...pickingLines(state, mode, width), ...hints(state.offers, width)];
    case "results":
      return hints(state.offers, width);
    case "input":
      return inputLines(mode, state.replies.length > 0 && canRecall(mode), width);
    case "browse":
      return browsingLines(state, width);
  }
}

function confirmingLines({ question, items }: Confirmation, width: number): Line[] {
  const optional = items.filter(({ isOptional }) => isOptional).length;
  const certain = items.length - optional;
  const withHints = certain > 0 ? `yes, and the ${optional} with only a hint` : "yes, though each has only a hint";
  const answers: Binding[] = [
    ...certain > 0 ? [["y", "yes"] as const] : [],
    ...optional > 0 ? [["h", withHints] as const] : [],
    ["n", "no"],
  ];
  return [...paragraph(question(certain || optional), width, "bold"), ...hints(answers, width)];
}

function browsingLines(state: State, width: number): Line[] {
  const question = state.batch &&
    `Which verdict for the whole batch of ${undecidedInBatch(state, state.batch).length}?`;
  // The choices have a line of their own, so that each is always in the same place.
  const isChoice = ([key]: Binding): boolean => [..."fcidaD"].includes(key);
  const isProposal = ([key]: Binding): boolean => [..."yYA"].includes(key);
  const proposals = state.offers.filter(isProposal).map((
    [key, meaning],
  ): Line => [[key, "bold", "green"], [` ${meaning}`, "green"]]);
  const choices = state.offers.filter(isChoice).map(([key, meaning]): Line => [[key, "bold", "cyan"], [` ${meaning}`]]);
  const hasNoThread = choices.length > 0 && !isInThread(currentRequest(state)!) &&
    !state.offers.some(([key]) => key === "D");
  return [
    ...question ? paragraph(question, width, "bold") : [],
    ...flowed([...choices, ...hasNoThread ? [[["¶ no thread to close", "dim"]] as Line] : []], width),
    ...flowed(
      [...proposals, ...state.offers.filter((offer) => !isChoice(offer) && !isProposal(offer)).map(hint)],
      width,
    ),
  ];
}

/** A picker that was opened without a verdict warns as for "fixed", because one key there gives that verdict. */
function cautionLines(state: State, { verdict = "fixed" }: Picker, width: number): Line[] {
  const caution = cautionFor(state, currentRequest(state)!, verdict);
  return caution ? paragraph(caution, width, "yellow", "bold") : [];
}

function pickingLines({ refusals, message }: State, picker: Picker, width: number): Line[] {
  const { code, side, verdict } = picker;
  if (!verdict) return [];
  if (!code?.[side].lines.length) return [[[`Evidence for ${verdict}`, "bold"]]];
  const place = formatPlace({ path: code.path, lines: pickedLines(picker) });
  if (refusals.Enter && !message) return paragraph(`No evidence for ${verdict}: ${refusals.Enter}`, width, "yellow");
  return paragraph(`${verdict}: ${side === "now" ? `cite ${place}` : `${place} is gone`}`, width, "bold");
}

function inputLines(input: Input, recalls: boolean, width: number): Line[] {
  const options = matchingOptions(input);
  const first = Math.max(0, input.chosen - MOST_OPTIONS + 1);
  const typed = chopped(input.before + CURSOR + input.after, width - 2);
  const start = Math.max(0, chopped(input.before + CURSOR, width - 2).length - MOST_INPUT_LINES);
  const choosing: Binding[] = options.length > 0 ? [["Up Down", `choose among ${options.length}`]] : [];
  const { purpose } = input;
  const isBlank = (input.before + input.after).trim() === "";
  const link = purpose.for === "reason" && !isBlank ? purpose.link : undefined;
  const mayClose = purpose.for === "reason" && purpose.mayClose;
  const takesBlank = !["attest", "close", "search", "row", "line"].includes(purpose.for);
  const ending: Binding[] = [
    ...takesBlank || !isBlank ? [["Enter", mayClose ? "done, and the thread stays open" : "done"] as const] : [],
    ...mayClose && !isBlank ? [["Tab", "done, and close it"] as const] : [],
    ...link ? [["Tab", "done, with this link below it"] as const] : [],
  ];
  return [
    ...paragraph(questionOf(input), width, "bold"),
    ...typed.slice(start, start + MOST_INPUT_LINES).map((text, index): Line => [[index ? "  " : ": ", "cyan"], [text]]),
    ...options.slice(first, first + MOST_OPTIONS).map((option, index): Line =>
      first + index === input.chosen ? [[`> ${option}`, "reverse"]] : [[`  ${option}`, "dim"]]
    ),
    ...link ? chopped(link, width).map((piece): Line => [[piece, "dim"]]) : [],
    ...hints(
      [...ending, ["Esc", "cancel"], ...choosing, ...recalls ? [["Up", "an earlier reply"] as const] : []],
      width,
    ),
  ];
}

function questionOf({ purpose }: Input): string {
  switch (purpose.for) {
    case "reply":
      return "Reply (blank for the template)";
    case "reason":
      return `${VERDICT_WORDS[purpose.choice.verdict as Verdict]}: ${
        purpose.offered
          ? "keep or edit the challenger's reason as your reply (Ctrl-U clears)"
          : "your reply (blank for the template)"
      }`;
    case "attest":
      return `${purpose.from.verdict}: what did you check? The template publishes it`;
    case "file":
      return "Open which file?";
    case "agreement":
      return "Which comment accepts your refusal? The thread may then be closed";
    case "close":
      return "Decline and close: why? This is your reply";
    case "words":
      return "Only rows with these words (blank for all)";
    case "row":
      return "Jump to which row?";
    case "line":
      return "Go to which line or range?";
    case "find":
      return `Find${purpose.from.sought ? ` (blank for "${purpose.from.sought}")` : ""}`;
    case "search":
      return "Search the repository for";
    case "by":
      return "Only this author (blank for all)";
    case "path":
      return "Only this file, folder or glob (blank for all)";
  }
}

function hints(bindings: readonly Binding[], width: number): Line[] {
  return flowed(bindings.map(hint), width);
}

function hint([keys, meaning]: Binding): Line {
  return [[keys, "bold", "cyan"], [` ${meaning}`, "dim"]];
}
