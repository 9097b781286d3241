import type { CheckRun } from "../../core/model/check-runs.ts";
import { shortSha } from "../../core/model/place.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { DeadlineError } from "../../lib/deadline.ts";
import type { Runtime } from "../../lib/runtime.ts";
import type { Session } from "../session/session.ts";
import { agree, type Look, takeLook } from "./look.ts";
import { progressOf, type Woken } from "./woken.ts";

/** How long automation gets to show itself, when nothing says that it will. */
const QUEUE_MS = 60_000;
const INTERVAL_MS = { least: 100, usual: 15_000, most: 30_000 };
/** The usual pause grows to this share of the time already spent, because a long run is unlikely to end soon. */
const PAUSE_SHARE = 1 / 3;

interface Expected {
  woken: readonly Woken[];
  runs: readonly CheckRun[];
}

interface WatchOptions {
  timeoutMs: number;
  /** A fixed pause between looks. Without it, the pause lengthens up to `longestIntervalMs`. */
  intervalMs?: number;
  longestIntervalMs?: number;
  /** What there is to wait for in a look. Undefined when waiting has lost its point. */
  awaited(look: Look): Expected | undefined | Promise<Expected | undefined>;
  /** Whether a first look with nothing to wait for is enough. */
  trustIdle?: boolean;
}

export interface Watched {
  look: Look;
  settled: boolean;
  pending: string[];
  /** What may have been woken, and showed nothing. */
  unheard: string[];
  /** Set when the runtime's deadline stopped a look. `look` is then the one before it. */
  cutBy?: DeadlineError;
}

/** Looks until nothing is pending and two looks in a row agree. Nothing that happens moves the deadline. */
export async function watch(session: Session, plan: Plan, options: WatchOptions, runtime: Runtime): Promise<Watched> {
  let latest: Watched | undefined;
  try {
    return await keepLooking(session, plan, options, runtime, (unsettled) => void (latest = unsettled));
  } catch (error) {
    if (!(error instanceof DeadlineError) || !latest) throw error;
    return { ...latest, pending: [...latest.pending, "the last read had not finished"], cutBy: error };
  }
}

async function keepLooking(
  session: Session,
  plan: Plan,
  options: WatchOptions,
  runtime: Runtime,
  note: (unsettled: Watched) => void,
): Promise<Watched> {
  const { clock } = runtime;
  const start = clock.now();
  const deadline = Math.min(start + options.timeoutMs, runtime.deadline?.at ?? Infinity);
  const queued = Math.min(start + QUEUE_MS, deadline);
  let isLast = false;
  let previous: Look | undefined;
  for (;;) {
    const began = clock.now();
    const look = await takeLook(session, plan);
    const awaited = await options.awaited(look);
    if (!awaited) return { look, settled: false, pending: [], unheard: [] };
    const named = (progress: string): string[] => [
      ...new Set(awaited.woken.filter((one) => progressOf(one, plan, look) === progress).map(({ name }) => name)),
    ];
    const pending = [
      ...new Set(awaited.runs.map((run) => `${run.name} is running at ${shortSha(run.sha)}`)),
      ...named("silent").map((name) => `${name} has shown nothing at ${shortSha(plan.target.final_sha)}`),
    ];
    const unheard = named("watched");
    const watching = began < queued ? unheard : [];
    const steady = previous ? agree(previous, look) : !!options.trustIdle && awaited.woken.length === 0;
    if (steady && pending.length === 0 && watching.length === 0) return { look, settled: true, pending, unheard };

    const left = deadline - clock.now();
    if (previous && (isLast || left <= 0)) {
      if (pending.length > 0 || steady) return { look, settled: pending.length === 0, pending, unheard };
      return { look, settled: false, pending: ["the review is still changing"], unheard };
    }
    note({ look, settled: false, pending, unheard });
    const reasons = [...pending, ...watching.map((name) => `${name} may yet answer`)];
    runtime.progress({
      kind: "waiting",
      leftMs: left,
      reasons: reasons.length > 0 ? reasons : ["looking again to confirm"],
    });
    // The last look begins early enough to end at the deadline, if it takes as long as this one did.
    const untilLast = Math.max(0, left - (clock.now() - began));
    // With nothing pending, the next look may be the one that ends the wait.
    const pause = pauseAfter(pending.length > 0 ? clock.now() - start : 0, options);
    isLast = untilLast <= pause;
    await clock.sleep(Math.min(pause, untilLast));
    previous = look;
  }
}

function pauseAfter(waitedMs: number, { intervalMs, longestIntervalMs = INTERVAL_MS.most }: WatchOptions): number {
  const wanted = intervalMs ?? Math.max(INTERVAL_MS.usual, waitedMs * PAUSE_SHARE);
  return Math.min(Math.max(wanted, INTERVAL_MS.least), longestIntervalMs);
}
