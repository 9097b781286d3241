import { Buffer } from "node:buffer";
import { errnoOf, messageOf, ThreadplanError } from "../../errors.ts";
import { type Push, pushCommit } from "../../repo/push.ts";
import { findCredential } from "../credentials.ts";
import { apiEndpoints } from "../hosts.ts";
import type { HttpResponse, World, WriteOutcome } from "../ports.ts";
import { sendWithinOrigin } from "../redirects.ts";
import { redact, removeSecrets } from "../secrets.ts";
import { traced } from "../trace.ts";
import { httpTransport, isCertificateFailure } from "../transport.ts";
import { classifyGraphql, classifyRest } from "./responses.ts";
import type { Failure, FieldPath, GraphqlAnswer, RestAnswer, Result } from "./responses.ts";
import { persist } from "./retries.ts";

export interface Operation {
  query: string;
  variables: Record<string, unknown>;
}

export interface QueryOptions {
  /** Whether NOT_FOUND at this path is an answer. The field is then null, and its path is listed in `absent`. */
  mayBeAbsent?(path: FieldPath): boolean;
  /** Called when GitHub found the query too heavy, before it is built again. */
  lighten?(): void;
}

/** One host's API under one token. No message that leaves it holds that token. */
export interface Client {
  /** One request, never repeated. */
  mutate(operation: Operation): Promise<Result<GraphqlAnswer>>;
  /** The whole answer, or an error that names `subject`. */
  query<T>(subject: string, build: () => Operation, options?: QueryOptions): Promise<{ data: T; absent: FieldPath[] }>;
  /** Like `query`, for a caller that can do without the answer. */
  tryQuery<T>(operation: Operation): Promise<Result<{ data: T }>>;
  /** A refusal is returned, since to most callers it is an answer. */
  get(path: string): Promise<Result<RestAnswer>>;
  /** One request, never repeated. */
  post(path: string, body: object): Promise<Result<RestAnswer>>;
  /** Pushes from the clone to `owner/name` on this host. */
  push(repository: string, push: Push): Promise<WriteOutcome>;
  explain(subject: string, failure: Failure): ThreadplanError;
  progress(message: string): void;
}

const LONGEST_MESSAGE = 300;

export async function openClient(origin: string, world: World): Promise<Client> {
  const { token, source } = await findCredential(origin, world);
  const transport = traced(world.transport ?? httpTransport(origin, world.env), world);
  const endpoints = apiEndpoints(origin);
  const headers = {
    "accept": "application/vnd.github+json",
    "authorization": `Bearer ${token}`,
    "user-agent": "threadplan",
    "x-github-api-version": "2022-11-28",
  };

  const gitLogin = Buffer.from(`x-access-token:${token}`).toString("base64");

  function cleaned<T extends { message: string }>(failure: T): T {
    const safe = redact(removeSecrets(failure.message, [token, gitLogin]), world.env);
    return { ...failure, message: safe.replace(/[\p{Cc}\p{Cf}\s]+/gu, " ").trim().slice(0, LONGEST_MESSAGE) };
  }

  async function exchange<T>(
    url: string,
    classify: (response: HttpResponse, now: number) => Result<T>,
    body?: string,
  ): Promise<Result<T>> {
    const request = body === undefined
      ? { method: "GET", url, headers }
      : { method: "POST", url, headers: { ...headers, "content-type": "application/json" }, body };
    let response: HttpResponse;
    try {
      response = await sendWithinOrigin(transport, request);
    } catch (error) {
      return { ok: false, failure: cleaned(unanswered(new URL(url).host, error)) };
    }
    const result = classify(response, world.clock.now());
    return result.ok ? result : { ok: false, failure: cleaned(result.failure) };
  }

  async function graphql(operation: Operation): Promise<Result<GraphqlAnswer>> {
    const result = await exchange(endpoints.graphql, classifyGraphql, JSON.stringify(operation));
    if (!result.ok) return result;
    const errors = result.value.errors.map(({ path, failure }) => ({ path, failure: cleaned(failure) }));
    return { ok: true, value: { ...result.value, errors } };
  }

  async function query<T>(
    subject: string,
    build: () => Operation,
    { mayBeAbsent, lighten }: QueryOptions = {},
  ): Promise<{ data: T; absent: FieldPath[] }> {
    const result = await persist(async () => whole<T>(await graphql(build()), mayBeAbsent), world, lighten);
    if (!result.ok) throw explain(subject, result.failure);
    return result.value;
  }

  async function push(repository: string, what: Push): Promise<WriteOutcome> {
    const remote = { url: `${origin}/${repository}.git`, authorization: `Basic ${gitLogin}` };
    const start = world.clock.now();
    const outcome = await pushCommit(world, remote, what);
    const command = `git push${what.dryRun ? " --dry-run" : ""} ${remote.url} ${what.ref}`;
    world.trace?.(`${command} -> ${outcome.kind}, ${Math.round(world.clock.now() - start)} ms`);
    return "message" in outcome ? cleaned(outcome) : outcome;
  }

  function explain(subject: string, failure: Failure): ThreadplanError {
    return readError(subject, failure, source);
  }

  return {
    mutate: graphql,
    query,
    tryQuery: <T>(operation: Operation): Promise<Result<{ data: T }>> =>
      persist(async () => whole<T>(await graphql(operation), undefined), world),
    get: (path: string): Promise<Result<RestAnswer>> =>
      persist(() => exchange(endpoints.rest + path, classifyRest), world),
    post: (path: string, body: object): Promise<Result<RestAnswer>> =>
      exchange(endpoints.rest + path, classifyRest, JSON.stringify(body)),
    push,
    explain,
    progress: (message: string): void => world.progress(message),
  };
}

function unanswered(host: string, error: unknown): Failure & { isUntrusted?: true } {
  // A refused connection to a host with several addresses has a code but no message.
  const cause = messageOf(error) || errnoOf(error);
  return isCertificateFailure(error)
    ? { kind: "odd", message: `the certificate of ${host} is not trusted: ${cause}`, isUntrusted: true }
    : { kind: "transient", message: `no answer from ${host}: ${cause}` };
}

/** GraphQL sends partial data together with errors. Any error that was not expected fails the whole read. */
function whole<T>(
  result: Result<GraphqlAnswer>,
  mayBeAbsent: QueryOptions["mayBeAbsent"],
): Result<{ data: T; absent: FieldPath[] }> {
  if (!result.ok) return result;
  const { data, errors } = result.value;
  const failures = errors.filter(({ path, failure }) => !(data && failure.kind === "not-found" && mayBeAbsent?.(path)))
    // Deeper down, it is some part that cannot be found, and not what was asked for.
    .map(({ path, failure }): Failure =>
      failure.kind === "not-found" && path.length > 2 ? { kind: "transient", message: failure.message } : failure
    );
  const failure = failures.find(({ kind }) => kind === "throttled" || kind === "overloaded") ?? failures[0];
  return failure ? { ok: false, failure } : { ok: true, value: { data: data as T, absent: errors.map((e) => e.path) } };
}

function readError(subject: string, failure: Failure, source: string): ThreadplanError {
  const { kind, message } = failure;
  const details = [message];
  if ("isUntrusted" in failure) {
    return new ThreadplanError("forge", {
      problem: `Cannot read ${subject} over a trusted connection`,
      details,
      next: "check the host's name; if a private authority signs for it or for your proxy, " +
        "set NODE_EXTRA_CA_CERTS to that authority's PEM file",
    });
  }
  switch (kind) {
    case "credentials":
      return new ThreadplanError("credentials", {
        problem: `GitHub refused the token from ${source}`,
        details,
        next: `renew ${source}; the token may have expired or been revoked`,
      });
    case "forbidden":
      return new ThreadplanError("credentials", {
        problem: `The token from ${source} may not read ${subject}`,
        details,
        next: 'use a token with "pull requests: read" and "contents: read" on the repository',
      });
    case "not-found":
      return new ThreadplanError("not-found", {
        problem: `Cannot find ${subject}: it does not exist, or the token from ${source} has no access to it`,
        details,
        next: "check the address, and that the token covers this repository",
      });
    default:
      return incomplete(subject, message);
  }
}

export function incomplete(subject: string, cause: string): ThreadplanError {
  return new ThreadplanError("forge", {
    problem: `Cannot read ${subject} completely`,
    details: [cause],
    next: "run the command again; if it keeps failing, check the network and GitHub's status",
  });
}
