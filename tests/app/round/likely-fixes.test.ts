import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { changeAround } from "../../../src/app/round/likely-fixes.ts";

test("changeAround() over a whole file holds both versions, with their line numbers", () => {
  let seed = 1;
  const below = (limit: number) => (seed = seed * 48271 % 2147483647) % limit;
  const file = () => Array.from({ length: below(12) }, () => "abcde"[below(5)]);
  for (let run = 0; run < 300; run++) {
    const [before, after] = [file(), file()];
    const change = changeAround({ start: 1, end: before.length }, before, after);
    const without = (sign: string) => change.filter((line) => line.sign !== sign);
    assertEquals(without("+").map(({ text }) => text), before);
    assertEquals(without("-").map(({ number, text }) => [number, text]), after.map((text, at) => [at + 1, text]));
  }
});

test("changeAround() leaves out a change that is far from the lines", () => {
  const before = [..."abcdefghijkl"];
  const change = changeAround({ start: 2, end: 2 }, before, [..."aBcdefghijKl"]);
  assertEquals(change.map(({ sign, text }) => sign + text), [" a", "-b", "+B", " c", " d", " e"]);
});
