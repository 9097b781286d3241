// The package as its users get it: released from a copy of the source, and installed with no registry.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import process from "node:process";
import { after, before, describe, it } from "node:test";
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { fromMarkdown } from "mdast-util-from-markdown";
import { parse } from "yaml";
import { planJob } from "../../src/cli/init/gitlab-jobs.ts";
import { ENTERPRISE_SERVER } from "../../src/cli/init/platform.ts";
import { workflow } from "../../src/cli/init/workflow.ts";
import { parsePlan } from "../../src/core/plan/yaml/codec.ts";
import { exec, NEEDS_NODE, ROOT } from "../support/process.ts";
import { openSandbox, source } from "../support/stage.ts";

const MODULES = join(ROOT, "node_modules");
const RUNTIME = "Deno" in globalThis ? [join(MODULES, ".bin", "deno"), "run", "-A"] : ["node"];

const TOKEN = "token-for-the-private-copy";

/** Serves a repository, but only with the token. */
function privateCopy(gitDir: () => string) {
  return createServer((request, response) => {
    if (!atob(request.headers.authorization?.slice(6) ?? "").endsWith(`:${TOKEN}`)) {
      return response.writeHead(401, { "www-authenticate": "Basic" }).end();
    }
    const isListing = request.method === "GET";
    response.setHeader("content-type", `application/x-git-upload-pack-${isListing ? "advertisement" : "result"}`);
    if (isListing) response.write("001e# service=git-upload-pack\n0000");
    const git = spawn("git", ["upload-pack", "--stateless-rpc", ...isListing ? ["--advertise-refs"] : [], gitDir()]);
    request.pipe(git.stdin);
    git.stdout.pipe(response);
  });
}

function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile()).sort();
}

async function succeeds(argv, where) {
  const { code, stdout, stderr } = await exec(argv, where);
  assertEquals(code, 0, `${argv.join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

describe("a release", NEEDS_NODE, () => {
  let home, env, tarball, project, copy, installed, origin, stateBefore;
  const server = privateCopy(() => join(copy, ".git"));
  const git = (...args) => execFileSync("git", args, { cwd: copy, env, encoding: "utf8" }).trim();
  const privateUrl = () => `git+${origin}/threadplan.git#built`;
  const state = () => [git("symbolic-ref", "HEAD"), git("branch", "-v"), git("status", "--porcelain")];

  before(async () => {
    home = mkdtempSync(join(tmpdir(), "threadplan-install-"));
    await once(server.listen(0, "127.0.0.1"), "listening");
    origin = `http://127.0.0.1:${server.address().port}`;
    env = {
      PATH: [join(home, "global", "bin"), process.env.PATH].join(delimiter),
      HOME: home,
      TMPDIR: home,
      npm_config_registry: origin,
      npm_config_prefix: join(home, "global"),
      npm_config_audit: "false",
      npm_config_update_notifier: "false",
    };
    copy = join(home, "source");
    const { files } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
    const sources = [
      "package.json",
      "README.md",
      ".gitignore",
      "tsconfig.json",
      "tsconfig.build.json",
      "src",
      "scripts",
    ];
    for (const name of [...sources, ...files.filter((name) => name !== "dist")]) {
      cpSync(join(ROOT, name), join(copy, name), { recursive: true });
    }
    // A runner may be set up to keep each password that git uses.
    writeFileSync(
      join(home, ".gitconfig"),
      "[user]\nname = Tess\nemail = tess@example.com\n[credential]\nhelper = store\n",
    );
    for (const args of [["init", "-q"], ["add", "--all"], ["commit", "-qm", "Start"]]) git(...args);
    symlinkSync(MODULES, join(copy, "node_modules"));
    stateBefore = state();
    const released = await succeeds(["npm", "run", "release", "--", "built"], { cwd: copy, env });
    tarball = join(copy, /Wrote (\S+)/.exec(released)[1]);

    project = join(home, "project");
    mkdirSync(project);
    writeFileSync(join(project, "package.json"), '{ "type": "module" }');
    await succeeds(["npm", "install", tarball], { cwd: project, env });
    installed = join(project, "node_modules", "threadplan");
  });

  after(() => {
    server.close();
    server.closeAllConnections();
    rmSync(home, { recursive: true, force: true });
  });

  it("has a tag with the tarball's files, leaves the branch alone, and is not made twice", async () => {
    assertEquals(git("ls-tree", "-r", "--name-only", "built").split("\n").sort(), filesIn(installed));
    assertEquals(JSON.parse(git("show", "built:package.json")).scripts, undefined);
    const tagged = git("rev-parse", "built");
    const again = await exec(["npm", "run", "release", "--", "built"], { cwd: copy, env });
    assertStringIncludes(again.stderr, "The tag built exists");
    assertEquals([again.code, git("rev-parse", "built"), state()], [1, tagged, stateBefore]);
  });

  it("takes no option for the name of its tag", async () => {
    const { code } = await exec(["npm", "run", "release", "--", "--help"], { cwd: copy, env });
    assertEquals([code, git("tag")], [1, "built"]);
  });

  it("names no folder of the machine that built it", () => {
    const texts = filesIn(installed).map((path) => readFileSync(join(installed, path), "utf8"));
    const paths = texts.flatMap((text) => text.match(/"[^"\s]*node_modules\/[^"\s]+\.js"/g) ?? []);
    assertEquals(paths.filter((path) => !path.startsWith('"node_modules/')), []);
    assert(!texts.some((text) => text.includes(home)));
  });

  it("installs under 10 MB, with no other package, one file of types and the bundled packages' licences", () => {
    const modules = join(project, "node_modules");
    assertEquals(readdirSync(modules).filter((name) => !name.startsWith(".")), ["threadplan"]);
    const files = filesIn(installed);
    assert(files.reduce((sum, path) => sum + statSync(join(installed, path)).size, 0) < 10_000_000);
    assertEquals(files.filter((path) => path.endsWith(".ts")), ["dist/types/mod.d.ts"]);
    const notices = readFileSync(join(installed, "dist/THIRD-PARTY-NOTICES.txt"), "utf8");
    for (
      const path of ["undici/LICENSE", "yaml/LICENSE", "@octokit/graphql-schema/LICENSE.md", "lodash.uniq/LICENSE"]
    ) {
      assertStringIncludes(notices, readFileSync(join(MODULES, path), "utf8").trim());
    }
    assert(!/^(esbuild|fast-check) /m.test(notices));
  });

  it("holds every file that its README and manual link to", () => {
    const targets = (node) => [...node.url ? [node.url] : [], ...node.children?.flatMap(targets) ?? []];
    const links = filesIn(installed).filter((path) => path.endsWith(".md")).flatMap((page) =>
      targets(fromMarkdown(readFileSync(join(installed, page), "utf8")))
        .filter((url) => !/^(#|\w+:)/.test(url))
        .map((url) => ({ page, file: join(dirname(page), decodeURI(url.replace(/#.*/, ""))) }))
    );
    assert(links.some(({ page, file }) => page === "README.md" && file.startsWith("docs/")));
    assertEquals(links.filter(({ file }) => !existsSync(join(installed, file))), []);
  });

  it("runs the demo with no terminal and no token", async () => {
    const stdout = await succeeds([...RUNTIME, "node_modules/threadplan/dist/cli.js", "demo"], { cwd: project, env });
    assertMatch(stdout, /Posted 4 replies, added 2 reactions and resolved 3 threads/);
    assertMatch(stdout, /Held: coupons-\w+ \(reply, resolve\): reviewer added comment/);
    assertStringIncludes(stdout, "after 1 notification");
    assertStringIncludes(stdout, "The forge received 0 writes.");
    assertStringIncludes(stdout, "The push wakes CodeRabbit, so it comes after every reply.");
    assertMatch(stdout, /CodeRabbit woke at \w+, and could see 5 replies of ours/);
  });

  it("runs the offline commands as the source does, also where they explain a fault or go online", async (t) => {
    const stage = await openSandbox(t);
    const thread = stage.thread(1);
    stage.pr.push({ "src/cart.ts": source(100, { 1: "const fixed = 0;" }) });
    await stage.plan();
    const planned = stage.text();
    writeFileSync(join(stage.dir, "faulty.yaml"), planned.replace("verdict: undecided", "verdict: fixd"));
    const command = [...RUNTIME, join(installed, "dist/cli.js")];
    const commands = [
      ["--help"],
      ["show", stage.planPath],
      ["check", "faulty.yaml"],
      ["decide", stage.planPath, thread.id, "fixed", "--cite", "src/cart.ts:1"],
    ];
    for (const argv of commands) {
      const expected = { ...await stage.run(argv), text: stage.text() };
      stage.edit(() => planned);
      const result = await exec([...command, ...argv], { cwd: stage.dir, env: stage.env });
      assertEquals({ ...result, text: stage.text() }, expected);
    }
    assertStringIncludes(stage.text(), "verdict: fixed");
  });

  it("gives a library that runs, with types that tell right from wrong", async () => {
    const program = `import { check, ThreadplanError } from "threadplan";
      const { plan } = await check(${JSON.stringify(join(ROOT, "plans", "example.yaml"))});
      const missing = await check("missing.yaml").catch((error) => error instanceof ThreadplanError);
      console.log(\`\${plan.version} \${missing}\`);\n`;
    writeFileSync(join(project, "use.js"), program);
    assertEquals(await succeeds([...RUNTIME, "use.js"], { cwd: project, env }), "1 true\n");

    const types = `import type { Decision } from "threadplan";
      export type { ApplyOptions, Difference, Options, Plan, PlanOptions, Report, Result } from "threadplan";
      export const right: Decision = { id: plan.ledger[0]!.key, verdict: "fixed" };
      // @ts-expect-error
      export const wrong: Decision = { id: "cart-3fa9", verdict: "done" };
      // @ts-expect-error
      plan.ledger[0]!.nothing;\n`;
    writeFileSync(join(project, "typed.ts"), program + types);
    const checker = "Deno" in globalThis
      ? [RUNTIME[0], "check"]
      : [join(MODULES, ".bin", "tsc"), "--noEmit", "--strict", "--module", "nodenext"];
    await succeeds([...checker, "typed.ts"], { cwd: project, env });
  });

  it("declares the same types as the source", { skip: "Deno" in globalThis }, async () => {
    const declared = readFileSync(join(installed, "dist/types/mod.d.ts"), "utf8");
    const names = (kinds) =>
      [...declared.matchAll(new RegExp(`^export (?:${kinds}) (\\w+)`, "gm"))].map(([, name]) => name);
    // The error's class has a private field, which no other declaration can match, and planAll returns such errors.
    const pairs = [
      ...names("type|interface").map((name) => `Built.${name}, Source.${name}`),
      ...names("declare function").filter((name) => name !== "planAll")
        .map((name) => `typeof Built.${name}, typeof Source.${name}`),
      "keyof typeof Built, keyof typeof Source",
      "keyof Built.ThreadplanError, keyof Source.ThreadplanError",
    ];
    writeFileSync(
      join(copy, "same.ts"),
      `import type * as Built from ${JSON.stringify(join(installed, "dist/types/mod.js"))};
      import type * as Source from "./src/mod.ts";
      type Whole<T> = T extends (...args: never) => unknown ? T : { [Key in keyof T]-?: Whole<T[Key]> };
      type Same<A, B> = [A, B, Whole<A>, Whole<B>] extends [B, A, Whole<B>, Whole<A>] ? true : false;
      ${pairs.map((pair) => `true satisfies Same<${pair}>;`).join("\n")}`,
    );
    writeFileSync(join(copy, "same.json"), '{ "extends": "./tsconfig.build.json", "files": ["same.ts"] }');
    await succeeds([join(MODULES, ".bin", "tsc"), "-p", "same.json"], { cwd: copy, env });
  });

  /** Runs the `run:` steps as a runner would, up to the first that fails. */
  async function runWorkflow({ sandbox, dir }, variable, secret = "") {
    const token = sandbox.token(sandbox.bot("github-actions"), {
      contents: "read",
      pullRequests: "read",
      actions: "read",
      checks: "read",
    });
    const contexts = {
      "github.event.pull_request.number || inputs.number": "2",
      "github.server_url": sandbox.url,
      "github.repository": "acme/shop",
      "github.token": token,
      "vars.THREADPLAN_PACKAGE": variable,
      "secrets.THREADPLAN_PACKAGE_TOKEN": secret,
    };
    const text = workflow(undefined, ENTERPRISE_SERVER).replace(/\$\{\{ (.+?) \}\}/g, (_, name) => contexts[name]);
    const { steps } = parse(text, { schema: "failsafe" }).jobs.threadplan;
    const runner = {
      CI: "true",
      GITHUB_ACTIONS: "true",
      GITHUB_SERVER_URL: sandbox.url,
      GITHUB_STEP_SUMMARY: join(dir, "summary.md"),
    };
    const results = [];
    for (const step of steps.filter((step) => step.run)) {
      const where = { cwd: dir, env: { ...env, ...runner, ...step.env } };
      results.push(await exec(["bash", "-eo", "pipefail", "-c", step.run], where));
      if (results.at(-1).code !== 0) break;
    }
    return { ...results.at(-1), installing: results[0].stdout + results[0].stderr, artifact: steps.at(-1).with };
  }

  it("is installed from a private copy by the workflow's commands, which plan a fork's pull request and write nothing", async (t) => {
    const stage = await openSandbox(t);
    const { repo, stranger, bot, dir, sandbox } = stage;
    const from = repo.fork(stranger);
    // With no bot's review at the head, --wait would spend a real minute on one that might come.
    const files = { "src/tax.ts": "const tax = 0;\n" };
    const pull = repo.openPullRequest({ author: stranger, from, title: "$(touch ran)", files });
    pull.thread(bot, { path: "src/tax.ts", line: 1, body: "The tax is never zero." });

    const { code, stdout, stderr, artifact, installing } = await runWorkflow(stage, privateUrl(), TOKEN);
    assertEquals(code, 0, stdout + stderr);
    assertMatch(installing, /^threadplan-\S+\.tgz\s+(added|changed) 1 package in \S+\s*$/);
    assertEquals((await exec(["grep", "-rl", TOKEN, home, dir], { cwd: home, env })).stdout, "");
    assertEquals([artifact.name, artifact.path], ["threadplan-pr-2", "plans/pr-2.yaml"]);
    const { ledger } = parsePlan(readFileSync(join(dir, artifact.path), "utf8"), artifact.path).value;
    assertEquals(ledger.map(({ at }) => at), ["src/tax.ts:1"]);
    assertStringIncludes(readFileSync(join(dir, "summary.md"), "utf8"), "The tax is never zero");
    assertEquals(sandbox.writes, []);
    assert(!existsSync(join(dir, "ran")));

    repo.uploadArtifact(artifact.name, { [basename(artifact.path)]: readFileSync(join(dir, artifact.path), "utf8") }, {
      from,
    });
    rmSync(join(dir, artifact.path));
    await stage.ok("plan", pull.url, "--from", "artifact");
  });

  it("names the secret when a private copy is refused, and does not show a wrong token", async (t) => {
    const { code, installing } = await runWorkflow(await openSandbox(t), privateUrl(), "wrong-token");
    assertMatch(installing, /Cannot fetch threadplan.*THREADPLAN_PACKAGE_TOKEN/);
    assertEquals([code, installing.includes("wrong-token")], [1, false]);
  });

  it("is fetched by GitLab's job with the job's token, but only from that GitLab", async () => {
    const script = parse(planJob(undefined)).threadplan.before_script.join("\n");
    const variables = {
      THREADPLAN_PACKAGE: privateUrl(),
      CI_JOB_TOKEN: TOKEN,
      npm_config_prefix: join(home, "gitlab"),
    };
    const runOn = (CI_SERVER_URL) =>
      exec(["bash", "-eo", "pipefail", "-c", script], { cwd: home, env: { ...env, ...variables, CI_SERVER_URL } });
    assertEquals((await runOn("https://gitlab.example.com")).code, 1);
    const { code, stdout, stderr } = await runOn(origin);
    assertEquals([code, stderr, stdout.includes(TOKEN)], [0, "", false]);
    assert(existsSync(join(home, "gitlab/bin/threadplan")));
  });

  it("is asked for by name when the workflow's variable is not set", async (t) => {
    const stage = await openSandbox(t);
    const { code, stdout } = await runWorkflow(stage, "");
    assertEquals([code, stage.sandbox.requests], [1, []]);
    assertMatch(stdout, /^::error::Set the repository variable THREADPLAN_PACKAGE .* --package URL$/m);
  });
});
