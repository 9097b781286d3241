import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { parse } from "yaml";
import configSchema from "../../schemas/config.schema.json" with { type: "json" };
import { policyOf } from "../../src/app/config/config.ts";
import { CONFIG } from "../../src/cli/init/config.ts";
import { findingsWorkflow } from "../../src/cli/init/findings-workflow.ts";
import { SKILL } from "../../src/cli/init/skill.ts";
import { workflow } from "../../src/cli/init/workflow.ts";
import { readDocument } from "../../src/lib/documents/read.ts";
import { TOOLS } from "../../src/mcp/tools.ts";
import { openSandbox, PLAN, source } from "../support/stage.ts";

const WORKFLOW = ".github/workflows/threadplan.yml";
const FINDINGS = ".github/workflows/threadplan-findings.yml";
const SKILL_FILE = ".claude/skills/threadplan/SKILL.md";

async function openClone(t) {
  const stage = await openSandbox(t);
  execFileSync("git", ["init", "-q"], { cwd: stage.dir });
  const has = (path) => existsSync(join(stage.dir, path));
  return { ...stage, has, file: (path) => readFileSync(join(stage.dir, path), "utf8") };
}

const readConfig = (text) => readDocument(text, { file: "config", schema: configSchema, next: "correct it" }).value;

test("init writes at the clone's root, says what comes next, and can be run again", async (t) => {
  const { run, dir, has, file, sandbox } = await openClone(t);
  mkdirSync(join(dir, "src"));
  const first = await run(["init"], { cwd: join(dir, "src") });
  assertEquals([first.code, file(".threadplan.yaml"), has(WORKFLOW), has(SKILL_FILE)], [0, CONFIG, true, false]);
  assertMatch(first.stdout, /CodeRabbit .*"!plans\/\*\*".*Copilot .*linguist-generated/s);
  assertMatch(first.stdout, /Next:.*THREADPLAN_PACKAGE.*threadplan plan --from artifact/s);

  writeFileSync(join(dir, ".threadplan.yaml"), CONFIG.replaceAll("\n", "\r\n"));
  const second = await run(["init", "--skill"]);
  assertEquals([second.code, second.stderr, file(SKILL_FILE)], [0, "", SKILL]);
  assertEquals(second.stdout.match(/is up to date/g).length, 2);
  assertEquals(sandbox.requests, []);
});

test("init overwrites a file that differs only on a yes, or with --force", async (t) => {
  const { run, dir, has, file } = await openClone(t);
  const own = () => writeFileSync(join(dir, ".threadplan.yaml"), "scope: all\n");
  own();
  assertMatch((await run(["init"])).stderr, /\.threadplan\.yaml.*--force/);
  assertEquals([file(".threadplan.yaml"), has(WORKFLOW)], ["scope: all\n", true]);
  for (const [answer, text] of [["", "scope: all\n"], ["no", "scope: all\n"], ["y", CONFIG]]) {
    const questions = [];
    await run(["init"], { prompt: (question) => Promise.resolve(questions.push(question) && answer) });
    assertEquals([file(".threadplan.yaml"), questions.length], [text, 1]);
  }
  own();
  assertStringIncludes((await run(["init", "--force"])).stdout, "Replaced .threadplan.yaml");
  assertEquals(file(".threadplan.yaml"), CONFIG);
});

test("a new --package does not replace the workflow unasked", async (t) => {
  const { ok, file } = await openClone(t);
  await ok("init");
  assertStringIncludes((await ok("init", "--package", "github:acme/threadplan")).stderr, "--force");
  assertEquals(file(WORKFLOW), workflow(undefined));
});

test("init writes nothing outside a clone, or when a file is in the way", async (t) => {
  const outside = await (await openSandbox(t)).run(["init"]);
  assertEquals(outside.code, 1);
  assertMatch(outside.stderr, /not in a git clone.*\nState: nothing was written\nNext: /);

  const { run, dir, has } = await openClone(t);
  writeFileSync(join(dir, ".github"), "");
  const blocked = await run(["init"]);
  assertEquals([blocked.code, has(".threadplan.yaml")], [1, false]);
  assertStringIncludes(blocked.stderr, "part of its path is a file");
});

test("--package takes a source, and refuses a bare name, a password and shell or workflow syntax", async (t) => {
  const { run, has, file } = await openClone(t);
  const refused = [
    ...["", "threadplan", "threadplan@1", "--force", "./threadplan.tgz", "http://forge.test/a.tgz"],
    ...["https://user:hunter2@forge.test/a.tgz", "https://forge.test/a.tgz?token=hunter2"],
    ...["git+ssh://git:hunter2@forge.test/a.git", "https://forge.test/${{ github.token }}", "https://forge.test/$(id)"],
    ...['https://forge.test/a"b', "https://forge.test/a b", "https://forge.test/a\nb", "https://forge.test/a\n"],
  ];
  for (const spec of refused) {
    const { code, stderr } = await run(["init", `--package=${spec}`]);
    assertEquals([code, has(".threadplan.yaml"), stderr.includes("hunter2")], [1, false, false], spec);
  }
  const taken = [
    ...["git+https://forge.test/acme/threadplan.git#v1.0.0", "git+ssh://git@forge.test/acme/threadplan.git"],
    ...["github:acme/threadplan#main", "https://forge.test:8443/threadplan-0.1.0.tgz", "@acme/threadplan@0.1.0"],
  ];
  for (const spec of taken) {
    const { stdout } = await run(["init", "--force", "--package", spec]);
    assertEquals(parse(file(WORKFLOW)).jobs.threadplan.steps[1].env.THREADPLAN_PACKAGE, spec);
    assert(!stdout.includes("gh variable set"));
  }
});

test("init writes the artifact actions that the remote's GitHub can run, and never both versions", async (t) => {
  const { ok, dir, file } = await openClone(t);
  const cases = [
    ["https://github.com/acme/shop.git", [], false],
    ["https://acme.ghe.com/acme/shop.git", [], false],
    ["git@github.com-work:acme/shop.git", [], false],
    ["git@work:acme/shop.git", [], false],
    ["git@work:acme/shop.git", ["--enterprise-server"], true],
    ["git@github.example.com:acme/shop.git", [], true],
    ["git@github.example.com:acme/shop.git", ["--no-enterprise-server"], false],
  ];
  for (const [remote, flags, isServer] of cases) {
    execFileSync("git", ["config", "remote.origin.url", remote], { cwd: dir });
    const { stdout } = await ok("init", "--force", "--findings", ...flags);
    const text = file(WORKFLOW) + file(FINDINGS);
    const areOld = text.match(/-artifact@v\d/g).map((action) => action.endsWith("3"));
    assertEquals(areOld, [isServer, isServer, isServer], remote);
    assertEquals([/self-hosted/.test(text), /overwrite:|ubuntu/.test(text)], [isServer, !isServer], remote);
    assertEquals(stdout.includes("Enterprise Server"), isServer, remote);
  }
});

test("the configuration changes no default, and has a valid example of every setting", () => {
  assertEquals(readConfig(CONFIG), { version: 1 });
  assertEquals(policyOf(readConfig(CONFIG)), policyOf());
  const uncommented = (text) => text.replace(/^# /gm, "");
  for (const example of CONFIG.match(/(^# .*\n)+/gm)) {
    assertEquals(Object.keys(readConfig(CONFIG.replace(example, uncommented(example)))).length, 2, example);
  }
  assertEquals(Object.keys(readConfig(uncommented(CONFIG))).sort(), Object.keys(configSchema.properties).sort());
});

test("the workflow only reads, checks nothing out, and puts no expression into a shell line", () => {
  const text = workflow(undefined);
  const { on, permissions, concurrency, jobs: { threadplan: job } } = parse(text);
  assertEquals(Object.keys(on), ["pull_request", "workflow_dispatch"]);
  assertEquals([...new Set(Object.values(permissions))], ["read"]);
  assert(concurrency["cancel-in-progress"] && job["timeout-minutes"] > 10);
  assertEquals(job.steps.flatMap((step) => step.uses?.split("@")[0] ?? []), [
    "actions/setup-node",
    "actions/upload-artifact",
  ]);
  assert(job.steps.every((step) => !/\$\{\{|\bnpx\b/.test(step.run ?? "")));
  assertEquals([...new Set(text.match(/github\.event[\w.]*/g))], ["github.event.pull_request.number"]);
});

test("threadplan's own inventory takes the workflow for plain CI", async (t) => {
  const stage = await openSandbox(t, { base: { [WORKFLOW]: workflow(undefined), ".threadplan.yaml": CONFIG } });
  stage.thread(5);
  const own = (await stage.plan()).triggers.automations.filter(({ name }) => name.includes("threadplan"));
  assertEquals(own.map(({ effect, writes }) => [effect, writes]), [["ci", ["push"]]]);
});

test("only init --findings writes the unattended workflow, and it points to the step to replace", async (t) => {
  const { ok, has, file } = await openClone(t);
  assertEquals([(await ok("init")).stdout.includes("REPLACE"), has(FINDINGS)], [false, false]);
  const { stdout } = await ok("init", "--findings", "--force", "--package", "github:acme/threadplan");
  assertEquals(file(FINDINGS), findingsWorkflow("github:acme/threadplan"));
  for (const text of [stdout, file(FINDINGS)]) assertStringIncludes(text, "REPLACE");
});

test("in the findings workflow, the job that runs the pull request's code cannot write, and the other runs none", () => {
  const text = findingsWorkflow(undefined);
  const { on, permissions, concurrency, jobs: { analyse, publish } } = parse(text);
  assertEquals([Object.keys(on), permissions, concurrency["cancel-in-progress"]], [["pull_request"], {}, false]);
  assertEquals([analyse.permissions, analyse.steps[0].with["persist-credentials"]], [{ contents: "read" }, false]);
  assertStringIncludes(analyse.if, "head.repo.full_name == github.repository");
  assert(!/secrets\.|github\.token/.test(JSON.stringify(analyse)));
  const writes = Object.keys(publish.permissions).filter((name) => publish.permissions[name] === "write");
  assertEquals([publish.needs, publish.if, writes], ["analyse", undefined, ["contents", "pull-requests"]]);
  assertEquals(publish.steps.flatMap((step) => step.uses?.split("@")[0] ?? []), [
    "actions/setup-node",
    "actions/download-artifact",
  ]);
  assert([...analyse.steps, ...publish.steps].every((step) => !step.run?.includes("${{")));
});

test("nothing but a push wakes the findings workflow", async (t) => {
  const stage = await openSandbox(t, { base: { [FINDINGS]: findingsWorkflow(undefined) } });
  stage.thread(5);
  const own = (await stage.plan()).triggers.automations.filter(({ name }) => name.includes("threadplan"));
  assertEquals(own.filter(({ trigger }) => trigger !== "non-triggering").map(({ writes }) => writes), [["push"]]);
});

test("the findings workflow's commands open a thread, and resolve it once the finding is gone", async (t) => {
  const stage = await openSandbox(t, { base: { [FINDINGS]: findingsWorkflow(undefined) } });
  const actions = stage.sandbox.bot("github-actions");
  stage.repo.grant(actions, "write");
  const script = parse(findingsWorkflow(undefined)).jobs.publish.steps.at(-1).run.replaceAll("\\\n", "");
  async function publish(diagnostics) {
    writeFileSync(join(stage.dir, "report.json"), JSON.stringify({ diagnostics }));
    const values = { PR_URL: stage.pr.url, HEAD_SHA: stage.pr.head, REPORT: "report.json", PLAN };
    for (const line of script.trim().split("\n")) {
      const argv = line.replaceAll('"', "").split(/ +/).slice(1).map((word) => values[word.slice(1)] ?? word);
      const { code, stdout, stderr } = await stage.run(argv, {
        env: { GH_ENTERPRISE_TOKEN: stage.sandbox.token(actions) },
      });
      assertEquals(code, 0, stdout + stderr);
    }
    rmSync(join(stage.dir, PLAN));
    stage.loseJournal();
    return stage.pr.threads.map(({ comments, isResolved }) => [comments.length, isResolved]);
  }
  const location = { path: "src/cart.ts", range: { start: { line: 5 } } };
  assertEquals(await publish([{ message: "value5 is never used.", location }]), [[1, false]]);
  stage.pr.push({ "src/cart.ts": source(100, { 5: "" }) });
  assertEquals(await publish([]), [[2, true]]);
});

test("the skill's example proposals are recorded, and it names every tool and only flags that exist", async (t) => {
  const stage = await openSandbox(t);
  const threads = [stage.thread(44), stage.thread(9)];
  stage.pr.push({ "src/cart.ts": source(100, { 44: "return subtotal - discount;" }) });
  await stage.plan();
  const [, line, example] = /```sh\nthreadplan (.+?) <<'JSON'(.+)JSON/s.exec(SKILL);
  const proposals = JSON.parse(example).map((one, index) => ({ ...one, id: stage.keyOf(threads[index]) }));
  const argv = line.replace("plans/pr-123.yaml", PLAN).split(" ");
  const { code, stderr } = await stage.run(argv, { stdin: JSON.stringify(proposals) });
  assertEquals(code, 0, stderr);
  assertEquals(threads.map((thread) => stage.entry(thread).actions[0].proposal.verdict), ["fixed", "incorrect"]);
  assertEquals(Object.keys(TOOLS).filter((name) => !SKILL.includes(`\`${name}\``)), ["status"]);
  const help = (await stage.ok("remarks", "--help")).stdout + (await stage.ok("plan", "--help")).stdout + line;
  for (const [flag] of SKILL.matchAll(/--[a-z][\w-]+/g)) assertStringIncludes(help, flag);
});

test("init --skill says what else it writes, and --mcp adds the server once", async (t) => {
  const { ok, has, file } = await openClone(t);
  assertMatch((await ok("init", "--skill")).stdout, /An agent needs neither .threadplan.yaml nor .github[^]*--mcp/);
  assert(!has(".mcp.json"));
  await ok("init", "--mcp");
  assertEquals(JSON.parse(file(".mcp.json")), { mcpServers: { threadplan: { command: "threadplan", args: ["mcp"] } } });
  assertStringIncludes((await ok("init", "--mcp")).stdout, ".mcp.json is up to date");
});

test("init --mcp keeps what .mcp.json holds, and writes nothing if it cannot read that", async (t) => {
  const { run, ok, dir, has, file } = await openClone(t);
  const write = (text) => writeFileSync(join(dir, ".mcp.json"), text);
  const twice = '{"mcpServers": {"a": {}}, "mcpServers": {"b": {}}}';
  for (const broken of ['{\n"mcpServers": {\n', "[]", '{"mcpServers": []}', twice]) {
    write(broken);
    assertMatch((await run(["init", "--mcp"])).stderr, /Cannot add the server to .mcp.json/);
    assertEquals([file(".mcp.json"), has(SKILL_FILE)], [broken, false]);
  }
  const rest = '\t\t// Ours.\r\n\t\t"db": { "command": "db", "args": ["-n", 1.0] },\r\n\t}\r\n}\r\n';
  write(`{\r\n\t"mcpServers": {\r\n${rest}`);
  assertStringIncludes((await ok("init", "--mcp")).stdout, "Added the server to .mcp.json");
  assertMatch(file(".mcp.json"), /^{\r\n\t"mcpServers": {\r\n\t\t"threadplan": {\r\n/);
  assert(file(".mcp.json").endsWith(rest), file(".mcp.json"));

  const own = '{"mcpServers": {"threadplan": {"command": "npx", "args": ["threadplan", "mcp"]}}}';
  write(own);
  await ok("init", "--mcp", "--force");
  assertEquals(file(".mcp.json"), own);
});
