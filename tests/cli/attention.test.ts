import { assertEquals, assertStringIncludes } from "@std/assert";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { attentionLines } from "../../src/cli/render/attention.ts";
import { planAsMarkdown } from "../../src/cli/render/markdown.ts";
import { planAsText } from "../../src/cli/render/text.ts";
import { parsePlan } from "../../src/core/plan/yaml/codec.ts";

const example = parsePlan(readFileSync(new URL("../../plans/example.yaml", import.meta.url), "utf8"), "plan").value;

function proposing(key: string, hint?: boolean, fields = {}) {
  const proposal = { verdict: "fixed", by: "rule", reason: "It changed.", hint };
  const actions = [{ claim: "A claim.", verdict: "undecided", seen: "", proposal }];
  return { key, kind: "thread", by: "bot", at: "a.ts:1", url: "", state: "open", actions, ...fields };
}

function planWith(ledger) {
  const snapshot = ledger.map(({ key }) => ({ ...example.snapshot[0], entry: key }));
  return { ...example, ledger, snapshot, steps: [] };
}

test("hints are counted and shown apart from proposals, and a vanished finding is listed", () => {
  const ledger = [
    proposing("sure"),
    proposing("maybe", true),
    proposing("lint", true, { finding: { tool: "lint" } }),
    proposing("deleted", true, { state: "deleted" }),
  ];
  const plan = planWith(ledger);
  assertEquals(attentionLines(plan), [
    "Advice:   1 proposal, 2 hints to check one by one",
    "Left open: 1 finding no longer reported, with nothing to show a fix",
    "  lint at a.ts:1",
  ]);
  for (const shown of [planAsText(plan, "plan"), planAsMarkdown(plan)]) {
    for (const label of ["hint", "proposal"]) assertStringIncludes(shown, `${label}: fixed (by rule): It changed.`);
  }
});

test("a model's proposals are counted as the screen sorts them", () => {
  const ledger = [["unprovable"], ["unprovable"], ["weak-citation"]].map((doubts, at) => {
    const entry = proposing(`model-${at}`, true);
    Object.assign(entry.actions[0].proposal, { by: "agent", verdict: "declined", doubts });
    return entry;
  });
  const plan = planWith(ledger);
  const snapshot = plan.snapshot.map((observation) => ({ ...observation, bot: true }));
  assertEquals(attentionLines({ ...plan, snapshot }), [
    "Advice:   1 proposal of a model to weigh, 2 proposals of a model to skim",
  ]);
});

test("a long list ends in a count", () => {
  const ledger = Array.from({ length: 13 }, (_, at) => proposing(`lint-${at}`, true, { finding: { tool: "lint" } }));
  assertEquals(attentionLines(planWith(ledger)).slice(-2), ["  lint-9 at a.ts:1", "  and 3 more"]);
});
