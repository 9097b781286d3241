import { mkdtempSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertEquals, assertMatch, assertNotMatch } from "@std/assert";
import { exec, ROOT, RUN_SCRIPT } from "../support/process.ts";

// Deno and tsx each refuse to start in a deleted folder, so the script deletes its own once it has started.
test("a deleted current folder is a clear error, in the library and on the command line", async (t) => {
  const dir = mkdtempSync(join(tmpdir(), "threadplan-test-"));
  t.after(() => rm(dir, { recursive: true }));
  const url = (path: string) => JSON.stringify(pathToFileURL(join(ROOT, "src", path)).href);
  const script = join(dir, "script.mts");
  writeFileSync(
    script,
    `import { mkdirSync, rmdirSync } from "node:fs";
    import process from "node:process";
    import { check } from ${url("mod.ts")};
    mkdirSync("gone");
    process.chdir("gone");
    rmdirSync(${JSON.stringify(join(dir, "gone"))});
    await check("plan.yaml").catch((error) => console.log(error.code));
    await import(${url("cli.ts")});`,
  );
  const { code, stdout, stderr } = await exec([...RUN_SCRIPT, script, "plan"], { cwd: dir, env: process.env });
  assertEquals([code, stdout], [1, "file-system\n"], stderr);
  assertMatch(
    stderr,
    /^Error: Cannot use the current folder: it has been deleted\nState: .*\nNext: change to a folder/,
  );
  assertNotMatch(stderr, /^ +at /m);
});
