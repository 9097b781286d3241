// Runs many seeds of the fault simulation, or replays one. See docs/simulation.md.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build, type BuildOptions } from "esbuild";
import type { Outcome } from "../../tests/simulation/simulate.ts";
import { BUNDLE_OPTIONS } from "../build/bundle-options.mjs";
import { makeScratch } from "./scratch.mjs";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** A worker is replaced after this many seeds, so that no cache can grow for long. */
const SEEDS_PER_WORKER = 10_000;
const PROGRESS_MS = 30_000;
const MOST_LISTED = 200;

type Line = Omit<Outcome, "trace"> & { trace?: string };

const { values: flags } = parseArgs({
  options: {
    count: { type: "string", default: "1000" },
    first: { type: "string", default: "1" },
    workers: { type: "string", default: "1" },
    replay: { type: "string" },
    set: { type: "string" },
    runtime: { type: "string", default: "deno" },
  },
});
const [first, count, workers] = [flags.replay ?? flags.first, flags.replay ? "1" : flags.count, flags.workers].map(
  Number,
) as [number, number, number];
if (![first, count - 1, workers - 1].every((number) => Number.isInteger(number) && number >= 0)) {
  console.error(
    "Usage: simulate [--count N] [--first SEED] [--workers N] [--replay SEED] [--set JSON] [--runtime node]",
  );
  process.exit(2);
}

const totals = { seeds: {}, endings: {}, struck: {}, limits: {} } as Record<string, Record<string, number>>;
const running = new Set<ChildProcess>();
const started = Date.now();
let [played, failed, isStopped] = [0, 0, false];

function record({ seed, forge, ending, struck, limits, failures, trace }: Line): void {
  for (const [table, names] of Object.entries({ seeds: [forge], endings: [ending], struck, limits })) {
    for (const name of names) totals[table]![name] = (totals[table]![name] ?? 0) + 1;
  }
  played++;
  if (trace) console.log(trace);
  if (failures.length === 0 || ++failed > MOST_LISTED) return;
  const set = flags.set ? ` --set '${flags.set}'` : "";
  console.log(
    `Seed ${seed} (${forge}): ${failures.join("; ")}\n  npx tsx scripts/test/simulate.ts --replay ${seed}${set}`,
  );
}

/** Plays every `workers`-th seed from `from`. A seed that ends its worker is a failure, and the rest go on. */
async function work(bundle: string, scratch: string, from: number): Promise<void> {
  const [program, ...options] = flags.runtime === "deno"
    ? [join(ROOT, "node_modules/.bin/deno"), "run", "-A", "--no-check"]
    : [process.execPath];
  for (let seed = from; seed < first + count && !isStopped;) {
    const end = Math.min(first + count, seed + SEEDS_PER_WORKER * workers);
    const args = [seed, end, workers, ...flags.replay ? ["--trace"] : [], "--set", flags.set ?? "{}"].map(String);
    const child = spawn(program!, [...options, bundle, ...args], {
      stdio: ["ignore", "pipe", "inherit"],
      env: { ...process.env, TMPDIR: scratch, NODE_ENV: "production" },
    });
    running.add(child);
    const closed = once(child, "close");
    for await (const line of createInterface(child.stdout)) {
      record(JSON.parse(line));
      seed += workers;
    }
    await closed;
    running.delete(child);
    if (seed >= end || isStopped) continue;
    failed++;
    console.log(`Seed ${seed}: the worker ended\n  npx tsx scripts/test/simulate.ts --replay ${seed}`);
    seed += workers;
  }
}

function progress(): string {
  return `${played} of ${count} seeds from ${first}, ${failed} failed, in ${
    Math.round((Date.now() - started) / 1000)
  } s`;
}

// The bundle finds GitHub's schema in node_modules, so it has to stand below it.
mkdirSync(join(ROOT, "node_modules/.cache"), { recursive: true });
const folder = mkdtempSync(join(ROOT, "node_modules/.cache/simulation-"));
const scratch = makeScratch();
const ticker = setInterval(() => console.error(progress()), PROGRESS_MS);
for (const signal of ["SIGINT", "SIGTERM"] as const) {
  process.on(signal, () => {
    isStopped = true;
    for (const child of running) child.kill();
  });
}
try {
  const outfile = join(folder, "worker.mjs");
  await build({ ...BUNDLE_OPTIONS as BuildOptions, entryPoints: [join(ROOT, "tests/simulation/worker.ts")], outfile });
  await Promise.all(Array.from({ length: workers }, (_, index) => work(outfile, scratch, first + index)));
} finally {
  clearInterval(ticker);
  for (const path of [folder, scratch]) rmSync(path, { recursive: true, force: true });
}

const TITLES = { seeds: "Seeds", endings: "Endings", struck: "What struck", limits: "Limits met" };
for (const [table, title] of flags.replay ? [] : Object.entries(TITLES)) {
  console.log(`\n${title}`);
  for (const [name, number] of Object.entries(totals[table]!).sort()) {
    console.log(`${String(number).padStart(8)}  ${name}`);
  }
}
console.log(`\n${isStopped ? "Interrupted after " : ""}${progress()}`);
process.exitCode = failed > 0 || isStopped ? 1 : 0;
