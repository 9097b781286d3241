import { countAttention } from "../../core/plan/attention.ts";
import { itemsOf } from "../../core/plan/steps.ts";
import { countLeft } from "../../core/plan/left.ts";
import { EXIT } from "../../lib/errors.ts";
import type { CommandContext } from "../output.ts";
import { nextCommand, summaryLines } from "../render/summary.ts";
import { leftLabel, unseenLabel } from "../render/words.ts";
import { needsLook, type ScreenFilter } from "../tui/requests.ts";
import { runScreen } from "../tui/run.ts";
import type { State } from "../tui/state.ts";
import { shellWord } from "../wording.ts";

export async function reviewCommand(name: string, flags: ScreenFilter, context: CommandContext): Promise<number> {
  context.out.result(partingLines((await runScreen(name, flags, context)).state).join("\n"));
  return EXIT.done;
}

function partingLines({ plan, name, requests }: State): string[] {
  const left = requests.filter(needsLook);
  const open = countLeft(plan);
  const { unseen } = countAttention(itemsOf(plan));
  const others = left.length - open - unseen;
  const counts = [
    leftLabel(open),
    unseen > 0 && unseenLabel(unseen),
    others > 0 && `${others} that you may accept`,
  ];
  return [
    ...summaryLines(plan),
    `Left:     ${counts.filter(Boolean).join(", ")}`,
    open > 0 ? `Next: \`threadplan review ${shellWord(name)}\` goes on with what is left` : nextCommand(plan, name),
  ];
}
