// Locks between the processes of one machine. Each contender announces itself with a file and then looks for others.
// So two can both lose but never both win, and the file of a killed process can be cleared at once without a race.
import { randomUUID } from "node:crypto";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import process from "node:process";
import { sha256 } from "../core/model/hash.ts";
import { errnoOf, isNotPermitted, ThreadplanError } from "../lib/errors.ts";
import { type Runtime, throwIfAborted } from "../lib/runtime.ts";
import { stateError } from "./folder.ts";

const LONGEST_PAUSE_MS = 100;
const SILENT_WAIT_MS = 1000;

type Unlock = () => Promise<void>;
type Attempt = { unlock: Unlock } | { holder: number; file: string };

/** In a container every run has the same process id, so the id alone cannot tell our locks from a killed run's. */
const heldHere = new Set<string>();

/** Excludes other applies on this machine, and returns the function that lets them in again. */
export async function takeLock(folder: string): Promise<Unlock> {
  const attempt = await mkdir(folder, { recursive: true, mode: 0o700 }).then(() => tryLock(folder, "lock."))
    .catch((error) => Promise.reject(stateError(folder, error)));
  if ("unlock" in attempt) return attempt.unlock;
  throw new ThreadplanError("blocked", {
    problem: `Another apply (process ${attempt.holder}) is publishing to this pull or merge request`,
    next: `wait for it to end and apply again; if that process is no apply, delete ${attempt.file}`,
  });
}

/** Waits until no other command is changing the file at `path`, which must not be a link. The lock stands beside it. */
export async function awaitFileLock(path: string, runtime: Runtime): Promise<Unlock> {
  const prefix = `.threadplan-lock-${sha256(basename(path)).slice(0, 8)}.`;
  for (let waitedMs = 0;;) {
    // If the folder is missing or read-only, there is nothing to protect: the file is new, or cannot be replaced.
    const attempt = await tryLock(dirname(path), prefix).catch((): Attempt => ({ unlock: () => Promise.resolve() }));
    if ("unlock" in attempt) return attempt.unlock;
    const busy = `Another command (process ${attempt.holder}) is changing ${basename(path)}`;
    const remedy = `if that process is not threadplan, delete ${attempt.file}`;
    // Contenders who both lost must not try again at the same moment.
    const pauseMs = Math.ceil(Math.random() * LONGEST_PAUSE_MS);
    if (waitedMs < SILENT_WAIT_MS && (waitedMs += pauseMs) >= SILENT_WAIT_MS) {
      runtime.progress(`${busy}. Waiting for it; ${remedy}`);
    }
    // A front end that must stay responsive has a clock that refuses long waits.
    await runtime.clock.sleep(pauseMs).catch((cause) => {
      throwIfAborted(runtime);
      throw new ThreadplanError("file-system", { problem: busy, next: `try again when it has ended; ${remedy}` }, {
        cause,
      });
    });
  }
}

async function tryLock(folder: string, prefix: string): Promise<Attempt> {
  const own = `${prefix}${process.pid}.${randomUUID()}`;
  const remove = async (name: string): Promise<void> => {
    // A lock that cannot be removed blocks nobody once its process has ended.
    await rm(join(folder, name), { force: true }).catch(() => {});
    heldHere.delete(name);
  };
  heldHere.add(own);
  const names = await writeFile(join(folder, own), "").then(() => readdir(folder))
    .catch((error) => remove(own).then(() => Promise.reject(error)));
  for (const name of names.filter((name) => name.startsWith(prefix) && name !== own)) {
    const holder = Number(name.slice(prefix.length).split(".")[0]);
    const isHeld = holder === process.pid ? heldHere.has(name) : isRunning(holder);
    await remove(isHeld ? own : name);
    if (isHeld) return { holder, file: join(folder, name) };
  }
  return { unlock: () => remove(own) };
}

function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    // Deno refuses the question unless it may run every program. The holder may then well be running.
    return errnoOf(error) === "EPERM" || isNotPermitted(error);
  }
}
