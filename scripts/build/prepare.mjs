// What npm runs after `npm ci`, before it packs, and when it installs from a git URL. It uses only Node's own modules.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";

// npm prepares a git URL in two steps: an inner `npm install` in a clone in its cache, and then this script once more.
// In npm 10 and 11 the inner one inherits --global. So it installs no build tools, and links the clone into place.
const { npm_execpath: npm, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
const isTemporaryClone = /[\\/]_cacache[\\/]tmp[\\/]git-clone[^\\/]*$/.test(process.cwd());
const isInnerInstall = isTemporaryClone && process.env.npm_command === "install" &&
  process.env.INIT_CWD === process.cwd();

if (!isInnerInstall) {
  if (isTemporaryClone) {
    if (!existsSync("node_modules/esbuild")) installTools();
    replaceLink();
  }
  await import("./build.mjs");
}

function installTools() {
  const local = ["--global=false", "--location=project", "--prefix=.", "--include=dev", "--include=optional"];
  execFileSync(process.execPath, [npm, "ci", ...local, "--ignore-scripts", "--no-audit"], { stdio: "inherit" });
}

/** npm would unpack the package through that link, delete the clone, and report success with no command left. */
function replaceLink() {
  const installed = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", name);
  if (!existsSync(installed) || realpathSync(installed) !== realpathSync(".")) return;
  unlinkSync(installed);
  mkdirSync(installed);
}
