import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { assert, assertEquals } from "@std/assert";
import { stop } from "esbuild";
import { NEEDS_NODE } from "../support/process.ts";
import { brokenPromise, GUARDS } from "./guards.ts";
import { anchorProblems, bundle, ROOT } from "./guards/patching.ts";
import type { play } from "./guards/play.ts";

/** Nearly every seed needs these, so the test does not depend on a recorded one. */
const TRIED = ["GitLab: every page", "a fix shows a change", "a dry run writes nothing"];

describe("disabling guards", () => {
  after(() => stop());

  test("every patch matches the line below its comment, and every backstop is a guard", () => {
    const names = GUARDS.map(({ name }) => name);
    assertEquals(anchorProblems(GUARDS), []);
    assertEquals(new Set(names).size, names.length);
    assertEquals(GUARDS.flatMap(({ backstops = [] }) => backstops).filter((name) => !names.includes(name)), []);
  });

  test("the checker sees a disabled guard, at a seed that passes with it", NEEDS_NODE, async () => {
    mkdirSync(join(ROOT, "node_modules/.cache"), { recursive: true });
    const folder = mkdtempSync(join(ROOT, "node_modules/.cache/guards-"));
    try {
      const file = await bundle("play.ts", GUARDS, join(folder, "play.mjs"));
      const patched: { play: typeof play } = await import(pathToFileURL(file).href);
      for (const name of TRIED) {
        const guard = GUARDS.find((one) => one.name === name)!;
        const { aim, promise } = guard;
        let [seed, broken]: [number, string?] = [0];
        while (!broken && ++seed < 20) {
          broken = brokenPromise(guard, await patched.play({ seed, aim, disabled: [name] }));
        }
        assert(broken?.startsWith(`promise ${promise}:`), `${name} was not caught`);
        assertEquals(await patched.play({ seed, aim, disabled: [] }), []);
      }
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  });
});
