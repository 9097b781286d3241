import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { editText, openInBrowser } from "../../src/cli/tui/programs.ts";
import { runCommand } from "../../src/git/commands.ts";
import { openIsolation } from "../../src/git/isolation.ts";
import { runProgram } from "../../src/git/program.ts";
import { environmentOn } from "../../src/lib/environment.ts";
import { withSlashes } from "../../src/lib/files.ts";
import { inShell, isNotStarted, withSafeSearch } from "../../src/lib/programs.ts";
import { testRuntime } from "../forge/setup.ts";
import { ROOT } from "../support/process.ts";
import { openSandbox } from "../support/stage.ts";

/** Puts programs in the folder and in its `bin`. Returns whether any of them has run. */
function plant(folder: string, ...names: string[]): () => boolean {
  mkdirSync(join(folder, "bin"));
  for (const name of names.flatMap((one) => [one, `bin/${one}`])) {
    writeFileSync(join(folder, name), `#!/bin/sh\n: > '${folder}/ran'\n`, { mode: 0o755 });
  }
  return () => existsSync(join(folder, "ran"));
}

function scratch(t): string {
  const folder = mkdtempSync(join(tmpdir(), "threadplan-test-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

test("plan takes neither git, gh nor a judge from the checkout", async (t) => {
  const stage = await openSandbox(t);
  stage.thread(10);
  const cwd = join(stage.dir, "clone");
  await stage.repo.clone(cwd, stage.pr.branch);
  const hasRun = plant(cwd, "git", "gh", "my-judge");
  const env = { PATH: `:.:bin:${process.env.PATH}` };
  const { code, stderr } = await stage.run(["plan", stage.pr.url, "--judge", "command:my-judge"], { cwd, env });
  assertEquals(code, 0, stderr);
  assertStringIncludes(stderr, "could not be started");
  const loggedOut = await stage.run(["plan", stage.pr.url], {
    cwd,
    env: { PATH: ".", GH_ENTERPRISE_TOKEN: undefined },
  });
  assertEquals([loggedOut.code, hasRun()], [1, false]);
});

for (const PATH of ["", ".", "bin", "/usr/bin:", "/usr/bin::/bin", undefined]) {
  test(`no program comes from the current folder when PATH is ${JSON.stringify(PATH)}`, async (t) => {
    const place = { cwd: scratch(t), env: { PATH, EDITOR: "planted", BROWSER: "planted" } };
    const hasRun = plant(place.cwd, "planted");
    const runtime = testRuntime(place.env, { cwd: place.cwd });
    assertEquals((await runProgram("planted", [], place)).code, 127);
    assertEquals((await runCommand(inShell("planted", place), { timeoutMs: 60_000 })).failure, "exited with code 127");
    assertMatch((await editText("", runtime)).failure!, /^Cannot run planted/);
    assertMatch(await openInBrowser("http://127.0.0.1/", runtime).then(() => "opened", String), /set BROWSER/);
    assert(!hasRun());

    assertEquals((await runCommand(inShell("./planted", place), { timeoutMs: 60_000 })).failure, undefined);
    assert(hasRun(), "a path that the person gave is taken as it is");
  });
}

test("on Windows, Path keeps only whole folders, and cmd.exe is told to skip the current one", () => {
  const Path = String.raw`;.;bin;\tools;C:tools;C:\Git\cmd;"D:\a;b";\\server\share;%NOPE%\bin;`;
  assertEquals(withSafeSearch({ Path }, "win32"), {
    PATH: String.raw`C:\Git\cmd;"D:\a;b";\\server\share`,
    NODEFAULTCURRENTDIRECTORYINEXEPATH: "1",
  });
  assertMatch(withSafeSearch({ Path: "." }, "win32").PATH!, /System32$/);
});

test("only Windows ignores the case of variables, separates with backslashes and exits with 9009", () => {
  const on = (platform: string) => [
    environmentOn(platform, { gh_token: "t" }),
    withSlashes(String.raw`.\src\cart.js:4`, platform),
    isNotStarted(9009, platform),
  ];
  assertEquals(on("win32"), [{ GH_TOKEN: "t" }, "./src/cart.js:4", true]);
  assertEquals(on("darwin"), [{ gh_token: "t" }, String.raw`.\src\cart.js:4`, false]);
});

test("on Windows, a line runs in the system's cmd.exe, and its arguments stay out of the line", () => {
  const { argv: [shell, ...args], env } = inShell("code -w", { cwd: "C:\\", env: {} }, ["a & b.md"], "win32");
  assertMatch(shell!, /^[A-Z]:\\.*\\System32\\cmd\.exe$/);
  assertEquals([args, env], [["/d", "/s", "/c", '"code -w "%THREADPLAN_ARG0%""'], { THREADPLAN_ARG0: "a & b.md" }]);
});

test("on macOS and Windows there is no isolation, and the remedy is one that exists there", async (t) => {
  for (
    const [platform, name, remedy] of [["darwin", "macOS", "Linux virtual machine"], ["win32", "Windows", "WSL 2"]]
  ) {
    const isolation = await openIsolation({ cwd: scratch(t), env: {} }, platform);
    assert("unavailable" in isolation);
    assertStringIncludes(isolation.unavailable, `does not exist for ${name}`);
    assertStringIncludes(isolation.remedy, remedy!);
  }
});

test("a clone that git would give CRLF gets LF, which the formatter needs", async (t) => {
  const place = { cwd: scratch(t), env: { PATH: process.env.PATH } };
  copyFileSync(join(ROOT, ".gitattributes"), join(place.cwd, ".gitattributes"));
  writeFileSync(join(place.cwd, "a.ts"), "one\ntwo\n");
  for (const args of [["init"], ["add", "."], ["checkout-index", "--all", "--prefix=copy/"]]) {
    assertEquals((await runProgram("git", ["-c", "core.autocrlf=true", ...args], place)).code, 0);
  }
  assertEquals(readFileSync(join(place.cwd, "copy", "a.ts"), "utf8"), "one\ntwo\n");
});
