import { ThreadplanError } from "../lib/errors.ts";
import { option, phrase } from "../lib/phrase.ts";
import type { Runtime } from "../lib/runtime.ts";
import { ANTHROPIC } from "./anthropic.ts";
import { commandJudge } from "./command.ts";
import { httpJudge } from "./http.ts";
import { OPENAI } from "./openai.ts";
import type { Judge } from "./port.ts";

/** A timer fires at once when it is set for longer. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The judge that `command:CMD`, `by-file:CMD`, `anthropic:MODEL`, `openai:MODEL` or a bare command names. Nothing is contacted yet. */
export function openJudge(role: "judge" | "challenger", spec: string, timeoutMs: number, runtime: Runtime): Judge {
  const [prefix = "", kind = "command"] = /^(command|by-file|anthropic|openai)(?::|$)/.exec(spec.trim()) ?? [];
  const name = spec.trim().slice(prefix.length).trim();
  const isCommand = kind === "command" || kind === "by-file";
  if (!name) {
    throw new ThreadplanError("usage", {
      problem: phrase`${option(role)} names no ${isCommand ? "command" : "model"}`,
      next: phrase`give ${option(role)} command:CMD, anthropic:MODEL or openai:MODEL`,
    });
  }
  if (!(timeoutMs > 0)) {
    throw new ThreadplanError("usage", {
      problem: `The ${role} has no time to answer`,
      next: phrase`raise ${option("judgeTimeout")}`,
    });
  }
  const limitMs = Math.min(timeoutMs, LONGEST_TIMER_MS);
  if (isCommand) return commandJudge(name, kind === "by-file" || role === "challenger", limitMs, runtime);
  return httpJudge(kind === "anthropic" ? ANTHROPIC : OPENAI, name, limitMs, runtime);
}
