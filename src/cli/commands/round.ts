import type { Attendant, Event } from "../../app/round/person.ts";
import { round, type RoundResult } from "../../app/round/round.ts";
import { EXIT, exitCodeOf, ThreadplanError } from "../../lib/errors.ts";
import { type Reference, useCase, worded, type Wording } from "../../lib/phrase.ts";
import { type JudgeFlags, judgesOf } from "../input.ts";
import { interruptibly } from "../interrupts.ts";
import { type CommandContext, reportFailure } from "../output.ts";
import { fixOutcome } from "../render/fix.ts";
import { previewAsText } from "../render/preview.ts";
import { personAt } from "../round/person.ts";
import { offerToRead, wrapping } from "../round/reading.ts";
import { commandLines, partingLines } from "../round/text.ts";
import { commandLineWording, inCommandLineWords } from "../wording.ts";
import { type ApplyFlags, applyInputOf, keepingFlags, previewOn, showReport, unlessUnreported } from "./apply.ts";
import { showVerification } from "./verify.ts";

interface RoundFlags extends Omit<ApplyFlags, "dryRun" | "json" | "deleteDuplicate">, JudgeFlags {
  from?: string;
  rereview?: boolean;
  /** `false` for --no-push. */
  push?: boolean;
}

/** The exit codes that say that nothing was published. */
const NOTHING_PUBLISHED: readonly number[] = [EXIT.error, EXIT.stale, EXIT.blocked];

export async function roundCommand(
  pull: string | undefined,
  flags: RoundFlags,
  context: CommandContext,
): Promise<number> {
  const { out } = context;
  let hasPublished = false;
  const code = await runRound(pull, flags, () => hasPublished = true, context).catch((error: unknown) => {
    const needsPull = error instanceof ThreadplanError && error.code === "usage" && pull === undefined;
    if (!needsPull) return reportFailure(error, context);
    out.fail(worded(error.unworded, namingThePull));
    return exitCodeOf(error);
  });
  if (!hasPublished || !NOTHING_PUBLISHED.includes(code)) return code;
  out.note("What this run published earlier stays published.");
  return EXIT.incomplete;
}

async function runRound(
  pull: string | undefined,
  { from, rereview, judge, challenger, judgeBudget, judgeTimeout, push, ...flags }: RoundFlags,
  onPublished: () => void,
  context: CommandContext,
): Promise<number> {
  const { out, runtime } = context;
  const attendant = attendantAt(flags, wrapping(context));
  const { person } = attendant;
  // The command line's wording prints these values as they are, so they stay in the flags' own units.
  const planning = {
    noPush: push === false,
    rereview,
    judge,
    challenger,
    judgeBudget: judgeBudget?.toString(),
    judgeTimeout: judgeTimeout?.toString(),
  };
  const wording = asRound(pull, planning, keepingFlags(flags));
  const show = teller(wording, !!person, context);
  const tell = (event: Event): void => {
    // Without a person there is one apply, whose exit code is the round's.
    if (person && event.kind === "applied" && event.report.steps.some(({ status }) => status === "done")) onPublished();
    show(event);
  };
  const judges = judgesOf({ judge, challenger, judgeBudget, judgeTimeout });
  const result = await round(
    { pull, from, rereview, ...judges, config: flags.config, noPush: push === false, applying: applyInputOf(flags) },
    { ...attendant, interruptibly, tell },
    runtime,
  );
  const lines = person || result.report
    ? partingLines(result, worded(useCase("apply"), wording), !!person)
    : commandLines(result.standing);
  if (!person && !result.report && isWaiting(result)) {
    out.note("There is no terminal to ask on, so nothing was published. These commands do the rest of the round.");
  }
  if (lines.length > 0) out.result(lines.join("\n"));
  if (result.report) return await unlessUnreported(result.verification?.exit_code ?? result.report.exit_code, context);
  const isRefused = person ? result.standing.plan.blockers.length > 0 : isWaiting(result);
  return isRefused ? EXIT.blocked : EXIT.done;
}

/** Before the approvals of `apply`, the person is offered a long preview in pages. */
function attendantAt(flags: ApplyFlags, context: CommandContext): Pick<Attendant, "person" | "onPreview"> {
  const { host } = context;
  const [person, show] = [personAt(context), previewOn(flags, context)];
  if (!person) return { onPreview: show };
  let unread = "";
  return {
    onPreview(preview): void {
      unread = previewAsText(inCommandLineWords(preview), false);
      show!(preview);
    },
    person: {
      ...person,
      async approve(question): Promise<boolean | "review"> {
        const goesOn = await offerToRead(unread, host);
        unread = "";
        return goesOn && await person.approve(question);
      },
    },
  };
}

/** Whether the round has work left. Uncommitted changes do not count, since they may be unrelated to the review. */
function isWaiting({ standing: { plan, left, toFix } }: RoundResult): boolean {
  return left + toFix.length + plan.steps.length + plan.blockers.length > 0;
}

/** Where the round takes the next step itself, it leaves out the advice on which command to run. */
function teller(wording: Wording, isAttended: boolean, context: CommandContext): (event: Event) => void {
  const { out } = context;
  const warned = new Set<string>();
  return (event) => {
    switch (event.kind) {
      case "warnings": {
        // A round plans several times, and each time would repeat them.
        const fresh = inCommandLineWords(event.warnings).filter((warning) => !warned.has(warning));
        fresh.forEach((warning) => warned.add(warning));
        return out.warn(fresh);
      }
      case "next-round":
        return out.note("\nStarting the next round.");
      case "plan-committed":
        return out.note(`Committed ${event.file}, since this repository keeps its plans in git.`);
      case "fixed":
        out.result(fixOutcome(event.report, event.file).text);
        return out.warn(event.report.warnings);
      case "applied": {
        const { report } = event;
        const mayGoOn = report.remedy
          ? report.remedy === "plan"
          : !report.verification || report.verification.outcome === "plan-again";
        return showReport(worded(report, wording), event.file, wording, context, !(isAttended && mayGoOn));
      }
      case "verified":
        return showVerification(event.verification, context, event.verification.outcome !== "plan-again");
    }
  };
}

/** Advice on how to name a pull request shows the command that the person ran. */
function namingThePull(reference: Reference): string {
  const isPlain = reference.kind === "use-case" && reference.name === "plan" &&
    Object.keys(reference.options).length === 0;
  return commandLineWording(isPlain ? { ...reference, name: "round" } : reference);
}

/** In a round, the way to apply again or to drop the push is to run the round again, with the same options. */
function asRound(
  subject: string | undefined,
  planning: Readonly<Record<string, string | boolean | undefined>>,
  keeping: (reference: Reference) => Reference,
): Wording {
  return (given) => {
    const isOurs = given.kind === "use-case" &&
      (given.name === "apply" || (given.name === "plan" && given.options.noPush));
    if (!isOurs) return commandLineWording(given);
    // A round that drops the push still applies, so it keeps the options of an apply too.
    const kept = keeping({ ...given, name: "apply" }) as typeof given;
    const options = { ...planning, ...kept.options };
    return commandLineWording({ ...given, name: "round", inputs: subject ? [subject] : [], options });
  };
}
