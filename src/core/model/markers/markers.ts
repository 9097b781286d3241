import { recentResults } from "../../../lib/recent-results.ts";
import { normalise, sha256, textHash, trimReply } from "../hash.ts";
import type { Comment } from "../review.ts";
import { MARKER_NAME } from "../text/live-text.ts";
import { quotedAt } from "../text/quoted.ts";
import { isProvablyGarbled } from "./garbling.ts";

export interface MarkerFields {
  platform: string;
  itemKind: string;
  itemId: string;
  bodySha256: string;
  /** A verdict, or for several actions a list such as `1:fixed,3:incorrect`. */
  disposition: string;
  /** For a list: the id of the request that each of those verdicts is for. An action without an id has an empty one. */
  requestIds?: readonly string[];
  finalSha: string;
  supersedesReplyId: string | null;
  seen: string;
  /** For a finding: what the next report is matched by. */
  rule?: string;
  fingerprint?: string;
}

/** A marker and the text that it closes. */
export interface MarkedPart {
  text: string;
  /** Absent from a `claude-pr-review` marker, which answers the thread that it stands in. */
  itemId?: string;
  disposition: string;
  /** Only our own format has these five. */
  finalSha?: string;
  requestIds?: string[];
  bodySha256?: string;
  seen?: string;
  textHash?: string;
  supersedesReplyId?: string;
  rule?: string;
  fingerprint?: string;
  /** The marker itself, as it stands in the body. */
  markerLine: string;
  /** Set when words follow the body's last marker. They end `text`. */
  amended?: true;
}

type Claim = Omit<MarkedPart, "text" | "markerLine" | "amended">;

const MARKER = new RegExp(
  [
    String.raw`<!-- threadplan:v1 (?<ours>\{[^\n<>]*\}) -->`,
    String.raw`(?:<!-- ?|^)resolve-review-comments:v1 (?<resolve>\{[^\n<>]*\})(?: ?-->)?`,
    String.raw`<!-- triage-existing-review-comments: comment_id=(?<triage>\d+) -->`,
    String.raw`<!-- claude-pr-review-marker:v1 -->(?:\s*<!-- claude-pr-review-action:(?<action>resolve|clarify) -->)*`,
  ].join("|"),
  "gm",
);

const MARKER_START = /<!--\s*(?:threadplan|resolve-review-comments):v\d/g;

/** What each disposition of a `resolve-review-comments` marker can mean in our verdicts. */
const RESOLVE_DISPOSITIONS = new Map([
  ["Implement", "fixed"],
  ["Superseded", "superseded"],
  ["Skip", "incorrect|declined|rejection-upheld|answered"],
  ["Context", "context"],
  ["Mixed", "*"],
]);

export function withMarker(text: string, fields: MarkerFields): string {
  const json = JSON.stringify({
    platform: fields.platform,
    item_kind: fields.itemKind,
    item_id: fields.itemId,
    body_sha256: fields.bodySha256,
    disposition: fields.disposition,
    requests: fields.requestIds?.join(","),
    final_sha: fields.finalSha,
    supersedes_reply_id: fields.supersedesReplyId,
    seen: fields.seen,
    text: textHash(text),
    rule: fields.rule,
    fingerprint: fields.fingerprint,
  });
  // Nothing in it may close the comment, and as plain ASCII it survives whatever garbles the text.
  const safe = json.replace(/[<>]|-(?=-)|[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return `${trimReply(text)}\n\n<!-- threadplan:v1 ${safe} -->`;
}

// An apply reads every reply again before each write, and parsing Markdown is slow.
const recentMarkers = recentResults<RegExpExecArray[]>(1000);

/** The marked parts of a body, in order. Whether its author is to be believed is for the caller to decide. */
// guard: our marker is recognised
export function readMarked(body: string): MarkedPart[] {
  if (body.search(MARKER_NAME) === -1) return [];
  const source = normalise(body);
  const parts: MarkedPart[] = [];
  let done = 0;
  for (const match of recentMarkers(source, () => unquotedMarkers(source))) {
    const text = normalise(source.slice(done, match.index));
    const claim = claimOf(match.groups!, text);
    if (!claim) continue;
    parts.push({ text, ...claim, markerLine: match[0] });
    done = match.index + match[0].length;
  }
  const last = parts.at(-1);
  const added = normalise(source.slice(done));
  return last && added
    ? parts.with(-1, { ...last, text: normalise(`${last.text}\n\n${added}`), amended: true })
    : parts;
}

/** Whether a marker begins in the body, outside any quotation, and cannot be read. */
export function hasMalformedMarker(body: string): boolean {
  const source = normalise(body);
  const starts = [...source.matchAll(MARKER_START)].map(({ index }) => index);
  if (starts.length === 0) return false;
  const read = readMarked(body).map(({ markerLine }) => markerLine);
  const { quoted } = quotedAt(source, starts);
  return starts.some((start, at) => !quoted[at] && !read.some((line) => source.startsWith(line, start)));
}

function unquotedMarkers(source: string): RegExpExecArray[] {
  const all = [...source.matchAll(MARKER)];
  if (all.length === 0) return [];
  const { quoted, isExact } = quotedAt(source, all.map(({ index }) => index));
  // If the hash matches, the text is exactly our reply and is not quoted. Missing it would post the reply again.
  const closesItsText = ({ index, groups }: RegExpExecArray, before?: RegExpExecArray): boolean =>
    stringFields(groups?.ours ?? "{}").text ===
      textHash(source.slice(before ? before.index + before[0].length : 0, index));
  for (const [at, match] of all.entries()) {
    if (!isExact && quoted[at] && !quoted[at - 1] && closesItsText(match, all[at - 1])) quoted[at] = false;
  }
  return all.filter((_, at) => !quoted[at]);
}

/** What a marker records of the comment that its reply answers. */
export function bodyHashOf({ body, fingerprint }: Comment): string {
  return fingerprint ?? `sha256:${sha256(body)}`;
}

/** Whether the disposition is an older tool's, which answered the conversation as a whole. */
export function isForWhole(disposition: string): boolean {
  return disposition === "*" || disposition.includes("|");
}

/** Whether a published reply already states every verdict that is wanted. */
export function covers(published: string, wanted: string): boolean {
  if (published === "*" || published === wanted) return true;
  if (!wanted) return false;
  if (isForWhole(published)) {
    return statementsOf(wanted).every(([, verdict]) => published.split("|").includes(verdict));
  }
  const stated = new Map(statementsOf(published));
  return statementsOf(wanted).every(([index, verdict]) => stated.get(index) === verdict);
}

/** Recognises a draft comment that holds our words and nobody else's. */
export function ownDraftComment(
  body: string,
): { itemId: string; disposition: string; seen: string; textHash: string; garbled: boolean } | undefined {
  const [part, ...others] = readMarked(body);
  if (!part || part.amended || others.length > 0) return undefined;
  const { itemId, disposition, seen, textHash: sentHash } = part;
  if (itemId === undefined || seen === undefined || sentHash === undefined) return undefined;
  const garbled = textHash(part.text) !== sentHash;
  if (garbled && !isProvablyGarbled(part.text, sentHash)) return undefined;
  return { itemId, disposition, seen, textHash: sentHash, garbled };
}

type Statement = [index: number, verdict: string];

/** Each verdict with the index of its action. A verdict without a number is the first action's. */
export function statementsOf(disposition: string): Statement[] {
  return disposition.split(",").filter(Boolean).map((statement) => {
    const [, number = "1", verdict = statement] = /^(\d+):(.*)$/.exec(statement) ?? [];
    return [Number(number) - 1, verdict];
  });
}

export function dispositionFrom(statements: readonly Statement[]): string {
  // The first action goes unnumbered, so that adding a second one does not make the old reply look superseded.
  if (statements.length === 1 && statements[0]![0] === 0) return statements[0]![1];
  return statements.toSorted(([a], [b]) => a - b).map(([index, verdict]) => `${index + 1}:${verdict}`).join(",");
}

function claimOf(groups: Record<string, string | undefined>, text: string): Claim | undefined {
  const { ours, resolve, triage, action } = groups;
  if (triage !== undefined) return { itemId: triage, disposition: "*" };
  const json = ours ?? resolve;
  if (json === undefined) {
    // The first `claude-pr-review` replies had no action marker, and are told apart by their wording.
    const resolves = action ? action === "resolve" : text.startsWith("Resolved -- addressed in this revision.");
    return { disposition: resolves ? "fixed" : "confirmed|rejection-disputed" };
  }
  const fields = stringFields(json);
  const { item_id: itemId, seen, text: sentHash, supersedes_reply_id: supersedesReplyId, rule, fingerprint } = fields;
  const disposition = ours ? fields.disposition : RESOLVE_DISPOSITIONS.get(fields.disposition ?? "");
  if (itemId === undefined || disposition === undefined) return undefined;
  const claim = {
    itemId,
    disposition,
    ...(supersedesReplyId && { supersedesReplyId }),
    ...(rule && { rule }),
    ...(fingerprint && { fingerprint }),
  };
  if (!ours) return claim;
  if (seen === undefined || sentHash === undefined) return undefined;
  const listed = fields.requests !== undefined && { requestIds: fields.requests.split(",") };
  return { ...claim, seen, textHash: sentHash, bodySha256: fields.body_sha256, finalSha: fields.final_sha, ...listed };
}

function stringFields(json: string): Record<string, string | undefined> {
  try {
    const entries = Object.entries<unknown>(JSON.parse(json));
    return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
  } catch {
    return {};
  }
}
