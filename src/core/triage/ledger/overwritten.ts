// Many bots keep one comment and overwrite it on each run. A run that failed, or that saw the same code, has not shown
// that a finding is gone, so the plan keeps the finding until a review of newer code leaves it out.
import { noticeIn } from "../../model/bots/notices.ts";
import { placeIn } from "../../model/requests/places.ts";
import { severityOf } from "../../model/requests/severity.ts";
import { mayAsk } from "../../model/requests/wording.ts";
import type { Conversation } from "../../model/review.ts";
import { excerptOf } from "../../model/text/excerpt.ts";
import type { Item } from "../replies/replies.ts";
import type { Action } from "../schema.ts";
import { isMereNotice, noticeOf } from "./reviewed.ts";

export interface Heads {
  /** The head at the last plan, and the head now. */
  before?: string;
  now: string;
}

/** A comment that is one request has no id for it. It gets this one if the bot overwrites it with a list of requests. */
const WHOLE_ID = "earlier";

/** How a comment opens while its run goes on, or after an error that is no known notice. */
const UNFINISHED =
  /^\W*reviewing\b|^\W*(?:\w+ )?(?:\w*error|exception|fatal|traceback)(?::| \d| \()|\b(?:in progress|is (?:now |still )?(?:working|reviewing|analy[sz]ing)|please wait|went wrong|try again later)\b/i;
const CONCLUSION =
  /\b(?:(?:no|0|zero) (?:\w+ ){0,2}(?:issues|bugs|problems|defects|findings|concerns|comments|suggestions)|(?:did not|didn't) find any|lgtm|looks good|(?:safe|ready) to merge|score: ?\d|(?:gates?|checks) passed|up to standards)/i;

/** The last plan's actions, with `overwritten` on those that the comment has lost and that still stand. */
export function withOverwritten(before: Item, conversation: Conversation, heads: Heads): Action[] {
  const { author, comment } = conversation.opening;
  const isEdited = isEditedSince(before, conversation);
  return before.entry.actions.map(({ overwritten, ...action }, index): Action => {
    if (!(isEdited || overwritten) || !isSticky(conversation) || action.verdict === "context") return action;
    const isBotsRequest = !!action.id || (index === 0 && !noticeIn(action.claim, author));
    if (!isBotsRequest || !isLost(action, conversation)) return action;
    const lastSeenAt = overwritten ?? before.observation.since ?? heads.before ?? heads.now;
    if (isEdited && isFinishedReview(conversation) && lastSeenAt !== heads.now) return action;
    const isAmongOthers = action.verdict === "undecided" && !!comment.requests?.length;
    return { ...action, id: action.id ?? (isAmongOthers ? WHOLE_ID : undefined), overwritten: lastSeenAt };
  });
}

/**
 * The first head at which the comment read as it does now. Its bot may still be reviewing a later one.
 * It is recorded from the start, so that a push does not change the line of every such comment.
 */
export function unchangedSince(before: Item | undefined, conversation: Conversation, heads: Heads): string | undefined {
  if (!isSticky(conversation)) return undefined;
  if (!before || isEditedSince(before, conversation)) return heads.now;
  return before.observation.since ?? (heads.before === heads.now ? undefined : heads.before);
}

/** A bot's review in the description goes when anyone rewrites that. Only the round that notices it warns. */
export function wipedFromDescription(earlier: readonly Item[], items: readonly Item[]): string[] {
  const gone = new Set(items.flatMap(({ entry }) => entry.state === "deleted" ? entry.key : []));
  return earlier.filter(({ entry }) => entry.kind === "description" && entry.state !== "deleted" && gone.has(entry.key))
    .flatMap(({ entry: { key, by, actions } }) =>
      actions.filter(({ verdict }) => verdict === "undecided").map(({ claim }) =>
        `${key}: the description no longer holds the review by ${by}, and this request was never decided: ${claim}`
      )
    );
}

/** Whether the comment holds findings, or says that there are none. Any other text shows nothing about the code. */
function isFinishedReview(conversation: Conversation): boolean {
  const { body, requests } = conversation.opening.comment;
  if (noticeOf(conversation) || isUnfinished(body)) return false;
  if (requests?.length || CONCLUSION.test(body)) return true;
  return !requests && (!!severityOf(body) || !!placeIn(body)?.lines || mayAsk(excerptOf(body, 2000)));
}

function isUnfinished(body: string): boolean {
  const isChecklist = /^ *[-*] \[x\] /im.test(body) && /^ *[-*] \[ \] /m.test(body) && !placeIn(body)?.lines;
  return UNFINISHED.test(excerptOf(body)) || (isChecklist && !CONCLUSION.test(body));
}

function isSticky({ opening: { author, comment }, kind, thread }: Conversation): boolean {
  return author.bot && kind !== "output" && thread?.path === undefined && !thread?.resolved && !comment.shelved;
}

function isEditedSince({ observation }: Item, { opening }: Conversation): boolean {
  return observation.comments[0]?.hash !== opening.hash;
}

function isLost({ id, claim }: Action, conversation: Conversation): boolean {
  const { requests, body } = conversation.opening.comment;
  if (id && id !== WHOLE_ID) return !requests?.some((request) => request.id === id);
  if (requests?.length === 0 || isMereNotice(conversation)) return true;
  // The comment may only have been reworded, unless the code that the claim named is no longer in it.
  const named = claim.match(/(?<=`)[^`\s]+(?=`)|[\w/-]+\.[a-z]\w*:\d+/g) ?? [];
  if (named.length === 0) return isUnfinished(body) && !UNFINISHED.test(claim);
  return !named.some((name) => body.includes(name.replace(/:[\d-]+$/, "")));
}
