import type { CodePage } from "../garble.ts";

/** Every way in which GitHub says "slow down". */
export const THROTTLE_SHAPES = [
  "primary-403",
  "primary-429",
  "secondary-403",
  "secondary-429",
  "graphql-rate-limited",
  "graphql-rate-limit",
  "graphql-secondary",
  "abuse-422",
  "too-quickly",
] as const;

export type ThrottleShape = typeof THROTTLE_SHAPES[number];

export type GitHubFault =
  /**
   * `seconds` is the time to a primary limit's reset (default 1), or a secondary limit's `Retry-After` (default none).
   * The `graphql-` shapes pass over REST requests, and the last two shapes pass over reads.
   */
  | { kind: "throttle"; shape: ThrottleShape; seconds?: number }
  /** Mutations before position `from` (counted from 0) take effect; that one and the rest do not. */
  | { kind: "fail-batch"; from: number; as?: "error" | "too-quickly" | "resource-limit" | "502" | "drop" }
  /** Nodes of a GraphQL page beyond the first `pageSize` come back null, with an error. */
  | { kind: "resource-limit"; pageSize: number }
  /** One use garbles one body that holds more than ASCII. */
  | { kind: "garble"; as: CodePage }
  /** One use makes one resolve report success and change nothing. */
  | { kind: "resolve-lost" }
  /** One use leaves one reply that should have been published at once in a new draft review. */
  | { kind: "reply-pending" };
