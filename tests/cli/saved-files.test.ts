// Files as editors, Windows and formatters leave them, through the command line.
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals, assertMatch } from "@std/assert";
import { parse, stringify } from "yaml";
import { formatPlan } from "../../src/core/plan/yaml/codec.ts";
import { DENO_PROGRAM, exec, THIS_RUNTIME } from "../support/process.ts";
import { openSandbox, ourReplies } from "../support/stage.ts";

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");
const ENCODINGS = {
  "a BOM and CRLF": (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  "UTF-16": (text) => utf16(text.replaceAll("\n", "\r\n")),
  "UTF-16, big-endian and unmarked": (text) => utf16(text).swap16().subarray(2),
};
const REPLIES = ["no", "1.10", "A hard  \nbreak, café.", "\tcode\nfirst", "\u3000Wide", "0123456"];
const CONFIG = "resolve: never\ntemplates:\n  confirmed: Sí.\n";

function save(stage, name, content) {
  mkdirSync(dirname(join(stage.dir, name)), { recursive: true });
  writeFileSync(join(stage.dir, name), content);
}

test("a plan publishes the same bytes however it was saved or formatted", async (t) => {
  const stage = await openSandbox(t);
  const threads = REPLIES.map((_, at) => stage.thread(at * 10 + 1, stage.reviewer, `Question ${at}?`));
  await stage.plan();
  const decisions = threads.map(({ id }, at) => ({ id, verdict: "declined", reply: REPLIES[at], only: true }));
  await stage.run(["decide", stage.planPath, "--from", "-"], { stdin: JSON.stringify(decisions) });
  const [clean, plan] = [stage.text(), stage.read()];
  // yq cannot read a block that opens with a tab.
  const tabbed = formatPlan({ ...plan, ledger: [{ ...plan.ledger[0], reply: "\tcode\nfirst" }] });
  assert(tabbed.includes(String.raw`reply: "\tcode\nfirst"`));
  const forms = {
    ...ENCODINGS,
    "capitals": (text) => text.replaceAll("verdict: declined", "verdict: DECLINED"),
    "blank lines": (text) => text.replace(/^(?=\w| {2}- key)/gm, "\n\n"),
    "sorted keys, folded": (text) => stringify(parse(text), { sortMapEntries: true, lineWidth: 30, indent: 4 }),
    "deno fmt": (input) => execFileSync(DENO_PROGRAM, ["fmt", "--ext=yaml", "-"], { input }),
  };
  for (const [form, change] of Object.entries(forms)) {
    save(stage, stage.planPath, change(clean));
    assertEquals(JSON.parse((await stage.ok("show", stage.planPath, "--format", "json")).stdout), plan, form);
  }
  save(stage, stage.planPath, utf16(stage.text()));
  assertEquals((await stage.apply()).code, 0);
  const published = threads.map((thread) => ourReplies(thread)[0].body.split("\n\n<!--")[0]);
  assertEquals(published, ["no", "1.10", "A hard  \nbreak, café.", "\tcode\nfirst", "Wide", "0123456"]);
});

test("every other file gives the same plan however it was saved", async (t) => {
  const stage = await openSandbox(t);
  const { id } = stage.thread(5);
  const place = { path: "src/cart.ts", line: 5 };
  const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
  const planning = ["plan", stage.pr.url];
  const message = { text: "Naïve." };
  const files = [
    [".config/threadplan/config.yaml", CONFIG, planning],
    ["decisions", json([{ id, verdict: "Declined", reply: "Sí" }]), ["decide", stage.planPath, "--from", "decisions"]],
    ["reply", "Sí,\nno.\n", ["decide", stage.planPath, id, "declined", "--reply-file", "reply"]],
    ["verdicts", json([{ ...place, claim: "Line 5 looks wrong." }]), [...planning, "--verdicts", "verdicts"]],
    ...[
      json({ inline_comments: [{ ...place, line: "30", side: "right", body: "Naïve." }] }),
      json({ version: "2.1.0", runs: [{ tool: { driver: { name: "lint" } }, results: [{ message }] }] }),
      `${JSON.stringify({ message: "Naïve.", location: { path: place.path } })}\n\n`.repeat(2),
    ].map((text) => ["report", text, [...planning, "--findings", "report"]]),
  ];
  await stage.plan();
  const fresh = stage.text();
  for (const [name, text, argv] of files) {
    const results = new Set();
    for (const change of [String, ...Object.values(ENCODINGS)]) {
      save(stage, stage.planPath, fresh);
      save(stage, name, change(text));
      assertEquals((await stage.ok(...argv)).stderr.includes("left out"), false);
      results.add(stage.text());
    }
    assert(results.size === 1 && !results.has(fresh), name);
  }
});

for (const forge of ["github", "gitlab"]) {
  test(`a UTF-16 configuration on the base branch is read from ${forge}`, async (t) => {
    const stage = await openSandbox(t, { forge, base: { ".threadplan.yaml": utf16(CONFIG) } });
    const { policy } = await stage.plan();
    assertEquals([policy.resolve, policy.templates], ["never", { confirmed: "Sí." }]);
  });
}

test("a fault is named with its line, and the plan is left as it was", async (t) => {
  const stage = await openSandbox(t);
  stage.thread(5);
  await stage.plan();
  const clean = stage.text();
  const commands = {
    plan: ["plan", stage.pr.url],
    config: ["plan", stage.pr.url, "--config", "file"],
    decisions: ["decide", stage.planPath, "--from", "file"],
    findings: ["plan", stage.pr.url, "--findings", "file"],
  };
  for (
    const [kind, content, says] of [
      ["plan", clean.replace("policy:", "<<<<<<< HEAD\npolicy:"), /yaml:\d+: has a git conflict marker/],
      ["plan", clean.replace("    kind:", "\tkind:"), /yaml:\d+: is indented with a tab/],
      ["plan", `${clean}version: 1\n`, /yaml:\d+: version: duplicate key, first given on line 4/],
      ["plan", clean.replace("version: 1", "version: 2"), /yaml:4: version: 2 is newer/],
      ["plan", clean.replace("verdict:", "verdcit:"), /yaml:\d+: .*did you mean verdict/],
      ["plan", Buffer.from(`${clean}# café\n`, "latin1"), /yaml:\d+: has bytes that are not valid UTF-8/],
      ["config", "scope: all\nreslove: never", /file:2: reslove: .*did you mean resolve/],
      ["config", "\nversion: 2", /file:2: version: 2 is newer/],
      ["decisions", '[{"id": "a",\n"verdict": "fixd"}]', /file:2: .*did you mean fixed/],
      ["decisions", '// mine\n[{"id": "a"}]', /file:1: is a comment in JavaScript's style/],
      ["findings", '{"diagnostics": [{}],\n"diagnostics": []}', /file:2: has a duplicate key/],
      ["findings", '{\n=======\n"diagnostics": []}', /file:2: has a git conflict marker/],
      ["findings", '```json\n{"diagnostics": []}\n```', /file:1: is a Markdown code fence/],
      ["findings", '{"inline_coments": []}', /did you mean inline_comments/],
      ["findings", '{"inline_comments": [], "verdict": "aprove"}', /did you mean APPROVE/],
    ]
  ) {
    save(stage, stage.planPath, clean);
    save(stage, kind === "plan" ? stage.planPath : "file", content);
    const before = readFileSync(join(stage.dir, stage.planPath));
    const { code, stderr } = await stage.run(commands[kind]);
    assertMatch(stderr, says);
    assertEquals([code, readFileSync(join(stage.dir, stage.planPath))], [1, before]);
  }

  save(stage, "file", '{"inline_comments": [{"path": "src/cart.ts", "lien": 5, "body": "Wrong."}]}');
  assertMatch((await stage.ok(...commands.findings)).stderr, /did you mean line\?; this finding is left out/);
});

test("a result that meets a full disk is no success, and neither apply nor round says that nothing was published", {
  skip: !existsSync("/dev/full"),
}, async (t) => {
  const stage = await openSandbox(t);
  const exitCodeOf = async (...argv) => {
    const redirected = ["sh", "-c", '"$@" >/dev/full', "sh", ...THIS_RUNTIME, ...argv];
    const { code, stderr } = await exec(redirected, { cwd: stage.dir, env: stage.env });
    assertMatch(stderr, /Cannot write the result to standard output/);
    return code;
  };
  assertEquals(await exitCodeOf("--help"), 1);
  for (const [command, line] of [["apply", 5], ["round", 9]]) {
    const thread = stage.thread(line);
    await stage.plan();
    await stage.decide(thread, "answered", "--reply", "Yes.");
    const code = await exitCodeOf(command, stage.planPath, "--yes", "--pace", "0");
    assertEquals([command, code, ourReplies(thread).length], [command, 5, 1]);
  }
});
