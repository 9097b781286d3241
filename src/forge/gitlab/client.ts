import type { Unavailable } from "../../core/model/review.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import type { Runtime } from "../../lib/runtime.ts";
import type { Credential } from "../credentials.ts";
import { type Channel, openChannel } from "../http/channel.ts";
import { incompleteRead, readError } from "../http/read-errors.ts";
import type { Failure, HttpResult } from "../http/results.ts";
import { persist } from "../http/retries.ts";
import { walkPages } from "./pages.ts";
import { classifyBytes, classifyJson, type JsonResponse } from "./responses.ts";

/** One instance's API under one token. A path starts after `/api/v4`. Reads are retried; errors name `subject`. */
export interface GitlabClient {
  /** The instance's address, with its subfolder. */
  url: string;
  /** A refusal is returned, since to some callers it is an answer. */
  get(path: string): Promise<HttpResult<JsonResponse>>;
  /** Like `get`, for a body that is not JSON. */
  getBytes(path: string): Promise<HttpResult<JsonResponse>>;
  one<T>(subject: string, path: string): Promise<T>;
  /** Every page. */
  all<T>(subject: string, path: string): Promise<T[]>;
  /** Like `one` and `all`, for what the token may not read or the instance may not have. */
  optional<T>(subject: string, path: string): Promise<T | Unavailable>;
  optionalAll<T>(subject: string, path: string): Promise<T[] | Unavailable>;
  /** One request, never repeated. */
  send(method: "GET" | "POST" | "PUT" | "DELETE", path: string, body?: object): Promise<HttpResult<JsonResponse>>;
  /** A GraphQL read, in one request that is never repeated. */
  query(query: string, variables: object): Promise<HttpResult<JsonResponse>>;
  git: Channel["git"];
  explain(subject: string, failure: Failure): ThreadplanError;
  progress: Runtime["progress"];
}

const FORGE = "GitLab";

/** It makes no request. */
export function openGitlabClient(
  { url, credential }: { url: string; credential: Credential },
  runtime: Runtime,
): GitlabClient {
  const login = { token: credential.token, gitUser: "oauth2", headers: { accept: "application/json" } };
  const { exchange, git } = openChannel(new URL(url).origin, login, runtime);
  const api = `${url}/api/v4`;
  const get: GitlabClient["get"] = (path) => persist(FORGE, () => exchange("GET", api + path, classifyJson), runtime);

  function explain(subject: string, failure: Failure): ThreadplanError {
    // GitLab's own 404 is JSON, so this one came from a server that has no such API.
    if (failure.kind === "odd" && failure.message.startsWith("HTTP 404")) {
      return new ThreadplanError("not-found", {
        problem: `Cannot read ${subject}: GitLab's API does not answer at ${api}`,
        details: [failure.message],
        next: "check the address; for an instance in a subfolder, set GITLAB_HOST to its whole address, " +
          "as in https://example.com/gitlab; a proxy must pass %2F on as it is",
      });
    }
    return readError(subject, failure, {
      forge: FORGE,
      source: credential.source,
      permit: 'use a token with the "api" scope ("read_api" is enough to plan), of an account that can see the project',
      find: "check the address, and that the token's account is a member of the project; " +
        "for an instance in a subfolder, set GITLAB_HOST to its whole address; a proxy must pass %2F on as it is",
    });
  }

  function required<T>(subject: string, result: HttpResult<T>): T {
    if (result.ok) return result.value;
    throw explain(subject, result.failure);
  }

  function ifAvailable<T>(subject: string, result: HttpResult<T>): T | Unavailable {
    const isRefused = !result.ok && (result.failure.kind === "forbidden" || result.failure.kind === "not-found");
    return isRefused ? { unavailable: result.failure.message } : required(subject, result);
  }

  async function getObject<T>(path: string): Promise<HttpResult<T>> {
    const result = await get(path);
    if (!result.ok) return result;
    const { json } = result.value;
    return typeof json === "object" && json
      ? { ok: true, value: json as T }
      : { ok: false, failure: { kind: "odd", message: "the answer is empty" } };
  }

  return {
    url,
    get,
    getBytes: (path) => persist(FORGE, () => exchange("GET", api + path, classifyBytes), runtime),
    one: async <T>(subject: string, path: string) => required(subject, await getObject<T>(path)),
    all: async <T>(subject: string, path: string) => required(subject, await walkPages<T>(get, path)),
    optional: async <T>(subject: string, path: string) => ifAvailable(subject, await getObject<T>(path)),
    optionalAll: async <T>(subject: string, path: string) => ifAvailable(subject, await walkPages<T>(get, path)),
    send: (method, path, body) => exchange(method, api + path, classifyJson, body),
    query: (query, variables) => exchange("POST", `${url}/api/graphql`, classifyJson, { query, variables }),
    git,
    explain,
    progress: (news) => runtime.progress(news),
  };
}

/** `project` is a numeric id or a whole path. Writes need the id, since a renamed project redirects only reads. */
export function projectPath(project: string | number): string {
  return `/projects/${encodeURIComponent(project)}`;
}

export function isUnavailable(answer: unknown): answer is Unavailable {
  return typeof answer === "object" && answer !== null && "unavailable" in answer;
}

export function incomplete(subject: string, cause: string): ThreadplanError {
  return incompleteRead(FORGE, subject, cause);
}
