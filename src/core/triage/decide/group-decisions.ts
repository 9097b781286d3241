import { groupBy } from "../../../lib/collections.ts";
import { joinParts, partsOf } from "../action-parts.ts";
import { withDraftedReply } from "../replies/drafting.ts";
import { isTyped, type Item } from "../replies/replies.ts";
import { actionId, actionsIn, isOpen } from "../requests.ts";
import type { Action, Proposal } from "../schema.ts";
import { isDismissal, isModel, isSpoken } from "../verdicts.ts";
import type { Choice } from "./choice.ts";
import { type DecideContext, recordChoice } from "./decide.ts";
import type { Selected } from "./selection.ts";

interface GroupMember {
  key: string;
  index: number;
}

export interface Sharing {
  /** The keys of the entries that took a decision from their group. */
  shared: string[];
  /** Why others did not. */
  passedOver: string[];
}

/** Gives the undecided members of a group the verdict of the one that was decided, each with its own evidence check. */
export function shareWithGroups(
  choices: readonly (Selected & { choice: Choice })[],
  before: ReadonlyMap<string, Item>,
  decided: Map<string, Item>,
  context: DecideContext,
): Sharing {
  const members = groupBy(
    actionsIn(before.values()).flatMap(({ id, item, index, action: { group } }) =>
      group ? { group, id, key: item.entry.key, index } : []
    ),
    ({ group }) => group,
  );
  const sharing: Sharing = { shared: [], passedOver: [] };
  for (const { key: leader, actions, choice } of choices) {
    for (const position of actions) {
      const all = decided.get(leader)!.entry.actions;
      const lead = all[position]!;
      if (!isSpoken(lead.verdict)) continue;
      // A reply that answers other requests too would be wrong elsewhere.
      const reply = all.filter(({ verdict }) => isSpoken(verdict)).length === 1 ? choice.reply : undefined;
      const from = actionId(leader, position, all.length);
      const note = `${from} was decided ${lead.verdict}, in the same group.`;
      for (const { id, key, index } of members.get(before.get(leader)!.entry.actions[position]!.group ?? "") ?? []) {
        const item = decided.get(key)!;
        if (!isOpen({ action: item.entry.actions[index]!, item })) continue;
        const outcome = follow(item, index, lead, reply, context);
        if (typeof outcome === "string") {
          sharing.passedOver.push(`${id} is in the same group and stays undecided: ${outcome}`);
        } else {
          decided.set(key, amended(outcome, index, { note, given: { ...outcome.entry.actions[index]!.given!, from } }));
          sharing.shared.push(key);
        }
      }
    }
  }
  for (const group of members.values()) keepFromMemory(group, before, decided);
  return sharing;
}

/** Takes back each unpublished verdict that was copied from one which has since changed. */
export function withdrawCopies(
  decided: Map<string, Item>,
  { finalSha, policy }: Pick<DecideContext, "finalSha" | "policy">,
): string[] {
  const verdicts = new Map(
    actionsIn(decided.values()).flatMap(({ item: { entry }, index, action: { verdict } }) =>
      // A first action is named `KEY` until its entry gains a second one.
      [`${entry.key}.${index + 1}`, ...index === 0 ? [entry.key] : []].map((id) => [id, verdict] as const)
    ),
  );
  const warnings: string[] = [];
  for (const [key, item] of decided) {
    if (item.observation.published) continue;
    const actions = item.entry.actions.map((action): Action => {
      const { from: source, verdict } = action.given ?? {};
      if (!source || action.verdict !== verdict || verdicts.get(source) === verdict) return action;
      warnings.push(`${key} took "${verdict}" from ${source}, and is undecided again`);
      const { asked, decision: { seen }, advice: { at, was } } = partsOf(action);
      return joinParts({ asked, decision: { verdict: "undecided", seen }, advice: { at, was } });
    });
    if (actions.every((action, index) => action === item.entry.actions[index])) continue;
    decided.set(key, withDraftedReply({ ...item, entry: { ...item.entry, actions } }, finalSha, policy));
  }
  return warnings;
}

/** In a review body, our own reply answers its other requests and changes nothing about this one. */
export function hasLaterComments({ entry, observation }: Item): boolean {
  return observation.comments.slice(1).some(({ role }) => entry.kind === "thread" ? role !== "deleted" : !role);
}

/** The person who decides for many has read one conversation, and this one may have taken another turn. */
export function whyItNeedsItsOwnLook(item: Item, index: number): string | undefined {
  if (hasLaterComments(item)) return "it has later comments to read";
  if (isTyped(item) || item.entry.actions[index]!.reply) return "it has a typed reply of its own";
  return item.observation.reopened ? "someone reopened it" : undefined;
}

/** The next plan would give a dismissal to the members that the person has just kept out of it. */
function keepFromMemory(
  group: readonly GroupMember[],
  before: ReadonlyMap<string, Item>,
  decided: Map<string, Item>,
): void {
  const dismisses = (items: ReadonlyMap<string, Item>, { key, index }: GroupMember): boolean =>
    isDismissal(items.get(key)!.entry.actions[index]!.verdict);
  if (!group.some((member) => dismisses(decided, member) && !dismisses(before, member))) return;
  for (const { key, index } of group) {
    const item = decided.get(key)!;
    if (!isOpen({ action: item.entry.actions[index]!, item }) || hasLaterComments(item)) continue;
    decided.set(key, amended(item, index, { decided_by: "person", group: undefined }));
  }
}

function amended({ entry, observation }: Item, index: number, change: Partial<Action>): Item {
  const actions = entry.actions.with(index, { ...entry.actions[index]!, ...change });
  return { entry: { ...entry, actions }, observation };
}

function follow(
  item: Item,
  index: number,
  lead: Action,
  reply: string | undefined,
  context: DecideContext,
): Item | string {
  const reason = whyItNeedsItsOwnLook(item, index);
  if (reason) return reason;
  const own = item.entry.actions[index]!;
  if (isModel(own.proposal?.by) || own.unsettled_by) return "a model has answered it separately";
  // It would close a person's thread unaccepted, over a refusal that was made elsewhere.
  if (lead.verdict === "rejection-upheld" && !item.observation.bot) return "the author has refused nothing there";
  // A suggestion belongs to one comment, and shows nothing about another.
  const evidence = lead.evidence?.filter((piece) => !("suggestion" in piece));
  // Accepting keeps only a model's reason, and the lead has one only from there.
  const proposal: Proposal = {
    verdict: lead.verdict,
    by: lead.reason ? "judge" : "rule",
    reason: lead.reason ?? "",
    evidence,
  };
  const words = item.entry.actions.length === 1 ? reply : undefined;
  const result = recordChoice(
    amended(item, index, { proposal }),
    [index],
    { verdict: "accept", reply: words },
    context,
  );
  return result.holds ? result.value : String(result.problem);
}
