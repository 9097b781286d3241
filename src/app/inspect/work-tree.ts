// Finds a request's file in the user's work tree, and applies its suggestion there.
import { readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import { type FileEdit, replaceLines, replacementFor } from "../../core/fix/replacement.ts";
import type { Conversation } from "../../core/model/review.ts";
import { type Checked, fails, holds } from "../../core/triage/facts.ts";
import { liveRequestsOf, pathOf } from "../../core/triage/requests.ts";
import { badReference, fileFromBytes } from "../../git/files.ts";
import { readTextFile, replaceFile } from "../../lib/files.ts";
import type { Session } from "../session/session.ts";
import { type Code, versionOf } from "./code.ts";
import type { ShownRequest } from "./requests.ts";

/** Stands where a commit's id would, for the file as it is on disk. */
export const WORK_TREE = "work-tree";

/** An edit that is ready to be written. */
export interface WorkTreeEdit extends FileEdit {
  /** The absolute path. */
  file: string;
  write(): Promise<void>;
}

/** The file's absolute path. A plan is untrusted, so the path may not leave the clone, follow a link or enter `.git`. */
export async function workTreeFile(path: string, clone: { root: string } | undefined): Promise<Checked<string>> {
  if (!clone) return fails("this folder is not in a clone");
  const file = join(await realpath(clone.root), path);
  const isOdd = badReference({ sha: "0000", path }) || /(?:^|[/\\])\.git(?:[/\\]|$)/i.test(path);
  return !isOdd && await realpath(file).catch(() => undefined) === file
    ? holds(file)
    : fails(`${path} is not a file in the work tree`);
}

/** A file that `workTreeFile` found, as it is on disk. */
export async function versionOnDisk(file: string): Promise<Code["now"]> {
  return versionOf(WORK_TREE, await readFile(file).then(fileFromBytes, () => ({ kind: "missing" as const })));
}

/** Holds only while the lines that the suggestion replaces are, on disk, exactly those that were reviewed. */
export async function suggestedEdit(
  shown: ShownRequest,
  conversation: Conversation | undefined,
  session: Session,
  clone: { root: string } | undefined,
): Promise<Checked<WorkTreeEdit>> {
  const request = conversation && liveRequestsOf([shown], new Map([[conversation.id, conversation]]))[shown.index];
  const path = request && pathOf(request);
  if (!request || !path) return fails("this request has no suggestion for a file");
  const found = await workTreeFile(path, clone);
  if (!found.holds) return found;
  // This is read first, so that the write is refused if an editor saves at any later moment.
  const expected = await readTextFile(found.value, path);
  const bytes = await readFile(found.value);
  const onDisk = fileFromBytes(bytes);
  const edit = await session.withFacts((facts) =>
    replacementFor(request, WORK_TREE, {
      ...facts,
      file: (sha, name) => sha === WORK_TREE ? onDisk : facts.file(sha, name),
    })
  );
  if (!edit?.holds) return edit ?? fails("this request has no suggestion");
  const write = (): Promise<void> => replaceFile(found.value, replaceLines(bytes.toString(), edit.value), expected);
  return holds({ ...edit.value, file: found.value, write });
}
