// What `--json` prints for a failure, in the shape of the command's usual result.
import type { Command } from "commander";
import { failureReport } from "../app/apply/apply.ts";
import type { DecideResult, Proposed } from "../app/propose/schema.ts";
import { failedVerification } from "../app/verify/verify.ts";
import { failureOf, type ThreadplanError } from "../lib/errors.ts";
import { inCommandLineWords } from "./wording.ts";

/** `file` is undefined if no plan was found. The result is undefined for a command that reports failures only as text. */
export function failureAsJson(
  command: Command,
  file: string | undefined,
  error: ThreadplanError,
): object | undefined {
  const { decidedBy: decided_by = "person", dryRun: dry_run = false } = command.opts();
  const failure = inCommandLineWords(failureOf(error, file && `${file} is unchanged`));
  const nothing = { results: [], warnings: [], error: failure };
  switch (command.name()) {
    case "decide":
      return { version: 1, file: file ?? "", decided_by, dry_run, ...nothing } satisfies DecideResult;
    case "propose":
      return { version: 1, file: file ?? "", recorded: 0, refused: 0, ...nothing } satisfies Proposed;
    // Once they have a plan, these two report for themselves, since only they know what has happened by then.
    case "apply":
      return file === undefined ? inCommandLineWords(failureReport(error, dry_run ? "dry_run" : "execute")) : undefined;
    case "verify":
      return file === undefined ? inCommandLineWords(failedVerification(error)) : undefined;
    default:
      return undefined;
  }
}
