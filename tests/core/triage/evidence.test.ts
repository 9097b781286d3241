import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { checkAcceptance } from "../../../src/core/triage/evidence/acceptance.ts";
import { checkEvidence } from "../../../src/core/triage/evidence/evidence.ts";
import { AUTHOR, BOT, CART, edited, fenced, marked, NEW, OLD, PATH, planRound, REVIEWER, thread } from "./round.ts";
import { UNREADABLE } from "./round.ts";

const FIX = "return subtotal - discount;";
const SUGGESTION = fenced("suggestion", FIX);
const FIXED = edited(10, 1, FIX);
const QUOTE = { at: `${PATH}:10`, quote: FIX };
const GONE = { gone: CART[9], from: PATH };
const APPLIED = { suggestion: "10" };
const UNANCHORED = "the suggestion is not anchored to lines of the reviewed commit";
const REWRITTEN = edited(10, 1, FIX, ...Array.from({ length: 4100 }, (_, index) => `step(${index});`));
const withFile = (path, then, now) => ({
  [OLD]: { ...FIXED[OLD], [path]: then },
  [NEW]: { ...FIXED[NEW], [path]: now },
});

// What is cited for `fixed`, what differs from a thread on line 10 that was fixed, and why it does not hold.
const CASES = [
  ["a quote without a line", { ...QUOTE, at: PATH }, {}, `the quoted text is not at ${PATH} in c3c3c3c`],
  [
    "a quote when the reviewed commit is unknown",
    QUOTE,
    { at: null },
    "the reviewed commit is unknown, so no change can be shown",
  ],
  ["a quote in a file that was written since", { at: "tax.ts:1", quote: FIX }, {
    path: "lost.ts",
    commits: withFile("tax.ts", undefined, [FIX]),
  }, undefined],
  ["a new line of a file too changed to diff", QUOTE, { commits: REWRITTEN }, undefined],
  [
    "an old line of a file too changed to diff",
    { at: `${PATH}:9`, quote: CART[8] },
    { commits: REWRITTEN },
    `${PATH}:9 has not changed since the reviewed commit a1a1a1a`,
  ],
  [
    "gone text when the reviewed commit is unknown",
    GONE,
    { at: null },
    "this comment names no reviewed commit to compare with",
  ],
  ["gone text that was never there", { ...GONE, gone: "refund();" }, {}, `that text was not in ${PATH} at a1a1a1a`],
  [
    "gone text that another file gained",
    GONE,
    { commits: withFile("tax.ts", ["tax();"], [CART[9]]) },
    "that text moved to tax.ts",
  ],
  ...[
    ["comments.json", [`{ "path": "${PATH}", "body": "Look at ${CART[9].trim()}" }`]],
    ["notes.md", [`# ${PATH}`, "```ts", CART[9], "```", `> ${CART[9]}`, `See \`${CART[9].trim()}\`.`]],
    ["old.patch", [`--- a/${PATH}`, `-${CART[9]}`]],
  ].map((
    [path, lines],
  ) => [`gone text that ${path} quotes`, GONE, { commits: withFile(path, undefined, lines) }, undefined]),
  ...[
    ["package.json", [`{ "scripts": { "total": "${CART[9].trim()}" } }`]],
    ["patches/cart.patch", [`+${CART[9]}`]],
    ["command.md", ["Run this:", "```ts", CART[9], "```"]],
  ].map(([path, lines]) => [
    `gone text that ${path} now puts to use`,
    GONE,
    { commits: withFile(path, undefined, lines) },
    `that text moved to ${path}`,
  ]),
  [
    "gone text that a document now holds as its own",
    GONE,
    { commits: withFile("prompt.md", undefined, [PATH, "```", CART[9], "```", CART[9]]) },
    "that text moved to prompt.md",
  ],
  [
    "gone text that another file held all along",
    GONE,
    { commits: withFile("tax.ts", [CART[9]], [CART[9], "tax();"]) },
    undefined,
  ],
  ["a suggestion on removed lines", APPLIED, { side: "old" }, UNANCHORED],
  ["a suggestion on a whole file", APPLIED, { reviewedLines: undefined }, UNANCHORED],
  ["a suggestion of an unknown commit", APPLIED, { at: null }, UNANCHORED],
  [
    "a suggestion in a file that cannot be read",
    APPLIED,
    { commits: withFile(PATH, CART, UNREADABLE) },
    `${PATH} cannot be read at c3c3c3c: it is binary`,
  ],
  ["a check that the token may not read", { check: "test" }, {
    facts: { checks: () => ({ unavailable: "no access" }) },
  }, "the checks cannot be read: no access"],
  [
    "a report of an older commit",
    { findings: "lint", sha: OLD },
    {},
    "the report of lint is of a1a1a1a, not of c3c3c3c",
  ],
  [
    "a report on a reviewer's thread",
    { findings: "lint", sha: NEW },
    {},
    "this is not a thread that this account opened for lint",
  ],
  ["an attestation without a commit", { attest: "I ran it." }, {}, "the attestation names no commit"],
];
for (const [name, piece, { commits = FIXED, facts, ...more }, problem] of CASES) {
  test(`checkEvidence() ${problem ? "refuses" : "takes"} ${name}`, async () => {
    const round = await planRound({ threads: [thread(10, 10, SUGGESTION, more)], commits, facts });
    const { item: { observation }, conversation } = round.request("T10");
    const checked = checkEvidence("fixed", [piece], { ...round.context, observation, conversation });
    assertEquals(checked, problem ? { holds: false, problem } : { holds: true, value: [piece] });
  });
}

test("resolving accepts our answer only while a person who may accept has it resolved", async () => {
  const check = async (more) => {
    const replies = [[AUTHOR, marked("T10", "declined")]];
    const round = await planRound({ threads: [thread(10, 10, "Rename it.", { by: REVIEWER, replies, ...more })] });
    const { conversation } = round.request("T10");
    return checkAcceptance({ resolved_by: "reviewer" }, { ...round.context, conversation });
  };
  const resolved = { resolved: true, resolvedBy: REVIEWER };
  assertEquals(await check(resolved), { holds: true, value: { resolved_by: "reviewer" } });
  for (const change of [{ resolved: false }, { resolvedBy: BOT }, { resolvedBy: undefined }, { replies: [] }]) {
    assertEquals((await check({ ...resolved, ...change })).problem, "the thread does not stand resolved by reviewer");
  }
});

test("a comment of icons alone is not acceptance", async () => {
  const round = await planRound({
    threads: [thread(10, 10, "Rename it.", { by: REVIEWER, replies: [[REVIEWER, "👍"]] })],
  });
  assertEquals(
    round.tryDeciding("T10", { verdict: "declined", accepted: "11" }),
    "comment 11 only says thanks, which is not acceptance",
  );
});
