// What an agent may answer, and how its verdict is recorded. A person's decisions and words are out of its reach.
import type { Message } from "../../../lib/phrase.ts";
import { textHash } from "../../model/hash.ts";
import { isBlank, partsOf, withParts } from "../action-parts.ts";
import { type Checked, fails, holds } from "../facts.ts";
import { publishedDraft } from "../replies/drafting.ts";
import { isOwnText, isTyped, type Item } from "../replies/replies.ts";
import type { LiveRequest } from "../requests.ts";
import type { Action } from "../schema.ts";
import { isModel } from "../verdicts.ts";
import { type DecideContext, recordChoice } from "./decide.ts";

export interface Objection {
  code: "not-open" | "already-decided";
  problem: string;
}

/** An agent that decides may replace any verdict of a model. One that proposes may replace only a stale one. */
export function whyAgentMayNot(item: Item, index: number, decides: boolean): Objection | undefined {
  const { entry, observation } = item;
  const action = entry.actions[index]!;
  if (entry.state === "deleted") return { code: "not-open", problem: "this conversation was deleted" };
  if (observation.internal) return { code: "not-open", problem: "this is an internal note, and a plan is public" };
  if (isOwnText(entry.kind) || entry.kind === "finding") return { code: "not-open", problem: "this is our own text" };
  if (isBlank(action)) return undefined;
  if (!isModel(action.decided_by) || !(decides || action.stale)) {
    const who = action.decided_by ?? "person";
    return { code: "already-decided", problem: `it has the verdict "${action.verdict}" already, decided by: ${who}` };
  }
  const words = wordsFor(item, index);
  return words === undefined || textHash(words) === action.given?.words
    ? undefined
    : { code: "already-decided", problem: "a person has typed a reply for its verdict" };
}

/** The item with a model's verdict taken back, and with it the words that the model gave. */
export function withVerdictWithdrawn(item: Item, index: number, context: DecideContext): Checked<Item, Message> {
  if (isBlank(item.entry.actions[index]!)) return holds(item);
  const reply = wordsFor(item, index) === undefined ? undefined : "";
  const undone = recordChoice(item, [index], { verdict: "undecided", reply }, context);
  return undone.holds ? holds(amended(undone.value, index, { decided_by: undefined })) : undone;
}

/** Records the proposal, the note or the verdict that an agent's answer came to. */
export function withAgentAnswer(
  item: Item,
  { index, advice }: LiveRequest,
  decides: boolean,
  context: DecideContext,
): Checked<Item, Message> {
  const parts = item.entry.actions.map(partsOf);
  const proposed = withParts(item, parts.with(index, { ...parts[index]!, advice }));
  const { proposal, unsettled_by } = advice;
  if (!proposal || unsettled_by) return holds(proposed);
  // Accepting is tried even for a proposal, so that the agent learns now of what a person could not accept.
  const accepted = recordChoice(proposed, [index], { verdict: "accept" }, context);
  if (!accepted.holds) return fails(accepted.problem);
  if (!decides || proposal.doubts) return holds(proposed);

  const { given } = accepted.value.entry.actions[index]!;
  const words = proposal.reply && wordsFor(accepted.value, index);
  const { entry, observation } = amended(accepted.value, index, {
    decided_by: "agent",
    given: given && words ? { ...given, words: textHash(words) } : given,
    note: `The agent found it ${proposal.verdict}.`,
  });
  // Only a person's dismissal is dated, since only that is remembered.
  return holds({ entry, observation: { ...observation, decided: item.observation.decided } });
}

/** The unpublished words that no template wrote for this request. */
function wordsFor(item: Item, index: number): string | undefined {
  return isTyped(item) && !publishedDraft(item) ? item.entry.reply : item.entry.actions[index]!.reply;
}

function amended({ entry, observation }: Item, index: number, change: Partial<Action>): Item {
  const actions = entry.actions.with(index, { ...entry.actions[index]!, ...change });
  return { entry: { ...entry, actions }, observation };
}
