// The narrowest Deno permissions that the manual gives. Deno asks for no others, and fails where one is missing.
import { readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import { test, type TestContext } from "node:test";
import { assertEquals, assertStringIncludes } from "@std/assert";
import { openWithClone } from "../app/fix/setup.ts";
import { DENO_CONFIG, DENO_DIR, DENO_PROGRAM, exec, ROOT } from "../support/process.ts";
import { HAS_PTY, onPty } from "../support/pty.ts";
import { openSandbox, ourReplies, PLAN } from "../support/stage.ts";

// Each of these starts Deno itself, so a second run under Node would show nothing new.
const ON_DENO = { skip: !("Deno" in globalThis) };

/** The test runner's temporary folder may be in /dev/shm, and Deno opens nothing under /dev without --allow-all. */
function useDisk(t: TestContext) {
  const { TMPDIR } = process.env;
  if (!TMPDIR?.startsWith("/dev/")) return;
  delete process.env.TMPDIR;
  t.after(() => void (process.env.TMPDIR = TMPDIR));
}

function allowing(...flags: string[]) {
  const always = ["--no-prompt", "--allow-env", "--allow-run=git"];
  return [DENO_PROGRAM, "run", ...DENO_CONFIG, ...always, ...flags, join(ROOT, "src", "cli.ts")];
}

test("plan, review and apply need the forge, git, the clone, and the tool's own folders", ON_DENO, async (t) => {
  useDisk(t);
  const stage = await openWithClone(t);
  const thread = stage.thread(10);
  const state = join(stage.env.XDG_STATE_HOME!, "threadplan");
  const files = [`--allow-read=.,${join(stage.home, ".config", "threadplan")},${state}`, `--allow-write=.,${state}`];
  const online = allowing(...files, `--allow-net=${stage.sandbox.host}`);
  const where = { cwd: stage.dir, env: stage.env };
  const exits = async (code: number, ...argv: string[]) => {
    const result = await exec([...online, ...argv], where);
    assertEquals(result.code, code, result.stdout + result.stderr);
    return result;
  };

  await exits(0, "plan", stage.pr.url);
  await t.test("review needs no network", { skip: !HAS_PTY }, async (t) => {
    const pty = onPty(t, [...allowing(...files), "review", PLAN], { ...where, columns: 100, rows: 30 });
    await pty.sees(/1 left/);
    pty.type("\r");
    await pty.sees(/Line 10 looks wrong/);
    pty.type("c\x03");
    assertEquals((await pty.end()).code, 0);
    assertEquals(stage.verdicts(thread), ["confirmed"]);
  });
  await stage.decide(thread, "declined", "--reply", "This is on purpose.");
  await exits(0, "apply", PLAN, "--yes", "--pace", "0");
  assertEquals(ourReplies(thread).length, 1);

  await t.test("a lock is respected although Deno may not ask whether its process runs", async () => {
    const second = stage.thread(20);
    await stage.plan();
    await stage.decide(second, "declined", "--reply", "So is this.");
    const journal = readdirSync(state, { recursive: true }).find((name) => name.endsWith(".jsonl"));
    writeFileSync(join(state, dirname(journal), `lock.${process.pid}.another`), "");
    const { stderr } = await exec([...online, "apply", PLAN, "--yes", "--pace", "0"], where);
    assertEquals(ourReplies(second).length, 0);
    assertStringIncludes(stderr, "Another apply");
  });
});

test(
  "the demo needs loopback, git, the temporary folder, and GitHub's schema among the packages",
  ON_DENO,
  async (t) => {
    useDisk(t);
    const { dir, env } = await openSandbox(t);
    const packages = [join(ROOT, "node_modules"), join(DENO_DIR, "npm")];
    const cli = allowing("--allow-net=127.0.0.1", `--allow-read=${[dir, ...packages]}`, `--allow-write=${dir}`);
    const { code, stdout, stderr } = await exec([...cli, "demo"], { cwd: ROOT, env: { ...env, TMPDIR: dir } });
    assertEquals(code, 0, stderr);
    assertStringIncludes(stdout + stderr, "Verified at");
  },
);

test("a missing permission is named, and is not called a fault of the tool", ON_DENO, async (t) => {
  useDisk(t);
  const { dir, env } = await openSandbox(t);
  const { code, stderr } = await exec([...allowing(`--allow-read=${dir},${ROOT}`), "demo"], { cwd: dir, env });
  assertEquals(code, 1);
  assertStringIncludes(stderr, "Deno refused a permission");
  assertStringIncludes(stderr, "--allow-write");
});
