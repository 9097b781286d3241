import { Buffer } from "node:buffer";
import process from "node:process";
import { systemClock } from "../clock.ts";
import { errnoOf } from "../errors.ts";
import type { World } from "../forge/ports.ts";
import { LIMITS } from "../limits.ts";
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
      if (errnoOf(error) === "EPIPE") return;
      if (stream === process.stdout && process.exitCode !== 1) {
        process.stderr.write(`Error: Cannot write the result to standard output: ${error.message}\n`);
      }
      process.exitCode = 1;
    });
  }
  return {
    env: { ...process.env },
    cwd: process.cwd(),
    clock: systemClock,
    stdout: (text: string): void => void process.stdout.write(text),
    stderr: (text: string): void => void process.stderr.write(text),
    readStdin,
    // Standard input is asked last, since the question opens it.
    prompt: process.stderr.isTTY && process.stdin.isTTY ? promptOnTerminal : undefined,
    openTerminal: process.stdout.isTTY && process.stdin.isTTY && process.env.TERM !== "dumb"
      ? async (): Promise<Terminal> => (await import("./review/terminal.ts")).openTerminal()
      : undefined,
  };
}

/** A pipe need not end, so this stops just past the limit and lets the decoder refuse. */
async function readStdin(): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > LIMITS.fileBytes) break;
  }
  return Buffer.concat(chunks);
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
