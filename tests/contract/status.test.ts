import { readdirSync } from "node:fs";
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { Ajv2020 } from "ajv/dist/2020.js";
import schema from "../../schemas/status.schema.json" with { type: "json" };
import { status } from "../../src/mod.ts";
import { gitIn } from "../support/clone.ts";
import { openSandbox, source } from "../support/stage.ts";
import { contract } from "./forges.ts";
import { applies } from "./setup.ts";

const fits = new Ajv2020({ strict: false }).compile(schema);

async function pullsOf(stage, ...args) {
  const { code, stdout, stderr } = await stage.run(["status", ...args, "--json", "--detailed-exitcode"]);
  assert(code === 0 || code === 2, stderr);
  const result = JSON.parse(stdout);
  assert(fits(result) as boolean, JSON.stringify(fits.errors));
  assertEquals(code, result.pulls.every(({ ready, waiting_on }) => ready || waiting_on[0].code === "merged") ? 0 : 2);
  return result.pulls;
}

/** The turn, and then each thing that is waited on. */
async function standing(stage, args = [stage.pr.url]) {
  const [{ turn, waiting_on }] = await pullsOf(stage, ...args);
  return [turn, ...waiting_on.map((wait) => Object.values(wait).join(" "))];
}

const said = async (stage) => (await stage.ok("status", stage.pr.url)).stdout;

function requireApproval({ forge, repo }) {
  if (forge === "gitlab") repo.settings.approvalsRequired = 1;
  else repo.rules.push({ type: "pull_request", parameters: { required_approving_review_count: 1 } });
}

function requireCurrentAndChecked({ forge, repo }) {
  const parameters = { strict_required_status_checks_policy: true, required_status_checks: [{ context: "build" }] };
  if (forge === "gitlab") Object.assign(repo.settings, { fastForwardOnly: true, mustPassPipeline: true });
  else repo.rules.push({ type: "required_status_checks", parameters });
}

contract("status follows a thread from hand to hand, and writes nothing", async (t) => {
  const stage = await openSandbox(t);
  const { pr, reviewer, author, sandbox } = stage;
  const thread = stage.thread(1, reviewer);
  assertEquals(await standing(stage), ["you", "open-threads 1"]);
  assertStringIncludes(await said(stage), "It is not ready to merge. It is your turn.\n  - 1 thread is open.");
  assertStringIncludes(await said(stage), `Next: threadplan round ${pr.url}`);
  thread.reply(author, "It is a placeholder.");
  assertEquals(await standing(stage), ["reviewers", "open-threads 1"]);
  thread.reply(reviewer, "For what?");
  assertEquals(await standing(stage), ["you", "open-threads 1"]);
  thread.resolve(reviewer);
  const expected = { pulls: [{ url: pr.url, ready: true, turn: "nobody", waiting_on: [] }] };
  assertEquals(await status(pr.url, { cwd: stage.dir, env: stage.env }), expected);
  assertStringIncludes(await said(stage), "It can be merged.\nNo clone here has its branch");
  pr.close();
  assertEquals(await standing(stage), ["nobody", "closed"]);
  pr.merge();
  assertEquals(await standing(stage), ["nobody", "merged"]);
  assertEquals([readdirSync(stage.dir), sandbox.requests.filter(({ isWrite }) => isWrite)], [[], []]);
});

const REVIEW_SWITCHES = [["github", { decisionWithoutRule: false }], ["github", { decisionWithoutRule: true }], [
  "gitlab",
  { changeRequestBlocks: true },
], ["gitlab", { changeRequestBlocks: false }]];

for (const [name, switches] of REVIEW_SWITCHES) {
  contract(`status reads the reviews, with a rule or without (${JSON.stringify(switches)})`, { name }, async (t) => {
    const stage = await openSandbox(t, { switches });
    const { pr, reviewer, author } = stage;
    pr.requestReview(author, reviewer);
    assertEquals(await standing(stage), ["reviewers", "review-requested reviewer"]);
    pr.review(reviewer, { state: "CHANGES_REQUESTED" });
    assertEquals(await standing(stage), ["you", "changes-requested reviewer"]);
    pr.requestReview(author, reviewer);
    assertEquals((await standing(stage))[0], "reviewers");
    pr.review(reviewer, { state: "APPROVED" });
    assertEquals(await standing(stage), ["nobody"]);
  });
}

contract("status names what the repository's rules wait for", async (t, forge) => {
  const stage = await openSandbox(t);
  const { pr, repo, reviewer, author, maintainer } = stage;
  requireCurrentAndChecked(stage);
  assertEquals(await standing(stage), ["you", "blocked"]);
  pr.status("build", "pending");
  assertEquals(await standing(stage), ["ci", "checks-running 1"]);
  pr.push({ "a.txt": "a\n" });
  pr.status("build", forge.name === "gitlab" ? "failed" : "failure");
  assertStringIncludes(await said(stage), "1 check is failing: build.");
  pr.push({ "a.txt": "b\n" });
  pr.status("build");
  requireApproval(stage);
  assertEquals((await standing(stage)).map((word) => word.split(" ")[0]), ["reviewers", "review-required"]);
  pr.requestReview(author, reviewer);
  assertEquals(await standing(stage), ["reviewers", "review-required reviewer"]);
  pr.review(reviewer, { state: "APPROVED" });
  assertEquals(await standing(stage), ["nobody"]);
  repo.commit(pr.baseBranch, { "b.txt": "b\n" }, "Move on", maintainer);
  assertEquals(await standing(stage), ["you", "behind"]);
  Object.assign(pr, { mergeable: "CONFLICTING", isDraft: true });
  assertEquals(await standing(stage), ["you", "draft", "conflicts"]);
});

contract("status calls unknown what it cannot read, and names a bot that made no review", async (t, forge) => {
  const stage = await openSandbox(t);
  const show = forge.hideChecks(stage);
  assertEquals(await standing(stage), ["you", "unknown checks"]);
  assertStringIncludes(await said(stage), "It is not known whether it can be merged.");
  show();
  stage.pr.mergeable = "UNKNOWN";
  assertEquals(await standing(stage), ["ci", "unknown mergeability"]);
  stage.pr.mergeable = "MERGEABLE";
  stage.thread(1).resolve(stage.author);
  await stage.plan();
  stage.edit(() => "ledger: [");
  assertEquals(await standing(stage), ["you", "unknown plan"]);
  const notice = "<!-- This is an auto-generated comment: rate limited by coderabbit.ai -->\n> ## Rate limit exceeded";
  stage.pr.comment(stage.sandbox.bot("coderabbitai"), notice);
  assertEquals((await standing(stage)).at(-1), "bot-not-reviewed coderabbitai");
});

for (const teamsHidden of [true, false]) {
  contract(`status counts a team that was asked (hidden: ${teamsHidden})`, { name: "github" }, async (t) => {
    const stage = await openSandbox(t, { switches: { teamsHidden } });
    stage.pr.requestTeamReview(stage.author, "core");
    assertEquals(await standing(stage), ["reviewers", "review-requested 1"]);
  });
}

contract("status counts only the steps that are not published", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(1);
  await stage.plan();
  await stage.decide(thread, "incorrect", "--cite", "src/cart.ts:1", "--attest", "It is right.");
  const steps = stage.stepsOf(thread);
  assert(steps.includes("resolve"));
  assertEquals(await standing(stage), ["you", "open-threads 1", `unpublished-steps ${steps.length}`]);
  await applies(stage, 0);
  stage.loseJournal();
  assertEquals(await standing(stage), ["nobody"]);
  thread.reply(stage.reviewer, "I doubt that.");
  thread.reopen(stage.reviewer);
  assertEquals(await standing(stage), ["you", "open-threads 1"]);
});

contract("status finds the branch's pull request, and counts its unpushed commits", async (t) => {
  const stage = await openSandbox(t);
  const { git, commit } = gitIn(stage.dir, stage.env);
  await git("clone", "--branch", stage.pr.branch, `${stage.repo.url}.git`, ".");
  assertEquals(await standing(stage, []), ["nobody"]);
  stage.pr.push({ "a.txt": "a\n" });
  assertEquals(await standing(stage, []), ["nobody"]);
  await commit("Fix the total", { "src/cart.ts": source(101) });
  assertEquals(await standing(stage, []), ["you", "unpushed-commits 1"]);
  await git("pull", "--rebase");
  await git("switch", "--create", "other");
  assertEquals(await standing(stage), ["you", "unpushed-commits 1"]);
});

contract("the inbox puts first what needs the user, and one failure hides nothing", async (t, forge) => {
  const stage = await openSandbox(t, {
    switches: { pageLimit: 2 },
    subfolder: forge.name === "gitlab" ? "git" : undefined,
  });
  const { sandbox, author, reviewer, pr } = stage;
  if (forge.name === "gitlab") stage.env.GITLAB_HOST = sandbox.url;
  const other = sandbox.repository("acme/till", { files: { "README.md": "# till\n" } });
  const open = (branch, by = author) => other.openPullRequest({ author: by, branch, files: { "a.txt": "a\n" } });
  const [broken, ready, waiting] = [open("a"), open("b"), open("c")];
  open("d", reviewer);
  open("e").close();
  waiting.requestReview(author, reviewer);
  stage.thread(1, reviewer);
  const readsBroken = ({ path, input }) =>
    path.includes(`/${other.databaseId}/merge_requests/1/`) || (input.v1 === "till" && input.v2 === 1);
  sandbox.faults.add({ kind: "error", at: "before", status: 403 }, { when: readsBroken, times: Infinity });
  const pulls = await pullsOf(stage, "--mine");
  assertEquals(pulls.map(({ url, waiting_on }) => [url, waiting_on[0]?.code]), [
    [broken.url, "unknown"],
    [pr.url, "open-threads"],
    [ready.url, undefined],
    [waiting.url, "review-requested"],
  ]);
  assertStringIncludes((await stage.ok("status", "--mine")).stdout, "4 open, and 2 need you.");
  assertEquals((await stage.run(["status", pr.url, "--mine"])).code, 1);
});

for (const hiddenPullsLeaveGaps of [true, false]) {
  contract(`the inbox reads every page (gaps: ${hiddenPullsLeaveGaps})`, { name: "github" }, async (t) => {
    const stage = await openSandbox(t, { switches: { hiddenPullsLeaveGaps } });
    const { sandbox, author, pr } = stage;
    const secret = sandbox.repository("acme/secret", { files: { "README.md": "#\n" }, isPrivate: true });
    for (let n = 0; n < 101; n++) secret.openPullRequest({ author, branch: `b${n}`, files: { "a.txt": "a\n" } });
    stage.repo.isPrivate = false;
    // Such a token is a fine-grained one, which may not read checks either.
    stage.useToken(sandbox.token(author, { pullRequests: "none" }));
    const pulls = await pullsOf(stage, "--mine");
    const gaps = hiddenPullsLeaveGaps ? [[sandbox.url, [{ code: "unknown", who: "pull-request", count: 101 }]]] : [];
    assertEquals(pulls.map(({ url, waiting_on }) => [url, waiting_on]), [
      [pr.url, [{ code: "unknown", who: "checks" }]],
      ...gaps,
    ]);
  });
}

contract("a bot's answered thread and a promised fix leave the turn with the author", async (t) => {
  const stage = await openSandbox(t);
  stage.thread(1).reply(stage.author, "It is a placeholder.");
  assertEquals(await standing(stage), ["you", "open-threads 1"]);
  const thread = stage.thread(2, stage.reviewer);
  stage.pr.review(stage.reviewer, { state: "CHANGES_REQUESTED" });
  await stage.plan();
  await stage.decide(thread, "confirmed", "--reply", "I will fix it.");
  await applies(stage, 0);
  assertEquals((await standing(stage))[0], "you");
  thread.reply(stage.author, "It is done now.");
  assertEquals((await standing(stage))[0], "reviewers");
});

contract("a CI job does not wait for itself, or for its earlier failure, but does for other jobs", async (t, forge) => {
  const stage = await openSandbox(t);
  const { pr } = stage;
  requireCurrentAndChecked(stage);
  const workflow = ".github/workflows/ci.yml";
  let finishOther, env;
  if (forge.name === "gitlab") {
    const pipeline = pr.pipeline();
    pipeline.job("build", { status: "failed" });
    const [own, other] = ["build", "lint"].map((name) => pipeline.job(name, { status: "running" }));
    [env, finishOther] = [{ CI_JOB_ID: String(own.id) }, () => other.status = "success"];
  } else {
    pr.check("build", { workflow, event: "pull_request_review", conclusion: "failure" });
    const { suite } = pr.check("build", { workflow, conclusion: null });
    const other = pr.check("lint", { suite, conclusion: null });
    env = { GITHUB_RUN_ID: String(suite.workflowRun.id), GITHUB_JOB: "build" };
    finishOther = () => Object.assign(other, { status: "completed", conclusion: "success" });
  }
  assertEquals((await standing(stage)).at(-1), "checks-running 2");
  Object.assign(stage.env, env);
  assertEquals(await standing(stage), ["ci", "checks-running 1"]);
  finishOther();
  // A job that has a name of its own is known by being the only one of its run that is left.
  Object.assign(stage.env, { GITHUB_JOB: "key" });
  assertEquals(await standing(stage), ["nobody"]);
});
