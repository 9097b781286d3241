import type { ChangeRequest, Unavailable } from "../../../core/model/review.ts";
import { identify } from "./accounts.ts";
import { isUnavailable } from "../client.ts";
import type { MergeRequestConnection } from "../connection.ts";
import type { WireDiscussion, WireMergeRequest, WireReviewer, WireUser } from "../wire.ts";

const [REQUESTED, APPROVED] = ["requested changes", "approved this merge request"];

/** The reviewers' states are asked for once for each read of the merge request. */
export async function readReviewers(
  connection: MergeRequestConnection,
  wire: WireMergeRequest,
): Promise<WireReviewer[] | Unavailable> {
  if (!wire.reviewers?.length) return [];
  const path = `${await connection.mergeRequestPath()}/reviewers`;
  const known = connection.reviewers.get(wire) ??
    await connection.client.optionalAll<WireReviewer>(`the reviewers of ${connection.subject}`, path);
  connection.reviewers.set(wire, known);
  return known;
}

export async function readChangeRequests(
  connection: MergeRequestConnection,
  wire: WireMergeRequest,
  discussions: readonly WireDiscussion[],
): Promise<ChangeRequest[] | Unavailable> {
  const reviewers = await readReviewers(connection, wire);
  const isBlocked = wire.detailed_merge_status === "requested_changes";
  if (isUnavailable(reviewers) && !isBlocked) return reviewers;
  const users = [
    ...isUnavailable(reviewers)
      ? []
      : reviewers.filter(({ state }) => state === "requested_changes").map(({ user }) => user),
    // Asking a reviewer again resets their state, and removing them drops it. The merge stays blocked until they approve.
    ...isBlocked ? lastToRequestChanges(discussions) : [],
  ];
  const actorOf = await identify(connection, users);
  const named = [...new Map(users.map((user) => [user.id, { by: actorOf(user) }])).values()];
  return isBlocked && named.length === 0 ? [{}] : named;
}

function lastToRequestChanges(discussions: readonly WireDiscussion[]): WireUser[] {
  const verdicts = discussions.flatMap(({ notes }) => notes)
    .filter(({ system, body }) => system && (body === REQUESTED || body === APPROVED));
  const latest = new Map(verdicts.map((note) => [note.author?.id, note]));
  return [...latest.values()].flatMap(({ body, author }) => body === REQUESTED && author ? [author] : []);
}
