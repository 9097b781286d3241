// Type-checks and runs the first release's program against the library in a source tree.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { assertEquals } from "@std/assert";
import { exec, ROOT, RUN_SCRIPT } from "../support/process.ts";
import { FIXTURES, openScene } from "./scene.ts";

export async function runProgram(t: Parameters<typeof openScene>[0], tree: string): Promise<unknown> {
  const { dir, env, pr } = await openScene(t);
  const [program, project] = [join(dir, "program.mts"), join(dir, "tsconfig.check.json")];
  const library = JSON.stringify(join(tree, "src", "mod.ts"));
  writeFileSync(program, readFileSync(join(FIXTURES, "program.mts"), "utf8").replaceAll('"threadplan"', library));
  const compilerOptions = { typeRoots: [join(ROOT, "node_modules", "@types")] };
  writeFileSync(project, JSON.stringify({ extends: join(tree, "tsconfig.json"), compilerOptions, include: [program] }));
  const checked = await exec([join(ROOT, "node_modules", ".bin", "tsc"), "-p", project], {
    cwd: dir,
    env: process.env,
  });
  assertEquals(checked.code, 0, checked.stdout + checked.stderr);
  const { code, stdout, stderr } = await exec([...RUN_SCRIPT, program, pr.url], { cwd: dir, env });
  assertEquals(code, 0, stderr);
  return JSON.parse(stdout);
}
