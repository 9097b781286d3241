// Makes a round readable on a small terminal: lines break between words, and a long preview can be read in pages.
import { visible } from "../../core/model/text/escape.ts";
import { redact } from "../../lib/environment.ts";
import type { Host } from "../host.ts";
import { chooseByKey } from "../input.ts";
import type { CommandContext } from "../output.ts";
import { wrapped } from "../tui/view/line.ts";

const KEYS = { read: { key: "r", label: "read it all" }, approve: { key: "a", label: "on to the approval" } };

const DECLARATION = /^automations: \[/;

/** Results and the YAML of a declaration are left whole, so that they can be copied. */
export function wrapping(context: CommandContext): CommandContext {
  const { host, out } = context;
  const wrap = (text: string): string => {
    const size = host.size?.();
    if (!size) return text;
    return redact(text, host.env).split(/\r?\n/)
      .flatMap((line) => DECLARATION.test(line) ? [line] : linesOf(line, size.columns - 2, host)).join("\n");
  };
  const asking = (ask: Host["prompt"]): Host["prompt"] => ask && ((question) => ask(`${wrap(question).trimEnd()} `));
  return {
    ...context,
    host: { ...host, prompt: asking(host.prompt), promptKey: asking(host.promptKey) },
    out: { ...out, note: (text) => out.note(wrap(text)) },
  };
}

/** Whether all of a note is in sight once `wrapping` has printed it. */
export function fitsOnScreen(text: string, host: Host): boolean {
  const size = host.size?.();
  return !size || linesOf(text, size.columns - 2, host).length <= size.rows;
}

/** Asks only if some of the preview has scrolled out of sight. False means that the person broke off. */
export async function offerToRead(preview: string, host: Host): Promise<boolean> {
  const size = host.size?.();
  const lines = size ? linesOf(preview, size.columns, host) : [];
  // The first paragraph is the summary, which comes again at the end.
  if (!size || lines.length - lines.indexOf("") < size.rows) return true;
  const question = `The preview has ${lines.length} lines.`;
  const answer = await chooseByKey(host.promptKey ?? host.prompt!, question, KEYS);
  return answer === "read" ? await page(preview, host) : answer === "approve";
}

async function page(text: string, host: Host): Promise<boolean> {
  const terminal = await host.openTerminal!();
  try {
    for (let top = 0;;) {
      const { columns, rows } = terminal.size();
      const [lines, height] = [linesOf(text, columns, host), Math.max(1, rows - 1)];
      top = Math.max(0, Math.min(top, lines.length - height));
      const end = Math.min(top + height, lines.length);
      const keys = `${end < lines.length ? "Space next page, " : ""}b back, q done`;
      terminal.draw([...lines.slice(top, end), `-- Lines ${top + 1}-${end} of ${lines.length}. ${keys} --`]);
      const key = await terminal.nextKey(60_000);
      if (key === "q" || key === "ctrl-c") return key === "q";
      const moves = { " ": height, "page-down": height, "b": -height, "page-up": -height, "down": 1, "up": -1 };
      top += new Map(Object.entries(moves)).get(typeof key === "string" ? key : "") ?? 0;
    }
  } finally {
    terminal.close();
  }
}

/** A token is taken out first, since one that is split over two lines would not be recognised. */
function linesOf(text: string, columns: number, { env }: Host): string[] {
  return wrapped(visible(redact(text, env)), columns);
}
