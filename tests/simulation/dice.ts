import { createHash } from "node:crypto";

/** A stream of chance. Each part of a simulation has its own, so that a change to one leaves the others' rolls alone. */
export class Dice {
  readonly #name: string;
  #block = 0;
  #words: number[] = [];

  constructor(seed: number, stream: string) {
    this.#name = `${seed} ${stream}`;
  }

  /** From 0 up to, but not including, `count`. */
  below(count: number): number {
    if (this.#words.length === 0) {
      const bytes = createHash("sha512").update(`${this.#name} ${this.#block++}`).digest();
      this.#words = Array.from({ length: 16 }, (_, index) => bytes.readUInt32BE(index * 4));
    }
    return Math.floor(this.#words.pop()! / 2 ** 32 * count);
  }

  percent(chance: number): boolean {
    return this.below(10_000) < chance * 100;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)]!;
  }

  weighted<Name extends string>(weights: Partial<Record<Name, number>>, only?: readonly string[]): Name {
    const entries = Object.entries(weights).filter(([name]) => only?.includes(name) ?? true) as [Name, number][];
    let roll = this.below(entries.reduce((sum, [, weight]) => sum + weight, 0));
    return entries.find(([, weight]) => (roll -= weight) < 0)![0];
  }
}
