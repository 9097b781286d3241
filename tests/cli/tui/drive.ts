import { assert, assertEquals, assertMatch } from "@std/assert";
import stringWidth from "string-width";
import { decodeKeys, type Key } from "../../../src/cli/tui/keys.ts";
import type { Terminal } from "../../../src/cli/tui/terminal.ts";
import { PLAN, type Stage } from "../../support/stage.ts";

/** Keys to type, what the screen must show by then, or something to do meanwhile, which may return more moves. */
export type Move = string | RegExp | ((screen: string) => unknown);

/** `isHasty` presses all keys of a move at once. Otherwise each is pressed when the frame before it has been drawn. */
export async function review(
  stage: Stage,
  moves: Move[],
  { columns = 100, rows = 40, flags = [] as string[], env = {}, isHasty = false, frames = [] as string[] } = {},
) {
  const [script, keys] = [[...moves, "\x03"], [] as Key[]];
  let screen = "";
  // Measuring is slow, and most lines are drawn again and again.
  const measured = new Set<string>();
  const terminal: Terminal = {
    size: () => ({ columns, rows }),
    draw(lines) {
      const fresh = lines.filter((line) => !measured.has(line) && measured.add(line));
      assertEquals([lines.length, fresh.filter((line) => stringWidth(line) > columns)], [rows, []]);
      screen = lines.join("\n");
      frames.push(screen);
    },
    async nextKey() {
      while (keys.length === 0) {
        const move = script.shift()!;
        if (typeof move === "string") keys.push(...decodeKeys(move).keys);
        else if (move instanceof RegExp) assertMatch(screen, move);
        else {
          const more = await move(screen);
          if (Array.isArray(more)) script.unshift(...more);
        }
      }
      return keys.shift();
    },
    // The rest of the keys in one move are typed while the last one is still being saved.
    keyBefore: () => Promise.resolve(keys.shift()),
    countKeys: () => Promise.resolve(isHasty ? keys.length : 0),
    dropKeys: () => void keys.splice(0),
    suspend: (run) => run(),
    close() {},
  };
  const result = await stage.run(["review", PLAN, ...flags], {
    env: { NO_COLOR: "1", ...env },
    openTerminal: () => Promise.resolve(terminal),
  });
  assert(result.code === 0, result.stderr);
  return result.stderr + result.stdout;
}

export const verdictsOf = (stage: Stage) =>
  stage.read().ledger.flatMap(({ actions }) => actions.map(({ verdict }) => verdict));
