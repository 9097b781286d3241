// The licences of the packages whose code is in the bundle. Most of them require that their notice travels with it.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/((?:@[^/]+\/)?[^/]+)/;
const LICENCE_FILE = /^(licen[cs]e|copying)([.-]|$)/i;
const NOTICE_FILE = /^(notice|third.?party)/i;

/** `metafile` is esbuild's record of the bundle, with paths from `root`. Throws if a package's licence is unknown. */
export function notices(metafile, root) {
  const files = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([path, { bytesInOutput }]) => bytesInOutput > 0 && PACKAGE_FOLDER.test(path)).map(([path]) => path);
  const direct = new Set(files.map((path) => resolve(root, PACKAGE_FOLDER.exec(path)[0])));
  const embedded = new Set(files.flatMap((path) => embeddedIn(resolve(root, path))).filter((one) => !direct.has(one)));
  const sections = new Set([
    ...[...direct].map((folder) => section(folder, false)),
    ...[...embedded].map((folder) => section(folder, true)),
  ].sort());
  const heading = `threadplan includes parts of these ${sections.size} packages. Each stays under its own licence.\n` +
    "None of these licences is that of threadplan itself.\n";
  return [heading, ...sections].join(`\n${"=".repeat(80)}\n`);
}

/** A package may ship a bundle of its own. Its source map then names the packages inside, whose folders are returned. */
function embeddedIn(file) {
  if (!existsSync(`${file}.map`)) return [];
  const { sources } = JSON.parse(readFileSync(`${file}.map`, "utf8"));
  return sources.flatMap((path) => PACKAGE_FOLDER.exec(path)?.[1] ?? []).map((name) => {
    const folder = createRequire(file).resolve.paths(name).map((modules) => join(modules, name)).find(existsSync);
    if (!folder) throw new Error(`${file} holds code of ${name}. Add that package, so that its licence can be read.`);
    return folder;
  });
}

/** The installed version of an embedded package need not be the one in the bundle, so none is stated. */
function section(folder, isEmbedded) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isFile())
    .map((entry) => entry.name).sort();
  const texts = (pattern) =>
    files.filter((file) => pattern.test(file)).map((file) => readFileSync(join(folder, file), "utf8").trim())
      .filter(Boolean);
  const licences = texts(LICENCE_FILE);
  const lacking = typeof license !== "string" || !license ? "id" : licences.length === 0 && "text";
  if (lacking) {
    throw new Error(`${name} ${version} is in the bundle, but has no licence ${lacking}. Use a package that has one.`);
  }
  const title = `${name}${isEmbedded ? ", as part of another package" : ` ${version}`} (${license})`;
  return `${[title, ...licences, ...texts(NOTICE_FILE)].join("\n\n")}\n`.replaceAll("\r\n", "\n");
}
