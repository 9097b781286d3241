import { Buffer } from "node:buffer";
import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../lib/errors.ts";
import { killGroup, type Launch, startProgram } from "../lib/programs.ts";

const MOST_KEPT_BYTES = 1024 * 1024;
const TAIL_LINES = 20;
const LONGEST_LINE = 300;
const DRAIN_MS = 1000;

export interface Command extends Launch {
  input?: string;
}

export interface CommandLimits {
  timeoutMs: number;
  signal?: AbortSignal;
}

interface Ran {
  /** How it went wrong, as the rest of a sentence about it. */
  failure?: string;
  stdout: string;
  /** The last lines of both streams. */
  tail: string[];
}

/** The clone's installed packages. A link does not count: a head can commit one that leads anywhere. */
export async function installedPackages(root: string): Promise<string | undefined> {
  const path = join(root, "node_modules");
  return (await lstat(path).catch(() => undefined))?.isDirectory() ? path : undefined;
}

/** Runs a command in a process group of its own, which does not outlive it. It rejects only when aborted. */
export async function runCommand(
  { input, ...launch }: Command,
  { timeoutMs, signal }: CommandLimits,
): Promise<Ran> {
  signal?.throwIfAborted();
  let [stdout, both] = [Buffer.alloc(0), Buffer.alloc(0)];
  const failure = await new Promise<string | undefined>((resolve) => {
    const child = startProgram(launch, { ownGroup: true });
    const stop = (): void => killGroup(child);
    let why: string | undefined;
    let timer = setTimeout(() => {
      why = `did not end within ${timeoutMs / 1000} s`;
      stop();
    }, timeoutMs);
    const finish = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", stop);
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream?.destroy();
      resolve(why);
    };
    signal?.addEventListener("abort", stop);
    child.on("error", (error) => {
      why = `could not start (${messageOf(error)})`;
      finish();
    });
    child.on("exit", (code, ender) => {
      if (code !== 0) why ??= code === null ? `was ended by ${ender}` : `exited with code ${code}`;
      stop();
      clearTimeout(timer);
      // A daemon that has left the group may hold the pipes open for ever.
      timer = setTimeout(finish, DRAIN_MS);
    });
    child.on("close", finish);
    const keep = (chunk: Buffer): void => void (both = Buffer.concat([both, chunk]).subarray(-MOST_KEPT_BYTES));
    child.stdout?.on("data", (chunk: Buffer) => {
      if (stdout.length < MOST_KEPT_BYTES) stdout = Buffer.concat([stdout, chunk]);
      keep(chunk);
    });
    child.stderr?.on("data", keep);
    child.stdin?.on("error", () => {});
    child.stdin?.end(input);
  }).catch((error: unknown) => `could not start (${messageOf(error)})`);
  signal?.throwIfAborted();
  const lines = both.toString().split(/\r?\n/).filter((line) => line.trim());
  return {
    failure,
    stdout: stdout.toString(),
    tail: lines.slice(-TAIL_LINES).map((one) => one.slice(0, LONGEST_LINE)),
  };
}
