// Bundles the command line and the library. Commands load lazily, so splitting keeps start-up short.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { BUNDLE_OPTIONS } from "./bundle-options.mjs";
import { PLUGINS } from "./plugins.mjs";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Returns esbuild's record of which file went where. `outdir` is absolute. */
export async function bundle(outdir) {
  const { metafile } = await build({
    ...BUNDLE_OPTIONS,
    absWorkingDir: ROOT,
    entryPoints: ["src/cli.ts", "src/mod.ts"],
    outdir,
    splitting: true,
    // This keeps the install small. Names stay, so that the code can still be searched.
    minifyWhitespace: true,
    // The bundle names some files by their path. Where node_modules is a link, that must not be the builder's own folder.
    preserveSymlinks: true,
    metafile: true,
    plugins: PLUGINS,
  });
  return metafile;
}
