import { describePush, type Push, pushCommit } from "../../git/push.ts";
import type { ThreadplanError } from "../../lib/errors.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { apiEndpoints } from "../hosts.ts";
import { openChannel } from "../http/channel.ts";
import { incompleteRead, readError } from "../http/read-errors.ts";
import type { Failure, HttpResult } from "../http/results.ts";
import { persist } from "../http/retries.ts";
import type { WriteOutcome } from "../ports.ts";
import { findCredential } from "./credentials.ts";
import { classifyGraphql, classifyRest, type FieldPath, type GraphqlAnswer, type RestAnswer } from "./responses.ts";

export interface Operation {
  query: string;
  variables: Record<string, unknown>;
}

interface QueryOptions {
  /** Whether NOT_FOUND at this path is an answer. The field is then null, and its path is listed in `absent`. */
  mayBeAbsent?(path: FieldPath): boolean;
  /** Called when GitHub found the query too heavy, before it is built again. */
  lighten?(): void;
}

/** One host's API under one token. No message that leaves it holds that token. */
export interface GithubClient {
  /** Where the token came from. */
  tokenSource: string;
  /** One request, never repeated. */
  mutate(operation: Operation): Promise<HttpResult<GraphqlAnswer>>;
  /** The whole answer, or an error that names `subject`. */
  query<T>(subject: string, build: () => Operation, options?: QueryOptions): Promise<{ data: T; absent: FieldPath[] }>;
  /** Like `query`, for a caller that can do without the answer. A field that `mayBeHidden` is null where it is forbidden. */
  tryQuery<T>(operation: Operation, mayBeHidden?: (path: FieldPath) => boolean): Promise<HttpResult<{ data: T }>>;
  /** A refusal is returned, since to most callers it is an answer. */
  get(path: string): Promise<HttpResult<RestAnswer>>;
  /** One request, never repeated. */
  post(path: string, body: object): Promise<HttpResult<RestAnswer>>;
  /** Pushes from the clone to `owner/name` on this host. */
  push(repository: string, push: Push): Promise<WriteOutcome>;
  explain(subject: string, failure: Failure): ThreadplanError;
  progress: Runtime["progress"];
}

const FORGE = "GitHub";

export async function openGithubClient(origin: string, runtime: Runtime): Promise<GithubClient> {
  const { token, source } = await findCredential(origin, runtime);
  const endpoints = apiEndpoints(origin);
  const headers = { "accept": "application/vnd.github+json", "x-github-api-version": "2022-11-28" };
  const { exchange, git, cleaned } = openChannel(origin, {
    token,
    gitUser: "x-access-token",
    headers,
    isConditional: true,
  }, runtime);

  async function graphql(operation: Operation): Promise<HttpResult<GraphqlAnswer>> {
    const result = await exchange("POST", endpoints.graphql, classifyGraphql, operation);
    if (!result.ok) return result;
    const errors = result.value.errors.map(({ path, failure }) => ({ path, failure: cleaned(failure) }));
    return { ok: true, value: { ...result.value, errors } };
  }

  async function query<T>(
    subject: string,
    build: () => Operation,
    { mayBeAbsent, lighten }: QueryOptions = {},
  ): Promise<{ data: T; absent: FieldPath[] }> {
    const result = await persist(
      FORGE,
      async () => whole<T>(await graphql(build()), "not-found", mayBeAbsent),
      runtime,
      lighten,
    );
    if (!result.ok) throw explain(subject, result.failure);
    return result.value;
  }

  function push(repository: string, what: Push): Promise<WriteOutcome> {
    const url = `${origin}/${repository}.git`;
    return git(url, describePush(url, what), (remote) => pushCommit(runtime, remote, what));
  }

  function explain(subject: string, failure: Failure): ThreadplanError {
    return readError(subject, failure, {
      forge: FORGE,
      source,
      permit: 'use a token with "pull requests: read" and "contents: read" on the repository',
      find: "check the address, and that the token covers this repository",
    });
  }

  return {
    tokenSource: source,
    mutate: graphql,
    query,
    tryQuery: <T>(operation: Operation, mayBeHidden?: (path: FieldPath) => boolean): Promise<HttpResult<{ data: T }>> =>
      persist(FORGE, async () => whole<T>(await graphql(operation), "forbidden", mayBeHidden), runtime),
    get: (path: string): Promise<HttpResult<RestAnswer>> =>
      persist(FORGE, () => exchange("GET", endpoints.rest + path, classifyRest), runtime),
    post: (path: string, body: object): Promise<HttpResult<RestAnswer>> =>
      exchange("POST", endpoints.rest + path, classifyRest, body),
    push,
    explain,
    progress: (news) => runtime.progress(news),
  };
}

/** GraphQL sends partial data together with errors. Any error that was not expected fails the whole read. */
function whole<T>(
  result: HttpResult<GraphqlAnswer>,
  expected: Failure["kind"],
  isExpectedAt: ((path: FieldPath) => boolean) | undefined,
): HttpResult<{ data: T; absent: FieldPath[] }> {
  if (!result.ok) return result;
  const { data, errors } = result.value;
  const failures = errors.filter(({ path, failure }) => !(data && failure.kind === expected && isExpectedAt?.(path)))
    // Deeper down, it is some part that cannot be found, and not what was asked for.
    .map(({ path, failure }): Failure =>
      failure.kind === "not-found" && path.length > 2 ? { kind: "transient", message: failure.message } : failure
    );
  const failure = failures.find(({ kind }) => kind === "throttled" || kind === "overloaded") ?? failures[0];
  return failure ? { ok: false, failure } : { ok: true, value: { data: data as T, absent: errors.map((e) => e.path) } };
}

export function incomplete(subject: string, cause: string): ThreadplanError {
  return incompleteRead(FORGE, subject, cause);
}
