// What a report means for a thread that we opened. It goes by the forge alone, since CI keeps no earlier plan.
import { sameActor } from "../../review/bots.ts";
import type { Conversation, Remark } from "../../review/model.ts";
import { inlineCode } from "../../review/text.ts";
import { formatPlace, shortSha } from "../place.ts";
import type { Item } from "../replies.ts";
import type { Action, Observation } from "../schema.ts";
import type { Finding, FindingsReport } from "./model.ts";

export interface Sighting {
  report: FindingsReport;
  /** The finding that is certainly this thread's, or else those that may be. */
  match: Finding | { maybe: readonly Finding[] } | undefined;
  finalSha: string;
  resolvedHere(observation: Observation): boolean;
}

type Ruling = Pick<Action, "verdict" | "reason" | "note" | "evidence"> & { thank?: Remark };

export function reconcileThread(item: Item, conversation: Conversation, sighting: Sighting): Item {
  const { entry } = item;
  if (entry.actions.length > 1 || entry.actions[0]!.decided_by === "person") return item;
  // Each resolve and reopen of a finding that comes and goes is a write of its own to the journal.
  const fixes = conversation.replies.filter(({ disposition }) => disposition === "fixed").length;
  const observation = { ...item.observation, reopened: fixes || undefined };
  const { match } = sighting;
  const { thank, ...ruling }: Ruling = !match
    ? whenGone(conversation, sighting, sighting.resolvedHere(observation))
    : "maybe" in match
    ? whenDoubtful(conversation, match.maybe)
    : whenPresent(conversation, match, sighting);
  const posts = ruling.verdict === "fixed" && conversation.replies.at(-1)?.disposition !== "fixed";
  return {
    entry: {
      ...entry,
      note: undefined,
      actions: [{ claim: entry.actions[0]!.claim, seen: observation.seen, decided_by: "findings", ...ruling }],
    },
    observation: {
      ...observation,
      reopened: fixes + Number(posts) || undefined,
      thank: thank?.comment.number,
      reacted: !thank || thank.comment.reacted || undefined,
    },
  };
}

/** Whether the thread is open, or will be. */
export function staysOpen(conversation: Conversation): boolean {
  return !conversation.thread?.resolved || wasResolvedByUs(conversation);
}

function whenGone(conversation: Conversation, { report, finalSha }: Sighting, wasResolvedHere: boolean): Ruling {
  if (conversation.thread?.resolved) return { verdict: "context" };
  if (report.incomplete) {
    return { verdict: "context", note: `Not in this report, which settles nothing: ${report.incomplete}` };
  }
  const saidFixed = conversation.replies.at(-1)?.disposition === "fixed";
  if (saidFixed && (conversation.spokeSince === "people" || wasResolvedHere)) {
    return { verdict: "undecided", note: "No longer reported, but a person took it up again after we said so." };
  }
  return {
    verdict: "fixed",
    evidence: [{ findings: report.tool, sha: finalSha }],
    reason: `Resolved: ${inlineCode(report.tool)} no longer reports this as of ${shortSha(finalSha)}.`,
    thank: lastWordOfAPerson(conversation),
  };
}

function whenDoubtful(conversation: Conversation, findings: readonly Finding[]): Ruling {
  const places = findings.slice(0, 3).map(({ path = "", lines }) => formatPlace({ path, lines })).join(", ");
  return {
    verdict: conversation.thread?.resolved ? "context" : "undecided",
    note: `It may be the finding now reported at ${places}.`,
  };
}

function whenPresent(
  conversation: Conversation,
  { path = "", lines }: Finding,
  { report, finalSha }: Sighting,
): Ruling {
  if (!staysOpen(conversation)) {
    return { verdict: "context", note: "Still reported, and dismissed by whoever resolved it." };
  }
  const [tool, where] = [
    inlineCode(report.tool),
    `${inlineCode(formatPlace({ path, lines }))} as of ${shortSha(finalSha)}`,
  ];
  const last = conversation.replies.at(-1);
  if (last?.disposition === "fixed" || conversation.thread?.resolved) {
    return { verdict: "confirmed", reason: `Regression: ${tool} reports this again, at ${where}.` };
  }
  const word = !last || conversation.spokeSince === "people" ? lastWordOfAPerson(conversation) : undefined;
  if (!word) return { verdict: "context", note: "Still reported." };
  return {
    verdict: "rejection-disputed",
    reason: `Re: ${word.comment.url}\n\n${tool} still reports this, at ${where}.`,
  };
}

function wasResolvedByUs({ thread, opening, replies }: Conversation): boolean {
  if (thread?.resolvedBy && !sameActor(thread.resolvedBy, opening.comment.author)) return false;
  const [last, earlier] = [replies.at(-1)?.disposition, replies.at(-2)?.disposition];
  // A run that ended between its reply and its reopen. A person who posts findings may have resolved it by hand since.
  return last === "fixed" || (last === "confirmed" && earlier === "fixed" && opening.author.bot);
}

function lastWordOfAPerson({ remarks, replies }: Conversation): Remark | undefined {
  return remarks.slice(1).findLast(({ role, author, comment }) =>
    role === "feedback" && !author.bot && !replies.some((reply) => reply.comment === comment)
  );
}
