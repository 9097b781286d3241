import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { memo } from "./memo.ts";
import { tryGit } from "./run.ts";

/** Contents by path; null deletes the path. */
export type Files = Record<string, string | Uint8Array | null>;

export interface GitObject {
  oid: string;
  type: string;
  data: Buffer;
}

export interface TreeEntry {
  mode: string;
  name: string;
  oid: string;
}

export interface Commit {
  oid: string;
  tree: string;
  parents: string[];
  message: string;
  /** Milliseconds since the epoch. */
  committedAt: number;
}

const TREE_MODE = "40000";
const FIXED_TIME = Date.UTC(2026, 0, 1);

/** A git object database. It stays in memory until git needs it, because tests make thousands and a disk is slow. */
export class Objects {
  readonly #known = new Map<string, GitObject>();
  readonly #commits = memo<Commit>();
  readonly #trees = new WeakMap<GitObject, TreeEntry[]>();
  readonly #wholeHistories = new Set<string>();
  readonly #makeRepository: () => string;
  #gitDir: string | undefined;

  constructor(makeRepository: () => string) {
    this.#makeRepository = makeRepository;
  }

  /** A repository on disk that holds every object, from now on. */
  get gitDir(): string {
    if (this.#gitDir) return this.#gitDir;
    this.#gitDir = this.#makeRepository();
    for (const object of this.#known.values()) store(this.#gitDir, object);
    return this.#gitDir;
  }

  /** Whether these commits and all their ancestors were made here, so that walking them needs no git. */
  holdsHistoryOf(...commits: string[]): boolean {
    return commits.every((oid) => this.#wholeHistories.has(oid));
  }

  /** Takes a full or abbreviated object id. */
  read(name: string): GitObject | undefined {
    const known = this.#known.get(name);
    if (known || !/^[0-9a-f]{4,40}$/.test(name)) return known;
    if (!this.#gitDir) {
      const matches = [...this.#known.values()].filter(({ oid }) => oid.startsWith(name));
      return matches.length === 1 ? matches[0] : undefined;
    }
    const output = tryGit(this.#gitDir, ["cat-file", "--batch"], `${name}\n`) ?? Buffer.alloc(0);
    const headerEnd = output.indexOf("\n");
    const [oid, type, size] = output.toString("utf8", 0, headerEnd).split(" ");
    if (!oid || !type || !size) return undefined;
    const object = { oid, type, data: output.subarray(headerEnd + 1, -1) };
    this.#known.set(oid, object);
    return object;
  }

  commit(oid: string): Readonly<Commit> {
    return this.#commits(oid, () => this.#parseCommit(oid));
  }

  #parseCommit(oid: string): Commit {
    const object = this.read(oid);
    if (object?.type !== "commit") throw new Error(`The sandbox has no commit ${oid}`);
    const text = object.data.toString();
    const header = text.slice(0, text.indexOf("\n\n"));
    return {
      oid: object.oid,
      tree: header.slice(5, 45),
      parents: header.match(/(?<=^parent )\w+/gm) ?? [],
      message: text.slice(header.length + 2).trimEnd(),
      committedAt: Number(/^committer .* (\d+) \S+$/m.exec(header)?.[1]) * 1000,
    };
  }

  entries(tree: string): readonly TreeEntry[] {
    const object = this.read(tree);
    if (object?.type !== "tree") return [];
    const entries = this.#trees.get(object) ?? parseTree(object.data);
    this.#trees.set(object, entries);
    return entries;
  }

  /** The blob or tree at a path; the empty path is the root. */
  at(commit: string, path: string): GitObject | undefined {
    let oid: string | undefined = this.commit(commit).tree;
    for (const name of path.split("/").filter(Boolean)) {
      oid = oid && this.entries(oid).find((entry) => entry.name === name)?.oid;
    }
    return oid ? this.read(oid) : undefined;
  }

  /** Commits `files` on top of the first parent's tree. */
  writeCommit(parents: string[], files: Files, message: string): string {
    const tree = this.writeTree(parents[0] && this.commit(parents[0]).tree, files);
    return this.commitTree({ tree, parents, message, committedAt: FIXED_TIME });
  }

  writeTree(base: string | undefined, files: Files): string {
    return this.#writeTree(this.#edit(base, Object.entries(files)));
  }

  commitTree({ tree, parents, message, committedAt }: Omit<Commit, "oid">): string {
    const header = [`tree ${tree}`, ...parents.map((oid) => `parent ${oid}`)].join("\n");
    const signature = `Sandbox <sandbox@example.invalid> ${Math.floor(committedAt / 1000)} +0000`;
    const text = `${header}\nauthor ${signature}\ncommitter ${signature}\n\n${message}\n`;
    const oid = this.#write("commit", Buffer.from(text));
    if (this.holdsHistoryOf(...parents)) this.#wholeHistories.add(oid);
    return oid;
  }

  #edit(tree: string | undefined, changes: [string, Files[string]][]): TreeEntry[] {
    const entries = new Map((tree ? this.entries(tree) : []).map((entry) => [entry.name, entry]));
    const nested = new Map<string, [string, Files[string]][]>();
    for (const [path, content] of changes) {
      const [name = "", ...rest] = path.split("/");
      if (rest.length > 0) nested.set(name, [...nested.get(name) ?? [], [rest.join("/"), content]]);
      else if (content === null) entries.delete(name);
      else entries.set(name, { mode: "100644", name, oid: this.#write("blob", Buffer.from(content)) });
    }
    for (const [name, inner] of nested) {
      const children = this.#edit(entries.get(name)?.oid, inner);
      if (children.length === 0) entries.delete(name);
      else entries.set(name, { mode: TREE_MODE, name, oid: this.#writeTree(children) });
    }
    return [...entries.values()];
  }

  #writeTree(entries: TreeEntry[]): string {
    // Git sorts bytewise, as if each directory's name ended with a slash.
    const key = ({ mode, name }: TreeEntry): Buffer => Buffer.from(mode === TREE_MODE ? `${name}/` : name);
    const records = entries.toSorted((a, b) => Buffer.compare(key(a), key(b)))
      .flatMap(({ mode, name, oid }) => [Buffer.from(`${mode} ${name}\0`), Buffer.from(oid, "hex")]);
    return this.#write("tree", Buffer.concat(records));
  }

  #write(type: string, data: Buffer): string {
    const oid = createHash("sha1").update(withHeader(type, data)).digest("hex");
    if (this.#gitDir && !this.#known.has(oid)) store(this.#gitDir, { oid, type, data });
    this.#known.set(oid, { oid, type, data });
    return oid;
  }
}

function parseTree(data: Buffer): TreeEntry[] {
  const entries: TreeEntry[] = [];
  for (let start = 0; start < data.length;) {
    const [space, end] = [data.indexOf(" ", start), data.indexOf(0, start)];
    entries.push({
      mode: data.toString("utf8", start, space),
      name: data.toString("utf8", space + 1, end),
      oid: data.toString("hex", end + 1, end + 21),
    });
    start = end + 21;
  }
  return entries;
}

function withHeader(type: string, data: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`${type} ${data.length}\0`), data]);
}

function store(gitDir: string, { oid, type, data }: GitObject): void {
  const folder = join(gitDir, "objects", oid.slice(0, 2));
  if (existsSync(join(folder, oid.slice(2)))) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, oid.slice(2)), deflateSync(withHeader(type, data)));
}

/** Git's own test: a NUL near the start. */
export function isBinary(data: Buffer): boolean {
  return data.subarray(0, 8000).includes(0);
}

export function entryType(mode: string): "tree" | "commit" | "blob" {
  return mode === TREE_MODE ? "tree" : mode === "160000" ? "commit" : "blob";
}
