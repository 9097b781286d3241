import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { codeFirst } from "../../../src/core/triage/evidence/code-first.ts";
import { openForRound } from "./setup.ts";

test("codeFirst() leaves out comments and blank lines, unless only comments changed", () => {
  const kept = (...lines: string[]) => codeFirst(lines.map((line) => ({ line }))).map(({ line }) => line);
  assertEquals(kept("  # Fall back", "", "log = basic()", " * why", "#include <a>"), ["log = basic()", "#include <a>"]);
  assertEquals(kept("// Why", " ", "}"), ["// Why", "}"]);
});

test("a proposal cites the changed code, though the comment above it has the remark's words", async (t) => {
  const stage = await openForRound(t);
  const thread = stage.thread(10);
  await stage.fixByHand({ 10: "// Line 10 looks wrong no more.\nconst total = subtotal - discount;" });
  await stage.plan("--with-push");
  assertEquals(stage.entry(thread).actions[0].proposal.evidence[0].quote, "const total = subtotal - discount;");
});
