import type { Clock } from "./clock.ts";
import type { Environment } from "./environment.ts";
import { ThreadplanError } from "./errors.ts";
import type { Progress } from "./progress.ts";

/** The signals by which a person or a terminal ends a command. */
export const INTERRUPTS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export interface HttpRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

export interface HttpResponse {
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body: Uint8Array;
}

/** Sends one request, follows no redirect, and rejects when no whole response arrives. */
export type Transport = (request: HttpRequest) => Promise<HttpResponse>;

/** The outside world, passed in. */
export interface Runtime {
  env: Environment;
  cwd: string;
  clock: Clock;
  /** Defaults to real HTTP. */
  transport?: Transport;
  /** For the person who is waiting. */
  progress: (news: Progress) => void;
  /** A line for each request, when asked for. */
  trace?(message: string): void;
  /** Stops requests and sleeps. Set it with `withSignal`, which ties the clock to it. */
  signal?: AbortSignal;
  /** Set it with `withDeadline`, which ties the signal to it. */
  deadline?: Deadline;
  /** Earlier answers by URL, for conditional requests. Set it to share them among the connections of one command. */
  responses?: Map<string, HttpResponse>;
}

export interface Deadline {
  /** When waiting ends, on the runtime's clock. */
  at: number;
  /** When a read that is still under way is stopped. */
  cutoff: number;
  /** Records that a request has ended, with its failure if it brought no usable answer. */
  noteAnswer(failure?: string): void;
}

/** Once `signal` is aborted, every sleep throws an "aborted" error, and progress is no longer reported. */
export function withSignal(runtime: Runtime, signal: AbortSignal | undefined): Runtime {
  if (!signal) return runtime;
  const clock: Clock = {
    ...runtime.clock,
    now: (): number => runtime.clock.now(),
    sleep: (ms: number): Promise<void> => runtime.clock.sleep(ms, signal).finally(() => throwIfAborted({ signal })),
  };
  const progress = (news: Progress): void => {
    if (!signal.aborted) runtime.progress(news);
  };
  return { ...runtime, signal, clock, progress };
}

export function throwIfAborted({ signal }: Pick<Runtime, "signal">): void {
  if (!signal?.aborted) return;
  if (signal.reason instanceof ThreadplanError && signal.reason.code === "deadline") throw signal.reason;
  const explanation = { problem: "The operation was cancelled", next: "start it again when you want it to finish" };
  throw new ThreadplanError("aborted", explanation, { cause: signal.reason });
}
