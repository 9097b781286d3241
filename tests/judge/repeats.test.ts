import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { withoutRepeats } from "../../src/judge/repeats.ts";

const rows = (sign: string, start: number, ...names: string[]) =>
  names.map((name, offset) => `${sign}${start + offset}: const ${name} = computeTheValueOf("${name}");`);

test("a later diff of a file points at the lines that an earlier one gave", () => {
  const once = withoutRepeats();
  const first = [...rows("-", 7, "a", "b"), ...rows("+", 9, "c", "d")];
  assertEquals(once("cart.ts", 1, first), first);
  assertEquals(once("cart.ts", 2, [...rows("-", 4, "z", "a", "b"), ...rows("+", 10, "d")]), [
    ...rows("-", 4, "z"),
    "-5..6 = -7..8 of review 1",
    "+10 = +10 of review 1",
  ]);
  assertEquals(once("tax.ts", 2, first), first);
});
