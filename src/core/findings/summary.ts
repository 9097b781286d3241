import { formatPlace, shortSha } from "../model/place.ts";
import { inert, inlineCode } from "../model/text/escape.ts";
import { type Finding, type FindingsReport, SEVERITIES } from "./model.ts";

// A comment holds 65,536 characters, marker included.
const LONGEST_TEXT = 55_000;
const LONGEST_ITEM = 600;

/** The findings that get no thread, by the reason. */
export interface Leftovers {
  outside: Finding[];
  doubtful: Finding[];
  capped: Finding[];
}

/** The text names the commit, so each new commit's report is recorded. It names nothing that publishing changes. */
export function summaryText(
  report: FindingsReport,
  { outside, doubtful, capped }: Leftovers,
  sha: string,
  isAllInPlan = true,
): string {
  const { tool, findings, summary, incomplete } = report;
  const budget = { left: LONGEST_TEXT - (summary?.length ?? 0) };
  const more = isAllInPlan ? "more, which the plan lists" : "more";
  return [
    `${inlineCode(tool)} reports ${findings.length === 0 ? "no findings" : tally(findings)} as of ${shortSha(sha)}.`,
    summary,
    incomplete && "This report was incomplete, so no thread was resolved on its word.",
    listed("Outside the diff:", outside, budget, more),
    listed("These may be what an earlier thread is about, so they have no new one:", doubtful, budget, more),
    capped.length > 0 && `Not shown, until some of the open threads are closed: ${tally(capped)}.`,
  ].filter(Boolean).join("\n\n");
}

function tally(findings: readonly Finding[]): string {
  const parts = SEVERITIES.map((severity) =>
    [findings.filter((one) => one.severity === severity).length, severity] as const
  );
  const bySeverity = parts.filter(([count]) => count > 0).map((part) => part.join(" ")).join(", ");
  return `${findings.length} ${findings.length === 1 ? "finding" : "findings"} (${bySeverity})`;
}

function listed(
  heading: string,
  findings: readonly Finding[],
  budget: { left: number },
  more: string,
): string | undefined {
  if (findings.length === 0) return undefined;
  const lines = findings.map(({ path, lines, severity, rule, body }) => {
    // Words from two lines can make a bot's command once they stand on one.
    const words = inert(body.replace(/^[^\S\n]*(```|~~~).*$/gm, "").replace(/\s+/g, " ").trim());
    const labels = [path && inlineCode(formatPlace({ path, lines })), `**${severity}**`, rule && inlineCode(rule)];
    return `- ${labels.filter(Boolean).join(" ")}: ${
      words.length > LONGEST_ITEM ? `${[...words].slice(0, LONGEST_ITEM).join("")} ...` : words
    }`;
  });
  const shown = lines.filter((line) => (budget.left -= line.length + 1) >= 0);
  const rest = lines.length > shown.length ? [`- and ${lines.length - shown.length} ${more}`] : [];
  return [heading, "", ...shown, ...rest].join("\n");
}
