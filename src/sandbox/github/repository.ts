import { join } from "node:path";
import type { Files } from "../git/objects.ts";
import { GitRepository, type RefMove } from "../git/repository.ts";
import type { Account } from "./accounts.ts";
import { type Artifact, type ArtifactOptions, newArtifact } from "./artifacts.ts";
import type { CheckRun } from "./checks.ts";
import { PullRequest } from "./pull-request.ts";
import type { Workflow, WorkflowState } from "./workflows.ts";
import type { World } from "./world.ts";

export type Role = "read" | "write" | "admin";

export interface RepositoryOptions {
  /** The first commit of the default branch. */
  files?: Files;
  /** An existing git repository whose objects this one borrows. It is only read. */
  from?: string;
  defaultBranch?: string;
  isPrivate?: boolean;
}

export interface PullRequestOptions {
  author: Account;
  title?: string;
  body?: string;
  branch?: string;
  baseBranch?: string;
  /** Committed to the branch, which starts from the base if it is new. */
  files?: Files;
  /** Existing commits at which to put the branch and the base branch. */
  head?: string;
  base?: string;
  /** The fork that holds the branch. */
  from?: Repository;
  number?: number;
  isDraft?: boolean;
  maintainerCanModify?: boolean;
}

export interface CommitStatus {
  id: number;
  context: string;
  sha: string;
  state: "error" | "failure" | "pending" | "success";
}

/** A ruleset's rule, such as `{ type: "copilot_code_review", parameters: { review_on_push: true } }`. */
export interface Rule {
  type: string;
  parameters?: Record<string, unknown>;
  /** Every branch by default. */
  branches?: string[];
  enforcement?: "active" | "evaluate" | "disabled";
}

export class Repository {
  readonly world: World;
  readonly databaseId: number;
  readonly id: string;
  readonly nameWithOwner: string;
  readonly name: string;
  readonly owner: Account;
  readonly defaultBranch: string;
  readonly parent: Repository | undefined;
  readonly git: GitRepository;
  readonly pullRequests: PullRequest[] = [];
  readonly checks: CheckRun[] = [];
  readonly statuses: CommitStatus[] = [];
  readonly artifacts: Artifact[] = [];
  /** Reported by the API, not enforced. */
  rules: Rule[] = [];
  isPrivate: boolean;
  isDeleted = false;
  readonly #roles = new Map<Account, Role>();
  readonly #protectedRefs = new Set<string>();
  readonly #workflows = new Map<string, Workflow>();

  constructor(world: World, nameWithOwner: string, options: RepositoryOptions, parent?: Repository) {
    const [, owner, name] = /^([\w-]+)\/([\w.-]+)$/.exec(nameWithOwner) ?? [];
    if (!owner || !name) throw new Error(`A repository is named OWNER/NAME, not "${nameWithOwner}"`);
    if (world.repositories.has(nameWithOwner.toLowerCase())) throw new Error(`${nameWithOwner} already exists`);
    this.world = world;
    this.databaseId = world.nextId();
    this.id = `R_${this.databaseId}`;
    this.nameWithOwner = nameWithOwner;
    this.name = name;
    this.owner = world.account("User", owner);
    this.defaultBranch = options.defaultBranch ?? "main";
    this.isPrivate = options.isPrivate ?? false;
    this.parent = parent;
    this.git = new GitRepository(join(world.dir, `${this.id}.git`), this.defaultBranch, parent?.git);
    const start = parent?.tip(this.defaultBranch) ?? (options.from && this.git.borrow(options.from)) ??
      this.git.objects.writeCommit([], options.files ?? {}, "Initial commit");
    this.git.setRef(`refs/heads/${this.defaultBranch}`, start);
    this.grant(this.owner, "admin");
    world.repositories.set(nameWithOwner.toLowerCase(), this);
    world.nodes.set(this.id, this);
  }

  get url(): string {
    return `${this.world.url}/${this.nameWithOwner}`;
  }

  grant(account: Account, role: Role): void {
    this.#roles.set(account, role);
  }

  /** The role that was granted. Anyone can read a public repository without one. */
  roleOf(account: Account): Role | undefined {
    return this.#roles.get(account);
  }

  /** What Actions knows about the workflow file at a full path. */
  workflow(path: string): Workflow {
    const workflow = this.#workflows.get(path) ?? { id: this.world.nextId(), path, state: "active" };
    this.#workflows.set(path, workflow);
    return workflow;
  }

  disableWorkflow(path: string, state: WorkflowState = "disabled_manually"): void {
    this.workflow(path).state = state;
  }

  /** As a workflow run does. The artifact expires on the sandbox's clock. */
  uploadArtifact(name: string, files: Record<string, string>, options: ArtifactOptions = {}): Artifact {
    const artifact = newArtifact(this, name, files, options);
    this.artifacts.push(artifact);
    return artifact;
  }

  /** Makes the server decline clients' pushes to a branch. A dry run still passes. Returns a function that lifts it. */
  protect(branch: string): () => void {
    this.#protectedRefs.add(`refs/heads/${branch}`);
    return () => void this.#protectedRefs.delete(`refs/heads/${branch}`);
  }

  isProtected(ref: string): boolean {
    return this.#protectedRefs.has(ref);
  }

  /** The open pull requests whose head is this ref. */
  pullRequestsFrom(ref: string): PullRequest[] {
    return [...this.pullRequests, ...this.parent?.pullRequests ?? []]
      .filter((pull) => pull.state === "OPEN" && pull.headRepository === this && `refs/heads/${pull.branch}` === ref);
  }

  fork(owner: Account): Repository {
    const { defaultBranch, isPrivate } = this;
    return new Repository(this.world, `${owner.login}/${this.name}`, { defaultBranch, isPrivate }, this);
  }

  delete(): void {
    this.isDeleted = true;
    this.world.repositories.delete(this.nameWithOwner.toLowerCase());
    this.world.nodes.delete(this.id);
  }

  tip(branch: string): string | undefined {
    return this.git.refs.get(`refs/heads/${branch}`);
  }

  /** The text of a file at a branch or commit. */
  read(revision: string, path: string): string | undefined {
    const commit = this.git.resolve(revision);
    return commit && this.git.objects.at(commit, path)?.data.toString();
  }

  /** Commits to a branch, which starts from the default branch if it is new. */
  commit(branch: string, files: Files, message = "Change files", actor: Account = this.owner): string {
    const parent = this.tip(branch) ?? this.tip(this.defaultBranch);
    const sha = this.git.objects.writeCommit(parent ? [parent] : [], files, message);
    this.setBranch(branch, sha, actor);
    return sha;
  }

  /** Moves a branch anywhere; an undefined `sha` deletes it. */
  setBranch(branch: string, sha: string | undefined, actor: Account = this.owner): void {
    const [ref, before, after] = [`refs/heads/${branch}`, this.tip(branch), sha && this.git.objects.commit(sha).oid];
    this.git.setRef(ref, after);
    if (before !== after) this.announceMove({ ref, before, after }, actor);
  }

  /** Fires the events of a push and brings the branch's pull requests up to date. */
  announceMove(move: RefMove, actor: Account): void {
    if (!/^refs\/(heads|tags)\//.test(move.ref)) return;
    const names = [...move.before ? [] : ["create"], ...move.after ? [] : ["delete"], "push"];
    this.world.events.atomically(() => {
      this.world.events.emit(...names.map((name) => ({ name, actor, repository: this, ...move })));
      for (const pull of this.pullRequestsFrom(move.ref)) pull.followBranch(actor);
    });
  }

  /** Makes a working clone whose `origin` is this repository's URL. */
  clone(dir: string, branch: string = this.defaultBranch): void {
    this.git.clone(dir, `${this.url}.git`, branch);
  }

  openPullRequest(options: PullRequestOptions): PullRequest {
    const { author, from: source = this, baseBranch = this.defaultBranch } = options;
    const number = options.number ?? Math.max(0, ...this.pullRequests.map((pull) => pull.number)) + 1;
    const { branch = `change-${number}`, title = `Change ${number}` } = options;
    if (options.base) this.setBranch(baseBranch, options.base);
    let head = options.head ?? source.tip(branch) ?? this.tip(baseBranch);
    if (!head) throw new Error(`${this.nameWithOwner} has no branch ${baseBranch}`);
    if (options.files) head = this.git.objects.writeCommit([head], options.files, title);
    source.setBranch(branch, head, author);
    // Whoever pushed the branch can write there.
    if (!source.roleOf(author)) source.grant(author, "write");
    const pull = new PullRequest(this, { ...options, number, title, branch, baseBranch, from: source, head });
    this.pullRequests.push(pull);
    pull.emit("pull_request.opened", author);
    return pull;
  }
}
