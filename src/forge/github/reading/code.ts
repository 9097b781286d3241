import { Buffer } from "node:buffer";
import type { FileAt } from "../../../core/model/review.ts";
import { badReference, fileFromBytes, isFolderReference, UNREADABLE } from "../../../git/files.ts";
import type { CodeReader, FileRef } from "../../../git/ports.ts";
import { LIMITS } from "../../../lib/limits.ts";
import { type GithubClient, incomplete, type Operation } from "../client.ts";
import { apiHistory } from "./history.ts";
import { QueryVariables } from "../queries.ts";

interface WireObject {
  __typename: string;
  byteSize: number;
  isBinary: boolean | null;
  isTruncated: boolean;
  text: string | null;
}

interface WireTree {
  entries?: { name: string; type: string }[] | null;
}

const OBJECTS_PER_REQUEST = 50;
const BOM_BYTES = 3;
const BLOB = "... on Blob { byteSize isBinary isTruncated text }";
const TREE = "... on Tree { entries { name type } }";

export function apiCode(client: GithubClient, repository: string): CodeReader {
  return {
    async readFiles(files: readonly FileRef[]): Promise<FileAt[]> {
      const objects = await readObjects<WireObject>(
        client,
        repository,
        files.filter((file) => !badReference(file)),
        BLOB,
      );
      const answers = files.map((file) => badReference(file) ?? toFile(objects.shift()));
      for (const [index, file] of files.entries()) {
        if (file.mayBeUtf16 && answers[index] === UNREADABLE.notText) {
          answers[index] = await readRaw(client, repository, file);
        }
      }
      return answers;
    },
    async listFolders(folders: readonly FileRef[]): Promise<(string[] | undefined)[]> {
      const trees = await readObjects<WireTree>(client, repository, folders.filter(isFolderReference), TREE);
      return folders.map((folder) => isFolderReference(folder) ? toNames(trees.shift()) : undefined);
    },
    ...apiHistory(client, repository),
  };
}

/** GraphQL gives no bytes. This gives them for a file of up to 1 MB. */
async function readRaw(client: GithubClient, repository: string, file: FileRef): Promise<FileAt> {
  const path = file.path.split("/").map(encodeURIComponent).join("/");
  const result = await client.get(`/repos/${repository}/contents/${path}?ref=${file.sha}`);
  if (!result.ok) throw client.explain(`the code of ${repository}`, result.failure);
  const { encoding, content } = (result.value.json ?? {}) as { encoding?: string; content?: string };
  return encoding === "base64" && content ? fileFromBytes(Buffer.from(content, "base64"), file) : UNREADABLE.notText;
}

/** Each object is null where the path is missing, and undefined where the commit is. */
async function readObjects<T>(
  client: GithubClient,
  repository: string,
  files: readonly FileRef[],
  selection: string,
): Promise<(T | null | undefined)[]> {
  const subject = `the code of ${repository}`;
  const answers: (T | null | undefined)[] = [];
  let size = OBJECTS_PER_REQUEST;
  const batch = (): FileRef[] => files.slice(answers.length, answers.length + size);
  while (answers.length < files.length) {
    if (answers.length > 0) {
      client.progress({ kind: "counting", work: "read-files", done: answers.length, total: files.length });
    }
    const { data } = await client.query<{ repository: Record<string, T & { __typename: string } | null> | null }>(
      subject,
      () => objectsQuery(repository, batch(), selection),
      { lighten: () => void (size = Math.ceil(size / 2)) },
    );
    const commits = commitsOf(batch());
    answers.push(
      ...batch().map(({ sha }, index) => {
        const commit = data.repository?.[`commit${commits.indexOf(sha)}`];
        const object = data.repository?.[`file${index}`];
        if (commit === undefined || object === undefined) throw incomplete(subject, "the answer leaves out a file");
        return commit?.__typename === "Commit" ? object : undefined;
      }),
    );
  }
  return answers;
}

/** A missing commit and a missing file are both null, so each commit is asked for as well. */
function objectsQuery(repository: string, files: readonly FileRef[], selection: string): Operation {
  const variables = new QueryVariables();
  const object = (expression: string): string => `object(expression: ${variables.add("String!", expression)})`;
  const fields = [
    ...commitsOf(files).map((sha, index) => `commit${index}: ${object(sha)} { __typename }`),
    ...files.map(({ sha, path }, index) => `file${index}: ${object(`${sha}:${path}`)} { __typename ${selection} }`),
  ];
  return variables.operation("query Files", `${variables.repository(repository)} { ${fields.join(" ")} }`);
}

function commitsOf(files: readonly FileRef[]): string[] {
  return [...new Set(files.map(({ sha }) => sha))];
}

function toFile(object: WireObject | null | undefined): FileAt {
  if (object === undefined) return UNREADABLE.noCommit;
  if (!object) return { kind: "missing" };
  if (object.__typename !== "Blob") return UNREADABLE.notAFile;
  if (object.byteSize > LIMITS.codeBytes) return UNREADABLE.tooLarge;
  if (object.isBinary) return UNREADABLE.notText;
  if (object.isTruncated) return UNREADABLE.truncated;
  if (object.text === null) return UNREADABLE.notText;
  // GitHub converts other encodings, which shows in the size. It may also have dropped a byte order mark.
  const bytes = Buffer.from(object.text);
  return [0, BOM_BYTES].includes(object.byteSize - bytes.length) ? fileFromBytes(bytes) : UNREADABLE.notText;
}

function toNames(tree: WireTree | null | undefined): string[] | undefined {
  if (tree === undefined || tree?.entries === null) return undefined;
  return (tree?.entries ?? []).filter(({ type }) => type === "blob").map(({ name }) => name).sort();
}
