import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, describe, test } from "node:test";
import { assertEquals } from "@std/assert";
import { stop } from "esbuild";
import { importProblems, ORDER } from "../../scripts/check/imports.mjs";

type Tree = Record<string, string>;

async function problemsIn(tree: Tree): Promise<string[]> {
  const root = mkdtempSync(join(tmpdir(), "threadplan-imports-"));
  try {
    for (const [name, text] of Object.entries(tree)) {
      mkdirSync(dirname(join(root, "src", name)), { recursive: true });
      writeFileSync(join(root, "src", name), text);
    }
    return await importProblems(root);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

const UPWARD = "src/core/model/a.ts imports src/core/plan/b.ts, which is above it";
const impure = (what: string) => `src/core/plan/a.ts is pure, and may not ${what}`;

const REFUSED: [behaviour: string, tree: Tree, problem: string][] = [
  ["an import of a higher folder", { "core/model/a.ts": 'import { b } from "../plan/b.ts";' }, UPWARD],
  ["one of types alone", { "core/model/a.ts": 'import type {\n  B,\n} from "../plan/b.ts";' }, UPWARD],
  ["a dynamic one", { "core/model/a.ts": 'await import("../plan/b.ts");' }, UPWARD],
  ["a re-export", { "core/model/a.ts": 'export * from "../plan/b.ts";' }, UPWARD],
  [
    "a folder that has no place",
    { "utils/a.ts": "" },
    "src/utils/a.ts has no place in the order; give it one in scripts/check/imports.mjs",
  ],
  ...["node:fs", "fs", "node:child_process", "node:net", "node:process", "undici"].map((name): typeof REFUSED[0] => [
    `${name} in pure code`,
    { "core/plan/a.ts": `import io from "${name}";` },
    impure(`import ${name}`),
  ]),
  [
    "the clock port in pure code",
    { "core/plan/a.ts": 'import "../../lib/clock.ts";' },
    "src/core/plan/a.ts is pure, and may not import src/lib/clock.ts",
  ],
  ["the time in pure code", { "core/plan/a.ts": "export const now = new Date();" }, impure("use Date")],
  ["chance in pure code", { "core/plan/a.ts": "export const one = Math.random();" }, impure("use Math.random")],
  ["the environment in pure code", { "core/plan/a.ts": "export const env = process.env;" }, impure("use process.env")],
  [
    "random ids in pure code",
    { "core/plan/a.ts": 'import { createHash, randomUUID } from "node:crypto"; createHash(randomUUID());' },
    impure("use more of node:crypto than createHash"),
  ],
  [
    "a computed import in pure code",
    { "core/plan/a.ts": "export const load = (name: string) => import(name);" },
    impure("use an import that cannot be followed"),
  ],
  [
    "the product's types in the sandbox",
    { "sandbox/a.ts": 'import type { B } from "../core/model/b.ts";' },
    "src/sandbox/a.ts imports src/core/model/b.ts, but the sandbox shares nothing with the product",
  ],
  [
    "a program that is started directly",
    { "git/a.ts": 'import "node:child_process";' },
    "src/git/a.ts must start programs with src/lib/programs.ts",
  ],
  [
    "the sandbox outside the demo",
    { "forge/a.ts": 'import "../sandbox/b.ts";' },
    "src/forge/a.ts imports src/sandbox/b.ts, which only the demo may",
  ],
  [
    "one adapter in the other",
    { "forge/github/a.ts": 'import "../gitlab/b.ts";' },
    "src/forge/github/a.ts imports src/forge/gitlab/b.ts, which belongs to the gitlab adapter",
  ],
  [
    "an adapter outside forge/",
    { "app/a.ts": 'await import("../forge/github/b.ts");' },
    "src/app/a.ts imports src/forge/github/b.ts, which belongs to the github adapter",
  ],
  ...["forge", "git", "judge", "journal"].map((layer): typeof REFUSED[0] => [
    `${layer}/ in the command line`,
    { "cli/a.ts": `import { b } from "../${layer}/b.ts";` },
    `src/cli/a.ts imports src/${layer}/b.ts, and must go through app/`,
  ]),
  [
    "even the forge's types in the library",
    { "mod.ts": 'import type { B } from "./forge/b.ts";' },
    "src/mod.ts imports src/forge/b.ts, and must go through app/",
  ],
  [
    "a session in a front end",
    { "cli/a.ts": 'import { open } from "../app/session/session.ts"; open();' },
    "src/cli/a.ts calls src/app/session/session.ts, which is not a use case",
  ],
  [
    "a part of a use case in a front end",
    { "cli/a.ts": 'await import("../app/verify/watch.ts");' },
    "src/cli/a.ts calls src/app/verify/watch.ts, which is not a use case",
  ],
  ...[
    ["a command", "app/a.ts", "`run \\`threadplan apply ${file}\\``", "threadplan apply"],
    ["a flag", "core/plan/a.ts", '"give --allow-push"', "--allow-push"],
    ["a flag that opens a sentence", "forge/a.ts", '"--out names a folder"', "--out"],
    ["a flag after one of git's", "git/a.ts", '"run `git pull --rebase`, or give --no-push"', "--no-push"],
    ["a second flag beside a stored text", "core/plan/blockers.ts", '"give --no-push or --yes"', "--yes"],
  ].map(([what, file, text, name]): typeof REFUSED[0] => [
    `${what} below the front ends`,
    { [file]: `export const next = (file) => ${text};` },
    `src/${file} names ${name}; refer to it with src/lib/phrase.ts`,
  ]),
  [
    "a test's helper",
    { "cli/a.ts": 'import "../../tests/b.ts";' },
    "src/cli/a.ts imports tests/b.ts, which is not part of the product",
  ],
  [
    "a cycle, even through a type",
    { "core/plan/a.ts": 'import "./b.ts";', "core/plan/b.ts": 'import type { A } from "./a.ts";' },
    "These import each other: src/core/plan/a.ts -> src/core/plan/b.ts -> src/core/plan/a.ts",
  ],
];

describe("the import check", () => {
  after(() => stop());

  for (const [behaviour, tree, problem] of REFUSED) {
    test(`refuses ${behaviour}`, async () => assertEquals(await problemsIn(tree), [problem]));
  }

  test("accepts imports that point down, and names that only look impure", async () => {
    const tree = {
      "cli/demo.ts": 'import "node:fs"; import "../sandbox/a.ts"; import "../app/a.ts"; Date.now();',
      "app/a.ts": 'import "../forge/a.ts";',
      "forge/a.ts": 'import "./github/a.ts"; import "./gitlab/a.ts";',
      "forge/github/a.ts": 'import "./b.ts"; import "../ports.ts"; import "../../core/plan/a.ts";',
      "core/plan/a.ts":
        'import { createHash } from "node:crypto"; // Date.now()\nexport const f = (process) => process.a;',
      "sandbox/a.ts": 'import "./b.ts";',
      "sandbox/b.ts": 'import type { A } from "./a.ts";',
    };
    assertEquals(await problemsIn(tree), []);
  });

  test("accepts use cases, their types, git's flags, comments and stored texts", async () => {
    const tree = {
      "cli/a.ts": `import { a } from "../app/init.ts"; import { b } from "../app/verify/verify.ts";
        import type { C } from "../app/verify/schema.ts"; a(b, "run threadplan apply --yes");`,
      "git/a.ts": '// As for --yes.\nexport const a = [["push", "--dry-run"], "run `git fetch --unshallow`"];',
      "app/learn.ts": 'export const header = "Proposed by `threadplan learn`";',
    };
    assertEquals(await problemsIn(tree), []);
  });

  test("holds the folders to the order that the docs give", () => {
    const docs = readFileSync(new URL("../../docs/architecture.md", import.meta.url), "utf8");
    const listed = [...docs.matchAll(/^\| `([\w/]+)\/`/gm)].map(([, folder]) => folder);
    assertEquals(listed, [...ORDER.filter((name: string) => listed.includes(name)), "sandbox"]);
  });
});
