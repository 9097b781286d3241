// What any forge's answer can come to.
import { type Refusal, refused } from "../review/outcome.ts";
import type { HttpResponse, WriteOutcome } from "./ports.ts";

export type Failure =
  | { kind: "throttled"; message: string; waitMs?: number }
  | { kind: Refusal | Doubt; message: string };

/** After one of these a write may have happened. A read is worth repeating, with less if `overloaded`, unless `odd`. */
export type Doubt = "overloaded" | "transient" | "odd";

export type Result<T> = { ok: true; value: T } | { ok: false; failure: Failure };

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function outcomeOf(failure: Failure): WriteOutcome {
  switch (failure.kind) {
    case "throttled":
      return failure.waitMs === undefined ? { kind: "throttled" } : { kind: "throttled", waitMs: failure.waitMs };
    case "overloaded":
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
    /^\d+(\.\d+)?$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - now,
    // The reset time is rounded to a second.
    resetAt - now + 1000,
  ].find(Number.isFinite);
  return { kind: "throttled", message, ...(waitMs !== undefined && { waitMs: Math.max(waitMs, 0) }) };
}

export function parseJson(body: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    return undefined;
  }
}
