import { sameActor } from "../../model/actors.ts";
import { shortSha } from "../../model/place.ts";
import type { Advice } from "../action-parts.ts";
import { deletionOf } from "../anchors/deleted-file.ts";
import { likeness } from "../anchors/lines.ts";
import { changeAt, type Citation, type CitedChange, standingCode, traceOfChange } from "../evidence/citations.ts";
import { notPartOf, whyCommitIsMissing } from "../evidence/named-commits.ts";
import { awaitsDecision, evidenceContextOf, type LiveRequest, type TriageContext, withAdvice } from "../requests.ts";
import { type Followups, readFollowups } from "./followups.ts";
import { hasSeveralPoints } from "./points.ts";
import { isNear } from "./similarity.ts";
import { whyChangeIsStray } from "./stray-change.ts";

const SAME_SUBJECT = 0.4;
const SAME_WORDS = 0.7;

const CHANGES: Readonly<Record<CitedChange["kind"], string>> = {
  suggestion: "the suggestion is applied",
  changed: "the commented lines changed",
  gone: "the commented code is gone",
};

/** Proposes what the code and the follow-ups suggest. A changed line is not a fix, so nothing here decides. */
export function withProposal(request: LiveRequest, all: readonly LiveRequest[], context: TriageContext): LiveRequest {
  const isWanted = awaitsDecision(request) && request.item.entry.state === "open";
  return isWanted ? withAdvice(request, adviceOn(request, all, context)) : request;
}

function adviceOn(request: LiveRequest, all: readonly LiveRequest[], context: TriageContext): Advice {
  const { conversation, item: { observation } } = request;
  // Removed lines are numbered in the base, and whoever reopened a thread has objected.
  if (conversation.thread?.side === "old" || observation.reopened) return {};
  const followups = readFollowups(conversation, context.pullAuthor);
  const { author, objection } = followups;
  const changed = haveLinesChanged(request) ? CHANGES.changed : undefined;
  const noting = (doubt: string): Advice => changed ? { note: sentence(`${changed}, but ${doubt}`) } : {};
  if (author?.says === "unfinished") return noting(`comment ${author.remark.comment.number} may leave work to do`);
  if (author?.says === "refuses") {
    const citation = objection ? undefined : standingCode(request, context);
    // Nobody has checked that the author is right.
    return citation
      ? hinting(citation, "The author refused. This is the code as it stands.")
      : noting("the author refused");
  }

  const deletion = request.origin && deletionOf(request.origin, evidenceContextOf(request, context));
  const rewrite = deletion?.successor;

  const claim = claimOf(followups);
  const change = changeAt(request, context) ??
    (rewrite ? { kind: "gone", verdict: "superseded", evidence: deletion.evidence } : traceOfChange(request, context));
  const sign = claim ?? (change ? CHANGES[change.kind] : changed);
  if (!sign) return {};
  const alike = ({ asked }: LiveRequest): number => likeness(asked.claim, request.asked.claim);
  const [again] = all.filter((other) => raisesAgain(other, request, change, context))
    .sort((a, b) => alike(b) - alike(a));
  const doubt = (objection && `comment ${objection.comment.number} may object`) ??
    (again && `a later review raised it again in ${again.id}`) ?? whyCommitIsNoProof(followups, context);
  if (!doubt && !change && !claim) return noting("nothing of that change can be cited");
  if (doubt || !change) return { note: sentence(`${sign}, but ${doubt ?? whyNothingShows(request)}`) };
  const reviewed = observation.reviewed && request.origin && { sha: observation.reviewed, place: request.origin };
  const stray = reviewed && change.kind === "changed" && whyChangeIsStray(change.evidence, reviewed, request, context);
  if (stray) return { note: sentence(claim ? `${claim}, but ${stray}` : stray) };
  const reason = claim ? `${claim}, and ${CHANGES[change.kind]}` : sign;
  const weakness = rewrite && change.kind === "gone"
    ? `its file is deleted, but may be rewritten as ${rewrite}`
    : whyOnlyAHint(request, change, !!claim);
  return weakness ? hinting(change, sentence(`${reason}; ${weakness}`)) : proposing(change, sentence(reason));
}

/** Real support is the reviewer's own suggestion, or somebody's word together with a change, for a single point. */
function whyOnlyAHint(request: LiveRequest, change: CitedChange, isClaimed: boolean): string | undefined {
  const isSuggested = change.kind === "suggestion";
  if (change.isSlight) return "only a small part of them is new";
  if (!isClaimed && !isSuggested) return "nobody says that this fixes it";
  // What is said of a conversation with several requests may be about any of them.
  if (hasSeveralPoints(request.text) || (!isSuggested && request.item.entry.actions.length > 1)) {
    return "the remark has several points, and this may answer only some";
  }
  if (change.kind === "gone") return "it may have been rewritten elsewhere";
  return change.isTrace ? "the citation shows a change, and not that it fixes this" : undefined;
}

/** Lines that fit several places may stand unchanged in one of them. */
function haveLinesChanged({ origin, advice, item }: LiveRequest): boolean {
  const anchor = advice.anchor ?? item.entry.anchor;
  return !!origin?.lines && (anchor === "changed" || anchor === "symbol");
}

function hinting({ verdict, evidence }: Citation, reason: string): Advice {
  return { proposal: { verdict, by: "rule", reason, evidence, hint: true } };
}

function proposing({ verdict, evidence }: Citation, reason: string): Advice {
  return { proposal: { verdict, by: "rule", reason, evidence } };
}

function claimOf({ addressedIn, author }: Followups): string | undefined {
  if (addressedIn) return `the bot says addressed in ${shortSha(addressedIn)}`;
  return author && "the author says done";
}

function whyCommitIsNoProof(
  { addressedIn, author }: Followups,
  { facts, finalSha }: TriageContext,
): string | undefined {
  if (addressedIn && facts.ancestry(addressedIn, finalSha) !== "ancestor") {
    return `that commit ${notPartOf(facts.ancestry(addressedIn, finalSha), finalSha)}`;
  }
  return author && whyCommitIsMissing(author.remark.comment.body, finalSha, facts);
}

function whyNothingShows({ place, advice, item: { entry } }: LiveRequest): string {
  if (!place?.lines) return "it cannot be placed on any lines";
  const isChanged = advice.anchor ?? entry.anchor ?? entry.outdated;
  return isChanged ? "no change to the commented lines can be cited" : "the commented lines have not changed";
}

function raisesAgain(
  later: LiveRequest,
  first: LiveRequest,
  change: CitedChange | undefined,
  { facts }: TriageContext,
): boolean {
  const [then, now] = [first.item.observation.reviewed, later.item.observation.reviewed];
  if (!then || !now || then === now) return false;
  const [opening, repeat] = [first.conversation.opening, later.conversation.opening];
  const listed = repeat.comment.requests?.find(({ id }) => id === later.asked.id);
  const alike = likeness(first.asked.claim, later.asked.claim);
  const isSame = (!!first.conversation.thread && listed?.coveredBy === opening.comment.url) ||
    (alike >= SAME_SUBJECT && isAtTheSamePlace(first, later)) ||
    // Code that left its place may have been rewritten into a new file, with its fault.
    (change?.kind !== "suggestion" && alike >= SAME_WORDS && sameActor(opening.author, repeat.author) &&
      hasLeft(first, change) && !!later.origin && facts.file(then, later.origin.path).kind === "missing");
  if (!isSame) return false;
  // Ids grow with time only within one kind, and ancestry says nothing after a rebase.
  return opening.comment.kind === repeat.comment.kind
    ? repeat.comment.number.padStart(20, "0") > opening.comment.number.padStart(20, "0")
    : facts.ancestry(now, then) !== "ancestor";
}

function hasLeft({ advice, item }: LiveRequest, change: CitedChange | undefined): boolean {
  return change?.kind === "gone" || (advice.anchor ?? item.entry.anchor) === "symbol";
}

function isAtTheSamePlace({ place: a }: LiveRequest, { place: b }: LiveRequest): boolean {
  return !!a && a.path === b?.path && isNear(a.lines, b.lines);
}

function sentence(words: string): string {
  return `${words[0]!.toUpperCase()}${words.slice(1)}.`;
}
