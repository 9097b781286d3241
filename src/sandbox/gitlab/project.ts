import { join } from "node:path";
import { BaseRepository, type OpeningOptions, type RepositoryOptions } from "../base-repository.ts";
import type { RefMove } from "../git/repository.ts";
import { type Account, LEVELS, type Role } from "./accounts.ts";
import { MergeRequest } from "./merge-request.ts";
import type { Pipeline } from "./pipeline.ts";
import type { World } from "./world.ts";

export interface ProjectSettings {
  /** A push resolves the diff threads whose lines it changes. */
  resolveOutdated: boolean;
  mustResolveThreads: boolean;
  mustPassPipeline: boolean;
  /** Only a branch that holds the base's tip can be merged. */
  fastForwardOnly: boolean;
  /** Absent on a tier that has no approval rules. */
  approvalsRequired?: number;
  ciConfigPath: string | null;
  duoAutoReview: boolean;
  duoReviewsPushes: boolean;
}

/** A webhook in the API's own words, such as `{ note_events: true }`. It is listed, and never called. */
export type ProjectHook = Record<string, unknown>;

export class Project extends BaseRepository<Account, Role, MergeRequest> {
  readonly world: World;
  readonly databaseId: number;
  /** The account that is named like the top group. */
  readonly owner: Account;
  readonly parent: Project | undefined;
  readonly pipelines: Pipeline[] = [];
  /** Commit statuses are refused, as they are to an account that the visibility of CI/CD leaves out. */
  hidesStatuses = false;
  readonly hooks: ProjectHook[] = [];
  readonly settings: ProjectSettings = {
    resolveOutdated: false,
    mustResolveThreads: false,
    mustPassPipeline: false,
    fastForwardOnly: false,
    ciConfigPath: null,
    duoAutoReview: false,
    duoReviewsPushes: true,
  };
  /** The whole path, with every group. */
  nameWithOwner = "";

  constructor(world: World, path: string, options: RepositoryOptions, parent?: Project) {
    const databaseId = world.nextId();
    super(join(world.dir, `${databaseId}.git`), options, parent);
    this.world = world;
    this.databaseId = databaseId;
    this.parent = parent;
    this.rename(path);
    this.owner = world.account("User", path.slice(0, path.indexOf("/")));
    this.grant(this.owner, "owner");
    world.projects.set(String(databaseId), this);
  }

  get name(): string {
    return this.nameWithOwner.slice(this.nameWithOwner.lastIndexOf("/") + 1);
  }

  /** The old path goes on redirecting. */
  rename(path: string): void {
    if (!/^[\w.-]+(\/[\w.-]+)+$/.test(path)) throw new Error(`A project is named GROUP/NAME, not "${path}"`);
    if (this.world.projects.get(path.toLowerCase())?.isAt(path)) throw new Error(`${path} already exists`);
    this.nameWithOwner = path;
    this.world.projects.set(path.toLowerCase(), this);
  }

  isAt(path: string): boolean {
    return path.toLowerCase() === this.nameWithOwner.toLowerCase();
  }

  allows(account: Account, least: Role): boolean {
    const role = this.roleOf(account);
    return role !== undefined && LEVELS[role] >= LEVELS[least];
  }

  hook(hook: ProjectHook): void {
    this.hooks.push({ id: this.world.nextId(), ...hook });
  }

  fork(owner: Account): Project {
    const { defaultBranch, isPrivate } = this;
    return new Project(this.world, `${owner.login}/${this.name}`, { defaultBranch, isPrivate }, this);
  }

  delete(): void {
    this.isDeleted = true;
    for (const [key, project] of this.world.projects) if (project === this) this.world.projects.delete(key);
  }

  announceMove(move: RefMove, actor: Account): void {
    const kind = /^refs\/(heads|tags)\//.exec(move.ref)?.[1];
    if (!kind) return;
    this.world.events.atomically(() => {
      this.world.events.emit({ name: kind === "tags" ? "tag_push" : "push", actor, repository: this, ...move });
      for (const mr of this.pullRequestsFrom(move.ref)) mr.followBranch(actor);
    });
  }

  openPullRequest(options: OpeningOptions<Account, Project>): MergeRequest {
    const { author, from = this } = options;
    const opening = this.prepareOpening(options, from);
    // Whoever pushed the branch can write there.
    if (!from.roleOf(author)) from.grant(author, "developer");
    const mr = new MergeRequest(this, opening);
    this.pullRequests.push(mr);
    mr.emit("merge_request.open", author);
    return mr;
  }
}
