import type { FileAt } from "../../../core/model/review.ts";
import { badReference, fileFromBytes, isFolderReference, UNREADABLE } from "../../../git/files.ts";
import type { CodeReader, FileRef } from "../../../git/ports.ts";
import { LIMITS } from "../../../lib/limits.ts";
import type { MergeRequestConnection } from "../connection.ts";
import { apiHistory, inEitherProject } from "./history.ts";
import { walkPages } from "../pages.ts";

interface WireEntry {
  name: string;
  type: string;
}

const FILES_PER_REPORT = 50;

/** Each file costs a request. */
export function apiCode(connection: MergeRequestConnection): CodeReader {
  const { client } = connection;
  const subject = `the code of ${connection.subject}`;

  /** Undefined if the commit is absent. GitLab says the same of an absent folder, so the parent has to tell. */
  function entriesOf({ sha, path }: FileRef): Promise<WireEntry[] | undefined> {
    return connection.once(treeKey({ sha, path }), async () => {
      const entry = path === "" ? undefined : await entryOf({ sha, path });
      if (path !== "" && entry?.type !== "tree") return entry === undefined ? undefined : [];
      return await inEitherProject(connection, async (repository) => {
        const query = new URLSearchParams({ ref: sha, ...path && { path } });
        const result = await walkPages<WireEntry>(client.get, `${repository}/tree?${query}`);
        if (result.ok) return result.value.length > 0 ? result.value : undefined;
        if (result.failure.kind === "not-found") return undefined;
        throw client.explain(subject, result.failure);
      });
    });
  }

  /** Null where the path is missing, and undefined where the commit is. */
  async function entryOf(file: FileRef): Promise<WireEntry | null | undefined> {
    const entries = await entriesOf(parentOf(file));
    return entries && (entries.find(({ name }) => name === file.path.split("/").at(-1)) ?? null);
  }

  async function whyNoFile(file: FileRef): Promise<FileAt | undefined> {
    const entry = await entryOf(file);
    if (entry === undefined) return UNREADABLE.noCommit;
    if (entry === null) return { kind: "missing" };
    return entry.type === "blob" ? undefined : UNREADABLE.notAFile;
  }

  async function readFile(file: FileRef): Promise<FileAt> {
    // Most hidden files that are asked for are absent, and one listing answers for them all.
    const isListed = connection.knows(treeKey(parentOf(file)));
    const absent = (isListed || file.path.startsWith(".")) && await whyNoFile(file);
    if (absent) return absent;
    const bytes = await inEitherProject(connection, async (repository) => {
      const result = await client.getBytes(`${repository}/files/${encodeURIComponent(file.path)}/raw?ref=${file.sha}`);
      if (result.ok) return result.value.body;
      if (result.failure.kind === "not-found") return undefined;
      throw client.explain(subject, result.failure);
    });
    if (bytes) return bytes.length > LIMITS.codeBytes ? UNREADABLE.tooLarge : fileFromBytes(bytes, file);
    // A 404 has many causes, and a missing file counts as evidence, so only a listing can say that it is missing.
    return await whyNoFile(file) ?? { kind: "unreadable", reason: "the API lists it, but does not send it" };
  }

  return {
    async readFiles(files: readonly FileRef[]): Promise<FileAt[]> {
      const answers: FileAt[] = [];
      for (const file of files) {
        if (answers.push(badReference(file) ?? await readFile(file)) % FILES_PER_REPORT > 0) continue;
        client.progress({ kind: "counting", work: "read-files", done: answers.length, total: files.length });
      }
      return answers;
    },
    async listFolders(folders: readonly FileRef[]): Promise<(string[] | undefined)[]> {
      const answers: (string[] | undefined)[] = [];
      for (const folder of folders) {
        const entries = isFolderReference(folder) ? await entriesOf(folder) : undefined;
        answers.push(entries?.filter(({ type }) => type === "blob").map(({ name }) => name).sort());
      }
      return answers;
    },
    ...apiHistory(connection),
  };
}

function parentOf({ sha, path }: FileRef): FileRef {
  return { sha, path: path.split("/").slice(0, -1).join("/") };
}

function treeKey({ sha, path }: FileRef): string {
  return `tree ${sha} ${path}`;
}
