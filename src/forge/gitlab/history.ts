import { isCommitId } from "../../repo/files.ts";
import type { CodeReader, CommitChange } from "../../repo/ports.ts";
import type { Ancestry, Comparison } from "../../review/model.ts";
import { incomplete, projectPath } from "./client.ts";
import type { Connection } from "./connection.ts";
import type { WireComparison, WireDiff } from "./wire.ts";

interface WireCommit {
  id: string;
  parent_ids: string[];
}

/** Where GitLab cuts a diff off by default, without always saying so. */
const MOST_FILES = 1000;
const MOST_COMMITS = 1000;

/** A commit just pushed to a fork reaches the target project only when the merge request catches up. */
export async function inEitherProject<T>(
  connection: Connection,
  ask: (repository: string) => Promise<T | undefined>,
): Promise<T | undefined> {
  const answer = await ask(`${projectPath((await connection.project()).id)}/repository`);
  return answer ?? (connection.fork ? await ask(`${projectPath(connection.fork)}/repository`) : undefined);
}

export function apiHistory(
  connection: Connection,
): Pick<CodeReader, "ancestry" | "changedPaths" | "compare" | "readCommit"> {
  const { client } = connection;
  const subject = `the history of ${connection.subject}`;

  /** An unknown commit is a 404 on some routes and a 400 on others. */
  async function find<T>(path: string): Promise<T | undefined> {
    const result = await client.get(path);
    if (result.ok) return result.value.json as T;
    if (result.failure.kind === "not-found" || result.failure.kind === "invalid") return undefined;
    throw client.explain(subject, result.failure);
  }

  function findAnywhere<T>(path: string): Promise<T | undefined> {
    return inEitherProject(connection, (repository) => find<T>(repository + path));
  }

  async function mergeBaseOf(from: string, to: string): Promise<string | undefined> {
    if (!isCommitId(from) || !isCommitId(to)) return undefined;
    const path = `/merge_base?refs%5B%5D=${from}&refs%5B%5D=${to}`;
    return (await connection.once(path, () => findAnywhere<WireCommit>(path)))?.id;
  }

  async function readComparison(from: string, to: string): Promise<WireComparison | undefined> {
    const path = `/compare?from=${from}&to=${to}`;
    const answer = await connection.once(path, () => findAnywhere<WireComparison>(path));
    if (!answer || (Array.isArray(answer.commits) && Array.isArray(answer.diffs))) return answer;
    throw incomplete(subject, "the comparison has no commits");
  }

  return {
    async ancestry(commit: string, descendant: string): Promise<Ancestry> {
      if (!isCommitId(commit) || !isCommitId(descendant)) return "unknown-commit";
      const base = await mergeBaseOf(commit, descendant);
      if (base) return base.startsWith(commit.toLowerCase()) ? "ancestor" : "not-ancestor";
      const areKnown = await findAnywhere(`/commits/${commit}`) && await findAnywhere(`/commits/${descendant}`);
      return areKnown ? "not-ancestor" : "unknown-commit";
    },
    async changedPaths(from: string, to: string): Promise<string[] | undefined> {
      // The files are measured from the merge base, so otherwise they are not the difference between the two.
      if (!(await mergeBaseOf(from, to))?.startsWith(from.toLowerCase())) return undefined;
      const answer = await readComparison(from, to);
      return answer && allFiles(answer)?.filter((file) => !file.deleted_file).map((file) => file.new_path).sort();
    },
    async compare(from: string, to: string): Promise<Comparison | undefined> {
      const mergeBase = await mergeBaseOf(from, to);
      const answer = mergeBase && await readComparison(from, to);
      if (!answer) return undefined;
      const commits = answer.commits.map(({ id, message }) => ({ sha: id, message: message.trimEnd() }));
      return { mergeBase, paths: touchedPaths(answer), commits: commits.length > MOST_COMMITS ? undefined : commits };
    },
    async readCommit(sha: string): Promise<CommitChange | undefined> {
      if (!isCommitId(sha)) return undefined;
      return await inEitherProject(connection, async (repository) => {
        const commit = await find<WireCommit>(`${repository}/commits/${sha}`);
        if (!commit) return undefined;
        const paths = touchedPaths({ diffs: await client.all<WireDiff>(subject, `${repository}/commits/${sha}/diff`) });
        return paths && { parents: commit.parent_ids, paths };
      });
    },
  };
}

function touchedPaths(answer: Omit<WireComparison, "commits">): string[] | undefined {
  const names = allFiles(answer)?.flatMap(({ old_path, new_path }) => [old_path, new_path]);
  return names && [...new Set(names)].sort();
}

function allFiles({ diffs, compare_timeout }: Omit<WireComparison, "commits">): WireDiff[] | undefined {
  return compare_timeout || diffs.length >= MOST_FILES ? undefined : diffs;
}
