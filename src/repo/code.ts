import type { Ancestry, FileAt } from "../review/model.ts";
import { badReference, UNREADABLE } from "./files.ts";
import { findClone } from "./git.ts";
import { localCode } from "./local.ts";
import type { CodeReader, FileRef } from "./ports.ts";
import type { Place } from "./program.ts";

/** Reads from the clone at `cwd` where it has the objects. `remote` is called at most once, when it does not. */
export function openCode({ cwd, env }: Place, remote: () => Promise<CodeReader>): CodeReader {
  const openLocal = remembered(() => findClone(cwd, env).then((clone) => clone && localCode({ cwd: clone.root, env })));
  const openRemote = remembered(remote);
  const known = new Map<string, FileAt>();
  const keyOf = ({ sha, path }: FileRef): string => JSON.stringify([sha, path]);

  async function fill(
    files: readonly FileRef[],
    open: () => Promise<{ readFiles(files: readonly FileRef[]): Promise<(FileAt | undefined)[]> } | undefined>,
  ): Promise<void> {
    const unknown = files.filter((file) => !badReference(file) && !known.has(keyOf(file)));
    const wanted = [...new Map(unknown.map((file) => [keyOf(file), file])).values()];
    if (wanted.length === 0) return;
    const answers = await (await open())?.readFiles(wanted);
    wanted.forEach((file, index) => {
      const answer = answers?.[index];
      if (answer) known.set(keyOf(file), answer);
    });
  }

  async function readFiles(files: readonly FileRef[]): Promise<FileAt[]> {
    await fill(files, openLocal);
    await fill(files, openRemote);
    return files.map((file) => badReference(file) ?? known.get(keyOf(file)) ?? UNREADABLE.noCommit);
  }

  async function changedPaths(from: string, to: string): Promise<string[] | undefined> {
    return await (await openLocal())?.changedPaths(from, to) ?? await (await openRemote()).changedPaths(from, to);
  }

  async function ancestry(commit: string, descendant: string): Promise<Ancestry> {
    const local = await openLocal();
    const certain = await local?.ancestry(commit, descendant);
    if (certain) return certain;
    const api = await openRemote();
    const answer = await api.ancestry(commit, descendant);
    if (answer !== "unknown-commit" || !local) return answer;
    // The descendant may not be pushed yet. The remote then knows the history behind the clone's oldest commits.
    const answers: Ancestry[] = [];
    for (const root of await local.rootsOf(descendant)) answers.push(await api.ancestry(commit, root));
    if (answers.includes("ancestor")) return "ancestor";
    return answers.length > 0 && !answers.includes("unknown-commit") ? "not-ancestor" : "unknown-commit";
  }

  return { readFiles, changedPaths: remembered(changedPaths), ancestry: remembered(ancestry) };
}

/** Keeps each answer by its arguments. A failure is not kept, so a later call tries again. */
function remembered<Args extends string[], T>(ask: (...args: Args) => Promise<T>): (...args: Args) => Promise<T> {
  const answers = new Map<string, Promise<T>>();
  return (...args: Args): Promise<T> => {
    const key = JSON.stringify(args);
    const answer = answers.get(key) ?? ask(...args).catch((error: unknown) => {
      answers.delete(key);
      throw error;
    });
    answers.set(key, answer);
    return answer;
  };
}
