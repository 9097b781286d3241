import type { DecidedByAgent } from "../../app/decide-as-agent.ts";
import type { Decided } from "../../app/decide/decide.ts";
import type { ProposalResult, Proposed } from "../../app/propose/schema.ts";
import { excerptOf } from "../../core/model/text/excerpt.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { publishesText } from "../../core/plan/steps.ts";
import type { RequestChange } from "../../core/triage/decide/outcome.ts";
import { replyText } from "../../core/triage/replies/replies.ts";
import type { Worded } from "../../lib/phrase.ts";
import { shellWord } from "../wording.ts";
import { attentionCounts } from "./attention.ts";
import { decisionLines, nextCommand } from "./summary.ts";
import { counted, indent, verdictLabel } from "./words.ts";

export function decidedAsText(
  { plan, keys, replaced, accepted, dropped }: Decided,
  file: string,
  isDryRun: boolean,
): string {
  return [
    ...acceptedLines(accepted.filter(({ isBulk }) => isBulk), isDryRun ? "Would accept" : "Accepted"),
    ...replacedLines(replaced, isDryRun ? "Would replace" : "Replaced"),
    ...listed(
      `${isDryRun ? "Would drop" : "Dropped"} words that you had typed:`,
      dropped.map(({ key, words }) => `${key}: ${excerptOf(words)}`),
    ),
    ...replaced.length + dropped.length > 0 && !isDryRun
      ? [`\`threadplan undo ${shellWord(file)}\` brings back what was replaced.`]
      : [],
    ...closingLines(plan, keys, file, isDryRun),
  ].join("\n");
}

export function agentDecisionsAsText(
  { plan, keys, results }: Worded<DecidedByAgent>,
  file: string,
  isDryRun: boolean,
): string {
  const undecided = results.filter(({ code }) => code !== "decided");
  return [...undecided.map(resultLine), ...closingLines(plan, keys, file, isDryRun)].join("\n");
}

function closingLines(plan: Plan, keys: readonly string[], file: string, isDryRun: boolean): string[] {
  const replyLines = (key: string): string[] => {
    const posts = plan.steps.some((step) => step.entry === key && publishesText(step));
    return posts ? [indent(replyText(plan.ledger.find((entry) => entry.key === key)!) ?? "", "  | ")] : [];
  };
  return [
    ...isDryRun
      ? keys.flatMap((key) => [...decisionLines(plan, [key]), ...replyLines(key)])
      : decisionLines(plan, keys),
    ...attentionCounts(plan),
    isDryRun ? `Dry run: ${file} is unchanged.` : nextCommand(plan, file),
  ];
}

export function proposedAsText({ file, results, recorded, refused }: Proposed): string {
  const next = refused > 0
    ? "Next: mend the others as said above, and propose them again."
    : `Next: a person accepts them with \`threadplan review ${shellWord(file)}\`. Until then they yield no step.`;
  return [...results.map(resultLine), `Recorded ${recorded} of ${results.length} in ${file}.`, next].join("\n");
}

function resultLine({ id, ok, code, message }: ProposalResult, index: number): string {
  return `${id || `Item ${index + 1}`}: ${ok ? "" : `Refused (${code}). `}${message}`;
}

export function replacedLines(replaced: readonly RequestChange[], verb: string): string[] {
  return listed(
    `${verb} ${counted(replaced.length, "earlier decision")}:`,
    replaced.map(({ id, before, after }) =>
      `${id}: ${verdictLabel(before)} -> ${after.verdict}${
        before.verdict === after.verdict ? ", with other evidence" : ""
      }: ${before.claim}`
    ),
  );
}

function acceptedLines(accepted: readonly RequestChange[], verb: string): string[] {
  return listed(
    `${verb} ${counted(accepted.length, "proposal")}:`,
    accepted.map(({ id, before: { claim, proposal }, after }) =>
      [`${id}: ${after.verdict}${proposal?.hint ? " (a hint)" : ""}: ${claim}`, proposal?.reason].filter(Boolean).join(
        "\n  ",
      )
    ),
  );
}

function listed(heading: string, rows: readonly string[]): string[] {
  return rows.length > 0 ? [heading, ...rows.map((row) => indent(row, "  "))] : [];
}
