// Gives each reader an input that is exactly at its limit: `npx tsx scripts/measure/scaling/at-limits.ts [PATTERN]`.
// It takes minutes and over a gigabyte, so it is not among the tests. tests/lib/limits goes past each limit.
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { zipSync } from "fflate";
import { runCli } from "../../../src/cli/program.ts";
import { parseReport } from "../../../src/core/findings/formats/parse.ts";
import { outlineOf } from "../../../src/core/model/requests/outline.ts";
import { quotedAt } from "../../../src/core/model/text/quoted.ts";
import { matches } from "../../../src/core/triggers/gitlab-ci/pattern.ts";
import { globMatches } from "../../../src/core/triggers/globs.ts";
import { evaluateCondition } from "../../../src/core/triggers/workflows/expression.ts";
import { parseFile } from "../../../src/core/triggers/workflows/file.ts";
import { selects } from "../../../src/core/triggers/workflows/filters.ts";
import { fileInZip } from "../../../src/forge/artifacts/zip.ts";
import { pageAfter, Pages } from "../../../src/forge/github/pages.ts";
import { walkPages } from "../../../src/forge/gitlab/pages.ts";
import { httpTransport } from "../../../src/forge/http/transport.ts";
import { systemClock } from "../../../src/lib/clock.ts";
import { parseSyntax } from "../../../src/lib/documents/syntax.ts";
import { LIMITS } from "../../../src/lib/limits.ts";
import { type Files, startGitLab, startSandbox } from "../../../src/sandbox/mod.ts";

// The two sandboxes are scripted in the same words.
const startMergeRequests = startGitLab as unknown as typeof startSandbox;
const { automation, outline, exactMarkers } = LIMITS;
const times = <T>(count: number, make: (n: number) => T): T[] => Array.from({ length: count }, (_, n) => make(n));
const yaml = (text: string): boolean => !!parseSyntax(text, { file: "a file", next: "" }).root;
const isExact = (text: string): boolean => quotedAt(text, [0]).isExact;
const findingsIn = (report: object): number =>
  parseReport(JSON.stringify(report), "a report").reports[0]!.findings.length;
const finding = (n: number, length: number = 0): object => ({
  path: "a.ts",
  line: n % 200 + 1,
  body: `Please check the value${n}.`.padEnd(length, " More words follow."),
});

interface Scene {
  start?: typeof startSandbox;
  base?: Files;
  files?: Files;
  report?: object[];
}

/** Plans a request with one thread, runs the further commands, and returns what the last one printed. */
async function planned({ start = startSandbox, base, files, report }: Scene, ...more: string[][]): Promise<string> {
  const [sandbox, cwd] = [await start(), await mkdtemp(join(tmpdir(), "threadplan-limits-"))];
  try {
    const author = sandbox.user("pr-author");
    const pr = sandbox.repository("acme/shop", { files: { "README.md": "shop\n", ...base } })
      .openPullRequest({ author, files: { "a.ts": "code();\n".repeat(100), ...files } });
    pr.thread(sandbox.user("reviewer"), { path: "a.ts", line: 1, body: "This looks wrong." });
    const [host, token] = [sandbox.host, sandbox.token(author)];
    const forge = start === startSandbox
      ? { GH_HOST: host, GH_ENTERPRISE_TOKEN: token }
      : { GITLAB_HOST: host, GITLAB_TOKEN: token };
    await writeFile(join(cwd, "report"), JSON.stringify({ inline_comments: report }));
    let said = "";
    const say = (text: string): void => void (said += text);
    const readStdin = (): Promise<Uint8Array> => Promise.resolve(new Uint8Array());
    const io = { env: { HOME: cwd, ...forge }, cwd, clock: systemClock, readStdin, stdout: say, stderr: say };
    for (const argv of [["plan", pr.url, "--out", "plan.yaml", ...report ? ["--findings", "report"] : []], ...more]) {
      said = "";
      if (await runCli(argv, io) !== 0) throw new Error(said);
    }
    return said;
  } finally {
    await sandbox.close();
    await rm(cwd, { recursive: true });
  }
}

async function publishes(report: object[]): Promise<boolean> {
  return (await planned({ report }, ["apply", "plan.yaml", "--yes", "--json", "--pace", "0"])).includes(
    '"exit_code": 0',
  );
}

async function cites(start: typeof startSandbox, bytes: number): Promise<boolean> {
  const files = { "big.ts": "const big = 1;\n".padEnd(bytes, `${"/".repeat(999)}\n`) };
  return !!await planned({ start, files }, [
    "decide",
    "plan.yaml",
    "incorrect",
    "--by",
    "reviewer",
    "--cite",
    "big.ts:1",
  ]);
}

/** Whether a pipeline with these lines and files is understood well enough to find its job. */
async function findsJob(lines: string, others: Files = {}): Promise<boolean> {
  const job =
    `lint-job: { script: reviewdog -reporter=x, rules: [{ if: '$CI_PIPELINE_SOURCE == "merge_request_event"' }] }`;
  const base = { ".gitlab-ci.yml": `${lines}\n${job}\n`, ...others };
  return (await planned({ start: startMergeRequests, base }, ["show", "plan.yaml", "--format", "json"])).includes(
    "lint-job",
  );
}

async function receives(bytes: number): Promise<boolean> {
  const server = createServer((_, response) => response.end(Buffer.alloc(bytes))).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  try {
    return (await httpTransport(url, {})({ method: "GET", url, headers: {} })).body.length === bytes;
  } finally {
    server.close();
  }
}

const CASES: Record<string, () => boolean | Promise<boolean>> = {
  "the findings of a report": () => publishes(times(LIMITS.findings, finding)),
  "the findings and the bytes of a report": () =>
    publishes(times(LIMITS.findings, (n) => finding(n, LIMITS.fileBytes / LIMITS.findings - 40))),
  "the text of a finding": () => publishes([finding(0, LIMITS.findingCharacters)]),
  "a list in a report": () => {
    const results = times(LIMITS.reportListItems, () => ({ kind: "pass", message: { text: "Fine." } }));
    return findingsIn({ version: "2.1.0", runs: [{ tool: { driver: { name: "lint" } }, results }] }) === 0;
  },
  "the depth of JSON": () => {
    const deep = JSON.parse("[".repeat(LIMITS.depth - 1) + "]".repeat(LIMITS.depth - 1));
    return findingsIn({ inline_comments: [finding(0)], deep }) === 1;
  },
  "the bytes of YAML": () => yaml("a: |\n".padEnd(LIMITS.fileBytes, `  ${"a".repeat(97)}\n`)),
  "the depth of YAML": () =>
    yaml("[".repeat(LIMITS.depth) + "]".repeat(LIMITS.depth)) &&
    yaml(times(LIMITS.depth, (n) => `${" ".repeat(n)}a:`).join("\n") + " b"),
  // A line is five tokens, and the document is one more.
  "the tokens of YAML": () => yaml("- a\n".repeat(LIMITS.yamlTokens / 5).trimEnd()),
  "aliases": () => yaml(`a: &a ${"a".repeat(999)}\nb: [${"*a,".repeat(LIMITS.aliasedCharacters / 1000)}]`),
  "a plan in a zip": async () =>
    (await fileInZip(zipSync({ plan: new Uint8Array(LIMITS.fileBytes) }), "plan", "a zip")).length === LIMITS.fileBytes,
  // GitHub's API sends only the start of a larger file, which then takes a clone.
  "a file at a commit on GitHub": () => cites(startSandbox, 512_000),
  "a file at a commit on GitLab": () => cites(startMergeRequests, LIMITS.codeBytes),
  "a workflow": () =>
    "root" in parseFile("a.yml", "on: push\njobs: { a: { steps: [] } }\n".padEnd(automation.bytes, "# A comment.\n")),
  "a condition": () =>
    evaluateCondition(`'${"a".repeat(automation.expressionCharacters - 8)}' != ''`, { contexts: {} }) === true,
  "a list of paths": () => selects(times(automation.filterCharacters / 10, () => "src/lib/**"), "src/lib/a") === true,
  "a pattern": () => {
    const name = "a".repeat(automation.patternCharacters);
    return globMatches(name, name) === true && matches(`/${name}/`, name) === true;
  },
  "braces": () => globMatches(`{${times(automation.braceAlternatives, String).join()}}`, "7") === true,
  "includes": () => {
    const files = Object.fromEntries(times(automation.includes, (n) => [`ci/${n}.yml`, `.part${n}: { a: b }\n`]));
    return findsJob(`include: [${Object.keys(files).join()}]`, files);
  },
  // These two leave a little room for the job.
  "the values of a CI file": () => findsJob(`.a: [${"a,".repeat(automation.values - 20)}]`),
  "the values of a pipeline": () =>
    findsJob(
      `.a: [${"a,".repeat(9950)}]\n${
        times(automation.resolvedValues / 10_000 - 1, (n) => `job${n}: { script: !reference [.a] }`).join("\n")
      }`,
    ),
  "an outline": () =>
    [
      "a".repeat(outline.characters),
      "a\n".repeat(outline.lines).trim(),
      "- a\n".repeat(outline.listItems),
      "> a\n".repeat(outline.containers),
      `${">".repeat(outline.nesting)} a`,
    ].every((body) => outlineOf(body) !== undefined),
  "exact markers": () =>
    [
      "`a`".padEnd(exactMarkers.characters, "a"),
      "`a`\n".repeat(exactMarkers.lines).trim(),
      "> a\n".repeat(exactMarkers.containers),
      `${">".repeat(exactMarkers.nesting)} a`,
      "`a` ".repeat(exactMarkers.delimiters / 2),
    ].every(isExact),
  "a response": () => receives(LIMITS.responseBytes),
  "a list on GitHub": () => {
    const nodes = times(LIMITS.listItems, (n) => ({ id: `${n}` }));
    const page = { totalCount: nodes.length, nodes, pageInfo: { hasNextPage: false, endCursor: null } };
    return new Pages("a list").add(page).length === nodes.length &&
      pageAfter(LIMITS.pages - 1, "a list") === LIMITS.pages;
  },
  "a list on GitLab": async () => {
    const result = await walkPages((path) => {
      const page = Number(path.split("=").at(-1));
      const headers = { "x-next-page": page < LIMITS.pages ? `${page + 1}` : "" };
      const json = times(100, (n) => ({ id: page * 100 + n }));
      return Promise.resolve({ ok: true, value: { status: 200, json, headers } } as never);
    }, "/list");
    return result.ok && result.value.length === LIMITS.listItems;
  },
};

for (
  const [name, isReached] of Object.entries(CASES).filter(([name]) => new RegExp(process.argv[2] ?? "").test(name))
) {
  const outcome = await Promise.resolve().then(isReached).catch(String);
  console.log(`${name}: ${outcome === true ? "reached" : `NOT reached ${outcome || ""}`}`);
  if (outcome !== true) process.exitCode = 1;
}
