#!/usr/bin/env node
// Becomes dist/cli.js. It is CommonJS, because starting the loader of ES modules adds a third to a bare start.
// deno-lint-ignore-file no-process-global -- some versions of Deno read this file as a module, which has no `require`
const argv = process.argv.slice(2);
const cli = globalThis.Deno ? undefined : require("./bytecode.cjs").cachedCli(argv);

// A command that never finishes must not seem to have succeeded. Node gives this code to such a module.
process.exitCode = 13;
if (cli) cli.runCli(argv, cli.processHost()).then((code) => process.exitCode = code);
else import("./main.mjs");
