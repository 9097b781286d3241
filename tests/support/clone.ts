import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { assertEquals } from "@std/assert";
import { exec } from "./process.ts";

const IDENTITY = {
  GIT_AUTHOR_NAME: "pr-author",
  GIT_AUTHOR_EMAIL: "pr-author@example.com",
  GIT_COMMITTER_NAME: "pr-author",
  GIT_COMMITTER_EMAIL: "pr-author@example.com",
};

/** Real git in a folder. It is asynchronous because the sandbox answers from this same process. */
export function gitIn(cwd: string, baseEnv: Record<string, string | undefined>) {
  const env = { ...baseEnv, ...IDENTITY };
  const login = btoa(`oauth2:${baseEnv.GH_ENTERPRISE_TOKEN ?? baseEnv.GITLAB_TOKEN}`);
  const header = `http.extraHeader=Authorization: Basic ${login}`;
  async function git(...args: string[]) {
    const { code, stdout, stderr } = await exec(["git", "-c", header, ...args], { cwd, env });
    assertEquals(code, 0, `git ${args.join(" ")}\n${stderr}`);
    return stdout.trim();
  }
  /** Writes the files, commits just those paths, and returns the commit. `undefined` commits a path as it is. */
  async function commit(message: string, files: Record<string, string | undefined>) {
    for (const [path, text] of Object.entries(files)) {
      if (text === undefined) continue;
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), text);
    }
    await git("add", "--", ...Object.keys(files));
    await git("commit", "-m", message, "--", ...Object.keys(files));
    return await git("rev-parse", "HEAD");
  }
  return { git, commit, env };
}
