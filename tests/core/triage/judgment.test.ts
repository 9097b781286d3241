import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { joinParts } from "../../../src/core/triage/action-parts.ts";
import { judged, leftUndecided } from "../../../src/core/triage/models/judgment.ts";
import { AUTHOR, BOT, CART, edited, PATH, planRound, thread } from "./round.ts";

const FIX = "return subtotal - discount;";
const commits = edited(10, 1, FIX);
const QUOTE = { path: PATH, line: 10, quote: FIX };
const only = (doubt) => `The judge only proposes: ${doubt}.`;

// What differs from a sound `fixed`, and the note or the refusal that results.
const CASES = [
  ["decides on a quote of the commented line", {}, "The judge found it fixed."],
  [
    "decides `confirmed` without a citation",
    { answer: { verdict: "confirmed", citations: [] } },
    "The judge found it confirmed.",
  ],
  ["decides `superseded` when the commented line is gone", {
    answer: { verdict: "superseded", citations: [{ path: PATH, gone: CART[9] }] },
  }, "The judge found it superseded."],
  [
    "upholds a plain refusal",
    { replies: [[AUTHOR, "This is by design."]], answer: { verdict: "rejection-upheld" } },
    "The judge found it rejection-upheld.",
  ],
  ["is refused without a reason", { answer: { reason: " \n" } }, "it gives no reason"],
  ["is refused with six citations", { answer: { citations: Array(6).fill(QUOTE) } }, "it has more than 5 citations"],
  ["proposes after a bot objects", { replies: [[BOT, "It is still wrong."]] }, only("a later comment may object")],
  ["proposes when the author's reply is no refusal", {
    replies: [[AUTHOR, "Interesting."]],
    answer: { verdict: "rejection-upheld" },
  }, only("the author may not have refused")],
  ["proposes on a reopened thread", { observation: { reopened: 1 } }, only("someone reopened this")],
  [
    "proposes beside a typed draft",
    { entry: { reply: "A draft." } },
    only("a verdict would publish the reply that is typed here"),
  ],
  [
    "proposes when another remark asks the opposite",
    { advice: { contradicts: ["other"] } },
    only("another remark may contradict this one"),
  ],
  [
    "proposes when its proof is far from the remark",
    { answer: { verdict: "incorrect", citations: [QUOTE] }, place: { lines: { start: 21, end: 21 } } },
    only("its proof is far from the remark"),
  ],
  ...["../cart.ts", "/etc/hosts", "src/../../x", ".git/config"].map((path) => [
    `is refused when it cites ${path}`,
    { answer: { citations: [{ ...QUOTE, path }] } },
    "a citation's path does not start at the top of the repository",
  ]),
];
for (const [behaviour, { replies, answer, ...changes }, expected] of CASES) {
  test(`a judge's answer ${behaviour}`, async () => {
    const round = await planRound({ threads: [thread(10, 10, "The discount is ignored.", { replies })], commits });
    const request = round.request("T10");
    Object.assign(request.advice, changes.advice);
    Object.assign(request.place, changes.place);
    Object.assign(request.item.entry, changes.entry);
    Object.assign(request.item.observation, changes.observation);
    const given = { verdict: "fixed", reason: "It is subtracted.", citations: [QUOTE], ...answer };
    const { value, problem } = judged(request, given, round.context);
    assertEquals(problem ?? joinParts(value).note, expected);
    if (problem) return;
    const verdicts = expected.includes("only proposes") ? ["undecided", given.verdict] : [given.verdict, undefined];
    assertEquals([joinParts(value).verdict, joinParts(value).proposal?.verdict], verdicts);
  });
}

test("an unusable answer withdraws an earlier judge's proposal, and leaves a rule's", () => {
  const left = (by) => leftUndecided({ advice: { proposal: { by } } }, "No answer.").advice;
  assertEquals([left("judge").proposal, left("rule").proposal], [undefined, { by: "rule" }]);
});
