import { pathsFromHere } from "../../app/clone-paths.ts";
import { readPlanFile } from "../../app/plan-file.ts";
import { EXIT } from "../../lib/errors.ts";
import type { CommandContext } from "../output.ts";
import { planAsActions } from "../render/actions.ts";
import { planAsMarkdown } from "../render/markdown.ts";
import { quickfixLines } from "../render/quickfix.ts";
import { planAsText } from "../render/text.ts";

export async function showCommand(
  name: string,
  flags: { format: string },
  { out, runtime }: CommandContext,
): Promise<number> {
  const { plan, doubts = [], lineOf } = await readPlanFile(name, runtime.cwd);
  out.warn(doubts);
  if (flags.format === "json") out.json(plan);
  else if (flags.format === "actions") out.json(planAsActions(plan));
  else if (flags.format === "quickfix") {
    const entryAt = (key: string): { path: string; line: number } => ({
      path: name,
      line: lineOf(["ledger", plan.ledger.findIndex((entry) => entry.key === key)]) ?? 1,
    });
    for (const line of quickfixLines(plan, { locate: await pathsFromHere(runtime), entryAt })) out.result(line);
  } else out.result(flags.format === "markdown" ? planAsMarkdown(plan) : planAsText(plan, name));
  return EXIT.done;
}
