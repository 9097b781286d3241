// The changes not to ask about: the fingerprints of the changes and proposals that the person said are no fix, and the
// commits that were made for particular remarks. A plan cannot hold this, since it is no verdict.
import { appendFile, mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Target } from "../core/plan/schema.ts";
import type { Environment } from "../lib/environment.ts";
import { readTextFile } from "../lib/files.ts";
import { stateError, stateFolder } from "./folder.ts";

const FILE = "not-fixed.txt";

export async function readNotFixed(target: Target, env: Environment): Promise<Set<string>> {
  return new Set((await readTextFile(join(stateFolder(target, env), FILE)))?.split("\n"));
}

export async function noteNotFixed(change: string, target: Target, env: Environment): Promise<void> {
  const folder = stateFolder(target, env);
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await appendFile(join(folder, FILE), `\n${change}`, { mode: 0o600 });
  } catch (error) {
    throw stateError(folder, error);
  }
}
