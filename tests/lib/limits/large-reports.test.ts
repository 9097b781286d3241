// scripts/measure/scaling/at-limits.ts plans and publishes a report of the full size.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertEquals, assertStringIncludes, assertThrows } from "@std/assert";
import { formatPlan } from "../../../src/core/plan/yaml/codec.ts";
import { LIMITS } from "../../../src/lib/limits.ts";
import { finding, openForFindings, review } from "../../contract/findings.ts";

function limitRoom(t, room: Partial<typeof LIMITS.withheldFindings>) {
  const usual = { ...LIMITS.withheldFindings };
  t.after(() => void Object.assign(LIMITS.withheldFindings, usual));
  Object.assign(LIMITS.withheldFindings, room);
}

const outsideTheDiff = (tool: string) =>
  review([1, 2].map((n) => finding(200 + n, `Slip ${n} of ${tool}.`)), {
    tool,
  });

test("the findings that a plan keeps from another tool's report take up room", async (t) => {
  const s = await openForFindings(t);
  limitRoom(t, { count: 3 });
  await s.planWith(outsideTheDiff("first"));
  assertStringIncludes(
    (await s.planWith(outsideTheDiff("second"))).stderr,
    "no room to list 1 of the findings",
  );
  assertEquals(
    s.read().ledger.filter(({ kind }) => kind === "finding").length,
    3,
  );
});

test("a finding that a person reworded stays in a plan that has no room for it", async (t) => {
  const s = await openForFindings(t);
  limitRoom(t, { count: 2 });
  const report = outsideTheDiff("lint");
  await s.planWith(report);
  const path = join(s.dir, s.planPath);
  writeFileSync(
    path,
    readFileSync(path, "utf8").replace(
      /(reply: (?:\|-?\s+|")?)Slip 2 of lint/,
      "$1In my words",
    ),
  );
  await s.planWith({
    ...report,
    inline_comments: [finding(300, "It is new."), ...report.inline_comments],
  });
  assertEquals(s.unposted("In my words")?.at, "src/cart.ts:202");
});

test("a plan lists the most severe findings that it has room for, and the summary counts all", async (t) => {
  const s = await openForFindings(t);
  limitRoom(t, {});
  const minor = Array.from(
    { length: 120 },
    (_, n) => finding(200 + n, `Slip ${n}.`.padEnd(600, "!"), { severity: "Minor" }),
  );
  const report = review([
    ...minor,
    finding(500, "It is severe."),
    finding(5, "It is in the diff."),
  ]);
  for (
    const room of [{ count: 3, characters: 5000 }, {
      count: 50,
      characters: 1500,
    }]
  ) {
    Object.assign(LIMITS.withheldFindings, room);
    assertStringIncludes(
      (await s.planWith(report)).stderr,
      "no room to list 118 of the findings",
    );
    const texts = s.read().ledger.map(({ reply }) => reply!);
    assertEquals(texts.slice(0, -1).map((text) => text.split(".")[0]), [
      "It is severe",
      "It is in the diff",
      "Slip 0",
      "Slip 1",
    ]);
    assertStringIncludes(texts.at(-1)!, "reports 122 findings");
    assertEquals(/and \d+ more(.*)/.exec(texts.at(-1)!)![1], "");
  }
});

test("a plan that would be too large to read says so, and is not called a bug", async (t) => {
  const s = await openForFindings(t);
  s.thread(1);
  const plan = await s.plan();
  // The limit is in bytes, and each of these characters takes three.
  plan.ledger[0].reply = "語".repeat(LIMITS.fileBytes / 3);
  assertThrows(() => formatPlan(plan), Error, "would pass the limit of 32 MB");
});
