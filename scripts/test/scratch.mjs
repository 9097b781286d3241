// Tests write, sync and delete thousands of small files, which costs much less in memory than on a disk.
import { accessSync, chmodSync, constants, mkdtempSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";

const MEMORY = "/dev/shm";
const LEAST_FREE_BYTES = 2 ** 30;

/** Makes a folder to serve as TMPDIR: in memory, unless TMPDIR is set already or the system has no fit place. */
export function makeScratch() {
  const folder = (!process.env.TMPDIR && inMemory()) || mkdtempSync(join(tmpdir(), "threadplan-"));
  // A test of permissions reads its files as another user.
  chmodSync(folder, 0o711);
  return folder;
}

/** A container's is often small, and may forbid running programs such as git hooks. */
function inMemory() {
  let folder;
  try {
    const { bavail, bsize } = statfsSync(MEMORY);
    if (bavail * bsize < LEAST_FREE_BYTES) return undefined;
    folder = mkdtempSync(join(MEMORY, "threadplan-"));
    writeFileSync(join(folder, "program"), "", { mode: 0o700 });
    accessSync(join(folder, "program"), constants.X_OK);
    return folder;
  } catch {
    if (folder) rmSync(folder, { recursive: true, force: true });
    return undefined;
  }
}
