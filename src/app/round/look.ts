import { parsePullUrl } from "../../forge/address.ts";
import { connect } from "../../forge/connect.ts";
import { readNotFixed } from "../../journal/not-fixed.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { decide } from "../decide/decide.ts";
import { type PlanFile, readPlanFile } from "../plan-file.ts";
import { openSession } from "../session/session.ts";
import { type Branch, readBranch } from "./clone.ts";
import { type LikelyFix, likelyFixesIn } from "./likely-fixes.ts";
import { type Standing, standingOf } from "./standing.ts";

export interface Look {
  source: PlanFile;
  branch?: Branch;
  standing: Standing;
}

/** Reads the plan, the clone and this machine's notes as they are now. */
export async function look(name: string, runtime: Runtime): Promise<Look> {
  const source = await readPlanFile(name, runtime.cwd);
  const { plan, path } = source;
  const branch = await readBranch(source, runtime);
  const session = openSession(runtime, () => connect(parsePullUrl(plan.target.url), runtime), path);
  const refused = await readNotFixed(plan.target, runtime.env);
  const changed = await session.withFacts((facts) => likelyFixesIn(plan, refused, facts));
  const unasked = changed.filter(({ fingerprint }) => !refused.has(fingerprint));
  const asked = await acceptable(unasked, ({ choice }) => choice, name, runtime);
  // Answering "not fixed" must not reaffirm `fixed` or `superseded`.
  const decided = asked.filter(({ was }) => !["undecided", "fixed", "superseded"].includes(was));
  const kept = await acceptable(decided, () => ({ verdict: "keep" }), name, runtime);
  const looksFixed = asked.map((one) => ({ ...one, isKeptByNo: kept.includes(one) }));
  return { source, branch, standing: standingOf(name, plan, branch?.uncommitted ?? [], looksFixed) };
}

/** The fixes whose choice `decide` would record, so that no answer is refused. A refused list is tried in halves. */
async function acceptable(
  fixes: LikelyFix[],
  choiceFor: (fix: LikelyFix) => LikelyFix["choice"],
  name: string,
  runtime: Runtime,
): Promise<LikelyFix[]> {
  if (fixes.length === 0) return [];
  try {
    await decide(name, fixes.map((one) => ({ id: one.id, ...choiceFor(one), only: true })), runtime, { dryRun: true });
    return fixes;
  } catch (error) {
    if (!(error instanceof ThreadplanError) || error.code !== "invalid-decision") throw error;
    if (fixes.length === 1) return [];
    const half = fixes.length >> 1;
    return [
      ...await acceptable(fixes.slice(0, half), choiceFor, name, runtime),
      ...await acceptable(fixes.slice(half), choiceFor, name, runtime),
    ];
  }
}
