// The conversations of a finding that is still to be posted, and of a tool's summary.
import { readMarked } from "../model/markers/markers.ts";
import type { Comment, Conversation, Pull } from "../model/review.ts";
import { conversationAbout, standIn } from "../model/stand-ins.ts";

const SUMMARY_PREFIX = "findings-";

export function summaryKey(tool: string): string {
  return `${SUMMARY_PREFIX}${tool}`;
}

export function isFindingsSummary(id: string): boolean {
  return id.startsWith(SUMMARY_PREFIX);
}

/** The summaries that stand on the pull request, and those that are named. */
export function summarySources(pull: Pull, comments: readonly Comment[], named: readonly string[]): Comment[] {
  const posted = comments.filter(({ body }) => body.includes(`"item_id":"${SUMMARY_PREFIX}`))
    .flatMap(({ body }) => readMarked(body)).flatMap(({ itemId = "" }) =>
      /^[a-z0-9-]{1,80}$/.test(itemId) ? [itemId] : []
    );
  return [...new Set([...posted, ...named])].filter(isFindingsSummary).sort().map((id) => standIn(id, "summary", pull));
}

/** Each finding's "replies" are the threads that were opened for it. */
export function findingConversations(
  ids: readonly string[],
  pull: Pull,
  conversations: readonly Conversation[],
): Conversation[] {
  const posted = new Map(ids.map((id) => [id, [] as Conversation["replies"]]));
  for (const { finding } of conversations) posted.get(finding?.id ?? "")?.push(finding!.posted);
  return [...posted].map(([id, replies]) => conversationAbout(standIn(id, "finding", pull), replies));
}

export const UNMATCHED = "another run has opened threads for this tool; plan again with its report";

/** Whether the tool has a thread that a plan's findings were not matched against. `known` has the plan's ids. */
// guard: a finding is held while its tool has an unmatched thread
export function hasUnmatchedThread(
  tool: string | undefined,
  known: { has(id: string): boolean },
  conversations: readonly Conversation[],
): boolean {
  return conversations.some(({ id, finding }) =>
    finding && finding.tool === tool && !known.has(id) && !known.has(finding.id ?? "")
  );
}
