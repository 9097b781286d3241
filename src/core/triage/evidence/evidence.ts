import { formatPlace, parsePlace, type Place, shortSha } from "../../model/place.ts";
import type { Comment, Conversation } from "../../model/review.ts";
import { suggestedRange, suggestionOf } from "../../model/suggestion.ts";
import { flatten, linesAt, sliceLines, splitLines, survivingLines } from "../anchors/lines.ts";
import { isPlanFile } from "../anchors/plan-files.ts";
import { type Checked, type Facts, fails, holds } from "../facts.ts";
import type { Evidence, Observation } from "../schema.ts";
import type { Verdict } from "../verdicts.ts";
import { isSuggestionApplied } from "./applied-suggestion.ts";
import { whyCommitIsMissing } from "./named-commits.ts";
import { standsUnquoted } from "./quotations.ts";
import { remains } from "./removed-text.ts";

const MAX_QUOTE_LENGTH = 300;
const COMMENT_START = /^(?:\/[/*]|#|--|<!--|;)/;

/** What a piece of evidence is checked against. */
export interface EvidenceContext {
  finalSha: string;
  observation: Pick<Observation, "anchor" | "reviewed">;
  /** Only a suggestion needs the live conversation. */
  conversation?: Conversation;
  facts: Facts;
}

export type Quote = Extract<Evidence, { quote: string }>;
type Gone = Extract<Evidence, { gone: string }>;
type Attestation = Extract<Evidence, { attest: string }>;

/** Every piece has to hold, since the reply cites them all. A quote that merely moved comes back at its new place. */
export function checkEvidence(
  verdict: Verdict,
  evidence: readonly Evidence[],
  subject: EvidenceContext,
): Checked<Evidence[]> {
  const current: Evidence[] = [];
  for (const piece of evidence) {
    const checked = checkPiece(piece, subject);
    if (!checked.holds) return checked;
    current.push(checked.value);
  }
  if (verdict !== "fixed" && !(verdict === "superseded" && anchorStands(subject))) return holds(current);
  const attested = current.flatMap((piece) => "attest" in piece ? [piece.attest] : []).join("\n");
  const missing = whyCommitIsMissing(attested, subject.finalSha, subject.facts);
  if (missing) return fails(missing);
  const problems = current.map((piece) => whyItShowsNoChange(piece, subject));
  return problems.length > 0 && problems.every(Boolean) ? fails(problems[0]!) : holds(current);
}

/** The text that stands at a place, as evidence quotes it. */
export function quoteAt(facts: Facts, sha: string, { path, lines }: Place): Checked<string> {
  if (!lines || lines.start < 1 || lines.end < lines.start) {
    return fails(`"${formatPlace({ path, lines })}" is not PATH:LINE or PATH:START-END`);
  }
  const file = linesAt(facts, sha, path);
  if (!file.holds) return file;
  if (lines.end > file.value.length) return fails(`${path} has ${file.value.length} lines at ${shortSha(sha)}`);
  const quote = [...flatten(sliceLines(file.value, lines))].slice(0, MAX_QUOTE_LENGTH).join("").trim();
  return quote ? holds(quote) : fails(`${formatPlace({ path, lines })} is blank at ${shortSha(sha)}`);
}

export function findComment(conversation: Conversation | undefined, id: string): Comment | undefined {
  return conversation?.remarks.find(({ comment }) => comment.number === id || comment.id === id)?.comment;
}

/** The text of every file that changed since the reviewed commit, by path: everywhere that code could have moved to. */
export function changedFiles(reviewed: string, { facts, finalSha }: EvidenceContext): Checked<Map<string, string[]>> {
  const paths = facts.changedPaths(reviewed, finalSha);
  if (!paths) return fails("too many files changed to rule out that the code moved; a full clone can tell");
  const files = new Map<string, string[]>();
  for (const path of paths) {
    const file = facts.file(finalSha, path);
    if (file.kind === "text" && !isPlanFile(facts, finalSha, path)) files.set(path, splitLines(file.text));
  }
  return holds(files);
}

/** While the commented lines are all still there, unchanged code cannot show that they are gone. */
function anchorStands({ observation: { anchor, reviewed }, facts, finalSha }: EvidenceContext): boolean {
  if (!anchor || !reviewed) return false;
  const place = parsePlace(anchor);
  const [commented, now] = [quoteAt(facts, reviewed, place), linesAt(facts, finalSha, place.path)];
  return commented.holds && now.holds && flatten(now.value).includes(commented.value);
}

function checkPiece(piece: Evidence, subject: EvidenceContext): Checked<Evidence> {
  if ("quote" in piece) return checkQuote(piece, subject);
  const problem = whyNotHeld(piece, subject);
  return problem ? fails(problem) : holds(piece);
}

function whyNotHeld(piece: Exclude<Evidence, Quote>, subject: EvidenceContext): string | undefined {
  if ("gone" in piece) return whyNotGone(piece, subject);
  if ("suggestion" in piece) return whyNotApplied(piece.suggestion, subject);
  if ("ran" in piece) return whyRunLapsed(piece, subject);
  if ("check" in piece) return whyNotPassed(piece.check, subject);
  return "findings" in piece ? whyNotReported(piece, subject) : whyLapsed(piece, subject);
}

// guard: a quote stands at the final commit
function checkQuote(piece: Quote, { facts, finalSha }: EvidenceContext): Checked<Evidence> {
  const { path, lines } = parsePlace(piece.at);
  const file = linesAt(facts, finalSha, path);
  if (!file.holds) return file;
  const quote = flatten(splitLines(piece.quote));
  const span = lines ? lines.end - lines.start : -1;
  const textFrom = (start: number): string => flatten(sliceLines(file.value, { start, end: start + span }));
  if (lines && lines.end <= file.value.length && standsIn(textFrom(lines.start), quote)) return holds(piece);
  // Away from its place, the quote has to lead its line.
  const [moved, ...others] = file.value.flatMap((line, index) =>
    line.trim() && textFrom(index + 1).startsWith(quote) ? [index + 1] : []
  );
  const absence = `the quoted text is not at ${piece.at} in ${shortSha(finalSha)}`;
  if (moved === undefined) return fails(absence);
  if (others.length > 0) {
    const places = others.length > 1 ? `${others.length + 1} other lines` : `lines ${moved} and ${others[0]}`;
    return fails(`${absence}; it stands at ${places}, so cite the one that you mean`);
  }
  const end = Math.min(moved + span, file.value.length);
  return holds({ ...piece, at: formatPlace({ path, lines: { start: moved, end } }) });
}

/** A quote may be part of a line, but code that was commented out no longer stands. */
function standsIn(text: string, quote: string): boolean {
  const at = text.indexOf(quote);
  return at !== -1 && !COMMENT_START.test(text.slice(0, at).split("\n").at(-1)!);
}

// guard: what is called gone is gone
function whyNotGone({ gone, from }: Gone, subject: EvidenceContext): string | undefined {
  const { facts, finalSha, observation: { reviewed } } = subject;
  if (!reviewed) return "this comment names no reviewed commit to compare with";
  const text = flatten(splitLines(gone));
  const before = linesAt(facts, reviewed, from);
  if (!before.holds) return before.problem;
  if (!flatten(before.value).includes(text)) return `that text was not in ${from} at ${shortSha(reviewed)}`;
  const after = facts.file(finalSha, from);
  if (after.kind === "unreadable") return `${from} cannot be read at ${shortSha(finalSha)}: ${after.reason}`;
  if (after.kind === "text" && remains(text, before.value, splitLines(after.text))) {
    return `that text is still in ${from} at ${shortSha(finalSha)}`;
  }
  const changed = changedFiles(reviewed, subject);
  if (!changed.holds) return changed.problem;
  for (const [path, lines] of changed.value) {
    if (!standsUnquoted(text, from, path, lines)) continue;
    const earlier = linesAt(facts, reviewed, path);
    if (!earlier.holds || !standsUnquoted(text, from, path, earlier.value)) return `that text moved to ${path}`;
  }
  return undefined;
}

// guard: a cited suggestion is applied
export function whyNotApplied(
  id: string,
  { conversation, observation, facts, finalSha }: EvidenceContext,
): string | undefined {
  const comment = findComment(conversation, id);
  const suggestion = comment && suggestionOf(comment.body);
  if (!suggestion) return `comment ${id} does not hold exactly one suggestion`;
  const thread = conversation?.thread;
  if (!thread?.path || !thread.reviewedLines || thread.side === "old" || !observation.reviewed) {
    return "the suggestion is not anchored to lines of the reviewed commit";
  }
  const [before, after] = [linesAt(facts, observation.reviewed, thread.path), linesAt(facts, finalSha, thread.path)];
  if (!before.holds) return before.problem;
  if (!after.holds) return after.problem;
  const anchor = suggestedRange(comment.body, thread.reviewedLines, thread);
  return isSuggestionApplied({ before: before.value, after: after.value, anchor, suggestion })
    ? undefined
    : `the suggestion is not applied at its anchor in ${shortSha(finalSha)}`;
}

// guard: a cited check has passed
function whyNotPassed(name: string, { facts, finalSha }: EvidenceContext): string | undefined {
  const checks = facts.checks(finalSha);
  if ("unavailable" in checks) return `the checks cannot be read: ${checks.unavailable}`;
  const named = checks.filter((check) => check.name === name);
  if (named.length === 0) {
    const known = [...new Set(checks.map((check) => check.name))].sort().slice(0, 12).join(", ");
    return `${shortSha(finalSha)} has no check named "${name}"${known ? ` (it has: ${known})` : ""}`;
  }
  // Unrelated workflows can share a job name, and we cannot tell which one was meant.
  const other = named.find((check) => check.status !== "passed");
  return other && `the check "${name}" has not passed at ${shortSha(finalSha)} (${other.status})`;
}

function whyRunLapsed({ ran, sha }: Extract<Evidence, { ran: string }>, subject: EvidenceContext): string | undefined {
  const { facts, finalSha } = subject;
  // The reply names the commit of the run, so that has to be in the branch still.
  const stands = sha === finalSha ||
    (facts.ancestry(sha, finalSha) === "ancestor" && !hasCodeChangedSince(sha, subject));
  return stands
    ? undefined
    : `the check "${ran}" was run at ${shortSha(sha)}, and the final commit is now ${shortSha(finalSha)}`;
}

/** Committing the plan changes no code. */
export function hasCodeChangedSince(sha: string, { facts, finalSha }: EvidenceContext): boolean {
  return facts.changedPaths(sha, finalSha)?.some((path) => !isPlanFile(facts, finalSha, path)) ?? true;
}

// guard: a report of findings is of the final commit
function whyNotReported(
  { findings: tool, sha }: Extract<Evidence, { findings: string }>,
  { conversation, finalSha }: EvidenceContext,
): string | undefined {
  if (sha !== finalSha) return `the report of ${tool} is of ${shortSha(sha)}, not of ${shortSha(finalSha)}`;
  return conversation && conversation.finding?.tool !== tool
    ? `this is not a thread that this account opened for ${tool}`
    : undefined;
}

// guard: an attestation lapses when its file changes
function whyLapsed({ sha }: Attestation, { observation, facts, finalSha }: EvidenceContext): string | undefined {
  if (!sha) return "the attestation names no commit";
  if (sha === finalSha || !observation.anchor) return undefined;
  const { path } = parsePlace(observation.anchor);
  const [then, now] = [facts.file(sha, path), facts.file(finalSha, path)];
  const same = then.kind === "text" && now.kind === "text"
    ? then.text === now.text
    : then.kind === "missing" && now.kind === "missing";
  return same ? undefined : `${path} is not what it was at ${shortSha(sha)}, when this was attested`;
}

// guard: a fix shows a change
export function whyItShowsNoChange(
  piece: Evidence,
  { observation, facts, finalSha }: EvidenceContext,
): string | undefined {
  const { reviewed, anchor } = observation;
  if (!("quote" in piece || "check" in piece || "ran" in piece)) return undefined;
  if (!reviewed) return anchor && "the reviewed commit is unknown, so no change can be shown";
  if (reviewed === finalSha) return `nothing has changed since the reviewed commit ${shortSha(reviewed)}`;
  if (!("quote" in piece)) return undefined;

  const { path, lines = { start: 1, end: 0 } } = parsePlace(piece.at);
  const isNew = facts.file(reviewed, path).kind === "missing";
  // A new file may be the reviewed one under another name, so it is compared with that one.
  const oldPath = isNew && anchor ? parsePlace(anchor).path : path;
  if (isNew && facts.file(reviewed, oldPath).kind === "missing") return undefined;
  const [before, after] = [linesAt(facts, reviewed, oldPath), linesAt(facts, finalSha, path)];
  if (!before.holds) return before.problem;
  if (!after.holds) return after.problem;
  const surviving = survivingLines(before.value, after.value);
  const kept = new Set(surviving?.values());
  const changed = sliceLines(after.value, lines).some((line, offset) =>
    surviving ? !kept.has(lines.start - 1 + offset) : !before.value.includes(line)
  );
  return changed ? undefined : `${piece.at} has not changed since the reviewed commit ${shortSha(reviewed)}`;
}
