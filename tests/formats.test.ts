// What a release stored has to open in every later one. The files under fixtures/ are never regenerated.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { assertEquals } from "@std/assert";
import { parse } from "yaml";
import { openJournal } from "../src/journal/journal.ts";
import { readNamedConfig } from "../src/planning/config.ts";
import { openStage, PLAN } from "./support/stage.ts";

const V1 = fileURLToPath(new URL("fixtures/v1/", import.meta.url));
const stored = (name: string) => readFileSync(join(V1, name), "utf8");

async function openPull(t) {
  const stage = await openStage(t);
  const [wrong, question] = [stage.thread(10), stage.thread(20, stage.reviewer, "Why twenty?")];
  mkdirSync(join(stage.dir, "plans"));
  writeFileSync(join(stage.dir, PLAN), stored("plan.yaml").replaceAll("127.0.0.1:1", stage.sandbox.host));
  return { ...stage, wrong, question };
}

test("a version 1 plan applies whole", async (t) => {
  const s = await openPull(t);
  await s.ok("apply", PLAN, "--yes");
  assertEquals(s.pr.threads.map(({ comments, isResolved }) => [comments.length, isResolved]), [[2, true], [2, false], [
    1,
    false,
  ]]);
  assertEquals(s.pr.comments.length, 1);
});

test("version 1 markers still show what was published", async (t) => {
  const s = await openPull(t);
  const posted = JSON.parse(stored("comments.json"));
  s.wrong.reply(s.author, posted.incorrect);
  s.wrong.resolve(s.author);
  s.question.reply(s.author, posted.answered);
  s.thread(30, s.author, posted.finding);
  s.pr.comment(s.author, posted.summary);
  await s.ok("apply", PLAN, "--yes");
  assertEquals(s.sandbox.writes, []);
});

test("a version 1 journal is read", async () => {
  const journal = await openJournal(V1);
  const last = new Map(
    stored("journal.jsonl").trim().split("\n").map((line) => JSON.parse(line)).map(({ key, state }) => [key, state]),
  );
  assertEquals(last.size, 8);
  assertEquals([...last.keys()].map((key) => journal.get(key)?.state), [...last.values()]);
});

test("a version 1 configuration is read", async () => {
  assertEquals(await readNamedConfig("config.yaml", { cwd: V1 }), parse(stored("config.yaml")));
});
