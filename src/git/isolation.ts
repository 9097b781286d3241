// Runs code that nobody vouches for in bubblewrap. It sees the system's programs, a copy of the commit, and no more.
import { realpath } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import process from "node:process";
import { withSafeSearch } from "../lib/programs.ts";
import { type Command, installedPackages, runCommand } from "./commands.ts";
import { askGit } from "./git.ts";
import type { ProcessContext } from "./program.ts";

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];
// The rest of /etc can hold credentials, such as those in gitconfig and npmrc.
const SETTINGS = ["alternatives", "ld.so.cache", "passwd", "group", "localtime"].map((name) => `/etc/${name}`);
/** Where version managers install. `~/.cargo/bin` and the like do not match, since credentials lie beside them. */
const TOOLCHAIN = /^(?:\/opt|.*\/(?:versions|node-versions|installs|toolchains))\/.+\/bin$/;
const PROBE_MS = 30_000;

// Node and npm look for packages in the folders above too. Nothing is mounted inside the copy, whose links could
// redirect a mount.
const [COPY, PACKAGES] = ["/build/checkout", "/build/node_modules"];

const SYSTEM_NAMES: Readonly<Record<string, string>> = { darwin: "macOS", win32: "Windows" };

export type Isolation = { confine(command: string, copy: string): Command } | NoIsolation;

interface NoIsolation {
  /** Why there is none. Callers put this and `remedy` into their own sentences. */
  unavailable: string;
  remedy: string;
  details: string[];
}

/** `clone.cwd` is the top of the work tree. */
export async function openIsolation(clone: ProcessContext, platform: string = process.platform): Promise<Isolation> {
  if (platform !== "linux") {
    const where = platform === "win32" ? "in WSL 2" : "in a Linux virtual machine";
    return {
      unavailable: `its checks need bubblewrap, which does not exist for ${SYSTEM_NAMES[platform] ?? platform}`,
      remedy:
        `run the command ${where} with bubblewrap installed, leave the checks to CI and fix or cite the code by hand`,
      details: [],
    };
  }
  const { PATH, HOME, XDG_CONFIG_HOME } = withSafeSearch(clone.env);
  const gitDir = await askGit(["rev-parse", "--path-format=absolute", "--git-common-dir"], clone);
  const folders = PATH?.split(delimiter) ?? [];
  const toolchains = (await existing(folders)).filter((path) => TOOLCHAIN.test(path) && !isIn(path, clone.cwd));
  const shown = [
    ...SYSTEM,
    ...toolchains.flatMap((bin) => ["bin", "lib", "libexec", "include"].map((name) => join(dirname(bin), name))),
  ];
  const isShown = (path: string): boolean => shown.some((folder) => isIn(path, folder));
  // A home or a clone can lie in a system folder, as /usr/src/app does.
  const hidden = (await existing([HOME, XDG_CONFIG_HOME, clone.cwd, gitDir, "/usr/local/etc", "/usr/etc"]))
    .filter(isShown);
  const packages = await installedPackages(clone.cwd);
  const path = [...toolchains, ...folders.filter(isShown), "/usr/bin", "/bin", `${PACKAGES}/.bin`].join(":");
  const options = [
    ...["--unshare-all", "--new-session", "--die-with-parent", "--cap-drop", "ALL"],
    ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--dir", "/tmp/home"],
    ...[...shown, ...SETTINGS].flatMap((folder) => ["--ro-bind-try", folder, folder]),
    ...hidden.flatMap((folder) => ["--tmpfs", folder]),
    ...packages ? ["--ro-bind", packages, PACKAGES] : [],
    ...Object.entries({ PATH: path, HOME: "/tmp/home", LANG: "C.UTF-8" }).flatMap((pair) => ["--setenv", ...pair]),
  ];
  // Bubblewrap stays as process 1, whose environment can be read from inside. So it gets none to clear.
  const bwrap = (...rest: string[]): Command => ({ argv: ["bwrap", ...options, ...rest], cwd: "/", env: { PATH } });

  const { failure, tail } = await runCommand(bwrap("/bin/sh", "-c", ":"), { timeoutMs: PROBE_MS });
  if (failure) {
    return {
      unavailable: "bubblewrap cannot start",
      remedy: "install bubblewrap",
      details: [tail.at(-1) ?? `bwrap ${failure}`],
    };
  }
  return { confine: (command, copy) => bwrap("--bind", copy, COPY, "--chdir", COPY, "/bin/sh", "-c", command) };
}

async function existing(paths: readonly (string | undefined)[]): Promise<string[]> {
  const real = await Promise.all(paths.map((path) => path && realpath(path).catch(() => undefined)));
  return real.filter((path): path is string => !!path);
}

function isIn(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}
