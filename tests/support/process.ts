// Runs the command line as a real process on either runtime.
import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

export const ROOT = join(import.meta.dirname!, "..", "..");
const CLI = join(ROOT, "src", "cli.ts");

const HAS_NODE_MODULES = existsSync(join(ROOT, "node_modules", ".package-lock.json"));

/** The options of a test that needs Node or npm's packages. A clone that only Deno has seen skips such a test. */
export const NEEDS_NODE = { skip: !HAS_NODE_MODULES && "needs Node and npm ci" };

export const DENO_PROGRAM = "Deno" in globalThis ? process.execPath : join(ROOT, "node_modules", ".bin", "deno");

/** Where npm has installed the packages, Deno takes them from there and needs no network. */
export const DENO_CONFIG = ["--config", join(ROOT, HAS_NODE_MODULES ? "deno.json" : "src/deno.json")];

const NODE = ["node", "--import", pathToFileURL(join(ROOT, "node_modules", "tsx", "dist", "loader.mjs")).href];
const DENO = [DENO_PROGRAM, "run", "-A", ...DENO_CONFIG];
// `npm test` bundles the command line once, as it is shipped. That starts several times faster than through tsx.
const BUNDLE = process.env.TEST_CLI_BUNDLE;

export const RUNTIMES = { node: BUNDLE ? ["node", BUNDLE] : [...NODE, CLI], deno: [...DENO, CLI] };

/** Runs a TypeScript file on the runtime that runs the tests. */
export const RUN_SCRIPT = "Deno" in globalThis ? DENO : NODE;

/** The command line on the runtime that runs the tests. */
export const THIS_RUNTIME = "Deno" in globalThis ? RUNTIMES.deno : RUNTIMES.node;

/** Each test has a home of its own, where Deno would find no cache and compile the whole source again. */
export const DENO_DIR = process.env.DENO_DIR ?? join(homedir(), ".cache", "deno");

interface Where {
  cwd: string;
  env: Record<string, string | undefined>;
}

export function start([program, ...args]: string[], { cwd, env }: Where): ChildProcess {
  return spawn(program, args, { cwd, env: { DENO_NO_UPDATE_CHECK: "1", DENO_DIR, ...env } });
}

export function exec(argv: string[], where: Where, stdin = "") {
  const child = start(argv, where);
  const result = { stdout: "", stderr: "" };
  child.stdout!.setEncoding("utf8").on("data", (text) => result.stdout += text);
  child.stderr!.setEncoding("utf8").on("data", (text) => result.stderr += text);
  child.stdin!.on("error", () => {}).end(stdin);
  return new Promise<typeof result & { code: number | null }>((resolve, reject) => {
    child.on("error", reject).on("close", (code) => resolve({ ...result, code }));
  });
}
