// What the screen says of a model's work on a request.
import type { ShownRequest } from "../../app/inspect/requests.ts";
import { attentionOf, type Backing, type Concern, unseenAnswerOf } from "../../core/plan/attention.ts";
import { challengeOf } from "../../core/triage/models/challenge.ts";
import { DOUBT_WORDS } from "../../core/triage/models/doubts.ts";
import { isMuted } from "../../core/triage/replies/drafting.ts";
import { NO_REPLY } from "../../core/triage/replies/replies.ts";
import { isClosing, isSpoken } from "../../core/triage/verdicts.ts";
import { concernOf, typedReplyOf } from "./requests.ts";
import type { State } from "./state.ts";

/** Stands before the claim in a row of the list. */
export const CONCERN_TAGS: Readonly<Record<Concern, string>> = {
  disputed: "disputed",
  unanswered: "unchecked",
  person: "person",
  severe: "severe",
  unsettled: "unsettled",
  doubtful: "doubtful",
};

export const BACKING_MARKS: Readonly<Record<Backing, string>> = { unchallenged: "!", upheld: "=", open: " " };

export const UNCHALLENGED = "No challenger has checked this.";

/** Stands before a model's reason, where a template will put its own words around that. */
export const TEMPLATE = "(in the template)";

export function backingOf(request: ShownRequest): Backing | undefined {
  const attention = attentionOf(request, request.index);
  return attention?.needs === "skimming" ? attention.backing : undefined;
}

/** Why the challenger holds that the remark still stands, if it does. */
export function objectionTo(request: ShownRequest): string | undefined {
  return concernOf(request) === "disputed" ? challengeOf(request.action)!.reason : undefined;
}

/** Why the request cannot be skimmed. */
export function concernLine(request: ShownRequest): string | undefined {
  const { action } = request;
  const concern = concernOf(request);
  const answer = unseenAnswerOf(request, request.index);
  switch (concern) {
    case undefined:
      return undefined;
    case "disputed":
      return `The challenger disagrees: ${objectionTo(request)}`;
    case "unanswered":
      return `No second opinion came. ${challengeOf(action)!.reason}`;
    case "person":
      return "A person wrote here, and will read the answer.";
    case "severe":
      return challengeOf(action)?.outcome === "upheld"
        ? "It is severe, and the model turns it down."
        : "It is severe, and no challenger has checked the model's answer.";
    case "unsettled":
      return action.note ?? "The model could not settle it.";
    case "doubtful": {
      const doubts = (answer?.doubts ?? []).map((doubt) => DOUBT_WORDS[doubt]).join("; ");
      return doubts ? `The ${answer!.by} only proposes: ${doubts}.` : "It would replace an earlier decision.";
    }
  }
}

/** What the challenger said of a closing, unless `concernLine` says that. */
export function secondOpinionLine(request: ShownRequest): string | undefined {
  const answer = unseenAnswerOf(request, request.index);
  if (!answer || !isClosing(answer.verdict)) return undefined;
  const [challenge, concern] = [challengeOf(request.action), concernOf(request)];
  if (challenge?.outcome === "upheld") return `The challenger agrees: ${challenge.reason}`;
  return concern && ["disputed", "unanswered", "severe"].includes(concern) ? undefined : UNCHALLENGED;
}

/** What accepting a model's answer would publish for this request. A person's own words go before the model's. */
export function replyLine({ drafts, plan }: State, request: ShownRequest): string | undefined {
  const answer = unseenAnswerOf(request, request.index);
  if (!answer) return undefined;
  const proposed = answer.isRecorded ? undefined : request.action.proposal?.reply;
  const words = drafts[request.id] ?? (typedReplyOf(request) || proposed);
  if (words) return words === NO_REPLY ? "(none)" : words;
  if (!isSpoken(answer.verdict) || isMuted(request, plan.policy)) return "(none)";
  return `${TEMPLATE} ${answer.reason ?? ""}`.trim();
}
