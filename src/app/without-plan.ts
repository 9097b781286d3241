// What `apply` and `verify` report when no plan was found for them.
import { EXIT, failureOf, type ThreadplanError } from "../lib/errors.ts";
import { failureReport } from "./apply/report.ts";
import type { ApplyResult } from "./apply/schema.ts";
import type { Verified } from "./verify/schema.ts";

export function applyWithoutPlan(error: ThreadplanError, { dryRun }: { dryRun?: boolean }): ApplyResult {
  return failureReport(error, dryRun ? "dry_run" : "execute");
}

export function verifyWithoutPlan(error: ThreadplanError): Verified {
  return {
    version: 1,
    outcome: "error",
    exit_code: EXIT.error,
    settled: false,
    ...{ feedback: [], failed: [], pending: [], missing: [], unreadable: [], breaches: [], notices: [] },
    error: failureOf(error),
  };
}
