import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { editFile } from "../../../src/cli/tui/programs.ts";
import { tempDir, testRuntime } from "../../forge/setup.ts";

const CASES: [program: string, flags: string, expected: string][] = [
  ["bin/vim", "", "+7 /a.ts"],
  ["bin/code", " --wait", "--wait --goto /a.ts:7"],
  ["bin/code-insiders", "", "--goto /a.ts:7"],
  ["bin/hx", "", "/a.ts:7"],
  ["bin/notepad.exe", "", "/a.ts"],
  ["code/bin/vim", "", "+7 /a.ts"],
  ["zed/bin/vim", "", "+7 /a.ts"],
  ["notepad/vim", "", "+7 /a.ts"],
  ["code-tools/hx", "", "/a.ts:7"],
];

for (const [program, flags, expected] of CASES) {
  test(`editFile() gives ${program}${flags} the arguments ${expected}`, async (t) => {
    const cwd = tempDir(t);
    mkdirSync(dirname(join(cwd, program)), { recursive: true });
    writeFileSync(join(cwd, program), '#!/bin/sh\nprintf %s "$*" >arguments\n', { mode: 0o755 });
    assertEquals(await editFile("/a.ts", 7, testRuntime({ EDITOR: `./${program}${flags}` }, { cwd })), undefined);
    assertEquals(readFileSync(join(cwd, "arguments"), "utf8"), expected);
  });
}
