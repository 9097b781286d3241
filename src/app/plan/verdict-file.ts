import { resolve } from "node:path";
import schema from "../../../schemas/verdicts.schema.json" with { type: "json" };
import type { OutsideVerdict } from "../../core/triage/advice/cross-reference.ts";
import { readDocument } from "../../lib/documents/read.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import { readTextFile, withSlashes } from "../../lib/files.ts";
import { option, phrase } from "../../lib/phrase.ts";
import type { Runtime } from "../../lib/runtime.ts";
import type { VerdictFile } from "./verdict-schema.ts";

/** Reads a review of one's own: a list of conclusions, or a review whose inline comments are its findings. */
export async function readVerdictFile(name: string, runtime: Runtime): Promise<OutsideVerdict[]> {
  const text = await readTextFile(resolve(runtime.cwd, name), name);
  if (text === undefined) {
    throw new ThreadplanError("usage", {
      problem: `There is no file ${name}`,
      next: phrase`correct the name given to ${option("verdicts")}, and run it again`,
    });
  }
  const next = `correct ${name}, which is a list such as [{"path": "src/cart.ts", "line": 42, "claim": "..."}] ` +
    `or a review with "inline_comments", and run it again`;
  const { value } = readDocument<VerdictFile>(text, { file: name, schema, next });
  const listed = Array.isArray(value) ? value : value.inline_comments
    // The left side's line numbers are the base's.
    .filter(({ side }) => side !== "LEFT")
    .map(({ path, line, body }) => ({ path, line, claim: body }));
  const fromRoot = (path: string): string => withSlashes(path).trim().replace(/^\.\//, "");
  return listed.map((one: Omit<OutsideVerdict, "verdict" | "cite"> & Partial<OutsideVerdict>) => ({
    ...one,
    path: fromRoot(one.path),
    verdict: one.verdict ?? "confirmed",
    cite: one.cite?.map(fromRoot) ?? [],
  }));
}
