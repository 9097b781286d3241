import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { withoutLinks, withoutTags } from "../../../src/core/model/text/escape.ts";

test("withoutLinks() keeps a link in code, and removes one between backticks of different blocks", () => {
  assertEquals(withoutLinks("Call `http://a.test`.\nOr `b`."), "Call `http://a.test`.\nOr `b`.");
  assertEquals(withoutLinks("- a `\n- http://a.test `"), "- a `\n- (link removed) `");
  assertEquals(withoutLinks("- `a\n- `b` http://a.test `c`"), "- `a\n- `b` (link removed) `c`");
});

test("withoutTags() and withoutLinks() leave fenced code alone, whatever backticks stand in the prose", () => {
  const code = "```ts\nconst a: List<string> = get('http://a.test');\n\nconst b = <b>a</b>;\n```";
  assertEquals(withoutTags(`A stray \` and <b>.\n\n${code}\n<i>`), `A stray \` and &lt;b>.\n\n${code}\n&lt;i>`);
  assertEquals(withoutTags(code), code);
  assertEquals(withoutLinks(`A stray \`.\n${code}`), `A stray \`.\n${code}`);
});

test("withoutTags() does not trust a fence that Markdown may end elsewhere", () => {
  for (
    const text of [
      "`\n    ```\n<b>\n```",
      "`\n- a\n  ```\n<b>\n  ```",
      "`\n```\r```\r<b>\n```",
      "`\n```\n\t```\n```\n<b>\n```",
    ]
  ) {
    assertEquals(withoutTags(text), text.replace("<", "&lt;"));
  }
});
