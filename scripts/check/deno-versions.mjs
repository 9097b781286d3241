// Copies the project's version, and each package's locked version, to the files that Deno reads.
// With --check it writes nothing, and fails if a file differs.
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";

/** Nothing imports these packages, which are programs. */
const TOOLS = ["@biomejs/biome", "deno", "oxlint", "oxlint-tsgolint", "tsx", "typescript"];
/** secretlint holds a copy of this package. It is installed only so that the build can read its licences. */
const FOR_NOTICES = "@textlint/regexp-string-matcher";

const read = (path) => JSON.parse(readFileSync(path, "utf8"));
const [manifest, lock, config] = ["package.json", "package-lock.json", "deno.json"].map(read);

function fail(problem) {
  console.error(`Error: ${problem}`);
  process.exit(1);
}

const wanted = (source) => ({ ...source.dependencies, ...source.devDependencies });
const [declared, locked] = [wanted(manifest), wanted(lock.packages[""])];
const stale = Object.keys({ ...declared, ...locked }).filter((name) => declared[name] !== locked[name]);
if (lock.version !== manifest.version) stale.push("the project's version");
if (stale.length > 0) fail(`package.json and package-lock.json differ in ${stale.join(", ")}. Run "npm install".`);

const packages = {};
for (const name of Object.keys(declared).filter((name) => ![...TOOLS, FOR_NOTICES].includes(name)).sort()) {
  // Running needs no types, and the types are checked in node_modules.
  if (!name.startsWith("@types/")) packages[name] = `npm:${name}@${lock.packages[`node_modules/${name}`].version}`;
}

const files = {
  "deno.json": { ...config, version: manifest.version },
  // Deno takes the configuration that is nearest to the script, so this one runs src/cli.ts without node_modules.
  // With these settings in deno.json itself, every `deno task` would first download all the tools in package.json.
  // It also applies when one file in src/ is formatted or linted, as in an editor, so it repeats those settings.
  "src/deno.json": { lock: false, nodeModulesDir: "none", imports: packages, fmt: config.fmt, lint: config.lint },
};

for (const [path, value] of Object.entries(files)) {
  if (JSON.stringify(read(path)) === JSON.stringify(value)) continue;
  if (process.argv.includes("--check")) {
    fail(`The versions in ${path} are not those of package-lock.json. Run "node scripts/check/deno-versions.mjs".`);
  }
  writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`);
}
