import type { Capabilities } from "../../review/capabilities.ts";
import { excerptOf } from "../../review/excerpt.ts";
import { sha256, textHash } from "../../review/hash.ts";
import type { Conversation, Hunk, Pull } from "../../review/model.ts";
import type { Facts } from "../facts.ts";
import { newKey } from "../keys.ts";
import { observe } from "../observe.ts";
import { formatPlace } from "../place.ts";
import { isTyped, type Item } from "../replies.ts";
import type { Action, Entry, Observation } from "../schema.ts";
import { matchFindings } from "./matching.ts";
import { type Finding, type FindingsReport, SEVERITIES } from "./model.ts";
import { findingConversations, isFindingsSummary, summaryKey } from "./own-texts.ts";
import { type Leftovers, summaryText } from "./summary.ts";
import { reconcileThread, staysOpen } from "./threads.ts";
import type { Earlier } from "./trail.ts";
import { bodyOfPosted, NOTES } from "./wording.ts";

export interface Round {
  pull: Pull;
  finalSha: string;
  conversations: readonly Conversation[];
  /** Their text is already safe to publish. */
  reports: readonly FindingsReport[];
  hunks: ReadonlyMap<string, readonly Hunk[]>;
  suggestionLines: Capabilities["suggestionLines"];
  /** The most threads that one tool keeps open. */
  cap: number;
  /** The last plan's findings and summaries, if it was of the same commit. */
  earlier: readonly Item[];
  facts: Facts;
  resolvedHere(observation: Observation): boolean;
}

/** A finding that has no thread. */
interface Added {
  id: string;
  finding: Finding;
  note?: string;
  /** What a person made of it in the last plan. */
  chosen?: Action;
}

type Summary = Pick<FindingsReport, "verdict"> & { reply?: string };

/** The ledger with each report's word on its own threads, followed by the new findings and the summaries. */
export function withFindings(ledger: readonly Item[], round: Round): Item[] {
  const { conversations, reports, earlier } = round;
  const items = new Map(ledger.map((item) => [item.observation.id, item]));
  for (const thread of conversations.filter(({ finding }) => finding)) {
    items.set(thread.id, reconcileThread(items.get(thread.id)!, thread));
  }
  const keys = new Set([...ledger, ...earlier].map(({ entry }) => entry.key));
  const texts = new Map<string, Summary>();
  const fresh = reports.flatMap((report) => {
    const { added, leftovers } = reconcile(report, items, round);
    const hasWords = report.findings.length > 0 || !!report.summary ||
      isPublished(summaryKey(report.tool), conversations);
    texts.set(
      summaryKey(report.tool),
      report.otherCommit
        ? {}
        : { verdict: report.verdict, reply: hasWords ? summaryText(report, leftovers) : undefined },
    );
    return added.map((one) => findingItem(one, report.tool, keys, round));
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
): { added: Added[]; leftovers: Leftovers } {
  const { finalSha, facts, resolvedHere } = round;
  const { tool, findings, otherCommit, incomplete } = report;
  const leftovers: Leftovers = { outside: [], doubtful: [], capped: [] };
  const ids = findings.map(({ path, lines, side, rule, body, suggestion }) =>
    `finding:${tool}:${sha256(JSON.stringify([finalSha, path, lines, side, rule, body, suggestion])).slice(0, 12)}`
  );
  if (otherCommit) {
    return {
      added: findings.map((finding, index) => ({ id: ids[index]!, finding, note: NOTES.otherCommit })),
      leftovers,
    };
  }

  const threads = round.conversations.filter(({ finding }) => finding?.tool === tool);
  const byId = new Map(ids.map((id, index) => [id, findings[index]!]));
  const known = threads.map((thread) => earlierOf(thread, byId.get(thread.finding!.id ?? "")));
  const { sure, doubtful } = matchFindings(known, findings, finalSha, facts);
  for (const thread of threads) {
    const maybe = doubtful.get(thread.id)?.map((index) => findings[index]!);
    const match = findings[sure.get(thread.id) ?? -1] ?? byId.get(thread.finding!.id ?? "") ?? (maybe && { maybe });
    items.set(thread.id, reconcileThread(items.get(thread.id)!, thread, { report, match, finalSha, resolvedHere }));
  }

  const [matched, doubted] = [new Set(sure.values()), new Set([...doubtful.values()].flat())];
  // The cap is on open threads, not on new ones, or every rerun would post the next few.
  let room = round.cap -
    threads.filter((one) =>
      sure.has(one.id) ? staysOpen(one) : !one.thread?.resolved && (!!incomplete || doubtful.has(one.id))
    ).length;
  const choices = choicesIn(round.earlier);
  const unmatched = [...findings.entries()].filter(([index]) => !matched.has(index))
    .sort(([, a], [, b]) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const added = unmatched.map(([index, reported]): Added => {
    const [id, anchored] = [ids[index]!, inDiff(reported, round.hunks)];
    const chosen = anchored && choices.get(id);
    if (anchored && chosen) {
      if (chosen.verdict === "confirmed") room--;
      return { id, finding: anchored, chosen };
    }
    const reason = !anchored ? "outside" : doubted.has(index) ? "doubtful" : room-- <= 0 ? "capped" : undefined;
    if (reason) leftovers[reason].push(reported);
    return { id, finding: anchored ?? reported, note: reason && NOTES[reason] };
  });
  return { added, leftovers };
}

/** A hand edit leaves `decided_by`, but only a note makes a finding `context`. */
function choicesIn(earlier: readonly Item[]): Map<string, Action> {
  return new Map(earlier.flatMap(({ entry, observation }) => {
    const action = entry.actions[0]!;
    const isChosen = action.decided_by !== "findings" || action.verdict !== (action.note ? "context" : "confirmed");
    return isChosen ? [[observation.id, { ...action, decided_by: "person", note: undefined }]] : [];
  }));
}

/** `source` is the very finding that it was opened for, whose words a person may have changed. */
function earlierOf({ id, finding, thread, opening }: Conversation, source: Finding | undefined): Earlier {
  return {
    id,
    rule: finding!.rule,
    fingerprint: finding!.fingerprint,
    text: source?.body ?? bodyOfPosted(finding!.posted.text),
    origin: { path: thread!.path ?? "", lines: thread!.reviewedLines },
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

function findingItem({ id, finding, note, chosen }: Added, tool: string, keys: Set<string>, round: Round): Item {
  const { path, lines, side, rule, severity, label, body, suggestion, fingerprint } = finding;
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
      range: round.suggestionLines === "fence" && suggestion !== undefined && lines
        ? `-${lines.end - lines.start}+0`
        : undefined,
    },
    actions: [chosen ?? action],
    reply: body,
  };
  return withTypedWords(entry, conversation, before);
}

function summaryItem(
  conversation: Conversation,
  text: Summary | undefined,
  earlier: readonly Item[],
): Item[] {
  const { id: key, opening, seen, replies } = conversation;
  const before = earlier.find(({ entry }) => entry.key === key);
  const reply = text ? text.reply : before?.entry.reply;
  if (!reply && replies.length === 0 && !text?.verdict) return [];
  const tool = key.slice(summaryKey("").length);
  const entry: Entry = {
    key,
    kind: "summary",
    by: tool,
    url: opening.comment.url,
    state: "open",
    finding: { tool, verdict: text ? text.verdict : before?.entry.finding?.verdict },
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
