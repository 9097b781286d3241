// Commits and refs through GitHub's API. A ref's name starts after `refs/`, and an empty id stands for no ref.
import type { Api } from "./api.ts";
import type { Graphql } from "./graphql.ts";
import { TITLE } from "./scratch.ts";

const NO_COMMIT = "0".repeat(40);

export class GitHubGit {
  readonly #rest: Api;
  readonly #graphql: Graphql;
  readonly #repositoryId: string;

  constructor(rest: Api, graphql: Graphql, repositoryId: string) {
    this.#rest = rest;
    this.#graphql = graphql;
    this.#repositoryId = repositoryId;
  }

  async commit(files: Record<string, string>, parent?: string): Promise<string> {
    type Made = { sha: string };
    const before = parent ? await this.#rest.send<{ tree: Made }>("GET", `/git/commits/${parent}`) : undefined;
    const entries = Object.entries(files).map(([path, content]) => ({ path, content, mode: "100644", type: "blob" }));
    const tree = await this.#rest.send<Made>("POST", "/git/trees", { base_tree: before?.tree.sha, tree: entries });
    const commit = { message: TITLE, tree: tree.sha, parents: parent ? [parent] : [] };
    return (await this.#rest.send<Made>("POST", "/git/commits", commit)).sha;
  }

  swap(ref: string, from: string, to: string): ReturnType<Graphql["tryMutation"]> {
    const update = { name: `refs/${ref}`, beforeOid: from || NO_COMMIT, afterOid: to || NO_COMMIT, force: true };
    return this.#graphql.tryMutation("updateRefs", { repositoryId: this.#repositoryId, refUpdates: [update] });
  }

  async tip(ref: string): Promise<string> {
    return (await this.#rest.find<{ object: { sha: string } }>(`/git/ref/${ref}`))?.object.sha ?? "";
  }
}
