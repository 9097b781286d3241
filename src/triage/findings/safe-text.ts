// A report is other people's text, and may quote the pull request's own. It is published under our name.
import { normalise } from "../../review/hash.ts";
import { maskerFor } from "../../review/secrets.ts";
import { inert } from "../../review/text.ts";
import { checkTypedTexts } from "../../review/typed-text.ts";
import type { Finding, FindingsReport } from "./model.ts";
import { checkableCode } from "./wording.ts";

const LONGEST = { body: 10_000, summary: 15_000, suggestion: 30_000, rule: 200 };
const FENCE = /^( {0,3}(?:`{3,}|~{3,}))([\w+#-]*)\s*$/;

/** Masks secrets, defuses whatever could act, and drops exact repeats. `redact` removes the run's own tokens. */
export async function madeSafe(report: FindingsReport, redact: (text: string) => string): Promise<FindingsReport> {
  const words = [report.summary ?? "", ...report.findings.map(({ body }) => body)];
  const suggestions = report.findings.map(({ suggestion = "" }) => suggestion);
  const maskKnown = await maskerFor([...words, ...suggestions]);
  const mask = (text: string): string => redact(maskKnown(text));
  const [summary, ...bodies] = await inertMarkdown(
    words.map((text, index) => cut(mask(text), index ? LONGEST.body : LONGEST.summary)),
  );
  // A suggestion is code and has to pass unchanged, so one that would need changing is left out.
  const problems = await checkTypedTexts(suggestions.map(checkableCode));
  const findings = report.findings.map((finding, index): Finding => {
    const code = suggestions[index]!;
    const isSafe = code.length <= LONGEST.suggestion && mask(code) === code &&
      !problems[index]!.some(({ severity }) => severity === "error");
    const rule = finding.rule && mask(finding.rule).slice(0, LONGEST.rule);
    return {
      ...finding,
      rule,
      body: bodies[index] || "(no message)",
      suggestion: isSafe ? finding.suggestion : undefined,
    };
  });
  const distinct = new Map(
    findings.map((one) => [JSON.stringify([one.path, one.lines, one.side, one.rule, one.body]), one]),
  );
  return { ...report, summary: summary || undefined, findings: [...distinct.values()] };
}

/** Keeps code fences where the result is still sound. A fence in the words is never a suggestion. */
async function inertMarkdown(texts: readonly string[]): Promise<string[]> {
  const fenced = texts.map((text) =>
    text.split("\n").map((line) => FENCE.test(line) ? line.replace(/suggestion\s*$/i, "text") : inert(line)).join("\n")
  );
  const problems = await checkTypedTexts(fenced);
  return fenced.map((text, index) => {
    const safe = problems[index]!.length > 0 ? inert(texts[index]!) : text;
    // As a whole reply, this word would mean that there is none.
    return /^none$/i.test(safe) ? `${safe}.` : safe;
  });
}

function cut(text: string, longest: number): string {
  const whole = normalise(text);
  return whole.length > longest ? `${[...whole].slice(0, longest).join("")} ...` : whole;
}
