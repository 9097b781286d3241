// Measures the built command line on the sandbox, beside a `gh api` loop. docs/measurements.md has the method.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { availableParallelism, loadavg } from "node:os";
import { resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { Argument, Command } from "commander";
import { messageOf } from "../../src/lib/errors.ts";
import { runGitLab } from "./benchmark/gitlab.ts";
import { runLoop, runThreadplan } from "./benchmark/jobs.ts";
import { measureKeys, REMARKS } from "./benchmark/keys.ts";
import { asMarkdown, EARLY_CUT, isMet, LARGE, type Results, SMALL, targetsOf } from "./benchmark/report.ts";
import { LATENCY_MS } from "./benchmark/scene.ts";
import { measureWaiting } from "./benchmark/waiting.ts";

const PARTS = ["loop", "paced", "cut", "large", "waiting", "gitlab", "keys"];

const program = new Command("npm run benchmark --")
  .description("Measure threadplan on the sandbox. Exits 2 if a target is missed, and 1 if a side fails its job.")
  .addArgument(new Argument("[parts...]", "what to run (default: all)").choices(PARTS))
  .option("--cli <file>", "the build to measure", fileURLToPath(new URL("../../dist/cli.js", import.meta.url)))
  .parse();
const cli = resolve(program.opts().cli);
const wants = (part: string): boolean => program.args.length === 0 || program.args.includes(part);

if (!existsSync(cli)) program.error(`There is no ${cli}; \`npm ci\` builds it.`);
versionOf("time", "GNU time, which reports peak memory,");
const setting = [
  `Node ${process.versions.node}`,
  ...wants("loop") ? [`gh ${versionOf("gh", "gh")}`] : [],
  `${availableParallelism()} cores`,
  `load ${loadavg()[0]!.toFixed(1)} at the start`,
  `${LATENCY_MS} ms for each request`,
];

try {
  const results = await runParts();
  console.log(`${setting.join(", ")}.\n\n${asMarkdown(results)}`);
  process.exitCode = targetsOf(results).every(isMet) ? 0 : 2;
} catch (error) {
  program.error(messageOf(error));
}

async function runParts(): Promise<Results> {
  const run = async <T>(isWanted: boolean, what: string, part: () => Promise<T>): Promise<T | undefined> => {
    if (!isWanted) return undefined;
    console.error(`Running ${what}`);
    return await part();
  };
  return {
    loop: await run(wants("loop"), "the loop", () => runLoop(SMALL, "separate")),
    combinedLoop: await run(wants("loop"), "the loop, one request a thread", () => runLoop(SMALL, "combined")),
    small: await run(wants("loop") || wants("large"), `${SMALL} threads`, () => runThreadplan(cli, SMALL, "off")),
    paced: await run(wants("paced"), `${SMALL} threads, paced`, () => runThreadplan(cli, SMALL, "default")),
    cut: await run(
      wants("cut"),
      `${SMALL} threads, cut at ${EARLY_CUT}`,
      () => runThreadplan(cli, SMALL, "off", EARLY_CUT),
    ),
    large: await run(wants("large"), `${LARGE} threads`, () => runThreadplan(cli, LARGE, "off")),
    waiting: await run(wants("waiting"), "a ten-minute wait", measureWaiting),
    gitlab: await run(wants("gitlab"), `${SMALL} threads on GitLab`, () => runGitLab(cli, SMALL)),
    keys: await run(wants("keys"), `the review screen on ${REMARKS} remarks`, () => measureKeys(cli)),
  };
}

function versionOf(command: string, name: string): string {
  try {
    const env = { PATH: process.env.PATH, GH_TELEMETRY: "false", GH_NO_UPDATE_NOTIFIER: "1" };
    return /\d+\.[\d.]+/.exec(execFileSync(command, ["--version"], { env, stdio: "pipe" }).toString())?.[0] ?? "";
  } catch {
    return program.error(`The benchmark needs ${name} on the PATH.`);
  }
}
