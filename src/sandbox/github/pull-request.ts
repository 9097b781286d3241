import type { Opening } from "../base-repository.ts";
import { changedFiles, type FileChange, mergeBase } from "../git/history.ts";
import type { Files } from "../git/objects.ts";
import type { Account } from "./accounts.ts";
import { type CheckOptions, CheckRun } from "./checks.ts";
import { IssueComment, type Recorded } from "./remark.ts";
import type { CommitStatus, Repository } from "./repository.ts";
import { Review, type SubmittedState } from "./review.ts";
import type { Thread, ThreadOptions } from "./thread.ts";
import type { HeadMove, ReviewRequest } from "./timeline.ts";
import type { WebhookEvent, World } from "./world.ts";

export interface ReviewOptions extends Recorded {
  body?: string;
  commit?: string;
  threads?: ThreadOptions[];
  replies?: { thread: Thread; body: string }[];
}

/** A pull request as it really is. Its methods act for anyone, without the checks that the API makes. */
export class PullRequest {
  readonly world: World;
  readonly repository: Repository;
  readonly headRepository: Repository;
  readonly databaseId: number;
  readonly id: string;
  readonly number: number;
  readonly author: Account;
  readonly branch: string;
  readonly baseBranch: string;
  readonly createdAt: string;
  /** With the threads that so far exist only in someone's draft. */
  readonly allThreads: Thread[] = [];
  readonly comments: IssueComment[] = [];
  /** With drafts, whose state is `PENDING`. */
  readonly reviews: Review[] = [];
  /** Head moves and review requests, oldest first. */
  readonly timeline: (HeadMove | ReviewRequest)[] = [];
  /** Those who were asked for a review and have not submitted one since. */
  readonly awaitedReviewers = new Set<Account>();
  title: string;
  body: string;
  updatedAt: string;
  lastEdit: { at: string; by: Account } | undefined;
  state: "OPEN" | "CLOSED" | "MERGED" = "OPEN";
  isDraft: boolean;
  isLocked = false;
  labels: string[] = [];
  /** Lets those who can write to the base push to the fork's branch. */
  maintainerCanModify: boolean;
  /** Who armed auto-merge. While it is set, resolving the last open thread merges. */
  autoMergeBy: Account | undefined;
  mergeable: "MERGEABLE" | "CONFLICTING" | "UNKNOWN" = "MERGEABLE";
  head: string;
  readonly #firstBase: string;

  constructor(repository: Repository, options: Opening<Account, Repository>) {
    this.world = repository.world;
    this.repository = repository;
    this.headRepository = options.from;
    this.databaseId = this.world.nextId();
    this.id = `PR_${this.databaseId}`;
    this.number = options.number;
    this.author = options.author;
    this.branch = options.branch;
    this.baseBranch = options.baseBranch;
    this.title = options.title;
    this.body = options.body ?? "";
    this.isDraft = options.isDraft ?? false;
    this.createdAt = this.updatedAt = this.world.timestamp();
    this.head = repository.git.objects.commit(options.head).oid;
    this.maintainerCanModify = options.maintainerCanModify ?? false;
    this.#recordHead(this.author, undefined, () => true);
    this.#firstBase = repository.tip(this.baseBranch) ?? this.head;
    repository.git.setRef(`refs/pull/${this.number}/head`, this.head);
    this.world.nodes.set(this.id, this);
  }

  get url(): string {
    return `${this.repository.url}/pull/${this.number}`;
  }

  /** The published threads. */
  get threads(): Thread[] {
    return this.allThreads.filter((thread) => thread.comments.length > 0);
  }

  get publishedBodies(): string[] {
    const reviews = this.reviews.filter(({ state, body }) => state !== "PENDING" && body !== "");
    return [...this.threads.flatMap((thread) => thread.comments), ...this.comments, ...reviews].map(({ body }) => body);
  }

  get base(): string {
    return this.repository.tip(this.baseBranch) ?? this.#firstBase;
  }

  /** The head that the API reports, which can lag behind the branch. */
  get reportedHead(): string {
    return this.timeline.filter((entry) => "after" in entry).findLast((move) => move.isVisible())?.after ?? this.head;
  }

  /** Every review request that took effect, answered or not. */
  get reviewRequests(): ReviewRequest[] {
    return this.timeline.filter((entry) => "reviewer" in entry);
  }

  /** The commit against which the pull request's diff at `head` is taken. */
  diffBase(head: string): string {
    return mergeBase(this.repository.git.objects, this.base, head) ?? this.base;
  }

  changes(head: string = this.reportedHead): FileChange[] {
    return changedFiles(this.repository.git.objects, this.diffBase(head), head);
  }

  draftOf(actor: Account): Review | undefined {
    return this.reviews.find((review) => review.author === actor && review.state === "PENDING");
  }

  draft(actor: Account, options: ReviewOptions = {}): Review {
    const review = new Review(this, actor, options);
    this.reviews.push(review);
    for (const thread of options.threads ?? []) review.thread(thread);
    for (const { thread, body } of options.replies ?? []) review.reply(thread, body);
    return review;
  }

  review(actor: Account, options: ReviewOptions & { state?: SubmittedState } = {}): Review {
    return this.draft(actor, options).submit(options.state);
  }

  /** Opens a thread in a review of its own. `review.thread()` adds one to an existing review. */
  thread(actor: Account, options: ThreadOptions): Thread {
    const review = this.draft(actor, { commit: options.commit });
    const thread = review.thread(options);
    review.submit();
    return thread;
  }

  comment(actor: Account, body: string, recorded: Recorded = {}): IssueComment {
    const comment = new IssueComment(this, actor, body, recorded);
    this.comments.push(comment);
    this.world.notifications++;
    this.emit("issue_comment.created", actor, { subject: comment });
    return comment;
  }

  push(files: Files, message = "Address review comments", actor: Account = this.author): string {
    return this.headRepository.commit(this.branch, files, message, actor);
  }

  /** Replaces the branch's history by one commit on the base's tip, holding the changes so far plus `files`. */
  forcePush(files: Files = {}, message = "Rewrite history", actor: Account = this.author): string {
    const sha = this.repository.squash(this.base, this.changes(this.head), files, message);
    this.headRepository.setBranch(this.branch, sha, actor);
    return sha;
  }

  /** Catches up with a branch that moved. Deleting the branch closes the pull request. */
  followBranch(actor: Account): void {
    if (this.state !== "OPEN") return;
    const [before, after] = [this.head, this.headRepository.tip(this.branch)];
    if (!after) return this.close(actor);
    this.head = after;
    this.#recordHead(actor, before, this.world.faults.visibility("head"));
    this.repository.git.setRef(`refs/pull/${this.number}/head`, after);
    this.emit("pull_request.synchronize", actor, { before, after });
  }

  requestReview(by: Account, reviewer: Account): void {
    const [id, createdAt] = [`RRE_${this.world.nextId()}`, this.world.timestamp()];
    this.timeline.push({ id, by, createdAt, isVisible: this.world.faults.visibility("comments"), reviewer });
    this.awaitedReviewers.add(reviewer);
    this.emit("pull_request.review_requested", by, { reviewer });
  }

  /** Adds a check run, by default a successful one at the head. It fires no event. */
  check(name: string, options: CheckOptions = {}): CheckRun {
    const { world, branch } = this;
    const { sha = this.head, app = "github-actions", workflow: path, event = "pull_request" } = options;
    const workflowRun = path === undefined ? undefined : { id: world.nextId(), path, event };
    const suite = options.suite ?? { id: world.nextId(), app, sha, branch, createdAt: world.timestamp(), workflowRun };
    const run = new CheckRun(world, name, suite, options);
    this.repository.checks.push(run);
    return run;
  }

  /** Adds a commit status, which replaces any earlier one of that context. */
  status(context: string, state: CommitStatus["state"] = "success", sha: string = this.head): void {
    this.repository.statuses.push({ id: this.world.nextId(), context, sha, state });
  }

  edit(actor: Account, { title = this.title, body = this.body }: { title?: string; body?: string }): void {
    if (title === this.title && body === this.body) return;
    if (body !== this.body) this.lastEdit = { at: this.world.timestamp(), by: actor };
    this.title = title;
    this.body = body;
    this.emit("pull_request.edited", actor);
  }

  /** Marks the pull request as merged. The base branch stays where it is. */
  merge(actor: Account = this.author): void {
    this.state = "MERGED";
    this.emit("pull_request.closed", actor);
  }

  mergeIfSettled(): void {
    const canMerge = this.state === "OPEN" && !this.isDraft && this.mergeable !== "CONFLICTING";
    if (this.autoMergeBy && canMerge && this.threads.every((thread) => thread.isResolved)) this.merge(this.autoMergeBy);
  }

  close(actor: Account = this.author): void {
    this.state = "CLOSED";
    this.emit("pull_request.closed", actor);
  }

  reopen(actor: Account = this.author): void {
    this.state = "OPEN";
    this.emit("pull_request.reopened", actor);
  }

  lock(actor: Account = this.repository.owner): void {
    this.isLocked = true;
    this.emit("pull_request.locked", actor);
  }

  emit(name: string, actor: Account, details: Partial<WebhookEvent> = {}): void {
    // Resolving and reopening a thread leave no trace in any timestamp.
    if (!name.startsWith("pull_request_review_thread.")) this.updatedAt = this.world.timestamp();
    this.world.events.emit({ name, actor, repository: this.repository, pullRequest: this, ...details });
  }

  #recordHead(by: Account, before: string | undefined, isVisible: () => boolean): void {
    const id = `HRE_${this.databaseId}_${this.timeline.length}`;
    this.timeline.push({ id, by, createdAt: this.world.timestamp(), isVisible, before, after: this.head });
  }
}
