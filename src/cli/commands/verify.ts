import type { Verified } from "../../app/verify/schema.ts";
import { verify } from "../../app/verify/verify.ts";
import { inMs } from "../input.ts";
import type { CommandContext } from "../output.ts";
import { outcomeAsText } from "../render/outcome.ts";
import { verificationOutcome } from "../render/verify.ts";
import { inCommandLineWords } from "../wording.ts";

interface VerifyFlags {
  /** Both in seconds. */
  timeout?: number;
  interval?: number;
  json?: boolean;
}

export async function verifyCommand(file: string, flags: VerifyFlags, context: CommandContext): Promise<number> {
  const { out, runtime } = context;
  const verification = await verify(
    file,
    { timeoutMs: inMs(flags.timeout), intervalMs: inMs(flags.interval) },
    runtime,
  );
  if (flags.json) out.json(inCommandLineWords(verification));
  if (!flags.json || verification.error) showVerification(verification, context);
  return verification.exit_code;
}

export function showVerification(verification: Verified, { out }: CommandContext, withNext: boolean = true): void {
  if (verification.error) out.fail(verification.error);
  else out.result(outcomeAsText(verificationOutcome(inCommandLineWords(verification)), withNext));
}
