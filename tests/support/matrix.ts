import { createHash } from "node:crypto";
import process from "node:process";
import { test, type TestContext } from "node:test";

/**
 * One case of a large matrix. Running each on both runtimes would take too long for CI, so its name deals it to one:
 * a quarter to Node, and the rest to Deno, which is faster. With FULL_MATRIX set, both run every case.
 */
export function matrixTest(name: string, run: (t: TestContext) => Promise<void>) {
  const isForNode = createHash("sha256").update(name).digest()[0] % 4 === 0;
  if (process.env.FULL_MATRIX || isForNode !== ("Deno" in globalThis)) test(name, run);
}
