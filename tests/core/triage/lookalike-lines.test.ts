import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { realign } from "../../../src/core/triage/anchors/realign.ts";

test("a removed line is not placed at one that shares only a name with it", () => {
  const file = (...body: string[]) => ["def choose(order_total):", ...body, "return Fallback()"];
  const before = file("if is_done():", "return Receipt(order_total)");
  const after = file("started = False", "net_total = order_total.net", "log(started)");
  assertEquals(realign(before, after, { start: 3, end: 3 }), undefined);
});
