// Everything that was said on the pull request, as a ledger that keeps the earlier decisions.
import { summaryKey, summarySources } from "../../core/findings/own-texts.ts";
import { withFindings } from "../../core/findings/reconcile.ts";
import type { CheckRun } from "../../core/model/check-runs.ts";
import { generalComments } from "../../core/model/general-comments.ts";
import type { ChangeRequest, Comment, Conversation, ReviewRequest, Unavailable } from "../../core/model/review.ts";
import type { Unverified } from "../../core/plan/schema.ts";
import { unverifiedIn } from "../../core/plan/unverified.ts";
import { buildLedger } from "../../core/triage/ledger/ledger.ts";
import { type MetadataField, metadataItems } from "../../core/triage/ledger/metadata.ts";
import { withOutputHistory } from "../../core/triage/ledger/output-history.ts";
import { wipedFromDescription } from "../../core/triage/ledger/overwritten.ts";
import { isReviewRun, outputsOf } from "../../core/triage/ledger/outputs.ts";
import { withRequests } from "../../core/triage/ledger/split-review.ts";
import { isOwnText, type Item } from "../../core/triage/replies/replies.ts";
import {
  isClosingSummary,
  requesterOf,
  summaryItem,
  summarySource,
  withCommandsDated,
} from "../../core/triage/replies/rereview.ts";
import type { Observation } from "../../core/triage/schema.ts";
import { SUMMARY } from "../../core/triggers/order.ts";
import type { AutomationRule } from "../../core/triggers/schema.ts";
import { type Journal, journalKey } from "../../journal/journal.ts";
import type { Message } from "../../lib/phrase.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { readCurrentHunks } from "./hunks.ts";
import type { Round } from "./load.ts";

export interface Feedback {
  items: Item[];
  conversations: Conversation[];
  /** Both are empty where the token may not read them. */
  requests: ReviewRequest[];
  runs: CheckRun[];
  changeRequests: ChangeRequest[];
  /** Empty unless the plan is strict. */
  unverified: Unverified[];
  warnings: Message[];
}

/** Brings the last ledger up to date with the conversations and the reports. `automations` tell which checks are reviews. */
export async function reconcile(
  round: Round,
  automations: readonly AutomationRule[],
  journal: Journal,
  runtime: Runtime,
): Promise<Feedback> {
  const { session, review, target: { final_sha: finalSha }, policy, previous, earlier, reports } = round;
  const reader = await session.reader();
  const earlierOutputs = earlier.filter(({ entry }) => entry.kind === "output");
  const listed = await reader.readRuns([
    ...new Set([
      review.pull.tipSha,
      // A run that was under way at the last plan may have ended after the head moved on.
      ...previous ? [previous.target.head_sha] : [],
      ...earlierOutputs.flatMap(({ observation }) => observation.reviewed ?? []),
    ]),
  ]);
  const runs = Array.isArray(listed) ? listed : [];
  const extras = [
    ...outputsOf(runs, { threads: review.threads, automations, snapshot: previous?.snapshot }),
    ...summariesOf(round),
  ];
  const conversations = await session.conversations({ ...withRequests(review, policy), extras }, policy);
  const timeline = conversations.some(({ opening }) => opening.author.bot) ? await reader.readReviewRequests() : [];
  const requests = Array.isArray(timeline) ? timeline : [];

  const verdicts = await reader.readChangeRequests();
  const changeRequests = Array.isArray(verdicts) ? verdicts : [];

  const resolvedHere = (observation: Observation): boolean =>
    ["done", "confirmed"].includes(journal.get(journalKey("resolve", observation))?.state ?? "");
  const read = await readLedger(round, conversations, requests, resolvedHere);
  const dated = policy.rereview ? withCommandsDated(read, earlier, previous?.target.final_sha) : read;
  // Outputs that this token cannot read have not expired, so they stay as they were.
  const ledger = Array.isArray(listed)
    ? withOutputHistory(dated, previous && earlier, runs, finalSha)
    : [...dated.filter(({ entry }) => entry.kind !== "output"), ...earlierOutputs];

  const hasFindings = reports.some(({ findings }) => findings.length > 0);
  const reported = {
    ...{ pull: review.pull, finalSha, conversations, reports, resolvedHere },
    hunks: hasFindings ? await readCurrentHunks(reader, review.pull, runtime) : new Map(),
    suggestionLines: round.capabilities.suggestionLines,
    cap: round.config.maxFindings,
    trustedTools: round.config.trustedTools,
    reportedAt: new Map(earlier.map(({ entry, observation }) => [observation.id, entry.finding?.reported?.sha])),
    earlier: previous?.target.final_sha === finalSha ? earlier.filter(({ entry }) => entry.finding) : [],
  };
  const { items, unlisted } = await session.withFacts((facts) => withFindings(ledger, { ...reported, facts }));
  // What blocks a strict plan needs no warning as well.
  const doubts = policy.strict
    ? { unverified: unverifiedIn(review, listed, automations, policy), warnings: [] }
    : { unverified: [], warnings: warningsAbout(listed, automations) };
  const warnings = [
    ...doubts.warnings,
    ...wipedFromDescription(earlier, items),
    ...unlisted > 0 ? [`The plan has no room to list ${unlisted} of the findings that get no thread`] : [],
    ...Array.isArray(timeline)
      ? []
      : [`Who was asked for a review cannot be read, so the plan knows of no request: ${timeline.unavailable}`],
    ...Array.isArray(verdicts)
      ? []
      : [`Whether a reviewer has requested changes cannot be read: ${verdicts.unavailable}`],
  ];
  return { items, conversations, requests, runs, changeRequests, ...doubts, warnings };
}

/** The title, the description and the closing summary. They answer nobody, so they need no advice. */
export function ownItems(
  { review, policy, earlier }: Round,
  { conversations }: Feedback,
  typed: Partial<Record<MetadataField, string>>,
): Item[] {
  const summary = conversations.find(isClosingSummary);
  const before = earlier.find(({ entry }) => entry.key === SUMMARY);
  return [
    ...metadataItems(review.pull, earlier, typed, !!policy.strict),
    ...summary ? [summaryItem(summary, before, generalComments(review))] : [],
  ];
}

function summariesOf({ review, target, policy, reports, earlier }: Round): Comment[] {
  return [
    ...policy.rereview ? [summarySource(review.pull, target.final_sha)] : [],
    ...summarySources(review.pull, generalComments(review), [
      ...reports.map(({ tool }) => summaryKey(tool)),
      ...earlier.filter(({ entry }) => entry.kind === "summary").map(({ entry }) => entry.key),
    ]),
  ];
}

async function readLedger(
  { session, review, target, policy, previous }: Round,
  conversations: readonly Conversation[],
  requests: readonly ReviewRequest[],
  resolvedHere: (observation: Observation) => boolean,
): Promise<Item[]> {
  const isFeedback = ({ kind }: { kind: string }): boolean => !isOwnText(kind);
  const input = {
    ...{ review, policy, resolvedHere, finalSha: target.final_sha },
    planPaths: await session.planCommits.paths(review.pull.url),
    conversations: conversations.filter(isFeedback),
    previous: previous &&
      {
        ...previous,
        ledger: previous.ledger.filter(isFeedback),
        finalSha: previous.target.final_sha,
        headSha: previous.target.head_sha,
      },
  };
  const items = await session.withFacts((facts) => buildLedger({ ...input, facts }));
  return items.map(({ entry, observation }) => {
    const requester = observation.bot ? requesterOf({ login: entry.by, bot: true }, requests) : undefined;
    return { entry: { ...entry, requested_by: requester }, observation };
  });
}

function warningsAbout(runs: CheckRun[] | Unavailable, automations: readonly AutomationRule[]): string[] {
  if (!Array.isArray(runs)) return [`What checks report is not in the plan: ${runs.unavailable}`];
  const running = runs.filter((run) =>
    run.status === "pending" && run.statusLine === undefined && isReviewRun(run, automations)
  );
  return [...new Set(running.map(({ name }) => `${name} is still reviewing. Plan again when it has ended.`))];
}
