import { type Message, neutralWording, type Worded, worded } from "./phrase.ts";

/** What went wrong, for programs. Each code has one exit code; the wording may change, the codes do not. */
type ErrorCode =
  | "usage"
  | "invalid-file"
  | "invalid-plan"
  | "invalid-decision"
  | "credentials"
  | "not-found"
  | "not-open"
  | "forge"
  | "throttled"
  | "deadline"
  | "git"
  | "file-system"
  | "stale"
  | "blocked"
  | "unexpected-run"
  | "not-approved"
  | "aborted"
  | "unexpected";

export interface Explanation {
  /** What happened, as a sentence without the final stop. */
  problem: Message;
  /** One line each, listed under the problem. */
  details?: readonly Message[];
  /** What was left behind. The default suits anything that fails before its first write. */
  state?: string;
  /** What gets the person going again. */
  next: Message;
}

/** Every failure that we expect. It names the cause, the state left behind and the next step. */
export class ThreadplanError extends Error {
  override readonly name = "ThreadplanError";
  readonly code: ErrorCode;
  readonly explanation: Worded<Explanation>;
  readonly #unworded: Explanation;

  constructor(code: ErrorCode, unworded: Explanation, options?: ErrorOptions) {
    const explanation = worded(unworded, neutralWording);
    super(explanationText(explanation), options);
    this.code = code;
    this.explanation = explanation;
    this.#unworded = unworded;
  }

  /** The explanation with its references to use cases and options, for a front end to put into its own words. */
  get unworded(): Explanation {
    return this.#unworded;
  }
}

export function explanationText(
  { problem, details = [], state = "nothing was written", next }: Worded<Explanation>,
): string {
  return [problem, ...details.map((line) => `  ${line}`), `State: ${state}`, `Next: ${next}`].join("\n");
}

/** A failure as a field of a result. */
export interface FailureReport extends Required<Explanation> {
  code: string;
  details: Message[];
}

export function failureOf(
  { code, unworded }: ThreadplanError,
  usualState: string = "nothing was written",
): FailureReport {
  const { problem, details = [], state = usualState, next } = unworded;
  return { code, problem, details: [...details], state, next };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export const EXIT = { done: 0, error: 1, pending: 2, stale: 3, blocked: 4, incomplete: 5 } as const;

/** The exit code of a failure that published nothing. */
export function exitCodeOf({ code }: ThreadplanError): number {
  if (code === "stale") return EXIT.stale;
  return code === "blocked" || code === "not-approved" || code === "unexpected-run" ? EXIT.blocked : EXIT.error;
}

/** Whether Deno refused something for lack of a permission. */
export function isNotPermitted(error: unknown): boolean {
  return error instanceof Error && error.name === "NotCapable";
}

export function errnoOf(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}
