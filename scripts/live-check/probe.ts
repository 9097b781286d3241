import type { Scratch } from "./scratch.ts";

export interface Finding {
  holds: boolean;
  /** What was observed, where that says more than the verdict. */
  seen?: string;
}

export interface Tools {
  /** The names of the events that `act` fires, sorted. */
  eventsOf(act: () => Promise<unknown>): Promise<string[]>;
}

/** By the name on the page. A probe that throws could not tell, and its message says why. */
export type Probes<S extends Scratch> = Record<string, (scratch: S, tools: Tools) => Promise<Finding>>;

/** As long as `apply` looks for a write by default. */
export const SETTLE_MS = 30_000;
const PATIENCE_MS = 120_000;

/** Reads until there is an answer, more and more slowly. */
export async function poll<T>(
  { session: { clock } }: Scratch,
  read: () => Promise<T | false | undefined>,
  limitMs: number = PATIENCE_MS,
): Promise<T | undefined> {
  const end = clock.now() + limitMs;
  for (let pauseMs = 250;; pauseMs *= 2) {
    const answer = await read();
    if (answer) return answer;
    if (clock.now() >= end) return undefined;
    await clock.sleep(Math.min(pauseMs, end - clock.now()));
  }
}

/** Like `poll`, for something without which the probe cannot go on. */
export async function awaited<T>(
  scratch: Scratch,
  what: string,
  read: () => Promise<T | false | undefined>,
): Promise<T> {
  const answer = await poll(scratch, read);
  if (answer === undefined) throw new Error(`${what} did not show within ${PATIENCE_MS / 1000} s`);
  return answer;
}

export function fired(events: readonly string[], ...expected: string[]): Finding {
  return { holds: events.join() === expected.toSorted().join(), seen: `fired ${events.join(", ") || "nothing"}` };
}

export function hasFields(object: object, fields: readonly string[]): Finding {
  const missing = fields.filter((field) => !(field in object));
  return missing.length === 0 ? { holds: true } : { holds: false, seen: `there is no ${missing.join(", ")}` };
}

/**
 * Silence proves nothing while deliveries are late or off. So a comment is posted before and after the act, and each
 * has to be delivered. Deliveries keep no order, so each is followed by `quietMs` for the stragglers.
 */
export function toolsFor(scratch: Scratch, quietMs: number): Tools {
  async function sinceMark(known: ReadonlySet<string>): Promise<string[]> {
    const fresh = async (): Promise<string[]> =>
      (await scratch.deliveries()).filter(({ id }) => !known.has(id)).map(({ name }) => name);
    await scratch.comment("A mark between two observations.");
    await awaited(scratch, "the delivery of a comment", async () => (await fresh()).includes(scratch.commentEvent));
    await scratch.session.clock.sleep(quietMs);
    const names = await fresh();
    return names.toSpliced(names.indexOf(scratch.commentEvent), 1).sort();
  }
  const delivered = async (): Promise<Set<string>> => new Set((await scratch.deliveries()).map(({ id }) => id));

  return {
    async eventsOf(act): Promise<string[]> {
      await sinceMark(await delivered());
      const known = await delivered();
      await act();
      return await sinceMark(known);
    },
  };
}
