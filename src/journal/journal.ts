import { mkdir, open, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Observation } from "../core/triage/schema.ts";
import { errnoOf, ThreadplanError } from "../lib/errors.ts";
import { stateError } from "./folder.ts";

const VERSION = 1;

/**
 * One line of the journal; the last line for a key counts. `sent` is written before the request leaves.
 * `confirmed` means that the effect was read back, and `void` that it is known to be absent or undone.
 */
export interface JournalLine {
  key: string;
  state: "sent" | "done" | "unknown" | "confirmed" | "void";
  /** For a reply: the draft that was to publish it. */
  draft?: string;
  /** For a reply: the hash of its text, which tells it from a reply that the account posted from elsewhere. */
  text?: string;
  /** For a title or description: what it replaced, so that it can be put back. */
  before?: string;
}

export interface Journal {
  get(key: string): JournalLine | undefined;
  /** Whether an apply on this machine has replied to or resolved the conversation. */
  hasHandled(conversationId: string): boolean;
  /** The keys of the thread's resolves, from any plan, that got no answer and may still arrive. */
  unansweredResolves(threadId: string): string[];
  /** The last reply, from any plan, that was sent to the conversation and is not known to be absent. */
  lastReplyTo(conversationId: string): JournalLine | undefined;
  /** The replies, to any conversation, that have this text and have not been read back. */
  unsettledWith(text: string): JournalLine[];
  /** The keys of the replies, from any plan, that a submit of this draft was to publish. */
  sentIn(draft: string): string[];
  /** Returns once the lines are on disk. */
  append(lines: readonly JournalLine[]): Promise<void>;
}

/** Whether the write may have taken effect, and nobody has read that back. */
export function isUnsettled(line: JournalLine | undefined): boolean {
  return !!line && line.state !== "void" && line.state !== "confirmed";
}

/** Whether a step of this kind posts a new marked reply. */
export function isReply(kind: string): boolean {
  return kind === "reply" || kind === "comment" || kind === "finding";
}

/** Names a write by its place in the conversation, so that a reworded plan still finds an unfinished one. */
export function journalKey(kind: string, { id, seen, published, reopened = 0 }: Observation): string {
  if (isReply(kind)) return replyKey(id, published?.id);
  return `${kind} ${id} at ${seen} round ${reopened}`;
}

/** `after` is the id of the conversation's last marked reply, by any account, when this one was planned. */
export function replyKey(conversationId: string, after: string | undefined): string {
  return `reply ${conversationId} after ${after ?? "none"}`;
}

/** The id of the conversation that a reply's key names. */
export function conversationIn(key: string): string {
  return key.slice("reply ".length, key.lastIndexOf(" after "));
}

/** Names a write that belongs to no entry, such as the push. `step` is its description. */
export function planWideKey(step: string, finalSha: string): string {
  return `${step} at ${finalSha}`;
}

/** A journal that starts from `earlier`, and hands new lines to `keep` before it counts them. */
export function journalOf(
  earlier: readonly JournalLine[],
  keep: (lines: readonly JournalLine[]) => Promise<void>,
): Journal {
  const latest = new Map<string, JournalLine>();
  /** The keys for each kind of write in each conversation, in the order of their last lines. */
  const keys = new Map<string, Set<string>>();
  const remember = (line: JournalLine): void => {
    latest.set(line.key, line);
    const subject = line.key.split(" ", 2).join(" ");
    const known = keys.get(subject) ?? new Set();
    known.delete(line.key);
    keys.set(subject, known.add(line.key));
  };
  const linesOf = (kind: string, id: string): JournalLine[] =>
    [...keys.get(`${kind} ${id}`) ?? []].map((key) => latest.get(key)!);
  earlier.forEach(remember);
  return {
    get: (key: string): JournalLine | undefined => latest.get(key),
    hasHandled: (id: string): boolean => keys.has(`reply ${id}`) || keys.has(`resolve ${id}`),
    unansweredResolves: (id: string): string[] =>
      linesOf("resolve", id).filter(({ state }) => state === "sent" || state === "unknown").map(({ key }) => key),
    lastReplyTo: (id: string): JournalLine | undefined =>
      linesOf("reply", id).findLast(({ state }) => state !== "void"),
    unsettledWith: (text: string): JournalLine[] =>
      [...latest.values()].filter((line) => line.text === text && isUnsettled(line)),
    sentIn: (id: string): string[] => [...latest.values()].filter(({ draft }) => draft === id).map(({ key }) => key),
    async append(lines: readonly JournalLine[]): Promise<void> {
      if (lines.length === 0) return;
      await keep(lines);
      lines.forEach(remember);
    },
  };
}

export async function openJournal(folder: string): Promise<Journal> {
  const file = join(folder, "journal.jsonl");
  const text = await readFile(file, "utf8").catch((error) => {
    if (errnoOf(error) === "ENOENT" || errnoOf(error) === "ENOTDIR") return "";
    throw stateError(folder, error);
  });
  return journalOf(text.split("\n").flatMap((line) => parseLine(line, file)), async (lines) => {
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      const handle = await open(file, "a", 0o600);
      try {
        // The newline leads, so that a line torn by a crash cannot swallow the next.
        await handle.appendFile(lines.map((line) => `\n${JSON.stringify({ v: VERSION, ...line })}`).join(""));
        await handle.sync();
      } finally {
        await handle.close();
      }
    } catch (error) {
      throw stateError(folder, error);
    }
  });
}

/** A torn line is safe to skip: its request was not yet sent, or an earlier line already says that it may have been. */
function parseLine(text: string, file: string): JournalLine[] {
  let line: Partial<JournalLine> & { v?: number } | null;
  try {
    line = JSON.parse(text);
  } catch {
    return [];
  }
  if ((line?.v ?? 0) > VERSION) {
    throw new ThreadplanError("invalid-file", {
      problem: `${file} was written by a newer threadplan`,
      next: "upgrade threadplan, and run the command again",
    });
  }
  return typeof line?.key === "string" && line.state
    ? [{ key: line.key, state: line.state, draft: line.draft, text: line.text, before: line.before }]
    : [];
}
