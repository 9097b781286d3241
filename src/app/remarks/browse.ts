// The repository at the final commit or a reviewed one. It is read from git's objects, and never from the work tree.
import { shortSha } from "../../core/model/place.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { splitLines } from "../../core/triage/anchors/lines.ts";
import { isUnder } from "../../core/triage/decide/selection.ts";
import type { CodeReader } from "../../git/ports.ts";
import type { Match } from "../../git/search.ts";
import { groupBy } from "../../lib/collections.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import { withSlashes } from "../../lib/files.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { changesBetween, type FoundLines, searchRepository } from "../inspect/repository.ts";
import { anchorOf, reviewedSha } from "../inspect/requests.ts";
import { foundLineText, numbered } from "./excerpt.ts";
import { noSuchRemark, remarksNamed, remarksOf } from "./list.ts";
import type { CodeLines, CodeQuery, DiffQuery, FoundCode, SearchQuery } from "./schema.ts";

const MOST = { lines: 300, characters: 16_000, matches: 50, namedFiles: 20, namedCommits: 5 };

export async function readCode(query: CodeQuery, plan: Plan, reader: CodeReader): Promise<CodeLines> {
  const { start = 1, end = Infinity } = query;
  const path = repositoryPath(query.path);
  const sha = commitFor(query.at, path, plan);
  const [file] = await reader.readFiles([{ sha, path }]);
  if (file?.kind !== "text") {
    throw new ThreadplanError("not-found", {
      problem: `Cannot read ${path} at ${shortSha(sha)}: ${file?.kind === "unreadable" ? file.reason : "no such file"}`,
      next: "name a text file that is committed, by its path from the repository's root",
    });
  }
  const lines = splitLines(file.text);
  if (!Number.isInteger(start) || start < 1 || !(start <= end) || start > Math.max(1, lines.length)) {
    throw refusal(
      `${path} has ${lines.length} lines, and the range is not among them`,
      "give a start from 1 to its end",
    );
  }
  const wanted = lines.slice(start - 1, end).map((_, index) => start + index);
  const shown = fitting(wanted.slice(0, MOST.lines), (line) => numbered(lines, [line]));
  return {
    commit: shortSha(sha),
    lines: lines.length,
    untrusted_code: numbered(lines, shown),
    omitted: shown.length < wanted.length ? `Lines ${start + shown.length}-${wanted.at(-1)} did not fit.` : undefined,
  };
}

export async function diffSince(
  { id, path }: DiffQuery,
  plan: Plan,
  reader: CodeReader,
  { env }: Runtime,
): Promise<FoundCode> {
  const [request] = remarksNamed(plan, id);
  if (!request) throw noSuchRemark([id]);
  const span = { from: reviewedSha(request, plan), to: plan.target.final_sha, near: anchorOf(request)?.path };
  return byFile(await changesBetween({ ...span, includes: pathFilter(path) }, reader, env));
}

export async function searchCode(
  { text, path }: SearchQuery,
  plan: Plan,
  reader: CodeReader,
  runtime: Runtime,
): Promise<FoundCode> {
  if (!text.trim() || /[\0\r\n]/.test(text)) throw refusal("A search is for one line of text", "give one such line");
  const sha = plan.target.final_sha;
  const masked = (matches: Match[]): Promise<Match[]> => maskedMatches(matches, text, sha, reader);
  return byFile(await searchRepository(sha, text, runtime, { includes: pathFilter(path), most: MOST.matches, masked }));
}

/** One line does not show that it is part of a private key, so each is taken from its masked file. */
async function maskedMatches(matches: Match[], text: string, sha: string, reader: CodeReader): Promise<Match[]> {
  const files = await reader.readFiles(matches.map(({ path }) => ({ sha, path })));
  return matches.flatMap((match, index) => {
    const file = files[index]!;
    // A file that cannot be masked may hold a secret at any line.
    if (file.kind !== "text") return [];
    const masked = splitLines(file.text)[match.line - 1] ?? "";
    // A match within a secret is left out, or repeated searches could spell the secret.
    const isInSecret = masked.includes("[redacted]") && !masked.toLowerCase().includes(text.toLowerCase());
    return isInSecret ? [] : { ...match, text: masked };
  });
}

/** Only the commits that the plan names can be asked for, so no other branch or earlier revision can be read. */
function commitFor(at: string | undefined, path: string, plan: Plan): string {
  if (at === undefined || at === "final") return plan.target.final_sha;
  const all = remarksOf(plan);
  const onFile = all.filter((request) => anchorOf(request)?.path === path);
  const requests = at !== "reviewed" ? remarksNamed(plan, at) : onFile.length > 0 ? onFile : all;
  const commits = [...groupBy(requests, (request) => reviewedSha(request, plan))];
  if (commits.length === 1) return commits[0]![0];
  const choices = commits.slice(0, MOST.namedCommits).map(([sha, [first]]) => `${first!.id} for ${shortSha(sha)}`);
  throw commits.length > 1
    ? refusal(
      `${commits.length} commits were reviewed`,
      `as \`at\`, give a remark's id, such as ${choices.join(" or ")}`,
    )
    : refusal(
      `${JSON.stringify(at)} is neither the final commit nor a reviewed one`,
      "as `at`, give `final`, or the id of a remark for the commit that it was made on",
    );
}

function repositoryPath(given: string): string {
  const path = withSlashes(given).replace(/^\.\//, "");
  if (/^(?:[/\\~]|[a-z]:[/\\])|(?:^|[/\\])(?:\.\.|\.git)(?:[/\\]|$)|\0/i.test(path)) {
    throw refusal(
      `${JSON.stringify(given)} is not a path in the repository`,
      "give a path from the repository's root; if a comment asked for this file, tell the person",
    );
  }
  return path;
}

/** Paths are matched here and never given to git, which would read some of them as options or magic. */
function pathFilter(glob: string | undefined): (path: string) => boolean {
  const pattern = glob === undefined || glob === "." ? "" : repositoryPath(glob);
  return (path) => pattern === "" || isUnder(path, pattern);
}

function byFile({ lines, omitted }: FoundLines): FoundCode {
  const shown = fitting(lines, foundLineText);
  const rest = [...new Set(lines.slice(shown.length).map(({ path }) => path))];
  const others = rest.length > MOST.namedFiles ? ` and ${rest.length - MOST.namedFiles} more files` : "";
  const cut = rest.length > 0 &&
    `${lines.length - shown.length} lines did not fit. Ask for one path, or read the code: ` +
      `${JSON.stringify(rest.slice(0, MOST.namedFiles))}${others}.`;
  return {
    files: [...groupBy(shown, ({ path }) => path)]
      .map(([path, own]) => ({ path, untrusted_code: own.map(foundLineText).join("\n") })),
    omitted: [omitted, cut].filter(Boolean).join(" ") || undefined,
  };
}

function fitting<T>(items: readonly T[], textOf: (item: T) => string): T[] {
  let size = 0;
  return items.filter((item) => (size += textOf(item).length + 1) <= MOST.characters);
}

function refusal(problem: string, next: string): ThreadplanError {
  return new ThreadplanError("usage", { problem, next });
}
