// Loading and compiling modules would be most of a short command's time. So these commands are also built as scripts,
// whose bytecode the build keeps; Node 20 cannot keep that of a module. This file is copied beside them.
const { existsSync, readFileSync } = require("node:fs");
const { join } = require("node:path");
const process = require("node:process");
const { Script } = require("node:vm");

/** The commands that each script holds, beside the parser of arguments. A small script loads faster. */
const SCRIPTS = { help: [], offline: ["show", "check", "decide"] };

function scriptFor(argv) {
  if (argv.length <= 2 && argv.at(-1) === "--help") return "help";
  return SCRIPTS.offline.includes(argv[0]) ? "offline" : undefined;
}

/** V8's own check of a cache does not tell all releases of Node apart. */
function cacheFile(name) {
  return join(__dirname, `${name}.${process.version}-${process.platform}-${process.arch}.cache`);
}

/** V8 compiles the script afresh if it refuses the cache. */
function load(name, cachedData) {
  const filename = join(__dirname, `${name}.script.js`);
  const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });
  const module = {};
  script.runInThisContext()(module, require);
  return { script, cli: module.exports };
}

/** Undefined unless a script holds this command, and this very Node made the build. */
function cachedCli(argv) {
  const name = scriptFor(argv);
  return name && existsSync(cacheFile(name)) ? load(name, readFileSync(cacheFile(name))).cli : undefined;
}

module.exports = { SCRIPTS, cachedCli, cacheFile, load, scriptFor };
