// Follows docs/tutorial.md as a reader does. The commands, the edits, the verdicts and the output come from the page.
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { test, type TestContext } from "node:test";
import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { exec, ROOT, start, THIS_RUNTIME } from "../support/process.ts";
import { HAS_PTY, onPty } from "../support/pty.ts";

const PAGE = readFileSync(join(ROOT, "docs", "tutorial.md"), "utf8");

const blocksOf = (language: string) =>
  [...PAGE.matchAll(new RegExp(`\`\`\`${language}\\n([^]*?)\\n\`\`\``, "g"))].map(([, block]) => block);
const asks = (question: string) => new RegExp(`${question}[^\\n]*(\\n[^\\n]*)?\\] *\\s*$`);

/** Lines may be wrapped anywhere, and `...` stands for words that differ between runs or forges. */
function quoted(text: string): RegExp {
  const parts = text.split("...").map((part) =>
    [...part.replace(/\s/g, "")].map((letter) => letter.replace(/\W/, "\\$&")).join("\\s*")
  );
  return new RegExp(parts.join("[^]*?"));
}

function patch(path: string, diff: string): void {
  const without = (sign: string) =>
    diff.split("\n").filter((line) => line[0] !== sign).map((line) => line.slice(1)).join("\n");
  const text = readFileSync(path, "utf8");
  assertStringIncludes(text, without("+"));
  writeFileSync(path, text.replace(without("+"), () => without("-")));
}

async function follow(t: TestContext, flags: string[], planFile: string): Promise<void> {
  const [commands, edits, outputs] = ["sh", "diff", "text"].map(blocksOf);
  const rows = [...PAGE.matchAll(/^\| (.+?) +\| (`.+?) +\|/gm)];
  const command = () => [...THIS_RUNTIME, ...commands.shift()!.split(" ").slice(1)];

  const home = realpathSync(mkdtempSync(join(tmpdir(), "threadplan-tutorial-")));
  const bare = { PATH: process.env.PATH, HOME: home };
  const server = start([...command(), ...flags], { cwd: home, env: bare });
  const stopped = new Promise((resolve) => server.on("close", resolve));
  t.after(async () => {
    server.kill();
    await stopped;
    rmSync(home, { recursive: true, force: true });
  });
  const banner = await new Promise<string>((resolve, reject) => {
    let text = "";
    for (const stream of [server.stdout!, server.stderr!]) {
      stream.setEncoding("utf8").on("data", (more) => (text += more).includes("Ctrl-C") && resolve(text));
    }
    stopped.then(() => reject(new Error(text)));
  });
  assertStringIncludes(banner, commands[0]);
  const cwd = /cd '(.+)'/.exec(banner)![1];
  const env = {
    ...bare,
    ...Object.fromEntries(/export (.+)/.exec(banner)![1].split(" ").map((one) => one.split("="))),
  };

  const pty = onPty(t, command(), { cwd, env, columns: 80, rows: 24 });
  const on = (pattern: RegExp, keys: string) => pty.sees(pattern).then(() => pty.type(keys));
  const seesOutput = () => pty.sees(quoted(outputs.shift()!));
  const decide = async (count: number) => {
    await on(/Enter open/, "\r");
    for (const [, remark, keys] of rows.splice(0, count)) {
      await pty.sees(new RegExp(`row \\d of[^]*${quoted(remark).source}`));
      for (const [, key] of keys.matchAll(/`(.+?)`/g)) {
        pty.type(key === "Enter" ? "\r" : key);
        if (key === "i") await pty.sees(/Enter cite/);
      }
    }
    await on(/Nothing is left to decide/, "q");
    await pty.sees(asks("What now"));
  };
  const fix = async (remarks: number) => {
    patch(join(cwd, "src", "coupons.ts"), edits.shift()!);
    pty.type("c");
    await on(asks("Commit them as"), "y");
    for (let number = 1; number <= remarks; number++) await on(asks(`Fixed \\(${number} of ${remarks}\\)`), "y");
  };
  const approve = async () => {
    const screen = await pty.sees(asks("(The preview has|Push these commits)"));
    if (asks("The preview has").test(screen)) pty.type("a");
    await on(asks("Push these commits"), "y\r");
    await on(asks("Publish this"), "y\r");
  };

  await seesOutput();
  await decide(5);
  await seesOutput();
  await fix(1);
  await seesOutput();
  await approve();

  await seesOutput();
  await on(asks("Read what changed"), "y");
  await pty.sees(/2 left[^]*stale/);
  await decide(2);
  await fix(2);

  await seesOutput();
  await pty.sees(asks("What now"));
  patch(join(cwd, planFile), edits.shift()!);
  pty.type("c");
  await approve();
  await on(asks("Wait for the bots"), "y");
  await seesOutput();
  assertEquals((await pty.end()).code, 0);

  assertMatch((await exec(command(), { cwd, env })).stdout, quoted(outputs.shift()!));
  assertEquals([...commands, ...edits, ...outputs, ...rows], [], "the page has steps that were not followed");

  const inClone = async (...argv: string[]) => {
    const { code, stdout, stderr } = await exec(argv, { cwd, env });
    assertEquals(code, 0, stderr);
    return stdout;
  };
  // The second fix is announced too, so the objection has its answer.
  const secondFix = (await inClone("git", "log", "-1", "--format=%H", "--", "src")).slice(0, 7);
  assertEquals(
    readFileSync(join(cwd, planFile), "utf8").match(new RegExp(`reply:[^]{0,60}${secondFix}`, "g"))?.length,
    2,
  );

  // A plain push signs in with the banner's variables, and a reader's own credential helper gets nothing to store.
  await inClone("git", "config", "--global", "credential.helper", "store");
  await inClone("git", "commit", "--allow-empty", "-m", "Push by hand");
  await inClone("git", "push");
  const token = /TOKEN=(\S+)/.exec(banner)![1];
  assertEquals((await exec(["grep", "-rlF", token, home], { cwd, env })).stdout, "");
  // After `server.kill()`, Deno would report the signal in place of the exit code.
  process.kill(server.pid!, "SIGINT");
  assertEquals(await stopped, 0);
}

if (HAS_PTY) {
  // Most of the time goes into the pauses between writes, so the two run side by side.
  test("the tutorial leads through a held step and a blocked plan to a merge, on both forges", async (t) => {
    await Promise.all([follow(t, [], "plans/pr-123.yaml"), follow(t, ["--forge", "gitlab"], "plans/mr-123.yaml")]);
  });
}
