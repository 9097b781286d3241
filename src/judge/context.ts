// Chooses what a judge may see of one request.
import { sameActor } from "../core/model/actors.ts";
import { parsePlace, type Place } from "../core/model/place.ts";
import type { Actor, LineRange } from "../core/model/review.ts";
import type { Closing } from "../core/triage/models/challenge.ts";
import { type Checked, fails, holds } from "../core/triage/facts.ts";
import type { LiveRequest, TriageContext } from "../core/triage/requests.ts";
import { neutralText } from "./neutral.ts";
import type { Mask } from "./masks.ts";

export const LONGEST_FILE = 500_000;
const LONGEST_BODY = 60_000;
const LONGEST_CONVERSATION = 20_000;

interface JudgeTurn {
  role: "reviewer" | "author" | "other";
  text: string;
}

/** A file, whole, and the lines in it that matter. It has no text if there is no such file any more. */
export interface Source extends Place {
  when: "then" | "now";
  text?: string;
  /** Where to look when the commented lines cannot be placed. */
  near?: LineRange;
}

export interface JudgeCase {
  claim: string;
  conversation: JudgeTurn[];
  reviewed?: string;
  /** The commented file at the reviewed commit, and at the final one. */
  old?: Source;
  now?: Source;
  /** The files that have changed since the review, where that is known. */
  changed?: readonly string[];
  /** For the challenger: what the first model concluded, without its words, and the files that it cited. */
  closing?: Closing;
  cited: Source[];
}

/** Its secrets are not masked yet. */
export function judgeCaseOf(request: LiveRequest, context: TriageContext, closing?: Closing): Checked<JudgeCase> {
  const { asked, conversation: { opening, remarks, thread }, item, origin, place } = request;
  const { facts, finalSha, pullAuthor } = context;
  const { reviewed } = item.observation;
  const sourceAt = (when: Source["when"], { path, lines }: Place): Checked<Source> => {
    const file = facts.file(when === "now" ? finalSha : reviewed!, path);
    if (file.kind === "unreadable") return fails(`${path} cannot be read: ${file.reason}`);
    if (file.kind === "missing") return holds({ when, path });
    return file.text.length > LONGEST_FILE
      ? fails(`${path} is too large`)
      : holds({ when, path, lines, text: file.text });
  };
  // The lines of a thread on removed code are numbered in the base, not in the reviewed commit.
  const before = origin && reviewed && thread?.side !== "old" ? sourceAt("then", origin) : undefined;
  const after = place ?? origin ? sourceAt("now", place ?? origin!) : undefined;
  const cited = (closing?.evidence ?? []).flatMap((piece) =>
    "at" in piece ? sourceAt("now", parsePlace(piece.at)) : []
  );
  const changed = reviewed ? facts.changedPaths(reviewed, finalSha) : undefined;
  if (after && !after.holds) return after;
  const code = {
    old: before?.holds && before.value.text !== undefined ? before.value : undefined,
    now: after && { ...after.value, lines: place?.lines, near: origin?.lines },
    cited: cited.flatMap((source) => source.holds ? source.value : []),
  };

  // A conversation is never cut: the part left out could be the objection.
  const bodies = remarks.map((remark) =>
    remark === opening ? request.text : request.conversation.replies
      .find((reply) => remark.role === "ours" && reply.comment === remark.comment)?.text ?? remark.comment.body
  );
  const tooLong = fails("the conversation is too long to be read whole");
  if (bodies.some((body) => body.length > LONGEST_BODY)) return tooLong;
  const participants = [pullAuthor, ...remarks.map((remark) => remark.author)];
  const roleOf = (author: Actor): JudgeTurn["role"] => {
    if (sameActor(author, opening.author)) return "reviewer";
    return sameActor(author, pullAuthor) ? "author" : "other";
  };
  const conversation = remarks.map(({ author }, index) => ({
    role: roleOf(author),
    text: neutralText(bodies[index]!, author, participants),
  }));
  if (conversation.reduce((sum, { text }) => sum + text.length, 0) > LONGEST_CONVERSATION) return tooLong;
  const claim = neutralText(
    asked.claim.slice(0, LONGEST_CONVERSATION),
    { ...opening.author, bot: false },
    participants,
  );
  return holds({ claim, conversation, reviewed, changed, closing, ...code });
}

export function textsOf({ claim, conversation, old, now, cited }: JudgeCase): string[] {
  return [claim, ...[...conversation, old, now, ...cited].flatMap((part) => part?.text ?? [])];
}

export function masked(one: JudgeCase, mask: Mask): JudgeCase {
  const hide = <T extends { text?: string }>(part: T): T => part.text ? { ...part, text: mask(part.text) } : part;
  const evidence = one.closing?.evidence?.map((piece) => {
    if ("quote" in piece) return { ...piece, quote: mask(piece.quote) };
    return "gone" in piece ? { ...piece, gone: mask(piece.gone) } : piece;
  });
  return {
    ...one,
    ...{ claim: mask(one.claim), conversation: one.conversation.map(hide), cited: one.cited.map(hide) },
    ...{ old: one.old && hide(one.old), now: one.now && hide(one.now) },
    closing: one.closing && { ...one.closing, evidence },
  };
}
