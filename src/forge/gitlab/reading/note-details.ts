// What REST tells only note by note, or not at all. GraphQL tells it for a hundred notes at once.
import { LIMITS } from "../../../lib/limits.ts";
import type { HttpResult } from "../../http/results.ts";
import type { MergeRequestConnection } from "../connection.ts";
import type { JsonResponse } from "../responses.ts";

interface NoteDetails {
  isEdited: boolean;
  /** Absent if the note has more emoji than one page holds. */
  awards?: { name: string; user: { username: string } }[];
}

interface Page<T> {
  nodes: T[];
  pageInfo: { hasNextPage: boolean; endCursor?: string };
}

interface WireNoteDetails {
  id: string;
  lastEditedBy: { username: string } | null;
  awardEmoji: Page<NonNullable<NoteDetails["awards"]>[number]> | null;
}

interface Answer {
  data?: { project?: { mergeRequest?: { notes?: Page<WireNoteDetails | null> } } };
  errors?: unknown[];
}

export const NOTE_DETAILS = `query($project: ID!, $iid: String!, $after: String) {
  project(fullPath: $project) { mergeRequest(iid: $iid) { notes(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { id lastEditedBy { username } awardEmoji { pageInfo { hasNextPage } nodes { name user { username } } } }
  } } }
}`;

/** By note id. An older server lacks these fields, so any failure only leaves notes out, and REST has to serve. */
export async function readNoteDetails(connection: MergeRequestConnection): Promise<Map<string, NoteDetails>> {
  const details = new Map<string, NoteDetails>();
  const variables = { project: (await connection.project()).path_with_namespace, iid: String(connection.number) };
  let after: string | undefined;
  for (let pages = 0; pages < LIMITS.pages; pages++) {
    const page = notesIn(await connection.client.query(NOTE_DETAILS, { ...variables, after }));
    for (const [id, note] of page.details) details.set(id, note);
    after = page.next;
    if (!after) break;
  }
  return details;
}

export function notesIn(result: HttpResult<JsonResponse>): { details: Map<string, NoteDetails>; next?: string } {
  const answer = result.ok ? result.value.json as Answer | null : undefined;
  const notes = answer?.errors ? undefined : answer?.data?.project?.mergeRequest?.notes;
  return {
    details: new Map(notes?.nodes.flatMap((note) => note ? [[note.id.replace(/.*\//, ""), detailsOf(note)]] : [])),
    next: notes?.pageInfo.hasNextPage ? notes.pageInfo.endCursor : undefined,
  };
}

function detailsOf({ lastEditedBy, awardEmoji }: WireNoteDetails): NoteDetails {
  return {
    // `lastEditedAt` is of no use: for a note that nobody edited, it follows `updated_at`.
    isEdited: lastEditedBy !== null,
    awards: awardEmoji?.pageInfo.hasNextPage ? undefined : awardEmoji?.nodes,
  };
}
