import process from "node:process";
import { INTERRUPTS } from "../lib/runtime.ts";

/** Turns the first Ctrl-C during `work` into its signal, so that it can tidy up. A second one ends the process at once. */
export async function interruptibly<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  for (const name of INTERRUPTS) process.once(name, interrupt);
  try {
    return await work(interruption.signal);
  } finally {
    for (const name of INTERRUPTS) process.off(name, interrupt);
  }
}
