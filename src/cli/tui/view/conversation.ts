import type { ShownRequest } from "../../../app/inspect/requests.ts";
import type { Conversation, Remark } from "../../../core/model/review.ts";
import { changesSince } from "../../../core/triage/ledger/observe.ts";
import { bodyLines } from "./body.ts";
import { flowed, type Line, paragraph } from "./line.ts";

export function conversationLines(
  request: ShownRequest,
  conversation: Conversation,
  width: number,
  unfolded: boolean,
  hasDiff: boolean,
): Line[] {
  return conversation.remarks.flatMap((remark, index) => [
    // The title line names whoever opened the conversation.
    ...index > 0 || flagsOf(remark, request).length > 0
      ? flowed([[[remark.author.login, "bold", "cyan"]], ...flagsOf(remark, request)], width)
      : [],
    ...indented(
      bodyLines(
        textOf(remark, conversation, request, unfolded),
        width - 2,
        remark.author.bot && !unfolded,
        index === 0 ? { hasDiff, claim: request.action.claim } : {},
      ),
    ),
  ]);
}

export function excerptLines({ entry, action }: ShownRequest, width: number): Line[] {
  const said = (by: string, text: string): Line[] => [[[by, "bold", "cyan"]], ...indented(paragraph(text, width - 2))];
  return [
    ...said(`${entry.by} (excerpt)`, action.claim),
    ...(entry.followups ?? []).flatMap(({ by, says, deleted }) => [
      [],
      ...said(`${by} (${deleted ? "deleted" : "excerpt"})`, says),
    ]),
  ];
}

/** It stands above everything else, because the new comment itself may be far down. */
export function newsLines({ observation }: ShownRequest, conversation: Conversation, width: number): Line[] {
  const changes = changesSince(observation, conversation);
  if (changes.length === 0) return [];
  const text = `Newer than the plan: ${changes.join("; ")}. Plan again, or apply will hold this entry.`;
  return paragraph(text, width, "yellow", "bold");
}

function flagsOf({ comment, role, hash }: Remark, { observation }: ShownRequest): Line[] {
  if (role === "ours") return [[["our reply", "dim"]]];
  const known = observation.comments.find(({ id }) => id === comment.number);
  if (known?.hash === hash || role !== "feedback") return [];
  return [[[known ? "EDITED since the plan" : "NEW since the plan", "yellow", "bold"]]];
}

function textOf(
  { comment, role }: Remark,
  { replies }: Conversation,
  { action }: ShownRequest,
  unfolded: boolean,
): string {
  const own = !unfolded && comment.requests?.find(({ id }) => id === action.id)?.text;
  if (own) return own;
  const ours = role === "ours" && !unfolded && replies.find((reply) => reply.comment === comment);
  return ours ? ours.text : comment.body;
}

function indented(lines: readonly Line[]): Line[] {
  return lines.map((line) => [["  "], ...line]);
}
