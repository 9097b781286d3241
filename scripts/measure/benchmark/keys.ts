// Types into the review screen on a pseudo-terminal, and times each key until its answer is on the screen.
import { execFile, spawn } from "node:child_process";
import process from "node:process";
import { setTimeout as pause } from "node:timers/promises";
import { promisify, stripVTControlCharacters } from "node:util";
import { withScene } from "./scene.ts";

export const REMARKS = 150;
const PLAN = "plans/pr-1.yaml";
/** Longer than a save takes, so that each sample starts with none under way. */
const SAVE_MS = 700;
const SAMPLES = 40;
const PATIENCE_MS = 60_000;

/** The milliseconds that each key took. */
export interface KeyTimes {
  moving: number[];
  /** Until the picker offers a line. */
  picking: number[];
  /** Until the next request is shown. */
  deciding: number[];
  /** Moving, straight after a decision. */
  "moving during a save": number[];
  /** Until the decision is on disk. The screen goes on meanwhile, but the next save waits for it. */
  saving: number[];
}

export function measureKeys(cli: string): Promise<KeyTimes> {
  return withScene(REMARKS, async ({ pull, cwd, env }) => {
    await promisify(execFile)(process.execPath, [cli, "plan", pull.url], { cwd, env });
    const line = `stty cols 80 rows 24; exec "$NODE" "$CLI" review ${PLAN}`;
    const child = spawn("script", ["-qefc", line, "/dev/null"], {
      cwd,
      env: { ...env, SHELL: "/bin/sh", TERM: "xterm-256color", NODE: process.execPath, CLI: cli },
    });
    let [output, start, onOutput] = ["", 0, (): void => {}];
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      output += text;
      onOutput();
    });
    const shown = (pattern: RegExp): Promise<number> =>
      new Promise((resolve, reject) => {
        const timer = setTimeout(() => reject(new Error(`The screen never showed ${pattern}`)), PATIENCE_MS);
        onOutput = (): void => {
          if (!pattern.test(stripVTControlCharacters(output))) return;
          clearTimeout(timer);
          resolve(performance.now() - start);
        };
        onOutput();
      });
    const press = (key: string, answer: RegExp): Promise<number> => {
      [output, start] = ["", performance.now()];
      child.stdin.write(key);
      return shown(answer);
    };

    const times: KeyTimes = { moving: [], picking: [], deciding: [], "moving during a save": [], saving: [] };
    try {
      await shown(/will fix/);
      for (let count = 0; count < SAMPLES; count++) {
        times.moving.push(await press(count === SAMPLES / 2 ? "\r" : "n", /will fix[^]*\? keys/));
      }
      for (let count = 0; count < SAMPLES; count++) {
        const isFix = count % 2 === 0;
        if (isFix) times.picking.push(await press("f", /Enter cite[^]*Esc back/));
        times.deciding.push(await press(isFix ? "\r" : "c", /Sav(?:ing|ed)[^]*\? keys/));
        if (count % 4 >= 2) {
          times.saving.push(await shown(/Saved[^]*will fix[^]*\? keys/));
          continue;
        }
        const [, row, member] = [...stripVTControlCharacters(output).matchAll(/row (\d+) of \d+(?: \((\d+))?/g)].at(
          -1,
        )!;
        const here = member ? `${row} of \\d+ \\(${member} ` : `${row} of`;
        times["moving during a save"].push(await press("n", new RegExp(`row (?!${here})\\d+ of[^]*\\? keys`)));
        await pause(SAVE_MS);
      }
      return times;
    } finally {
      child.kill();
    }
  });
}

export function percentile(times: readonly number[], share: number): number {
  return times.toSorted((a, b) => a - b)[Math.ceil(share * times.length) - 1]!;
}
