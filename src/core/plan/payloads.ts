// The exact text of each write. Triggers are classified on it, and apply sends it.
import { BOTS } from "../model/bots/known-bots.ts";
import type { Capabilities } from "../model/capabilities.ts";
import { bodyHashOf, withMarker } from "../model/markers/markers.ts";
import type { Conversation } from "../model/review.ts";
import { dispositionOf, type Item, replyText } from "../triage/replies/replies.ts";
import { isCarried, writeKindOf } from "../triggers/order.ts";
import type { ProposedWrite } from "../triggers/writes.ts";
import type { Plan, Step } from "./schema.ts";
import { itemsOf, publishesText } from "./steps.ts";

const SAMPLE = "Thanks, this is addressed.";

export interface PayloadContext {
  platform: string;
  finalSha: string;
}

/** The plan's text with its marker. */
export function bodyOf(item: Item, kind: Step["do"], conversation: Conversation, where: PayloadContext): string {
  const { entry, observation } = item;
  const earlier = conversation.replies.map((reply) => reply.comment.number);
  const position = earlier.indexOf(observation.published?.id ?? "") - (kind === "edit" ? 1 : 0);
  const decided = entry.actions.filter(({ verdict }) => verdict !== "undecided");
  return withMarker(replyText(entry) ?? "", {
    ...where,
    itemKind: entry.kind,
    itemId: observation.id,
    bodySha256: bodyHashOf(conversation.opening.comment),
    disposition: dispositionOf(entry),
    requestIds: entry.actions.some(({ id }) => id) ? decided.map(({ id = "" }) => id) : undefined,
    supersedesReplyId: earlier[position] ?? null,
    seen: observation.seen,
    rule: entry.finding?.rule,
    fingerprint: entry.finding?.fingerprint,
  });
}

/** The login or the comment that asks a bot for a review. It comes from the bot's profile, never from a plan. */
export function summonsOf(bot: string | undefined): string {
  return Object.values(BOTS.find(({ id }) => id === bot)?.rereview ?? {})[0] ?? "";
}

/** The plan's writes, and a sample of each kind, so that a decision made later and offline can be ordered too. */
export function proposedWrites(
  plan: Pick<Plan, "target" | "ledger" | "snapshot" | "steps" | "rereview" | "ask_again">,
  conversations: ReadonlyMap<string, Conversation>,
  { platform, batchesReplies }: Capabilities,
): ProposedWrite[] {
  const { head_sha, final_sha: finalSha } = plan.target;
  const [either, after] = [[...new Set([head_sha, finalSha])], [finalSha]];
  const items = new Map(itemsOf(plan).map((item) => [item.entry.key, item]));
  const texts = plan.steps.flatMap((step) => {
    const item = items.get(step.entry ?? "");
    const conversation = conversations.get(item?.observation.id ?? "");
    if (!item || !conversation || !publishesText(step)) return [];
    const text = step.do === "metadata"
      ? replyText(item.entry)!
      : bodyOf(item, step.do, conversation, { platform, finalSha });
    return [{ step, text, subject: subjectOf(step, conversation) }];
  });
  const replies = texts.filter(({ step }) => isCarried(step) && !step.via).map(({ text }) => text);
  const reviewBody = texts.filter(({ step }) => step.via).map(({ text }) => text).join("\n\n");
  return [
    { kind: "push", texts: [], heads: after },
    batchesReplies
      ? { kind: "submit", texts: replies.length > 0 ? replies : [SAMPLE], reviewBody, heads: either }
      : { kind: "comment", subject: "thread", texts: [SAMPLE], heads: either },
    { kind: "comment", texts: [SAMPLE], heads: either },
    ...(["thread", "comment"] as const).flatMap((subject): ProposedWrite[] => [
      { kind: "edit", subject, texts: [SAMPLE], heads: either },
      { kind: "delete", subject, texts: [SAMPLE], heads: after },
    ]),
    { kind: "metadata", subject: "description", texts: [SAMPLE], heads: either },
    ...(["react", "resolve", "reopen"] as const).map((kind) => ({ kind, texts: [], heads: after })),
    ...texts.filter(({ step }) => step.via || !isCarried(step)).map(({ step, text, subject }): ProposedWrite => (
      { kind: writeKindOf(step)!, entry: step.entry, subject, texts: [text], heads: either }
    )),
    ...BOTS.filter(({ id }) => plan.rereview?.includes(id)).map(({ id, rereview = { request: "" } }): ProposedWrite =>
      "command" in rereview
        ? { kind: "command", bot: id, texts: [rereview.command], heads: after }
        : { kind: "request-review", bot: id, texts: [], heads: after }
    ),
    ...(plan.ask_again ?? []).map(({ reviewer }): ProposedWrite => ({
      kind: "request-review",
      reviewer,
      texts: [],
      heads: after,
    })),
  ];
}

function subjectOf(step: Step, { id, replies }: Conversation): ProposedWrite["subject"] {
  if (step.do === "metadata") return id as ProposedWrite["subject"];
  if (step.do === "edit") return replies.at(-1)?.comment.kind as ProposedWrite["subject"];
  return step.direct && "thread";
}
