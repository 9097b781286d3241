import { Buffer } from "node:buffer";
import process from "node:process";
import { runProgramSync, startProgram } from "../../lib/programs.ts";

/** Inherits no GIT_ variable and reads no personal configuration, so results are the same everywhere. */
function environment(): Record<string, string> {
  return { PATH: process.env.PATH ?? "", GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: "/dev/null", LC_ALL: "C" };
}

/** Returns git's output, or undefined when git answers with a failure. */
export function tryGit(cwd: string, args: string[], input = ""): Buffer | undefined {
  const result = runProgramSync({ argv: ["git", ...args], cwd, env: environment() }, { input, maxBuffer: 1 << 30 });
  // A git that exits without reading its input has still answered.
  if (result.error && result.status === null) throw new Error("The sandbox cannot run git", { cause: result.error });
  return result.status === 0 ? result.stdout : undefined;
}

export function git(cwd: string, args: string[]): string {
  const output = tryGit(cwd, args);
  if (!output) throw new Error(`git ${args.join(" ")} failed in ${cwd}`);
  return output.toString();
}

/** Runs one exchange of the git protocol. Failures travel inside the output. */
export function gitExchange(cwd: string, args: string[], input: Uint8Array, protocol: string): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const env = { ...environment(), GIT_PROTOCOL: protocol };
    const child = startProgram({ argv: ["git", ...args], cwd, env }, { stdio: ["pipe", "pipe", "ignore"] });
    const chunks: Buffer[] = [];
    child.stdout!.on("data", (chunk: Buffer) => chunks.push(chunk));
    child.on("error", reject).on("close", () => resolve(Buffer.concat(chunks)));
    child.stdin!.on("error", () => {}).end(input);
  });
}
