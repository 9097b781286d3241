// A plan's findings as the JSON that review pipelines with a poster of their own already take.
import { trimReply } from "../../core/model/hash.ts";
import { parsePlace } from "../../core/model/place.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { itemsOf } from "../../core/plan/steps.ts";
import { type Item, replyText } from "../../core/triage/replies/replies.ts";
import { stepsByEntry } from "./words.ts";

const VERDICTS = ["REQUEST_CHANGES", "COMMENT", "APPROVE"] as const;
const SEVERITY_WORDS = new Map([
  ["critical", "Critical"],
  ["major", "Major"],
  ["error", "Major"],
  ["minor", "Minor"],
  ["warning", "Minor"],
  ["info", "Minor"],
  ["note", "Minor"],
]);

export function planAsActions(plan: Plan): unknown {
  const steps = stepsByEntry(plan.steps);
  const does = ({ entry }: Item, kind: string): boolean => !!steps.get(entry.key)?.some((step) => step.do === kind);
  const items = itemsOf(plan);
  const summaries = items.filter(({ entry }) => entry.kind === "summary" && entry.finding).map(({ entry }) => entry);
  const updated = items.filter((item) => item.entry.finding && does(item, "reply"));
  return {
    verdict: VERDICTS.find((verdict) => summaries.some(({ finding }) => (finding?.verdict ?? "COMMENT") === verdict)) ??
      "COMMENT",
    summary: summaries.flatMap((entry) => replyText(entry) ?? []).join("\n\n") || "Nothing to report.",
    inline_comments: items.filter((item) => does(item, "finding")).map(inlineComment),
    thread_updates: updated.map(threadUpdate),
  };
}

function inlineComment({ entry: { at = "", finding, reply = "" } }: Item): unknown {
  const { path, lines } = parsePlace(at);
  const severity = finding?.severity ?? "";
  return {
    path,
    start_line: lines?.start === lines?.end ? undefined : lines?.start,
    line: lines?.end,
    side: finding?.side === "old" ? "LEFT" : "RIGHT",
    severity: SEVERITY_WORDS.get(severity.toLowerCase()) ?? severity,
    body: trimReply(reply),
    suggestion: finding?.suggestion,
  };
}

function threadUpdate({ entry, observation: { comments, thank } }: Item): unknown {
  const root = { claude_comment_id: Number(comments[0]?.id) };
  if (entry.actions[0]!.verdict !== "fixed") {
    return { type: "clarify", ...root, body: entry.reply && trimReply(entry.reply) };
  }
  return thank
    ? { type: "resolve_with_reaction", ...root, human_reply_id: Number(thank) }
    : { type: "resolve", ...root };
}
