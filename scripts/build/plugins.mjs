// Moves work from each start of the command line to the build. The source runs without any of this, only slower.
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { Ajv2020 } from "ajv/dist/2020.js";
import standaloneCode from "ajv/dist/standalone/index.js";

const require = createRequire(import.meta.url);
const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const VALIDATORS = join(ROOT, "src/lib/documents/validators.ts");
/** How the generated code describes a fault. That is half of its size, and only its yes or no is used. */
const FAULT = /\{instancePath[^{}]*,keyword:"\w+",params:\{[^{}]*\}\}/g;

/** Each schema brings its validator, and the compiler starts only to explain a file that fails. */
const precompiledSchemas = {
  name: "precompiled-schemas",
  setup(build) {
    build.onLoad({ filter: /[\\/]schemas[\\/]\w+\.schema\.json$/ }, async ({ path }) => {
      const schema = JSON.parse(await readFile(path, "utf8"));
      const ajv = new Ajv2020({ strict: false, messages: false, code: { source: true, esm: true } });
      const code = standaloneCode(ajv, ajv.compile(schema)).replace(/export default \w+;/, "").replace(FAULT, "{}");
      const contents = `import { usePrecompiled } from ${JSON.stringify(VALIDATORS)};
        const json = JSON.parse(${JSON.stringify(JSON.stringify(schema))});
        ${code}
        usePrecompiled(json, validate);
        export default json;`;
      return { contents, resolveDir: ROOT, loader: "js" };
    });
    build.onResolve(
      { filter: /^ajv\/dist\/2020\.js$/ },
      ({ importer, path }) => importer === VALIDATORS ? { path, namespace: "late" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "late" }, ({ path }) => ({
      contents: `export function Ajv2020(options) { return new (require("${path}").Ajv2020)(options); }`,
      resolveDir: ROOT,
    }));
  },
};

/** The library's other build: it can be pruned, and does not look at the environment for each token. */
const yamlAsModules = {
  name: "yaml-as-modules",
  setup(build) {
    const folder = join(ROOT, "node_modules/yaml");
    const { exports } = require("yaml/package.json");
    build.onResolve({ filter: /^yaml(\/util)?$/ }, ({ path }) => ({
      path: join(folder, exports[path.replace("yaml", ".")].default),
    }));
  },
};

/** The demo needs one file of a package of 9 MB. Compressed, that file is small enough to go into the bundle. */
const packedGithubSchema = {
  name: "packed-github-schema",
  setup(build) {
    const file = join(ROOT, "node_modules/@octokit/graphql-schema/schema.graphql");
    build.onLoad({ filter: /[\\/]graphql[\\/]schema-text\.ts$/ }, () => ({
      contents: `import { Buffer } from "node:buffer";
        import { gunzipSync } from "node:zlib";
        import packed from ${JSON.stringify(file)};
        export const schemaText = () => gunzipSync(Buffer.from(packed, "base64")).toString();`,
      resolveDir: ROOT,
    }));
    build.onLoad({ filter: /[\\/]schema\.graphql$/ }, async ({ path }) => ({
      contents: gzipSync(await readFile(path)),
      loader: "base64",
    }));
  },
};

export const PLUGINS = [precompiledSchemas, yamlAsModules, packedGithubSchema];
