// Whether a pull request can be merged, and whose turn it is.
import { withoutUndefined } from "../../lib/collections.ts";
import { sameActor } from "../model/actors.ts";
import { statementsOf } from "../model/markers/markers.ts";
import type { MergeState } from "../model/merge-state.ts";
import type { Actor, ChangeRequest, Conversation, Pull, Unavailable } from "../model/review.ts";
import type { Unreviewed } from "../triage/schema.ts";
import type { PullStatus, WaitingOn } from "./schema.ts";

type Turn = PullStatus["turn"];

export type Unread = "pull-request" | "mergeability" | "reviews" | "checks" | "plan" | "local-commits";

export interface StatusFacts {
  pull: Pick<Pull, "author" | "draft" | "conflicts" | "tipSha" | "reportedSha">;
  conversations: readonly Conversation[];
  merge: MergeState | Unavailable;
  changeRequests: readonly ChangeRequest[] | Unavailable;
  /** The names of the head's checks. */
  checks: { failing: readonly string[]; running: readonly string[] } | Unavailable;
  /** Whether the status is asked for by a running check of the head, which `checks` leaves out. */
  isAskedByCheck?: boolean;
  unreviewed: readonly Unreviewed[];
  /** How many of a model's proposals in the local plan wait for a person. */
  proposals?: number;
  unpublishedSteps: number | Unavailable;
  unpushedCommits: number | Unavailable;
}

export interface Wait extends WaitingOn {
  /** Absent where nobody is at work on it and it may be harmless. It then falls to the author once all else is done. */
  turn?: Turn;
  /** For open threads: how many of them have the author's word last. */
  answered?: number;
  /** For open threads: how many of the answered ones wait for a promised fix, for a reviewer, and for the author to close. */
  owed?: number;
  withReviewers?: number;
  toClose?: number;
  /** How many of `toClose` are bots' threads that a plan has answered, so that a round asks nothing about them. */
  decided?: number;
  /** The checks' names, or the reason as the forge or the bot gave it. */
  details?: readonly string[];
}

export interface Assessment {
  ready: boolean;
  turn: Turn;
  waits: Wait[];
}

/** For a pull request that is open. */
export function assess(facts: StatusFacts): Assessment {
  const known = [
    ...branchWaits(facts),
    ...changeWaits(facts),
    ...threadWaits(facts),
    ...counted("proposals", facts.proposals ?? 0, "plan"),
    ...counted("unpublished-steps", facts.unpublishedSteps, "plan"),
    ...counted("unpushed-commits", facts.unpushedCommits, "local-commits"),
    ...checkWaits(facts),
    ...reviewWaits(facts),
  ];
  return assessmentOf([...known, ...gateWaits(facts, known)]);
}

export function assessmentOf(waits: Wait[]): Assessment {
  const first = (["you", "reviewers", "ci", "nobody"] as const).find((turn) => waits.some((one) => one.turn === turn));
  return { ready: waits.length === 0, turn: first ?? (waits.length > 0 ? "you" : "nobody"), waits };
}

export function unknown(what: Unread, why: string): Wait {
  return { code: "unknown", who: what, details: [why] };
}

export function toPullStatus({ url, ready, turn, waits }: Assessment & { url: string }): PullStatus {
  return { url, ready, turn, waiting_on: waits.map(({ code, who, count }) => withoutUndefined({ code, who, count })) };
}

/** Those that need the author come first, then those that only need merging. Otherwise the order is kept. */
export function neediestFirst<T extends Assessment>(pulls: readonly T[]): T[] {
  const rank = ({ ready, turn }: T): number => ready ? 1 : { you: 0, reviewers: 2, ci: 3, nobody: 4 }[turn];
  return pulls.toSorted((a, b) => rank(a) - rank(b));
}

function branchWaits({ pull, merge }: StatusFacts): Wait[] {
  const codes = [
    pull.draft && "draft" as const,
    pull.conflicts && "conflicts" as const,
    "gate" in merge && merge.gate === "behind" && "behind" as const,
  ];
  return codes.flatMap((code) => code ? [{ code, turn: "you" }] : []);
}

function changeWaits(facts: StatusFacts): Wait[] {
  const { changeRequests, merge } = facts;
  if ("unavailable" in changeRequests) return [unknown("reviews", changeRequests.unavailable)];
  const isRefused = "approval" in merge && merge.approval === "refused";
  const requests: readonly ChangeRequest[] = changeRequests.length === 0 && isRefused ? [{}] : changeRequests;
  return requests.map((request) => ({
    code: "changes-requested",
    who: request.by?.login,
    turn: isHandedBack(request, facts) ? "reviewers" : "you",
  }));
}

/** Whether the reviewer has been asked again, or has an answer to read and no thread that lacks one. */
function isHandedBack({ by, url }: ChangeRequest, { merge, conversations, pull }: StatusFacts): boolean {
  if ("awaited" in merge && merge.awaited.some((one) => !by || sameActor(one, by))) return true;
  const theirs = conversations.filter(({ opening: { comment }, thread }) =>
    by && sameActor(comment.author, by) && (thread ? !thread.resolved : comment.url === url)
  );
  // A review's body often only points at its threads, and is then never answered.
  return theirs.some((one) => isAnswered(one, pull.author)) &&
    theirs.every((one) => (!one.thread || isAnswered(one, pull.author)) && !owesFix(one));
}

function threadWaits({ conversations, pull }: StatusFacts): Wait[] {
  const open = conversations.filter(({ thread }) => thread && !thread.resolved);
  if (open.length === 0) return [];
  const answered = open.filter((one) => isAnswered(one, pull.author));
  // Most bots never come back to a thread, so closing theirs falls to the author, as does closing the author's own.
  const isReviewers = ({ opening: { author } }: Conversation): boolean =>
    !author.bot && !sameActor(author, pull.author);
  const turn = answered.length < open.length || open.some(owesFix)
    ? "you"
    : open.some(isReviewers)
    ? "reviewers"
    : undefined;
  const settled = answered.filter((one) => !owesFix(one));
  const toClose = settled.filter((one) => !isReviewers(one));
  return [{
    code: "open-threads",
    count: open.length,
    turn,
    answered: answered.length,
    owed: answered.length - settled.length,
    withReviewers: settled.length - toClose.length,
    toClose: toClose.length,
    decided: toClose.filter(({ replies, opening }) => replies.length > 0 && opening.author.bot).length,
  }];
}

/** The last word is a published reply that agrees with the remark, and says that it is not fixed yet. */
function owesFix({ remarks, replies, finding }: Conversation): boolean {
  const last = remarks.findLast(({ role }) => role !== "acknowledgement")!;
  const reply = finding ? undefined : replies.find(({ comment }) => comment.id === last.comment.id);
  return statementsOf(reply?.disposition ?? "").some(([, verdict]) => verdict === "confirmed");
}

/** A reply that a plan published speaks for the author, except in a finding's thread, where it is the tool's. */
function isAnswered({ remarks, finding }: Conversation, author: Actor): boolean {
  const last = remarks.findLast(({ role }) => role !== "acknowledgement")!;
  const speaker = last.comment.author;
  if (finding) return sameActor(speaker, author) && !sameActor(speaker, finding.posted.comment.author);
  return last.role === "ours" || sameActor(speaker, author);
}

function counted(code: Wait["code"], count: number | Unavailable, what: Unread): Wait[] {
  if (typeof count !== "number") return [unknown(what, count.unavailable)];
  return count > 0 ? [{ code, count, turn: "you" }] : [];
}

function checkWaits({ checks, merge, isAskedByCheck }: StatusFacts): Wait[] {
  const listed = (code: Wait["code"], turn: Turn, details: readonly string[]): Wait[] =>
    details.length > 0 ? [{ code, count: details.length, turn, details }] : [];
  const waits = "unavailable" in checks
    ? [unknown("checks", checks.unavailable)]
    : [...listed("checks-failing", "you", checks.failing), ...listed("checks-running", "ci", checks.running)];
  const isUnlisted = !isAskedByCheck && "gate" in merge && merge.gate === "checks-running" &&
    !waits.some(({ turn }) => turn === "ci");
  return isUnlisted ? [...waits, { code: "checks-running", turn: "ci" }] : waits;
}

function reviewWaits({ merge, unreviewed, changeRequests }: StatusFacts): Wait[] {
  const bots = unreviewed.map(({ by, reason }): Wait => ({ code: "bot-not-reviewed", who: by, details: [reason] }));
  if ("unavailable" in merge || merge.approval === "given") return bots;
  const requests = "unavailable" in changeRequests ? undefined : changeRequests;
  const code = merge.approval === "required" ? "review-required" : "review-requested";
  // Whoever requested changes is listed for that.
  const named = merge.awaited.filter((one) => !requests?.some(({ by }) => by && sameActor(by, one)));
  const waits = named.map(({ login }): Wait => ({ code, who: login, turn: "reviewers" }));
  if (merge.unnamedAwaited > 0) waits.push({ code, count: merge.unnamedAwaited, turn: "reviewers" });
  if (code === "review-required" && waits.length === 0) {
    waits.push({ code, count: merge.approvalsLeft, turn: "reviewers" });
  }
  if (merge.approval === "unknown" && requests) waits.push(unknown("reviews", "the approvals are hidden"));
  return [...waits, ...bots];
}

/** What a rule of the forge can wait for. If one of these is listed, it may be all that closes the gate. */
const GATE_CAUSES: readonly Wait["code"][] = [
  "draft",
  "conflicts",
  "changes-requested",
  "open-threads",
  "checks-failing",
  "checks-running",
  "review-required",
];

function gateWaits({ pull, merge, isAskedByCheck }: StatusFacts, known: readonly Wait[]): Wait[] {
  if ("unavailable" in merge) return [unknown("mergeability", merge.unavailable)];
  // Until the pull request reports the branch's tip, what the forge says is about an older commit.
  if (merge.gate === "computing" || pull.conflicts === undefined || pull.reportedSha !== pull.tipSha) {
    return [{ ...unknown("mergeability", "the forge is still working it out"), turn: "ci" }];
  }
  if (isAskedByCheck && merge.mayBeChecks) return [];
  const isUnexplained = merge.gate === "blocked" && !known.some(({ code }) => GATE_CAUSES.includes(code));
  return isUnexplained ? [{ code: "blocked", details: [merge.reason] }] : [];
}
