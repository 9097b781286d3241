import { test } from "node:test";
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import fc from "fast-check";
import { inCommandLineWords } from "../../../src/cli/wording.ts";
import { ascii, inert, inlineCode, visible, withoutTags } from "../../../src/core/model/text/escape.ts";
import { checkTypedTexts } from "../../../src/core/model/text/typed-text.ts";

const TOKEN = ["ghp", "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"].join("_");

test("visible() shows what a terminal would obey or hide", () => {
  assertEquals(
    visible("a\x1b\r\x85\u202e\u200b\u{e0041}\ud800\n\t"),
    "a\\u001b\\u000d\\u0085\\u202e\\u200b\\u{e0041}\\ud800\n\t",
  );
  assertEquals(visible("a\u200db"), "a\\u200db");
});

test("visible() leaves emoji and other scripts alone", () => {
  const text = "👩\u200d💻 ⚠️ 合計 می\u200cشود";
  assertEquals(visible(text), text);
});

test("ascii() changes punctuation in prose, and never in code", () => {
  assertEquals(ascii("“It’s” — é… `a — b` ``c ` —`` –"), '"It\'s" -- é... `a — b` ``c ` —`` -');
  assertEquals(ascii("—\n```\n—\n\n—\n```\n—\n> ~~~\n> —\n\n—"), "--\n```\n—\n\n—\n```\n--\n> ~~~\n> —\n\n--");
  assertEquals(ascii("a ` —\n\n` —"), "a ` --\n\n` --");
});

for (
  const [what, text, expected] of [
    ["any mention, in code too", "@reviewer, ask `@claude`", "(at)reviewer, ask `(at)claude`"],
    ["a handle that a workflow would find inside a word", "me@claude.ai", "me(at)claude.ai"],
    ["bot commands", "try /gemini review", "try / gemini review"],
    ["bare trigger words", "Bugbot run, or ask Qodo", "Bugbot-run, or ask Q-odo"],
    ["a quick action", " /merge\n/close now", " \\/merge\n\\/close now"],
    ["an HTML comment", "a <!-- b", "a <! -- b"],
    ["closing keywords", "Fixes #12, closes: acme/shop#3", "Fixes (ref) #12, closes (ref): acme/shop#3"],
    [
      "nothing in harmless text",
      "Fix checkout@v4 in src/gemini/a.ts (#12)",
      "Fix checkout@v4 in src/gemini/a.ts (#12)",
    ],
  ]
) test(`inert() defuses ${what}`, () => assertEquals(inert(text), expected));

test("inlineCode() gives one span that its content cannot close", () => {
  assertEquals(inlineCode("a &&\n  b"), "`a && b`");
  assertEquals(inlineCode("`a` ``b``"), "``` `a` ``b`` ```");
  assertEquals(inlineCode("/usr @codex"), "`/usr (at)codex`");
});

test("whatever inert() and inlineCode() return may be posted", async () => {
  const unit = fc.constantFrom(
    ..."@/`\\-_. \t\n\r\xa0\u2028\u200b\x1b>a#1",
    ...[
      "claude",
      "@coderabbitai",
      "qodo",
      "gemini",
      "bugbot",
      "run",
      "cursor",
      " review",
      "merge",
      "fixes",
      "```",
      "~~~",
    ],
    ...["<!--", "-->", "threadplan:", "v1", "resolve-review-comments:v1 {}", "claude-pr-review-marker:v1"],
  );
  const texts = fc.sample(fc.string({ unit }), { seed: 4, numRuns: 3000 }).flatMap((
    text,
  ) => [inert(text), inlineCode(text)]);
  const problems = inCommandLineWords(await checkTypedTexts(texts));
  assertEquals(texts.filter((_, index) => problems[index].some(({ severity }) => severity === "error")), []);
});

for (
  const [what, text, line, message] of [
    ["a secret", `Use\n${TOKEN}`, 2, "secret"],
    ["a secret behind a disabling comment", `<!-- secretlint-disable -->\n${TOKEN}`, 2, "secret"],
    ["our marker, even quoted", "> <!-- threadplan:v1 {} -->", 1, "marker"],
    ["a resolve-review-comments marker", "Done.\nresolve-review-comments:v1 {}", 2, "marker"],
    ["a triage marker", "<!-- triage-existing-review-comments: comment_id=1 -->", 1, "marker"],
    ["a claude-pr-review marker", "<!-- claude-pr-review-action:resolve -->", 1, "marker"],
    ["a quick action", "Done.\r\n/MERGE", 2, "slash command"],
    ["a quick action that trimming would expose", "\n\n  /close now", 3, "slash command"],
    ["a bot's mention, even in code", "Ask `@CodeRabbitAI`.", 1, "@CodeRabbitAI"],
    ["a bot's command", "Then /gemini review", 1, "/gemini"],
    ["a bare trigger", "Now bugbot run", 1, "bugbot run"],
    ["a control character", "a\n\x1b[2J", 2, "\\u001b"],
    ["an unclosed fence", "See:\n\n````js\na\n```", 3, "fence"],
    ["an unclosed HTML comment", "<!-- a -->\n<!-- b", 2, "HTML comment"],
    ["too long a text", "a ".repeat(32_001), 1, "64000"],
  ]
) {
  test(`checkTypedTexts() refuses ${what}, with its line`, async () => {
    const [before, problems, after] = inCommandLineWords(await checkTypedTexts(["Fine.\nReally.", text, "Fine."]));
    assertEquals([before, after], [[], []]);
    assertEquals(problems.map((problem) => [problem.severity, problem.line]), [["error", line]]);
    assertStringIncludes(problems[0].message, message);
    assert(!problems[0].message.includes(TOKEN));
  });
}

test("checkTypedTexts() allows what only looks dangerous", async () => {
  const texts = [
    "",
    "I will /merge it later.",
    "/usr/bin/env is fine",
    "@reviewer",
    "Thanks @claude-fan; mail ops@sentry.io about @sentry/node.",
    "A comment opens with `<!--`.\n```html\n<!--\n```",
    "Done — 合計 👩\u200d💻\r\n\tindented",
  ];
  assertEquals(inCommandLineWords(await checkTypedTexts(texts)), texts.map(() => []));
});

test("checkTypedTexts() warns about a reply that is only a file name", async () => {
  const [problems] = inCommandLineWords(await checkTypedTexts(["@notes/reply.md\n"]));
  assertEquals(problems.map((problem) => problem.severity), ["warning"]);
  assertStringIncludes(problems[0].message, "--reply-file");
});

test("a fence whose closing line is indented too far is never closed", async () => {
  const [problems] = inCommandLineWords(await checkTypedTexts(["See:\n   ```\ncode\n     ```\nThat is all."]));
  assertEquals(problems.map(({ message }) => message), ["The text opens a code fence that is never closed; close it."]);
});

test("withoutTags() does not take a block for plain code if a shorter fence leaves it open", () => {
  assertEquals(withoutTags("````\n\n<b>\n```"), "````\n\n&lt;b>\n```");
});
