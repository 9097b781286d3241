import { EXIT } from "../errors.ts";
import { makePlan, type PlanOptions } from "../planning/plan.ts";
import type { Scope } from "../triage/schema.ts";
import { readInput } from "./input.ts";
import type { Context } from "./output.ts";
import { nextCommand, summaryLines } from "./render/summary.ts";

interface PlanFlags extends Pick<PlanOptions, "out" | "config" | "strict" | "rereview" | "withPush" | "as" | "title"> {
  scope?: string;
  writer?: string[];
  /** `false` for --no-push. */
  push?: boolean;
  descriptionFile?: string;
}

export async function planCommand(pull: string | undefined, flags: PlanFlags, context: Context): Promise<number> {
  const { out, world } = context;
  const { scope, writer, push, descriptionFile, ...others } = flags;
  const options = {
    ...others,
    pull,
    scope: scopeOf(scope),
    writers: writer,
    withPush: push === false ? false : flags.withPush,
    description: descriptionFile === undefined ? undefined : await readInput(descriptionFile, context),
  };
  const { file, plan, changed, warnings } = await makePlan(options, world);
  out.warn(warnings);
  const headline = changed ? `Wrote ${file} for ${plan.target.url}` : `${file} is up to date`;
  out.result([headline, ...summaryLines(plan).map((line) => `  ${line}`), nextCommand(plan, file)].join("\n"));
  return EXIT.done;
}

function scopeOf(flag: string | undefined): Scope | undefined {
  const names = flag?.split(/[\s,]+/).filter(Boolean) ?? [];
  const word = names.length === 1 ? names[0]!.toLowerCase() : undefined;
  if (word === "bots" || word === "all") return word;
  return names.length > 0 ? names : undefined;
}
