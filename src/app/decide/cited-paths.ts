// Turns the paths that a person or an agent cites from the current folder into paths from the top of the clone.
import { isAbsolute, posix, relative } from "node:path";
import { parsePlace } from "../../core/model/place.ts";
import { type Choice, tidyPlace } from "../../core/triage/decide/choice.ts";
import { isInRepository } from "../../core/triage/models/judgment.ts";
import type { Item } from "../../core/triage/replies/replies.ts";
import { findClone } from "../../git/git.ts";
import { realPathOf, withSlashes } from "../../lib/files.ts";
import type { Runtime } from "../../lib/runtime.ts";
import type { DecisionInput } from "./selection.ts";
import type { Session } from "../session/session.ts";

/** The decision with git's separator in each of its paths, which on Windows may have been given with backslashes. */
export function withGitPaths(decision: DecisionInput): DecisionInput {
  const result = { ...decision };
  const slashed = (paths: readonly string[]): string[] => paths.map((path) => withSlashes(path));
  if (result.cite) result.cite = slashed(result.cite);
  if (result.gone) result.gone = slashed(result.gone);
  if ("filter" in result && result.filter.path) result.filter = { ...result.filter, path: slashed(result.filter.path) };
  return result;
}

/** Whether a file exists is asked of the commit that the evidence is about, not of the work tree. */
export async function withPathsFromRoot<T extends { key: string; choice: Pick<Choice, "cite" | "gone"> }>(
  choices: T[],
  { items, finalSha }: { items: ReadonlyMap<string, Item>; finalSha: string },
  session: Session,
  { cwd, env }: Runtime,
): Promise<{ choices: T[]; warnings: string[] }> {
  const clone = choices.some(({ choice }) => choice.cite || choice.gone) && await findClone(cwd, env);
  if (!clone) return { choices, warnings: [] };
  const root = await realPathOf(clone.root);
  const fromRoot = (path: string): string => withSlashes(relative(root, path));
  const folder = fromRoot(await realPathOf(cwd));

  return await session.withFacts((facts) => {
    const warnings = new Set<string>();
    const placeIn = (sha: string | undefined) => (typed: string): string => {
      const place = tidyPlace(typed);
      if (isAbsolute(place)) return fromRoot(place);
      const { path } = parsePlace(place);
      const local = posix.join(folder, path);
      const localPlace = local + place.slice(path.length);
      if (/^\.\.?\//.test(typed.trim())) return localPlace;
      if (!sha || local === path || !isInRepository(path) || facts.file(sha, local).kind === "missing") return place;
      if (facts.file(sha, path).kind === "missing") return localPlace;
      warnings.add(`${path} was read from the top of the clone. If you meant ${local}, decide again with ./${place}`);
      return place;
    };
    const located = choices.map((one): T => {
      const cite = one.choice.cite?.map(placeIn(finalSha));
      const gone = one.choice.gone?.map(placeIn(items.get(one.key)!.observation.reviewed));
      return { ...one, choice: { ...one.choice, cite, gone } };
    });
    return { choices: located, warnings: [...warnings] };
  });
}
