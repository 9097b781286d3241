import { LIMITS } from "../../lib/limits.ts";
import { sha256 } from "../model/hash.ts";
import type { Conversation } from "../model/review.ts";
import { markStale } from "../triage/ledger/stale-marks.ts";
import { bodyOfPosted, whyWithheld } from "../triage/replies/finding-text.ts";
import { isTyped, type Item } from "../triage/replies/replies.ts";
import type { Action } from "../triage/schema.ts";
import { namespaceOf } from "./formats/join.ts";
import { findingItem, type Summary, summaryItem, type UnpostedFinding } from "./items.ts";
import { commitAfterIncomplete, hasChangedSinceReported, summarisedCommit } from "./last-report.ts";
import { matchFindings } from "./matching.ts";
import { type Finding, type FindingsReport, SEVERITIES } from "./model.ts";
import { hasUnmatchedThread, isFindingsSummary, summaryKey, UNMATCHED } from "./own-texts.ts";
import type { FindingsRound } from "./round.ts";
import { type Leftovers, summaryText } from "./summary.ts";
import { isLeftOpen, reconcileThread, staysOpen } from "./threads.ts";
import type { PostedThread } from "./track-thread.ts";

/** Decides each tool's threads from its report, and adds the new findings and the summaries to the ledger. */
export function withFindings(ledger: readonly Item[], round: FindingsRound): { items: Item[]; unlisted: number } {
  const { conversations, reports, earlier, finalSha } = round;
  const items = new Map(ledger.map((item) => [item.observation.id, item]));
  for (const thread of conversations.filter(({ finding }) => finding)) {
    items.set(thread.id, reconcileThread(items.get(thread.id)!, thread, round));
  }
  const keys = new Set([...ledger, ...earlier].map(({ entry }) => entry.key));
  const texts = new Map<string, Summary>();
  const opened = new Set(conversations.map(({ finding }) => finding?.id));
  const waiting = earlier.filter(({ entry, observation }) =>
    entry.kind === "finding" && !opened.has(observation.id) && !reports.some(({ tool }) => tool === entry.finding?.tool)
  ).map((item) => staleIfUnmatched(item, round));
  const room = { ...LIMITS.withheldFindings };
  for (const { entry } of waiting) {
    if (whyWithheld(entry)) takesRoom({ body: entry.reply ?? "", suggestion: entry.finding?.suggestion }, room);
  }
  const reworded = new Set(earlier.filter(isTyped).map(({ observation }) => observation.id));
  let unlisted = 0;
  const fresh = reports.flatMap((report) => {
    const { added, leftovers, commit } = reconcile(report, items, round);
    const listed = added.filter((one) => !one.withheld || takesRoom(one.finding, room) || reworded.has(one.id));
    unlisted += added.length - listed.length;
    const hasWords = report.findings.length > 0 || !!report.summary ||
      isPublished(summaryKey(report.tool), conversations);
    texts.set(
      summaryKey(report.tool),
      report.otherCommit ? {} : {
        verdict: report.verdict,
        commit,
        reply: hasWords ? summaryText(report, leftovers, finalSha, listed.length === added.length) : undefined,
      },
    );
    return listed.map((one) => findingItem(one, report.tool, keys, round));
  });

  const summaries = conversations.filter(({ id, kind }) => kind === "summary" && isFindingsSummary(id))
    .flatMap((conversation) => summaryItem(conversation, texts.get(conversation.id), earlier));
  return { items: [...items.values(), ...waiting, ...fresh, ...summaries], unlisted };
}

/** Only a report can tell whether a thread that another run has opened since is about a finding that is still waiting. */
function staleIfUnmatched(item: Item, { conversations, reportedAt }: FindingsRound): Item {
  const { entry } = item;
  const action = entry.actions[0]!;
  const mayRepeat = action.verdict === "confirmed" &&
    hasUnmatchedThread(entry.finding?.tool, reportedAt, conversations);
  return mayRepeat ? { ...item, entry: { ...entry, actions: [markStale(action, "replied", UNMATCHED)] } } : item;
}

/** Whether the plan still has room to list a finding that gets no thread. Past that, the summary only counts it. */
function takesRoom(
  { body, suggestion = "" }: Pick<Finding, "body" | "suggestion">,
  room: { count: number; characters: number },
): boolean {
  room.characters -= body.length + suggestion.length;
  room.count -= 1;
  return room.count >= 0 && room.characters >= 0;
}

/** Decides the tool's threads in `items`, and returns the findings that have none, most severe first. */
function reconcile(
  report: FindingsReport,
  items: Map<string, Item>,
  round: FindingsRound,
): { added: UnpostedFinding[]; leftovers: Leftovers; commit?: string } {
  const { finalSha, facts, resolvedHere } = round;
  const { tool, findings, otherCommit, incomplete } = report;
  const leftovers: Leftovers = { outside: [], doubtful: [], capped: [] };
  const ids = findings.map(({ path, lines, side, rule, body, suggestion }) =>
    `finding:${tool}:${sha256(JSON.stringify([finalSha, path, lines, side, rule, body, suggestion])).slice(0, 12)}`
  );
  if (otherCommit) {
    return {
      added: findings.map((finding, index) => ({ id: ids[index]!, finding, withheld: "other-commit" })),
      leftovers,
    };
  }

  const threads = round.conversations.filter(({ finding }) => finding?.tool === tool);
  const byId = new Map(ids.map((id, index) => [id, findings[index]!]));
  const known = threads.map((thread) => postedThreadOf(thread, byId.get(thread.finding!.id ?? "")));
  const { sure, doubtful } = matchFindings(known, findings, finalSha, facts);
  const summarised = summarisedCommit(tool, round.conversations);
  const isTrusted = round.trustedTools.map(namespaceOf).includes(tool);
  const leftOpen = new Set<string>();
  for (const thread of threads) {
    const maybe = doubtful.get(thread.id)?.map((index) => findings[index]!);
    const match = findings[sure.get(thread.id) ?? -1] ?? byId.get(thread.finding!.id ?? "") ?? (maybe && { maybe });
    const mayBeFixed = (): boolean => isTrusted || hasChangedSinceReported(thread, summarised, round);
    const reported = { report, match, finalSha, resolvedHere, mayBeFixed };
    if (!match && isLeftOpen(thread, reported)) leftOpen.add(thread.id);
    items.set(thread.id, reconcileThread(items.get(thread.id)!, thread, round, reported));
  }

  const [matched, doubted] = [new Set(sure.values()), new Set([...doubtful.values()].flat())];
  // The cap is on open threads, not on new ones, or every rerun would post the next few.
  let room = round.cap -
    threads.filter((one) =>
      sure.has(one.id)
        ? staysOpen(one)
        : !one.thread?.resolved && (!!incomplete || doubtful.has(one.id) || leftOpen.has(one.id))
    ).length;
  const whyNoThread = (index: number, anchored: Finding | undefined): keyof Leftovers | undefined => {
    if (!anchored) return "outside";
    if (doubted.has(index)) return "doubtful";
    return room-- > 0 ? undefined : "capped";
  };
  const choices = choicesIn(round.earlier);
  const unmatched = [...findings.entries()].filter(([index]) => !matched.has(index))
    .sort(([, a], [, b]) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const added = unmatched.map(([index, reported]): UnpostedFinding => {
    const [id, anchored] = [ids[index]!, inDiff(reported, round.hunks)];
    const chosen = anchored && choices.get(id);
    if (anchored && chosen) {
      if (chosen.verdict === "confirmed") room--;
      return { id, finding: anchored, chosen };
    }
    const reason = whyNoThread(index, anchored);
    if (reason) leftovers[reason].push(reported);
    return { id, finding: anchored ?? reported, withheld: reason };
  });
  const stillReported = threads.filter(({ id, finding }) =>
    sure.has(id) || doubtful.has(id) || byId.has(finding!.id ?? "")
  );
  return { added, leftovers, commit: incomplete ? commitAfterIncomplete(stillReported, summarised, round) : finalSha };
}

/** The findings that a person decided. A hand edit shows as a verdict that planning would not give. */
function choicesIn(earlier: readonly Item[]): Map<string, Action> {
  return new Map(earlier.flatMap(({ entry, observation }) => {
    const action = entry.actions[0]!;
    const isChosen = action.decided_by !== "findings" ||
      action.verdict !== (whyWithheld(entry) ? "context" : "confirmed");
    return isChosen ? [[observation.id, { ...action, decided_by: "person", note: undefined }]] : [];
  }));
}

/** If the report has the finding that the thread was opened for, its text is used: a person may have reworded ours. */
function postedThreadOf({ id, finding, thread, opening }: Conversation, source: Finding | undefined): PostedThread {
  return {
    id,
    rule: finding!.rule,
    fingerprint: finding!.fingerprint,
    text: source?.body ?? bodyOfPosted(finding!.posted.text),
    origin: { path: thread!.path!, lines: thread!.reviewedLines },
    side: thread!.side,
    reviewedSha: opening.comment.reviewedSha,
    open: !thread!.resolved,
  };
}

/** The finding with lines that the forge will take: a range has to stay within one hunk. */
function inDiff(finding: Finding, hunks: FindingsRound["hunks"]): Finding | undefined {
  const { path = "", lines, side } = finding;
  const hunk = lines &&
    hunks.get(path)?.map((one) => one[side]).find((one) => one && one.start <= lines.end && lines.start <= one.end);
  if (!hunk) return undefined;
  if (hunk.start <= lines.start && lines.end <= hunk.end) return finding;
  // On fewer lines than it was written for, a suggestion would do damage.
  return {
    ...finding,
    lines: { start: Math.max(hunk.start, lines.start), end: Math.min(hunk.end, lines.end) },
    suggestion: undefined,
  };
}

function isPublished(key: string, conversations: readonly Conversation[]): boolean {
  return conversations.some(({ id, replies }) => id === key && replies.length > 0);
}
