// Bundles the simulation with the guards' patches in it. The product itself has no switch.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, type BuildOptions, type Plugin } from "esbuild";
// @ts-expect-error: it has no types, since the build runs before anything is compiled.
import { BUNDLE_OPTIONS } from "../../../scripts/bundle-options.mjs";
import { groupBy, literalPattern } from "../../../src/collections.ts";
import type { Guard } from "./guard.ts";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

type Insertion = [at: number, text: string];

/** A patch only adds text, and acts only while its guard is named. So one bundle serves every guard and every pair. */
function insertionsOf({ name, patch: { kind, find, value } }: Guard, source: string): Insertion[] | undefined {
  const pattern = literalPattern(find.includes("«") ? find : `«${find}»`)
    .replace("«", "(").replace("»", ")").replaceAll(" ", "\\s+");
  const [match, ...others] = source.matchAll(new RegExp(pattern, "gd"));
  if (!match || others.length > 0) return undefined;
  const [start, end] = match.indices![1]!;
  const isOff = `globalThis.disabledGuards.includes(${JSON.stringify(name)})`;
  return kind === "swap"
    ? [[start, `(${isOff} ? (${value}) : `], [end, ")"]]
    : [[source.indexOf("{\n", end) + 1, ` if (${isOff}) return ${value};`]];
}

/** The guards whose patch does not match exactly once. */
export function unmatched(guards: readonly Guard[]): Guard[] {
  return guards.filter((guard) => !insertionsOf(guard, readFileSync(join(ROOT, guard.patch.file), "utf8")));
}

function patching(guards: readonly Guard[]): Plugin {
  const byFile = groupBy(guards, ({ patch }) => join(ROOT, patch.file));
  return {
    name: "disable-guards",
    setup({ onLoad }): void {
      onLoad({ filter: /\.ts$/ }, ({ path }) => {
        if (!byFile.has(path)) return undefined;
        const source = readFileSync(path, "utf8");
        const contents = byFile.get(path)!.flatMap((guard) => insertionsOf(guard, source) ?? [])
          .sort(([a], [b]) => b - a).reduce((text, [at, added]) => text.slice(0, at) + added + text.slice(at), source);
        return { contents, loader: "ts" };
      });
    },
  };
}

/** The bundle finds GitHub's schema in node_modules, so `outfile` has to stand below it. */
export async function bundle(entry: string, guards: readonly Guard[], outfile: string): Promise<string> {
  const entryPoints = [join(ROOT, "tests/simulation/guards", entry)];
  await build({ ...BUNDLE_OPTIONS as BuildOptions, entryPoints, outfile, plugins: [patching(guards)] });
  return outfile;
}
