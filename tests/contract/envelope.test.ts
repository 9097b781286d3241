import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { openSandbox, ourReplies } from "../support/stage.ts";
import { contract, contractCase, type Where } from "./forges.ts";
import { applies, fixedThreads } from "./setup.ts";

const configured = (text) => ({ base: { ".threadplan.yaml": text } });

const FORBIDDEN: [string, Where][] = [["resolve", {}], ["reply", {}], ["submit", { batchesReplies: true }]];
for (const [kind, where] of FORBIDDEN) {
  contractCase(`a plan with a forbidden ${kind} is refused whole, even with --yes`, where, async (t) => {
    const { stage } = await fixedThreads(t, 1, configured(`forbid: [${kind}]\n`));
    assertStringIncludes((await stage.ok("apply", stage.planPath, "--dry-run")).stderr, "would be refused");
    assertStringIncludes((await applies(stage, 4)).stderr, `${kind}: the configuration forbids it`);
    assertEquals(stage.sandbox.writes, []);
  });
}

contract("the preview states what the run may do", async (t) => {
  const { stage } = await fixedThreads(t, 1, configured("forbid: [metadata, edit]\ncommands: [gemini]\n"));
  assertStringIncludes(
    (await stage.ok("apply", stage.planPath, "--dry-run", "--lease")).stdout,
    "Permissions of this run, whether or not the plan uses them: reply, finding, comment, react, resolve, reopen, request-review, command gemini, take the lease\n",
  );
});

contract("a plan cannot grant itself a bot command, whoever planned it", async (t) => {
  const stage = await openSandbox(t, {
    base: { ".coderabbit.yaml": "reviews: { auto_review: { enabled: false } }\n" },
  });
  const thread = stage.thread(1, stage.sandbox.bot("coderabbitai"));
  stage.pr.push({ "other.ts": "other\n" });
  writeFileSync(join(stage.dir, "wide.yaml"), "commands: [coderabbit]\n");
  await stage.plan("--rereview", "--config", "wide.yaml");
  await stage.decide(thread, "declined");
  assertStringIncludes((await applies(stage, 4)).stderr, "does not list coderabbit under commands");
  const plain = stage.text();
  stage.edit((text) => text.replace(/^policy:.*\n(?: .*\n)*/m, "policy: { commands: [coderabbit] }\n"));
  assertStringIncludes((await applies(stage, 1)).stderr, "commands");
  stage.edit(() => plain);
  await applies(stage, 0, "--config", "wide.yaml");
});

contract("auto_confirm covers plain replies, and no title, summary or review request", async (t, forge) => {
  const stage = await openSandbox(t, configured("auto_confirm: reply_only\n"));
  const thread = stage.thread(1);
  await stage.plan();
  await stage.decide(thread, "declined");
  const plain = stage.text();
  async function refuses(step) {
    const { code, stderr } = await stage.run(["apply", stage.planPath]);
    assert(code === 4 && stderr.includes(`it has the step "${step}"`), stderr);
    stage.edit(() => plain);
  }
  await stage.plan("--title", "Another title");
  await refuses("metadata title");
  await stage.plan("--rereview");
  await refuses("comment summary");
  stage.pr.push({ "other.ts": "other\n" });
  await stage.plan("--rereview");
  await stage.ok("decide", stage.planPath, "summary", "keep", "--no-reply");
  await refuses(`request-review ${forge.botProfile}`);
  await stage.plan();
  await stage.ok("apply", stage.planPath);
});

contract(
  "a duplicate is deleted only by its exact id, and only while it is our own copy of a reply that stays",
  async (t) => {
    const { stage, threads: [thread] } = await fixedThreads(t, 1);
    await applies(stage, 0);
    const [first] = ourReplies(thread);
    const [copy, theirs] = [stage.author, stage.maintainer].map((account) => thread.reply(account, first.body));
    const grant = (...comments) => comments.flatMap(({ databaseId }) => ["--delete-duplicate", String(databaseId)]);
    assertEquals((await applies(stage, 5)).report.duplicates[0].ids.length, 3);
    for (const wrong of [[thread.comments[0]], [theirs], [first, copy, theirs]]) {
      await applies(stage, 1, ...grant(...wrong));
    }
    await stage.apply("--dry-run", ...grant(copy));
    assertEquals(ourReplies(thread).length, 3);
    theirs.delete(stage.maintainer);
    await applies(stage, 1, ...grant(first, copy));
    await applies(stage, 0, ...grant(copy));
    await applies(stage, 0, ...grant(copy));
    assert(ourReplies(thread).length === 1 && ourReplies(thread)[0] === first);
  },
);
