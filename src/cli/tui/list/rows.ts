// The order of the requests, and how they fold into the rows of the list.
import type { ShownRequest } from "../../../app/inspect/requests.ts";
import { attentionOf, BACKINGS, type Concern, CONCERNS } from "../../../core/plan/attention.ts";
import { VERDICTS } from "../../../core/triage/verdicts.ts";
import { LEVELS } from "../../../core/model/requests/severity.ts";
import { groupBy } from "../../../lib/collections.ts";
import { concernOf, proposedVerdict, waitsForFix } from "../requests.ts";

/** Requests that share one row until the user unfolds it. */
interface Fold {
  kind: "group" | "batch" | "nitpicks" | "to-fix" | "skim" | "alone";
  id: string;
  /** For the kind `alone`: why the request needs a row of its own. */
  concern?: Concern;
  /** In the list to skim, a lower rank comes first. */
  rank?: number;
}

export interface Row {
  /** More than one only in a folded row. */
  requests: readonly [ShownRequest, ...ShownRequest[]];
  /** Absent for a request that shares no fold with another listed one. */
  fold?: Fold;
}

/** Each request's fold, by the request's id. */
export type Folds = ReadonlyMap<string, Fold | undefined>;

/** Taken once, when the plan is read: a verdict may dissolve a group, and must not move its members to another row. */
export function foldsOf(requests: readonly ShownRequest[], takenOut: readonly string[] = []): Folds {
  // A single answer gets an ordinary row, and no list to skim.
  const hasSkimList = requests.filter(skimFoldOf).length > 1;
  return new Map(requests.map((request) => {
    const skim = skimFoldOf(request);
    return [request.id, skim ? hasSkimList && !takenOut.includes(request.id) ? skim : undefined : foldOf(request)];
  }));
}

/** The least-checked answers rank first. Among those checked alike, answers with the same verdict stand together. */
export function skimFoldOf(request: ShownRequest): Fold | undefined {
  const attention = attentionOf(request, request.index);
  if (attention?.needs !== "skimming") return undefined;
  const rank = BACKINGS.indexOf(attention.backing) * VERDICTS.length + VERDICTS.indexOf(proposedVerdict(request)!);
  return { kind: "skim", id: "skim", rank };
}

/**
 * What waits for a fix comes first, then the concerns in their order, then the rest, and last what can be skimmed.
 * Within each, people and higher severities come first. The members of a fold stand where the most urgent one would.
 */
export function inListOrder(requests: readonly ShownRequest[], folds: Folds): ShownRequest[] {
  const rankOf = ({ id, observation }: ShownRequest): number => {
    const fold = folds.get(id);
    if (fold?.kind === "to-fix") return -1;
    if (fold?.kind === "skim") return CONCERNS.length + 1 + fold.rank!;
    const concern = fold?.concern ?? (observation.bot ? undefined : "person");
    return concern ? CONCERNS.indexOf(concern) : CONCERNS.length;
  };
  return byFold(requests.toSorted((a, b) => rankOf(a) - rankOf(b) || urgencyOf(b) - urgencyOf(a)), folds).flat();
}

/** The index of the row that holds the request with this id, or -1. */
export function rowIndexOf(rows: readonly Row[], at: string | undefined): number {
  return rows.findIndex(({ requests }) => requests.some(({ id }) => id === at));
}

/** `requests` are in the list's order. */
export function rowsOf(requests: readonly ShownRequest[], folds: Folds, isUnfolded: (fold: Fold) => boolean): Row[] {
  return byFold(requests, folds).flatMap((members): Row[] => {
    const fold = members.length > 1 ? folds.get(members[0].id) : undefined;
    return fold && isUnfolded(fold) ? members.map((one) => ({ requests: [one], fold })) : [{ requests: members, fold }];
  });
}

/** A remark that names no severity counts as medium, so that it is not buried among the minor ones. */
function urgencyOf({ action, observation }: ShownRequest): number {
  return (observation.bot ? 0 : LEVELS.length) + LEVELS.indexOf(action.level ?? "medium");
}

function foldOf(request: ShownRequest): Fold | undefined {
  const { action, entry, observation } = request;
  const concern = concernOf(request);
  if (concern) return { kind: "alone", id: request.id, concern };
  if (waitsForFix(request)) return { kind: "to-fix", id: "to fix" };
  if (action.group) return { kind: "group", id: `group ${action.group}` };
  if (action.batch) return { kind: "batch", id: `batch ${action.batch}` };
  return observation.bot && action.level === "nit" ? { kind: "nitpicks", id: `nitpicks ${entry.by}` } : undefined;
}

function byFold(requests: readonly ShownRequest[], folds: Folds): Row["requests"][] {
  return [...groupBy(requests, ({ id }) => folds.get(id)?.id ?? id).values()];
}
