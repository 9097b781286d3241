import type { Unavailable } from "../../core/model/review.ts";
import { ThreadplanError } from "../../lib/errors.ts";

/** A part that cannot be read is reported as unknown, and spoils no other part. */
export async function orUnavailable<T>(read: Promise<T>): Promise<T | Unavailable> {
  try {
    return await read;
  } catch (error) {
    if (!(error instanceof ThreadplanError) || error.code === "aborted") throw error;
    return { unavailable: error.explanation.problem };
  }
}
