import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals, assertMatch, assertNotMatch, assertStringIncludes } from "@std/assert";
import { parse } from "yaml";
import { findingsJobs, includeLines, planJob } from "../../src/cli/init/gitlab-jobs.ts";
import { exec } from "../support/process.ts";
import { openSandbox, source } from "../support/stage.ts";

const ROOT = ".gitlab-ci.yml";
const JOB = ".gitlab/ci/threadplan.yml";
const FINDINGS = ".gitlab/ci/threadplan-findings.yml";
const SPEC = "git+https://forge.test/acme/threadplan.git#v1";

async function openClone(t, remote: string) {
  const stage = await openSandbox(t);
  for (const args of [["init", "-q"], ["remote", "add", "origin", remote]]) {
    execFileSync("git", args, { cwd: stage.dir });
  }
  const has = (path) => existsSync(join(stage.dir, path));
  return { ...stage, has, file: (path) => readFileSync(join(stage.dir, path), "utf8") };
}

/** A project with these jobs, and a runner for their `script`. The shell expands each line; threadplan runs in process. */
async function openPipeline(t) {
  const base = { [ROOT]: includeLines([JOB, FINDINGS]), [JOB]: planJob(SPEC), [FINDINGS]: findingsJobs(SPEC) };
  const stage = await openSandbox(t, { forge: "gitlab", base });
  const project = join(stage.dir, "builds");
  mkdirSync(project);
  async function runJob({ script }, variables) {
    const cwd = mkdtempSync(join(stage.dir, "job-"));
    const env = {
      ...{ PATH: stage.env.PATH, XDG_STATE_HOME: join(cwd, "state"), GITLAB_HOST: undefined, GITLAB_TOKEN: undefined },
      ...{ CI_SERVER_URL: stage.sandbox.url, CI_JOB_TOKEN: "glcbt-job-token", CI_PROJECT_DIR: project },
      ...{ CI_MERGE_REQUEST_PROJECT_URL: stage.repo.url, CI_MERGE_REQUEST_IID: "1", CI_COMMIT_SHA: stage.pr.head },
      ...variables,
    };
    const set = Object.fromEntries(Object.entries(env).filter(([, value]) => value));
    for (const line of script) {
      const shell = await exec(["bash", "-ec", `threadplan() { printf "%s\\n" "$@"; }; ${line}`], { cwd, env: set });
      const result = line.startsWith("threadplan")
        ? await stage.run(shell.stdout.trimEnd().split("\n"), { cwd, env })
        : shell;
      if (result.code !== 0) return `${result.stdout}${result.stderr}`;
    }
    return "passed";
  }
  return { ...stage, project, runJob };
}

test("init goes by the remote, and starts a .gitlab-ci.yml where there is none", async (t) => {
  const { ok, has, file } = await openClone(t, "git@gitlab.com:acme/web/shop.git");
  assertMatch((await ok("init", "--skill", "--findings")).stdout, /THREADPLAN_PACKAGE[^]*read_api[^]*REPLACE/);
  assertEquals(parse(file(ROOT)), { include: [{ local: JOB }, { local: FINDINGS }] });
  assertEquals([file(JOB), file(FINDINGS), has(".github")], [planJob(undefined), findingsJobs(undefined), false]);
  assertNotMatch(file(".claude/skills/threadplan/SKILL.md"), /pr-123|pull request/);
  assertNotMatch((await ok("init")).stdout, /Wrote|Add to/);
  await ok("init", "--forge", "github");
  assert(has(".github/workflows/threadplan.yml"));
});

test("init never changes a .gitlab-ci.yml, and says what it needs", async (t) => {
  const { ok, dir, file } = await openClone(t, "git@git.example.com:acme/shop.git");
  const cases: [string, RegExp, RegExp][] = [
    [
      "stages: [build]\n",
      /include:\n +- local: \S+threadplan.yml\n.*no stage named test[^]*must succeed/,
      /list under/,
    ],
    [
      "include: [a.yml]\nstages: [test]\nunit: { only: [merge_requests] }\n",
      /list under `include`/,
      /no stage|must succeed/,
    ],
    ["stages: [unclosed\n", /Add to \.gitlab-ci\.yml/, /Wrote \.gitlab-ci/],
  ];
  for (const [text, said, unsaid] of cases) {
    writeFileSync(join(dir, ROOT), text);
    const { stdout } = await ok("init", "--force");
    assertMatch(stdout, said);
    assertNotMatch(stdout, unsaid);
    assertEquals([file(ROOT), file(JOB)], [text, planJob(undefined)]);
  }
});

test("a job that gets a token checks nothing out, and fails early without its variables", async () => {
  const jobs = { ...parse(planJob(undefined)), ...parse(findingsJobs(undefined)) };
  for (const [name, { environment, variables, inherit, before_script, script }] of Object.entries(jobs)) {
    assertEquals([variables.GIT_STRATEGY === "none", inherit], [!!environment, { default: ["tags"] }], name);
    assert([...before_script, ...script].every((line) => typeof line === "string"), name);
    if (!environment) continue;
    const { code, stdout } = await exec(["/bin/bash", "-ec", before_script[0]], { env: {} });
    assertEquals(code, 1);
    assertStringIncludes(stdout, "THREADPLAN_PACKAGE");
  }
});

test("the environments that init names for the package's token are those of the jobs that install", async (t) => {
  const { ok, file } = await openClone(t, "git@gitlab.com:acme/web/shop.git");
  const { stdout } = await ok("init", "--findings");
  const [, prefix] = /THREADPLAN_PACKAGE_TOKEN, masked.* for the environments (\S+)\*/.exec(stdout);
  const jobs = Object.entries({ ...parse(file(JOB)), ...parse(file(FINDINGS)) });
  const reached = jobs.filter(([, job]) => job.environment?.name.startsWith(prefix)).map(([name]) => name);
  assertEquals(reached, ["threadplan", "threadplan-findings"]);
});

test("the job plans with a read-only token, and a person takes that plan", async (t) => {
  const stage = await openPipeline(t);
  const [thread, reader] = [stage.thread(5, stage.reviewer), stage.sandbox.bot("project_1_bot_a1")];
  stage.repo.grant(reader, "reporter");
  const job = parse(planJob(SPEC)).threadplan;
  const pipeline = stage.pr.pipeline({});
  const running = pipeline.job("threadplan", { status: "running" });
  pipeline.job("threadplan-findings", { status: "success" });
  assertMatch(await stage.runJob(job, {}), /only CI_JOB_TOKEN[^]*Next: .*GITLAB_TOKEN/);
  const started = stage.clock.now();
  assertEquals(
    await stage.runJob(job, { GITLAB_TOKEN: stage.sandbox.token(reader, { scopes: ["read_api"] }) }),
    "passed",
  );
  assert(stage.clock.now() - started < 300_000, "the job waited for itself");
  running.complete("failed");

  const path = job.artifacts.paths[0].replace("$CI_MERGE_REQUEST_IID", "1");
  const artifacts = { [path]: readFileSync(join(stage.project, path), "utf8") };
  stage.pr.pipeline({}).job("threadplan", { status: "success", artifacts });
  const { triggers } = await stage.plan("--from", "artifact");
  assertEquals([stage.entry(thread).state, stage.sandbox.writes], ["open", []]);
  const own = triggers.automations.filter(({ name }) => name.includes("threadplan"));
  assertEquals(own.filter(({ trigger, writes }) => trigger !== "non-triggering" && String(writes) !== "push"), []);
});

test("the findings job opens a thread, and resolves it once the finding is gone", async (t) => {
  const stage = await openPipeline(t);
  const account = stage.sandbox.bot("project_1_bot_a1");
  stage.repo.grant(account, "developer");
  const variables = { GITLAB_TOKEN: stage.sandbox.token(account), THREADPLAN_ACCOUNT: account.login };
  async function publish(diagnostics) {
    const jobs = parse(findingsJobs(SPEC));
    const report = join(stage.project, jobs["threadplan-analyse"].artifacts.paths[0]);
    writeFileSync(report, JSON.stringify({ diagnostics }));
    assertEquals(await stage.runJob(jobs["threadplan-findings"], variables), "passed");
    rmSync(report);
    return stage.pr.threads.map(({ comments, isResolved }) => [comments.length, isResolved]);
  }
  const location = { path: join(stage.project, "src/cart.ts"), range: { start: { line: 5 } } };
  assertEquals(await publish([{ message: "value5 is never used.", location }]), [[1, false]]);
  stage.pr.push({ "src/cart.ts": source(100, { 5: "" }) });
  await stage.clock.sleep(60_000);
  assertEquals(await publish([]), [[2, true]]);
});
