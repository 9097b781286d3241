// What a judge gets when it asks to see more. It comes from the final commit or a reviewed one, never from the disk.
import { isInRepository } from "../../../core/triage/models/judgment.ts";
import { splitLines } from "../../../core/triage/anchors/lines.ts";
import { isPlanFile } from "../../../core/triage/anchors/plan-files.ts";
import { type Checked, type Facts, fails, holds } from "../../../core/triage/facts.ts";
import { grepCommit } from "../../../git/search.ts";
import { LONGEST_FILE } from "../../../judge/context.ts";
import { difference, numbered, within } from "../../../judge/listing.ts";
import { maskFor } from "../../../judge/masks.ts";
import type { Look, Looked } from "../../../judge/question.ts";
import type { Hearing } from "../../../judge/turns.ts";
import type { Runtime } from "../../../lib/runtime.ts";
import type { Session } from "../../session/session.ts";

/** The characters that one look may show. */
const ROOM = 20_000;
const MOST_MATCHES = 40;
const LONGEST_SUBJECT = 300;

interface Repository {
  finalSha: string;
  session: Pick<Session, "withFacts">;
  runtime: Runtime;
}

/** The same look is taken once, since every cached answer has its looks taken again. */
export function lookerAt(repository: Repository): Hearing["look"] {
  const taken = new Map<string, Promise<Looked>>();
  return (look, reviewed) => {
    const key = JSON.stringify([look, reviewed]);
    if (!taken.has(key)) taken.set(key, take(look, reviewed, repository));
    return taken.get(key)!;
  };
}

async function take({ tool, of, line }: Look, reviewed: string | undefined, repository: Repository): Promise<Looked> {
  if (of.length > LONGEST_SUBJECT || /[\0\r\n]/.test(of)) return nothing(`"of" has to be one short line.`);
  if (tool === "search") return await search(of, repository);
  if (tool === "check") return await checks(of, repository);
  const { finalSha } = repository;
  if (tool !== "read" && !reviewed) return nothing("There is no such review.");
  const commits = { read: [finalSha], read_reviewed: [reviewed!], diff: [reviewed!, finalSha] }[tool];
  const files = await readMasked(commits.map((sha) => ({ sha, path: of })), repository);
  const texts: (string[] | undefined)[] = [];
  for (const file of files) {
    if (!file.holds) return nothing(file.problem);
    texts.push(file.value);
  }
  if (texts.every((lines) => !lines)) return nothing("There is no such file.");
  const [first = [], second = []] = texts;
  if (tool === "diff") return difference(first, second, line ? [line] : [], ROOM);
  const start = Math.max(1, line ?? 1);
  const lines = within(first.slice(start - 1).map((text, offset) => numbered(text, start + offset)), ROOM);
  return { lines, note: lines.length < first.length ? `The file has ${first.length} lines.` : undefined };
}

/** A match is shown from its masked file, since one line alone may not look like a secret. */
async function search(text: string, repository: Repository): Promise<Looked> {
  if (!text.trim()) return nothing("There is no text to search for.");
  const { finalSha: sha, runtime } = repository;
  const found = await grepCommit(sha, text, runtime);
  if (!found) return nothing("A search is not possible here, because there is no clone with this commit.");
  const matches = found.matches.slice(0, MOST_MATCHES);
  const paths = [...new Set(matches.map(({ path }) => path))];
  const files = await readMasked(paths.map((path) => ({ sha, path })), repository);
  const shown = matches.flatMap(({ path, line }) => {
    const file = files[paths.indexOf(path)]!;
    const masked = file.holds ? file.value?.[line - 1] : undefined;
    return masked?.toLowerCase().includes(text.toLowerCase()) ? numbered(masked.trim(), `${path}:${line}`) : [];
  });
  const lines = within(shown, ROOM);
  const isWhole = !found.isCutShort && found.unread.length === 0 && found.matches.length === matches.length &&
    lines.length === shown.length &&
    files.every((file) => file.holds || file.problem === IS_A_PLAN);
  return { lines, note: isWhole ? undefined : "There may be more matches." };
}

async function checks(name: string, { finalSha, session }: Repository): Promise<Looked> {
  const all = await session.withFacts((facts) => facts.checks(finalSha));
  if ("unavailable" in all) return nothing("The checks cannot be read.");
  const named = all.filter((check) => check.name.toLowerCase().includes(name.toLowerCase()));
  const lines = named.map((check) => `${check.name}: ${check.status}`).sort();
  return lines.length > 0 ? { lines: within(lines, ROOM) } : nothing("No check has such a name.");
}

/** The lines of each file, or undefined where there is none. */
async function readMasked(
  refs: readonly { sha: string; path: string }[],
  { session, runtime }: Repository,
): Promise<Checked<string[] | undefined>[]> {
  const files = await session.withFacts((facts) => refs.map(({ sha, path }) => textAt(facts, sha, path)));
  const mask = await maskFor(files.flatMap((file) => file.holds && file.value || []), runtime.env);
  return files.map((file) =>
    file.holds ? holds(file.value === undefined ? undefined : splitLines(mask(file.value))) : file
  );
}

const IS_A_PLAN = "This file is a plan of answers to the review, which is not shown.";

function textAt(facts: Facts, sha: string, path: string): Checked<string | undefined> {
  if (!isInRepository(path)) return fails("A path has to start at the top of the repository, and stay inside it.");
  const file = facts.file(sha, path);
  if (file.kind === "missing") return holds(undefined);
  if (file.kind === "unreadable" || file.text.length > LONGEST_FILE) {
    return fails("This is not a text file, or is too large.");
  }
  // A committed plan holds the first model's reasons, which the challenger must not see.
  return isPlanFile(facts, sha, path) ? fails(IS_A_PLAN) : holds(file.text);
}

function nothing(note: string): Looked {
  return { lines: [], note };
}
