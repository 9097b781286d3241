import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { changingCommit, completingCommit } from "../../../src/core/triage/evidence/changing-commit.ts";
import { describeEvidence } from "../../../src/core/triage/evidence/describe.ts";
import { whyCommitIsMissing } from "../../../src/core/triage/evidence/named-commits.ts";
import { permalink } from "../../../src/core/triage/evidence/permalink.ts";

/** Each commit is its parents and its files' lines. The first is the reviewed one, and the last the final one. */
function find(history: Record<string, [string[], Record<string, string[]>]>, evidence, search = changingCommit) {
  const [reviewed, ...later] = Object.keys(history);
  const text = (sha, path) => history[sha][1][path]?.join("\n");
  const facts = {
    file: (sha, path) => text(sha, path) === undefined ? { kind: "missing" } : { kind: "text", text: text(sha, path) },
    comparison: () => ({ commits: later.map((sha) => ({ sha })) }),
    commit(sha) {
      const [parents, files] = history[sha];
      const paths = Object.keys({ ...files, ...history[parents[0]][1] });
      return { parents, paths: paths.filter((path) => text(sha, path) !== text(parents[0], path)) };
    },
  };
  return search([evidence], { finalSha: later.at(-1), observation: { reviewed, anchor: "a" }, facts });
}

const [BAD, GOOD] = [{ a: ["bad", "rest"] }, { a: ["good", "rest"] }];
const [QUOTE, GONE] = [{ at: "a:1", quote: "good" }, { gone: "bad", from: "a" }];

for (
  const [behaviour, history, evidence, expected] of [
    ["takes the fix that lasted", { x: [["r"], GOOD], y: [["x"], BAD], z: [["y"], GOOD] }, QUOTE, "z"],
    ["looks into a merged branch", { x: [["r"], GOOD], y: [["r"], BAD], m: [["y", "x"], GOOD] }, QUOTE, "x"],
    ["finds a removal in a merged branch", { x: [["r"], GOOD], y: [["r"], BAD], m: [["y", "x"], GOOD] }, GONE, "x"],
    ["does not credit a merge", { x: [["r"], BAD], y: [["r"], BAD], m: [["y", "x"], GOOD] }, QUOTE, undefined],
    ["follows a rename", { x: [["r"], GOOD], y: [["x"], { b: GOOD.a }] }, { ...QUOTE, at: "b:1" }, "x"],
    ["does not take a rename for a removal", { x: [["r"], { b: BAD.a }], y: [["x"], { b: GOOD.a }] }, GONE, undefined],
    ["looks past indentation", { x: [["r"], GOOD], y: [["x"], { a: ["  good", "rest"] }] }, QUOTE, "x"],
    ["names nothing for an unchanged line", { x: [["r"], GOOD] }, { at: "a:2", quote: "rest" }, undefined],
  ]
) {
  test(`changingCommit() ${behaviour}`, () => assertEquals(find({ r: [[], BAD], ...history }, evidence), expected));
}

test("changingCommit() names the writer of each line that reworks no earlier attempt, in random histories", () => {
  for (let seed = 1; seed <= 100; seed++) {
    let state = seed;
    const below = (limit) => (state = state * 48271 % 2147483647) % limit;
    let [lines, path, parent] = [["c0 one", "c0 two", "c0 three"], "a", "c0"];
    const history = { c0: [[], { a: lines }] };
    const reworked = new Set();
    for (let n = 1; n <= 12; n++) {
      if (below(5) === 0) path = `renamed${n}`;
      const [at, replaced] = [below(lines.length), below(2)];
      if (replaced && !lines[at].startsWith("c0")) reworked.add(`c${n}`);
      lines = lines.toSpliced(at, replaced, `c${n} line`);
      history[`c${n}`] = [[parent], { [path]: lines }];
      parent = `c${n}`;
    }
    const named = (search) =>
      lines.map((quote, index) => find(history, { at: `${path}:${index + 1}`, quote }, search) ?? "c0");
    const writers = lines.map((line) => line.split(" ")[0]);
    assertEquals(named(completingCommit), writers, `seed ${seed}`);
    assertEquals(named(changingCommit), writers.map((sha) => reworked.has(sha) ? "c0" : sha), `seed ${seed}`);
  }
});

test("permalink() suits each forge, host, path and range", () => {
  const place = { path: "docs/a (b)#ü.md", lines: { start: 2, end: 4 } };
  const file = "docs/a%20%28b%29%23%C3%BC.md?plain=1";
  assertEquals(
    permalink("https://ghe.test/o/pull/pull/7", "SHA", place),
    `https://ghe.test/o/pull/blob/SHA/${file}#L2-L4`,
  );
  assertEquals(
    permalink("https://host.test/gitlab/g/sub/p/-/merge_requests/7", "SHA", place),
    `https://host.test/gitlab/g/sub/p/-/blob/SHA/${file}#L2-4`,
  );
});

test("describeEvidence() quotes only a whole, unaltered line that shows something", () => {
  const said = (quote) => describeEvidence({ at: "a:1", quote }, { quotedIn: "SHA" });
  for (
    const quote of [
      "fi",
      "try:",
      "except Exception as exc:",
      "} catch (error) {",
      "});",
      "} else {",
      "```bash",
      "</div>",
      "a()\nb()",
      "x".repeat(121),
      "@Override",
    ]
  ) {
    assertEquals(said(quote), "See `a:1`.");
  }
  assertEquals(said("x = 1"), "See `a:1`: `x = 1`.");
});

test("whyCommitIsMissing() does not take a link to the reviewed code for the name of a fix", () => {
  const [reviewed, facts] = ["a1".repeat(20), { ancestry: () => "not-ancestor" }];
  const where = { pullUrl: "https://host.test/o/r/pull/7", quotedIn: "b2".repeat(20), reviewed };
  const said = describeEvidence(GONE, where);
  assertEquals([said.includes(reviewed), whyCommitIsMissing(said, where.quotedIn, facts)], [true, undefined]);
});
