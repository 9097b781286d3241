import process from "node:process";
import { systemClock } from "../clock.ts";
import { errnoOf } from "../errors.ts";
import type { World } from "../forge/ports.ts";
import type { Terminal } from "./review/terminal.ts";

/** Everything outside the program that a command uses. */
export interface Host extends Omit<World, "progress"> {
  stdout(text: string): void;
  stderr(text: string): void;
  readStdin(): Promise<Uint8Array>;
  /** Present only when a person is at a terminal. */
  prompt?(question: string): Promise<string>;
  /** Takes the whole screen. Present only when both the keyboard and the results are a terminal's. */
  openTerminal?(): Promise<Terminal>;
}

export function processHost(): Host {
  // A reader such as `head` may close the pipe. That must not end an apply half way.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error) => {
      if (errnoOf(error) !== "EPIPE") process.exitCode = 1;
    });
  }
  return {
    env: { ...process.env },
    cwd: process.cwd(),
    clock: systemClock,
    stdout: (text: string): void => void process.stdout.write(text),
    stderr: (text: string): void => void process.stderr.write(text),
    readStdin: async (): Promise<Uint8Array> => await (await import("node:stream/consumers")).buffer(process.stdin),
    prompt: process.stdin.isTTY && process.stderr.isTTY ? promptOnTerminal : undefined,
    openTerminal: process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== "dumb"
      ? async (): Promise<Terminal> => (await import("./review/terminal.ts")).openTerminal()
      : undefined,
  };
}

async function promptOnTerminal(question: string): Promise<string> {
  const { createInterface } = await import("node:readline");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    // Ctrl-C and Ctrl-D are an empty answer.
    return await new Promise((resolve) => {
      terminal.on("close", () => resolve("")).on("SIGINT", () => resolve("")).question(question, resolve);
    });
  } finally {
    terminal.close();
  }
}
