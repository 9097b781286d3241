import type { Clock } from "./wire.ts";

/** Actions that wait for the clock. They are polled, since sleeping would move a virtual clock. */
export class Timers {
  readonly #clock: Clock;
  readonly #waiting: { at: number; action(): unknown }[] = [];

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  add(delayMs: number, action: () => unknown): void {
    this.#waiting.push({ at: this.#clock.now() + delayMs, action });
    this.#waiting.sort((a, b) => a.at - b.at);
  }

  async runDue(): Promise<void> {
    while ((this.#waiting[0]?.at ?? Infinity) <= this.#clock.now()) await this.#waiting.shift()?.action();
  }
}
