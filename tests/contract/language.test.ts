import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals, assertMatch, assertNotMatch, assertStringIncludes } from "@std/assert";
import { readGuidance } from "../../src/app/config/guidance.ts";
import { answersIn, layOutPoints } from "../../src/core/triage/replies/points.ts";
import type { Action } from "../../src/core/triage/schema.ts";
import type { CodeReader, FileRef } from "../../src/git/ports.ts";
import { openSandbox, ourReplies, source } from "../support/stage.ts";
import { contract } from "./forges.ts";
import { applies } from "./setup.ts";

const LANGUAGES = {
  German: {
    fixed: "Geändert in {sha} – „überprüft“. {evidence}",
    confirmed: "Stimmt, das steht noch aus…",
    cited: "Siehe {code}.",
    correction: "Das berichtigt eine frühere Antwort.",
    "summary-some": "Beantwortet: {count} von {total}.",
    "summary-waiting": "Übrig: {count}.",
    "summary-unsettled": "Zu ändern: {count}.",
    "summary-details": "Näheres in den Threads.",
  },
  Japanese: {
    fixed: "{sha} で修正しました――　{evidence}",
    confirmed: "ご指摘の通りです。まだ残っています…",
    cited: "{code} をご覧ください。",
    correction: "以前の返信を訂正します。",
    "summary-some": "{total} 件中 {count} 件に回答しました。",
    "summary-waiting": "残り {count} 件。",
    "summary-unsettled": "要対応 {count} 件。",
    "summary-details": "詳細は各スレッドにあります。",
  },
};

for (const [language, templates] of Object.entries(LANGUAGES)) {
  contract(`replies and the summary in ${language} arrive intact, even after garbling`, async (t) => {
    const config = JSON.stringify({ language, templates, rereview: true });
    const stage = await openSandbox(t, { base: { ".threadplan.yaml": config } });
    const [fixed, retracted] = [stage.thread(1), stage.thread(50, stage.reviewer, "Round this total.")];
    stage.thread(90, stage.reviewer, "Why is the tax added twice?");
    stage.pr.push({ "src/cart.ts": source(100, { 1: 'label("größe 日本");' }) });
    await stage.plan();
    assertNotMatch((await stage.decide(fixed, "fixed", "--cite", "src/cart.ts:1")).stderr, /English/);
    const { stderr } = await stage.decide(retracted, "declined");
    assertStringIncludes(
      stderr,
      'Translate under `templates`: declined: "I am not changing this in this {noun}. {evidence}"',
    );

    const preview = await stage.run(["apply", stage.planPath]);
    assertMatch(preview.stderr, /Warning: The language is \w+, but[^]*needs approval/);

    stage.sandbox.faults.add({ kind: "garble", as: language === "German" ? "cp437" : "cp1252" });
    assertEquals((await applies(stage, 0)).report.counts.encoding_repaired, 1);
    const { body } = ourReplies(fixed)[0]!;
    assert(
      body.startsWith(templates.fixed.replace("{sha}", stage.pr.head.slice(0, 7)).replace("{evidence}", "")),
      body,
    );
    assertStringIncludes(body, templates.cited.replace(/.*\{code\}/, '`label("größe 日本");`'));
    const summary = stage.read().ledger.find(({ kind }) => kind === "summary")!.reply!;
    assertStringIncludes(summary, templates["summary-some"].replace("{count}", "2").replace("{total}", "3"));
    assertStringIncludes(summary, templates["summary-details"]);

    assertEquals((await stage.plan()).steps, []);
    await stage.decide(retracted, "confirmed");
    assertEquals(stage.entry(retracted).reply, `${templates.correction} ${templates.confirmed}`);
  });
}

contract("a translated text passes the guards on text, and takes only its own placeholders", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(1);
  const planWith = (templates: object) => {
    writeFileSync(join(stage.dir, "de.yaml"), JSON.stringify({ language: "de", templates }));
    return stage.run(["plan", stage.pr.url, "--config", "de.yaml"]);
  };
  assertStringIncludes((await planWith({ cited: "Siehe {ort}." })).stderr, "with no placeholder but {code}");
  await planWith({ declined: "Nicht in diesem {noun}. {evidence}", cited: "@coderabbitai review {code}" });
  const { code, stderr } = await stage.run([
    "decide",
    stage.planPath,
    thread.id,
    "declined",
    "--cite",
    "src/cart.ts:1",
  ]);
  assertMatch(stderr, /Cannot record this decision[^]*line 1 of the reply/);
  assertEquals(code, 1);
  await stage.decide(thread, "declined");
  assertMatch(stage.entry(thread).reply!, /^Nicht in diesem (pull|merge) request\.$/);
});

test("a list whose headings are translated is read back as it was laid out", () => {
  const requests = Array.from({ length: 7 }, (_, index) => ({ claim: `Punkt ${index % 6}` }) as Action);
  const points = requests.map((action, index) => ({ action, answer: `Antwort ${index}` }));
  const text = layOutPoints(points, requests, { language: "de", templates: { "folded-answers": "{count} Antworten" } });
  assertStringIncludes(text, "7 Antworten");
  assertNotMatch(text, /point/);
  assertEquals([...answersIn(text, requests).answers].sort(), points.map(({ answer }, index) => [index, answer]));
});

test("readGuidance() gives the base branch's lessons, without hidden text and within 4 KB", async () => {
  const guidance = (text: string, lessons?: string) => {
    const read = ({ sha, path }: FileRef) =>
      sha === "base" && path === "REVIEW-LESSONS.md" ? { kind: "text", text } : { kind: "missing" };
    const code = { readFiles: (files: FileRef[]) => Promise.resolve(files.map(read)) } as unknown as CodeReader;
    return readGuidance({ baseSha: "base", baseRef: "main" }, code, { language: "German", lessons });
  };
  const lesson = "## Rule\r\n\r\n<!-- lesson general: round -->\r\n\r\n端数を丸めない。\r\n\r\n";
  assertEquals(await guidance(lesson), { lessons: "## Rule\n\n端数を丸めない。", language: "German", warnings: [] });
  const { lessons, warnings } = await guidance(lesson.repeat(500));
  assert(new TextEncoder().encode(lessons).length <= 4096 && lessons!.endsWith("。"));
  assertStringIncludes(warnings[0]!, "too long");
  assertStringIncludes((await guidance(lesson, "other.md")).warnings[0]!, "main:other.md does not exist");
});
