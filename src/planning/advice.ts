import type { World } from "../forge/ports.ts";
import { withAnchors } from "../triage/anchors.ts";
import { type OutsideVerdict, withCrossReferences } from "../triage/cross-reference.ts";
import { withdrawCopies } from "../triage/group-decisions.ts";
import { withGroups } from "../triage/groups.ts";
import { withMemory } from "../triage/memory.ts";
import { withProposals } from "../triage/proposals.ts";
import { type Setting, withOrigins, withoutSpentAdvice } from "../triage/questions.ts";
import type { Item } from "../triage/replies.ts";
import type { JudgeOptions } from "./judging.ts";
import type { Session } from "./session.ts";

export interface Advisers {
  /** No code leaves the machine without one. */
  judge?: JudgeOptions;
  verdicts?: readonly OutsideVerdict[];
}

/** Brings each open question its code, a proposal where there is one, and its twins. */
export async function advise(
  ledger: readonly Item[],
  { judge, verdicts = [] }: Advisers,
  setting: Omit<Setting, "facts">,
  session: Session,
  world: World,
): Promise<{ items: Item[]; warnings: string[] }> {
  const passes = [
    withAnchors,
    withOrigins,
    withProposals,
    (items: readonly Item[], whole: Setting): Item[] => withCrossReferences(items, verdicts, whole),
    withMemory,
    withGroups,
  ];
  const byKey = new Map(ledger.map((item) => [item.entry.key, item]));
  const withdrawn = withdrawCopies(byKey, setting);
  let items = [...byKey.values()];
  for (const pass of passes) items = await session.withFacts((facts) => pass(items, { ...setting, facts }));
  const judged = judge
    ? await (await import("./judging.ts")).judgeItems(items, judge, setting, session, world)
    : { items, warnings: [] };
  return { items: judged.items.map(withoutSpentAdvice), warnings: [...withdrawn, ...judged.warnings] };
}
