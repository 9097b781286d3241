// Runs the tests: `node scripts/test/run.mjs [node | deno] [FILE or FOLDER...]`.
// `deno task test` starts this script on Deno. Deno then fetches the packages itself, and takes @std/assert from JSR
// unless --without-jsr is given. On Node the packages come from node_modules, and nothing is fetched.
// Loading and warming up the code costs more than most files' tests, so each process takes a batch of files.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { availableParallelism } from "node:os";
import { dirname, join, resolve, sep } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { BUNDLE_OPTIONS } from "../build/bundle-options.mjs";
import { makeScratch } from "./scratch.mjs";

const ROOT = dirname(dirname(import.meta.dirname));
const ON_DENO = "Deno" in globalThis;
const BATCHES_PER_RUNTIME = Math.min(availableParallelism(), 4);

/** Each gives the command that runs a module which imports a batch. */
const RUNTIMES = {
  async node(entry) {
    const outfile = entry.replace(/\.ts$/, ".mjs");
    const options = { entryPoints: [entry], outfile, packages: "external", sourcemap: true, sourcesContent: false };
    const alias = { "@std/assert": join(ROOT, "tests/support/assert.ts") };
    const { build } = await import("esbuild");
    await build({ ...BUNDLE_OPTIONS, ...options, alias, plugins: [keepLocations] });
    return [process.execPath, "--test-reporter=spec", outfile];
  },
  deno(entry) {
    const test = ["test", "-A", "--no-check"];
    if (ON_DENO) return [process.execPath, ...test, "--node-modules-dir=none", "--import-map", writeImportMap(), entry];
    const importMap = join(ROOT, "tests/support/import_map.json");
    return [join(ROOT, "node_modules/.bin/deno"), ...test, "--import-map", importMap, entry];
  },
};

/** Maps the packages as src/deno.json does, and the assertion library too. */
function writeImportMap() {
  const importsOf = (name) => JSON.parse(readFileSync(join(ROOT, name), "utf8")).imports;
  const adapter = pathToFileURL(join(ROOT, "tests/support/assert.ts")).href;
  const imports = withoutJsr ? { "@std/assert": adapter } : importsOf("deno.json");
  for (const [name, target] of Object.entries(importsOf("src/deno.json"))) {
    // Unlike deno.json, a plain import map needs a second entry for the paths inside a package.
    Object.assign(imports, { [name]: target, [`${name}/`]: `${target.replace("npm:", "npm:/")}/` });
  }
  const path = join(work, "import_map.json");
  writeFileSync(path, JSON.stringify({ imports }));
  return path;
}

/** Tests find fixtures from their own location, which a bundle would move. */
const keepLocations = {
  name: "keep-locations",
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const meta = { url: pathToFileURL(path).href, dirname: dirname(path), filename: path };
      const contents = readFileSync(path, "utf8")
        .replace(/import\.meta\.(url|dirname|filename)\b/g, (_, name) => JSON.stringify(meta[name]));
      return { contents, loader: "ts" };
    });
  },
};

const sourceMaps = new Map();

/** Points a stack's line at the source. Node's own source maps take memory, which it copies to start each git. */
function unbundled(text) {
  return text.replace(/(?<![^\s(])[^\s(]*(node-\d+\.mjs):(\d+):(\d+)/g, (whole, name, line, column) => {
    if (!sourceMaps.has(name)) sourceMaps.set(name, new SourceMap(JSON.parse(readFileSync(join(work, `${name}.map`)))));
    const { originalSource, originalLine, originalColumn } = sourceMaps.get(name).findEntry(line - 1, column - 1);
    return originalSource ? `${resolve(work, originalSource)}:${originalLine + 1}:${originalColumn + 1}` : whole;
  });
}

function testFiles(paths) {
  const all = readdirSync(join(ROOT, "tests"), { recursive: true })
    .filter((name) => name.endsWith(".test.ts")).sort().map((name) => join(ROOT, "tests", name));
  const under = (path) => all.filter((file) => `${file}${sep}`.startsWith(`${resolve(path)}${sep}`));
  const empty = paths.find((path) => under(path).length === 0);
  if (empty === undefined) return paths.length > 0 ? [...new Set(paths.flatMap(under))] : all;
  console.error(`Error: ${empty} holds no tests. Name node, deno, or files and folders in tests/.`);
  process.exit(2);
}

async function runBatch(name, [program, ...args], env) {
  const started = Date.now();
  const child = spawn(program, args, { cwd: ROOT, env, stdio: ["ignore", "pipe", "pipe"] });
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => child.kill(signal));
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => console.log(`${name} | ${unbundled(line)}`));
  }
  const [code] = await once(child, "close");
  if (code !== 0) process.exitCode = 1;
  return `${name} ${code === 0 ? "passed" : "FAILED"} in ${Math.round((Date.now() - started) / 1000)} s`;
}

const withoutJsr = process.argv.includes("--without-jsr");
const args = process.argv.slice(2).filter((arg) => arg !== "--without-jsr");
const runtimes = Object.hasOwn(RUNTIMES, args[0]) ? [args.shift()] : Object.keys(RUNTIMES);
const files = testFiles(args);

// Inside the checkout, so that the bundles find its packages.
mkdirSync(join(ROOT, ".cache"), { recursive: true });
const work = mkdtempSync(join(ROOT, ".cache", "tests-"));
const scratch = makeScratch();
try {
  const env = { ...process.env, TMPDIR: scratch };
  if (!ON_DENO) {
    const { bundle } = await import("../build/bundle.mjs");
    await bundle(join(work, "dist"));
    env.TEST_CLI_BUNDLE = join(work, "dist", "cli.js");
  }
  const batches = [];
  for (const runtime of runtimes) {
    for (let index = 0; index < Math.min(BATCHES_PER_RUNTIME, files.length); index++) {
      const entry = join(work, `${runtime}-${index + 1}.ts`);
      const batch = files.filter((_, at) => at % BATCHES_PER_RUNTIME === index);
      writeFileSync(entry, batch.map((file) => `import ${JSON.stringify(file)};\n`).join(""));
      batches.push([`${runtime} ${index + 1}`, await RUNTIMES[runtime](entry)]);
    }
  }
  const results = await Promise.all(batches.map(([name, command]) => runBatch(name, command, env)));
  console.log(`\n${files.length} files:\n${results.join("\n")}`);
} finally {
  for (const path of [work, scratch]) rmSync(path, { recursive: true, force: true });
}
