import { assertEquals } from "@std/assert";
import { httpTransport } from "../../src/forge/http/transport.ts";
import { openWithClone } from "../app/fix/setup.ts";
import { openSandbox, ourReplies, source } from "../support/stage.ts";
import { contract } from "./forges.ts";
import { applies } from "./setup.ts";
import { PUBLISH, sends } from "./writes.ts";

const asked = ({ pr }) => pr.reviewRequests.map(({ reviewer }) => reviewer.login);
const planned = ({ read }) => read().steps.flatMap(({ reviewer }) => reviewer ?? []);

async function withObjection(t, open = openSandbox) {
  const stage = await open(t);
  const { pr, repo, author, reviewer, maintainer } = stage;
  repo.grant(reviewer, stage.forge === "gitlab" ? "developer" : "write");
  pr.requestReview(author, reviewer);
  const thread = stage.thread(1, reviewer);
  pr.review(reviewer, { state: "CHANGES_REQUESTED" });
  pr.review(maintainer, { state: "APPROVED" });
  return { stage, thread };
}

contract("a person who requested changes is asked again, last, and once for each round of answers", async (t) => {
  const { stage, thread } = await withObjection(t);
  await stage.plan("--rereview");
  assertEquals(planned(stage), []);
  await stage.decide(thread, "answered", "--reply", "It is a placeholder.");
  assertEquals(stage.read().steps.at(-1)!.reviewer, "reviewer");
  assertEquals((await applies(stage, 0)).report.steps.at(-1).reviewer, "reviewer");
  assertEquals(asked(stage), ["reviewer", "reviewer"]);
  stage.loseJournal();
  await applies(stage, 0);
  await stage.ok("verify", stage.planPath);
  assertEquals([(await stage.plan()).steps, asked(stage).length], [[], 2]);

  const second = stage.thread(2, stage.reviewer);
  stage.pr.review(stage.reviewer, { state: "CHANGES_REQUESTED" });
  await stage.plan();
  assertEquals(planned(stage), []);
  await stage.decide(second, "answered", "--reply", "So is this.");
  stage.sandbox.faults.add({ kind: "drop", at: "after" }, {
    when: ({ path, isWrite, input }) =>
      isWrite && (path.endsWith("requested_reviewers") || input.reviewer_ids?.length === 2),
  });
  await applies(stage, 0);
  assertEquals(asked(stage).length, 3);
});

contract("a new commit is a reason to ask again, unless the reviewer has approved since the plan", async (t) => {
  const { stage, thread } = await withObjection(t);
  thread.resolve(stage.author);
  await stage.clock.sleep(5000);
  stage.pr.push({ "a.txt": "a\n" });
  await stage.plan();
  assertEquals(planned(stage), []);
  await stage.plan("--rereview");
  assertEquals(planned(stage), ["reviewer"]);
  stage.pr.review(stage.reviewer, { state: "APPROVED" });
  await applies(stage, 0);
  await stage.ok("verify", stage.planPath);
  assertEquals(asked(stage), ["reviewer"]);
});

contract("answers that are published already are reason enough, and status then waits for the reviewer", async (t) => {
  const { stage, thread } = await withObjection(t);
  await stage.plan();
  await stage.decide(thread, "answered", "--reply", "It is a placeholder.");
  await applies(stage, 0);
  await stage.plan("--rereview");
  assertEquals(planned(stage), ["reviewer"]);
  await applies(stage, 0);
  const { pulls: [{ turn }] } = JSON.parse((await stage.ok("status", stage.pr.url, "--json")).stdout);
  assertEquals([turn, asked(stage).length], ["reviewers", 2]);
});

const OBSTACLES = {
  "the reply": sends(PUBLISH),
  "the push": ({ api, isWrite }) => api === "git" && isWrite,
};

for (const [missing, when] of Object.entries(OBSTACLES)) {
  contract(`nobody is asked again while ${missing} is not published`, async (t) => {
    const { stage, thread } = await withObjection(t, openWithClone);
    const fix = await stage.commit("Fix", { "src/cart.ts": source(100, { 1: "const fixed = 0;" }) });
    await stage.plan("--rereview", "--with-push");
    await stage.decide(thread, "fixed", "--cite", "src/cart.ts:1");
    assertEquals(planned(stage), ["reviewer"]);
    stage.sandbox.faults.add({ kind: "error", at: "before", status: 403 }, { when, times: Infinity });
    await stage.apply("--allow-push");
    assertEquals(asked(stage), ["reviewer"]);
    stage.sandbox.faults.heal();
    await applies(stage, 0, "--allow-push", "--resume");
    assertEquals([asked(stage).length, ourReplies(thread).length, stage.pr.head], [2, 1, fix]);
  });
}

contract("where earlier requests cannot be read, only a new reply asks again", { name: "github" }, async (t) => {
  const { stage, thread } = await withObjection(t);
  const http = httpTransport(stage.sandbox.url, {});
  const errors = [{ type: "FORBIDDEN", path: ["repository", "pullRequest", "timelineItems"], message: "No access" }];
  const body = new TextEncoder().encode(JSON.stringify({ data: { repository: { pullRequest: null } }, errors }));
  const transport = (request) =>
    request.body?.includes("timelineItems") ? Promise.resolve({ status: 200, headers: {}, body }) : http(request);
  const blindly = (...args) => stage.run(args, { transport });
  await blindly("plan", stage.pr.url, "--rereview");
  await stage.decide(thread, "answered", "--reply", "It is a placeholder.");
  await blindly("apply", stage.planPath, "--yes");
  assertEquals(asked(stage).length, 2);
  const { pulls: [{ waiting_on }] } = JSON.parse((await blindly("status", stage.pr.url, "--json")).stdout);
  assertEquals(waiting_on.at(-1), { code: "unknown", who: "plan" });

  stage.pr.review(stage.reviewer, { state: "CHANGES_REQUESTED" });
  await blindly("plan", stage.pr.url, "--rereview");
  assertEquals(planned(stage), []);
});
