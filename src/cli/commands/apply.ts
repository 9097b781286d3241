import { apply, type ApplyInput } from "../../app/apply/apply.ts";
import type { Report } from "../../app/apply/schema.ts";
import { EXIT } from "../../lib/errors.ts";
import { type Reference, worded, type Wording } from "../../lib/phrase.ts";
import { withSignal } from "../../lib/runtime.ts";
import { confirm, inMs } from "../input.ts";
import { interruptibly } from "../interrupts.ts";
import type { CommandContext } from "../output.ts";
import { reportOutcome } from "../render/apply.ts";
import { outcomeAsText } from "../render/outcome.ts";
import { previewAsText } from "../render/preview.ts";
import { commandLineWording, inCommandLineWords } from "../wording.ts";

export interface ApplyFlags extends
  Pick<
    ApplyInput,
    "yes" | "dryRun" | "resume" | "allowPush" | "allowMerge" | "allowRun" | "lease" | "verify" | "config"
  > {
  deleteDuplicate?: string[];
  timeout?: number;
  json?: boolean;
  pace?: number;
  settle?: number;
}

export async function applyCommand(file: string, flags: ApplyFlags, context: CommandContext): Promise<number> {
  const { host: { prompt }, out, runtime } = context;
  const result = await interruptibly((signal) =>
    apply(file, {
      ...applyInputOf(flags),
      ask: prompt && ((question) => confirm(prompt, question)),
      onPreview: previewOn(flags, context),
    }, withSignal(runtime, signal))
  );
  const keeping = keepingFlags(flags);
  const wording: Wording = (reference) => commandLineWording(keeping(reference));
  const report = worded(result, wording);
  if (flags.json) {
    out.json(report);
    showError(report, context);
  } else showReport(report, file, wording, context);
  return flags.dryRun ? report.exit_code : await unlessUnreported(report.exit_code, context);
}

/** If the report could not be written, the usual exit code for that would say that nothing was published. */
export async function unlessUnreported(exitCode: number, { host }: CommandContext): Promise<number> {
  return exitCode === EXIT.done && await host.lostResult?.() ? EXIT.incomplete : exitCode;
}

export function applyInputOf(
  { json: _json, pace, settle, timeout, deleteDuplicate, ...others }: ApplyFlags,
): ApplyInput {
  return { ...others, paceMs: pace, settleMs: settle, timeoutMs: inMs(timeout), deleteDuplicates: deleteDuplicate };
}

export function previewOn({ dryRun, json }: ApplyFlags, { out }: CommandContext): ApplyInput["onPreview"] {
  return (preview) => {
    // The preview is a dry run's result. Otherwise it belongs with the prompt, where redirecting stdout cannot hide it.
    (dryRun && !json ? out.result : out.note)(previewAsText(inCommandLineWords(preview), !!dryRun));
    out.warn(preview.warnings);
  };
}

export function showReport(
  report: Report,
  file: string,
  wording: Wording,
  context: CommandContext,
  withNext: boolean = true,
): void {
  if (!report.error || report.exit_code === EXIT.incomplete) {
    context.out.result(outcomeAsText(reportOutcome(report, file, wording), withNext));
  }
  showError(report, context);
}

function showError(report: Report, { out }: CommandContext): void {
  const error = report.error ?? report.verification?.error;
  if (error) out.fail(error);
}

/** Advice to apply again repeats the flags without which the next run would be refused, be less safe, or wait differently. */
export function keepingFlags(
  { allowPush, allowMerge, allowRun, lease, verify, config, ...times }: ApplyFlags,
): (reference: Reference) => Reference {
  // The command line's wording prints these values as they are, so they stay in the flags' own units.
  const [timeoutMs, settleMs, paceMs] = [times.timeout, times.settle, times.pace].map((time) => time?.toString());
  const kept = { allowPush, allowMerge, allowRun, lease, verify, config, timeoutMs, settleMs, paceMs };
  return (reference) =>
    reference.kind === "use-case" && reference.name === "apply"
      ? { ...reference, options: { ...kept, ...reference.options } }
      : reference;
}
