import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { bareCommandLine } from "../../src/cli/wording.ts";
import { useCase, worded } from "../../src/lib/phrase.ts";

const cases: [behaviour: string, given: string, printed: string][] = [
  ["leaves a plain place alone", "src/café-2.ts:4-6", "src/café-2.ts:4-6"],
  ["leaves a pull request's short name alone", "acme/shop#123", "acme/shop#123"],
  ["leaves a Windows path alone", "plans\\pr-123.yaml", "plans\\pr-123.yaml"],
  ["leaves a login in double quotes alone", '"lint[bot]"', '"lint[bot]"'],
  ["quotes a space", "docs/read me.md:1", "'docs/read me.md:1'"],
  ["quotes brackets", "app/(shop)/[id]/page.tsx:3", "'app/(shop)/[id]/page.tsx:3'"],
  ["quotes a dollar sign", "routes/$id.tsx:3", "'routes/$id.tsx:3'"],
  ["quotes a merge request's short name", "acme/shop!123", "'acme/shop!123'"],
  ["quotes a number sign that would start a comment", "#123", "'#123'"],
  ["quotes a tilde that would name a home folder", "~/notes.md:1", "'~/notes.md:1'"],
  ["quotes an apostrophe", "it's.md:1", "'it'\\''s.md:1'"],
];
for (const [behaviour, given, printed] of cases) {
  test(`bareCommandLine() ${behaviour}`, () => {
    const command = worded(useCase("decide", [given], { cite: given }), bareCommandLine);
    assertEquals(command, `threadplan decide ${printed} --cite ${printed}`);
  });
}
