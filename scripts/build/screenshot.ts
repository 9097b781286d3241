// Draws docs/review.svg from what `review` itself puts on the screen for the demo's pull request.
// Run it with `npx tsx scripts/build/screenshot.ts`.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import stringWidth from "string-width";
import { setScene } from "../../src/cli/demo/scene.ts";
import type { Host } from "../../src/cli/host.ts";
import { runCli } from "../../src/cli/program.ts";
import type { Terminal } from "../../src/cli/tui/terminal.ts";
import { startSandbox } from "../../src/sandbox/mod.ts";

const COLUMNS = 100;
/** The list stands above one request. */
const SHOTS = [
  { rows: 13, keys: [":", "2", "enter"] },
  { rows: 22, keys: [":", "2", "enter", "enter"] },
];
const [CELL_WIDTH, CELL_HEIGHT, MARGIN] = [8.4, 19, 16];
const [BACKGROUND, FOREGROUND] = ["#16191f", "#d7dce3"];
const COLOURS: Readonly<Record<string, string>> = {
  2: "#8b94a1",
  31: "#ff8a80",
  32: "#7ee0a0",
  33: "#f0c674",
  34: "#82aaff",
  35: "#c9a0f0",
  36: "#6cc7e6",
};

async function capture(home: string): Promise<readonly string[]> {
  // A fixed time gives the same commits, and so the same picture.
  const clock = { now: (): number => Date.UTC(2026, 0, 1), sleep: (): Promise<void> => Promise.resolve() };
  const sandbox = await startSandbox({ clock });
  try {
    const { pr, author } = setScene(sandbox);
    const host: Host = {
      env: { PATH: process.env.PATH, HOME: home, GH_HOST: sandbox.host, GH_ENTERPRISE_TOKEN: sandbox.token(author) },
      cwd: home,
      clock,
      stdout: () => {},
      stderr: (text) => void process.stderr.write(text),
      readStdin: () => Promise.resolve(new Uint8Array()),
    };
    if (await runCli(["plan", pr.url], host) !== 0) throw new Error("plan failed");
    const frames: (readonly string[])[] = [];
    for (const shot of SHOTS) frames.push(await frameOf(shot, host));
    return frames.flatMap((frame, index) => index > 0 ? ["", "", ...frame] : frame);
  } finally {
    await sandbox.close();
  }
}

async function frameOf({ rows, keys }: (typeof SHOTS)[number], host: Host): Promise<readonly string[]> {
  const left = [...keys];
  let frame: readonly string[] = [];
  const terminal: Terminal = {
    size: () => ({ columns: COLUMNS, rows }),
    nextKey: () => Promise.resolve(left.shift() ?? "q"),
    draw: (lines) => void (frame = lines),
    suspend: (run) => run(),
    close: () => {},
  };
  const code = await runCli(["review", "plans/pr-123.yaml"], {
    ...host,
    openTerminal: () => Promise.resolve(terminal),
  });
  if (code !== 0) throw new Error("review failed");
  return frame;
}

/** Each word is placed on the grid, so that the columns hold in any monospace font. */
function shapesOf(line: string, row: number): string[] {
  const y = MARGIN + row * CELL_HEIGHT;
  let column = 0;
  return line.split("\x1b").flatMap((piece) => {
    const [, codes = "", text = ""] = /^(?:\[([\d;]*)m)?(.*)$/.exec(piece)!;
    const styles = codes.split(";");
    const colour = styles.map((style) => COLOURS[style]).find(Boolean) ?? FOREGROUND;
    const start = column;
    column += stringWidth(text);
    const x = (offset: number): string => (MARGIN + (start + offset) * CELL_WIDTH).toFixed(1);
    const box = (offset: number, cells: number, top: number, height: number): string =>
      `<rect x="${x(offset)}" y="${y + top}" width="${
        (cells * CELL_WIDTH).toFixed(1)
      }" height="${height}" fill="${colour}"/>`;
    const isReverse = styles.includes("7");
    const look = `fill="${isReverse ? BACKGROUND : colour}"${styles.includes("1") ? ' font-weight="bold"' : ""}`;
    const words = [...text.matchAll(/\S+/g)].map(({ 0: word, index }) => {
      const offset = stringWidth(text.slice(0, index));
      if (word.startsWith("─")) return box(offset, word.length, 9, 1);
      if (word === "│") return box(offset + 0.5, 0.12, 0, CELL_HEIGHT);
      const escaped = word.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
      return `<text x="${x(offset)}" y="${y + 14}" ${look}>${escaped}</text>`;
    });
    return [...isReverse ? [box(0, column - start, 0, CELL_HEIGHT)] : [], ...words];
  });
}

function svgOf(frame: readonly string[]): string {
  const [width, height] = [COLUMNS * CELL_WIDTH + 2 * MARGIN, frame.length * CELL_HEIGHT + 2 * MARGIN];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"`,
    ` font-family="Menlo, 'DejaVu Sans Mono', 'Liberation Mono', Consolas, monospace" font-size="14">`,
    "<title>threadplan review</title>",
    `<rect width="${width}" height="${height}" rx="8" fill="${BACKGROUND}"/>`,
    ...frame.map((line, row) => shapesOf(line, row).join("")),
    "</svg>\n",
  ].join("\n");
}

const home = await mkdtemp(join(tmpdir(), "threadplan-screenshot-"));
try {
  await writeFile(new URL("../../docs/review.svg", import.meta.url), svgOf(await capture(home)));
} finally {
  await rm(home, { recursive: true, force: true });
}
