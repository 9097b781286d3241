// Scores a judge on labelled cases, through the same questions and checks as `plan --judge`.
// Each line of the file is a case in JSON: `label` (the right verdict), `path`, `line`, `comment` and `then` (the
// reviewed file). Optional are `now` (the final file, or null if it is deleted), `now_line` and the author's `replies`.
// The first figure is the precision of the verdicts that settle a remark, since a wrong one closes a thread.
// tests/judge/model-labelled.jsonl shows the format. Its four cases are model-labelled, and measure nothing.
import { readFileSync } from "node:fs";
import process from "node:process";
import { judgeRequests } from "../../src/app/plan/models/judging.ts";
import type { Session } from "../../src/app/session/session.ts";
import { conversationsOf } from "../../src/core/model/conversation.ts";
import type { Actor, Comment, FileAt, Thread } from "../../src/core/model/review.ts";
import { excerptOf } from "../../src/core/model/text/excerpt.ts";
import { joinParts } from "../../src/core/triage/action-parts.ts";
import { describe, observe } from "../../src/core/triage/ledger/observe.ts";
import { DEFAULT_POLICY } from "../../src/core/triage/policy.ts";
import type { Item } from "../../src/core/triage/replies/replies.ts";
import { liveRequestsOf } from "../../src/core/triage/requests.ts";
import type { Action } from "../../src/core/triage/schema.ts";
import { needsEvidence, type Verdict, VERDICTS } from "../../src/core/triage/verdicts.ts";
import { systemClock } from "../../src/lib/clock.ts";
import { validate } from "../../src/lib/documents/validate.ts";
import { redact } from "../../src/lib/environment.ts";
import { messageOf } from "../../src/lib/errors.ts";

interface Case {
  label: Verdict;
  path: string;
  line: number;
  comment: string;
  replies?: string[];
  then: string;
  now?: string | null;
  now_line?: number;
}

const [TEXT, LINE] = [{ type: "string" }, { type: "integer", minimum: 1 }];
const CASE_SCHEMA = {
  type: "object",
  required: ["label", "path", "line", "comment", "then"],
  properties: {
    label: { enum: VERDICTS.filter((verdict) => verdict !== "undecided") },
    ...{ path: TEXT, line: LINE, comment: TEXT, replies: { type: "array", items: TEXT } },
    ...{ then: TEXT, now: { anyOf: [TEXT, { type: "null" }] }, now_line: LINE },
  },
};
const [REVIEWED, FINAL] = ["a".repeat(40), "b".repeat(40)];
const NOT_ASKED = "The judge could not be asked.";
const REVIEWER: Actor = { login: "review-bot", bot: true };
const AUTHOR: Actor = { login: "pr-author", bot: false };

function readCases(file: string): Case[] {
  return readFileSync(file, "utf8").split("\n").flatMap((line, index) => {
    if (!line.trim()) return [];
    try {
      const value: unknown = JSON.parse(line);
      const [fault] = validate(value, CASE_SCHEMA).problems;
      if (fault) throw new Error(`${fault.path?.join(".")} ${fault.text}`);
      return [value as Case];
    } catch (error) {
      throw new Error(`${file}:${index + 1}: ${messageOf(error)}`);
    }
  });
}

function threadOf({ path, line, now_line = line, comment, replies = [] }: Case): Thread {
  const comments = [comment, ...replies].map((body, index): Comment => ({
    ...{ id: String(index), number: String(index), kind: "thread", url: "", edited: false, reacted: false },
    ...{ author: index === 0 ? REVIEWER : AUTHOR, body, reviewedSha: REVIEWED },
  }));
  return {
    ...{ id: "case", path, side: "new", resolved: false, mayReply: true, mayTransition: true, comments },
    reviewedLines: { start: line, end: line },
    currentLines: { start: now_line, end: now_line },
  };
}

/** A repository of one file at two commits. */
function sessionOf({ path, then, now = then }: Case): Pick<Session, "withFacts"> {
  const file = (sha: string, wanted: string): FileAt => {
    const text = sha === REVIEWED ? then : now;
    return wanted === path && text !== null ? { kind: "text", text } : { kind: "missing" };
  };
  return {
    withFacts: (compute) =>
      Promise.resolve(compute({
        file,
        changedPaths: () => now === then ? [] : [path],
        ancestry: () => "unknown-commit",
        checks: () => [],
        hasWriteAccess: () => false,
        directory: () => [],
        comparison: () => undefined,
        commit: () => undefined,
      })),
  };
}

async function judgeCase(one: Case, spec: string): Promise<{ action: Action; warnings: string[] }> {
  const conversation = conversationsOf(
    { viewer: AUTHOR, threads: [threadOf(one)], comments: [], reviews: [] },
    { bots: [], writers: [], hasWriteAccess: () => false },
  )[0]!;
  const action: Action = { claim: excerptOf(one.comment), verdict: "undecided", seen: conversation.seen };
  const item: Item = {
    entry: { key: "case", ...describe(conversation), actions: [action] },
    observation: { ...observe(conversation, AUTHOR), entry: "case", excerpt: "" },
  };
  const conversations = new Map([[conversation.id, conversation]]);
  const context = { conversations, pullAuthor: AUTHOR, finalSha: FINAL, policy: DEFAULT_POLICY };
  const runtime = { env: process.env, cwd: process.cwd(), clock: systemClock, progress: (): void => {} };
  const live = liveRequestsOf([item], conversations);
  const { requests, warnings } = await judgeRequests(live, { spec }, {
    shared: context,
    session: sessionOf(one),
    runtime,
  });
  return { action: joinParts(requests[0]!), warnings: warnings.map(String) };
}

function report(rows: readonly { label: Verdict; action: Action }[]): string {
  type Test = (row: (typeof rows)[number]) => boolean;
  const share = (among: Test, hit: Test): string => {
    const [all, hits] = [rows.filter(among).length, rows.filter(among).filter(hit).length];
    return `${hits} of ${all}${all > 0 ? ` (${Math.round(100 * hits / all)}%)` : ""}`;
  };
  const settles: Test = ({ action }) => needsEvidence(action.verdict);
  const decides: Test = ({ action }) => action.verdict !== "undecided";
  const agrees: Test = ({ action, label }) => action.verdict === label;
  return [
    `Precision of settling verdicts: ${share(settles, agrees)}`,
    `Settled, but labelled as open: ${share(settles, ({ label }) => !needsEvidence(label))}`,
    `Recall of settling verdicts: ${share(({ label }) => needsEvidence(label), agrees)}`,
    `Precision of all verdicts: ${share(decides, agrees)}`,
    `Left to a person: ${share(() => true, (row) => !decides(row))}`,
  ].join("\n");
}

async function main([spec, file, ...extra]: string[]): Promise<void> {
  if (!spec || !file || extra.length > 0) throw new Error("Usage: score-judge.ts SPEC FILE");
  const rows: { label: Verdict; action: Action }[] = [];
  for (const one of readCases(file)) {
    const { action, warnings } = await judgeCase(one, spec);
    if (action.note === NOT_ASKED) throw new Error(warnings.join("\n"));
    rows.push({ label: one.label, action });
    console.error(`${rows.length}: labelled ${one.label}, judged ${action.verdict}. ${action.note ?? ""}`.trim());
  }
  console.log(report(rows));
}

await main(process.argv.slice(2)).catch((error) => {
  console.error(redact(messageOf(error), process.env));
  process.exitCode = 1;
});
