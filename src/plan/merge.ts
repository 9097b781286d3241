// Joins a person's plan with one that was made elsewhere. The result is only what a fresh `plan` starts from.
import { DEFAULT_POLICY } from "../triage/policy.ts";
import type { Item } from "../triage/replies.ts";
import type { Entry } from "../triage/schema.ts";
import { mergeItems } from "./merge-entry.ts";
import { pairEntries, spelling } from "./pairing.ts";
import type { Disagreement, Plan } from "./schema.ts";

/** Only the ledger, with its snapshot and disagreements, is taken from `incoming`, which `source` names. */
export function mergePlans(own: Plan | undefined, incoming: Plan, source: string): Plan {
  const base = own ?? blankFor(incoming);
  const theirs = { ...incoming, ledger: incoming.ledger.map((entry) => withAttestationsPinned(entry, incoming)) };
  const taken = new Set(base.ledger.map(({ key }) => key));
  const items: Item[] = [];
  const disagreements = [...base.disagreements ?? []];
  for (const [ours, other] of pairEntries(base, theirs)) {
    if (!other) {
      items.push(ours!);
      continue;
    }
    const merged = ours ? mergeItems(ours, other, source) : { item: withFreeKey(other, taken), disagreements: [] };
    const { entry } = merged.item;
    const inherited = (incoming.disagreements ?? []).filter((one) =>
      one.entry === other.entry.key && !isMet(one, entry)
    );
    items.push(merged.item);
    disagreements.push(...merged.disagreements, ...inherited.map((one) => ({ ...one, entry: entry.key })));
  }
  return {
    ...base,
    ledger: items.map(({ entry }) => entry),
    disagreements: disagreements.length > 0 ? distinct(disagreements) : undefined,
    snapshot: items.map(({ observation }) => observation).filter(({ comments }) => comments.length > 0),
  };
}

/** An empty `as` names nobody, so planning chooses the account as it does for a first plan. */
function blankFor({ version, target }: Plan): Plan {
  return {
    version,
    target: { ...target, final_sha: target.head_sha },
    policy: DEFAULT_POLICY,
    ledger: [],
    steps: [],
    blockers: [],
    triggers: { as: "", automations: [], not_observed: [], assumptions: [] },
    snapshot: [],
  };
}

/** A typed attestation speaks of its own plan's final commit, which the merged plan no longer names. */
function withAttestationsPinned(entry: Entry, { target }: Plan): Entry {
  const actions = entry.actions.map((action) =>
    action.evidence
      ? {
        ...action,
        evidence: action.evidence.map((one) => "attest" in one ? { ...one, sha: one.sha ?? target.final_sha } : one),
      }
      : action
  );
  return { ...entry, actions };
}

function withFreeKey({ entry, observation }: Item, taken: Set<string>): Item {
  let key = entry.key;
  for (let count = 2; taken.has(key); count++) key = `${entry.key}-${count}`;
  taken.add(key);
  return { entry: { ...entry, key }, observation: { ...observation, entry: key } };
}

function isMet({ action, verdict, reply }: Disagreement, entry: Entry): boolean {
  return entry.actions[action - 1]?.verdict === verdict && (reply === undefined || reply === entry.reply);
}

/** Every run of CI repeats the same words under a new name. */
function distinct(disagreements: readonly Disagreement[]): Disagreement[] {
  const known = new Set<string>();
  return disagreements.filter(({ entry, action, verdict, evidence = [], reply }) => {
    const words = evidence.map((piece) => ({ ...piece, sha: undefined, at: undefined }));
    return known.size < known.add(spelling({ entry, action, verdict, words, reply })).size;
  });
}
