// Counts the lines of a committed plan that each kind of round changes, on one recorded pull request.
import process from "node:process";
import { onBench } from "./recorded/bench.ts";
import { measureChurn } from "./recorded/churn.ts";
import { miss, recordingsCommand, recordingsIn } from "./recorded/report.ts";

const command = recordingsCommand("churn").argument("<NAME>", "the dump to measure").parse(process.argv);
const [dataDir, name] = command.args as [string, string];
const recordings = recordingsIn(dataDir);
try {
  const recording = recordings.find((one) => one.name === name);
  if (!recording) throw new Error(`it is none of the dumps: ${recordings.map((one) => one.name).join(", ")}`);
  const { counts, misses } = await onBench(recording, command.opts().repositories, measureChurn);
  console.table(counts);
  for (const problem of misses) miss(name, problem);
} catch (error) {
  miss(name, error);
}
