import { ThreadplanError } from "../../lib/errors.ts";
import { type Runtime, throwIfAborted } from "../../lib/runtime.ts";
import type { Failure, HttpResult } from "./results.ts";
import { throttleWait, UNNAMED_WAIT_MS } from "./throttling.ts";

const MOST_RETRIES = { transient: 3, overloaded: 5 };
const PAUSE_MS = 500;

/** Repeats a read for as long as that can help, and returns the last result. `lighten` makes the next try smaller. */
export async function persist<T>(
  forge: string,
  attempt: () => Promise<HttpResult<T>>,
  runtime: Runtime,
  lighten?: () => void,
): Promise<HttpResult<T>> {
  const retries = { transient: 0, overloaded: 0, throttled: 0 };
  for (;;) {
    const result = await attempt();
    if (result.ok) {
      runtime.progress({ kind: "page" });
      return result;
    }
    throwIfAborted(runtime);
    const { failure } = result;
    if (failure.kind === "throttled") {
      await waitOut(forge, failure, retries.throttled++, runtime);
      continue;
    }
    if (failure.kind !== "transient" && failure.kind !== "overloaded") return result;
    const earlier = retries[failure.kind]++;
    if (earlier === MOST_RETRIES[failure.kind]) return result;
    if (failure.kind === "overloaded") lighten?.();
    runtime.progress(`A read failed (${failure.message}); trying again`);
    await runtime.clock.sleep(failure.kind === "transient" ? PAUSE_MS * 2 ** earlier : PAUSE_MS);
  }
}

async function waitOut(
  forge: string,
  failure: Failure & { kind: "throttled" },
  earlier: number,
  runtime: Runtime,
): Promise<void> {
  const { waitMs, isTooLong } = throttleWait(failure.waitMs, earlier);
  if (isTooLong || runtime.clock.now() + waitMs >= (runtime.deadline?.cutoff ?? Infinity)) {
    throw new ThreadplanError("throttled", {
      problem: `${forge} is limiting this token's requests`,
      details: [failure.message],
      next: `run the command again in ${duration(Math.max(waitMs, UNNAMED_WAIT_MS))}`,
    });
  }
  runtime.progress({ kind: "waiting", leftMs: waitMs, reasons: [`${forge}'s rate limit was reached`] });
  await runtime.clock.sleep(waitMs);
}

function duration(ms: number): string {
  return ms < 120_000 ? `${Math.ceil(ms / 1000)} s` : `${Math.ceil(ms / 60_000)} minutes`;
}
