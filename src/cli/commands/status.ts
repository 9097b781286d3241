import { status } from "../../app/status/status.ts";
import { toPullStatus } from "../../core/status/assess.ts";
import { EXIT } from "../../lib/errors.ts";
import type { CommandContext } from "../output.ts";
import { inboxAsText, statusAsText } from "../render/status.ts";

export async function statusCommand(
  pull: string | undefined,
  flags: { mine?: boolean; json?: boolean; detailedExitcode?: boolean },
  { out, runtime }: CommandContext,
): Promise<number> {
  const pulls = await status({ pull, mine: flags.mine }, runtime);
  if (flags.json) out.json({ pulls: pulls.map(toPullStatus) });
  else out.result(flags.mine ? inboxAsText(pulls) : statusAsText(pulls[0]!, pull !== undefined));
  // A merge ends the wait, so a job that polls does not go on for ever.
  const isWaiting = pulls.some(({ waits }) => waits.some(({ code }) => code !== "merged"));
  return flags.detailedExitcode && isWaiting ? EXIT.pending : EXIT.done;
}
