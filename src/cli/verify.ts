import { verify } from "../applying/verify/verify.ts";
import type { Context } from "./output.ts";
import { verificationAsText } from "./render/verify.ts";

interface VerifyFlags {
  /** Both in seconds. */
  timeout?: number;
  interval?: number;
  json?: boolean;
}

export async function verifyCommand(file: string, flags: VerifyFlags, { out, world }: Context): Promise<number> {
  const inMs = (seconds?: number): number | undefined => seconds === undefined ? undefined : seconds * 1000;
  const verification = await verify(file, { timeoutMs: inMs(flags.timeout), intervalMs: inMs(flags.interval) }, world);
  if (flags.json) out.json(verification);
  else if (!verification.error) out.result(verificationAsText(verification, file));
  if (verification.error) out.fail(verification.error);
  return verification.exit_code;
}
