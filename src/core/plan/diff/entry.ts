// What changed in one conversation between two plans.
import { canonical } from "../../../lib/canonical.ts";
import { textHash, trimReply } from "../../model/hash.ts";
import { parsePlace } from "../../model/place.ts";
import { codeInStaleMark } from "../../triage/decide/released-wording.ts";
import { isOwnText, isTyped, type Item, replyText } from "../../triage/replies/replies.ts";
import { isStaleBecause } from "../../triage/ledger/stale-marks.ts";
import type { Action, Entry, Evidence } from "../../triage/schema.ts";
import { isLeft } from "../left.ts";
import { pairActions } from "../pairing.ts";
import type { EntryChange } from "./schema.ts";

/** In a template's words and in its permalinks. */
const COMMITS_AND_LINES = /\b[0-9a-f]{7,64}\b|:\d+(-\d+)?(?=`)|#L\d+(-L?\d+)?/g;

/** Undefined when nothing changed. At least one of `before` and `after` is present. */
export function entryChange(before: Item | undefined, after: Item | undefined): EntryChange | undefined {
  const { entry: { key, kind, by, at, url, actions }, observation: { id } } = (after ?? before)!;
  const comments = exists(before) && exists(after) && kind !== "summary" ? commentChanges(before!, after!) : [];
  const events = eventsOf(before, after, comments.length > 0)
    .filter((event) => !isOwnText(kind) || (event !== "new" && event !== "gone"));
  const verdicts = after && !isOwnText(kind) ? verdictChanges(before, after) : [];
  const reply = after || isOwnText(kind) ? replyChange(before, after) : undefined;
  const [held, holds] = [before, after].map((item) => item?.entry.resolve === false);
  const resolve = after && held !== holds ? { before: !held, after: !holds } : undefined;
  const own = after ? actionReplyChanges(before, after) : [];
  if (events.length + verdicts.length + own.length === 0 && !reply && !resolve) return undefined;
  const change = { key, id, kind, by, at, url, claim: actions[0]!.claim, events, comments, verdicts, reply, resolve };
  return own.length > 0 ? { ...change, action_replies: own } : change;
}

/** What a change asks of the reader. `entry` is the later side, and `hasSteps` says that it still has writes to come. */
export function standingOf(change: EntryChange, entry: Entry, hasSteps: boolean): EntryChange["standing"] {
  const { events, verdicts } = change;
  const needsLook = (action: Action): boolean => isLeft(entry, action) || !!action.second_look;
  const hasNews = events.some((event) => event === "new" || event === "changed" || event === "reopened");
  if (hasNews && entry.actions.some(needsLook)) return "needs-you";
  if (verdicts.some(({ after }) => after && needsLook(after))) return "needs-you";
  const isOnlyOurs = events.includes("answered") && !events.includes("changed") && !events.includes("reopened");
  return isOnlyOurs && !hasSteps ? "published" : undefined;
}

function exists(item: Item | undefined): boolean {
  return !!item && item.entry.state !== "deleted";
}

function eventsOf(before: Item | undefined, after: Item | undefined, isChanged: boolean): EntryChange["events"] {
  if (!after || !exists(after)) return exists(before) ? ["gone"] : [];
  const [was, now] = [before?.observation, after.observation];
  const [wasResolved, isResolved] = [before?.entry.state === "resolved", after.entry.state === "resolved"];
  // When our latest reply is deleted, an older one takes its place, and that is no new answer.
  const isOlder = now.published?.id !== was?.published?.id && was?.comments.some(({ id }) => id === now.published?.id);
  const isAnswered = !!now.published && !isOlder &&
    (now.published.id !== was?.published?.id || now.published.text !== was.published.text);
  const happened = {
    new: !exists(before),
    changed: isChanged,
    answered: isAnswered,
    // A thread can be resolved and reopened between two plans, which only the count shows.
    reopened: !!was && ((wasResolved && !isResolved) || (now.reopened ?? 0) > (was.reopened ?? 0)),
    resolved: isResolved && !wasResolved,
  };
  return (Object.keys(happened) as (keyof typeof happened)[]).filter((event) => happened[event]);
}

function commentChanges(before: Item, after: Item): EntryChange["comments"] {
  const [was, now] = [before, after].map(({ observation }) =>
    new Map(observation.comments.filter(({ role }) => role !== "deleted").map((comment) => [comment.id, comment]))
  );
  // Without its snapshot line, a side says nothing of its comments.
  if (!was?.size || !now?.size) return [];
  const written = [...now.values()].filter(({ id, role, hash }) => !role && was.get(id)?.hash !== hash);
  const deleted = [...was.values()].filter(({ id, role }) => role !== "acknowledgement" && !now.has(id));
  return [
    ...written.map(({ id }) => ({
      id,
      change: was.has(id) ? "edited" as const : "added" as const,
      ...authorAndExcerpt(after, id),
    })),
    ...repliesOfOtherPlans(before, after).map((id) => ({
      id,
      change: was.has(id) ? "edited" as const : "added" as const,
      ...authorAndExcerpt(after, id),
      marked: true,
    })),
    ...deleted.map(({ id }) => ({ id, change: "deleted" as const, ...authorAndExcerpt(before, id) })),
  ];
}

/** The ids of the marked replies that are new or reworded, and that neither of these plans published. */
function repliesOfOtherPlans(before: Item, after: Item): string[] {
  const { entry, observation: { published, comments } } = after;
  if (!published) return [];
  const isUnseen = entry.actions.some((action) => isStaleBecause(action, "replied"));
  const isPlanned = [before, after].some((item) => textHash(replyText(item.entry) ?? "") === published.text);
  if (!isUnseen && (isPlanned || !published.theirs)) return [];
  const known = new Map(before.observation.comments.map(({ id, hash }) => [id, hash]));
  const author = authorAndExcerpt(after, published.id).by;
  return comments.filter(({ id, role, hash }) =>
    role === "ours" && known.get(id) !== hash && authorAndExcerpt(after, id).by === author
  ).map(({ id }) => id);
}

function authorAndExcerpt({ entry }: Item, comment: string): { by: string; says: string } {
  const followup = entry.followups?.find(({ id }) => id === comment);
  return { by: followup?.by ?? entry.by, says: followup?.says ?? entry.actions[0]!.claim };
}

function verdictChanges(before: Item | undefined, after: Item): EntryChange["verdicts"] {
  const earlier = before?.entry.actions ?? [];
  return pairActions(after.entry.actions, earlier).flatMap(([now, was], index) => {
    if (!before && now?.verdict === "undecided") return [];
    // The mark for a second look goes by itself once the reply is out, so only gaining it is news.
    const isNewlyMarked = now?.second_look && !was?.second_look;
    if (now && was && meaningOf(now) === meaningOf(was) && !isNewlyMarked) return [];
    return [{ action: (now ? index : earlier.indexOf(was!)) + 1, before: was, after: now }];
  });
}

/** Leaves out line numbers and commits, which change as the code moves while the decision stays the same. */
function meaningOf(action: Action): string {
  const { verdict, decided_by = "person", stale, evidence = [], accepted } = action;
  const pieces = evidence.map((piece) => canonical(substanceOf(piece)));
  const doubt = stale && (action.stale_code ?? codeInStaleMark(action) ?? "stale");
  return canonical([verdict, decided_by, doubt, pieces.sort(), { ...accepted, hash: undefined }]);
}

function substanceOf(piece: Evidence): unknown {
  if ("quote" in piece) return [parsePlace(piece.at).path, piece.quote];
  return "attest" in piece ? piece.attest : piece;
}

function actionReplyChanges(before: Item | undefined, after: Item): NonNullable<EntryChange["action_replies"]> {
  const earlier = before?.entry.actions ?? [];
  return pairActions(after.entry.actions, earlier).flatMap(([now, was], index) => {
    const [old, words] = [was, now].map((action) => trimReply(action?.reply ?? "") || undefined);
    return old === words ? [] : [{ action: (now ? index : earlier.indexOf(was!)) + 1, before: old, after: words }];
  });
}

function replyChange(before: Item | undefined, after: Item | undefined): EntryChange["reply"] {
  const [was = "", now = ""] = [before, after].map((item) => trimReply(item?.entry.reply ?? ""));
  if (was === now) return undefined;
  if (![before, after].some((item) => item && isTyped(item))) {
    const wording = (template: string): string => template.replace(COMMITS_AND_LINES, "");
    const wasPublished = now === "" && !!after?.observation.published;
    if (wasPublished || wording(was) === wording(now)) return undefined;
  }
  return { before: was || undefined, after: now || undefined };
}
