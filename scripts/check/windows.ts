// The half of windows.sh that runs on Windows. Its argument is the built command line, and GH_HOST is a served demo.
import assert from "node:assert/strict";
import { once } from "node:events";
import * as fs from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { setTimeout } from "node:timers/promises";
import { linkPackages } from "../../src/app/fix/checks.ts";
import { editText } from "../../src/cli/tui/programs.ts";
import { runCommand } from "../../src/git/commands.ts";
import { openIsolation } from "../../src/git/isolation.ts";
import { runProgram } from "../../src/git/program.ts";
import { commandJudge } from "../../src/judge/command.ts";
import type { Judge, JudgeOutcome } from "../../src/judge/port.ts";
import { systemClock } from "../../src/lib/clock.ts";
import { replaceFile } from "../../src/lib/files.ts";
import { inShell, startProgram } from "../../src/lib/programs.ts";
import type { Runtime } from "../../src/lib/runtime.ts";

const CLI = process.argv[2]!;
const NODE = `"${process.execPath}"`;
const LIMITS = { timeoutMs: 60_000 };
/** libuv's flag for opening a file that nobody else may open. */
const EXCLUSIVE = 0x10000000;

const cwd = resolve("a checkout");
const tools = resolve("tools");
for (const folder of [cwd, tools]) fs.mkdirSync(folder);
// Copies of Node stand in for git, and say which of them ran.
for (const folder of [cwd, tools]) fs.linkSync(process.execPath, join(folder, "git.exe"));
process.chdir(cwd);
const { Path: _, PATH: __, ...others } = process.env;
const place = { cwd, env: { ...others, Path: `.;;${tools}` } };
const runtime: Runtime = { ...place, clock: systemClock, progress: (): void => {} };

/** `lack` says what this wine is missing for the attempt, which then is not made. */
async function attempt(name: string, run: () => Promise<void>, lack?: string | false): Promise<void> {
  if (lack) return console.log(`untried  ${name}: ${lack}`);
  try {
    await run();
    console.log(`ok       ${name}`);
  } catch (error) {
    console.log(`FAILED   ${name}\n${String(error).slice(0, 2000)}`);
    process.exitCode = 1;
  }
}

/** Wine's own programs show what they support by the functions that they import, and by their messages. */
function systemProgramHas(name: string, text: string): boolean {
  return fs.readFileSync(join(process.env.SystemRoot!, "System32", name)).includes(text);
}

function ask(command: string, timeoutMs: number): Promise<JudgeOutcome> {
  const question = [{}, { instructions: "", schema: {} }] as unknown as Parameters<Judge["ask"]>;
  return commandJudge(command, false, timeoutMs, runtime).ask(...question);
}

async function threadplan(...args: string[]): Promise<string> {
  // Wine cannot set a socket's keep-alive times.
  fs.writeFileSync("no-keep-alive.cjs", 'process.binding("tcp_wrap").TCP.prototype.setKeepAlive = () => 0;');
  const env = { ...others, Path: ".", XDG_STATE_HOME: resolve("state"), XDG_CONFIG_HOME: resolve("config") };
  const argv = ["--no-deprecation", "--require", "./no-keep-alive.cjs", CLI, ...args];
  const { code, stdout, stderr } = await runProgram(process.execPath, argv, { cwd, env });
  assert.equal(code, 0, `${stdout}${stderr}`);
  return stdout.toString();
}

await attempt("git comes from Path, and not from the current folder", async () => {
  const { stdout } = await runProgram("git", ["-p", "process.execPath"], place);
  assert.equal(stdout.toString().trim(), join(tools, "git.exe"));
  assert.equal((await runProgram("git", ["-v"], { cwd, env: { Path: "." } })).code, 127);
});

await attempt("cmd.exe does not take git from the current folder", async () => {
  const { stdout } = await runCommand(inShell("git -p process.execPath", place), LIMITS);
  assert.equal(stdout.trim().toLowerCase(), join(tools, "git.exe").toLowerCase());
}, !systemProgramHas("cmd.exe", "NeedCurrentDirectoryForExePath") && "this cmd.exe ignores the variable that says so");

await attempt("cmd.exe is told to skip the current folder", async () => {
  const { stdout } = await runCommand(inShell("echo %NoDefaultCurrentDirectoryInExePath% %Path%", place), LIMITS);
  assert.equal(stdout.trim(), `1 ${tools}`);
});

await attempt("a check or a fixer runs in cmd.exe, with its quotes, input and exit code", async () => {
  const command = inShell(`${NODE} -e "console.log(fs.readFileSync(0, 'utf8')); process.exitCode = 3"`, place);
  const { failure, stdout } = await runCommand({ ...command, input: "asked" }, LIMITS);
  assert.deepEqual([failure, stdout.trim()], ["exited with code 3", "asked"]);
});

await attempt("a judge that is given by its path answers", async () => {
  fs.writeFileSync("judge.cmd", "@echo answer\r\n");
  assert.deepEqual(await ask(".\\judge.cmd", LIMITS.timeoutMs), { kind: "answer", text: "answer\r\n" });
});

await attempt("a missing judge is a mistake in the configuration", async () => {
  assert.equal((await ask("no-such-judge", LIMITS.timeoutMs)).kind, "misconfigured");
});

await attempt("a judge and its child end at the timeout", async () => {
  fs.writeFileSync(
    "hang.cjs",
    `require("fs").appendFileSync("pids", process.pid + " ");
     if (!process.argv[2]) require("child_process").spawn(process.execPath, [__filename, "child"], { detached: true });
     setTimeout(() => {}, 60000);`,
  );
  assert.notEqual((await ask(`${NODE} hang.cjs`, 8000)).kind, "answer");
  await setTimeout(1000);
  const pids = fs.readFileSync("pids", "utf8").trim().split(" ").map(Number);
  assert.equal(pids.length, 2);
  for (const pid of pids) assert.throws(() => process.kill(pid, 0), `${pid} lives on`);
}, systemProgramHas("taskkill.exe", "argument T not supported") && "this taskkill.exe cannot end a program's children");

await attempt("a check's shell ends at the timeout", async () => {
  const { failure } = await runCommand(inShell("for /l %i in (1,0,2) do @rem", place), { timeoutMs: 1000 });
  assert.equal(failure, "did not end within 1 s");
});

await attempt("the editor gets its file", async () => {
  fs.writeFileSync("editor.cjs", 'require("fs").appendFileSync(process.argv[2], "edited");');
  const env = { ...place.env, EDITOR: `${NODE} editor.cjs` };
  assert.deepEqual(await editText("", { ...runtime, env }), { text: "edited", failure: undefined });
});

fs.mkdirSync("node_modules/one", { recursive: true });
const hasJunctions = await fs.promises.symlink(tools, "probe", "junction").then(() => true, () => false);

await attempt("the clone's packages are linked with a junction", async () => {
  await linkPackages(place, { folder: tools }, runtime.progress);
  assert.deepEqual(fs.readdirSync(join(tools, "node_modules")), ["one"]);
}, !hasJunctions && "this wine has no junctions");

await attempt("where no link can be made, the person is told and the work goes on", async () => {
  const said: unknown[] = [];
  await linkPackages(place, { folder: tools }, (line) => said.push(line));
  assert.match(String(said), /Cannot link/);
}, hasJunctions && "this wine has junctions");

await attempt("untrusted checks get no isolation, and the remedy is WSL", async () => {
  const isolation = await openIsolation(place);
  assert.match("remedy" in isolation ? isolation.remedy : "", /WSL 2/);
});

for (const [how, flags] of [["open", 0], ["locked", EXCLUSIVE]] as const) {
  await attempt(`a plan that another program has ${how} is kept, and is replaced once it is closed`, async () => {
    fs.writeFileSync("held.yaml", "old");
    const script = `fs.openSync("held.yaml", ${flags}); console.log("open"); process.stdin.resume();`;
    const holder = startProgram({ ...place, argv: [process.execPath, "-e", script] });
    try {
      await once(holder.stdout!, "data");
      await assert.rejects(replaceFile("held.yaml", "new", "old"), /another program/);
      // This succeeds only if "old" is still there.
      await Promise.all([replaceFile("held.yaml", "new", "old"), setTimeout(300).then(() => holder.kill())]);
    } finally {
      holder.kill();
    }
    assert.equal(fs.readFileSync("held.yaml", "utf8"), "new");
    assert.deepEqual(fs.readdirSync(".").filter((name) => name.endsWith(".tmp")), []);
  });
}

await attempt("plan, remarks and decide take paths with backslashes", async () => {
  const plan = "plans\\pr-123.yaml";
  await threadplan("plan", "acme/shop#123", "--out", plan);
  assert.match(await threadplan("remarks", plan, "--read", "src\\cart.ts:11"), /subtotal - discount/);
  await threadplan(
    "decide",
    plan,
    "incorrect",
    "--path",
    "src\\cart.ts",
    "--match",
    "TypeError",
    "--cite",
    ".\\src\\cart.ts:9",
  );
  assert.match(fs.readFileSync(plan, "utf8"), /verdict: incorrect[^]*at: "src\/cart\.ts:9/);
});
