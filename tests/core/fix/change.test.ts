import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { settingsOf } from "../../../src/app/fix/settings.ts";
import { risksOf } from "../../../src/core/fix/change.ts";
import { commitMessage } from "../../../src/core/fix/subject.ts";
import { replaceLines } from "../../../src/core/fix/replacement.ts";
import type { Pull } from "../../../src/core/model/review.ts";

const change = (path: string, line: string) => ({
  paths: [path],
  diff: `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@ function total() {\n-old\n+${line}`,
});

test("risksOf() reads both the paths and the changed lines", () => {
  const cases: [path: string, line: string, risks: string[]][] = [
    ["src/cart.ts", "return author.name;", []],
    ["src/cart.ts", "export function total() {", ["public API"]],
    ["src/cart.ts", "if (user.isAdmin) return;", ["auth"]],
    ["src/cart.ts", "run(`ALTER TABLE carts`);", ["migrations"]],
    ["db/migrate/1_carts.rb", "x", ["migrations"]],
    ["src/userAuth.ts", "x", ["auth"]],
    [".github/workflows/ci.yml", "x", ["operations"]],
    ["docs/api/openapi.yaml", "x", ["public API"]],
    ["docs/auth.md", "The token expires.", []],
  ];
  for (const [path, line, risks] of cases) assertEquals(risksOf(change(path, line)), risks, `${path}: ${line}`);
});

test("commitMessage() takes the fixer's words only when they are about the change", () => {
  const message = (offered: string) => commitMessage(change("cart.ts", "x"), offered, ["cart-3fa9", "some-bot"]);
  assertEquals(message("Round the total\n\nCents were lost.\n"), "Round the total\n\nCents were lost.");
  for (const unfit of ["", "Address review", "Fix cart-3fa9", "Thanks, Some-Bot", "Closes #4", "x".repeat(99), "a\0"]) {
    assertEquals(message(unfit), "Replace `old` with `x` in cart.ts", unfit);
  }
});

test("commitMessage() says what a change does, and takes a remark's headline only where it stands alone", () => {
  const LONG = "more words than a subject can quote";
  const cases: [lines: string, claim: string, subject: string][] = [
    ["-from typing import Tuple", "Import of 'Tuple' is not used.", "Remove `from typing import Tuple` from src/a.py"],
    ["-from typing import Any, Tuple\n+from typing import Any", "", "Remove `Tuple` from the imports in src/a.py"],
    ["-def save(x):\n+def save(x) -> None:", "", "Add `-> None` to save in src/a.py"],
    ["-if a == b:\n+if a != b:", "", "Replace `==` with `!=` in src/a.py"],
    ["-# Gone.", "Remove this stale comment.", "Remove a comment from src/a.py"],
    ["-# Logs\n-import logging", "", "Remove `import logging` from src/a.py"],
    [`-def a():\n-  "${LONG}"\n+def b():\n+  pass`, "", "Rename a to b in src/a.py"],
    [`-def a(x):\n+def a(x, y="${LONG}"):`, "", "Change the signature of a in src/a.py"],
    [`-home = "${LONG}"\n+home = find()`, "", "Change how home is set in src/a.py"],
    [`-log("24 ${LONG}")\n+log("%s ${LONG}", hours)`, "", "Use `hours` in src/a.py"],
    ["-run(a)\n+try:\n+  run(a)\n+except OSError as error:\n+  log(error)", "", "Handle an error in src/a.py"],
    ["-run(a)\n+if ready and not stopped:\n+  run(a, now)", "", "Add a condition to src/a.py"],
    [`-say("${LONG}")\n+say("something else altogether")`, "", "Change quoted text in src/a.py"],
    ["-x=1\n+x = 1", "", "Change the spacing in src/a.py"],
    ["-a\n+b", "Fix the path check. It misses drives.", "Fix the path check in a.py"],
    ...[
      "Fix the test [skip ci]",
      "Fix issue #4 now",
      "Fix what the reviewer saw",
      "Fix ticket ABC-12",
      "Fix the cut...",
    ]
      .map((claim): [string, string, string] => ["-a\n+b", claim, "Replace `a` with `b` in src/a.py"]),
    ["+see('#12 [skip ci]')", "", "Add a call of see to src/a.py"],
  ];
  for (const [lines, claim, subject] of cases) {
    assertEquals(commitMessage({ paths: ["src/a.py"], diff: `@@ -1 +1 @@\n${lines}` }, "", [], claim), subject);
  }
});

test("replaceLines() keeps a byte order mark, mixed endings and a missing last break", () => {
  const replace = (text: string, line: number) =>
    replaceLines(text, { range: { start: line, end: line }, lines: ["x", "y"] });
  assertEquals(replace("\ufeffa\nb\n", 1), "\ufeffx\ny\nb\n");
  assertEquals(replace("a\nb\r\nc\n", 2), "a\nx\r\ny\r\nc\n");
  assertEquals(replace("a\r\nb", 2), "a\r\nx\r\ny");
});

test("a head is trusted only when both its author and its repository's owner are", () => {
  const isTrusted = (login: string, head?: string) => {
    const headRepository = head && { id: head, name: head };
    const pull = { author: { login, bot: false }, repository: { id: "acme/shop" }, headRepository } as Pull;
    return !settingsOf({ trustedAuthors: ["maintainer"] }, { pull, viewer: { login: "me", bot: false } }).distrust;
  };
  assertEquals([isTrusted("me", "acme/shop"), isTrusted("me", "me/shop"), isTrusted("maintainer", "acme/shop")], [
    true,
    true,
    true,
  ]);
  assertEquals([isTrusted("stranger", "acme/shop"), isTrusted("me", "stranger/shop"), isTrusted("me")], [
    false,
    false,
    false,
  ]);
});
