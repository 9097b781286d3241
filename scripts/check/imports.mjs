// The rules for what a source file may import, as docs/architecture.md states them.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { build } from "esbuild";

/** The layers of src/. Each may import only those after it. */
export const ORDER = [
  ...["mod", "cli", "mcp", "app", "journal", "judge", "forge", "git"],
  ...[
    "core/plan",
    "core/fix",
    "core/status",
    "core/learn",
    "core/findings",
    "core/triage",
    "core/triggers",
    "core/model",
    "lib",
  ],
];
/** Every program is started here, so that none is taken from the current folder. The sandbox may use it too. */
const PROGRAMS = "src/lib/programs.ts";
/** All of core/ and lib/ is pure, except for these. */
const EFFECTFUL = ["src/lib/clock.ts", "src/lib/deadline.ts", "src/lib/files.ts", "src/lib/runtime.ts", PROGRAMS];
const ADAPTERS = ["github", "gitlab"];

const FRONT_ENDS = ["mod", "cli", "mcp"];
/** A front end reaches these only through app/. */
const BEHIND_APP = ["journal", "judge", "forge", "git"];
/** What a front end may call in app/: a file directly in it, a folder's namesake, and what describes or shows results. */
const APP_ENTRY =
  /^src\/app\/(?:(?!secrets\.)[\w-]+|(?!session\/)([\w-]+)\/\1|inspect\/[\w-]+|fix\/approval|(?:remarks|propose)\/schema)\.ts$/;

const COMMANDS = "plan|review|decide|show|check|diff|fix|apply|verify|learn|init|completion|demo";
/** These texts are stored in users' files, whose bytes must not change. */
const STORED_TEXTS = {
  "src/core/plan/blockers.ts": "--no-push",
  "src/core/plan/yaml/codec.ts": "threadplan plan",
  "src/app/learn.ts": "threadplan learn",
};

/** Of Node's modules, pure code may use these names and no others. */
const PURE_BUILTINS = { "node:buffer": "Buffer", "node:crypto": "createHash", "node:path": "posix" };
const IMPURE_GLOBALS = [
  ...["Date", "performance", "setTimeout", "setInterval", "Math.random", "crypto"],
  ...["process", "Deno", "console", "fetch", "globalThis", "require"],
];
/** Pure code may import no package but these, so a new one has to be looked at. */
const PURE_PACKAGES =
  /^(?:@actions\/expressions|@exodus\/bytes|@secretlint\/.*|ajv|canonicalize|diff|fastest-levenshtein|jsonc-parser|mdast.*|minimatch|smol-toml|typebox|yaml)(?:\/|$)/;

/** What is wrong with the imports under `root`/src, a line for each. */
export async function importProblems(root) {
  const modules = await readModules(root);
  const problems = [...modules].flatMap(([file, module]) =>
    [
      ![...ORDER, "sandbox"].includes(layerOf(file)) &&
      "has no place in the order; give it one in scripts/check/imports.mjs",
      ...module.imports.map((target) => objectionTo(file, target)),
      ...isPure(file) ? impurities(module.code) : [],
      ...FRONT_ENDS.includes(layerOf(file)) ? internalsCalled(file, module.code) : commandLineWords(file, module.code),
    ].filter(Boolean).map((problem) => `${file} ${problem}`)
  );
  return [...problems, ...cyclesIn(modules).map((cycle) => `These import each other: ${cycle.join(" -> ")}`)];
}

function objectionTo(file, target) {
  if (target.endsWith(".json")) return undefined;
  if (!target.startsWith("src/")) {
    if (/^(?:tests|scripts)\//.test(target)) return `imports ${target}, which is not part of the product`;
    if (/^(?:node:)?child_process$/.test(target) && !isPure(file) && file !== PROGRAMS) {
      return `must start programs with ${PROGRAMS}`;
    }
    const isAllowed = !isPure(file) || target in PURE_BUILTINS || PURE_PACKAGES.test(target);
    return isAllowed ? undefined : `is pure, and may not import ${target}`;
  }
  const [from, to] = [layerOf(file), layerOf(target)];
  if (from === "sandbox" && to !== "sandbox" && target !== PROGRAMS) {
    return `imports ${target}, but the sandbox shares nothing with the product`;
  }
  if (to === "sandbox") {
    return /^src\/(?:sandbox|cli\/demo)\b/.test(file) ? undefined : `imports ${target}, which only the demo may`;
  }
  if (ORDER.includes(to) && ORDER.indexOf(to) < ORDER.indexOf(from)) return `imports ${target}, which is above it`;
  if (FRONT_ENDS.includes(from) && BEHIND_APP.includes(to)) return `imports ${target}, and must go through app/`;
  if (isPure(file) && !isPure(target)) return `is pure, and may not import ${target}`;
  const adapter = adapterOf(target);
  const mayUseAdapter = from === "forge" && (adapterOf(file) ?? adapter) === adapter;
  return adapter && !mayUseAdapter ? `imports ${target}, which belongs to the ${adapter} adapter` : undefined;
}

/** Types may come from anywhere in app/. Their imports name nothing once compiled, so they do not match here. */
function internalsCalled(file, code) {
  return [...code.matchAll(/(?:\bfrom |\bimport\(\s*)"(\.[^"]+)"/g)]
    .map(([, path]) => posix.join(posix.dirname(file), path))
    .filter((target) => target.startsWith("src/app/") && !APP_ENTRY.test(target))
    .map((target) => `calls ${target}, which is not a use case`);
}

function commandLineWords(file, code) {
  if (layerOf(file) === "sandbox") return [];
  const ours = code
    .replace(/^\s*(?:\/\/|\/?\*).*/gm, "") // the comments that compiling keeps
    .replace(/(?:\b|\\b)(?:git|gh|glab) [^`"\n]*/g, "") // other programs' command lines
    .replace(/" ?--[\w=-]+"/g, "") // single arguments, which are passed to such programs
    .replace(/\btitle: "threadplan [\w ]+"/g, ""); // the titles of the schemas
  const names = ours.match(
    new RegExp(`\\bthreadplan (?:${COMMANDS})\\b|(?<=[\\s"'\`(])--[a-z][a-z-]*(?![\\w=-])`, "g"),
  );
  return [...new Set(names)].filter((name) => name !== STORED_TEXTS[file])
    .map((name) => `names ${name}; refer to it with src/lib/phrase.ts`);
}

function impurities(code) {
  const globals = [...code.matchAll(/\bIMPURE\.([\w.]+)/g)].map(([, name]) => name);
  const builtins = [...code.matchAll(/^import ([^;]*) from "(node:[^"]+)"|\bimport\("(node:[^"]+)"/gm)]
    .filter(([, names, module, lazy = module]) => lazy in PURE_BUILTINS && names !== `{ ${PURE_BUILTINS[lazy]} }`)
    .map(([, , module, lazy = module]) => `more of ${lazy} than ${PURE_BUILTINS[lazy]}`);
  const computed = /\bimport\((?!\s*")/.test(code) ? ["an import that cannot be followed"] : [];
  return [...new Set([...globals, ...builtins, ...computed])].map((name) => `is pure, and may not use ${name}`);
}

function cyclesIn(modules) {
  const [cycles, finished] = [[], new Set()];
  function visit(file, trail) {
    if (trail.includes(file)) return void cycles.push([...trail.slice(trail.indexOf(file)), file]);
    if (finished.has(file)) return;
    for (const target of modules.get(file)?.imports ?? []) {
      // GitHub's GraphQL types refer to each other, and so do the sandbox's views of them.
      if (![file, target].every((one) => /^src\/sandbox\/.*-views\.ts$/.test(one))) visit(target, [...trail, file]);
    }
    finished.add(file);
  }
  for (const file of modules.keys()) visit(file, []);
  return cycles;
}

/** Each file's imports, dynamic ones too, and its code without comments and with the impure globals marked. */
async function readModules(root) {
  const files = readdirSync(join(root, "src"), { recursive: true }).filter((name) => name.endsWith(".ts"))
    .map((name) => `src/${name.replaceAll("\\", "/")}`).sort();
  const { metafile, outputFiles } = await build({
    ...{ absWorkingDir: root, entryPoints: files, outdir: "out", outbase: ".", write: false, logLevel: "silent" },
    ...{ bundle: true, external: ["*"], format: "esm", platform: "node", metafile: true, treeShaking: false },
    define: Object.fromEntries(IMPURE_GLOBALS.map((name) => [name, `IMPURE.${name}`])),
    tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true } },
    plugins: [keepTypeImports],
  });
  const codes = new Map(outputFiles.map(({ path, text }) => [path, text]));
  return new Map(files.map((file) => {
    const targets = metafile.inputs[file].imports.map(({ path }) =>
      path.startsWith(".") ? posix.join(posix.dirname(file), path) : path
    );
    const code = codes.get(join(root, "out", file.replace(/\.ts$/, ".js")));
    return [file, { imports: [...new Set(targets)], code }];
  }));
}

/** A type ties two files as a value does. The sandbox's model is a web of objects, so there a type may point back. */
const keepTypeImports = {
  name: "keep-type-imports",
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const source = readFileSync(path, "utf8");
      const isModelled = (target) => /[\\/]src[\\/]sandbox[\\/]/.test(path) && /[\\/]sandbox[\\/]/.test(target);
      const targets = [...source.matchAll(/^(?:import|export) type [^;=]* from "([^"]+)"/gm)].map(([, one]) => one);
      const kept = targets.filter((target) => !isModelled(join(path, "..", target)));
      return { contents: [source, ...kept.map((target) => `import "${target}";`)].join("\n"), loader: "ts" };
    });
  },
};

function layerOf(file) {
  return /^src\/((?:core\/)?[^/.]+)/.exec(file)[1];
}

function isPure(file) {
  return /^src\/(?:core|lib)\//.test(file) && !EFFECTFUL.includes(file);
}

function adapterOf(file) {
  return ADAPTERS.find((name) => file.startsWith(`src/forge/${name}/`));
}
