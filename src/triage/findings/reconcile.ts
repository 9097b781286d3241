import { excerptOf } from "../../review/excerpt.ts";
import { sha256, textHash } from "../../review/hash.ts";
import type { Conversation, Hunk, Pull } from "../../review/model.ts";
import type { Facts } from "../facts.ts";
import { newKey } from "../keys.ts";
import { observe } from "../observe.ts";
import { formatPlace } from "../place.ts";
import { isTyped, type Item } from "../replies.ts";
import type { Action, Entry, Observation } from "../schema.ts";
import { type Earlier, matchFindings } from "./matching.ts";
import { type Finding, type FindingsReport, SEVERITIES } from "./model.ts";
import { findingConversations, isFindingsSummary, summaryKey } from "./own-texts.ts";
import { type Leftovers, summaryText } from "./summary.ts";
import { reconcileThread, staysOpen } from "./threads.ts";
import { bodyOfPosted } from "./wording.ts";

export interface Round {
  pull: Pull;
  finalSha: string;
  conversations: readonly Conversation[];
  /** Their text is already safe to publish. */
  reports: readonly FindingsReport[];
  hunks: ReadonlyMap<string, readonly Hunk[]>;
  /** The most threads that one tool keeps open. */
  cap: number;
  /** The last plan's findings and summaries, if it was of the same commit. */
  earlier: readonly Item[];
  facts: Facts;
  resolvedHere(observation: Observation): boolean;
}

const NOTES: Readonly<Record<keyof Leftovers, string>> = {
  outside: "Outside the diff, so it goes in the summary.",
  doubtful: "It may be what an earlier thread is about, so it goes in the summary. `confirmed` opens a thread.",
  capped: "Over the cap on open threads, so it is only counted. `confirmed` opens a thread.",
};

/** The ledger with each report's word on its own threads, followed by the new findings and the summaries. */
export function withFindings(ledger: readonly Item[], round: Round): Item[] {
  const { conversations, reports, earlier } = round;
  const items = new Map(ledger.map((item) => [item.observation.id, item]));
  const keys = new Set([...ledger, ...earlier].map(({ entry }) => entry.key));
  const texts = new Map<string, { reply?: string; report: FindingsReport }>();
  const fresh = reports.flatMap((report) => {
    const { added, leftovers } = reconcile(report, items, round);
    const hasWords = report.findings.length > 0 || !!report.summary ||
      isPublished(summaryKey(report.tool), conversations);
    texts.set(summaryKey(report.tool), {
      report,
      reply: hasWords && !report.otherCommit ? summaryText(report, leftovers) : undefined,
    });
    return added.map(({ finding, note }) => findingItem(finding, report.tool, note, keys, round));
  });

  const opened = new Set(conversations.map(({ finding }) => finding?.id));
  const waiting = earlier.filter(({ entry, observation }) =>
    entry.kind === "finding" && !opened.has(observation.id) && !reports.some(({ tool }) => tool === entry.finding?.tool)
  );
  const summaries = conversations.filter(({ id, kind }) => kind === "summary" && isFindingsSummary(id))
    .flatMap((conversation) => summaryItem(conversation, texts.get(conversation.id), earlier));
  return [...items.values(), ...waiting, ...fresh, ...summaries];
}

/** Rules on the tool's threads in `items`, and returns the findings that have none, most severe first. */
function reconcile(
  report: FindingsReport,
  items: Map<string, Item>,
  round: Round,
): { added: { finding: Finding; note?: string }[]; leftovers: Leftovers } {
  const { finalSha, facts, resolvedHere } = round;
  const { findings, otherCommit } = report;
  const leftovers: Leftovers = { outside: [], doubtful: [], capped: [] };
  const threads = round.conversations.filter(({ finding }) => finding?.tool === report.tool);
  if (otherCommit) {
    return { added: findings.map((finding) => ({ finding, note: "The report is of another commit." })), leftovers };
  }

  const { sure, doubtful } = matchFindings(threads.map(earlierOf), findings, finalSha, facts);
  for (const thread of threads) {
    const maybe = doubtful.get(thread.id)?.map((index) => findings[index]!);
    const match = findings[sure.get(thread.id) ?? -1] ?? (maybe && { maybe });
    items.set(thread.id, reconcileThread(items.get(thread.id)!, thread, { report, match, finalSha, resolvedHere }));
  }

  const [matched, doubted] = [new Set(sure.values()), new Set([...doubtful.values()].flat())];
  // The cap is on open threads, not on new ones, or every rerun would post the next few.
  let room = round.cap - threads.filter((thread) => sure.has(thread.id) && staysOpen(thread)).length;
  const unmatched = [...findings.entries()].filter(([index]) => !matched.has(index))
    .sort(([, a], [, b]) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const added = unmatched.map(([index, reported]) => {
    const anchored = inDiff(reported, round.hunks);
    const reason = doubted.has(index) ? "doubtful" : !anchored ? "outside" : room-- <= 0 ? "capped" : undefined;
    if (reason) leftovers[reason].push(reported);
    return { finding: anchored ?? reported, note: reason && NOTES[reason] };
  });
  return { added, leftovers };
}

function earlierOf({ id, finding, thread, opening }: Conversation): Earlier {
  return {
    id,
    rule: finding!.rule,
    fingerprint: finding!.fingerprint,
    text: bodyOfPosted(finding!.posted.text),
    origin: { path: thread!.path, lines: thread!.reviewedLines },
    side: thread!.side,
    reviewedSha: opening.comment.reviewedSha,
    open: !thread!.resolved,
  };
}

/** The finding with lines that the forge will take: a range has to stay within one hunk. */
function inDiff(finding: Finding, hunks: Round["hunks"]): Finding | undefined {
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

function findingItem(finding: Finding, tool: string, note: string | undefined, keys: Set<string>, round: Round): Item {
  const { path, lines, side, rule, severity, label, body, suggestion, fingerprint } = finding;
  const id = `finding:${tool}:${sha256(JSON.stringify([round.finalSha, path, lines, side, rule, body])).slice(0, 12)}`;
  const [conversation] = findingConversations([id], round.pull, []) as [Conversation];
  const before = round.earlier.find(({ observation }) => observation.id === id);
  const key = before?.entry.key ?? newKey({ id, kind: "finding", thread: path ? { path } : undefined }, keys);
  keys.add(key);
  const action: Action = {
    claim: excerptOf(body),
    verdict: note ? "context" : "confirmed",
    seen: conversation.seen,
    decided_by: "findings",
    note,
  };
  const chosen = before?.entry.actions[0];
  // A hand edit leaves `decided_by`, but only a note makes a finding `context`.
  const isChosen = chosen &&
    (chosen.decided_by !== "findings" || chosen.verdict !== (chosen.note ? "context" : "confirmed"));
  const entry: Entry = {
    key,
    kind: "finding",
    by: tool,
    at: path && formatPlace({ path, lines }),
    url: round.pull.url,
    state: "open",
    finding: {
      tool,
      rule,
      severity: label ?? severity,
      side: side === "old" ? side : undefined,
      fingerprint,
      suggestion,
    },
    actions: [isChosen ? { ...chosen, decided_by: "person", note: undefined } : action],
    reply: body,
  };
  return withTypedWords(entry, conversation, before);
}

function summaryItem(
  conversation: Conversation,
  text: { reply?: string; report: FindingsReport } | undefined,
  earlier: readonly Item[],
): Item[] {
  const { id: key, opening, seen, replies } = conversation;
  const before = earlier.find(({ entry }) => entry.key === key);
  const reply = text ? text.reply : before?.entry.reply;
  if (!reply && replies.length === 0 && !text?.report.verdict) return [];
  const tool = key.slice(summaryKey("").length);
  const entry: Entry = {
    key,
    kind: "summary",
    by: tool,
    url: opening.comment.url,
    state: "open",
    finding: { tool, verdict: text ? text.report.verdict : before?.entry.finding?.verdict },
    actions: [{
      claim: "Keep one summary of this tool's findings current.",
      verdict: "context",
      seen,
      decided_by: "findings",
    }],
    reply,
  };
  return [withTypedWords(entry, conversation, before)];
}

function withTypedWords(entry: Entry, conversation: Conversation, before: Item | undefined): Item {
  const typed = before && isTyped(before) ? before.entry.reply : undefined;
  const drafted = typed || !entry.reply ? undefined : textHash(entry.reply);
  const observation = { ...observe(conversation, conversation.opening.author), entry: entry.key, excerpt: "", drafted };
  return { entry: { ...entry, reply: typed ?? entry.reply }, observation };
}

function isPublished(key: string, conversations: readonly Conversation[]): boolean {
  return conversations.some(({ id, replies }) => id === key && replies.length > 0);
}
