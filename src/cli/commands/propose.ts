import schema from "../../../schemas/proposals.schema.json" with { type: "json" };
import { propose } from "../../app/propose/propose.ts";
import { interpret } from "../../lib/documents/interpret.ts";
import { invalidFile } from "../../lib/documents/problems.ts";
import { parseSyntax } from "../../lib/documents/syntax.ts";
import { EXIT } from "../../lib/errors.ts";
import { readInput } from "../input.ts";
import type { CommandContext } from "../output.ts";
import { proposedAsText } from "../render/decide.ts";
import { inCommandLineWords } from "../wording.ts";

export async function proposeCommand(
  plan: string,
  { from, json }: { from: string; json?: boolean },
  context: CommandContext,
): Promise<number> {
  const { out, runtime } = context;
  const file = from === "-" ? "standard input" : from;
  const example = '[{"id": "cart-3fa9", "verdict": "confirmed", "reason": "It can still be null."}]';
  const source = { file, next: `correct ${file}, which is a list such as ${example}, and run it again` };
  const { value, problems: faults } = interpret(parseSyntax(await readInput(from, context), source), schema);
  if (!Array.isArray(value)) throw invalidFile(source, [{ line: 1, text: "must be a list" }]);
  const proposed = inCommandLineWords(await propose(plan, value, runtime, { faults, typedPaths: true }));
  out.warn(proposed.warnings);
  if (json) out.json(proposed);
  else out.result(proposedAsText(proposed));
  return proposed.refused > 0 ? EXIT.error : EXIT.done;
}
