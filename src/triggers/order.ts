// The iron law: none of our writes may start a review before the final commit is remote and everything else is public.
import type { Reaction } from "./schema.ts";
import { isConsequential, type Trigger, TRIGGERS, type WriteKind } from "./writes.ts";

/** A write to be placed. The `submit` that publishes the replies and findings is added here. */
export interface Wanted {
  do: Exclude<WriteKind, "submit" | "delete"> | "reply" | "finding";
  entry?: string;
  bot?: string;
  /** A resolve after which no thread is open, which is the only one that auto-merge waits for. */
  closesLast?: boolean;
}

export interface Placed {
  do: Wanted["do"] | "submit";
  entry?: string;
  bot?: string;
  /** A general comment that rides in the review's body. */
  via?: "submit";
  trigger: Trigger;
  /** Whatever it would wake is paused. */
  covered?: boolean;
}

/** Writes of which each would have to come last. */
export interface Conflict {
  write: Placed;
  wakes: Reaction[];
}

export interface Arrangement {
  steps: Placed[];
  /** Empty when the order is safe. */
  conflicts: Conflict[];
}

type Subject = Pick<Placed, "entry" | "bot" | "via"> & { do: Placed["do"] | "delete"; closesLast?: boolean };

/** The key of the closing summary. It invites a review, so it comes last with the requests. */
export const SUMMARY = "summary";

const CONTEXT: readonly Placed["do"][] = ["submit", "comment", "edit", "metadata"];

/** Staged in silence, and published by the submit. */
export function isCarried(step: { do: string; via?: string }): boolean {
  return step.do === "reply" || step.do === "finding" || !!step.via;
}

/** The rows that say that a write wakes, or may wake, review automation. */
export function wakersOf(write: Subject, automations: readonly Reaction[]): Reaction[] {
  if (isCarried(write)) return [];
  const kind = write.do as WriteKind;
  return automations.filter(({ effect, writes, only, trigger }) =>
    isConsequential(effect) && trigger !== "non-triggering" && writes.includes(kind) &&
    (!only || !write.entry || only.includes(write.entry)) &&
    (effect !== "merge" || kind !== "resolve" || write.closesLast)
  );
}

export function label(write: Subject, automations: readonly Reaction[]): Pick<Placed, "trigger" | "covered"> {
  const wakers = wakersOf(write, automations);
  const trigger = TRIGGERS.find((level) => wakers.some((row) => row.trigger === level)) ?? "non-triggering";
  return { trigger, ...(wakers.length > 0 && wakers.every((row) => row.paused) && { covered: true }) };
}

/** `unknown` counts, and what a pause covers does not. */
export function wakes({ trigger, covered }: Pick<Placed, "trigger" | "covered">): boolean {
  return trigger !== "non-triggering" && !covered;
}

/** Whether a reviewer could be misled by seeing the pull request without this write. */
export function isContext(step: Pick<Placed, "do" | "via" | "entry">): boolean {
  return CONTEXT.includes(step.do) && !step.via && step.entry !== SUMMARY;
}

export function arrange(wanted: readonly Wanted[], automations: readonly Reaction[]): Arrangement {
  const apart = place(wanted, automations, false);
  if (apart.conflicts.length === 0 || !wanted.some((write) => write.do === "comment")) return apart;
  // A submit is one write however much it carries, so general comments can ride in the review's body.
  const riding = place(wanted, automations, true);
  return riding.conflicts.length < apart.conflicts.length ? riding : apart;
}

/** The law itself, for any order: a write that wakes is the last of the push and the context writes. */
export function obeysTheLaw(steps: readonly Placed[]): boolean {
  const lastNeeded = steps.findLastIndex((step) => step.do === "push" || isContext(step));
  return steps.every((step, index) => !wakes(step) || index >= lastNeeded);
}

function place(wanted: readonly Wanted[], automations: readonly Reaction[], ride: boolean): Arrangement {
  const placed = (write: Subject & Pick<Placed, "do">): Placed => {
    const { closesLast: _, ...step } = write;
    return { ...step, ...label(write, automations) };
  };
  const all = (...kinds: Wanted["do"][]): Placed[] =>
    kinds.flatMap((kind) => wanted.filter((write) => write.do === kind && write.entry !== SUMMARY)).map(placed);

  const riders = ride ? all("comment").map(({ entry }) => placed({ do: "comment", entry, via: "submit" })) : [];
  const carried = [...all("reply", "finding"), ...riders];
  const review = carried.length > 0 ? [[...carried, placed({ do: "submit" })]] : [];
  const singles = [...ride ? [] : all("comment"), ...all("edit", "metadata")].map((step) => [step]);
  const pushes = all("push").map((step) => [step]);
  const units = [...pushes, ...review, ...singles];

  const loud = units.filter((unit) => wakes(unit.at(-1)!));
  const quiet = units.filter((unit) => !loud.includes(unit));
  // Reactions go before a waking push, so that nothing but transitions follows it.
  const reactions = all("react");
  const early = loud[0]?.[0]?.do === "push" && !reactions.some(wakes);
  const steps = [
    ...quiet.flat(),
    ...early ? reactions : [],
    ...loud.flat(),
    ...early ? [] : reactions,
    ...all("reopen", "resolve"),
    ...wanted.filter((write) => write.entry === SUMMARY).map(placed),
    ...all("request-review", "command"),
  ];
  const conflicts = loud.map((unit) => unit.at(-1)!).map((write) => ({
    write,
    wakes: wakersOf(write, automations).filter((row) => !row.paused),
  }));
  return { steps, conflicts: conflicts.length > 1 ? conflicts : [] };
}
