import type { Pull, Review, Thread } from "../../../core/model/review.ts";
import type { Runtime } from "../../../lib/runtime.ts";
import type { ReviewReader, ThreadsRead } from "../../ports.ts";
import { hasWriteAccess, identify, ROLE, viewerHasRole } from "./accounts.ts";
import { readChangeRequests } from "./change-requests.ts";
import { readChecks, readRuns } from "./checks.ts";
import { incomplete } from "../client.ts";
import type { MergeRequestConnection } from "../connection.ts";
import { readHunks } from "../diffs.ts";
import { readEdits } from "./edits.ts";
import { readDraftNotes } from "../drafts.ts";
import { readLease } from "../lease.ts";
import { isInternal, isThread, type MappingContext, toComment, toThread, withoutSystemNotes } from "./mapping.ts";
import { readMergeState } from "./merge-state.ts";
import { placingOf } from "./origins.ts";
import { PAGE_SIZE } from "../pages.ts";
import { readPull } from "../pull.ts";
import { readReactions } from "./reactions.ts";
import { toReviewRequests } from "../review-requests.ts";
import { readAutomationSettings } from "./settings.ts";
import { DISCUSSION_ID, type WireDiscussion, type WireMergeRequest } from "../wire.ts";

export function gitlabReader(connection: MergeRequestConnection, runtime: Runtime): ReviewReader {
  const { client, subject } = connection;
  let lastPull: Pull | undefined;
  let lastWire: WireMergeRequest | undefined;
  let lastDiscussions: readonly WireDiscussion[] = [];
  /** What listing the discussions costs. A list of several pages is walked twice. */
  let listRequests = 1;
  /** The last whole read, for the review requests that are asked for straight after it. */
  let fresh: { discussions: WireDiscussion[]; writes: number } | undefined;

  const anyPull = async (): Promise<Pull> => lastPull ??= (await readPull(connection)).pull;

  function checked(discussion: WireDiscussion): WireDiscussion {
    if (Array.isArray(discussion?.notes)) return discussion;
    throw incomplete(subject, "a discussion has no notes");
  }

  async function list(): Promise<WireDiscussion[]> {
    const all = await client.all<WireDiscussion>(subject, `${await connection.mergeRequestPath()}/discussions`);
    listRequests = all.length > PAGE_SIZE ? 2 * Math.ceil(all.length / PAGE_SIZE) : 1;
    return all.map(checked);
  }

  async function pick(ids: readonly string[]): Promise<WireDiscussion[]> {
    if (ids.length > listRequests) return (await list()).filter(({ id }) => ids.includes(id));
    const found: WireDiscussion[] = [];
    for (const id of ids) {
      const result = await client.get(`${await connection.mergeRequestPath()}/discussions/${id}`);
      if (result.ok) found.push(checked(result.value.json as WireDiscussion));
      // If it is the access that was lost, reading the merge request says so next.
      else if (result.failure.kind !== "not-found") throw client.explain(subject, result.failure);
    }
    return found;
  }

  async function describe(discussions: readonly WireDiscussion[], reactionsIn: readonly string[]): Promise<Review> {
    await readReactions(connection, discussions, reactionsIn);
    const allNotes = discussions.flatMap(({ notes }) => notes);
    const isEdited = await readEdits(connection, allNotes);
    const users = allNotes.flatMap((note) => [note.author, note.resolved_by]);
    const actorOf = await identify(connection, users);
    const { pull, wire } = await readPull(connection);
    [lastPull, lastWire] = [pull, wire];
    const viewer = await connection.viewer();
    const mayReply = !pull.locked || await viewerHasRole(connection, ROLE.guest);
    const context: MappingContext = {
      url: pull.url,
      actorOf,
      hasReacted: (note) => connection.reactions.get(note) === true,
      isEdited,
      mayReply,
      mayTransition: mayReply && (wire.author?.id === viewer.id || await viewerHasRole(connection, ROLE.developer)),
    };
    for (const { id, notes } of discussions) {
      for (const note of notes.filter(isInternal)) connection.internal.add(id).add(String(note.id));
    }
    const threads: Thread[] = [];
    for (const discussion of discussions.filter(isThread)) {
      threads.push(toThread(discussion, await placingOf(connection, discussion.notes[0]!, pull.reportedSha), context));
    }
    const comments = discussions.filter((discussion) => !isThread(discussion)).flatMap(({ notes }) => notes)
      .map((note) => toComment(note, "comment", context));
    return { pull, viewer: actorOf(viewer), threads, comments, reviews: [] };
  }

  return {
    async readReview(reactionsIn = []): Promise<Review> {
      const discussions = await list();
      lastDiscussions = discussions;
      fresh = { discussions, writes: connection.writes };
      return await describe(withoutSystemNotes(discussions), reactionsIn);
    },
    async readThreads(ids): Promise<ThreadsRead> {
      fresh = undefined;
      const found = await pick(ids.filter((id) => DISCUSSION_ID.test(id)));
      const { pull, threads } = await describe(withoutSystemNotes(found).filter(isThread), []);
      const foreign = found.filter(({ notes }) => notes.some((note) => !note.system)).filter((one) => !isThread(one));
      return {
        pull,
        threads,
        foreign: [...foreign.map(({ id }) => id), ...ids.filter((id) => !DISCUSSION_ID.test(id))],
      };
    },
    async readReviewRequests(): ReturnType<ReviewReader["readReviewRequests"]> {
      const known = fresh?.writes === connection.writes ? fresh.discussions : undefined;
      fresh = undefined;
      const discussions = known ?? await list();
      if (!known) lastPull = undefined;
      return await toReviewRequests(connection, discussions, await anyPull());
    },
    readChangeRequests: async () =>
      await readChangeRequests(connection, lastWire ?? (await readPull(connection)).wire, lastDiscussions),
    readMergeState: async () => await readMergeState(connection, lastWire ?? (await readPull(connection)).wire),
    hasWriteAccess: (actor) => hasWriteAccess(connection, actor),
    readChecks: async (sha) => await readChecks(client, await anyPull(), sha),
    readRuns: async (shas) => await readRuns(client, await anyPull(), shas),
    readHunks: () => readHunks(connection),
    readAutomationSettings: (pull) => readAutomationSettings(connection, pull),
    readDraftNotes: () => readDraftNotes(connection),
    readLease: () => readLease(connection, runtime),
  };
}
