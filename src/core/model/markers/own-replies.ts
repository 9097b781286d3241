// A marked part of a comment, as a reply of ours.
import { textHash } from "../hash.ts";
import type { Comment, OurReply } from "../review.ts";
import { isProvablyGarbled } from "./garbling.ts";
import type { MarkedPart } from "./markers.ts";

export function replyOf(part: MarkedPart, comment: Comment): OurReply {
  return {
    comment,
    text: part.text,
    disposition: part.disposition,
    ...(part.seen !== undefined && { seen: part.seen, textHash: part.textHash, bodySha256: part.bodySha256 }),
    ...(part.finalSha && { finalSha: part.finalSha }),
    ...(part.requestIds && { requestIds: part.requestIds, supersedesReplyId: part.supersedesReplyId }),
    condition: conditionOf(part, comment),
  };
}

// guard: a correction is recognised
export function conditionOf(part: MarkedPart, comment: Comment): OurReply["condition"] {
  if (part.amended) return "corrected";
  if (part.textHash === undefined) return "foreign";
  if (textHash(part.text) === part.textHash) return "intact";
  return !comment.edited || isProvablyGarbled(part.text, part.textHash) ? "garbled" : "corrected";
}
