// Today's code takes over from the first release. record.ts says how the release wrote the fixtures.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { stateFolder } from "../../src/journal/folder.ts";
import { assertNoDraft } from "../contract/setup.ts";
import { NEEDS_NODE, ROOT } from "../support/process.ts";
import type { ForgeName } from "../support/stage.ts";
import { runProgram } from "./program.ts";
import { FIXTURES, HOST, openScene } from "./scene.ts";

const stored = (name: string) => readFileSync(join(FIXTURES, name), "utf8");
const PLANNING = ["--config", join(FIXTURES, "config.yaml"), "--findings", "lint.json"];

/** The forge and the machine as the release left them, if it was killed once `count` of its writes had arrived. */
async function openAfter(t, forge: ForgeName, count: number) {
  const s = await openScene({ after: (hook) => t.after(hook), forge });
  const here = (ending: string) => stored(`${forge}.${ending}`).replaceAll(HOST, s.sandbox.host);
  const { writes, lease, published } = JSON.parse(here("json"));
  mkdirSync(join(s.dir, "plans"));
  writeFileSync(join(s.dir, s.planPath), here("yaml"));
  for (const { method, url, body, at } of writes.slice(0, count)) {
    await s.clock.sleep(at - s.clock.now());
    const headers = { "authorization": `Bearer ${s.token()}`, "content-type": "application/json" };
    const response = await fetch(url, { method, body, headers });
    const answer = await response.text();
    assert(response.ok && !answer.includes('"errors":[{'), answer);
  }
  // Each line of a journal starts with its line break.
  const lines = here("jsonl").split(/(?=\n)/).slice(0, count === 0 ? 0 : writes[count - 1]?.journalLines);
  const folder = stateFolder(s.read().target, s.env);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "journal.jsonl"), lines.join(""));
  return { ...s, lease, byRelease: published };
}

for (const forge of ["github", "gitlab"] as const) {
  const { writes } = JSON.parse(stored(`${forge}.json`));

  for (let count = 0; count <= writes.length; count++) {
    test(`${forge}: an apply that the release left after ${count} of ${writes.length} writes is finished`, async (t) => {
      const s = await openAfter(t, forge, count);
      await s.ok("apply", s.planPath, "--yes");
      assertEquals(s.published(), s.byRelease);
      assertNoDraft(s);
    });
  }

  test(`${forge}: after the release's apply, its journal or its markers alone show that nothing is left`, async (t) => {
    const s = await openAfter(t, forge, Infinity);
    const before = s.sandbox.writes.length;
    await s.ok("apply", s.planPath, "--yes");
    s.loseJournal();
    await s.ok("apply", s.planPath, "--yes");
    assertEquals(s.sandbox.writes.length, before);
    // A summary of findings now names its commit, so a new report edits the release's summary in place.
    assertEquals((await s.plan(...PLANNING)).steps.map((step) => `${step.do} ${step.entry}`), ["edit findings-review"]);
    await s.ok("plan", s.pr.url, ...PLANNING, "--out", "fresh.yaml");
    await s.ok("apply", "fresh.yaml", "--yes");
    assertEquals([s.published().threads, s.pr.comments.length], [s.byRelease.threads, 1]);
  });

  for (const plan of ["the release's plan", "a fresh plan"]) {
    test(`${forge}: with ${plan}, the same verdicts after an objection do not repeat the release's replies`, async (t) => {
      const s = await openAfter(t, forge, Infinity);
      const threads = s.pr.threads.slice(0, 2);
      for (const thread of threads) {
        thread.reply(s.reviewer, "I am not convinced.");
        thread.reopen(s.reviewer);
      }
      if (plan === "a fresh plan") rmSync(join(s.dir, s.planPath));
      await s.plan(...PLANNING);
      await s.ok("decide", s.planPath, threads[0].id, "fixed", "--cite", "src/cart.ts:10");
      await s.ok("decide", s.planPath, threads[1].id, "incorrect", "--cite", "src/cart.ts:20");
      await s.ok("apply", s.planPath, "--yes");
      assertEquals(threads.map((thread) => thread.comments.at(-1).body), threads.map(() => "I am not convinced."));
    });
  }

  test(`${forge}: after an unrelated push and an objection, the release's answer to a fix is not repeated`, async (t) => {
    const s = await openAfter(t, forge, Infinity);
    const [thread] = s.pr.threads;
    thread.reply(s.reviewer, "I am not convinced.");
    thread.reopen(s.reviewer);
    s.pr.push({ "src/other.ts": "export const other = 1;\n" });
    await s.plan();
    await s.ok("decide", s.planPath, thread.id, "fixed", "--cite", "src/cart.ts:10");
    await s.ok("apply", s.planPath, "--yes");
    assertEquals(thread.comments.at(-1).body, "I am not convinced.");
  });

  test(`${forge}: the lease of a killed release holds another machine off, which then finishes`, async (t) => {
    const s = await openAfter(t, forge, 2);
    s.repo.git.setRef(s.lease.ref, s.repo.git.objects.writeCommit([], { README: "" }, s.lease.message));
    s.loseJournal();
    assertStringIncludes((await s.apply("--lease")).report.error.problem, "pr-author holds the lease");
    await s.clock.sleep(10 * 60_000);
    // Without the journal, a thread that is answered and open may have been reopened, so its resolve needs --resume.
    await s.ok("apply", s.planPath, "--yes", "--lease", "--resume");
    assertEquals([s.published(), s.repo.git.refs.has(s.lease.ref)], [s.byRelease, false]);
  });
}

test("the release's configuration words a reply as it did then", async (t) => {
  const s = await openScene(t);
  await s.plan(...PLANNING);
  await s.run(["decide", s.planPath, "--from", "-"], { stdin: JSON.stringify(s.decisions) });
  const opening = /We looked again at \w+, and this is right as it stands\./.exec(stored("github.yaml"))![0];
  assertStringIncludes(s.entry(s.decisions[1]).reply, opening);
});

test("a program on the release's library type-checks, and prints what it did then", NEEDS_NODE, async (t) => {
  assertEquals(await runProgram(t, ROOT), JSON.parse(stored("program-output.json")));
});
