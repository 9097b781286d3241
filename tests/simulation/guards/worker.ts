// Answers each line of JSON on standard input with the failures of that play.
import process from "node:process";
import { createInterface } from "node:readline";
import { play } from "./play.ts";

Error.stackTraceLimit = 0;
for await (const line of createInterface(process.stdin)) {
  // JSON has no `undefined`, so a setting that is switched off arrives as null.
  const { aim = {}, ...rest } = JSON.parse(line);
  for (const name in aim) aim[name] ??= undefined;
  console.log(JSON.stringify(await play({ ...rest, aim })));
}
