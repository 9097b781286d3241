import { Buffer } from "node:buffer";
import process from "node:process";
import { withoutTokens } from "../lib/environment.ts";
import { messageOf } from "../lib/errors.ts";
import { type ChildProcess, inShell, isNotStarted, killGroup, startProgram } from "../lib/programs.ts";
import { INTERRUPTS, type Runtime } from "../lib/runtime.ts";
import { type Judge, type JudgeOutcome, timedOut } from "./port.ts";

const MOST_OUTPUT_BYTES = 1024 * 1024;
const MOST_STDERR = 4096;

/** Runs a shell command for each question: one JSON question on stdin, one JSON answer on stdout. */
export function commandJudge(command: string, answersEach: boolean, timeoutMs: number, runtime: Runtime): Judge {
  const { cwd, env, signal } = runtime;
  const start = (): ChildProcess =>
    startProgram(inShell(command, { cwd, env: withoutTokens(env) }), { ownGroup: true });
  return {
    identity: `command ${command}`,
    answersEach,
    async ask(question, { instructions, schema }): Promise<JudgeOutcome> {
      const input = JSON.stringify({ instructions, answer_schema: schema, ...question });
      try {
        return await outcomeOf(start(), `${input}\n`, timeoutMs, signal);
      } catch (error) {
        return { kind: "misconfigured", problem: "could not be started", detail: messageOf(error) };
      }
    },
  };
}

async function outcomeOf(
  child: ChildProcess,
  input: string,
  timeoutMs: number,
  abort: AbortSignal | undefined,
): Promise<JudgeOutcome> {
  const stop = (): void => killGroup(child);
  abort?.addEventListener("abort", stop);
  // In a process group of its own, the command would not hear the terminal's Ctrl-C.
  const relays = INTERRUPTS.map((signal) => {
    const relay = (): void => {
      killGroup(child);
      process.off(signal, relay);
      if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
    };
    process.on(signal, relay);
    return { signal, relay };
  });
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    return await new Promise<JudgeOutcome>((resolve, reject) => {
      const chunks: Buffer[] = [];
      let [size, stderr] = [0, ""];
      timer = setTimeout(() => resolve(timedOut(timeoutMs)), timeoutMs);
      child.on("error", reject);
      // Something left in the background would hold the pipes open.
      child.on("exit", () => killGroup(child));
      child.on("close", (code) => resolve(ended(code, Buffer.concat(chunks).toString(), stderr)));
      child.stdout!.on("data", (chunk: Buffer) => {
        if ((size += chunk.length) <= MOST_OUTPUT_BYTES) chunks.push(chunk);
        else resolve({ kind: "unusable", problem: "printed more than 1 MiB" });
      });
      child.stderr!.on("data", (chunk: Buffer) => void (stderr = (stderr + chunk).slice(-MOST_STDERR)));
      // A command may exit before it has read its input. Its exit code tells the rest.
      child.stdin!.on("error", () => {}).end(input);
    });
  } finally {
    clearTimeout(timer);
    abort?.removeEventListener("abort", stop);
    if (child.exitCode === null && child.signalCode === null) killGroup(child);
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream?.destroy();
    for (const { signal, relay } of relays) process.off(signal, relay);
  }
}

function ended(code: number | null, stdout: string, stderr: string): JudgeOutcome {
  if (code === 0) return { kind: "answer", text: stdout };
  const detail = stderr.trim().split("\n").at(-1);
  if (isNotStarted(code)) return { kind: "misconfigured", problem: "could not be started", detail };
  return { kind: "failed", problem: code === null ? "was killed" : `exited with code ${code}`, detail, retry: {} };
}
