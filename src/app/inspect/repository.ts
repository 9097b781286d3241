// Looks around the repository at a commit. Every answer is capped, and says what it leaves out.
import type { CodeReader } from "../../git/ports.ts";
import { grepCommit, type Match } from "../../git/search.ts";
import { type Environment, redact } from "../../lib/environment.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { type Code, compare, type Side, versionOf } from "./code.ts";

const MOST = { matches: 200, files: 300, diffLines: 30_000, lineLength: 400, namedFiles: 3 };
const CONTEXT_LINES = 3;

export interface FoundLine {
  path: string;
  /** `old` only for a line that was removed. */
  side: Side;
  line: number;
  text: string;
  changed?: boolean;
}

export interface FoundLines {
  lines: FoundLine[];
  /** What is missing from `lines`, as a sentence. */
  omitted?: string;
}

interface Span {
  from: string;
  to: string;
  near?: string;
  includes?: (path: string) => boolean;
}

interface SearchOptions {
  includes?: (path: string) => boolean;
  most?: number;
  /** Some matches as they may be shown. One that it drops counts for nothing, not even towards the cap. */
  masked?: (matches: Match[]) => Promise<Match[]>;
}

/** The lines at a commit that hold `text`. Letter case matters only if the text has a capital. It needs a clone. */
export async function searchRepository(
  sha: string,
  text: string,
  runtime: Runtime,
  { includes = everyPath, most = MOST.matches, masked }: SearchOptions = {},
): Promise<FoundLines> {
  const found = await grepCommit(sha, text, runtime);
  if (!found) {
    throw new ThreadplanError("usage", {
      problem: "A search needs a clone that has the final commit",
      next: "run this in a clone, after fetching the branch",
    });
  }
  const matches = found.matches.filter(({ path }) => includes(path));
  const kept: Match[] = [];
  for (let start = 0; start < matches.length && kept.length <= most; start += most + 1) {
    const some = matches.slice(start, start + most + 1);
    kept.push(...await masked?.(some) ?? some);
  }
  // The rest were not masked, so their number could include matches that have to stay hidden.
  const total = masked ? "" : ` of ${matches.length}`;
  const lines = kept.slice(0, most)
    .map((match): FoundLine => ({ ...match, side: "now", text: shortened(match.text, runtime.env) }));
  const omitted = [
    kept.length > most && `Only the first ${most}${total} matches are shown.`,
    unreadNote(found.unread.filter(includes).map((path) => shortened(path, runtime.env))),
    found.isCutShort && "Git failed or ran out of time during the search, so there may be more matches.",
  ].filter(Boolean).join(" ");
  return { lines, omitted: omitted || undefined };
}

/** The changed lines between two commits, with some context. Files nearer to the path `near` come first. */
export async function changesBetween(
  { from, to, near = "", includes = everyPath }: Span,
  reader: CodeReader,
  env: Environment,
): Promise<FoundLines> {
  const changed = await reader.changedPaths(from, to);
  // Only the comparison lists deleted files.
  const compared = (await reader.compare(from, to))?.paths;
  const all = [...new Set([...changed ?? [], ...compared ?? []])].filter(includes)
    .sort((a, b) => sharedParts(b, near) - sharedParts(a, near));
  const paths = all.slice(0, MOST.files);
  const files = await reader.readFiles(paths.flatMap((path) => [{ sha: from, path }, { sha: to, path }]));
  let [lines, shown]: [FoundLine[], number] = [[], 0];
  for (const [index, path] of paths.entries()) {
    const [old, now] = [files[2 * index]!, files[2 * index + 1]!];
    if (old.kind === "unreadable" || now.kind === "unreadable") continue;
    const more = hunksOf(compare(path, versionOf(from, old), versionOf(to, now)));
    if (lines.length + more.length > MOST.diffLines) continue;
    [lines, shown] = [lines.concat(more.map((line) => ({ ...line, text: shortened(line.text, env) }))), shown + 1];
  }
  const omitted = !changed && !compared
    ? "The list of changed files cannot be read."
    : shown < all.length
    ? `Only ${shown} of ${all.length} changed files are shown. The others are not text, or exceed the limit.`
    : undefined;
  return { lines, omitted };
}

/** Some rows of a file as in a unified diff: in each change, the removed lines come before the added ones. */
export function unified({ path, old, now }: Code, rows: Code["rows"]): FoundLine[] {
  const lines: FoundLine[] = [];
  const added: FoundLine[] = [];
  for (const { changed, ...row } of rows) {
    if (!changed) { for (const line of added.splice(0)) lines.push(line); }
    if (row.old && (changed || !row.now)) {
      lines.push({ path, side: "old", line: row.old, text: old.lines[row.old - 1]!, changed });
    }
    if (row.now) {
      (changed ? added : lines).push({ path, side: "now", line: row.now, text: now.lines[row.now - 1]!, changed });
    }
  }
  return lines.concat(added);
}

function unreadNote(paths: readonly string[]): string | undefined {
  if (paths.length === 0) return undefined;
  const named = paths.toSorted().slice(0, MOST.namedFiles).join(", ");
  const rest = paths.length > MOST.namedFiles ? ` and ${paths.length - MOST.namedFiles} more` : "";
  const files = paths.length === 1 ? "1 file" : `${paths.length} files`;
  return `The search left out ${files} whose content is missing from this clone: ${named}${rest}.`;
}

function everyPath(): boolean {
  return true;
}

function hunksOf(code: Code): FoundLine[] {
  const isNearChange = (index: number): boolean =>
    code.rows.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1).some((row) => row.changed);
  return unified(code, code.rows.filter((_, index) => isNearChange(index)));
}

function sharedParts(path: string, other: string): number {
  const [parts, others] = [path.split("/"), other.split("/")];
  const first = parts.findIndex((part, index) => part !== others[index]);
  return first === -1 ? parts.length : first;
}

function shortened(text: string, env: Environment): string {
  return redact(text, env).slice(0, MOST.lineLength);
}
