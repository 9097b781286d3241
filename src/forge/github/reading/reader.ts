import type {
  Actor,
  AutomationSettings,
  ChangeRequest,
  Draft,
  Pull,
  Review,
  Thread,
} from "../../../core/model/review.ts";
import { isRecord } from "../../../lib/collections.ts";
import type { PullLocation, ReviewReader, ThreadsRead } from "../../ports.ts";
import { readChecks } from "./checks.ts";
import type { GithubClient } from "../client.ts";
import { readFollowingRuns } from "./following-runs.ts";
import { readHunks } from "./hunks.ts";
import { readLease } from "../lease.ts";
import { readMergeState } from "./merge-state.ts";
import { standingReviews, toActor, toChangeRequests, toComments, toThread } from "./mapping.ts";
import { type KnownAnnotations, readRuns } from "./outputs.ts";
import { PageSize } from "../pages.ts";
import { readSteadily, type ReviewRead } from "./reading.ts";
import { readReviewRequests } from "../review-requests.ts";
import { readAutomationSettings } from "./settings.ts";
import type { WireComment, WireThread } from "../wire.ts";

const WRITING_ASSOCIATIONS = ["OWNER", "COLLABORATOR", "MEMBER"];
const WRITING_PERMISSIONS: readonly unknown[] = ["admin", "maintain", "write"];

export function githubReader(client: GithubClient, address: PullLocation): ReviewReader {
  // Both by login in lower case. A permission is undefined when GitHub would not tell.
  const associations = new Map<string, string>();
  const permissions = new Map<string, boolean | undefined>();
  const annotations: KnownAnnotations = new Map();
  let lastReviews: readonly WireComment[] = [];
  const pageSize = new PageSize();

  function noteAuthors(comments: readonly WireComment[]): readonly WireComment[] {
    for (const { author, authorAssociation } of comments) {
      if (author && !toActor(author).bot) associations.set(author.login.toLowerCase(), authorAssociation);
    }
    return comments;
  }

  function toThreads(threads: readonly WireThread[], reading: ReviewRead): Thread[] {
    return threads.flatMap((thread) => toThread(thread, noteAuthors(reading.commentsOf(thread))) ?? []);
  }

  async function readReview(): Promise<Review> {
    const reading = await readSteadily(client, address, pageSize);
    const { pull, viewer, lists } = reading;
    lastReviews = lists.reviews.items;
    const draft = ownDraft(reading);
    return {
      pull,
      viewer,
      threads: toThreads(lists.threads.items, reading),
      comments: toComments(noteAuthors(lists.comments.items), "comment"),
      reviews: toComments(noteAuthors(lists.reviews.items), "review").filter(({ body }) => body.trim() !== ""),
      ...(draft && { draft }),
    };
  }

  async function readThreads(ids: readonly string[]): Promise<ThreadsRead> {
    const reading = await readSteadily(client, address, pageSize, ids);
    return { pull: reading.pull, threads: toThreads(reading.named, reading), foreign: reading.foreign };
  }

  async function hasWriteAccess({ login, bot }: Actor): Promise<boolean> {
    if (bot || login === "ghost") return false;
    const key = login.toLowerCase();
    if (!permissions.has(key)) permissions.set(key, await askPermission(client, address.repository, login));
    return permissions.get(key) ?? WRITING_ASSOCIATIONS.includes(associations.get(key) ?? "");
  }

  return {
    readReview,
    readThreads,
    hasWriteAccess,
    readRuns: (shas, options): ReturnType<typeof readRuns> =>
      readRuns(client, address.repository, shas, options?.annotations === false ? "unwanted" : annotations),
    readFollowingRuns: (pull, causes): ReturnType<typeof readFollowingRuns> => readFollowingRuns(client, pull, causes),
    readHunks: (): ReturnType<typeof readHunks> => readHunks(client, address),
    readAutomationSettings: (pull: Pull): Promise<AutomationSettings> => readAutomationSettings(client, pull),
    readReviewRequests: (): ReturnType<typeof readReviewRequests> => readReviewRequests(client, address),
    readChangeRequests: (): Promise<ChangeRequest[]> => Promise.resolve(toChangeRequests(lastReviews)),
    readMergeState: (): ReturnType<typeof readMergeState> =>
      readMergeState(client, address, standingReviews(lastReviews, "APPROVED").length > 0),
    readLease: (): ReturnType<typeof readLease> => readLease(client, address),
    readChecks: (sha: string): ReturnType<typeof readChecks> => readChecks(client, address.repository, sha),
  };
}

function ownDraft({ pull, lists, viewer, commentsOf }: ReviewRead): Draft | undefined {
  const draft = lists.drafts.items.find(({ viewerDidAuthor, author }) => {
    const { login, bot } = toActor(author);
    return viewerDidAuthor || (login === viewer.login && bot === viewer.bot);
  });
  if (!draft) return undefined;
  const path = `repos/${pull.repository.name}/pulls/${pull.number}/reviews/${draft.fullDatabaseId}`;
  return {
    id: draft.id,
    body: draft.body,
    comments: commentsOf(draft).map(({ id, body }) => ({ id, body })),
    ...viewer.bot && { discardCommand: `gh api -X DELETE ${path}` },
  };
}

async function askPermission(client: GithubClient, repository: string, login: string): Promise<boolean | undefined> {
  const result = await client.get(`/repos/${repository}/collaborators/${encodeURIComponent(login)}/permission`);
  if (result.ok) return isRecord(result.value.json) && WRITING_PERMISSIONS.includes(result.value.json.permission);
  if (result.failure.kind === "forbidden" || result.failure.kind === "not-found") return undefined;
  throw client.explain(`the permissions of ${login}`, result.failure);
}
