import { Buffer } from "node:buffer";
import { badReference, fileFromBytes, isCommitId, LARGEST_FILE_BYTES, UNREADABLE } from "../../repo/files.ts";
import type { CodeReader, FileRef } from "../../repo/ports.ts";
import type { Ancestry, FileAt } from "../../review/model.ts";
import { type Client, incomplete, type Operation } from "./client.ts";
import { Variables } from "./queries.ts";
import { isRecord } from "./responses.ts";

interface WireObject {
  __typename: string;
  byteSize: number;
  isBinary: boolean | null;
  isTruncated: boolean;
  text: string | null;
}

interface Comparison {
  ancestry: Ancestry;
  paths?: string[];
}

const FILES_PER_REQUEST = 50;
const MOST_COMPARED_FILES = 300;
const BOM_BYTES = 3;

export function apiCode(client: Client, repository: string): CodeReader {
  return {
    async readFiles(files: readonly FileRef[]): Promise<FileAt[]> {
      const answers = await readObjects(client, repository, files.filter((file) => !badReference(file)));
      return files.map((file) => badReference(file) ?? answers.shift() ?? UNREADABLE.noCommit);
    },
    changedPaths: async (from: string, to: string): Promise<string[] | undefined> =>
      (await compare(client, repository, from, to)).paths,
    ancestry: async (commit: string, descendant: string): Promise<Ancestry> =>
      (await compare(client, repository, commit, descendant)).ancestry,
  };
}

async function readObjects(client: Client, repository: string, files: readonly FileRef[]): Promise<FileAt[]> {
  const subject = `the code of ${repository}`;
  const answers: FileAt[] = [];
  let size = FILES_PER_REQUEST;
  const batch = (): FileRef[] => files.slice(answers.length, answers.length + size);
  while (answers.length < files.length) {
    if (answers.length > 0) client.progress(`Read ${answers.length} of ${files.length} files`);
    const { data } = await client.query<{ repository: Record<string, WireObject | null> | null }>(
      subject,
      () => objectsQuery(repository, batch()),
      { lighten: () => void (size = Math.ceil(size / 2)) },
    );
    const commits = commitsOf(batch());
    answers.push(
      ...batch().map(({ sha }, index) => {
        const commit = data.repository?.[`commit${commits.indexOf(sha)}`];
        const object = data.repository?.[`file${index}`];
        if (commit === undefined || object === undefined) throw incomplete(subject, "the answer leaves out a file");
        return commit?.__typename === "Commit" ? toFile(object) : UNREADABLE.noCommit;
      }),
    );
  }
  return answers;
}

/** A missing commit and a missing file are both null, so each commit is asked for as well. */
function objectsQuery(repository: string, files: readonly FileRef[]): Operation {
  const variables = new Variables();
  const object = (expression: string): string => `object(expression: ${variables.add("String!", expression)})`;
  const fields = [
    ...commitsOf(files).map((sha, index) => `commit${index}: ${object(sha)} { __typename }`),
    ...files.map(({ sha, path }, index) =>
      `file${index}: ${object(`${sha}:${path}`)} { __typename ... on Blob { byteSize isBinary isTruncated text } }`
    ),
  ];
  return variables.operation("query Files", `${variables.repository(repository)} { ${fields.join(" ")} }`);
}

function commitsOf(files: readonly FileRef[]): string[] {
  return [...new Set(files.map(({ sha }) => sha))];
}

function toFile(object: WireObject | null): FileAt {
  if (!object) return { kind: "missing" };
  if (object.__typename !== "Blob") return UNREADABLE.notAFile;
  if (object.byteSize > LARGEST_FILE_BYTES) return UNREADABLE.tooLarge;
  if (object.isBinary) return UNREADABLE.notText;
  if (object.isTruncated) return UNREADABLE.truncated;
  if (object.text === null) return UNREADABLE.notText;
  // GitHub converts other encodings, which shows in the size. It may also have dropped a byte order mark.
  const bytes = Buffer.from(object.text);
  return [0, BOM_BYTES].includes(object.byteSize - bytes.length) ? fileFromBytes(bytes) : UNREADABLE.notText;
}

async function compare(client: Client, repository: string, from: string, to: string): Promise<Comparison> {
  if (!isCommitId(from) || !isCommitId(to)) return { ancestry: "unknown-commit" };
  const subject = `the history of ${repository}`;
  // The page size limits the commits only. The files all come with the first page.
  const result = await client.get(`/repos/${repository}/compare/${from}...${to}?per_page=1`);
  if (!result.ok) {
    const { kind, message } = result.failure;
    if (/no common ancestor/i.test(message)) return { ancestry: "not-ancestor" };
    if (kind === "not-found" || /no commit found/i.test(message)) return { ancestry: "unknown-commit" };
    throw client.explain(subject, result.failure);
  }
  const { status, files } = isRecord(result.value.json) ? result.value.json : {} as Record<string, unknown>;
  // The files of these are measured from the merge base, and so are not the difference between the two.
  if (status === "behind" || status === "diverged") return { ancestry: "not-ancestor" };
  if (status !== "ahead" && status !== "identical") throw incomplete(subject, "the comparison has no status");
  if (!Array.isArray(files) || files.length >= MOST_COMPARED_FILES) return { ancestry: "ancestor" };
  const kept = (files as { filename: string; status: string }[]).filter((file) => file.status !== "removed");
  return { ancestry: "ancestor", paths: kept.map(({ filename }) => filename).sort() };
}
