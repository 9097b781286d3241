import { test } from "node:test";
import { assertMatch } from "@std/assert";
import { statusAsText } from "../../../src/cli/render/status.ts";
import { unknown } from "../../../src/core/status/assess.ts";

test("status blames the plan's file only when that file cannot be read", () => {
  const waits = [unknown("plan", "the review requests cannot be read")];
  const pull = { url: "https://github.com/acme/shop/pull/1", ready: false, turn: "you", waits };
  assertMatch(statusAsText(pull, false), /Next: threadplan doctor/);
  assertMatch(statusAsText({ ...pull, isPlanUnreadable: true }, false), /Next: correct the plan's file/);
});
