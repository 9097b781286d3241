import type { Access, RateLimit } from "../core/model/access.ts";
import type { Capabilities } from "../core/model/capabilities.ts";
import type { CheckRun } from "../core/model/check-runs.ts";
import type { MergeState } from "../core/model/merge-state.ts";
import type {
  Actor,
  AutomationSettings,
  ChangeRequest,
  Check,
  Comment,
  DraftNote,
  Hunk,
  LineRange,
  Pull,
  Review,
  ReviewRequest,
  Thread,
  Unavailable,
} from "../core/model/review.ts";
import type { WriteOutcome } from "../core/model/write-outcome.ts";
import type { Resolution } from "../core/triage/verdicts.ts";
import type { CodeReader } from "../git/ports.ts";
import type { Runtime } from "../lib/runtime.ts";
import type { ArtifactStore } from "./artifacts/store.ts";

export type { WriteOutcome };

export interface RepositoryLocation {
  /** Scheme, host and port, as in `https://github.com`. */
  origin: string;
  /** `owner/name`. On GitLab, the whole path: any subfolder of the instance, then the groups and the project. */
  repository: string;
}

export interface PullLocation extends RepositoryLocation {
  number: number;
  url: string;
  /** As in `pr-123`. */
  name: string;
}

/** What a forge's folder gives to the registry. */
export interface ForgeAdapter {
  connect(location: PullLocation, runtime: Runtime): Promise<Forge>;
  openLookup(location: RepositoryLocation, runtime: Runtime): Promise<Lookup>;
  openArtifacts(location: PullLocation, pull: Pull, runtime: Runtime): Promise<ArtifactStore>;
}

/** Planning receives only this, so it cannot write. Every method returns the whole answer or throws. */
export interface ReviewReader {
  /**
   * Every page of every collection, nested ones too. Where each comment's reactions cost a request, `reacted` is exact
   * only for the conversations in `reactionsIn` and those that were already answered; elsewhere it may be a false no.
   */
  readReview(reactionsIn?: readonly string[]): Promise<Review>;
  /** The pull request and just these threads: one request for a few dozen, however large the review is. */
  readThreads(ids: readonly string[]): Promise<ThreadsRead>;
  hasWriteAccess(actor: Actor): Promise<boolean>;
  /** The newest run of each check, commit statuses included, or why the token may not read them. */
  readChecks(sha: string): Promise<Check[] | Unavailable>;
  /** Every attempt of every check on these commits, with its output. Annotations cost requests, and can be left out. */
  readRuns(shas: readonly string[], options?: { annotations: boolean }): Promise<CheckRun[] | Unavailable>;
  /** The runs that these causes started, on a forge that lists some under another commit. They have no output. */
  readFollowingRuns?(pull: Pull, causes: RunCauses): Promise<CheckRun[] | Unavailable>;
  /** For each file of the pull request, the lines on which a thread can be opened. */
  readHunks(): Promise<Map<string, Hunk[]>>;
  readAutomationSettings(pull: Pull): Promise<AutomationSettings>;
  /** Every request for a review, oldest first. */
  readReviewRequests(): Promise<ReviewRequest[] | Unavailable>;
  /** The requests for changes that stand, as of the last `readReview`. */
  readChangeRequests(): Promise<ChangeRequest[] | Unavailable>;
  /** Whether the forge's rules allow a merge. Call `readReview` first: part of the answer comes from that read. */
  readMergeState(): Promise<MergeState | Unavailable>;
  /** Only on a forge that `hasDraftNotes`. An old server has none. */
  readDraftNotes?(): Promise<DraftNote[] | Unavailable>;
  /** Undefined when nobody holds it. */
  readLease(): Promise<HeldLease | undefined>;
}

export interface RunCauses {
  /** The workflow runs of these commits. */
  shas: readonly string[];
  /** Every general comment but those with these numbers. Without this, no comment is a cause. */
  commentsExcept?: readonly string[];
  /** Whether any workflow is started by the runs of others. */
  followsRuns: boolean;
}

/** A claim to be the only one who publishes to this pull request. */
export interface Lease {
  holder: string;
  /** Unique to one run. */
  nonce: string;
  /** Milliseconds since the epoch. */
  expires: number;
}

export interface HeldLease {
  /** Changes with every write to the lease. */
  revision: string;
  /** Absent when what is stored is not a lease that we can read. */
  lease?: Lease;
}

export interface ThreadsRead {
  pull: Pull;
  /** A deleted thread is left out. */
  threads: Thread[];
  /** The ids that exist but are no thread of this pull request. */
  foreign: string[];
}

export type Write =
  | { do: "open-draft"; sha: string }
  | { do: "stage"; draft: string; thread: string; body: string }
  /** Opens a thread in a draft. An anchor that the forge will not take is refused as `invalid`. */
  | { do: "stage-thread"; draft: string; path: string; lines: LineRange; side: "old" | "new"; body: string }
  /** These two need no draft. Each is public at once. */
  | { do: "reply"; thread: string; body: string }
  | { do: "open-thread"; sha: string; path: string; lines: LineRange; side: "old" | "new"; body: string }
  /** With draft notes, a discard names one note, and a submit publishes all that the account has. */
  | { do: "discard-draft"; draft: string }
  | { do: "submit"; draft: string; body?: string }
  | { do: "comment"; body: string }
  | { do: "edit"; comment: Pick<Comment, "id" | "kind">; body: string }
  | { do: "react"; comment: string }
  /** A forge may refuse a resolve for its `reason` alone. */
  | { do: "resolve" | "reopen"; thread: string; reason?: Resolution }
  | { do: "delete"; comment: Pick<Comment, "id" | "kind"> }
  | { do: "metadata"; field: "title" | "description"; value: string }
  | SoleWrite;

/** A write that is sent by itself. */
export type SoleWrite =
  /** Fast-forwards the head branch, in the head repository, from `expected` to `sha`. It is `moved` if the tip is neither. */
  | { do: "push"; sha: string; expected: string; dryRun?: boolean }
  /** `reviewer` is the login that the forge takes in a request. */
  | { do: "request-review"; reviewer: string }
  /** Starts the workflow at this path on the head branch. */
  | { do: "run-workflow"; workflow: string }
  /** Compare-and-swap: replaces the revision `expected` (absent: nobody holds it) with `lease` (absent: releases it). */
  | { do: "lease"; expected?: string; lease?: Lease };

export interface ReviewWriter {
  /**
   * Sends the writes in one request and returns an outcome for each. It never retries or waits, and no failure of the
   * forge makes it throw: only the caller knows whether a repeat is safe.
   */
  send(pull: Pull, writes: readonly Write[]): Promise<WriteOutcome[]>;
}

export interface Forge {
  capabilities: Capabilities;
  reader: ReviewReader;
  writer: ReviewWriter;
  /** The repository's code through the API. */
  code: CodeReader;
  /** A folder whose files a push may add or change only with a permission of its own. */
  protectedFolder?: { path: string; readRight(viewer: Actor): Promise<PushRight> };
}

/** `cure` says how to get the permission. It is `unlisted` where the forge does not tell what a token may do. */
export type PushRight = { kind: "granted" } | { kind: "lacking" | "unlisted"; cure: string };

/** The reads that find a pull request on one host. Every repository is named as in an address. */
export interface Lookup {
  describe(repository: string): Promise<{ id: string; name: string; defaultBranch?: string; parent?: string }>;
  /** Undefined when the repository has no pull request with this number. */
  isOpen(repository: string, number: number): Promise<boolean | undefined>;
  /** All of them, or just those from a branch of this name, in whichever fork. */
  openPulls(repository: string, branch?: string): Promise<{ number: number; headRepositoryId?: string }[]>;
  /** The open ones that the token's account wrote, in any repository of the host, newest first, and how many more it may not see. */
  ownPulls(): Promise<{ pulls: { repository: string; number: number }[]; hidden: number }>;
  /** The variable or the login that the token came from. */
  tokenSource: string;
  readAccess(repository: string): Promise<Access>;
  /** Only on a forge that tells its limits even when they are used up. */
  readLimits?(): Promise<RateLimit[]>;
}
