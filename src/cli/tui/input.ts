import { trimReply } from "../../core/model/hash.ts";
import type { Choice } from "../../core/triage/decide/choice.ts";
import { reviewedSha } from "../../app/inspect/requests.ts";
import { parsePlace } from "../../core/model/place.ts";
import { ascii, inert, withoutLinks, withoutTags } from "../../core/model/text/escape.ts";
import { permalink } from "../../core/triage/evidence/permalink.ts";
import type { Verdict } from "../../core/triage/verdicts.ts";
import { objectionTo } from "./answers.ts";
import { decideCurrent, isClosable, severalTargets, whyNoneTakes } from "./groups.ts";
import { jumpToRow } from "./list/keys.ts";
import { found, toLine } from "./look/moves.ts";
import type { Key } from "./keys.ts";
import { passes, type ScreenFilter, typedReplyOf } from "./requests.ts";
import {
  BROWSE,
  currentRequest,
  goTo,
  type Input,
  listed,
  refusePrompt,
  say,
  type ScreenUpdate,
  type State,
  toNextLeft,
} from "./state.ts";

/** These disagree with the reviewer or answer them, so the person is asked for their own words. */
const WANTS_REASON: readonly Verdict[] = [
  "incorrect",
  "rejection-upheld",
  "declined",
  "answered",
  "rejection-disputed",
  "uncertain",
];

/** These side with a challenger, so its reason is offered as the reply. */
const TAKES_OBJECTION: readonly Choice["verdict"][] = ["confirmed", "rejection-disputed"];

export function decideWithReason(state: State, choice: Choice): ScreenUpdate {
  const request = currentRequest(state)!;
  const isForOne = !state.batch && !severalTargets(state);
  const objection = isForOne && TAKES_OBJECTION.includes(choice.verdict) ? objectionTo(request) : undefined;
  const verdict = [...WANTS_REASON, ...objection ? ["confirmed" as const] : []].find((one) => one === choice.verdict);
  if (!verdict) return decideCurrent(state, choice);
  const problem = whyNoneTakes(state, verdict);
  if (problem) return { state: refusePrompt({ ...state, batch: undefined }, problem) };
  const typed = severalTargets(state) ? "" : state.drafts[request.id] ?? typedReplyOf(request);
  const link = linkTo(choice, state);
  const mayClose = verdict === "declined" && !link && !state.batch && isClosable(state);
  // A challenger's reason was not checked for publishing, and must wake no bot, hide no text and lead nowhere.
  const offered = typed || !objection ? undefined : asPlainReply(objection);
  return { state: openInput(state, { for: "reason", choice, link, mayClose, offered }, offered ?? typed) };
}

function asPlainReply(words: string): string {
  return withoutLinks(withoutTags(inert(ascii(words.replace(/\s+/g, " ").trim()))));
}

/** A typed reply replaces the template, which would have linked to the evidence. */
function linkTo({ cite, gone }: Choice, state: State): string | undefined {
  const { url, head_sha: head, final_sha: final } = state.plan.target;
  if (gone?.[0]) return permalink(url, reviewedSha(currentRequest(state)!, state.plan), parsePlace(gone[0]));
  if (!cite?.[0]) return undefined;
  // A link to a commit that is not pushed yet is dead until the push.
  return head === final ? permalink(url, final, parsePlace(cite[0])) : `\`${cite[0]}\``;
}

export function openInput(
  state: State,
  purpose: Input["purpose"],
  text: string = "",
  options: readonly string[] = [],
): State {
  const chosen = startsOnAnOption(purpose) ? 0 : -1;
  return { ...state, mode: { kind: "input", purpose, before: text, after: "", options, chosen } };
}

function startsOnAnOption(purpose: Input["purpose"]): boolean {
  return purpose.for === "file" || purpose.for === "agreement";
}

export function matchingOptions({ options, before, after }: Input): string[] {
  const text = (before + after).trim().toLowerCase();
  const isExact = (option: string): number => Number(option.toLowerCase() === text);
  return options.filter((option) => option.toLowerCase().includes(text)).sort((a, b) => isExact(b) - isExact(a));
}

export function onInputKey(state: State, input: Input, key: Key): ScreenUpdate {
  const { purpose, chosen } = input;
  if (isForReply(input) && (key === "up" || key === "down")) {
    return { state: { ...state, mode: recalling(input, state.replies, key === "up" ? 1 : -1) } };
  }
  if (key === "enter") {
    return submit(remembering(state, input), input, matchingOptions(input)[chosen] ?? input.before + input.after);
  }
  if (key === "escape") return { state: { ...state, mode: ("from" in purpose && purpose.from) || BROWSE } };
  if (key === "tab" && purpose.for === "reason" && purpose.mayClose) {
    return onInputKey(state, { ...input, purpose: { for: "close" } }, "enter");
  }
  if (key === "tab" && purpose.for === "reason" && purpose.link) {
    const text = trimReply(input.before + input.after);
    return text
      ? submit(remembering(state, input), input, text.includes(purpose.link) ? text : `${text}\n\n${purpose.link}`)
      : { state };
  }
  if (key === "down" || key === "tab" || key === "up") {
    const next = Math.max(-1, Math.min(matchingOptions(input).length - 1, chosen + (key === "up" ? -1 : 1)));
    return { state: { ...state, mode: { ...input, chosen: next } } };
  }
  const edited = { ...input, ...edit(input, key), recalled: undefined };
  // A path may be a folder or a glob, so there the typed text stays the choice.
  const completes = startsOnAnOption(purpose) || (purpose.for === "by" && edited.before + edited.after !== "");
  return { state: { ...state, mode: { ...edited, chosen: completes ? 0 : -1 } } };
}

function isForReply({ purpose }: Input): boolean {
  return purpose.for === "reply" || purpose.for === "reason" || purpose.for === "close";
}

/** Only a blank or a recalled text is replaced, so that nothing typed is lost. */
export function canRecall(input: Input): boolean {
  return isForReply(input) && (input.recalled !== undefined || (input.before + input.after).trim() === "");
}

function recalling(input: Input, replies: readonly string[], by: number): Input {
  if (!canRecall(input)) return input;
  const recalled = Math.max(-1, Math.min(replies.length - 1, (input.recalled ?? -1) + by));
  return { ...input, before: replies[recalled] ?? "", after: "", recalled };
}

function remembering(state: State, input: Input): State {
  const text = trimReply(input.before + input.after);
  return text && isForReply(input) ? { ...state, replies: [...new Set([text, ...state.replies])] } : state;
}

function edit({ before, after }: Input, key: Key): Partial<Input> {
  if (typeof key !== "string") return { before: before + key.pasted.replace(/\r\n?/g, "\n") };
  const [previous, next] = [[...before].at(-1) ?? "", [...after][0] ?? ""];
  const [shorter, rest] = [before.slice(0, before.length - previous.length), after.slice(next.length)];
  switch (key) {
    case "backspace":
      return { before: shorter };
    case "delete":
      return { after: rest };
    case "left":
      return { before: shorter, after: previous + after };
    case "right":
      return { before: before + next, after: rest };
    case "home":
    case "ctrl-a":
      return { before: "", after: before + after };
    case "end":
    case "ctrl-e":
      return { before: before + after, after: "" };
    case "ctrl-u":
      return { before: "" };
    case "ctrl-w":
      return { before: before.trimEnd().replace(/\S+$/, "") };
    default:
      return [...key].length === 1 ? { before: before + key } : {};
  }
}

/** Text for the plan stays on the screen until it is saved, so that a refusal leaves it there to correct. */
function submit(state: State, input: Input, typed: string): ScreenUpdate {
  const { purpose } = input;
  const text = isForReply(input) ? trimReply(typed) : typed.trim();
  switch (purpose.for) {
    case "reply":
      return withReply(state, text);
    case "reason":
      return decideCurrent(state, { ...purpose.choice, reply: text });
    case "attest":
      return decideCurrent(state, { verdict: purpose.from.verdict!, attest: text });
    case "close":
      return text ? decideCurrent(state, closing(text)) : { state };
    case "agreement":
      return purpose.choices.has(typed) ? decideCurrent(state, purpose.choices.get(typed)!) : { state };
    case "row":
      return { state: jumpToRow(state, text) };
    case "line":
      return { state: toLine(state, purpose.from, text) };
    case "find":
      return { state: found(state, purpose.from, text || purpose.from.sought) };
    case "search":
      return text ? { state, effect: { do: "search", from: purpose.from, text } } : { state };
    case "file":
      return text ? { state, effect: { do: "open-file", from: purpose.from, path: text } } : { state };
    default:
      return { state: narrowed(state, { ...state.filter, [purpose.for]: text || undefined }) };
  }
}

/** A refusal closes a bot's thread only if a person vouches for it, so the reason is also the attestation. */
function closing(reason: string): Choice {
  return { verdict: "declined", attest: reason, reply: reason };
}

export function narrowed(state: State, filter: ScreenFilter): State {
  const found = state.requests.filter((request) => filter.words && passes(request, filter)).map(({ id }) => id);
  const next = toNextLeft({ ...state, filter, found, isSkimming: false, at: undefined, selected: [] });
  return next.at === undefined && state.showsAll ? goTo(next, listed(next)[0]?.id) : next;
}

/** Blank text goes back to the template. */
export function withReply(state: State, reply: string): ScreenUpdate {
  const { id, action } = currentRequest(state)!;
  if (action.stale) {
    // Saving would reaffirm the decision, and that takes a key of its own.
    const held = { ...state, mode: BROWSE, drafts: { ...state.drafts, [id]: reply } };
    return { state: say(held, "warning", "This decision is stale. The reply is saved when you keep or change it.") };
  }
  const verdict = action.verdict === "undecided" ? "undecided" : "keep";
  return { state, effect: { do: "save", decisions: [{ id, verdict, reply }], advance: false } };
}

/** Keeps what is being typed for the plan, for when the screen has to leave it. */
export function withTypingKept(state: State): State {
  const { mode, drafts, notes } = state;
  const request = currentRequest(state);
  const text = mode.kind === "input" && trimReply(mode.before + mode.after);
  if (!text || !request) return state;
  if (mode.purpose.for === "attest") return { ...state, notes: { ...notes, [request.id]: text } };
  const isOffered = mode.purpose.for === "reason" && text === mode.purpose.offered;
  return isForReply(mode) && !isOffered && text !== typedReplyOf(request)
    ? { ...state, drafts: { ...drafts, [request.id]: text } }
    : state;
}
