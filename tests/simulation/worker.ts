// Plays the seeds FIRST, FIRST + STRIDE, ... below END, and prints one line of JSON for each.
// Usage: worker FIRST END STRIDE [--trace] [--set JSON]
import process from "node:process";
import { parseArgs } from "node:util";
import { simulate } from "./simulate.ts";

const { values, positionals } = parseArgs({
  options: { trace: { type: "boolean" }, set: { type: "string", default: "{}" } },
  allowPositionals: true,
});
const [first = 0, end = 0, stride = 1] = positionals.map(Number);
// Collecting stacks costs much, and only a trace shows them.
if (!values.trace) Error.stackTraceLimit = 0;
for (let seed = first; seed < end; seed += stride) {
  const outcome = await simulate(seed, JSON.parse(values.set));
  const line = JSON.stringify({ ...outcome, trace: values.trace ? outcome.trace() : undefined });
  await new Promise((resolve) => process.stdout.write(`${line}\n`, resolve));
}
