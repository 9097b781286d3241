// Loading and compiling modules would be most of a short command's time. So these commands are also built as scripts,
// whose bytecode the build keeps; Node 20 cannot keep that of a module. This file is copied beside them.
const { Buffer } = require("node:buffer");
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const process = require("node:process");
const { Script } = require("node:vm");

/** The commands that each script holds, beside the parser of arguments. A small script loads faster. */
const SCRIPTS = { help: [], offline: ["show", "check", "decide"] };
const SEAL_BYTES = 8;

function scriptFor(argv) {
  if (argv.length <= 2 && argv.at(-1) === "--help") return "help";
  return SCRIPTS.offline.includes(argv[0]) ? "offline" : undefined;
}

/** V8's own check of a cache does not tell all releases of Node apart. */
function cacheFile(name) {
  return join(__dirname, `${name}.${process.version}-${process.platform}-${process.arch}.cache`);
}

function scriptFile(name) {
  return join(__dirname, `${name}.script.js`);
}

/** V8 runs damaged bytecode, and knows a script only by its length. Node 21 and early 22 have no checksum. */
function seal(source, bytecode) {
  const { crc32 = () => 0 } = require("node:zlib");
  return crc32(bytecode, crc32(source)).toString(16).padStart(SEAL_BYTES, "0");
}

/** V8 compiles the script afresh if it refuses the bytecode. */
function load(name, source = readFileSync(scriptFile(name)), cachedData = undefined) {
  const script = new Script(source.toString(), { filename: scriptFile(name), cachedData });
  const module = {};
  script.runInThisContext()(module, require);
  return { script, cli: module.exports };
}

function keep(name, script) {
  const bytecode = script.createCachedData();
  const sealed = seal(readFileSync(scriptFile(name)), bytecode);
  writeFileSync(cacheFile(name), Buffer.concat([Buffer.from(sealed), bytecode]));
}

/** Undefined unless a script holds this command, this very Node made the build, and both files are as it left them. */
function cachedCli(argv) {
  const name = scriptFor(argv);
  if (!name || !existsSync(cacheFile(name))) return undefined;
  const [source, kept] = [readFileSync(scriptFile(name)), readFileSync(cacheFile(name))];
  const bytecode = kept.subarray(SEAL_BYTES);
  return kept.toString("ascii", 0, SEAL_BYTES) === seal(source, bytecode)
    ? load(name, source, bytecode).cli
    : undefined;
}

module.exports = { SCRIPTS, cachedCli, keep, load, scriptFor };
