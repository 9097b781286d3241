import { shortSha } from "../../core/model/place.ts";
import { countLeft } from "../../core/plan/left.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { publishesText } from "../../core/plan/steps.ts";
import { replyText } from "../../core/triage/replies/replies.ts";
import type { Entry } from "../../core/triage/schema.ts";
import { finder } from "../../lib/collections.ts";
import { blockerLines, orderLines } from "./order.ts";
import { placeLabel, type SectionRow, sectionsOf } from "./sections.ts";
import { summaryLines } from "./summary.ts";
import {
  capitalised,
  doubtsAbout,
  evidenceLabel,
  indent,
  leftLabel,
  proposalLabel,
  stepTally,
  verdictLabel,
  verdictsLabel,
} from "./words.ts";

export function planAsText(plan: Plan, file: string): string {
  const { url, title, final_sha } = plan.target;
  return [
    [`${title}`, `${url} at ${shortSha(final_sha)}, planned in ${file}`, headline(plan)].join("\n"),
    ...sectionsOf(plan).map(({ name, title, rows }) => {
      const body = name === "quiet" || name === "open"
        ? rows.map((row) => quietLine(row, plan)).join("\n")
        : rows.map(rowAsText).join("\n\n");
      return `${title}\n${indent(body, "  ")}`;
    }),
    orderLines(plan).join("\n"),
    [...summaryLines(plan), ...blockerLines(plan)].join("\n"),
  ].filter(Boolean).join("\n\n");
}

function headline(plan: Plan): string {
  return `${capitalised(leftLabel(countLeft(plan)))}. To publish: ${stepTally(plan.steps) || "nothing"}.`;
}

export function heading(entry: Entry): string {
  return `${entry.key}  ${placeLabel(entry)}  by ${entry.by}`;
}

const observationsOf = finder<Plan["snapshot"][number]>(({ entry }) => [entry]);

function quietLine({ entry }: SectionRow, { snapshot }: Plan): string {
  const isInternal = observationsOf(snapshot, entry.key).some(({ internal }) => internal);
  return `${heading(entry)}: ${
    isInternal ? `an internal note, left to you: ${entry.url}` : verdictsLabel(entry.actions)
  }`;
}

function rowAsText({ entry, steps }: SectionRow): string {
  const lines = [
    ...entry.actions.map(({ claim, at }, index) =>
      `${entry.actions.length > 1 ? `${index + 1}. ` : ""}${at ? `${at}: ` : ""}${claim}`
    ),
    ...(entry.followups ?? []).map(({ by, says, id, deleted }) =>
      `+ ${by} (${id}${deleted ? ", deleted" : ""}): ${says}`
    ),
    ...steps.length === 0 ? [entry.url] : [],
    ...entry.note ? [`note: ${entry.note}`] : [],
    ...adviceLines(entry),
    ...judgementLines(entry),
    ...ownReplyLines(entry, steps),
    ...steps.length > 0 ? [`steps: ${steps.map((step) => step.do).join(", ")}`] : [],
    ...steps.some(publishesText) ? [indent(replyText(entry) ?? "", "| ")] : [],
  ];
  return `${heading(entry)}\n${indent(lines.join("\n"), "  ")}`;
}

function judgementLines({ actions }: Entry): string[] {
  return actions.flatMap((action, index) =>
    action.verdict === "undecided" ? [] : [
      `verdict${actions.length > 1 ? ` ${index + 1}` : ""}: ${verdictLabel(action)}`,
      ...(action.evidence ?? []).map((piece) => `evidence: ${evidenceLabel(piece)}`),
      ...doubtsAbout(action),
    ]
  );
}

/** The words for single requests, except those that are shown anyway as part of the text to publish. */
export function ownReplyLines(entry: Entry, steps: SectionRow["steps"]): string[] {
  const shown = steps.some(publishesText) ? replyText(entry) ?? "" : "";
  return entry.actions.flatMap(({ reply = "" }, index, all) =>
    shown.includes(reply.trim())
      ? []
      : [`reply${all.length > 1 ? ` ${index + 1}` : ""}: ${indent(reply.trim(), "  ").trim()}`]
  );
}

/** What `plan` found that bears on deciding. */
export function adviceLines({ actions }: Entry): string[] {
  return actions.flatMap(({ note, proposal, group, batch, contradicts, verdict, decided_by }, index) => {
    const n = actions.length > 1 ? ` ${index + 1}` : "";
    return [
      ...note && decided_by !== "rule" ? [`note${n}: ${note}`] : [],
      ...proposal
        ? [`${proposalLabel(proposal)}${n}: ${proposal.verdict} (by ${proposal.by}): ${proposal.reason}`]
        : [],
      ...proposal?.reply ? [`  proposed reply: ${proposal.reply.replaceAll("\n", "\n    ")}`] : [],
      ...(proposal?.evidence ?? []).map((piece) => `  ${evidenceLabel(piece)}`),
      ...group && verdict === "undecided" ? [`group${n}: ${group}`] : [],
      ...batch && verdict === "undecided" ? [`batch${n}: ${batch}`] : [],
      ...contradicts ? [`may contradict${n}: ${contradicts.join(", ")}`] : [],
    ];
  });
}
