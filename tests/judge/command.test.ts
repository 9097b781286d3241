import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { runProgram } from "../../src/git/program.ts";
import { readReply, roleOf } from "../../src/judge/protocol.ts";
import { DENO_DIR, RUN_SCRIPT } from "../support/process.ts";
import { openSandbox } from "../support/stage.ts";
import { planWith, script } from "./support.ts";

test("a command that hangs, crashes, floods or prints rubbish spoils only its own action", async (t) => {
  const stage = await openSandbox(t);
  for (const line of [10, 20, 30, 40, 50, 60]) stage.thread(line);
  const command = script(
    stage.dir,
    `echo >> calls
case "$q" in
  *"Line 10 "*) sleep 600 & echo $! > child; wait;;
  *"Line 20 "*) echo "broken: $OPENAI_API_KEY" >&2; exit 3;;
  *"Line 30 "*) yes;;
  *"Line 40 "*) echo "I think it is fine.";;
  *"Line 50 "*) env > seen; sleep 600 & answer 50;;
  *) [ -e crashed ] && answer 60 || { touch crashed; exit 1; };;
esac`,
  );
  stage.env.OPENAI_API_KEY = "key-for-the-agent";
  const output = await planWith(stage, command, "--judge-timeout", "3");
  assertEquals(
    stage.read().ledger.map(({ actions: [action] }) =>
      action!.verdict === "undecided" ? action!.note ?? "undecided" : action!.verdict
    ),
    [
      "The judge did not answer within 3 s.",
      "The judge exited with code 3.",
      "The judge printed more than 1 MiB.",
      "The judge's answer was set aside: it is not one JSON object.",
      "incorrect",
      "incorrect",
    ],
  );
  assertStringIncludes(output, "broken: [redacted]");

  const read = (name: string) => readFileSync(join(stage.dir, name), "utf8");
  assertStringIncludes(read("seen"), "key-for-the-agent");
  assert(!read("seen").includes(stage.env.GH_ENTERPRISE_TOKEN!));
  const state = `/proc/${read("child").trim()}/stat`;
  const { stdout } = await runProgram("cat", [state], { cwd: stage.dir, env: stage.env });
  assertMatch(String(stdout), /^$|\) Z /, "the command's child outlived the timeout");

  script(stage.dir, "echo >> again; answer 15");
  await planWith(stage, command);
  assertEquals(read("again"), "\n\n", "only the timeout and the crash are asked again");
});

test("a command that does not exist stops the asking with one warning", async (t) => {
  const stage = await openSandbox(t);
  for (const line of [10, 20, 30, 40, 50, 60]) stage.thread(line);
  const output = await planWith(stage, "command:./no-such-judge");
  assertEquals(output.match(/could not be started.*no-such-judge.*6 questions left/g)?.length, 1);
});

test("a judge with no name is a usage error, and no plan is written", async (t) => {
  const stage = await openSandbox(t);
  for (const spec of ["", "command:", "anthropic:", "openai"]) {
    const { code, stderr } = await stage.run(["plan", stage.pr.url, "--judge", spec]);
    assertEquals([code, existsSync(join(stage.dir, "plans"))], [1, false]);
    assertStringIncludes(stderr, "--judge names no");
  }
});

test("an answer may come in a code fence or an agent's wrapper, but not twice", () => {
  const answer = { id: "q-1", verdict: "uncertain", reason: "Check the caller.", citations: [] };
  const json = JSON.stringify(answer);
  const read = (text: string, id = "q-1") => readReply(text, { id, remarks: [{}] }, roleOf("judge", false, {}), false);
  const { id: _, ...value } = answer;
  assertEquals(read(json, "q-2"), { holds: false, problem: "it answers another question" });
  const fenced = `Here it is:\n\`\`\`json\n${json}\n\`\`\`\n`;
  const wrapped = [{ result: fenced }, { result: answer }, { result: "", structured_output: answer }];
  for (const text of [json, fenced, ...wrapped.map((one) => JSON.stringify(one))]) {
    assertEquals<unknown>(read(text), { holds: true, value: { answers: [{ holds: true, value }] } });
  }
  for (const text of ["", "null", `[${json}]`, json + json, fenced + fenced, '{"result":1}']) {
    assertEquals(read(text).holds, false, text);
  }
});

test("score-judge reports the precision of settling verdicts first", async (t) => {
  const dir = mkdtempSync(join(tmpdir(), "threadplan-test-"));
  t.after(() => rmSync(dir, { recursive: true }));
  const citations = [{ path: "src/cart.js", line: 2, quote: "return subtotal;" }];
  script(dir, `echo '${JSON.stringify({ id: "'$id'", verdict: "incorrect", reason: "It returns.", citations })}'`);
  const [program, ...runtime] = RUN_SCRIPT;
  const { stdout, stderr } = await runProgram(
    program,
    [...runtime, "scripts/measure/score-judge.ts", `sh '${dir}/judge.sh'`, "tests/judge/model-labelled.jsonl"],
    { cwd: join(import.meta.dirname!, "../.."), env: { ...process.env, DENO_DIR, XDG_CACHE_HOME: dir } },
  );
  assertEquals(String(stdout).trim().split("\n"), [
    "Precision of settling verdicts: 1 of 2 (50%)",
    "Settled, but labelled as open: 1 of 2 (50%)",
    "Recall of settling verdicts: 1 of 3 (33%)",
    "Precision of all verdicts: 1 of 2 (50%)",
    "Left to a person: 2 of 4 (50%)",
  ], stderr);
});

test("a by-file command is asked once about a file's remarks, and gives an answer for each", async (t) => {
  const stage = await openSandbox(t);
  for (const line of [10, 20]) stage.thread(line);
  const command = script(
    stage.dir,
    `echo >> calls
one() { answer $2 | sed "s/\\"id\\":\\"$id\\"/\\"remark\\":\\"$1\\"/"; }
printf '{"id":"%s","answers":[%s,%s]}' "$id" "$(one r1 10)" "$(one r2 20)"`,
  );
  await planWith(stage, `by-file:${command}`);
  assertEquals(readFileSync(join(stage.dir, "calls"), "utf8"), "\n");
  assertEquals(stage.read().ledger.map(({ actions: [action] }) => [action.verdict, action.evidence?.[0].at]), [
    ["incorrect", "src/cart.ts:10"],
    ["incorrect", "src/cart.ts:20"],
  ]);
});
