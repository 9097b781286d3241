// Makes a release that needs no build step, from the commit that is checked out: a tarball in the current folder, and a
// tag whose commit holds the same files. It changes no branch, and pushes nothing.
// Usage: npm run release [-- TAG]
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const { npm_execpath: npmCli, INIT_CWD: destination } = process.env;

const run = (program, args, options) =>
  execFileSync(program, args, { cwd: ROOT, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], ...options }).trim();
const git = (...args) => run("git", args);

const work = mkdtempSync(join(tmpdir(), "threadplan-release-"));
try {
  release();
} catch (error) {
  console.error(`Error: ${error.message}\nState: no tag was made`);
  process.exitCode = 1;
} finally {
  rmSync(work, { recursive: true, force: true });
}

function release() {
  if (!npmCli) throw new Error("Start this with `npm run release`");
  if (git("status", "--porcelain", "--untracked-files=no")) {
    throw new Error("A release is made of a commit. Commit or stash your changes first");
  }
  const { scripts: _scripts, devDependencies: _tools, allowScripts: _allowed, ...manifest } = JSON.parse(
    readFileSync(join(ROOT, "package.json"), "utf8"),
  );
  const tag = process.argv[2] ?? `v${manifest.version}-built`;
  if (tag.startsWith("-")) throw new Error(`${tag} is not a tag's name. Usage: npm run release [-- TAG]`);
  git("check-ref-format", `refs/tags/${tag}`);
  if (git("for-each-ref", `refs/tags/${tag}`)) {
    throw new Error(`The tag ${tag} exists. Raise the version, or name another: npm run release -- TAG`);
  }

  // An index of its own leaves the checkout's as it is. Line ends are kept as they were committed and built.
  const folder = join(work, "package");
  const gitDir = git("rev-parse", "--absolute-git-dir");
  const env = { ...process.env, GIT_DIR: gitDir, GIT_WORK_TREE: folder, GIT_INDEX_FILE: join(work, "index") };
  const gitAside = (...args) => run("git", ["-c", "core.autocrlf=false", ...args], { cwd: folder, env });
  mkdirSync(folder);
  gitAside("read-tree", "--reset", "-u", "HEAD");
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"), "junction");
  run(process.execPath, ["scripts/build/build.mjs"], { cwd: folder });

  // With no script in its manifest, no package manager tries to build it, or asks for leave to.
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  const packing = [npmCli, "pack", "--json", "--pack-destination", destination];
  const [{ filename, files }] = Object.values(JSON.parse(run(process.execPath, packing, { cwd: folder })));

  writeFileSync(join(work, "paths"), files.map(({ path }) => path).join("\n"));
  gitAside("read-tree", "--empty");
  gitAside("add", "--force", `--pathspec-from-file=${join(work, "paths")}`);
  const message = `Release ${manifest.version}, built from ${git("rev-parse", "HEAD")}`;
  git("update-ref", `refs/tags/${tag}`, git("commit-tree", "-m", message, gitAside("write-tree")), "");
  console.log(`Wrote ${filename} and the tag ${tag}. Nothing was pushed.
Next: git push origin ${tag}, and install with: npm install -g --allow-git=all git+URL#${tag}`);
}
