// Runs the real commands, in this process, on a recorded pull request in a sandbox of its own.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { runCli } from "../../../src/cli/program.ts";
import type { Plan } from "../../../src/core/plan/schema.ts";
import { parsePlan } from "../../../src/core/plan/yaml/codec.ts";
import type { Runtime } from "../../../src/lib/runtime.ts";
import { type Sandbox, startSandbox } from "../../../src/sandbox/mod.ts";
import { type Loaded, loadRecording } from "./load.ts";
import type { Recording } from "./recording.ts";

export interface Bench extends Loaded {
  sandbox: Sandbox;
  runtime: Runtime;
  /** The plan's path, as commands take it. */
  file: string;
  /** Returns the command's output, and throws unless it exits with 0. */
  run(argv: string[], stdin?: string): Promise<string>;
  text(): string;
  read(): Plan;
}

export async function onBench<T>(
  recording: Recording,
  repositories: string | undefined,
  use: (bench: Bench) => Promise<T>,
): Promise<T> {
  // Later than any recording. Time passes only in a sleep, so pacing costs nothing.
  let time = Date.UTC(2100, 0, 1);
  const clock = { now: (): number => time, sleep: (ms: number): Promise<void> => Promise.resolve(void (time += ms)) };
  const sandbox = await startSandbox({ clock });
  const cwd = mkdtempSync(join(tmpdir(), "threadplan-recorded-"));
  try {
    const loaded = loadRecording(sandbox, recording, repositories);
    const env = {
      PATH: process.env.PATH,
      HOME: cwd,
      XDG_STATE_HOME: join(cwd, "state"),
      GH_HOST: sandbox.host,
      GH_ENTERPRISE_TOKEN: sandbox.token(loaded.pull.author),
    };
    const run = async (argv: string[], stdin = ""): Promise<string> => {
      let [stdout, stderr] = ["", ""];
      const code = await runCli(argv, {
        env,
        cwd,
        clock,
        stdout: (text: string): void => void (stdout += text),
        stderr: (text: string): void => void (stderr += text),
        readStdin: (): Promise<Uint8Array> => Promise.resolve(new TextEncoder().encode(stdin)),
      });
      if (code !== 0) throw new Error(`${argv[0]} exited with ${code}\n${stdout}${stderr}`);
      return stdout;
    };
    const file = `plans/pr-${loaded.pull.number}.yaml`;
    const text = (): string => readFileSync(join(cwd, file), "utf8");
    const runtime = { env, cwd, clock, progress: (): void => {} };
    return await use({ ...loaded, sandbox, runtime, file, run, text, read: (): Plan => parsePlan(text(), file).value });
  } finally {
    rmSync(cwd, { recursive: true, force: true });
    await sandbox.close();
  }
}
