// Takes recorded pull requests through plan, decide and apply in the sandbox, and checks the result.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { Command } from "commander";
import { onBench } from "./recorded/bench.ts";
import { consecutiveRounds, readRecordings } from "./recorded/dumps.ts";
import { measure, type Measurement, measureRounds } from "./recorded/measure.ts";

const command = new Command("recorded")
  .argument("<DATA_DIR>", "holds the dumps in threads/, and their repositories and heads in README.md")
  .option("--repositories <DIR>", "git histories, as OWNER+NAME/repo or OWNER/NAME; they are only read")
  .option("--keep <DIR>", "where to keep the plans and their previews")
  .parse(process.argv);
const { repositories, keep } = command.opts<{ repositories?: string; keep?: string }>();

function miss(subject: string, problem: unknown): void {
  console.error(`${subject}: ${problem instanceof Error ? problem.message : problem}`);
  process.exitCode = 1;
}

async function tabulate(jobs: [string, () => Promise<Measurement>][]): Promise<void> {
  const table: Record<string, Measurement["counts"]> = {};
  for (const [name, job] of jobs) {
    try {
      const { counts, misses, files } = await job();
      table[name] = counts;
      for (const problem of misses) miss(name, problem);
      if (!keep) continue;
      mkdirSync(keep, { recursive: true });
      for (const [ending, text] of Object.entries(files)) writeFileSync(join(keep, `${name}.${ending}`), text);
    } catch (error) {
      miss(name, error);
    }
  }
  if (Object.keys(table).length > 0) console.table(table);
}

try {
  const { recordings, skipped } = readRecordings(command.args[0]!);
  for (const file of skipped) console.log(`Skipped ${file}: not a GitHub dump.`);
  if (recordings.length === 0) throw new Error("threads/ holds no GitHub dump");
  await tabulate(recordings.map((recording) => [
    recording.name,
    () => onBench(recording, repositories, (bench) => measure(bench, recording)),
  ]));
  await tabulate(
    consecutiveRounds(recordings).map(([earlier, later]) => [
      later.name,
      () => onBench(earlier, repositories, (bench) => measureRounds(bench, later)),
    ]),
  );
} catch (error) {
  miss(`Cannot read ${command.args[0]}`, error);
}
