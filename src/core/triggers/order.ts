// The safe order of triggers: none of our writes may start a review before the final commit is on the remote and every
// other planned text is public. A write "wakes" automation when it starts it, or may start it.
import { type Trigger, TRIGGERS } from "../model/bots/profile.ts";
import type { AutomationRule, Triggers } from "./schema.ts";
import { isConsequential, type WriteKind } from "./writes.ts";

/** A write to be placed. Where replies and findings are batched, the `submit` that publishes them is added here. */
export interface WantedWrite {
  do: Exclude<WriteKind, "submit" | "delete"> | "reply" | "finding" | "run-workflow";
  entry?: string;
  bot?: string;
  reviewer?: string;
  after?: string;
  workflow?: string;
  /** Set on the resolve that leaves no thread open. Some automation reacts to no other resolve. */
  closesLast?: boolean;
}

export interface OrderedWrite {
  do: WantedWrite["do"] | "submit";
  entry?: string;
  bot?: string;
  reviewer?: string;
  after?: string;
  workflow?: string;
  /** A general comment that rides in the review's body. */
  via?: "submit";
  /** A reply or finding that no draft holds back. */
  direct?: true;
  trigger: Trigger;
  /** Whatever it would wake is paused, or is a guess that was waived. */
  covered?: boolean;
}

/** One of several writes that each wake automation. Only one of them can come last, so no order is safe. */
export interface Conflict {
  write: OrderedWrite;
  wakes: AutomationRule[];
}

interface Arrangement {
  steps: OrderedWrite[];
  /** Empty when the order is safe. */
  conflicts: Conflict[];
}

type LabelledWrite = Pick<OrderedWrite, "entry" | "bot" | "reviewer" | "via" | "direct"> & {
  do: OrderedWrite["do"] | "delete";
  closesLast?: boolean;
};

/** The key of the closing summary. It invites a review, so it comes last with the requests. */
export const SUMMARY = "summary";

const CONTEXT: readonly OrderedWrite["do"][] = ["submit", "comment", "edit", "metadata"];

/** Whether the write goes into the private draft review, which the `submit` step publishes. */
export function isCarried(step: { do: string; via?: string; direct?: boolean }): boolean {
  return (isInThread(step) && !step.direct) || !!step.via;
}

function isInThread(step: { do: string }): boolean {
  return step.do === "reply" || step.do === "finding";
}

/** The kind of write that automation sees when this one is sent outside a draft review. Nothing listens for a run. */
export function writeKindOf(write: Pick<LabelledWrite, "do">): WriteKind | undefined {
  if (write.do === "run-workflow") return undefined;
  return write.do === "reply" || write.do === "finding" ? "comment" : write.do;
}

/** The rows that say that a write wakes, or may wake, review automation. */
export function wakersOf(write: LabelledWrite, automations: readonly AutomationRule[]): AutomationRule[] {
  const kind = writeKindOf(write);
  if (!kind || isCarried(write)) return [];
  // A declaration that is shared between forges may still call the replies by the name of their batch.
  const isHeard = (writes: readonly WriteKind[]): boolean =>
    writes.includes(kind) || (isInThread(write) && writes.includes("submit"));
  return automations.filter(({ effect, writes, only, trigger, last_resolve_only, bot }) =>
    // A bot does not hear the request to a person.
    !(write.reviewer && bot) &&
    isConsequential(effect) && trigger !== "non-triggering" && isHeard(writes) &&
    (!only || !write.entry || only.includes(write.entry)) &&
    (kind !== "resolve" || write.closesLast || (effect !== "merge" && !last_resolve_only))
  );
}

function isCovered({ paused, waived }: AutomationRule): boolean {
  return !!paused || !!waived;
}

export function label(
  write: LabelledWrite,
  automations: readonly AutomationRule[],
): Pick<OrderedWrite, "trigger" | "covered"> {
  // Its whole purpose is to have the final commit checked again.
  if (write.do === "run-workflow") return { trigger: "triggering" };
  const wakers = wakersOf(write, automations);
  const trigger = TRIGGERS.find((level) => wakers.some((row) => row.trigger === level)) ?? "non-triggering";
  return { trigger, ...(wakers.length > 0 && wakers.every(isCovered) && { covered: true }) };
}

/** A write whose trigger is `unknown` counts as waking. One that is covered does not. */
export function wakes({ trigger, covered }: Pick<OrderedWrite, "trigger" | "covered">): boolean {
  return trigger !== "non-triggering" && !covered;
}

/** Whether a reviewer could be misled by seeing the pull request without this write. */
export function isContext(step: Pick<OrderedWrite, "do" | "via" | "entry" | "direct">): boolean {
  return (CONTEXT.includes(step.do) || !!step.direct) && !step.via && step.entry !== SUMMARY;
}

/**
 * A guess about what a bot hears shapes the order wherever a safe order exists. Where none does, the guess is waived,
 * unless the plan is strict or pushes: a review that starts before a push would be of the wrong commit.
 */
export function withWaivers(
  wanted: readonly WantedWrite[],
  { automations, batch }: Pick<Triggers, "automations" | "batch">,
  isStrict: boolean = false,
): AutomationRule[] {
  const rows = automations.map(({ waived: _, ...row }) => row);
  const waives = !isStrict && rows.some(({ guess }) => guess) && wanted.every((write) => write.do !== "push") &&
    arrange(wanted, { automations: rows, batch }).conflicts.length > 0;
  return rows.map((row) => waives && row.guess && !row.paused ? { ...row, waived: true } : row);
}

/** The writes from which these steps were arranged. */
export function wantedOf(steps: readonly OrderedWrite[]): WantedWrite[] {
  return steps.flatMap(({ do: kind, entry, bot, reviewer }) =>
    kind === "submit" ? [] : [{ do: kind, entry, bot, ...reviewer && { reviewer } }]
  );
}

export function arrange(
  wanted: readonly WantedWrite[],
  { automations, batch }: Pick<Triggers, "automations" | "batch">,
): Arrangement {
  if (batch === false) return place(wanted, automations, "nothing");
  const apart = place(wanted, automations, "replies");
  if (apart.conflicts.length === 0 || !wanted.some((write) => write.do === "comment")) return apart;
  // A submit is one write however much it carries, so general comments can ride in the review's body.
  const riding = place(wanted, automations, "comments too");
  return riding.conflicts.length < apart.conflicts.length ? riding : apart;
}

/** An order is safe if no write that wakes automation comes before the push or before a context write. */
export function isSafeOrder(steps: readonly OrderedWrite[]): boolean {
  const lastNeeded = steps.findLastIndex((step) => step.do === "push" || isContext(step));
  return steps.every((step, index) => !wakes(step) || index >= lastNeeded);
}

function place(
  wanted: readonly WantedWrite[],
  automations: readonly AutomationRule[],
  batched: "nothing" | "replies" | "comments too",
): Arrangement {
  const [isDirect, batchesComments] = [batched === "nothing", batched === "comments too"];
  const placed = (given: LabelledWrite & Pick<OrderedWrite, "do">): OrderedWrite => {
    const write = isDirect && isInThread(given) ? { ...given, direct: true as const } : given;
    const { closesLast: _, ...step } = write;
    return { ...step, ...label(write, automations) };
  };
  const all = (...kinds: WantedWrite["do"][]): OrderedWrite[] =>
    kinds.flatMap((kind) => wanted.filter((write) => write.do === kind && write.entry !== SUMMARY)).map(placed);

  const commentsInBody = batchesComments
    ? all("comment").map(({ entry }) => placed({ do: "comment", entry, via: "submit" }))
    : [];
  const inThreads = all("reply", "finding");
  const carried = isDirect ? [] : [...inThreads, ...commentsInBody];
  const review = carried.length > 0 ? [[...carried, placed({ do: "submit" })]] : [];
  const directWrites = [
    ...isDirect ? inThreads : [],
    ...batchesComments ? [] : all("comment"),
    ...all("edit", "metadata"),
  ].map((
    step,
  ) => [step]);
  const pushes = all("push").map((step) => [step]);
  const units = [...pushes, ...review, ...directWrites];

  const loud = units.filter((unit) => wakes(unit.at(-1)!));
  const quiet = units.filter((unit) => !loud.includes(unit));
  // If the push wakes automation, the thumbs-ups go before it, so that as little as possible follows it.
  const reactions = all("react");
  const reactsBeforePush = loud[0]?.[0]?.do === "push" && !reactions.some(wakes);
  const steps = [
    // guard: the waking write is placed last
    // guard: a request for a review comes last
    ...quiet.flat(),
    ...reactsBeforePush ? reactions : [],
    ...loud.flat(),
    ...reactsBeforePush ? [] : reactions,
    ...all("reopen", "resolve"),
    ...wanted.filter((write) => write.entry === SUMMARY).map(placed),
    ...all("request-review", "command"),
    ...all("run-workflow"),
  ];
  const unplaced = wanted.find((write) => !steps.some((step) => step.do === write.do));
  if (unplaced) throw new Error(`The order of writes has no place for a step of the kind ${unplaced.do}`);
  const conflicts = loud.map((unit) => unit.at(-1)!).map((write) => ({
    write,
    wakes: wakersOf(write, automations).filter((row) => !isCovered(row)),
  }));
  return { steps, conflicts: conflicts.length > 1 ? conflicts : [] };
}
