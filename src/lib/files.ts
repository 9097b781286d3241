import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, open, readlink, realpath, rename, rm, stat } from "node:fs/promises";
import { dirname, join, posix, resolve, win32 } from "node:path";
import process from "node:process";
import { buffer } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { decodeText } from "./documents/decode.ts";
import { errnoOf, messageOf, ThreadplanError } from "./errors.ts";
import { LIMITS } from "./limits.ts";

/** On Windows, an editor or a virus scanner that has a file open keeps others from replacing it, or from reading it. */
const HELD_OPEN = process.platform === "win32" ? ["EBUSY", "EPERM", "EACCES"] : ["EBUSY"];
const PAUSES_MS = [10, 20, 50, 100, 200, 400, 600, 600, 1000];

/** A shell can stay in a folder that has been deleted, for example by a switch of branch. */
export function currentFolder(): string {
  try {
    return process.cwd();
  } catch (error) {
    const cause = errnoOf(error) === "ENOENT" ? "it has been deleted" : messageOf(error);
    throw new ThreadplanError("file-system", {
      problem: `Cannot use the current folder: ${cause}`,
      next: "change to a folder that exists, then run the command again",
    }, { cause: error });
  }
}

/** The file's text, or undefined when there is no such file. `shownAs` names it in errors. */
export async function readTextFile(path: string, shownAs: string = path): Promise<string | undefined> {
  let bytes: Uint8Array;
  try {
    // A pipe has no size to ask for, so we read until just past the limit and let the decoder refuse.
    bytes = await onceReleased(() => buffer(createReadStream(path, { end: LIMITS.fileBytes })));
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return undefined;
    throw failure(`Cannot read ${shownAs}`, error);
  }
  return decodeText(bytes, shownAs);
}

/**
 * Replaces a file whole or not at all. `expected` is the text that was read from it, or undefined when there was no
 * file; anything else found there now is someone's edit, and is left alone.
 */
export async function replaceFile(path: string, text: string, expected: string | undefined): Promise<void> {
  const present = await readTextFile(path);
  if (present === text) return;
  assertUntouched(path, present, expected);
  try {
    const target = await followLinks(path);
    await mkdir(dirname(target), { recursive: true });
    const mode = present === undefined ? undefined : (await stat(target)).mode & 0o777;
    const temporary = join(dirname(target), `.threadplan-${randomUUID()}.tmp`);
    try {
      await writeDurably(temporary, text, mode);
      await onceReleased(async () => {
        // Flushing or waiting can take long enough for an editor to save. A library's retry would not look again.
        assertUntouched(path, await readTextFile(target, path), expected);
        await rename(temporary, target);
      });
    } catch (error) {
      await rm(temporary, { force: true });
      throw error;
    }
  } catch (error) {
    throw error instanceof ThreadplanError ? error : failure(`Cannot write ${path}`, error, `${path} is as it was`);
  }
}

/** Tries again for three seconds while another program may have the file open. */
async function onceReleased<T>(attempt: () => Promise<T>): Promise<T> {
  for (const pause of PAUSES_MS) {
    try {
      return await attempt();
    } catch (error) {
      if (!HELD_OPEN.includes(errnoOf(error) ?? "")) throw error;
    }
    await setTimeout(pause);
  }
  return await attempt();
}

async function writeDurably(path: string, text: string, mode: number | undefined): Promise<void> {
  const file = await open(path, "wx", mode);
  try {
    await file.writeFile(text);
    // The umask has narrowed the mode given to `open`.
    if (mode !== undefined) await file.chmod(mode);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** A path or glob that a person typed, with git's separator. Except on Windows, a backslash is part of a name. */
export function withSlashes(typed: string, platform: string = process.platform): string {
  return platform === "win32" ? typed.replaceAll("\\", "/") : typed;
}

/** Whether `path` lies outside `folder`. On Windows it may be on another drive, to which no `..` leads. */
export function isOutside(folder: string, path: string, platform: string = process.platform): boolean {
  const paths = platform === "win32" ? win32 : posix;
  const way = paths.relative(folder, path);
  return way.split(paths.sep)[0] === ".." || paths.isAbsolute(way);
}

/** The path with every link followed, so that one file has one name. A path that leads nowhere stays as it is. */
export function realPathOf(path: string): Promise<string> {
  return realpath(path).catch(() => path);
}

/** The file that a path leads to, even when it does not exist yet. A loop of links has already failed the read. */
async function followLinks(path: string): Promise<string> {
  const link = await readlink(path).catch(() => undefined);
  if (link === undefined) return path;
  return followLinks(resolve(await realpath(dirname(path)), link));
}

// guard: a plan file that changed is not replaced
function assertUntouched(path: string, present: string | undefined, expected: string | undefined): void {
  if (present === expected) return;
  const change = present === undefined ? "deleted" : expected === undefined ? "created" : "edited";
  throw new ThreadplanError("file-system", {
    problem: `Cannot write ${path}: it was ${change} while this command ran`,
    state: `${path} is left as it is now`,
    next: "run the command again",
  });
}

const DENIED: readonly [cause: string, remedy: string] = process.platform === "win32"
  ? ["another program has it open, or permission is denied", "close the file in that program, or check its permissions"]
  : ["permission denied", "check the permissions of the file and its folder"];

const CAUSES: Readonly<Record<string, readonly [cause: string, remedy: string]>> = {
  EACCES: DENIED,
  EPERM: DENIED,
  EBUSY: ["another program is using it", "close the file in that program"],
  EISDIR: ["it is a directory", "name a file"],
  ENOTDIR: ["part of its path is a file, not a directory", "correct the path"],
  ELOOP: ["its symbolic links form a loop", "correct the link"],
  ENOSPC: ["the disk is full", "free some space"],
  EDQUOT: ["the disk quota is used up", "free some space"],
  EFBIG: ["it would pass the size that a file may have here", "raise that limit"],
  EROFS: ["the file system is read-only", "choose another place"],
};

function failure(action: string, error: unknown, state?: string): ThreadplanError {
  const [cause, remedy] = CAUSES[errnoOf(error) ?? ""] ?? [messageOf(error), "remove the cause"];
  return new ThreadplanError("file-system", {
    problem: `${action}: ${cause}`,
    state,
    next: `${remedy}, then run the command again`,
  }, { cause: error });
}
