// npm's hook, with a build that only says that it ran. scripts/check/install.sh runs the hook under npm itself.
import { cpSync, lstatSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { exec, NEEDS_NODE, ROOT } from "../support/process.ts";

const NPM_CLONE = ".npm/_cacache/tmp/git-cloneAb12Cd";

/** Runs the hook in a folder to which the global package is linked. `isStartedThere` is whether npm was. */
async function prepare(t, folder: string, isStartedThere: boolean) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "threadplan-prepare-")));
  t.after(() => rmSync(home, { recursive: true }));
  const [cwd, modules] = [join(home, folder), join(home, "lib/node_modules")];
  for (const path of [join(cwd, "node_modules/esbuild"), modules]) mkdirSync(path, { recursive: true });
  symlinkSync(cwd, join(modules, "threadplan"));
  cpSync(join(ROOT, "scripts/build/prepare.mjs"), join(cwd, "prepare.mjs"));
  writeFileSync(join(cwd, "build.mjs"), 'console.log("built");');
  const env = {
    PATH: process.env.PATH,
    INIT_CWD: isStartedThere ? cwd : home,
    npm_command: "install",
    npm_config_global_prefix: home,
    npm_package_name: "threadplan",
  };
  const { code, stdout } = await exec(["node", "prepare.mjs"], { cwd, env });
  assertEquals(code, 0);
  return { isBuilt: stdout === "built\n", isLinked: lstatSync(join(modules, "threadplan")).isSymbolicLink() };
}

test("a person's own clone is built and keeps its link, even if it is named like npm's", NEEDS_NODE, async (t) => {
  for (const isStartedThere of [true, false]) {
    assertEquals(await prepare(t, "git-clone-threadplan", isStartedThere), { isBuilt: true, isLinked: true });
  }
});

test("npm's clone is built once, and the link to it is then removed", NEEDS_NODE, async (t) => {
  assertEquals(await prepare(t, NPM_CLONE, true), { isBuilt: false, isLinked: true });
  assertEquals(await prepare(t, NPM_CLONE, false), { isBuilt: true, isLinked: false });
});
