import { conversationOf } from "../../app/inspect/inspector.ts";
import type { ShownRequest } from "../../app/inspect/requests.ts";
import type { Choice } from "../../core/triage/decide/choice.ts";
import { isRefusal } from "../../core/triage/verdicts.ts";
import type { State } from "./state.ts";

interface Agreement {
  by: string;
  /** The comment's place in the conversation, its author and its own words. */
  label: string;
  choice: Choice;
}

/** The comments that might accept a refusal, newest first. Only the user can tell an agreement from an objection. */
export function agreementsOf(state: State, request: ShownRequest): Agreement[] {
  const { verdict, accepted, stale } = request.action;
  const conversation = conversationOf(state, request);
  if (!conversation || !isRefusal(verdict) || (accepted && !stale)) return [];
  return conversation.remarks.flatMap(({ role, author, comment }, index): Agreement[] => {
    if (index === 0 || role !== "feedback") return [];
    const words = comment.body.replace(/^>.*$/gm, "").replace(/\s+/g, " ").trim();
    const label = `${index + 1}. ${author.login}: ${words}`;
    return [{ by: author.login, label, choice: { verdict: "keep", accepted: comment.number } }];
  }).reverse();
}
