import { Buffer } from "node:buffer";
import { test } from "node:test";
import { assert, assertEquals } from "@std/assert";
import fc from "fast-check";
import { textHash } from "../../../src/core/model/hash.ts";
import { isProvablyGarbled } from "../../../src/core/model/markers/garbling.ts";
import { covers, ownDraftComment, readMarked, withMarker } from "../../../src/core/model/markers/markers.ts";

const FIELDS = {
  platform: "github",
  itemKind: "thread",
  itemId: "T1",
  bodySha256: "sha256:00",
  disposition: "fixed",
  finalSha: "9f2c1ab",
  supersedesReplyId: null,
  seen: "1-aaa",
};
const MARKER = '<!-- threadplan:v1 {"platform":"github","item_kind":"thread","item_id":"T1",' +
  '"body_sha256":"sha256:00","disposition":"fixed","final_sha":"9f2c1ab","supersedes_reply_id":null,' +
  '"seen":"1-aaa","text":"ba7816bf8f01"} -->';
const REPLY = `abc\n\n${MARKER}`;
const summary = (body) => readMarked(body).map(({ text, itemId, disposition }) => [text, itemId, disposition]);

test("withMarker() writes the published format", () => assertEquals(withMarker(" abc\r\n", FIELDS), REPLY));

test("readMarked() reads a reply back, after a browser has changed its line endings", () => {
  assertEquals(readMarked(`${REPLY}\n`.replaceAll("\n", "\r\n")), [
    {
      text: "abc",
      itemId: "T1",
      disposition: "fixed",
      seen: "1-aaa",
      finalSha: "9f2c1ab",
      bodySha256: "sha256:00",
      textHash: "ba7816bf8f01",
      markerLine: MARKER,
    },
  ]);
});

test("no field can close the marker's comment or be lost in it", () => {
  const unit = fc.constantFrom("-", "--", ">", "<!--", "}", '"', "\\", "\n", "`", "é", "😀", "a");
  fc.assert(
    fc.property(fc.string({ unit }), (itemId) => {
      const body = withMarker("abc", { ...FIELDS, itemId });
      assertEquals(body.match(/--/g).length, 2);
      assertEquals(summary(body), [["abc", itemId, "fixed"]]);
    }),
    { seed: 1 },
  );
});

for (
  const [where, body] of [
    ["in a quote", `> abc\n>\n> ${MARKER}\n\nI disagree.`],
    ["in a fence", `\`\`\`\n${MARKER}\n\`\`\``],
    ["in indented code", `See:\n\n    ${MARKER}`],
    ["in a code span", `What is \`${MARKER}\`?`],
    ["in an HTML quote", `<blockquote>\n\n${REPLY}\n\n</blockquote>`],
    ["whose JSON is broken", REPLY.replace('"seen":', "seen:")],
    ["that lacks a field", REPLY.replace('"seen"', '"other"')],
    ["of another version", REPLY.replace(":v1", ":v2")],
  ]
) test(`readMarked() ignores a marker ${where}`, () => assertEquals(readMarked(body), []));

test("readMarked() finds the marker after a quote, a list, code or an unclosed tag", () => {
  for (const text of ["> quoted", "- item", "```\ncode\n```", "Use <code> here", "<pre>", "one ` backtick"]) {
    assertEquals(summary(withMarker(text, FIELDS)), [[text, "T1", "fixed"]]);
  }
});

test("readMarked() tolerates fields that it does not know", () => {
  assertEquals(summary(REPLY.replace("{", '{"later":{"a":[1]},')), [["abc", "T1", "fixed"]]);
});

test("readMarked() splits several parts, and gives added words to the last", () => {
  const body = `${REPLY}\n\n${withMarker("def", { ...FIELDS, itemId: "T2" })} Not quite.`;
  assertEquals(summary(body), [["abc", "T1", "fixed"], ["def\n\nNot quite.", "T2", "fixed"]]);
  assertEquals(readMarked(body).map((part) => part.amended), [undefined, true]);
});

test("readMarked() reads resolve-review-comments markers, hidden or bare", () => {
  const meanings = {
    Implement: "fixed",
    Superseded: "superseded",
    Skip: "incorrect|declined|rejection-upheld|answered",
    Context: "context",
    Mixed: "*",
  };
  for (const [disposition, meaning] of Object.entries(meanings)) {
    const line = `resolve-review-comments:v1 ${JSON.stringify({ item_id: "7", disposition })}`;
    assertEquals(summary(`Done.\n${line}`), [["Done.", "7", meaning]]);
    assertEquals(summary(`Done.\n<!-- ${line} -->`), [["Done.", "7", meaning]]);
  }
});

test("readMarked() reads a triage-existing-review-comments marker as any verdict", () => {
  assertEquals(summary("Done.\n<!-- triage-existing-review-comments: comment_id=42 -->"), [["Done.", "42", "*"]]);
});

test("readMarked() reads claude-pr-review markers by their last action, or else by their wording", () => {
  const marker = "\n\n<!-- claude-pr-review-marker:v1 -->";
  const action = (name) => `\n<!-- claude-pr-review-action:${name} -->`;
  const dispositions = (body) => readMarked(body).map((part) => part.disposition);
  assertEquals(summary(`Ok.${marker}${action("resolve")}`), [["Ok.", undefined, "fixed"]]);
  assertEquals(dispositions(`No.${marker}${action("resolve")}${action("clarify")}`), ["confirmed|rejection-disputed"]);
  assertEquals(dispositions(`Resolved -- addressed in this revision.${marker}`), ["fixed"]);
  assertEquals(dispositions(`Still there.${marker}`), ["confirmed|rejection-disputed"]);
});

for (
  const [published, wanted, expected] of [
    ["fixed", "fixed", true],
    ["fixed", "confirmed", false],
    ["*", "1:fixed,2:declined", true],
    ["incorrect|declined", "declined", true],
    ["incorrect|declined", "1:incorrect,2:declined", true],
    ["incorrect|declined", "1:incorrect,2:fixed", false],
    ["1:fixed,3:incorrect", "3:incorrect", true],
    ["1:fixed,3:incorrect", "fixed", true],
    ["1:fixed,3:incorrect", "1:incorrect,3:fixed", false],
    ["fixed", "1:fixed,2:fixed", false],
  ]
) {
  test(`covers(): ${published} ${expected ? "states" : "does not state"} ${wanted}`, () =>
    assertEquals(covers(published, wanted), expected));
}

test("ownDraftComment() owns one intact or provably garbled part, and nothing else", () => {
  const sent = withMarker("a — b", FIELDS);
  const own = { itemId: "T1", disposition: "fixed", seen: "1-aaa", textHash: textHash("a — b") };
  assertEquals(ownDraftComment(sent), { ...own, garbled: false });
  assertEquals(ownDraftComment(sent.replace("—", "ΓÇö")), { ...own, garbled: true });
  const foreign = "Done.\n<!-- triage-existing-review-comments: comment_id=42 -->";
  for (const body of ["Mine.", sent.replace("—", "or"), `${sent}\nMine.`, `${sent}\n\n${sent}`, foreign]) {
    assertEquals(ownDraftComment(body), undefined);
  }
});

test("isProvablyGarbled() undoes cp1252 and cp437, and nothing that a person did", () => {
  const hash = textHash("“a” — é");
  assertEquals(isProvablyGarbled("â€œaâ€\x9d â€” Ã©", hash), true);
  assertEquals(isProvablyGarbled("ΓÇ£aΓÇ¥ ΓÇö ├⌐", hash), true);
  assertEquals(isProvablyGarbled("ΓÇ£bΓÇ¥ ΓÇö ├⌐", hash), false);
  assertEquals(isProvablyGarbled('"a" -- e', hash), false);
  assertEquals(isProvablyGarbled("abc", textHash("abc")), false);
});

test("isProvablyGarbled() undoes Latin-1 for any text, though its end was trimmed", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), (middle) => {
      const text = `x${middle}à`;
      assert(isProvablyGarbled(Buffer.from(text).toString("latin1").trim(), textHash(text)));
    }),
    { seed: 2 },
  );
});
