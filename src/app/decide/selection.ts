// Finds the requests that a decision names.
import { acceptable, forEachMember } from "../../core/plan/bulk-accept.ts";
import { whyNotForBatch } from "../../core/triage/decide/batch-decisions.ts";
import type { Choice } from "../../core/triage/decide/choice.ts";
import { keepable } from "../../core/triage/decide/keeping.ts";
import type { SelectedChoice } from "../../core/triage/decide/outcome.ts";
import {
  itemsNamed,
  selectByFilter,
  selectById,
  type Selected,
  type SelectionFilter,
} from "../../core/triage/decide/selection.ts";
import { untouchedAmong, whatCloses } from "../../core/triage/decide/untouched.ts";
import type { Item } from "../../core/triage/replies/replies.ts";
import { closest } from "../../lib/documents/suggest.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import { giveOption, type Message, option, phrase, useCase } from "../../lib/phrase.ts";
import type { NamedPlan } from "../plan-file.ts";
import type { Session } from "../session/session.ts";

const MOST_CANDIDATES = 10;

interface Filtered {
  filter: SelectionFilter;
  /** Leaves out the requests whose file has changed since the reviewed commit. */
  untouched?: boolean;
}

/** A choice, and the entries that it is for. */
export type DecisionInput =
  & Choice
  & ({ id: string } | { batch: string } | Filtered)
  & { /** An agent's explanation. */ reason?: string };

export interface Selection {
  choices: SelectedChoice[];
  /** What a bulk choice passed over, and why. */
  left?: Message;
}

/** Throws unless the decision names at least one request that it may be for. */
export async function select(
  decision: DecisionInput,
  items: readonly Item[],
  file: NamedPlan,
  session: Session,
): Promise<Selection> {
  const target = "batch" in decision ? { filter: { batch: decision.batch } } : decision;
  if ("filter" in target) return await selectMany(target, decision, items, file, session);

  const { id } = target;
  requireUnambiguous(id, items, file);
  // A batch's name can be the start of a key, and must not decide that one entry.
  const isBatch = batchesIn(items).includes(id) && !items.some(({ entry }) => entry.key === id);
  const selected = isBatch ? undefined : selectById(items, id);
  if (!selected) {
    const guess = closest(id, items.map((item) => item.entry.key));
    const problem = isBatch
      ? phrase`"${id}" is a batch; to decide all of its members, ${giveOption("batch")}`
      : `${file.name} has no entry or action "${id}"${guess ? `; did you mean ${guess}?` : ""}`;
    throw invalid(problem, file);
  }
  const isBulk = /\.rest$/i.test(id) || selected.actions.length > 1;
  const selection = narrowed([{ ...selected, choice: decision, isBulk }], decision, items);
  return nonEmpty(selection, `${selected.key} has no undecided request`, file);
}

export function requireUnambiguous(id: string, items: readonly Item[], { name }: NamedPlan): void {
  const named = itemsNamed(items, id).map(({ entry }) => entry);
  if (named.length < 2) return;
  const listed = named.slice(0, MOST_CANDIDATES).map(({ key, actions }) => `${key}: ${actions[0]!.claim.slice(0, 80)}`);
  throw new ThreadplanError("invalid-decision", {
    problem: `"${id}" is the start of an id of ${named.length} entries`,
    details: [...listed, ...named.length > listed.length ? [`and ${named.length - listed.length} more`] : []],
    state: `${name} is unchanged`,
    next: "give more of the id",
  });
}

async function selectMany(
  { filter, untouched }: Filtered,
  choice: Choice,
  items: readonly Item[],
  file: NamedPlan,
  session: Session,
): Promise<Selection> {
  const { name, plan: { target: { final_sha: finalSha } } } = file;
  if (untouched) requireClosesNothing(choice, file);
  if (filter.batch !== undefined) requireBatch(filter.batch, choice, items, file);
  const wanted = choice.verdict === "keep" ? "stale" : choice.verdict === "accept" ? "proposed" : "undecided";
  const matching = selectByFilter(items, filter, wanted);
  const selected: Selected[] = untouched
    ? await session.withFacts((facts) => untouchedAmong(matching, items, { facts, finalSha }))
    : matching;
  const { choices, left } = narrowed(selected.map((one) => ({ ...one, choice, isBulk: true })), choice, items);
  const hasConditions = untouched || Object.values(filter).some((condition) => condition !== undefined);
  return nonEmpty(
    { choices: filter.batch === undefined ? choices : forEachMember(choices, items), left },
    hasConditions ? `No ${wanted} entry of ${name} meets those conditions` : `${name} has no ${wanted} entry`,
    file,
  );
}

function requireClosesNothing(choice: Choice, file: NamedPlan): void {
  const closing = whatCloses(choice);
  if (!closing) return;
  const why = "An unchanged file settles no remark, since the fix may be elsewhere";
  throw invalid(
    phrase`${option("untouched")} is for verdicts that close nothing, and ${closing} can close a thread. ${why}`,
    file,
    "give a verdict that leaves the threads open, such as confirmed, or select the remarks in another way",
  );
}

function requireBatch(batch: string, choice: Choice, items: readonly Item[], file: NamedPlan): void {
  const names = batchesIn(items);
  if (!names.includes(batch)) {
    const guess = names.find((name) => batch !== "" && name.startsWith(batch)) ?? closest(batch, names);
    throw invalid(`${file.name} has no batch "${batch}"${guess ? `; did you mean ${guess}?` : ""}`, file);
  }
  const reason = whyNotForBatch(choice);
  if (reason) {
    throw invalid(
      phrase`Cannot decide a batch that way: ${reason}`,
      file,
      "correct it, or decide each member by its id",
    );
  }
}

function batchesIn(items: readonly Item[]): string[] {
  return [...new Set(items.flatMap(({ entry }) => entry.actions.flatMap(({ batch }) => batch ?? [])))];
}

function narrowed(named: SelectedChoice[], { verdict }: Choice, items: readonly Item[]): Selection {
  if (verdict === "accept") {
    const { choices, hintsLeft, toWeigh } = acceptable(named, items);
    const hints = hintsLeft > 0 ? aboutHints(hintsLeft) : undefined;
    if (toWeigh.length === 0) return { choices, left: hints };
    const why = `Not taken, because these proposals of a model need a look of their own: ${toWeigh.join(", ")}`;
    return { choices, left: phrase`${why}; accept each by its id after a look${hints ? ". " : ""}${hints ?? ""}` };
  }
  if (verdict !== "keep") return { choices: named };
  const { choices, left } = keepable(named, items);
  const advice = "look at the change, then keep each by its id or decide it again";
  return {
    choices,
    left: left.length > 0 ? `Not kept, because the code has changed since: ${left.join(", ")}; ${advice}` : undefined,
  };
}

function aboutHints(count: number): Message {
  const left = count === 1 ? "1 proposal is only a hint, and was" : `${count} proposals are only hints, and were`;
  return phrase`${left} not taken; accept each by its id after a look, or ${giveOption("hints")} to take them all`;
}

function nonEmpty(selection: Selection, otherwise: Message, file: NamedPlan): Selection {
  if (selection.choices.some(({ actions }) => actions.length > 0)) return selection;
  throw invalid(selection.left ?? otherwise, file);
}

function invalid(problem: Message, { name }: NamedPlan, next?: Message): ThreadplanError {
  return new ThreadplanError("invalid-decision", {
    problem,
    state: `${name} is unchanged`,
    next: next ?? phrase`run ${useCase("show", [name])} to see the entries`,
  });
}
