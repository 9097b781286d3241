// What the closing summary says of the round.
import { shortSha } from "../../model/place.ts";
import { isActionable } from "../policy.ts";
import type { Policy } from "../schema.ts";
import { isSpoken, type Verdict } from "../verdicts.ts";
import { isMuted, isPublic } from "./drafting.ts";
import { isOwnText, isTyped, type Item, replyText } from "./replies.ts";
import { say } from "./texts.ts";
import { verdictIn, wantsNoAnswer, wordsOf } from "./typed-words.ts";

/** `unsettled` is answered too, by saying that more is needed. `silent` is decided, and gets no reply. */
type Standing = "answered" | "unsettled" | "silent" | "unanswered";

const UNSETTLED: readonly Verdict[] = ["confirmed", "rejection-disputed", "uncertain"];

/** Says how many requests are answered once the plan's steps are done, and how many are not. Empty if none is. */
export function progressOf(items: readonly Item[], finalSha: string, policy: Policy): string {
  const standings = items.flatMap((item) =>
    item.entry.actions.flatMap((_, index) => standingOf(item, index, policy) ?? [])
  );
  const count = (wanted: Standing): number => standings.filter((standing) => standing === wanted).length;
  const [unsettled, silent, unanswered] = [count("unsettled"), count("silent"), count("unanswered")];
  const answered = count("answered") + unsettled;
  if (answered === 0) return "";
  const [{ templates }, total] = [policy, standings.length];
  const isAllInThreads = items.every((item) =>
    item.entry.kind === "thread" ||
    item.entry.actions.every((_, index) => !["answered", "unsettled"].includes(standingOf(item, index, policy) ?? ""))
  );
  return [
    say(answered === total ? "summary-all" : "summary-some", templates, {
      count: answered,
      total,
      sha: shortSha(finalSha),
    }),
    unsettled && say("summary-unsettled", templates, { count: unsettled }),
    silent && say("summary-silent", templates, { count: silent }),
    unanswered && say("summary-waiting", templates, { count: unanswered }),
    isAllInThreads && say("summary-details", templates),
  ].filter(Boolean).join(" ");
}

/** The verdict that a public reply gives a request, unless feedback or a reopening has followed our last reply. */
function standingAnswer({ observation: { published, reopened } }: Item, index: number): Verdict | undefined {
  const isLastWord = published && !published.answered && !published.bots_spoke;
  const said = isLastWord && !reopened && verdictIn(published.verdict, index);
  return said && isSpoken(said) ? said : undefined;
}

function standingOf(item: Item, index: number, policy: Policy): Standing | undefined {
  const { entry, observation } = item;
  const action = entry.actions[index]!;
  const isRequest = !isOwnText(entry.kind) && entry.state !== "deleted" && !observation.internal &&
    action.decided_by !== "findings";
  if (!isRequest) return undefined;
  const said = action.verdict === "undecided" && entry.state === "open" && standingAnswer(item, index);
  if (said) return UNSETTLED.includes(said) ? "unsettled" : "answered";
  // guard: the summary counts what is open
  if (action.stale || action.verdict === "undecided") return entry.state === "open" ? "unanswered" : undefined;
  if (action.verdict === "context") return undefined;
  if (wantsNoAnswer(action)) return "silent";
  if (!isPublic(item, index)) {
    if (!isActionable(entry, observation)) return "unanswered";
    const isPassedOver = isMuted(item, policy) && !isTyped(item) && !wordsOf(action);
    if (isPassedOver || !replyText(entry)) return "silent";
  }
  return UNSETTLED.includes(action.verdict) ? "unsettled" : "answered";
}
