import { EXIT } from "../errors.ts";
import { makePlan } from "../planning/plan.ts";
import type { Scope } from "../triage/schema.ts";
import type { Context } from "./output.ts";
import { nextCommand, summaryLines } from "./render/summary.ts";

interface PlanFlags {
  out?: string;
  scope?: string;
  writer?: string[];
  config?: string;
}

export async function planCommand(
  pull: string | undefined,
  flags: PlanFlags,
  { out, world }: Context,
): Promise<number> {
  const options = { pull, out: flags.out, scope: scopeOf(flags.scope), writers: flags.writer, config: flags.config };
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
