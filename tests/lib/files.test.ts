import { assert, assertEquals, assertRejects, assertStringIncludes } from "@std/assert";
import { Buffer } from "node:buffer";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { ThreadplanError } from "../../src/lib/errors.ts";
import { isOutside, readTextFile, replaceFile } from "../../src/lib/files.ts";
import { exec, NEEDS_NODE, ROOT, RUN_SCRIPT } from "../support/process.ts";

function scratch(t, content) {
  const folder = fs.mkdtempSync(join(tmpdir(), "threadplan-files-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  const path = join(folder, "plan.yaml");
  if (content !== undefined) fs.writeFileSync(path, content);
  return { folder, path };
}

const contentOf = (path) => fs.existsSync(path) ? fs.readFileSync(path, "utf8") : undefined;

test("readTextFile() gives undefined for an absent file", async (t) => {
  assertEquals(await readTextFile(scratch(t).path), undefined);
});

test("readTextFile() reads a long file whole", async (t) => {
  const text = "é12\n".repeat(200_000);
  assert(await readTextFile(scratch(t, text).path) === text);
});

test("readTextFile() refuses a directory, under the name it is given", async (t) => {
  const { folder } = scratch(t);
  await assertRejects(() => readTextFile(folder, "plans"), ThreadplanError, "Cannot read plans: it is a directory");
});

test("readTextFile() refuses an oversize file", async (t) => {
  const { path } = scratch(t, "");
  fs.truncateSync(path, 40 * 1024 * 1024);
  await assertRejects(() => readTextFile(path), ThreadplanError, "limit of 32 MB");
});

test("readTextFile() refuses a file without permission", async (t) => {
  const { folder, path } = scratch(t, "old");
  const script = join(folder, "read.mjs");
  // Root may read any file, so the child becomes another user once it has loaded the code.
  fs.writeFileSync(
    script,
    `import process from "node:process";
    import { readTextFile } from "${pathToFileURL(join(ROOT, "src/lib/files.ts"))}";
    if (process.getuid() === 0) process.setuid(65534);
    console.log(await readTextFile(process.argv[2]).catch((error) => error.explanation.problem));`,
  );
  const read = async () => (await exec([...RUN_SCRIPT, script, path], { cwd: ROOT, env: process.env })).stdout;
  fs.chmodSync(folder, 0o755);
  fs.chmodSync(path, 0o644);
  assertEquals(await read(), "old\n");
  fs.chmodSync(path, 0);
  assertEquals(await read(), `Cannot read ${path}: permission denied\n`);
});

test("replaceFile() creates a file and its folders", async (t) => {
  const path = join(scratch(t).folder, "a/b/plan.yaml");
  await replaceFile(path, "new", undefined);
  assertEquals(contentOf(path), "new");
});

test("replaceFile() keeps the mode, and leaves nothing else behind", async (t) => {
  const { folder, path } = scratch(t, "old");
  fs.chmodSync(path, 0o660);
  await replaceFile(path, "new", "old");
  assertEquals([contentOf(path), fs.statSync(path).mode & 0o777, fs.readdirSync(folder)], ["new", 0o660, [
    "plan.yaml",
  ]]);
});

test("replaceFile() replaces a file that was read as UTF-16", async (t) => {
  const { path } = scratch(t, Buffer.from("\uFEFFold\r\n", "utf16le"));
  await replaceFile(path, "new", await readTextFile(path));
  assertEquals(contentOf(path), "new");
});

for (const old of ["old", undefined]) {
  test(`replaceFile() writes through a link to ${old ? "a file" : "nothing yet"}`, async (t) => {
    const { folder, path } = scratch(t, old);
    const link = join(folder, "link.yaml");
    fs.symlinkSync("plan.yaml", link);
    await replaceFile(link, "new", old);
    assertEquals([contentOf(path), fs.lstatSync(link).isSymbolicLink()], ["new", true]);
  });
}

test("replaceFile() leaves an unchanged file untouched", async (t) => {
  const { path } = scratch(t, "old");
  const { ino } = fs.statSync(path);
  await replaceFile(path, "old", "old");
  assertEquals(fs.statSync(path).ino, ino);
});

for (const [change, now, expected] of [["edited", "mine", "old"], ["created", "mine"], ["deleted", undefined, "old"]]) {
  test(`replaceFile() refuses a file that was ${change} meanwhile`, async (t) => {
    const { path } = scratch(t, now);
    const error = await assertRejects(() => replaceFile(path, "new", expected), ThreadplanError, change);
    assertEquals([error.code, contentOf(path)], ["file-system", now]);
  });
}

test("replaceFile() leaves the old file whole when the write runs out of room", NEEDS_NODE, (t) => {
  const { folder, path } = scratch(t, "old");
  const script = `const { replaceFile } = await import("./src/lib/files.ts");
    await replaceFile(process.argv[1], "x".repeat(1e6), "old").catch((error) => console.log(error.message));`;
  // A limit on file size fails the write half-way, as a full disk does.
  const command = 'trap "" XFSZ; ulimit -f 400; exec node --import tsx --input-type=module -e "$0" "$1"';
  const { stdout } = spawnSync("sh", ["-c", command, script, path], {
    cwd: join(import.meta.dirname, "../.."),
    encoding: "utf8",
  });
  assertStringIncludes(stdout, `State: ${path} is as it was`);
  assertEquals([contentOf(path), fs.readdirSync(folder)], ["old", ["plan.yaml"]]);
});

test("isOutside() knows a parent folder and another Windows drive, and is not misled by a name with dots", () => {
  const paths = ["C:\\shop\\plans\\pr-1.yaml", "C:\\shop\\..yaml", "C:\\pr-1.yaml", "D:\\shop\\pr-1.yaml"];
  assertEquals(paths.map((path) => isOutside("C:\\shop", path, "win32")), [false, false, true, true]);
  assertEquals(["/shop/a", "/shop2/a", "/"].map((path) => isOutside("/shop", path, "linux")), [false, true, true]);
});
