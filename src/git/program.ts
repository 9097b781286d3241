import { Buffer } from "node:buffer";
import type { Environment } from "../lib/environment.ts";
import { messageOf } from "../lib/errors.ts";
import { startProgram } from "../lib/programs.ts";

export interface ProcessContext {
  cwd: string;
  env: Environment;
}

export interface Exit {
  /** 127 when the program could not be started, as in a shell. */
  code: number;
  stdout: Buffer;
  stderr: string;
}

/** Runs a program without a shell and with exactly this environment. It never rejects. */
export function runProgram(
  program: string,
  args: readonly string[],
  { cwd, env, input, timeoutMs }: ProcessContext & { input?: string; timeoutMs?: number },
): Promise<Exit> {
  return new Promise((resolve) => {
    const notStarted = (error: unknown): void =>
      resolve({ code: 127, stdout: Buffer.alloc(0), stderr: `cannot run ${program}: ${messageOf(error)}` });
    try {
      // The timer behind spawn's own `timeout` would keep the process alive when the program is missing.
      const signal = timeoutMs === undefined ? undefined : AbortSignal.timeout(timeoutMs);
      const child = startProgram({ argv: [program, ...args], cwd, env }, { signal });
      const stdout: Buffer[] = [];
      const stderr: Buffer[] = [];
      child.on("error", notStarted);
      child.on("close", (code) => {
        resolve({ code: code ?? 128, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() });
      });
      child.stdout!.on("data", (chunk: Buffer) => stdout.push(chunk));
      child.stderr!.on("data", (chunk: Buffer) => stderr.push(chunk));
      // A program may exit before it has read its input. Its exit code tells the rest.
      child.stdin!.on("error", () => {});
      child.stdin!.end(input);
    } catch (error) {
      notStarted(error);
    }
  });
}
