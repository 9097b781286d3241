// Compares a plan with the forge as it is now. Pure.
import { sameActor } from "../../../core/model/actors.ts";
import { generalComments } from "../../../core/model/general-comments.ts";
import { textHash } from "../../../core/model/hash.ts";
import { readMarked } from "../../../core/model/markers/markers.ts";
import { nounAt } from "../../../core/model/noun.ts";
import { shortSha } from "../../../core/model/place.ts";
import type { Actor, Comment, Conversation, OurReply, Pull } from "../../../core/model/review.ts";
import { announcedFixes } from "../../../core/plan/fix-commits.ts";
import { summonsOf } from "../../../core/plan/payloads.ts";
import { isStarted, replacementOfStep } from "../../../core/plan/replacements.ts";
import type { Plan, Step } from "../../../core/plan/schema.ts";
import { wordingOf } from "../../../core/plan/steps.ts";
import { findComment } from "../../../core/triage/evidence/evidence.ts";
import { changesSince, observeAgain } from "../../../core/triage/ledger/observe.ts";
import { repliesSince, saysWhatPlanSays, unseenReplies } from "../../../core/triage/ledger/unseen-replies.ts";
import { wantedState } from "../../../core/triage/policy.ts";
import { requestsTo } from "../../../core/triage/replies/ask-again.ts";
import { isPublic } from "../../../core/triage/replies/drafting.ts";
import {
  holdsTypedWords,
  isList,
  isTextPublic,
  type Item,
  replyNeed,
  replyText,
} from "../../../core/triage/replies/replies.ts";
import { wasRequested } from "../../../core/triage/replies/rereview.ts";
import { callsFixUnpushed } from "../../../core/triage/replies/templates.ts";
import type { Policy } from "../../../core/triage/schema.ts";
import { ThreadplanError } from "../../../lib/errors.ts";
import { phrase, useCase } from "../../../lib/phrase.ts";
import type { View } from "./view.ts";

export type Standing = { kind: "pending" } | { kind: "satisfied"; url?: string } | { kind: "held"; reason: string };

export interface Live {
  conversation: Conversation | undefined;
  viewer: Actor;
  policy: Policy;
}

/** Why the whole plan no longer applies to this pull request, if it does not. */
export function whyStale({ target }: Plan, pull: Pull): string | undefined {
  // guard: the repository is the plan's
  if (pull.repository.id !== target.repository_id) return "another repository now has that name";
  // guard: the pull request is still open
  if (pull.state !== "open") return `the ${nounAt(pull.url)} is ${pull.state}`;
  // guard: the head repository is the plan's
  if (pull.headRepository?.id !== target.head_repository_id) return "the head repository is another one, or is gone";
  // guard: the head branch is the plan's
  if (pull.headRef !== target.head_ref) return `the head branch is ${pull.headRef}, not ${target.head_ref}`;
  // guard: the base branch is the plan's
  if (pull.baseRef !== target.base_ref) return `the base branch is ${pull.baseRef}, not ${target.base_ref}`;
  // guard: the head has not moved
  if (pull.tipSha !== target.head_sha && pull.tipSha !== target.final_sha) {
    return `the head moved from ${shortSha(target.head_sha)} to ${shortSha(pull.tipSha)}`;
  }
  return undefined;
}

export function requireFresh(plan: Plan, pull: Pull, file: string): void {
  const problem = whyStale(plan, pull);
  if (!problem) return;
  if (pull.state === "open") throw staleError(file, problem);
  // Planning again would be refused too.
  throw new ThreadplanError("stale", {
    problem: `${file} is stale: ${problem}`,
    next: pull.state === "closed"
      ? phrase`reopen it, and run ${useCase("apply", [file])} again`
      : phrase`answer what is left by hand; ${useCase("show", [file])} has your replies`,
  });
}

export function staleError(file: string, problem: string, details: readonly string[] = []): ThreadplanError {
  return new ThreadplanError("stale", {
    problem: `${file} is stale: ${problem}`,
    details,
    next: phrase`run ${useCase("plan", [file])}, which keeps your decisions, and review what changed`,
  });
}

/** Whether a step's effect is already there, may be written, or has to wait for a person. */
export function standingOf(kind: Step["do"], item: Item, live: Live): Standing {
  const { conversation } = live;
  if (!conversation) {
    const why = item.entry.kind === "output"
      ? "the output has expired, or this token cannot read it"
      : "the conversation was deleted";
    return { kind: "held", reason: why };
  }
  // guard: apply holds an internal note
  if (conversation.opening.comment.internal) return { kind: "held", reason: "it is an internal note" };
  const found = effectOf(kind, item, { ...live, conversation });
  if (found) return found;
  // guard: a changed conversation is held
  // guard: a title that changed is not overwritten
  const reason = driftOf(item, conversation) ?? whyNotAsPlanned(kind, item, { ...live, conversation });
  return reason ? { kind: "held", reason } : { kind: "pending" };
}

/** The step's standing if the forge already shows its effect. */
function effectOf(kind: Step["do"], item: Item, live: Live & { conversation: Conversation }): Standing | undefined {
  const { conversation } = live;
  const satisfiedIf = (isThere: boolean | undefined): Standing | undefined =>
    isThere ? { kind: "satisfied" } : undefined;
  switch (kind) {
    case "reply":
    case "finding":
    case "comment":
    case "edit": {
      const reply = publishedReply(kind, item, live);
      return reply &&
        (isRewordedSince(reply, item, live)
          ? { kind: "held", reason: "our reply is already there in other words; plan again to reword it" }
          : { kind: "satisfied", url: reply.comment.url });
    }
    case "metadata":
      return satisfiedIf(conversation.opening.hash === plannedHash(item));
    case "react":
      return satisfiedIf(reactionTarget(item, conversation).reacted);
    case "resolve":
    case "reopen":
      return satisfiedIf(conversation.thread?.resolved === (kind === "resolve"));
    // These belong to no entry; see `hasTakenEffect`.
    case "push":
    case "submit":
    case "request-review":
    case "command":
    case "run-workflow":
      return undefined;
    default:
      return kind satisfies never;
  }
}

/** Whether a drafted reply says that a fix is not pushed yet, although somebody has pushed it since the plan was made. */
// guard: a prepared fix that was pushed by hand is held
export function isOutdatedByPush(item: Item, plan: Plan, { pull }: View): boolean {
  const { final_sha: finalSha } = plan.target;
  return pull.tipSha === finalSha && !!item.observation.drafted_from &&
    announcedFixes(item, plan).some((action) => callsFixUnpushed(action, finalSha, wordingOf(plan)));
}

/** Whether the effect of a step that belongs to no entry is there. */
export function hasTakenEffect(
  { do: kind, bot = "", reviewer, after, workflow }: Step,
  plan: Plan,
  view: View,
): boolean {
  const { target, snapshot } = plan;
  if (kind === "run-workflow") {
    return Array.isArray(view.runs) && isStarted(replacementOfStep(plan, workflow), view.runs, target.final_sha);
  }
  if (kind === "push") return view.pull.tipSha === target.final_sha;
  if (reviewer) return requestsTo({ reviewer, after }, view.requests ?? []).length > 0;
  if (kind === "request-review") return wasRequested(bot, view.requests ?? [], target.final_sha);
  return kind === "command" && commandsSince(bot, snapshot, view).length > 0;
}

/** A bot's command has to be exact, so it cannot carry a marker. It counts as ours if we posted it after the plan. */
export function commandsSince(bot: string, snapshot: Plan["snapshot"], view: View): Comment[] {
  return generalComments(view).filter(({ kind, id, number, body, author }) =>
    kind === "comment" && body.trim() === summonsOf(bot) && sameActor(author, view.viewer) &&
    !snapshot.some((known) => known.id === id || known.comments.some((one) => one.id === number))
  );
}

/** How a conversation differs from the one that was decided. Our own writes and bots' status edits do not count. */
export function driftOf(item: Item, conversation: Conversation): string | undefined {
  const replies = unseenReplies(item, conversation).map(({ reason }) => reason);
  return [...changesSince(item.observation, conversation), ...replies].join("; ") || undefined;
}

export function reactionTarget({ observation }: Item, conversation: Conversation): Comment {
  return findComment(conversation, observation.thank ?? "") ?? conversation.opening.comment;
}

export function plannedHash({ entry }: Item): string {
  return textHash(replyText(entry) ?? "");
}

// guard: apply subtracts our published reply
function publishedReply(
  kind: Step["do"],
  item: Item,
  live: Required<Live> & { conversation: Conversation },
): OurReply | undefined {
  const { conversation } = live;
  const last = conversation.replies.at(-1);
  if (kind === "edit") return last?.textHash === plannedHash(item) ? last : undefined;
  const isPlanned = (reply: OurReply): boolean => reply.textHash === plannedHash(item);
  const now = asObservedNow(item, live);
  const since = repliesSince(item, conversation);
  const exact = since.find(isPlanned) ?? (isTextPublic(now) ? conversation.replies.findLast(isPlanned) : undefined);
  if (exact || !last || last.comment.number === item.observation.published?.id) return exact;
  if (saysWhatPlanSays(since.at(-1) ?? last, item, [live.viewer])) return last;
  // If another machine or tool has posted the same verdict in other words, that reply counts as published.
  return replyNeed(now) === "post" ? undefined : last;
}

function asObservedNow(item: Item, { conversation, viewer, policy }: Live & { conversation: Conversation }): Item {
  const observation = { ...item.observation, ...observeAgain(item, conversation, viewer, policy.bots) };
  return { entry: item.entry, observation };
}

/** A template's words may give way to a reply that is already there, but words that a person typed may not. */
// guard: other typed words are not taken for published
function isRewordedSince(reply: OurReply, item: Item, { viewer }: Live): boolean {
  return reply.textHash !== plannedHash(item) && holdsTypedWords(item) && reply.condition === "intact" &&
    sameActor(reply.comment.author, viewer);
}

function whyNotAsPlanned(
  kind: Step["do"],
  item: Item,
  live: Live & { conversation: Conversation },
): string | undefined {
  const { entry, observation } = item;
  const { conversation, policy } = live;
  const current = asObservedNow(item, live);
  const now = current.observation;
  const earlier = observation.published;
  if (earlier && !conversation.replies.some((reply) => reply.comment.number === earlier.id)) {
    return `our earlier reply ${earlier.id} is gone, or its author is not trusted here`;
  }
  if ((kind === "reply" || kind === "comment") && isList(entry)) {
    const index = entry.actions.findIndex(({ verdict }, index) =>
      verdict !== "context" && isPublic(current, index) && !isPublic(item, index)
    );
    if (index !== -1) return `another reply has answered request ${index + 1}; planning again leaves it out`;
  }
  if (kind === "edit") {
    const author = conversation.replies.at(-1)?.comment.author;
    if (author && !sameActor(author, live.viewer)) {
      return `the reply is ${author.login}'s, and not ours to reword; planning again makes this a new reply`;
    }
    if (isList(entry) && now.published?.id !== earlier?.id) {
      return "another reply has followed ours; planning again makes this a new reply";
    }
    // An edit replaces a review's whole body, and with it our replies to other comments.
    // guard: a review's body that several replies share is not edited
    if (readMarked(conversation.replies.at(-1)?.comment.body ?? "").length > 1) {
      return "that reply shares a review's body with others; reword it on the forge";
    }
    // guard: apply leaves a corrected reply alone
    if (now.published?.locked) return "a person corrected our reply";
  }
  // guard: a resolve is wanted by the live thread
  if (kind === "resolve" && wantedState(entry, !!now.bot, policy.resolve) !== "resolved") {
    return `the plan takes ${entry.by} for a bot, and the forge does not`;
  }
  if (kind === "reopen" && now.resolved_by && now.resolved_by !== observation.resolved_by) {
    return `${now.resolved_by} has resolved it since`;
  }
  return undefined;
}
