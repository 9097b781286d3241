import type { Target } from "../core/plan/schema.ts";
import type { Environment } from "../lib/environment.ts";
import { stateFolder } from "./folder.ts";
import { type Journal, openJournal } from "./journal.ts";
import { takeLock } from "./lock.ts";
import { readNotFixed } from "./not-fixed.ts";

/** What one machine keeps for each pull request. */
export interface Machine {
  journal(target: Target): Promise<Journal>;
  /** Excludes other applies, and returns the function that lets them in again. */
  lock(target: Target): Promise<() => Promise<void>>;
  /** What the person said is no fix. */
  notFixed?(target: Target): Promise<ReadonlySet<string>>;
}

export function thisMachine(env: Environment): Machine {
  return {
    journal: (target: Target) => openJournal(stateFolder(target, env)),
    lock: (target: Target) => takeLock(stateFolder(target, env)),
    notFixed: (target: Target) => readNotFixed(target, env),
  };
}
