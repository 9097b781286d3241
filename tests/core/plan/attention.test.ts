import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { attentionOf, countAttention } from "../../../src/core/plan/attention.ts";
import { itemsOf } from "../../../src/core/plan/steps.ts";
import { challengeHash } from "../../../src/core/triage/models/challenge.ts";
import { OLD, planOf, said } from "./plans.ts";

const proposed = (verdict, rest = {}) => ({ proposal: { verdict, by: "agent", reason: "So it is.", ...rest } });
const judged = (verdict) => ({ verdict, decided_by: "judge" });
const challenged = (outcome, action) => ({
  ...action,
  challenge: { outcome, reason: "I looked.", of: challengeHash({ verdict: "undecided", seen: OLD, ...action }) },
});
const severe = (action) => ({ ...action, level: "high" });
const BOT = { bot: true };

const cases = [
  ["skims an answer that leaves the request open", severe(proposed("confirmed")), "open"],
  ["skims an upheld closing", challenged("upheld", proposed("incorrect")), "upheld"],
  ["marks an unchallenged closing", proposed("fixed"), "unchallenged"],
  ["marks a refusal that nothing can prove", proposed("declined", { doubts: ["unprovable"] }), "unchallenged"],
  ["skims a judge's recorded verdict", judged("fixed"), "unchallenged"],
  [
    "ignores a challenge of another verdict",
    { ...challenged("upheld", proposed("fixed")), ...proposed("incorrect") },
    "unchallenged",
  ],
  ["puts a dispute before all else", challenged("disputed", severe(proposed("incorrect"))), "disputed", {}],
  ["weighs a closing whose challenge failed", challenged("unanswered", proposed("fixed")), "unanswered"],
  ["weighs a person's remark", proposed("confirmed"), "person", {}],
  ["weighs a thread that a person joined", proposed("confirmed", { doubts: ["person-joined"] }), "person"],
  ["weighs a severe remark called wrong, even if upheld", challenged("upheld", severe(judged("incorrect"))), "severe"],
  ["weighs a severe remark's unchallenged fix", severe(proposed("fixed")), "severe"],
  ["skims a severe remark's upheld fix", challenged("upheld", severe(proposed("fixed"))), "upheld"],
  ["weighs what the model could not settle", { unsettled_by: "agent" }, "unsettled"],
  ["weighs a far proof", proposed("fixed", { doubts: ["far-proof"] }), "doubtful"],
  ["skims an upheld far proof", challenged("upheld", proposed("fixed", { doubts: ["far-proof"] })), "upheld"],
  [
    "weighs an objection, even if upheld",
    challenged("upheld", proposed("fixed", { doubts: ["objection"] })),
    "doubtful",
  ],
  ["weighs the replacement of a stale decision", { ...said("declined"), stale: "x", ...proposed("fixed") }, "doubtful"],
  ["never skims a rule's proposal", proposed("fixed", { by: "rule" }), "weighing"],
  ["asks nothing for a person's verdict", said("fixed"), undefined],
  ["asks nothing for a verdict edited by hand", { ...judged("declined"), given: { verdict: "fixed" } }, undefined],
  ["asks nothing for a published verdict", judged("fixed"), undefined, { ...BOT, published: { verdict: "fixed" } }],
  [
    "shows a new verdict in an answered thread",
    judged("fixed"),
    "unchallenged",
    { ...BOT, published: { verdict: "confirmed" } },
  ],
];
for (const [behaviour, action, expected, observed = BOT] of cases) {
  test(`attentionOf() ${behaviour}`, () => {
    const attention = attentionOf(itemsOf(planOf([{ action, observed }]))[0], 0);
    assertEquals(attention?.concern ?? attention?.backing ?? attention?.needs, expected);
  });
}

test("countAttention() counts recorded verdicts too, and no deleted conversation", () => {
  const threads = [{}, severe(judged("incorrect")), judged("fixed"), proposed("confirmed"), said("fixed")]
    .map((action, id) => ({ id, action, observed: BOT }));
  const plan = planOf([...threads, { id: 9, action: proposed("fixed"), entry: { state: "deleted" } }]);
  assertEquals(countAttention(itemsOf(plan)), { toWeigh: 2, toSkim: 2, unseen: 2 });
});
