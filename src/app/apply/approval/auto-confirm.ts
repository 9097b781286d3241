import type { Actor } from "../../../core/model/review.ts";
import type { Plan } from "../../../core/plan/schema.ts";
import { describeStep } from "../../../core/plan/steps.ts";
import { isOwnText } from "../../../core/triage/replies/replies.ts";
import { isModel, type Verdict } from "../../../core/triage/verdicts.ts";
import type { Message } from "../../../lib/phrase.ts";
import type { Config } from "../../config/schema.ts";
import { carriesText, hasEntry, type Task } from "../engine/task.ts";
import type { StepResult } from "../schema.ts";

const MOST_UNASKED_REPLIES = 10;
const NO_CODE_CHANGE: readonly Verdict[] = [
  "undecided",
  "context",
  "incorrect",
  "declined",
  "answered",
  "rejection-upheld",
];

/** What a person is asked to approve. */
export interface Preview {
  plan: Plan;
  viewer: Actor;
  /** The plan's steps as they stand against the forge now. */
  steps: StepResult[];
  /** Where the plan's policy allows more than the base branch's configuration. */
  widenings: string[];
  warnings: Message[];
  /** The commits that the push would publish, oldest first. */
  commits: { sha: string; message: string }[];
  /** What this run may do, whatever the plan says. */
  envelope: string[];
}

/** Why `auto_confirm` does not cover these steps, or undefined if it does. */
export function whyAsk(
  mode: Config["auto_confirm"],
  pending: readonly Task[],
  widenings: readonly string[],
): string | undefined {
  if (mode !== "reply_only") return "auto_confirm is off";
  const other = pending.find(({ item }) => !item || isOwnText(item.entry.kind));
  if (other) return `it has the step "${describeStep(other.step)}"`;
  const code = pending.filter(hasEntry).find(({ item }) =>
    item.entry.actions.some(({ verdict }) => !NO_CODE_CHANGE.includes(verdict))
  );
  if (code) return `${code.item.entry.key} concerns a code change`;
  for (const { item: { entry } } of pending.filter(hasEntry)) {
    const model = entry.actions.map(({ decided_by }) => decided_by).find(isModel);
    if (model) return `${model === "judge" ? "a judge" : "an agent"} decided ${entry.key}`;
  }
  const replies = pending.filter(carriesText).length;
  if (replies > MOST_UNASKED_REPLIES) return `${replies} replies are more than ${MOST_UNASKED_REPLIES}`;
  return widenings[0];
}
