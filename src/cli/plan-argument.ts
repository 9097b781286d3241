// Supplies the current branch's plan to a command that was given none.
import type { Command } from "commander";
import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Runtime } from "../lib/runtime.ts";

/** The command's arguments, of which the first is always the plan. */
export async function withPlanFirst(command: Command, runtime: Runtime): Promise<string[]> {
  const { args } = command;
  if (command.name() === "decide" ? decideNamesPlan(command, runtime.cwd) : args.length > 0) return args;
  const { namedOrCurrentPlan } = await import("../app/current-plan.ts");
  return [await namedOrCurrentPlan(undefined, runtime), ...args];
}

export function hasPlanExtension(word: string): boolean {
  return /\.(?:ya?ml|json)$/i.test(word);
}

/** Whether `decide` has a flag that takes the place of an id. */
export function selectsSeveral(
  { by, path, match, severity, untouched, batch }: Partial<
    Record<"by" | "path" | "match" | "severity" | "untouched" | "batch", unknown>
  >,
): boolean {
  return [by, path, match, severity, untouched, batch].some((flag) => flag !== undefined);
}

/** `decide` takes an id and a verdict, or fewer arguments with some flags. If there is one more, the first is the plan. */
function decideNamesPlan(command: Command, cwd: string): boolean {
  const { args } = command;
  const [first] = args;
  if (first === undefined) return false;
  const flags = command.opts();
  const wanted = flags.from !== undefined ? 0 : flags.split || selectsSeveral(flags) ? 1 : 2;
  if (args.length > wanted || hasPlanExtension(first)) return true;
  // `PLAN accept` and `KEY accept` have the same length, and a plan's file may have any name.
  return args.length === 2 && isFile(resolve(cwd, first));
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
