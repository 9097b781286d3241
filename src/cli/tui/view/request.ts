import { codeOf, conversationOf } from "../../../app/inspect/inspector.ts";
import { anchorOf, type ShownRequest } from "../../../app/inspect/requests.ts";
import { trimReply } from "../../../core/model/hash.ts";
import { holdsTypedWords, isPosted, saysNoReply } from "../../../core/triage/replies/replies.ts";
import { replacementOf, suggestedRange } from "../../../core/model/suggestion.ts";
import type { Conversation } from "../../../core/model/review.ts";
import type { Code } from "../../../app/inspect/code.ts";
import { sliceLines } from "../../../core/triage/anchors/lines.ts";
import { severityLabel } from "./list.ts";
import { suggestionLines } from "./suggestion.ts";
import { isOpen } from "../../../core/triage/requests.ts";
import { isModel } from "../../../core/triage/verdicts.ts";
import { placeLabel } from "../../render/sections.ts";
import { evidenceLabel, verdictLabel } from "../../render/words.ts";
import { parsePlace } from "../../../core/model/place.ts";
import { concernLine, replyLine, secondOpinionLine } from "../answers.ts";
import { cautionFor, concernOf, hasOwnAnswer, ownTextOf, placeNow, proposedVerdict } from "../requests.ts";
import { type State, undecidedInBatch } from "../state.ts";
import { linesNamedIn, rowsAt } from "../look/code.ts";
import { statesClaim } from "./body.ts";
import { codeLines, type Focus } from "./code.ts";
import { conversationLines, excerptLines, newsLines } from "./conversation.ts";
import { flowed, type Line, paragraph, rule, type Style, wrapped } from "./line.ts";

const LABEL_WIDTH = 9;
const NEAR_ROWS = 4;
const FEWEST_TALK_LINES = 6;

export function titleLines(request: ShownRequest, width: number): Line[] {
  const { entry, action } = request;
  const severity = severityLabel(request);
  const room = width - (severity[0]![0] ? severity[0]![0].length + 2 : 0);
  const place = placeLabel({ ...entry, at: action.at ?? entry.at, anchor: action.anchor ?? entry.anchor });
  // The end of a path says the most.
  const shown = place.length > room ? `…${place.slice(1 - room)}` : place;
  return flowed([...room < width ? [severity] : [], [[shown, "bold"]]], width);
}

/** `room` is how many lines fit without scrolling. The code takes what the remark leaves of them. */
export function requestLines(state: State, request: ShownRequest, width: number, room: number): Line[] {
  const { entry, action, index } = request;
  const conversation = conversationOf(state, request);
  const code = codeOf(state, request);
  const count = entry.actions.length;
  const text = ownTextOf(state, request);
  const diff = text && !state.unfolded
    ? suggestionDiff(text, request, conversation!, code, width, !!state.highlight)
    : [];
  const talk = [
    rule(`${entry.by}, ${entry.key}${count > 1 ? `, request ${index + 1} of ${count}` : ""}`, width),
    ...conversation
      ? conversationLines(request, conversation, width, state.unfolded, diff.length > 0)
      : excerptLines(request, width),
  ];
  // A body that cannot be split into its requests is long, and the same for each of them.
  const isShared = count > 1 && (!text || state.unfolded);
  const facts = [
    ...conversation ? newsLines(request, conversation, width) : absenceLines(state, request, width),
    ...isShared || !opensWith(talk, action.claim) ? field("Request", action.claim, width, "bold") : [],
    ...decisionLines(state, request, width),
  ];
  const onDisk = codeOf({ ...state, code: state.edited }, request);
  const edited = onDisk && (!code || textNear(onDisk, request) !== textNear(code, request)) ? onDisk : undefined;
  const shown = edited ?? code;
  // The plan's places are numbered in the final commit, and not in the work tree.
  const focus = {
    anchor: anchorOf(request)?.lines,
    named: linesNamedIn(text ?? action.claim),
    ...code && !edited ? focusNow(request, code) : {},
  };
  const codeIn = (spare: number): Line[] => shown ? codeLines(shown, focus, width, spare, state.highlight) : [];
  if (isShared) return [...facts, ...codeIn(room - facts.length), ...diff, ...talk];
  // A bot makes its point first, so the rest of a long remark can wait below the code. People are read in full.
  const mayWait = request.observation.bot && conversation?.remarks.length === 1 && !state.unfolded;
  const most = Math.max(FEWEST_TALK_LINES, room - facts.length - Math.min(codeIn(0).length + diff.length, room >> 1));
  const cut = mayWait && talk.length > most + 1 ? most : talk.length;
  const rest = cut < talk.length ? [rule(`${entry.by}, continued`, width), ...talk.slice(cut)] : [];
  return [...facts, ...talk.slice(0, cut), ...codeIn(room - facts.length - cut - diff.length), ...diff, ...rest];
}

/** Whether the first lines of the conversation say what is asked. */
function opensWith(talk: readonly Line[], claim: string): boolean {
  return statesClaim(
    talk.slice(1, FEWEST_TALK_LINES + 1).flatMap((line) => line.map(([text]) => text)).join(" "),
    claim,
  );
}

/** The present text around the request's lines. An edit elsewhere in the file leaves it the same. */
function textNear(code: Code, request: ShownRequest): string {
  const lines = anchorOf(request)?.lines;
  const { start, end } = rowsAt(code, lines);
  const rows = lines ? code.rows.slice(Math.max(0, start - NEAR_ROWS), end + NEAR_ROWS + 1) : code.rows;
  return rows.flatMap((row) => row.now ? [code.now.lines[row.now - 1]] : []).join("\n");
}

function focusNow(request: ShownRequest, { path }: Code): Omit<Focus, "anchor"> {
  const cited = (request.action.proposal?.evidence ?? []).flatMap((piece) => "at" in piece ? parsePlace(piece.at) : []);
  const place = placeNow(request);
  const isPlaced = place?.path === path &&
    !["lost", "ambiguous"].includes(request.action.anchor ?? request.entry.anchor ?? "");
  return { evidence: cited.find((one) => one.path === path)?.lines, now: isPlaced ? place.lines : undefined };
}

function suggestionDiff(
  text: string,
  request: ShownRequest,
  { thread }: Conversation,
  code: Code | undefined,
  width: number,
  colour: boolean,
): Line[] {
  const replacement = replacementOf(text);
  const lines = anchorOf(request)?.lines;
  const isAnchored = lines && code && !code.old.absence && thread?.side !== "old";
  const old = replacement?.removed ??
    (isAnchored ? sliceLines(code.old.lines, suggestedRange(text, lines, thread)) : undefined);
  return replacement && old ? suggestionLines(old, replacement.added, width, colour) : [];
}

function absenceLines({ conversations }: State, { entry }: ShownRequest, width: number): Line[] {
  if ("unavailable" in conversations) {
    return paragraph(`Only the plan's excerpts are shown. ${conversations.unavailable}`, width, "yellow");
  }
  return isPosted(entry.kind)
    ? paragraph("This conversation is no longer on the forge. Plan again.", width, "yellow", "bold")
    : [];
}

function decisionLines(state: State, request: ShownRequest, width: number): Line[] {
  const { drafts, plan, requests } = state;
  const { entry, action } = request;
  const { proposal } = action;
  const twins = requests.filter((other) =>
    other.id !== request.id && action.group && other.action.group === action.group &&
    isOpen({ action: other.action, item: other }) && !hasOwnAnswer(other)
  );
  const marks = new Set(twins.flatMap((other) => other.action.proposal?.verdict ?? []));
  const shared = marks.size > 0 ? `only "${[...marks][0]}"` : "a verdict";
  const named = twins.map((other) => `${other.entry.by}: ${other.action.claim}`).join("; ");
  const inBatch = undecidedInBatch(state, action.batch).length;
  const draft = drafts[request.id];
  const steps = plan.steps.filter((step) => step.entry === entry.key).map((step) => step.do).join(", ");
  const reply = saysNoReply(entry) ? "(none)" : entry.reply && trimReply(entry.reply);
  const accepted = state.replyIfAccepted?.id === request.id ? state.replyIfAccepted.text : undefined;
  // The entry's reply answers all of its requests, and would push this one off the screen.
  const ownReply = state.unfolded
    ? reply
    : (action.reply && trimReply(action.reply)) ?? accepted ?? replyLine(state, request);
  const shortened = (label: string): string =>
    label.replace(`${anchorOf(request)?.path}:`, "line ").replace(/^(gone) from line /, "$1:");
  const others = (plan.disagreements ?? []).filter((other) =>
    other.entry === entry.key && other.action === request.index + 1
  );
  const concern = concernLine(request);
  const note = entry.note ?? action.note;
  // A verdict that is recorded has its whole reply in the plan already.
  const proposedReply = proposal && draft === undefined ? accepted ?? replyLine(state, request) : undefined;
  const isReasonReplied = !!proposal?.reason && !!proposedReply?.includes(proposal.reason);
  return [
    ...field("Weigh", concern, width, concernOf(request) === "disputed" ? "red" : "yellow", "bold"),
    ...field(
      "Verdict",
      action.verdict === "undecided" ? undefined : verdictLabel(action) + (steps && ` -> ${steps}`),
      width,
      "bold",
    ),
    ...field(
      "Reason",
      isModel(action.decided_by) && !reply?.includes(action.reason ?? "") ? action.reason : undefined,
      width,
    ),
    ...field("Stale", action.stale, width, "yellow"),
    ...field("Refused", state.refusals.y, width, "yellow"),
    ...field("Check", action.second_look ? "The code has changed since this was decided." : undefined, width, "yellow"),
    ...(action.evidence ?? []).flatMap((piece) => field("Evidence", evidenceLabel(piece), width)),
    ...field(
      proposal?.hint ? "Hint" : "Proposal",
      proposal && `${proposal.verdict}${isReasonReplied ? ", for the reason in the reply" : `: ${proposal.reason}`}`,
      width,
      "green",
    ),
    ...(proposal?.evidence ?? []).flatMap((piece) =>
      field("", shortened(evidenceLabel(piece)), width).slice(0, state.unfolded ? undefined : 1)
    ),
    ...field(
      "Check",
      cautionFor(state, request, proposedVerdict(request)),
      width,
      "yellow",
    ),
    ...field(
      "Group",
      twins.length > 0 && marks.size < 2 ? `${shared} here also goes to ${named}` : undefined,
      width,
      "yellow",
    ),
    ...field("Batch", inBatch > 1 ? `B decides all ${inBatch} undecided under "${action.rule}"` : undefined, width),
    ...field("Clash", action.contradicts && `may contradict ${action.contradicts.join(", ")}`, width, "yellow"),
    ...field("Opinion", secondOpinionLine(request), width),
    ...field("Note", note && concern?.includes(note.replace(/\.$/, "")) ? undefined : note, width),
    ...proposedReply
      ? field("Reply", proposedReply.replace(/\n{2,}/g, "\n"), width)
      : field(holdsTypedWords(request) ? "Reply" : "Template", entry.actions.length > 1 ? ownReply : reply, width),
    ...others.flatMap(({ source, verdict, reply }) =>
      field("Differs", `${source} says ${verdict}${reply ? `: ${reply.trim()}` : ""}`, width, "yellow")
    ),
    ...field("Unsaved", draft === "" ? "(the template)" : draft, width, "yellow"),
  ];
}

function field(label: string, text: string | undefined, width: number, ...styles: Style[]): Line[] {
  if (!text) return [];
  return wrapped(text, width - LABEL_WIDTH).map((line, index) => [
    [(index === 0 ? label : "").padEnd(LABEL_WIDTH), "dim"],
    [line, ...styles],
  ]);
}
