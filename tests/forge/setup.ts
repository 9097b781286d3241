import { assertEquals, assertRejects } from "@std/assert";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { progressAsLines } from "../../src/cli/render/progress.ts";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { inCommandLineWords } from "../../src/cli/wording.ts";
import { parsePullUrl } from "../../src/forge/address.ts";
import { connect } from "../../src/forge/connect.ts";
import { ThreadplanError } from "../../src/lib/errors.ts";
import type { HttpRequest } from "../../src/lib/runtime.ts";
import { startSandbox } from "../../src/sandbox/mod.ts";

export const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "pr-author",
  GIT_AUTHOR_EMAIL: "pr-author@example.com",
  GIT_COMMITTER_NAME: "pr-author",
  GIT_COMMITTER_EMAIL: "pr-author@example.com",
};

export function tempDir(t) {
  const dir = mkdtempSync(join(tmpdir(), "threadplan-test-"));
  t.after(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** A runtime on a virtual clock. Unless `env` has a PATH, no program can be found. */
export function testRuntime(env = {}, more = {}) {
  let now = Date.UTC(2026, 0, 1);
  const sleeps: number[] = [];
  const lines: string[] = [];
  const clock = {
    now: () => now,
    sleep(ms: number) {
      sleeps.push(ms);
      now += ms;
      return Promise.resolve();
    },
  };
  const progress = progressAsLines((line) => void lines.push(line));
  return { env: { PATH: "/nonexistent", ...env }, cwd: tmpdir(), clock, progress, sleeps, lines, ...more };
}

/** A sandbox with one pull request, and a forge connected as its author. */
export async function onSandbox(t, switches = {}) {
  const runtime = testRuntime(GIT_ENV, { cwd: tempDir(t) });
  const sandbox = await startSandbox({ clock: runtime.clock, switches });
  t.after(() => sandbox.close());
  const [author, reviewer, bot] = [sandbox.user("pr-author"), sandbox.user("reviewer"), sandbox.bot("review-bot")];
  const repo = sandbox.repository("acme/shop", { files: { "README.md": "Shop\n" } });
  const pull = repo.openPullRequest({ author, branch: "discount", files: { "cart.ts": "a\nb\nc\nd\n" } });
  Object.assign(runtime.env, { GH_HOST: sandbox.host, GH_ENTERPRISE_TOKEN: sandbox.token(author) });
  const address = parsePullUrl(pull.url);
  const as = (token: string) => connect(address, { ...runtime, env: { ...runtime.env, GH_ENTERPRISE_TOKEN: token } });
  const thread = (body = "Check this.") => pull.thread(bot, { path: "cart.ts", line: 2, body });
  /** A forge whose JSON answers pass through `change`. */
  const altered = (change) =>
    connect(address, {
      ...runtime,
      async transport({ url, ...init }: HttpRequest) {
        const json = await (await fetch(url, init)).json();
        change(json);
        return jsonResponse(json);
      },
    });
  const forge = await connect(address, runtime);
  return { runtime, sandbox, author, reviewer, bot, repo, pull, address, as, thread, altered, ...forge };
}

export function jsonResponse(json: unknown, status = 200, headers = {}) {
  return { status, headers, body: new TextEncoder().encode(typeof json === "string" ? json : JSON.stringify(json)) };
}

/** A forge on github.com whose requests all end at `answer`. */
export async function onStub(answer, env = { GH_TOKEN: "t" }, url = "https://github.com/acme/shop/pull/1") {
  const requests: HttpRequest[] = [];
  const transport = async (request: HttpRequest) => await answer(request, requests.push(request) - 1);
  const runtime = testRuntime(env, { transport });
  return { requests, runtime, ...await connect(parsePullUrl(url), runtime) };
}

export async function serve(t, listener: RequestListener) {
  const server = createServer(listener);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => {
    server.closeAllConnections();
    server.close();
  });
  return { server, origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** Fails as a front end would show it. */
async function inWords(run: () => Promise<unknown>) {
  try {
    await run();
  } catch (error) {
    throw error instanceof ThreadplanError
      ? new ThreadplanError(error.code, inCommandLineWords(error.unworded))
      : error;
  }
}

export async function failsWith(code: string, run: () => Promise<unknown>, includes?: string) {
  const error = await assertRejects(() => inWords(run), ThreadplanError, includes);
  assertEquals(error.code, code, error.message);
  return error;
}
