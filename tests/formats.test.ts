// What a release stored has to open in every later one. The files under fixtures/v1 are never regenerated.
// tests/release finishes the release's own runs, from recordings.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { assertEquals, assertStringIncludes } from "@std/assert";
import { parse } from "yaml";
import { readNamedConfig } from "../src/app/config/config.ts";
import { formatPlan, parsePlan } from "../src/core/plan/yaml/codec.ts";
import { deciderOf } from "../src/core/triage/decide/decider.ts";
import { withEditsAdopted } from "../src/core/triage/decide/given.ts";
import { stateFolder } from "../src/journal/folder.ts";
import { openJournal } from "../src/journal/journal.ts";
import { EXIT } from "../src/lib/errors.ts";
import { openSandbox, PLAN } from "./support/stage.ts";

const V1 = fileURLToPath(new URL("fixtures/v1/", import.meta.url));
const stored = (name: string) => readFileSync(join(V1, name), "utf8");

async function openPull(t) {
  const stage = await openSandbox(t);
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

for (const [forge, folder, keys] of [["GitHub", ".", 8], ["GitLab", "gitlab", 6]] as const) {
  test(`a version 1 ${forge} journal is read`, async () => {
    const journal = await openJournal(join(V1, folder));
    const lines = stored(`${folder}/journal.jsonl`).trim().split("\n").map((line) => JSON.parse(line));
    const last = new Map(lines.map(({ key, state }) => [key, state]));
    assertEquals(last.size, keys);
    assertEquals([...last.keys()].map((key) => journal.get(key)?.state), [...last.values()]);
  });

  test(`a version 1 ${forge} plan loses nothing when it is read and written again`, () => {
    const text = stored(`${folder}/plan.yaml`);
    assertEquals(parse(formatPlan(parsePlan(text, "plan.yaml").value, text)), parse(text));
  });
}

test("a version 1 configuration is read", async () => {
  assertEquals(await readNamedConfig("config.yaml", { cwd: V1 }), parse(stored("config.yaml")));
});

test("version 1 notes still tell where a verdict came from", () => {
  const decider = (decided_by, verdict, note) => deciderOf({ decided_by, verdict, note }, { kind: "thread" });
  const remembered = "cart-da87.2 was decided declined, and the file is unchanged since 65dbc8e.";
  const adopted = (action) => withEditsAdopted({ kind: "thread", actions: [action] }, "a1").actions[0];
  assertEquals(adopted({ verdict: "declined", decided_by: "memory", note: remembered }).given.from, "cart-da87.2");
  const grouped = { verdict: "fixed", decided_by: "person", note: "cart-da87 was decided fixed, in the same group." };
  assertEquals(adopted(grouped).given.from, "cart-da87");
  assertEquals(adopted({ ...grouped, verdict: "declined" }).given.from, undefined);
  assertEquals(adopted({ ...grouped, stale: "reopened: someone did" }).stale_code, "reopened");
  assertEquals(["declined", "fixed"].map((verdict) => decider("memory", verdict, remembered)), ["memory", "person"]);
  assertEquals(
    ["confirmed", "fixed"].map((verdict) => decider("judge", verdict, "The judge found it confirmed.")),
    ["judge", "person"],
  );
});

async function openMergeRequest(t) {
  const stage = await openSandbox(t, { forge: "gitlab" });
  const [wrong, question] = [stage.thread(10), stage.thread(20, stage.reviewer, "Why twenty?")];
  const internal = stage.pr.thread(stage.maintainer, { body: "Not for the public.", internal: true });
  mkdirSync(join(stage.dir, "plans"));
  const plan = stored("gitlab/plan.yaml").replaceAll("127.0.0.1:1", stage.sandbox.host);
  writeFileSync(join(stage.dir, stage.planPath), plan);
  return { ...stage, wrong, question, internal, posted: JSON.parse(stored("gitlab/notes.json")) };
}

function restoreJournal({ read, env }) {
  const folder = stateFolder(read().target, env);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "journal.jsonl"), stored("gitlab/journal.jsonl"));
}

function storeLease({ repo: { git } }) {
  const { ref, message } = JSON.parse(stored("gitlab/lease.json"));
  git.setRef(ref, git.objects.writeCommit([], { README: "" }, message));
  return ref;
}

test("a version 1 GitLab plan posts the very notes that it did then, and leaves the internal one alone", async (t) => {
  const s = await openMergeRequest(t);
  await s.ok("apply", s.planPath, "--yes");
  const finding = s.pr.threads.at(-1);
  assertEquals({
    incorrect: s.wrong.comments[1].body,
    answered: s.question.comments[1].body,
    finding: finding.comments[0].body,
    summary: s.pr.comments[0].body,
  }, s.posted);
  assertStringIncludes(s.posted.finding, "```suggestion:-1+0\n");
  assertEquals(
    [s.wrong, s.question, s.internal, finding].map(({ comments, isResolved }) => [comments.length, isResolved]),
    [[2, true], [2, false], [1, false], [1, false]],
  );
});

test("version 1 GitLab notes still show what was published", async (t) => {
  const s = await openMergeRequest(t);
  s.wrong.reply(s.author, s.posted.incorrect);
  s.wrong.resolve(s.author);
  s.question.reply(s.author, s.posted.answered);
  s.thread(31, s.author, s.posted.finding);
  s.pr.comment(s.author, s.posted.summary);
  await s.ok("apply", s.planPath, "--yes");
  assertEquals(s.sandbox.writes, []);
});

test("a version 1 GitLab journal keeps notes that were since deleted from being posted again", async (t) => {
  const s = await openMergeRequest(t);
  restoreJournal(s);
  const { code } = await s.apply();
  assertEquals([code, s.sandbox.writes], [EXIT.incomplete, []]);
});

for (const [forge, open] of [["GitHub", openPull], ["GitLab", openMergeRequest]] as const) {
  test(`a version 1 lease holds another machine off on ${forge}, until it expires`, async (t) => {
    const s = await open(t);
    const ref = storeLease(s);
    const { report } = await s.apply("--lease");
    assertStringIncludes(report.error.problem, "pr-author holds the lease");
    assertStringIncludes(report.error.problem, "until 2026-01-01T00:10:00.000Z");
    assertEquals(s.sandbox.writes, []);
    await s.clock.sleep(10 * 60_000);
    assertEquals([(await s.apply("--lease")).code, s.repo.git.refs.has(ref)], [0, false]);
  });
}
