// Everything that is needed to judge some requests, in one answer of bounded size.
import { formatPlace, parsePlace, shortSha } from "../../core/model/place.ts";
import type { Conversation } from "../../core/model/review.ts";
import { maskerFor } from "../../core/model/text/secrets.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { hasSeveralPoints } from "../../core/triage/advice/points.ts";
import { changesSince } from "../../core/triage/ledger/observe.ts";
import type { CodeReader } from "../../git/ports.ts";
import { type Code, compare, versionOf } from "../inspect/code.ts";
import { anchorOf, reviewedSha, type ShownRequest } from "../inspect/requests.ts";
import { spokenIn } from "./comments.ts";
import { excerptOf, numbered } from "./excerpt.ts";
import { standingOf } from "./list.ts";
import { linesNamedIn } from "./named-lines.ts";
import type { Remark, RemarkDetails } from "./schema.ts";

/** Agents' hosts cut a longer answer off, or put it in a file. */
const MOST_CHARACTERS = 40_000;

export async function detailsOf(
  requests: readonly ShownRequest[],
  plan: Plan,
  conversations: ReadonlyMap<string, Conversation>,
  reader: CodeReader,
): Promise<RemarkDetails> {
  const codes = await codeFor(requests, plan, reader);
  const said = [...new Set(requests.map(({ observation }) => conversations.get(observation.id)))];
  const mask = await maskerFor(said.flatMap((one) => one?.remarks.map(({ comment }) => comment.body) ?? []));
  const remarks: Remark[] = [];
  const files = new Map<string, { lines: string[]; shown: number[] }>();
  let size = 0;
  for (const [index, request] of requests.entries()) {
    const code = codes[index];
    const { shown, ...remark } = remarkOf(request, conversations.get(request.observation.id), code, mask);
    size += JSON.stringify(remark).length + numbered(code?.now.lines ?? [], shown).length;
    if (size > MOST_CHARACTERS && remarks.length > 0) break;
    const reviewed = reviewedSha(request, plan);
    remarks.push({ ...remark, reviewed: reviewed === plan.target.final_sha ? undefined : shortSha(reviewed) });
    if (!code || shown.length === 0) continue;
    files.set(code.path, { lines: code.now.lines, shown: [...files.get(code.path)?.shown ?? [], ...shown] });
  }
  return {
    commit: shortSha(plan.target.final_sha),
    remarks,
    files: [...files].map(([path, { lines, shown }]) => ({ path, untrusted_code: numbered(lines, shown) })),
    ask_again: remarks.length < requests.length ? requests.slice(remarks.length).map(({ id }) => id) : undefined,
  };
}

/** Each request's file, then and now. A file that was renamed is compared across its two names. */
async function codeFor(
  requests: readonly ShownRequest[],
  plan: Plan,
  reader: CodeReader,
): Promise<(Code | undefined)[]> {
  const pairs = requests.map((request) => {
    const at = request.action.at ?? request.entry.at;
    const path = at === undefined ? anchorOf(request)?.path : parsePlace(at).path;
    return path === undefined ? [] : [
      { sha: reviewedSha(request, plan), path: anchorOf(request)?.path ?? path },
      { sha: plan.target.final_sha, path },
    ];
  });
  const files = await reader.readFiles(pairs.flat());
  return pairs.map(([old, now]) =>
    old && now && compare(now.path, versionOf(old.sha, files.shift()!), versionOf(now.sha, files.shift()!))
  );
}

function remarkOf(
  request: ShownRequest,
  conversation: Conversation | undefined,
  code: Code | undefined,
  mask: (text: string) => string,
): Remark & { shown: number[] } {
  const { action, entry } = request;
  const standing = standingOf(request);
  const was = anchorOf(request);
  const isOnBase = conversation?.thread?.side === "old";
  const isAdrift = ["ambiguous", "lost"].includes(action.anchor ?? entry.anchor ?? "");
  const at = standing.at && (isOnBase || !isAdrift) ? parsePlace(standing.at).lines : undefined;
  const spoken = conversation && spokenIn(request, conversation, mask);
  const named = code && !isOnBase ? linesNamedIn(spoken?.comments[0]?.untrusted_text ?? "", code.path) : [];
  const excerpt = code && excerptOf(code, isOnBase ? undefined : was?.lines, at, named);
  const news = conversation ? changesSince(request.observation, conversation) : ["the conversation was deleted"];
  const notes = [
    news.length > 0 && `Newer than the plan, which has to be refreshed: ${news.join("; ")}.`,
    action.stale && `Its verdict is stale (${action.stale_code ?? "changed"}).`,
    standing.state === "stale" && !action.stale && "Its file has changed since the proposal.",
    standing.state === "unsettled" && action.note && mask(action.note),
    entry.state === "resolved" && "The thread is resolved.",
    isOnBase && "It is on lines that the change removes, and its line numbers are the base's.",
    isAdrift && "Its lines were not found again, so `at` counts in the reviewed commit.",
    hasSeveralPoints(spoken?.comments[0]?.untrusted_text ?? "") && "It seems to make several points.",
  ].filter((note): note is string => !!note);
  return {
    ...standing,
    was: was && formatPlace(was) !== standing.at ? formatPlace(was) : undefined,
    notes: notes.length > 0 ? notes : undefined,
    comments: [],
    ...spoken,
    shown: [],
    ...excerpt,
    omitted: [spoken?.omitted, excerpt?.omitted].filter(Boolean).join(" ") || undefined,
  };
}
