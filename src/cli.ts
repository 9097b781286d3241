#!/usr/bin/env node
import process from "node:process";
import { processHost } from "./cli/host.ts";
import { runCli } from "./cli/program.ts";
import { exitCodeOf, ThreadplanError } from "./lib/errors.ts";

try {
  process.exitCode = await runCli(process.argv.slice(2), processHost());
} catch (error) {
  // A command reports its own failures. This is for one that keeps any command from starting.
  if (!(error instanceof ThreadplanError)) throw error;
  process.stderr.write(`Error: ${error.message}\n`);
  process.exitCode = exitCodeOf(error);
}
