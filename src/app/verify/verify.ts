import { nounAt } from "../../core/model/noun.ts";
import { checkPlan } from "../../core/plan/check.ts";
import { EXIT, failureOf, ThreadplanError } from "../../lib/errors.ts";
import { type Message, option, phrase, useCase } from "../../lib/phrase.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { type NamedPlan, readPlanFile, requireSound } from "../plan-file.ts";
import { openBoundedSession } from "../session/bounded.ts";
import { examine, USUAL_TIMEOUT_MS, type VerifyOptions } from "./examine.ts";
import type { Verification, Verified } from "./schema.ts";

/** Waits for what a plan's steps woke, and writes nothing. A failure that we expect comes back with its exit code. */
export async function verify(fileName: string, options: VerifyOptions, runtime: Runtime): Promise<Verified> {
  let url: string | undefined;
  try {
    const file = await readPlanFile(fileName, runtime.cwd);
    url = file.plan.target.url;
    requireSound(await checkPlan(file.plan), file);
    return await verifyPlan(file, options, runtime);
  } catch (error) {
    return failedVerification(error, url);
  }
}

/** `verify`, for a plan that is already read and checked. */
export async function verifyPlan(
  { name, path, plan }: Pick<NamedPlan, "name" | "path" | "plan">,
  options: VerifyOptions,
  runtime: Runtime,
): Promise<Verified> {
  try {
    const bounded = openBoundedSession(plan.target.url, path, options.timeoutMs ?? USUAL_TIMEOUT_MS, runtime);
    const verification = await examine(bounded.session, plan, options, bounded.runtime);
    return { ...verification, next: nextStep(verification, name) };
  } catch (error) {
    return failedVerification(error, plan.target.url);
  }
}

/** The result of a verification that could not be made. `url` is unknown until the plan is read. */
export function failedVerification(error: unknown, url?: string): Verified {
  if (!(error instanceof ThreadplanError)) throw error;
  return {
    version: 1,
    url,
    outcome: "error",
    exit_code: EXIT.error,
    settled: false,
    ...{ feedback: [], failed: [], pending: [], missing: [], unreadable: [], breaches: [], notices: [] },
    error: failureOf(error),
  };
}

function nextStep(
  { url, outcome, failed, pending, missing, unreadable }: Verification,
  file: string,
): Message | undefined {
  const again = phrase`run ${useCase("verify", [file])} again`;
  if (outcome === "clean") return undefined;
  if (outcome === "plan-again") return phrase`run ${useCase("plan", [file])}, which keeps your decisions`;
  if (missing.length > 0) return phrase`run ${useCase("apply", [file])}; it sends only what is missing`;
  if (failed.length > 0) return phrase`fix or rerun what failed, then ${again}`;
  if (pending.length > 0) return phrase`${again}, with a longer ${option("timeoutMs")} if need be`;
  if (unreadable.length > 0) {
    return phrase`look at the ${nounAt(url)} yourself, or ${again} with a token that may read them`;
  }
  return "declare what wakes that automation in the configuration, so that the next plan orders its steps for it";
}
