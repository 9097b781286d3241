import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { withoutLinks } from "../../../src/core/model/text/escape.ts";

test("withoutLinks() keeps a link in code, and removes one between backticks of different blocks", () => {
  assertEquals(withoutLinks("Call `http://a.test`.\nOr `b`."), "Call `http://a.test`.\nOr `b`.");
  assertEquals(withoutLinks("- a `\n- http://a.test `"), "- a `\n- (link removed) `");
  assertEquals(withoutLinks("- `a\n- `b` http://a.test `c`"), "- `a\n- `b` (link removed) `c`");
});
