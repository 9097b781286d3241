// The open remarks as `path:line:column: message`, which editors read as a list of places.
import { parsePlace } from "../../core/model/place.ts";
import { isLeft } from "../../core/plan/left.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { itemsOf } from "../../core/plan/steps.ts";
import { actionsIn } from "../../core/triage/requests.ts";
import { isStillOpen } from "./sections.ts";

interface QuickfixPaths {
  /** Turns a path from the top of the repository into one that the editor can open. */
  locate(path: string): string;
  /** Where a remark that is about no file is shown: its entry in the plan. */
  entryAt(key: string): { path: string; line: number };
}

/** One line for each request that is left to decide, is still to be fixed, or is in an open thread. */
export function quickfixLines(plan: Plan, { locate, entryAt }: QuickfixPaths): string[] {
  return actionsIn(itemsOf(plan)).flatMap(({ id, item: { entry }, action }) => {
    if (!isStillOpen({ ...entry, actions: [action] }) && !isLeft(entry, action)) return [];
    const at = action.at ?? entry.at;
    const place = at ? parsePlace(at) : undefined;
    const { path, line } = place ? { path: locate(place.path), line: place.lines?.start ?? 1 } : entryAt(entry.key);
    const marks = [id, entry.by, action.level, action.stale ? "stale" : action.verdict].filter(Boolean).join(", ");
    return [`${path}:${line}:1: ${action.claim} [${marks}]`.replace(/\s*[\r\n]\s*/g, " ")];
  });
}
