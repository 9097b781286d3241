import { fix, type FixOptions } from "../../app/fix/fix.ts";
import { EXIT } from "../../lib/errors.ts";
import { confirm, inMs } from "../input.ts";
import { interruptibly } from "../interrupts.ts";
import type { CommandContext } from "../output.ts";
import { fixOutcome, previewAsText } from "../render/fix.ts";
import { outcomeAsText } from "../render/outcome.ts";
import { shellWord } from "../wording.ts";

interface FixFlags {
  yes?: boolean;
  dryRun?: boolean;
  config?: string;
  timeout?: number;
}

export async function fixCommand(plan: string, flags: FixFlags, context: CommandContext): Promise<number> {
  const { out, runtime } = context;
  const { yes, dryRun, config, timeout } = flags;
  const { ask, onPreview: show } = fixingOn(context, dryRun);
  let isPreviewed = false;
  const onPreview: typeof show = (preview) => {
    isPreviewed = true;
    show(preview);
  };
  // The tools run in process groups of their own, which Ctrl-C does not reach, and the checkout has to go too.
  return await interruptibly(async (signal) => {
    try {
      const report = await fix(
        plan,
        { yes, dryRun, config, timeoutMs: inMs(timeout), signal, ask, onPreview },
        runtime,
      );
      if (!dryRun || !isPreviewed) out.result(outcomeAsText(fixOutcome(report, plan)));
      out.warn(report.warnings);
      return report.left.length > 0 && !dryRun ? EXIT.incomplete : EXIT.done;
    } catch (error) {
      if (!signal.aborted || error !== signal.reason) throw error;
      out.fail({
        problem: "Interrupted",
        state: "no fix was kept",
        next: `run \`threadplan fix ${shellWord(plan)}\` again`,
      });
      return EXIT.error;
    }
  });
}

/** How fixes are shown and approved on the command line. */
export function fixingOn(
  { host: { prompt }, out }: CommandContext,
  isDryRun?: boolean,
  askYesOrNo?: (question: string) => Promise<boolean>,
): Pick<FixOptions, "ask" | "onPreview"> {
  return {
    ask: prompt && (async (question): Promise<boolean> => {
      // All but the last line may be code, and only `out` makes that safe to show.
      const lines = question.split("\n");
      if (lines.length > 1) out.note(lines.slice(0, -1).join("\n"));
      return await (askYesOrNo?.(lines.at(-1)!) ?? confirm(prompt, lines.at(-1)!));
    }),
    onPreview: (preview) => (isDryRun ? out.result : out.note)(previewAsText(preview)),
  };
}
