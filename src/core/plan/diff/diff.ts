// What changed between two plans, by meaning. Both are taken as they stand: nothing is derived again.
import { canonical } from "../../../lib/canonical.ts";
import type { Policy } from "../../triage/schema.ts";
import type { AutomationRule } from "../../triggers/schema.ts";
import { countLeft } from "../left.ts";
import { pairEntries } from "../pairing.ts";
import type { Plan, Step } from "../schema.ts";
import { entryChange, standingOf } from "./entry.ts";
import type { Difference } from "./schema.ts";

/** Without `before`, every conversation, step and blocker is new. */
export function diffPlans(before: Plan | undefined, after: Plan): Difference {
  const earlier = before ?? { ...after, ledger: [], snapshot: [], steps: [], blockers: [] };
  const pairs = pairEntries(after, earlier);
  const keys = new Map(pairs.map(([now, was]) => [was?.entry.key, was && (now ?? was).entry.key]));
  const earlierSteps = earlier.steps.map((step) =>
    step.entry ? { ...step, entry: keys.get(step.entry) ?? step.entry } : step
  );
  const pushed = ({ target }: Plan): string | undefined =>
    target.final_sha === target.head_sha ? undefined : target.final_sha;
  const withSteps = new Set(after.steps.map(({ entry }) => entry));
  return {
    version: 1,
    url: after.target.url,
    head: changed(earlier.target.head_sha, after.target.head_sha),
    final: changed(pushed(earlier), pushed(after)),
    left: countLeft(after),
    conversations: pairs.flatMap(([now, was]) => {
      const change = entryChange(was, now);
      const standing = change && now && standingOf(change, now.entry, withSteps.has(now.entry.key));
      return change ? [{ ...change, ...standing && { standing } }] : [];
    }),
    policy: policyChanges(earlier.policy, after.policy),
    as: changed(earlier.triggers.as, after.triggers.as),
    triggers: triggerChanges(earlier.triggers.automations, after.triggers.automations),
    blockers: addedAndRemoved(earlier.blockers, after.blockers, ({ problem }) => problem),
    steps: addedAndRemoved(
      earlierSteps,
      after.steps,
      (step) => `${step.do} ${step.entry} ${step.bot ?? step.reviewer} ${step.workflow}`,
    ),
    order: changed(phasesOf(earlier.steps, after.steps), phasesOf(after.steps, earlier.steps)),
  };
}

function changed<T>(before: T | undefined, after: T | undefined): { before?: T; after?: T } | undefined {
  return canonical(before) === canonical(after) ? undefined : { before, after };
}

function addedAndRemoved<T>(
  before: readonly T[],
  after: readonly T[],
  nameOf: (value: T) => string,
): { added: T[]; removed: T[] } {
  const [was, now] = [new Set(before.map(nameOf)), new Set(after.map(nameOf))];
  return {
    added: after.filter((one) => !was.has(nameOf(one))),
    removed: before.filter((one) => !now.has(nameOf(one))),
  };
}

function policyChanges(before: Policy, after: Policy): Difference["policy"] {
  // Every list in a policy is a set, and leaving a setting out says the same as an empty list or `false`.
  const meaning = (value: unknown): unknown =>
    Array.isArray(value) ? value.map((item) => canonical(item)).sort().join() : value || "";
  return (Object.keys({ ...before, ...after }).sort() as (keyof Policy)[])
    .filter((setting) => changed(meaning(before[setting]), meaning(after[setting])))
    .map((setting) => ({ setting, before: before[setting], after: after[setting] }));
}

function triggerChanges(before: readonly AutomationRule[], after: readonly AutomationRule[]): Difference["triggers"] {
  // The evidence is left out, since it names lines that move.
  const meaning = (rules: readonly AutomationRule[]): string[] =>
    [
      ...new Set(rules.flatMap(({ writes, effect, trigger, paused }) =>
        writes.map((write) => `${write} ${effect} ${trigger} ${!!paused}`)
      )),
    ].sort();
  return [...new Set([...after, ...before].map(({ name }) => name))].flatMap((name) => {
    const [was = [], now = []] = [before, after].map((rules) => rules.filter((rule) => rule.name === name));
    if (!changed(meaning(was), meaning(now))) return [];
    return [{ name, before: was.length > 0 ? was : undefined, after: now.length > 0 ? now : undefined }];
  });
}

/** Keeps one step of each kind that `others` also has, so that adding a reply does not count as a change of order. */
function phasesOf(steps: readonly Step[], others: readonly Step[]): Step[] {
  const shared = new Set(others.map((step) => step.do));
  const phases = steps.filter((step) => shared.has(step.do))
    .map(({ do: kind, via, trigger, covered }) => ({ do: kind, via, trigger, covered }));
  return [...new Map(phases.map((phase) => [canonical(phase), phase])).values()];
}
