import { execFileSync } from "node:child_process";
import { GIT_ENV } from "../forge/setup.ts";

export function git(cwd: string, ...args: string[]) {
  return execFileSync("git", args, { cwd, env: GIT_ENV, encoding: "utf8", stdio: "pipe" }).trim();
}
