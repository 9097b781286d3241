import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { assert, assertEquals } from "@std/assert";
import { source, type StageOptions } from "../../support/stage.ts";
import { CART, openWithClone } from "../fix/setup.ts";

/** What the person is asked or shown, and their answer. A function acts first, as a person does in another window. */
type Turn = [asked: RegExp, answer: string | (() => Promise<string> | string)];

export const SCREEN = /^the screen$/;

export async function openForRound(t: Parameters<typeof openWithClone>[0], options: StageOptions = {}) {
  const stage = await openWithClone(t, options);
  await stage.git("config", "user.name", "pr-author");
  await stage.git("config", "user.email", "pr-author@example.com");
  return {
    ...stage,
    /** Where `round` runs. */
    folder: stage.dir,
    host: {},
    change: (lines: Record<number, string>) => writeFileSync(join(stage.dir, CART), source(100, lines)),
    fixByHand: (lines: Record<number, string>) => stage.commit("Mend the cart", { [CART]: source(100, lines) }),
    /** Runs `round`, which has to ask exactly these questions. The screen is left at once, with `q` or the key given. */
    async round(turns: Turn[], ...flags: string[]) {
      const left = [...turns];
      const faults: string[] = [];
      const answer = async (question: string) => {
        const [asked, given] = left.shift() ?? [];
        if (!asked?.test(question)) faults.push(`asked "${question}", not ${asked}`);
        return faults.length > 0 ? "" : typeof given === "string" ? given : await given!();
      };
      const openTerminal = async () => {
        const key = await answer("the screen") || "q";
        const size = () => ({ columns: 80, rows: 24 });
        return { size, nextKey: () => Promise.resolve(key), draw() {}, suspend: (run) => run(), close() {} };
      };
      const result = await stage.run(["round", ...flags], {
        cwd: this.folder,
        prompt: answer,
        openTerminal,
        ...this.host,
      });
      const said = result.stderr + result.stdout;
      assertEquals([faults, left], [[], []], `${faults.join("; ")}; not asked: ${left.map(([one]) => one)}\n${said}`);
      assert(!said.includes("fault of its own"), said);
      return { ...result, said };
    },
  };
}
