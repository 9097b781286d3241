// Writes tests/fixtures/release again: `npx tsx tests/release/record.ts`, in a clone that has the git history.
// The first release's own source plans, decides and applies against the sandbox, and all that it stores is kept.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { stateFolder } from "../../src/journal/folder.ts";
import type { HttpRequest } from "../../src/lib/runtime.ts";
import { ROOT } from "../support/process.ts";
import type { ForgeName } from "../support/stage.ts";
import { runProgram } from "./program.ts";
import { FIXTURES, HOST, openScene } from "./scene.ts";

const RELEASE = "438aec9";

const tree = mkdtempSync(join(tmpdir(), "threadplan-release-"));
const hooks: (() => unknown)[] = [() => rmSync(tree, { recursive: true })];
const after = (hook): void => void hooks.push(hook);
const released = (path: string) => import(pathToFileURL(join(tree, "src", path)).href);
const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** The lease is left out, because on GitLab git writes it. It is recorded as the ref that results. */
function isWrite({ method, url, body = "" }: HttpRequest): boolean {
  if (url.endsWith("/graphql")) return /^\s*mutation/.test(JSON.parse(body).query) && !/updateRefs/.test(body);
  return method !== "GET" && !url.includes("/git/");
}

async function record(forge: ForgeName): Promise<void> {
  const s = await openScene({ after, forge });
  const { runCli } = await released("cli/program.ts");
  const http = (await released("forge/transport.ts")).httpTransport(s.sandbox.url, {});
  const journal = () => readFileSync(join(stateFolder(s.read().target, s.env), "journal.jsonl"), "utf8");
  const writes: object[] = [];
  let lease: object | undefined;
  const transport = (request: HttpRequest) => {
    if (isWrite(request)) {
      const { method, url, body } = request;
      // A kill at this write would leave these lines in the journal.
      writes.push({ method, url, body, at: s.clock.now(), journalLines: journal().split("\n").length - 1 });
      const [ref, sha] = [...s.repo.git.refs].find(([name]) => name.includes("threadplan"))!;
      const message = execFileSync("git", ["--git-dir", s.repo.git.dir, "log", "-1", "--format=%B", sha]);
      lease ??= { ref, message: message.toString().trimEnd() };
    }
    return http(request);
  };
  async function run(...argv: string[]): Promise<void> {
    let said = "";
    const say = (text: string): void => void (said += text);
    const readStdin = () => Promise.resolve(new TextEncoder().encode(JSON.stringify(s.decisions)));
    const host = { cwd: s.dir, env: s.env, clock: s.clock, transport, stdout: say, stderr: say, readStdin };
    const code = await runCli(argv, host);
    if (code !== 0) throw new Error(said);
  }
  await run("plan", s.pr.url, "--config", join(FIXTURES, "config.yaml"), "--findings", "lint.json");
  await run("decide", s.planPath, "--from", "-");
  const plan = s.text();
  await run("apply", s.planPath, "--yes", "--lease");
  const files = { yaml: plan, jsonl: journal(), json: json({ writes, lease, published: s.published() }) };
  for (const [ending, text] of Object.entries(files)) {
    writeFileSync(join(FIXTURES, `${forge}.${ending}`), text.replaceAll(s.sandbox.host, HOST));
  }
}

try {
  const archive = execFileSync("git", ["archive", RELEASE], { cwd: ROOT, maxBuffer: Infinity });
  execFileSync("tar", ["-x"], { cwd: tree, input: archive });
  symlinkSync(join(ROOT, "node_modules"), join(tree, "node_modules"));
  await record("github");
  await record("gitlab");
  writeFileSync(join(FIXTURES, "program-output.json"), json(await runProgram({ after }, tree)));
} finally {
  for (const hook of hooks) await hook();
}
