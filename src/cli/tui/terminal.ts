import process from "node:process";
import { setImmediate as nextTurn } from "node:timers/promises";
import { INTERRUPTS } from "../../lib/runtime.ts";
import { decodeKeys, type Key } from "./keys.ts";

export interface Size {
  columns: number;
  rows: number;
}

export interface Terminal {
  size(): Size;
  /** The oldest key not yet taken. Undefined when the window changed size, or `patienceMs` passed without one. */
  nextKey(patienceMs: number): Promise<Key | undefined>;
  /** The oldest key not yet taken, or undefined once `work` is done. Without this, keys wait for a save. */
  keyBefore?(work: Promise<unknown>): Promise<Key | undefined>;
  /** How many keys have been pressed and not yet taken. */
  countKeys?(): Promise<number>;
  /** Forgets the keys not yet taken, except Ctrl-C. */
  dropKeys?(): void;
  draw(lines: readonly string[]): void;
  /** Lends the terminal, as it was found, to another program. */
  suspend<T>(run: () => Promise<T>): Promise<T>;
  close(): void;
}

// The alternate screen, no cursor, no wrapping at the edge, and pastes marked as such.
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h";
const LEAVE = "\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l";

export function openTerminal(): Terminal {
  const { stdin, stdout } = process;
  const queue: Key[] = [];
  let [unfinished, drawn, isOurs] = ["", "", false];
  let wake = (): void => {};

  function onData(text: string): void {
    const { keys, rest } = decodeKeys(unfinished + text);
    // Ctrl-C waits its turn behind the decisions typed before it. A second one does not wait for a stuck request.
    if (keys.includes("ctrl-c") && queue.includes("ctrl-c")) {
      close();
      process.exit(130);
    }
    unfinished = rest;
    queue.push(...keys);
    wake();
  }

  function onResize(): void {
    drawn = "";
    wake();
  }

  function quit(): void {
    queue.push("ctrl-c");
    wake();
  }

  /** While another program has the terminal, Ctrl-C is meant for it. */
  function onSignal(signal: string): void {
    if (isOurs || signal !== "SIGINT") quit();
  }

  function take(): void {
    [isOurs, drawn] = [true, ""];
    stdin.setRawMode(true);
    stdin.resume();
    stdout.write(ENTER);
  }

  function release(): void {
    if (!isOurs) return;
    isOurs = false;
    stdout.write(LEAVE);
    stdin.pause();
    stdin.setRawMode(false);
  }

  function close(): void {
    release();
    stdin.off("data", onData).off("end", quit);
    stdout.off("resize", onResize);
    process.off("exit", release);
    for (const signal of INTERRUPTS) process.off(signal, onSignal);
  }

  stdin.setEncoding("utf8").on("data", onData).on("end", quit).on("error", quit);
  stdout.on("resize", onResize);
  process.on("exit", release);
  for (const signal of INTERRUPTS) process.on(signal, onSignal);
  take();

  return {
    size: (): Size => ({ columns: stdout.columns || 80, rows: stdout.rows || 24 }),
    async nextKey(patienceMs: number): Promise<Key | undefined> {
      if (queue.length > 0) return queue.shift();
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, patienceMs);
        wake = (): void => resolve(clearTimeout(timer));
      });
      return queue.shift();
    },
    async keyBefore(work: Promise<unknown>): Promise<Key | undefined> {
      for (let isDone = false; !isDone && queue.length === 0;) {
        const woken = new Promise<boolean>((resolve) => wake = (): void => resolve(false));
        isDone = await Promise.race([work.then(() => true), woken]);
      }
      return queue.shift();
    },
    async countKeys(): Promise<number> {
      // Keys that were pressed while the process was busy are read only between two turns of the event loop.
      await nextTurn();
      await nextTurn();
      return queue.length;
    },
    dropKeys(): void {
      queue.splice(0, queue.length, ...queue.filter((key) => key === "ctrl-c"));
    },
    draw(lines: readonly string[]): void {
      const frame = lines.map((line, index) => `\x1b[${index + 1};1H\x1b[2K${line}`).join("");
      if (frame !== drawn) stdout.write(frame);
      drawn = frame;
    },
    async suspend<T>(run: () => Promise<T>): Promise<T> {
      release();
      try {
        // Reading stops only on a later turn, and until then would take the other program's keys.
        await new Promise((resolve) => setTimeout(resolve));
        return await run();
      } finally {
        take();
      }
    },
    close,
  };
}
