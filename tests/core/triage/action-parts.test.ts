import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { joinParts, partsOf } from "../../../src/core/triage/action-parts.ts";
import { Action } from "../../../src/core/triage/schema.ts";

const EVERY_FIELD = Object.fromEntries(Object.keys(Action.properties).map((field) => [field, field]));

test("an undecided action is taken apart and joined without loss, whoever its note belongs to", () => {
  for (const [decided_by, owner] of [[undefined, "advice"], ["findings", "decision"]]) {
    const action = { ...EVERY_FIELD, verdict: "undecided", decided_by };
    assertEquals(partsOf(action)[owner].note, "note");
    assertEquals(joinParts(partsOf(action)), action);
  }
});

const SPENT = [
  ["confirmed", { verdict: "confirmed" }, ["proposal", "severity", "unsettled_by"]],
  ["stale", { verdict: "fixed" }, ["contradicts", "proposal", "severity", "unsettled_by"]],
  ["fixed", { verdict: "fixed", stale: undefined }, [
    "anchor",
    "contradicts",
    "group",
    "proposal",
    "severity",
    "unsettled_by",
  ]],
];
for (const [name, decision, dropped] of SPENT) {
  test(`a ${name} action keeps only the advice that is still of use`, () => {
    const joined = joinParts(partsOf({ ...EVERY_FIELD, ...decision }));
    assertEquals(Object.keys(EVERY_FIELD).filter((field) => !(field in joined)).sort(), dropped);
  });
}
