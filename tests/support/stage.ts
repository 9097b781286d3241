// Runs the real commands, in this process, against the sandbox over real HTTP.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import type { TestContext } from "node:test";
import { assertEquals } from "@std/assert";
import type { Host } from "../../src/cli/host.ts";
import { runCli } from "../../src/cli/program.ts";
import { parsePlan } from "../../src/core/plan/yaml/codec.ts";
import * as sandboxes from "../../src/sandbox/mod.ts";
import type { Files, Sandbox, SandboxOptions, Switches, Thread } from "../../src/sandbox/mod.ts";

/** Where the plan is written on GitHub. `stage.planPath` is right on either forge. */
export const PLAN = "plans/pr-1.yaml";

const SITES = {
  github: {
    start: (options: SandboxOptions) => sandboxes.startSandbox(options),
    planPath: PLAN,
    hostVariable: "GH_HOST",
    tokenVariable: "GH_ENTERPRISE_TOKEN",
    botLogin: "copilot-pull-request-reviewer",
  },
  gitlab: {
    // It is scripted in the same words as the other.
    start: (options: SandboxOptions): Promise<Sandbox> => sandboxes.startGitLab(options),
    planPath: "plans/mr-1.yaml",
    hostVariable: "GITLAB_HOST",
    tokenVariable: "GITLAB_TOKEN",
    botLogin: "GitLabDuo",
  },
};

export type ForgeName = keyof typeof SITES;

/** A file of numbered lines: line N reads `const valueN = N;` unless `changed` says otherwise. */
export function source(count: number, changed: Record<number, string> = {}) {
  return Array.from(
    { length: count },
    (_, index) => `${changed[index + 1] ?? `const value${index + 1} = ${index + 1};`}\n`,
  )
    .join("");
}

/** Time passes only when someone sleeps, so waits cost nothing and lag is exact. */
export function virtualClock() {
  let time = Date.UTC(2026, 0, 1);
  return { now: () => time, sleep: (ms: number) => Promise.resolve(void (time += ms)) };
}

export interface StageOptions {
  /** By default that of the contract test, or else GitHub. */
  forge?: ForgeName;
  /** On the base branch. */
  base?: Files;
  /** What the pull request adds. By default, 100 numbered lines in src/cart.ts. */
  files?: Files;
  switches?: Partial<Switches>;
  /** The path under which a GitLab lives. */
  subfolder?: string;
}

/** The runner keeps every hook until the process ends, and the larger a process is, the slower it starts git. */
function forgetting(hook: (() => Promise<void>) | undefined) {
  return () => hook?.().finally(() => hook = undefined);
}

export type Stage = Awaited<ReturnType<typeof openSandbox>>;

export async function openSandbox(t: Pick<TestContext, "after"> & { forge?: ForgeName }, options: StageOptions = {}) {
  const clock = virtualClock();
  const { forge = t.forge ?? "github" } = options;
  const { start, planPath, hostVariable, tokenVariable, botLogin } = SITES[forge];
  const sandbox = await start({ clock, switches: options.switches, subfolder: options.subfolder });
  const dir = mkdtempSync(join(tmpdir(), "threadplan-test-"));
  t.after(forgetting(async () => {
    await sandbox.close();
    rmSync(dir, { recursive: true, force: true });
  }));

  const [author, reviewer, maintainer, stranger] = ["pr-author", "reviewer", "maintainer", "stranger"]
    .map((login) => sandbox.user(login));
  const bot = sandbox.bot(botLogin);
  const repo = sandbox.repository("acme/shop", { files: { "README.md": "# shop\n", ...options.base } });
  repo.grant(maintainer, "write");
  const pr = repo.openPullRequest({
    author,
    title: "Add the cart",
    files: options.files ?? { "src/cart.ts": source(100) },
  });
  const env: Record<string, string | undefined> = {
    PATH: process.env.PATH,
    HOME: dir,
    XDG_STATE_HOME: join(dir, "state"),
    [hostVariable]: sandbox.host,
    [tokenVariable]: sandbox.token(author),
  };

  async function run(argv: string[], { stdin = "", env: extra, ...host }: Partial<Host> & { stdin?: string } = {}) {
    const result = { code: 0, stdout: "", stderr: "" };
    result.code = await runCli(argv, {
      cwd: dir,
      clock,
      stdout: (text) => void (result.stdout += text),
      stderr: (text) => void (result.stderr += text),
      readStdin: () => Promise.resolve(new TextEncoder().encode(stdin)),
      ...host,
      env: { ...env, ...extra },
    });
    return result;
  }

  /** Runs a command that has to succeed. */
  async function ok(...argv: string[]) {
    const result = await run(argv);
    assertEquals(result.code, 0, `${argv.join(" ")}\n${result.stdout}${result.stderr}`);
    return result;
  }

  const text = () => readFileSync(join(dir, planPath), "utf8");
  const read = () => parsePlan(text(), planPath).value;
  const keyOf = ({ id }: { id: string }) => read().snapshot.find((observation) => observation.id === id)!.entry;

  return {
    ...{ sandbox, clock, dir, env, repo, pr, author, reviewer, maintainer, stranger, bot, run, ok, text, read, keyOf },
    ...{ forge, planPath, tokenVariable },
    token: () => env[tokenVariable]!,
    /** The commands that follow run with this token. */
    useToken: (token: string) => void (env[tokenVariable] = token),
    /** A thread on a line of src/cart.ts. */
    thread: (line: number, by = bot, body = `Line ${line} looks wrong.`) =>
      pr.thread(by, { path: "src/cart.ts", line, body }),
    async plan(...flags: string[]) {
      await ok("plan", pr.url, ...flags);
      return read();
    },
    decide: (subject: { id: string }, ...words: string[]) => ok("decide", planPath, subject.id, ...words),
    /** An approved apply. Returns its report, whatever the exit code. */
    async apply(...flags: string[]) {
      const result = await run(["apply", planPath, "--yes", "--json", ...flags]);
      return { ...result, report: JSON.parse(result.stdout || `{"crash": ${JSON.stringify(result.stderr)}}`) };
    },
    entry: (subject: { id: string }) => read().ledger.find((entry) => entry.key === keyOf(subject))!,
    stepsOf: (subject: { id: string }) =>
      read().steps.filter((step) => step.entry === keyOf(subject)).map((step) => step.do),
    /** Edits the plan as a person would. */
    edit: (change: (text: string) => string) => writeFileSync(join(dir, planPath), change(text())),
    /** As if the next run were on another machine. */
    loseJournal: () => rmSync(env.XDG_STATE_HOME!, { recursive: true, force: true }),
  };
}

/** The published replies that carry our marker. */
export function ourReplies(thread: Thread) {
  return thread.comments.filter((comment) => comment.body.includes("<!-- threadplan:v1"));
}
