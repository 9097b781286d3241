import type { Runtime } from "../../lib/runtime.ts";
import type { Lookup, RepositoryLocation } from "../ports.ts";
import { readAccess, readLimits } from "./access.ts";
import { type GithubClient, incomplete, openGithubClient } from "./client.ts";
import { Pages } from "./pages.ts";
import { QueryVariables } from "./queries.ts";
import type { WireConnection, WireRepository } from "./wire.ts";

interface RepositoryFacts extends WireRepository {
  defaultBranchRef: { name: string } | null;
  parent: { nameWithOwner: string } | null;
}

interface OpenPull {
  id: string;
  number: number;
  headRepository: { id: string } | null;
}

/** A pull request that the token may not see has only a placeholder `id`, so that it is still counted. */
interface OwnPull {
  id: string;
  number?: number;
  repository?: { nameWithOwner: string };
}

export async function githubLookup({ origin }: RepositoryLocation, runtime: Runtime): Promise<Lookup> {
  const client = await openGithubClient(origin, runtime);
  return {
    async describe(repository): ReturnType<Lookup["describe"]> {
      const { id, nameWithOwner, defaultBranchRef, parent } = await describeRepository(client, repository);
      return { id, name: nameWithOwner, defaultBranch: defaultBranchRef?.name, parent: parent?.nameWithOwner };
    },
    async isOpen(repository, number): Promise<boolean | undefined> {
      const state = await pullState(client, repository, number);
      return state === undefined ? undefined : state === "OPEN";
    },
    openPulls: async (repository, branch) =>
      (await openPulls(client, repository, branch))
        .map(({ number, headRepository }) => ({ number, headRepositoryId: headRepository?.id })),
    ownPulls: () => ownPulls(client),
    tokenSource: client.tokenSource,
    readLimits: () => readLimits(client),
    readAccess: (repository) => readAccess(client, origin, repository),
  };
}

function describeRepository(client: GithubClient, repository: string): Promise<RepositoryFacts> {
  return select(client, repository, () => "id nameWithOwner defaultBranchRef { name } parent { nameWithOwner }");
}

async function pullState(client: GithubClient, repository: string, number: number): Promise<string | undefined> {
  const { pullRequest } = await select<{ pullRequest: { state: string } | null }>(
    client,
    repository,
    (variables) => `pullRequest(number: ${variables.add("Int!", number)}) { state }`,
  );
  return pullRequest?.state;
}

async function openPulls(client: GithubClient, repository: string, branch?: string): Promise<OpenPull[]> {
  const pages = new Pages<OpenPull>(`the pull requests of ${repository}`);
  while (pages.hasMore) {
    const { pullRequests } = await select<{ pullRequests: WireConnection<OpenPull> }>(
      client,
      repository,
      (variables) =>
        `pullRequests(states: OPEN, headRefName: ${variables.add("String", branch)}, first: 100,
          after: ${variables.add("String", pages.cursor)}) {
          totalCount pageInfo { hasNextPage endCursor } nodes { id number headRepository { id } } }`,
    );
    pages.add(pullRequests);
  }
  return pages.items;
}

/** Reads the viewer's own list, because the search index lags and its results end at 1,000. */
async function ownPulls(client: GithubClient): ReturnType<Lookup["ownPulls"]> {
  const subject = "your open pull requests";
  const pages = new Pages<OwnPull>(subject);
  while (pages.hasMore) {
    const variables = new QueryVariables();
    const operation = variables.operation(
      "query OwnPulls",
      `viewer { pullRequests(states: OPEN, orderBy: { field: CREATED_AT, direction: DESC }, first: 100,
        after: ${variables.add("String", pages.cursor)}) {
        totalCount pageInfo { hasNextPage endCursor } nodes { id number repository { nameWithOwner } } } }`,
    );
    const result = await client.tryQuery<{ viewer: { pullRequests: WireConnection<OwnPull | null> } | null }>(
      operation,
      // An organisation can keep its pull requests from a token that lacks its single sign-on.
      (path) => path.includes("nodes"),
    );
    if (!result.ok) throw client.explain(subject, result.failure);
    const page = result.value.data.viewer?.pullRequests;
    const gap = (index: number): OwnPull => ({ id: `hidden ${pages.cursor} ${index}` });
    pages.add(page && { ...page, nodes: page.nodes?.map((one, index) => one ?? gap(index)) ?? null });
  }
  const pulls = pages.items.flatMap(({ number, repository }) =>
    number && repository ? [{ repository: repository.nameWithOwner, number }] : []
  );
  return { pulls, hidden: pages.items.length - pulls.length };
}

async function select<T>(
  client: GithubClient,
  repository: string,
  fields: (variables: QueryVariables) => string,
): Promise<T> {
  const variables = new QueryVariables();
  const operation = variables.operation("query Lookup", `${variables.repository(repository)} { ${fields(variables)} }`);
  const subject = `the repository ${repository}`;
  const { data } = await client.query<{ repository: T | null }>(subject, () => operation, {
    mayBeAbsent: (path) => path.length === 2,
  });
  if (!data.repository) throw incomplete(subject, "the answer lacks the repository");
  return data.repository;
}
