import { visible, withoutLogCommands } from "../core/model/text/escape.ts";
import { redact } from "../lib/environment.ts";
import {
  EXIT,
  exitCodeOf,
  type Explanation,
  explanationText,
  isNotPermitted,
  messageOf,
  ThreadplanError,
} from "../lib/errors.ts";
import type { Message } from "../lib/phrase.ts";
import type { Runtime } from "../lib/runtime.ts";
import type { Host } from "./host.ts";
import { progressAsLines } from "./render/progress.ts";
import { progressInPlace } from "./status-line.ts";
import { inCommandLineWords } from "./wording.ts";

/** The only way from a command to the terminal, so that no token, control character or CI command gets there. */
interface Output {
  /** Results, on stdout. */
  result(text: string): void;
  json(value: unknown): void;
  /** Progress, warnings and errors, on stderr. */
  note(text: string): void;
  warn(warnings: readonly Message[]): void;
  fail(explanation: Explanation): void;
}

export interface CommandContext {
  host: Host;
  out: Output;
  runtime: Runtime;
}

export function contextOf(host: Host, { verbose }: { verbose?: boolean } = {}): CommandContext {
  const safe = (text: string): string => withoutLogCommands(visible(redact(text, host.env)));
  const status = host.showStatus && progressInPlace(host.showStatus, host.clock, safe);
  const print = (stream: "stdout" | "stderr", text: string): void => {
    status?.reset();
    host[stream](`${text}\n`);
  };
  const note = (text: string): void => print("stderr", safe(text));
  const progress: Runtime["progress"] = status
    ? (news) => typeof news === "string" ? note(news) : status.show(news)
    : progressAsLines(note);
  const out: Output = {
    result: (text) => print("stdout", safe(text)),
    json(value): void {
      const json = redact(JSON.stringify(value, null, 2), host.env);
      print("stdout", withoutLogCommands(escapeInvisible(json)));
    },
    note,
    warn: (warnings) => inCommandLineWords(warnings).forEach((warning) => note(`Warning: ${warning}`)),
    fail: (explanation) => note(`Error: ${explanationText(inCommandLineWords(explanation))}`),
  };
  const { env, cwd, clock, transport } = host;
  return { host, out, runtime: { env, cwd, clock, transport, progress, trace: verbose ? note : undefined } };
}

/** Prints what a command threw, and returns the exit code for it. */
export function reportFailure(error: unknown, { out }: CommandContext): number {
  if (error instanceof ThreadplanError) {
    out.fail(error.unworded);
    return exitCodeOf(error);
  }
  const isDenied = isNotPermitted(error);
  out.fail({
    problem: isDenied
      ? `Deno refused a permission: ${messageOf(error)}`
      : `threadplan met a fault of its own: ${messageOf(error)}`,
    state: "no file was left half written",
    next: isDenied
      ? "give Deno that permission, and run the command again"
      : "run the command again, and report this message if it comes back",
  });
  return EXIT.error;
}

/** JSON escapes only the ASCII controls by itself. */
function escapeInvisible(json: string): string {
  return json.replace(
    /[\u007f-\u009f\u200b-\u200f\u2028-\u202e\u2066-\u2069\ufeff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
