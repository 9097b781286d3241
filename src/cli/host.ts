import { Buffer } from "node:buffer";
import process from "node:process";
import { setImmediate, setTimeout } from "node:timers";
import { systemClock } from "../lib/clock.ts";
import { environmentOn } from "../lib/environment.ts";
import { errnoOf, messageOf } from "../lib/errors.ts";
import { currentFolder } from "../lib/files.ts";
import { LIMITS } from "../lib/limits.ts";
import type { Runtime } from "../lib/runtime.ts";
import { type StatusLine, statusLineOn } from "./status-line.ts";
import type { Size, Terminal } from "./tui/terminal.ts";

const USUAL_COLUMNS = 80;
/** Long enough for a terminal to hand over the keys that it already holds. */
const TYPED_AHEAD_MS = 50;

/** Everything outside the program that a command uses. */
export interface Host extends Omit<Runtime, "progress"> {
  stdout(text: string): void;
  stderr(text: string): void;
  /** Present only when stderr is a terminal. Any other output takes the line away. */
  showStatus?: StatusLine["show"];
  /** Whether something given to `stdout` could not be written. */
  lostResult?(): Promise<boolean>;
  readStdin(): Promise<Uint8Array>;
  /** Present only when a person is at a terminal. */
  prompt?(question: string): Promise<string>;
  /** Like `prompt`, but one key is the answer. */
  promptKey?(question: string): Promise<string>;
  /** Undefined unless stderr is a terminal that knows its size. */
  size?(): Size | undefined;
  /** Takes the whole screen. Present only when both the keyboard and the results are a terminal's. */
  openTerminal?(): Promise<Terminal>;
}

export function processHost(): Host {
  let isResultLost = false;
  const stderr = writerTo(process.stderr, () => {});
  const stdout = writerTo(process.stdout, (error) => {
    if (errnoOf(error) === "EPIPE" || isResultLost) return;
    isResultLost = true;
    stderr(`Error: Cannot write the result to standard output: ${messageOf(error)}\n`);
  });
  const status = process.stderr.isTTY && process.env.TERM !== "dumb"
    ? statusLineOn(stderr, () => process.stderr.columns || USUAL_COLUMNS)
    : undefined;
  if (status) process.once("exit", status.clear);
  const clearing = <A extends unknown[], R>(use: (...args: A) => R) => (...args: A): R => {
    status?.clear();
    return use(...args);
  };
  return {
    env: environmentOn(process.platform, { ...process.env }),
    cwd: currentFolder(),
    clock: systemClock,
    stdout: clearing(stdout),
    stderr: clearing(stderr),
    showStatus: status?.show,
    // Node reports the error after the write has returned.
    lostResult: (): Promise<boolean> => new Promise((resolve) => setImmediate(() => resolve(isResultLost))),
    readStdin,
    size(): Size | undefined {
      const { isTTY, columns, rows } = process.stderr;
      return isTTY && columns && rows ? { columns, rows } : undefined;
    },
    // Reading `process.stdin` opens standard input, so each condition tests it after the output.
    promptKey: process.stderr.isTTY && process.stdin.isTTY ? clearing(promptForKey) : undefined,
    prompt: process.stderr.isTTY && process.stdin.isTTY ? clearing(promptOnTerminal) : undefined,
    openTerminal: process.stdout.isTTY && process.stdin.isTTY && process.env.TERM !== "dumb"
      ? clearing(async (): Promise<Terminal> => (await import("./tui/terminal.ts")).openTerminal())
      : undefined,
  };
}

/**
 * Neither a full disk nor a reader such as `head`, which closes the pipe, may end an apply half way.
 * Node reports such a failure as an event, and Deno throws it.
 */
function writerTo(stream: NodeJS.WriteStream, onError: (error: unknown) => void): (text: string) => void {
  stream.on("error", onError);
  return (text: string): void => {
    try {
      stream.write(text);
    } catch (error) {
      onError(error);
    }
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

/**
 * Throws away the keys that were typed before a question was shown, since they cannot be its answer.
 * Returns whether one of them was Ctrl-C or Ctrl-D, which does count. If not, the terminal is left in raw mode.
 */
async function dropTypedAhead(): Promise<boolean> {
  const { stdin } = process;
  let typed = "";
  const onData = (chunk: Buffer | string): void => void (typed += chunk.toString());
  const onError = (): void => {};
  stdin.setRawMode(true);
  stdin.on("data", onData).on("error", onError).resume();
  // On a busy machine the timer can be due before the keys were read, so one more turn follows it.
  await new Promise((resolve) => setTimeout(() => setImmediate(resolve), TYPED_AHEAD_MS));
  stdin.off("data", onData).off("error", onError);
  const isCancelled = stdin.readableEnded || [...typed].some(cancels);
  if (isCancelled) stdin.pause().setRawMode(false);
  return isCancelled;
}

function cancels(key: string): boolean {
  return key === "\x03" || key === "\x04";
}

async function promptOnTerminal(question: string): Promise<string> {
  const { createInterface } = await import("node:readline");
  if (await dropTypedAhead()) return "";
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    // Ctrl-C and Ctrl-D are an empty answer.
    return await new Promise((resolve) => {
      terminal.on("close", () => resolve("")).on("SIGINT", () => resolve("")).question(question, resolve);
    });
  } finally {
    terminal.close();
    process.stdin.setRawMode(false);
  }
}

/** Of several keys that arrive together only the first counts, since the others would answer questions not yet seen. */
async function promptForKey(question: string): Promise<string> {
  const { stdin, stderr } = process;
  if (await dropTypedAhead()) return "";
  stderr.write(question);
  const key = await new Promise<string>((resolve) => {
    const finish = (text: string = ""): void => {
      stdin.off("data", onData).off("end", finish).off("error", onError).pause();
      resolve(text);
    };
    const onError = (): void => finish();
    const onData = (chunk: Buffer | string): void => {
      const [first = ""] = chunk.toString();
      // Ctrl-C and Ctrl-D are an empty answer. Enter and the keys that send an escape sequence are no answer.
      if (cancels(first)) finish();
      else if (/^[!-~]$/.test(first)) finish(first);
    };
    stdin.on("data", onData).on("end", finish).on("error", onError).resume();
  });
  stdin.setRawMode(false);
  stderr.write(`${key}\n`);
  return key;
}
