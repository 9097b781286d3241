import type { WriteOutcome } from "../../../forge/ports.ts";
import { throttleWait } from "../../../forge/http/throttling.ts";
import { ThreadplanError } from "../../../lib/errors.ts";
import { phrase, useCase } from "../../../lib/phrase.ts";
import type { Runtime } from "../../../lib/runtime.ts";

const PAUSE_AFTER_LEASE_MS = 1000;

/** Keeps write requests apart, and waits when the forge says to. */
export class Pacer {
  readonly #paceMs: number;
  readonly #runtime: Runtime;
  readonly #file: string;
  #nextTurn = 0;
  /** How many requests in a row were throttled whole. */
  #fruitless = 0;

  constructor(paceMs: number, runtime: Runtime, file: string) {
    this.#paceMs = paceMs;
    this.#runtime = runtime;
    this.#file = file;
  }

  async awaitTurn(): Promise<void> {
    const wait = this.#nextTurn - this.#runtime.clock.now();
    if (wait > 0) await this.#runtime.clock.sleep(wait);
  }

  /** Notes that a request has just ended with these outcomes. */
  note(outcomes: readonly WriteOutcome[], isLease: boolean): void {
    // A long pause after renewing the lease would use the renewal up.
    this.#nextTurn = this.#runtime.clock.now() + Math.min(this.#paceMs, isLease ? PAUSE_AFTER_LEASE_MS : Infinity);
    this.#fruitless = outcomes.every((outcome) => outcome.kind === "throttled") ? this.#fruitless + 1 : 0;
  }

  async waitOutThrottling(outcomes: readonly WriteOutcome[]): Promise<void> {
    const [longest] = outcomes.filter((outcome) => outcome.kind === "throttled")
      .map(({ waitMs }) => throttleWait(waitMs, Math.max(0, this.#fruitless - 1))).sort((a, b) => b.waitMs - a.waitMs);
    if (!longest) return;
    if (longest.isTooLong) throw this.gaveUp(longest.waitMs);
    this.#runtime.progress({ kind: "waiting", leftMs: longest.waitMs, reasons: ["the forge is limiting writes"] });
    await this.#runtime.clock.sleep(longest.waitMs);
  }

  gaveUp(waitMs: number): ThreadplanError {
    const minutes = Math.ceil(waitMs / 60_000);
    return new ThreadplanError("throttled", {
      problem: "The forge is limiting writes for longer than a run should wait",
      next: phrase`run ${useCase("apply", [this.#file])} again in ${minutes} min; it goes on where it stopped`,
    });
  }
}
