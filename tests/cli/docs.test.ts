import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { setScene } from "../../src/cli/demo/scene.ts";
import { startSandbox } from "../../src/sandbox/mod.ts";
import { gitIn } from "../support/clone.ts";
import { exec, ROOT } from "../support/process.ts";
import { openSandbox } from "../support/stage.ts";

const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`),
];
const PLAN = "plans/pr-123.yaml";
// The shell does the quoting and the pipes, and notes each call for the program in this process.
const RECORDER = 'threadplan() { printf "%s\\0" "$@" >"$CALL"; cat >"$CALL.stdin"; }';

const read = (page: string) => readFileSync(join(ROOT, page), "utf8");
const blocksOf = (page: string, language: string) =>
  [...read(page).matchAll(new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``, "g"))].map(([, block]) => block);

// The tutorial needs a terminal, and has a test of its own.
for (const page of PAGES.filter((page) => page !== "docs/tutorial.md")) {
  // Installing has tests of its own.
  const lines = blocksOf(page, "sh").flatMap((block) => block.trim().split("\n")).filter((line) =>
    !/^(npm|npx|deno|#)/.test(line)
  );
  if (lines.length === 0) continue;
  test(`the commands of ${page} run, in their order, on the demo's pull request`, async (t) => {
    const stage = await openSandbox(t);
    // A sandbox of its own, so that ids and keys are the demo's.
    const sandbox = await startSandbox({ clock: stage.clock });
    t.after(() => sandbox.close());
    const { pr, repo, author } = setScene(sandbox);
    const cwd = join(stage.dir, "shop");
    await repo.clone(cwd, "coupons");
    const local = { ANTHROPIC_BASE_URL: sandbox.url, ANTHROPIC_API_KEY: "key", OPENAI_BASE_URL: sandbox.url };
    const { env, commit } = gitIn(cwd, {
      ...stage.env,
      ...local,
      GH_HOST: sandbox.host,
      GH_ENTERPRISE_TOKEN: sandbox.token(author),
    });
    const host = { cwd, env, prompt: () => Promise.resolve("y") };
    await stage.run(["plan"], host);
    repo.uploadArtifact("threadplan-pr-123", { "pr-123.yaml": readFileSync(join(cwd, PLAN), "utf8") });
    await commit("Plan", { plans: undefined });

    for (const line of lines) {
      const call = join(stage.dir, "call");
      const script = `${RECORDER}\n${line.replace("https://github.com/acme/shop/pull/123", pr.url)}`;
      const shell = await exec(["bash", "-c", script], { cwd, env: { ...env, CALL: call, PR_URL: pr.url } });
      assertEquals(shell.code, 0, `${line}\n${shell.stderr}`);
      if (!existsSync(call)) continue;
      const argv = readFileSync(call, "utf8").split("\0").slice(0, -1);
      rmSync(call);
      const { code, stdout, stderr } = await stage.run(argv, { ...host, stdin: readFileSync(`${call}.stdin`, "utf8") });
      // The screen has its own tests on a terminal. Here it has to get as far as asking for one.
      if (argv[0] === "review" || argv[0] === "round") assertStringIncludes(stderr, "terminal");
      else assertEquals(code, argv.includes("--detailed-exitcode") ? 2 : 0, `${line}\n${stdout}${stderr}`);
    }
  });
}

test("every link between pages leads to a file, and to a heading where it names one", () => {
  for (const page of PAGES) {
    for (const [, path, heading] of read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      assert(existsSync(join(ROOT, target)), `${page} links to ${target}`);
      const slugs = () =>
        [...read(target).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
          title.toLowerCase().replace(/[^\w -]/g, "").replace(/ /g, "-")
        );
      assert(!heading || slugs().includes(heading), `${page} links to ${target}#${heading}`);
    }
  }
});

test("the README's plan and apply are lines of the demo's real output", async (t) => {
  const { stdout } = await (await openSandbox(t)).ok("demo");
  const printed = new Set(stdout.split("\n").map((line) => line.trim()));
  const shown = [...blocksOf("README.md", "yaml"), ...blocksOf("README.md", "text")].flatMap((block) =>
    block.trim().split("\n")
  );
  assertEquals(shown.filter((line) => !printed.has(line.trim())), []);
});
