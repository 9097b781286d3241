#!/usr/bin/env node
import process from "node:process";
import { processHost } from "./cli/host.ts";
import { runCli } from "./cli/program.ts";

process.exitCode = await runCli(process.argv.slice(2), processHost());
