// Which proposals a choice for several requests takes. It leaves out a model's proposal that a person has to weigh.
import { type Choice, givesEvidence } from "../triage/decide/choice.ts";
import type { SelectedChoice } from "../triage/decide/outcome.ts";
import type { Item } from "../triage/replies/replies.ts";
import { actionId } from "../triage/requests.ts";
import type { Proposal } from "../triage/schema.ts";
import { claimsChange, isModel } from "../triage/verdicts.ts";
import { needsOwnLook } from "./attention.ts";

/**
 * Narrows an `accept` to the proposals that it may take. A hint is taken only if it is named by itself or hints are
 * asked for. `toWeigh` has the ids of a model's proposals that are taken only when named by themselves.
 */
export function acceptable(
  named: readonly SelectedChoice[],
  items: readonly Item[],
): { choices: SelectedChoice[]; hintsLeft: number; toWeigh: string[] } {
  const byKey = new Map(items.map((item) => [item.entry.key, item]));
  let hintsLeft = 0;
  const toWeigh: string[] = [];
  const choices = named.flatMap((one): SelectedChoice[] => {
    const item = byKey.get(one.key)!;
    const { actions } = item.entry;
    // With nothing proposed, recording the choice gives the reason why it is refused.
    if (!one.actions.some((index) => actions[index]!.proposal)) return [one];
    const leading: number[] = [];
    const alone: number[] = [];
    for (const index of one.actions) {
      const { proposal } = actions[index]!;
      if (!proposal) continue;
      if (one.isBulk && needsOwnLook(item, index)) toWeigh.push(actionId(one.key, index, actions.length));
      else if (one.isBulk && proposal.hint && !one.choice.hints) hintsLeft++;
      else (leadsGroup(proposal, one) ? leading : alone).push(index);
    }
    return [{ ...one, actions: leading }, { ...one, actions: alone, choice: { ...one.choice, only: true } }]
      .filter(({ actions }) => actions.length > 0);
  });
  return { choices, hintsLeft, toWeigh };
}

/** A choice for each member of a batch alone. With no evidence given, a member takes its proposal's if it may. */
export function forEachMember(named: readonly SelectedChoice[], items: readonly Item[]): SelectedChoice[] {
  const byKey = new Map(items.map((item) => [item.entry.key, item]));
  return named.flatMap(({ key, actions, choice }) =>
    actions.map((index): SelectedChoice => {
      const member = { key, actions: [index], choice, isBulk: true, isOfBatch: true };
      const item = byKey.get(key)!;
      const isProposed = claimsChange(choice) && !givesEvidence(choice) &&
        item.entry.actions[index]!.proposal?.verdict === choice.verdict;
      if (!isProposed) return member;
      const accept: Choice = { ...choice, verdict: "accept" };
      return acceptable([{ ...member, choice: accept }], [item]).choices[0] ?? member;
    })
  );
}

/** A hint, or a model's proposal that was only skimmed, decides nothing for the rest of its group. */
function leadsGroup({ hint, by }: Proposal, { isBulk }: SelectedChoice): boolean {
  return !hint && !(isBulk && isModel(by));
}
