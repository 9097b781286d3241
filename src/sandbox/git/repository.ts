import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Objects } from "./objects.ts";
import { git } from "./run.ts";

// Without garbage collection refs stay loose files, and commits outlive a force-push as they do on a forge.
const CONFIG = `[core]
bare = true
fsync = none
[receive]
autogc = false
hideRefs = refs/pull
[uploadpack]
allowAnySHA1InWant = true
allowFilter = true
`;

/** An undefined end is a ref that does not exist. */
export interface RefMove {
  ref: string;
  before: string | undefined;
  after: string | undefined;
}

/** A bare repository, in memory until someone asks for its folder. */
export class GitRepository {
  readonly objects: Objects;
  readonly #dir: string;
  readonly #defaultBranch: string;
  #refs = new Map<string, string>();
  #isOnDisk = false;

  /** A fork passes its parent, with which it shares every object in both directions. */
  constructor(dir: string, defaultBranch: string, parent?: GitRepository) {
    this.#dir = dir;
    this.#defaultBranch = defaultBranch;
    this.objects = parent?.objects ?? new Objects(() => this.#writeToDisk());
  }

  /** Where git finds the repository. It is kept up to date from now on. */
  get dir(): string {
    const owner = this.objects.gitDir;
    return this.#isOnDisk ? this.#dir : this.#writeToDisk(join(owner, "objects"));
  }

  get refs(): ReadonlyMap<string, string> {
    return this.#refs;
  }

  /** Makes another repository's objects readable here, and returns the commit at its HEAD, if any. */
  borrow(path: string): string | undefined {
    const source = resolve(path, git(path, ["rev-parse", "--git-common-dir"]).trim());
    writeFileSync(join(this.dir, "objects", "info", "alternates"), `${join(source, "objects")}\n`);
    if (existsSync(join(source, "shallow"))) copyFileSync(join(source, "shallow"), join(this.dir, "shallow"));
    return git(path, ["rev-list", "--ignore-missing", "--max-count=1", "HEAD"]).trim() || undefined;
  }

  /** An undefined `oid` deletes the ref. */
  setRef(name: string, oid: string | undefined): void {
    if (this.#isOnDisk) this.#writeRef(name, oid);
    if (oid === undefined) this.#refs.delete(name);
    else this.#refs.set(name, oid);
  }

  /** Picks up what git itself wrote, and returns each ref that moved. */
  reloadRefs(): RefMove[] {
    const before = this.#refs;
    this.#refs = new Map(this.#readRefs("refs"));
    return [...new Set([...before.keys(), ...this.#refs.keys()])]
      .map((ref) => ({ ref, before: before.get(ref), after: this.#refs.get(ref) }))
      .filter((move) => move.before !== move.after);
  }

  /** The full name of a ref that may be given as a branch or tag name. */
  qualify(name: string): string | undefined {
    return [name, `refs/${name}`, `refs/heads/${name}`, `refs/tags/${name}`].find((ref) => this.#refs.has(ref));
  }

  /** The commit that a ref or a full or abbreviated id names. */
  resolve(name: string): string | undefined {
    const object = this.objects.read(this.#refs.get(this.qualify(name) ?? "") ?? name);
    return object?.type === "commit" ? object.oid : undefined;
  }

  /** Copies from disk, since a synchronous clone over HTTP would wait on this very process. */
  clone(target: string, origin: string, branch: string): void {
    const config = ["-c", "user.name=Sandbox", "-c", "user.email=sandbox@example.invalid"];
    git(this.dir, [
      "clone",
      "--quiet",
      "--no-local",
      "--template=",
      "--branch",
      branch,
      ...config,
      ".",
      resolve(target),
    ]);
    const file = join(target, ".git", "config");
    writeFileSync(file, readFileSync(file, "utf8").replace(/(?<=^\turl = ).*/m, () => origin));
  }

  #writeToDisk(sharedObjects?: string): string {
    mkdirSync(join(this.#dir, "refs"), { recursive: true });
    writeFileSync(join(this.#dir, "HEAD"), `ref: refs/heads/${this.#defaultBranch}\n`);
    writeFileSync(join(this.#dir, "config"), CONFIG);
    if (sharedObjects) symlinkSync(sharedObjects, join(this.#dir, "objects"), "junction");
    else mkdirSync(join(this.#dir, "objects", "info"), { recursive: true });
    for (const [name, oid] of this.#refs) this.#writeRef(name, oid);
    this.#isOnDisk = true;
    return this.#dir;
  }

  #writeRef(name: string, oid: string | undefined): void {
    const file = join(this.#dir, name);
    if (oid === undefined) return rmSync(file, { force: true });
    // Deleted refs can leave an empty folder of this name behind.
    if (!this.#refs.has(name)) rmSync(file, { recursive: true, force: true });
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${oid}\n`);
  }

  #readRefs(folder: string): [string, string][] {
    return readdirSync(join(this.dir, folder), { withFileTypes: true }).flatMap((entry): [string, string][] => {
      const name = `${folder}/${entry.name}`;
      if (entry.isDirectory()) return this.#readRefs(name);
      return name.endsWith(".lock") ? [] : [[name, readFileSync(join(this.dir, name), "utf8").trim()]];
    });
  }
}
