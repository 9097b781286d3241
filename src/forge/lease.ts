// The lease is the message of a parentless commit, under a ref that is neither a branch nor a tag and so wakes nothing.
import { randomUUID } from "node:crypto";
import type { Lease } from "./ports.ts";

/** The name after `refs/`. */
export function leaseRef(number: number): string {
  return `threadplan/lease/${number}`;
}

export function leaseMessage({ holder, nonce, expires }: Lease): string {
  // Without the salt, the same lease written twice in one second would be the same revision.
  return JSON.stringify({ holder, nonce, expires, salt: randomUUID() });
}

export function parseLease(message: string): Lease | undefined {
  try {
    const { holder, nonce, expires } = JSON.parse(message) as Record<string, unknown>;
    const isLease = typeof holder === "string" && typeof nonce === "string" && typeof expires === "number";
    return isLease && Number.isFinite(expires) ? { holder, nonce, expires } : undefined;
  } catch {
    return undefined;
  }
}
