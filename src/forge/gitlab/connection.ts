import type { Unavailable } from "../../core/model/review.ts";
import { answerOnce } from "../../lib/collections.ts";
import { type GitlabClient, projectPath } from "./client.ts";
import type { WireMergeRequest, WireProject, WireReviewer, WireUser } from "./wire.ts";

/** One merge request for the length of one command, with what its reader and writer both need to remember. */
export class MergeRequestConnection {
  readonly client: GitlabClient;
  readonly number: number;
  readonly subject: string;
  /** By note id: whether we have given it a thumbs-up. `doubted` is read again until the reaction shows. */
  readonly reactions = new Map<string, boolean | "doubted">();
  /** The ids of internal notes and their discussions. */
  readonly internal = new Set<string>();
  /** The parents of each commit that was seen at the tip of a branch. */
  readonly parents = new Map<string, string[]>();
  /** The reviewers' states that go with each read of the merge request. */
  readonly reviewers = new WeakMap<WireMergeRequest, WireReviewer[] | Unavailable>();
  /** The fork's id, once the merge request has been read. */
  fork?: number;
  writes = 0;
  readonly #path: string;
  readonly #answers = new Map<string, Promise<unknown>>();

  constructor(client: GitlabClient, project: string, number: number) {
    this.client = client;
    this.number = number;
    this.subject = `${client.url}/${project}/-/merge_requests/${number}`;
    this.#path = project;
  }

  once<T>(key: string, ask: () => Promise<T>): Promise<T> {
    return answerOnce(this.#answers, key, ask);
  }

  knows(key: string): boolean {
    return this.#answers.has(key);
  }

  /** For reads only. A command that reads nothing but code does not need the id. */
  async repositoryPath(): Promise<string> {
    return `${projectPath(this.knows("project") ? (await this.project()).id : this.#path)}/repository`;
  }

  project(): Promise<WireProject> {
    return this.once("project", () => this.client.one(this.subject, projectPath(this.#path)));
  }

  viewer(): Promise<WireUser> {
    return this.once("viewer", () => this.client.one("the token's own account", "/user"));
  }

  async mergeRequestPath(): Promise<string> {
    return mergeRequestPath((await this.project()).id, this.number);
  }
}

export function mergeRequestPath(project: string | number, number: number): string {
  return `${projectPath(project)}/merge_requests/${number}`;
}

export function branchPath(project: string | number, branch: string): string {
  return `${projectPath(project)}/repository/branches/${encodeURIComponent(branch)}`;
}
