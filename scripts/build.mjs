// Bundles the command line and the library into dist/. Commands load lazily, so splitting keeps start-up short.
import { execFileSync } from "node:child_process";
import { chmod, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import process from "node:process";
import { build } from "esbuild";
import { BUNDLE_OPTIONS } from "./bundle-options.mjs";

await rm("dist", { recursive: true, force: true });
await build({ ...BUNDLE_OPTIONS, entryPoints: ["src/cli.ts", "src/mod.ts"], outdir: "dist", splitting: true });
await chmod("dist/cli.js", 0o755);

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json"], { stdio: "inherit" });
// tsc keeps the source's `.ts` in import paths, where Deno and older compilers look for a file of that very name.
for (const name of await readdir("dist/types", { recursive: true })) {
  if (!name.endsWith(".d.ts")) continue;
  const path = join("dist/types", name);
  await writeFile(path, (await readFile(path, "utf8")).replace(/(["']\.\.?\/[\w./-]+)\.ts(["'])/g, "$1.js$2"));
}
