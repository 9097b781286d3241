// What a person gives a command: files, answers, times and judges.
import { resolve } from "node:path";
import type { PlanInput } from "../app/plan/plan.ts";
import { visible } from "../core/model/text/escape.ts";
import { decodeText } from "../lib/documents/read.ts";
import { ThreadplanError } from "../lib/errors.ts";
import { readTextFile } from "../lib/files.ts";
import type { CommandContext } from "./output.ts";

/** The text of a file that a flag names. `-` is standard input. */
export async function readInput(name: string, { host }: CommandContext): Promise<string> {
  if (name === "-") return decodeText(await host.readStdin(), "standard input");
  const text = await readTextFile(resolve(host.cwd, name), name);
  if (text !== undefined) return text;
  throw new ThreadplanError("usage", {
    problem: `There is no file ${name}`,
    next: "correct the name, and run it again",
  });
}

/** Asks a question to which anything but yes is no. */
export async function confirm(prompt: (question: string) => Promise<string>, question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await prompt(`${visible(question)} [y/N] `)).trim());
}

/** Asks until one of the options' keys is pressed. Undefined for an empty answer, as Ctrl-C gives. */
export async function chooseByKey<Name extends string>(
  readKey: (question: string) => Promise<string>,
  question: string,
  options: Readonly<Record<Name, { key: string; label: string }>>,
): Promise<Name | undefined> {
  const names = Object.keys(options) as Name[];
  const legend = names.map((name) => `${options[name].key} ${options[name].label}`).join(", ");
  for (;;) {
    const key = (await readKey(`${visible(question)} [${legend}] `)).toLowerCase();
    const chosen = names.find((name) => options[name].key === key);
    if (chosen || key === "") return chosen;
  }
}

/** Flags give times in seconds. */
export function inMs(seconds: number | undefined): number | undefined {
  return seconds === undefined ? undefined : seconds * 1000;
}

export interface JudgeFlags {
  judge?: string;
  challenger?: string;
  judgeBudget?: number;
  judgeTimeout?: number;
}

/** The judge and the challenger each get the same budget and timeout. */
export function judgesOf(
  { judge, challenger, judgeBudget, judgeTimeout }: JudgeFlags,
): Record<"judge" | "challenger", PlanInput["judge"]> {
  const named = (spec: string | undefined): PlanInput["judge"] =>
    spec === undefined ? undefined : { spec, budget: judgeBudget, timeoutMs: inMs(judgeTimeout) };
  return { judge: named(judge), challenger: named(challenger) };
}
