// The plans that were written from each clone, so that one in an unusual place can be found again.
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { sha256 } from "../core/model/hash.ts";
import type { Environment } from "../lib/environment.ts";
import { stateHome } from "./folder.ts";

/** Each path has a file of its own, so two commands at once need no lock. */
export async function rememberPlan(root: string, path: string, env: Environment): Promise<void> {
  await mkdir(folderOf(root, env), { recursive: true, mode: 0o700 });
  await writeFile(join(folderOf(root, env), sha256(path).slice(0, 16)), path, { mode: 0o600 });
}

export async function knownPlans(root: string, env: Environment): Promise<string[]> {
  const folder = folderOf(root, env);
  const names = await readdir(folder).catch(() => []);
  return (await Promise.all(names.map((name) => readFile(join(folder, name), "utf8").catch(() => "")))).filter(Boolean);
}

function folderOf(root: string, env: Environment): string {
  return join(stateHome(env), "plans", sha256(root).slice(0, 16));
}
