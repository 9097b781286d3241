import type { CheckRun } from "../review/runs.ts";
import { classOf, replacementOf } from "./outputs.ts";
import type { Item } from "./replies.ts";

/** Classes each output, and links an old or expired one to the run that took its place. */
export function withOutputHistory(
  items: readonly Item[],
  earlier: readonly Item[],
  runs: readonly CheckRun[],
  finalSha: string,
): Item[] {
  const before = new Map(earlier.map(({ entry }) => [entry.key, entry]));
  return items.flatMap(({ entry, observation }) => {
    if (entry.kind !== "output") return [{ entry, observation }];
    const run = runs.find(({ id }) => id === observation.id);
    const was = before.get(entry.key);
    const check = run?.name ?? was?.check ?? "";
    const replacement = replacementOf({ name: check, by: entry.by }, runs.filter((other) => other !== run), finalSha);
    const isCurrent = entry.state !== "deleted" && run?.sha === finalSha;
    const replacedBy = isCurrent ? undefined : replacement?.url;
    // Whatever still applies is in the later output, and nobody's decision is lost with this one.
    const isUntouched = !entry.reply &&
      entry.actions.every(({ verdict, decided_by }) => verdict === "undecided" || decided_by === "rule");
    const isRepeated = !!run && entry.state === "deleted";
    if (isUntouched && run && (replacedBy || isRepeated)) return [];
    const note = run ? entry.note : "This output has expired or was deleted.";
    const runClass = run ? classOf(run, finalSha, was?.class) : was?.class;
    return [{ entry: { ...entry, check, class: runClass, replaced_by: replacedBy, note }, observation }];
  });
}
