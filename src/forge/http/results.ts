// What any forge's answer can come to.
import { type Refusal, refused } from "../../core/model/write-outcome.ts";
import type { HttpResponse } from "../../lib/runtime.ts";
import type { WriteOutcome } from "../ports.ts";

const UTF8 = new TextDecoder();

export type Failure =
  | { kind: "throttled"; message: string; waitMs?: number }
  /**
   * With `needsSignOn`, the message holds the link that authorises the token. With `isOwnError`, the forge itself failed,
   * and not a gateway before it.
   */
  | { kind: Refusal | Doubt; message: string; needsSignOn?: true; isOwnError?: true };

/** After one of these a write may have happened. A read is worth repeating, with less if `overloaded`, unless `odd`. */
export type Doubt = "overloaded" | "transient" | "odd";

export type HttpResult<T> = { ok: true; value: T } | { ok: false; failure: Failure };

export function outcomeOf(failure: Failure): WriteOutcome {
  switch (failure.kind) {
    case "throttled":
      return failure.waitMs === undefined ? { kind: "throttled" } : { kind: "throttled", waitMs: failure.waitMs };
    case "overloaded":
      return { kind: "unknown", message: failure.message, overload: "in-doubt" };
    case "transient":
    case "odd":
      return { kind: "unknown", message: failure.message };
    default:
      return refused(failure.kind, failure.message);
  }
}

/** `quota` is how the names of the forge's rate limit headers begin. */
export function throttled(message: string, { headers }: HttpResponse, now: number, quota = "x-ratelimit"): Failure {
  const retryAfter = headers["retry-after"]?.trim() ?? "";
  const resetAt = headers[`${quota}-remaining`] === "0" ? Number(headers[`${quota}-reset`]) * 1000 : NaN;
  const waitMs = [
    retryAfterMs(retryAfter, now),
    // The reset time is rounded to a second.
    resetAt - now + 1000,
  ].find(Number.isFinite);
  return { kind: "throttled", message, ...(waitMs !== undefined && { waitMs: Math.max(waitMs, 0) }) };
}

export function parseJson(body: Uint8Array): unknown {
  try {
    return JSON.parse(UTF8.decode(body));
  } catch {
    return undefined;
  }
}

/** What a status means on any forge, once the adapter has ruled out its own kinds of throttling and overload. */
export function failureOfStatus(status: number, message: string, isJson: boolean): Failure {
  if (status === 401) return { kind: "credentials", message };
  if (status >= 500 || status === 408 || status < 300) return { kind: "transient", message };
  if (status < 400) return { kind: "odd", message: `HTTP ${status}: a redirect that is not safe to follow` };
  // A forge refuses in JSON. Anything else came from something in between, which may have passed the request on.
  if (!isJson) return { kind: "odd", message };
  if (status === 403) return { kind: "forbidden", message };
  return { kind: status === 404 || status === 410 ? "not-found" : "invalid", message };
}

/** Retry-After holds seconds or a date. NaN for anything else. */
export function retryAfterMs(header: string, now: number): number {
  return /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
}
