import type { Opening } from "../base-repository.ts";
import { changedFiles, type FileChange } from "../git/history.ts";
import type { Files } from "../git/objects.ts";
import type { Account } from "./accounts.ts";
import { Discussion, type DraftNote, type ThreadOptions } from "./discussion.ts";
import { alertDuo } from "./duo.ts";
import type { Note, NoteOptions } from "./note.ts";
import { type CheckOptions, type Job, Pipeline, type PipelineOptions } from "./pipeline.ts";
import { positionAt } from "./position.ts";
import type { Project } from "./project.ts";
import { Versions } from "./versions.ts";
import type { GitLabEvent, World } from "./world.ts";

const DRAFT_PREFIX = /^(draft:|\[draft\]|\(draft\))\s*/i;

/** A merge request as it really is. Its methods act for anyone, with no checks and no quick actions. */
export class MergeRequest {
  readonly world: World;
  readonly repository: Project;
  readonly headRepository: Project;
  readonly databaseId: number;
  /** The `iid`. */
  readonly number: number;
  readonly author: Account;
  readonly branch: string;
  readonly baseBranch: string;
  readonly createdAt: string;
  /** With individual notes and system notes. */
  readonly discussions: Discussion[] = [];
  readonly draftNotes: DraftNote[] = [];
  readonly versions: Versions;
  readonly reviewers = new Set<Account>();
  readonly reviewRequests: { by: Account; reviewer: Account }[] = [];
  readonly approvers = new Set<Account>();
  title: string;
  body: string;
  updatedAt: string;
  state: "OPEN" | "CLOSED" | "MERGED" = "OPEN";
  isLocked = false;
  /** While it is set, `diff_refs` and `changes_count` are empty, as they are just after creation. */
  isPreparing = false;
  labels: string[] = [];
  /** Lets those who can write to the target push to the fork's branch. */
  maintainerCanModify: boolean;
  /** Who armed auto-merge. While it is set, resolving the last open thread merges. */
  autoMergeBy: Account | undefined;
  mergeable: "MERGEABLE" | "CONFLICTING" | "UNKNOWN" = "MERGEABLE";
  head: string;

  constructor(repository: Project, options: Opening<Account, Project>) {
    this.world = repository.world;
    this.repository = repository;
    this.headRepository = options.from;
    this.databaseId = this.world.nextId();
    this.number = options.number;
    this.author = options.author;
    this.branch = options.branch;
    this.baseBranch = options.baseBranch;
    this.title = options.title;
    if (options.isDraft) this.isDraft = true;
    this.body = options.body ?? "";
    this.createdAt = this.updatedAt = this.world.timestamp();
    this.head = repository.git.objects.commit(options.head).oid;
    this.maintainerCanModify = options.maintainerCanModify ?? false;
    this.versions = new Versions(this);
  }

  get url(): string {
    return `${this.repository.url}/-/merge_requests/${this.number}`;
  }

  /** GitLab keeps this in the title. */
  get isDraft(): boolean {
    return DRAFT_PREFIX.test(this.title);
  }

  set isDraft(isDraft: boolean) {
    this.title = (isDraft ? "Draft: " : "") + this.title.replace(DRAFT_PREFIX, "");
  }

  /** The discussions that can be resolved. */
  get threads(): Discussion[] {
    return this.discussions.filter((discussion) => discussion.isResolvable);
  }

  /** The individual notes, without system notes. */
  get comments(): Note[] {
    return this.discussions.filter(({ isIndividual }) => isIndividual).flatMap(({ comments }) => comments);
  }

  get publishedBodies(): string[] {
    return this.discussions.flatMap(({ comments }) => comments).map(({ body }) => body);
  }

  get base(): string {
    return this.repository.tip(this.baseBranch) ?? this.versions.current.start;
  }

  /** The `sha` that the API reports, which can lag behind the branch. */
  get reportedHead(): string {
    return this.versions.current.head;
  }

  /** Oldest first, without child pipelines. */
  get pipelines(): Pipeline[] {
    return [...new Set([...this.repository.pipelines, ...this.headRepository.pipelines])]
      .filter((pipeline) => pipeline.pullRequest === this && !pipeline.parent);
  }

  get headPipeline(): Pipeline | undefined {
    return this.pipelines.findLast(({ head }) => head === this.reportedHead);
  }

  changes(head: string = this.reportedHead): FileChange[] {
    return changedFiles(this.repository.git.objects, this.versions.refsAt(head).base, head);
  }

  /** Without a path, this opens a general discussion that can be resolved. */
  thread(actor: Account, options: ThreadOptions): Discussion {
    this.versions.catchUp();
    const { path, commit = this.head } = options;
    const position = path === undefined
      ? undefined
      : positionAt(this, this.versions.refsAt(commit), { ...options, path });
    return Discussion.open(this, actor, options.body, { ...options, position }).discussion;
  }

  comment(actor: Account, body: string, options: NoteOptions = {}): Note {
    return Discussion.open(this, actor, body, { ...options, isIndividual: true });
  }

  systemNote(actor: Account, body: string, thread?: Discussion): Note {
    return thread ? thread.reply(actor, body, { system: true }) : this.comment(actor, body, { system: true });
  }

  draftNote(author: Account, body: string, thread?: Discussion, resolves = false): DraftNote {
    const draft = { id: this.world.nextId(), author, body, thread, resolves };
    this.draftNotes.push(draft);
    return draft;
  }

  push(files: Files, message = "Address review comments", actor: Account = this.author): string {
    return this.headRepository.commit(this.branch, files, message, actor);
  }

  /** Replaces the branch's history by one commit on the target's tip, holding the changes so far plus `files`. */
  forcePush(files: Files = {}, message = "Rewrite history", actor: Account = this.author): string {
    const sha = this.repository.squash(this.base, this.changes(this.head), files, message);
    this.headRepository.setBranch(this.branch, sha, actor);
    return sha;
  }

  /** Catches up with a branch that moved. Deleting the branch closes the merge request. */
  followBranch(actor: Account): void {
    const [before, after] = [this.head, this.headRepository.tip(this.branch)];
    if (!after) return this.close(actor);
    this.head = after;
    this.versions.add(actor);
    this.emit("merge_request.update.push", actor, { before, after });
  }

  requestReview(by: Account, reviewer: Account): void {
    this.reviewers.add(reviewer);
    this.reviewRequests.push({ by, reviewer });
    this.systemNote(by, `requested review from @${reviewer.login}`);
    this.emit("merge_request.update.reviewers", by, { reviewer });
  }

  /** Adds a pipeline, by default a merge request pipeline at the head. It fires no event. */
  pipeline(options: PipelineOptions = {}): Pipeline {
    return new Pipeline(this, options);
  }

  /** Adds a job to the commit's newest pipeline; with `app`, a status that an outside service posts. */
  check(name: string, { sha = this.head, ...options }: CheckOptions = {}): Job {
    const pipeline = this.pipelines.findLast((pipeline) => pipeline.sha === sha) ??
      this.pipeline({ sha, source: options.app === undefined ? undefined : "external" });
    return pipeline.job(name, options);
  }

  status(name: string, status = "success", sha: string = this.head): void {
    this.check(name, { app: this.repository.owner.login, status, sha });
  }

  edit(actor: Account, { title = this.title, body = this.body }: { title?: string; body?: string }): void {
    if (title === this.title && body === this.body) return;
    const wasDraft = this.isDraft;
    if (title !== this.title) this.systemNote(actor, `changed title from **${this.title}** to **${title}**`);
    if (body !== this.body) this.systemNote(actor, "changed the description");
    this.title = title;
    this.body = body;
    this.emit(`merge_request.update.${wasDraft && !this.isDraft ? "ready" : "edit"}`, actor);
  }

  markDraft(actor: Account, isDraft: boolean): void {
    this.edit(actor, { title: (isDraft ? "Draft: " : "") + this.title.replace(DRAFT_PREFIX, "") });
  }

  /** Marks the merge request as merged. The target branch stays where it is. */
  merge(actor: Account = this.author): void {
    this.state = "MERGED";
    this.emit("merge_request.merge", actor);
  }

  close(actor: Account = this.author): void {
    this.state = "CLOSED";
    this.emit("merge_request.close", actor);
  }

  reopen(actor: Account = this.author): void {
    this.state = "OPEN";
    this.emit("merge_request.reopen", actor);
  }

  lock(actor: Account = this.repository.owner): void {
    this.isLocked = true;
    this.emit("merge_request.update.edit", actor);
  }

  emit(name: string, actor: Account, details: Partial<GitLabEvent> = {}): void {
    const event = { name, actor, repository: this.repository, pullRequest: this, ...details };
    this.updatedAt = this.world.timestamp();
    this.world.events.atomically(() => {
      this.world.events.emit(event);
      alertDuo(this, event);
    });
  }
}
