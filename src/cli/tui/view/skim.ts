// The list to skim, and what stands below any list about a model's work on the row at the cursor.
import type { ShownRequest } from "../../../app/inspect/requests.ts";
import { unseenAnswerOf } from "../../../core/plan/attention.ts";
import { evidenceLabel } from "../../render/words.ts";
import { BACKING_MARKS, backingOf, concernLine, replyLine, TEMPLATE } from "../answers.ts";
import { needsLook, statusOf } from "../requests.ts";
import type { State } from "../state.ts";
import { FOUND_WORDS } from "../bindings.ts";
import { fitted, type Line, paragraph, type Style, wrapped } from "./line.ts";

const VERDICT_WIDTH = 8;
/** The share of a row that its claim takes. The reason has the rest. */
const CLAIM_SHARE = 0.45;

export const SKIM_LEGEND: Line = [
  [BACKING_MARKS.unchallenged, "yellow", "bold"],
  [" ends a request, unchallenged   ", "dim"],
  [BACKING_MARKS.upheld, "green"],
  [" the challenger agrees   unmarked: stays open", "dim"],
];

export function skimCells(request: ShownRequest, width: number): Line {
  const { action } = request;
  const answer = unseenAnswerOf(request, request.index);
  const backing = backingOf(request);
  const room = Math.max(0, width - VERDICT_WIDTH - 3);
  const [piece] = (answer ?? action).evidence ?? [];
  return [
    [`${backing ? BACKING_MARKS[backing] : " "} `, backing === "upheld" ? "green" : "yellow", "bold"],
    [
      `${fitted(answer ? FOUND_WORDS[answer.verdict] : statusOf(request), VERDICT_WIDTH)} `,
      needsLook(request) ? "yellow" : "green",
    ],
    [fitted(action.claim, Math.floor(room * CLAIM_SHARE))],
    [` │ ${needsLook(request) ? answer?.reason || (piece ? evidenceLabel(piece) : "") : "done"}`, "dim"],
  ];
}

/** All of a row of the list to skim: the claim, the reason, the citations, and a reply that has words of its own. */
export function wholeAnswerLines(state: State, request: ShownRequest, width: number): Line[] {
  const answer = unseenAnswerOf(request, request.index);
  const reply = replyLine(state, request);
  const isTemplate = reply?.startsWith(TEMPLATE);
  const whole = (text: string | undefined, ...styles: Style[]): Line[] =>
    text ? paragraph(text.replace(/\s+/g, " "), width, ...styles) : [];
  return [
    ...whole(request.action.claim),
    ...whole(answer?.reason && `${isTemplate ? "Reason, for the reply" : "Reason"}: ${answer.reason}`, "green"),
    ...(answer?.evidence ?? []).flatMap((piece) => whole(evidenceLabel(piece), "dim")),
    ...whole(isTemplate ? undefined : reply && `Reply: ${reply}`),
  ];
}

/** The most telling lines first, within `room`. Opening the request shows all of it. */
export function answerLines(state: State, request: ShownRequest, width: number, room: number): Line[] {
  const answer = unseenAnswerOf(request, request.index);
  const concern = concernLine(request);
  const [piece] = answer?.evidence ?? [];
  const reply = replyLine(state, request);
  // A template's reply holds the reason already.
  const reason = answer?.reason && !reply?.includes(answer.reason) ? `${answer.verdict}: ${answer.reason}` : undefined;
  const above = [
    ...cut(concern, width, Math.max(1, room - Number(!!reason) - Number(!!reply)), "yellow"),
    ...cut(reason, width, 1, "green"),
    ...cut(piece && evidenceLabel(piece), width, 1, "dim"),
  ].slice(0, reply ? Math.max(1, room - 1) : room);
  return [...above, ...cut(reply && `Reply: ${reply}`, width, room - above.length)];
}

/** At most `most` lines. The last ends in an ellipsis if there is more. */
function cut(text: string | undefined, width: number, most: number, ...styles: Style[]): Line[] {
  const lines = text ? wrapped(text.replace(/\s+/g, " "), width) : [];
  return lines.slice(0, Math.max(0, most)).map((line, index) => [
    [index === most - 1 ? lines.slice(index).join(" ") : line, ...styles],
  ]);
}
