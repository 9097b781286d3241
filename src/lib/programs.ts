// Finds, starts and ends other programs. The current folder is often a checkout of someone else's pull request, so no
// program is looked for there: neither by us, nor by a shell or another program that we start.
import type { Buffer } from "node:buffer";
import { type ChildProcess, spawn, spawnSync, type SpawnSyncReturns, type StdioOptions } from "node:child_process";
import { posix, win32 } from "node:path";
import process from "node:process";
import which from "which";
import { type Environment, environmentOn } from "./environment.ts";

export type { ChildProcess };

export interface Launch {
  /** A program's name is looked for on `PATH`. A path is taken as it is. */
  argv: readonly string[];
  cwd: string;
  env: Environment;
  /** The arguments are already quoted for cmd.exe. */
  isVerbatim?: boolean;
}

const IS_WINDOWS = process.platform === "win32";
const TASKKILL_MS = 10_000;

/** Like `spawn`, this reports a missing program by throwing or by an `error` event. */
export function startProgram(
  launch: Launch,
  { ownGroup, ...options }: { stdio?: StdioOptions; signal?: AbortSignal; detached?: boolean; ownGroup?: boolean } = {},
): ChildProcess {
  const { file, args, settings } = prepared(launch);
  // Windows has no process groups, and gives each child of a detached shell a console window of its own.
  const detached = options.detached || (ownGroup && !IS_WINDOWS);
  // The person has to see an editor or a browser, and those are the programs that get no pipes.
  return spawn(file, args, { ...settings, ...options, detached, windowsHide: typeof options.stdio !== "string" });
}

/** Blocks until the program has ended. A missing program is thrown, or is the result's `error`. */
export function runProgramSync(
  launch: Launch,
  options: { input?: string; maxBuffer?: number; timeout?: number } = {},
): SpawnSyncReturns<Buffer> {
  const { file, args, settings } = prepared(launch);
  return spawnSync(file, args, { ...settings, ...options, windowsHide: true });
}

/** Ends a program that was started with `ownGroup`, with all that it started. */
export function killGroup(child: ChildProcess): void {
  if (!child.pid) return;
  if (IS_WINDOWS) {
    // Once the program has ended, its id may be another program's.
    if (child.exitCode !== null || child.signalCode !== null) return;
    const argv = [systemProgram("taskkill.exe"), "/pid", String(child.pid), "/t", "/f"];
    runProgramSync({ argv, cwd: win32.dirname(argv[0]!), env: {} }, { timeout: TASKKILL_MS });
    return void child.kill("SIGKILL");
  }
  try {
    process.kill(-child.pid, "SIGKILL");
  } catch {
    // The group has ended.
    child.kill("SIGKILL");
  }
}

/** A line for the system's shell: /bin/sh, or cmd.exe on Windows. `args` follow it, and are never read as shell. */
export function inShell(
  line: string,
  { cwd, env }: Pick<Launch, "cwd" | "env">,
  args: readonly string[] = [],
  platform: string = process.platform,
): Launch {
  if (platform !== "win32") {
    return { cwd, env, argv: ["/bin/sh", "-c", ...args.length > 0 ? [`${line} "$@"`, "sh", ...args] : [line]] };
  }
  const variables = Object.fromEntries(args.map((arg, index) => [`THREADPLAN_ARG${index}`, arg]));
  const whole = [line, ...Object.keys(variables).map((name) => `"%${name}%"`)].join(" ");
  const argv = [systemProgram("cmd.exe"), "/d", "/s", "/c", `"${whole}"`];
  return { cwd, env: { ...env, ...variables }, argv, isVerbatim: true };
}

/** Whether this is the shell's own exit code for a program that it cannot find or run. */
export function isNotStarted(code: number | null, platform: string = process.platform): boolean {
  return code === 126 || code === 127 || (platform === "win32" && code === 9009);
}

/** The environment in which a program's name can lead only to a folder that `PATH` gives in full. */
export function withSafeSearch(given: Environment, platform: string = process.platform): Environment {
  const env = environmentOn(platform, given);
  if (platform === "win32") {
    // `\tools` and `C:tools` depend on the current drive and folder.
    const folders = windowsFolders(env.PATH).filter((folder) => /^(?:[a-z]:[\\/]|[\\/]{2})/i.test(folder));
    const PATH = folders.map((folder) => folder.includes(";") ? `"${folder}"` : folder).join(";");
    // Without the second variable, cmd.exe looks in the current folder before it looks on PATH.
    return { ...env, PATH: PATH || systemProgram(""), NODEFAULTCURRENTDIRECTORYINEXEPATH: "1" };
  }
  // PATH is never left empty or unset: an empty one means the current folder, and some shells' default includes it.
  const folders = (env.PATH ?? "/usr/bin:/bin").split(":").filter(posix.isAbsolute);
  return { ...env, PATH: folders.join(":") || "/nonexistent" };
}

function prepared({ argv: [program = "", ...args], cwd, env: given, isVerbatim }: Launch): {
  file: string;
  args: string[];
  settings: { cwd: string; env: Environment; windowsVerbatimArguments?: boolean };
} {
  const env = withSafeSearch(given);
  // Other systems search PATH and nothing else, so there we need not look ourselves.
  const file = IS_WINDOWS && !/[\\/]/.test(program) ? findOnWindows(program, env.PATH!) : program;
  return { file, args, settings: { cwd, env, windowsVerbatimArguments: isVerbatim } };
}

/** One command starts git many times, and looking for a file is slow on Windows. */
const foundOnWindows = new Map<string, string>();

function findOnWindows(name: string, path: string): string {
  const key = `${name}\0${path}`;
  let file = foundOnWindows.get(key);
  // Given a bare name, `which` looks in the current folder first, as Windows does. Given a path, it looks only there.
  for (const folder of windowsFolders(path)) {
    file ??= which.sync(win32.join(folder, name), { nothrow: true, pathExt: ".COM;.EXE" }) ?? undefined;
  }
  if (!file) throw Object.assign(new Error(`${name} is not on PATH`), { code: "ENOENT" });
  foundOnWindows.set(key, file);
  return file;
}

/** A folder whose name has a semicolon stands in quotes. */
function windowsFolders(path: string = ""): string[] {
  return (path.match(/(?:"[^"]*"|[^;"])+/g) ?? []).map((folder) => folder.replaceAll('"', ""));
}

function systemProgram(name: string): string {
  return win32.join(process.env.SystemRoot || "C:\\Windows", "System32", name);
}
