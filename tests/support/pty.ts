// Runs a command on a real pseudo-terminal, through util-linux `script`, and reads its screen with an emulator.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import type { TestContext } from "node:test";
import xterm from "@xterm/headless";
import { start } from "./process.ts";

export const HAS_PTY = process.platform === "linux";

const PATIENCE_MS = 60_000;

interface Where {
  cwd: string;
  env: Record<string, string | undefined>;
  columns: number;
  rows: number;
}

export function onPty(t: Pick<TestContext, "after">, argv: string[], { cwd, env, columns, rows }: Where) {
  const quoted = argv.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  const line = [
    `stty cols ${columns} rows ${rows}; tty > pty.name; stty -g > pty.before`,
    `sh -c 'echo $$ > pty.pid; exec "$@"' sh ${quoted}; code=$?`,
    "stty -g > pty.after; exit $code",
  ].join("; ");
  const child = start(["script", "-qefc", line, "/dev/null"], {
    cwd,
    env: { TERM: "xterm-256color", SHELL: "/bin/sh", ...env },
  });
  t.after(() => void child.kill());
  const noted = (name: string) => readFileSync(join(cwd, `pty.${name}`), "utf8").trim();
  const emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  let output = "";
  child.stdout!.setEncoding("utf8").on("data", (text) => {
    output += text;
    emulator.write(text);
  });
  const exited = new Promise((resolve, reject) => child.on("error", reject).on("close", resolve));

  function screen() {
    const { active } = emulator.buffer;
    return Array.from(
      { length: emulator.rows },
      (_, row) => active.getLine(active.baseY + row)?.translateToString(true),
    )
      .join("\n");
  }

  return {
    output: () => output,
    type: (keys: string) => void child.stdin!.write(keys),
    signal: (name: string) => void process.kill(Number(noted("pid")), name),
    async sees(pattern: RegExp) {
      for (const deadline = Date.now() + PATIENCE_MS; !pattern.test(screen());) {
        if (Date.now() > deadline) throw new Error(`${pattern} never showed:\n${screen()}`);
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
      return screen();
    },
    resize(columns: number) {
      emulator.resize(columns, rows);
      execFileSync("stty", ["-F", noted("name"), "cols", String(columns)]);
    },
    /** `restored`: the line settings, the screen and its modes are as they were found. */
    async end() {
      const code = await exited;
      await new Promise<void>((resolve) => emulator.write("", resolve));
      const { buffer, modes } = emulator;
      const restored = noted("before") === noted("after") && buffer.active.type === "normal" &&
        modes.wraparoundMode && !modes.bracketedPasteMode;
      return { code, restored, screen: screen() };
    },
  };
}
