// What a round prints.
import type { ChangedLine, LikelyFix } from "../../app/round/likely-fixes.ts";
import type { RoundResult } from "../../app/round/round.ts";
import type { Remark, Standing } from "../../app/round/standing.ts";
import { hasSeveralPoints } from "../../core/triage/advice/points.ts";
import { useCase, worded } from "../../lib/phrase.ts";
import { blockerLines } from "../render/order.ts";
import { nextCommand } from "../render/summary.ts";
import { counted, evidenceLabel, indent, leftLabel, stepTally, unseenLabel } from "../render/words.ts";
import { commandLineWording, shellWord } from "../wording.ts";

const MOST_LISTED = 15;

/** The most lines of each part of a question, and the most characters in a line of the remark and in any other. */
type Layout = Record<"remark" | "replies" | "code" | "remarkWidth" | "width", number>;

const LAYOUTS: readonly Layout[] = [
  { remark: 6, replies: Infinity, code: 14, remarkWidth: 240, width: Infinity },
  { remark: 4, replies: 3, code: 10, remarkWidth: 200, width: 140 },
  { remark: 4, replies: 2, code: 7, remarkWidth: 135, width: 140 },
  { remark: 4, replies: 2, code: 7, remarkWidth: 135, width: 74 },
  { remark: 3, replies: 2, code: 5, remarkWidth: 70, width: 74 },
  { remark: 2, replies: 2, code: 3, remarkWidth: 70, width: 74 },
];

export function likelyFixesHeading(fixes: readonly LikelyFix[]): string {
  const remarks = fixes.length === 1 ? "this remark" : `these ${counted(fixes.length, "remark")}`;
  return fixes.some(({ isElsewhere }) => isElsewhere)
    ? `Your changes may fix ${remarks}.`
    : `You changed the lines of ${remarks}: fixed?`;
}

/** The fullest layout that `fits`, so that the remark's heading is still in sight when the question is asked. */
export function likelyFixAsText(fix: LikelyFix, text: string | undefined, fits: (block: string) => boolean): string {
  const blocks = LAYOUTS.map((layout) => laidOut(fix, text, layout));
  return blocks.find(fits) ?? blocks.at(-1)!;
}

function laidOut(fix: LikelyFix, text: string | undefined, most: Layout): string {
  const { id, at, by, claim, followups, change, evidence, isElsewhere, fixedIn, isKeptByNo, was } = fix;
  const cut = (line: string, width = most.width): string => line.length > width ? `${line.slice(0, width)}...` : line;
  const said = (text ?? claim).replace(/<!--[^]*?-->|<details[^]*<\/details>/g, "").split("\n")
    .filter((line) => line.trim());
  const remark = (said.length > 0 ? said : [claim]).map((line) => cut(line, most.remarkWidth));
  const replies = followups.filter(({ deleted }) => !deleted).map((one) => cut(`  ${one.by}: ${one.says}`));
  // In a long range, the lines that changed are the ones to see.
  const code = change.length > most.code ? change.filter(({ sign }) => sign !== " ") : change;
  return [
    [id, at, `(${by})`].filter(Boolean).join(" "),
    indent(atMost(remark, most.remark).join("\n"), "  > "),
    ...atMost(replies, most.replies),
    ...fixedIn ? [`  This change in ${fixedIn} fixed a related remark:`] : [],
    ...isElsewhere && !fixedIn ? ["  Its own lines are as they were. You changed this elsewhere in its file:"] : [],
    ...codeLines(code, most.code).map((line) => cut(line)),
    ...hasSeveralPoints(text ?? claim) ? ["  It has several points. Yes says that all of them are fixed."] : [],
    cut(`  Yes records fixed: ${evidence.map(evidenceLabel).join("; ")}`, most.width * 2),
    ...isKeptByNo ? [`  No keeps your verdict, ${was}, for the code as it is now.`] : [],
  ].join("\n");
}

/** If not all lines fit, the removed ones take at most half of the room, so that the new code is seen too. */
function codeLines(code: readonly ChangedLine[], most: number): string[] {
  const asText = ({ sign, number, text }: ChangedLine): string => `${String(number).padStart(6)}${sign} ${text}`;
  if (code.length <= most) return code.map(asText);
  const [removed, added] = [code.filter(({ sign }) => sign === "-"), code.filter(({ sign }) => sign === "+")];
  const old = removed.slice(0, Math.max((most - 1) >> 1, most - 1 - added.length));
  const shown = new Set([...old, ...added.slice(0, most - 1 - old.length)]);
  return [...code.filter((line) => shown.has(line)).map(asText), `... and ${code.length - shown.size} more`];
}

export function standingLines({ plan, left, unseen, toFix, isPublishable }: Standing): string[] {
  return [
    ...left > 0 ? [`${leftLabel(left)}.`] : [],
    ...unseen > 0 ? [`${unseenLabel(unseen)}.`] : [],
    ...toFix.length > 0 ? [`${counted(toFix.length, "remark")} to fix:`, ...remarkLines(toFix)] : [],
    // At the prompt, c plans again, and leaves the push out once there is nothing to push.
    ...blockerLines(plan, (way) => way.replace(/\b([Pp])lan again(?: with --no-push)?(?! with)/, "$1ress c")),
    ...isPublishable ? [`Ready to publish: ${stepTally(plan.steps)}.`] : [],
  ];
}

/** The last words on a terminal. `again` is the command that picks the round up. */
export function partingLines(
  { standing, report, isPlanUnpushed }: RoundResult,
  again: string,
  isAttended: boolean,
): string[] {
  const { plan, file, left, unseen, toFix, looksFixed, uncommitted } = standing;
  const open = [
    ...left > 0 ? [leftLabel(left)] : [],
    ...!report && unseen > 0 ? [unseenLabel(unseen)] : [],
    ...toFix.length > 0 ? [`${counted(toFix.length, "remark")} to fix`] : [],
    ...!report && plan.steps.length > 0 ? ["what is decided is not published yet"] : [],
  ];
  const hasStopped = open.length > 0 || plan.blockers.length > 0 || (isAttended && report?.remedy === "plan") ||
    (!report && looksFixed.length + uncommitted.length > 0);
  return [
    ...isPlanUnpushed
      ? [
        "The plan's commit is not pushed, since no fix went with it. Your next push takes it along.",
        "`git push` sends it now. Like any push, that may start the checks and the bots again, and dismiss approvals.",
      ]
      : [],
    ...hasStopped
      ? [`Saved in ${file}${open.map((one) => `; ${one}`).join("")}.`, `Next: ${again} goes on from here`]
      : [],
    ...!hasStopped && !report ? [nextCommand(plan, file)] : [],
  ];
}

/** With no terminal: where the round stands, and the command for each thing that is left. */
export function commandLines(standing: Standing): string[] {
  const { plan, file, uncommitted, looksFixed, toFix } = standing;
  return [
    ...uncommitted.length > 0 ? [`Commit your changes to ${uncommitted.join(", ")}, if they are fixes.`] : [],
    ...looksFixed.length > 0
      ? [`Your changes may fix ${counted(looksFixed.length, "remark")}. For each one that is fixed:`]
      : [],
    ...looksFixed.flatMap(({ id, at, claim, evidence, choice: { verdict, cite = [], gone = [] } }) => [
      `  ${
        worded(
          useCase("decide", [file, id, verdict, ...repeated("--cite", cite), ...repeated("--gone", gone)], {
            only: true,
          }),
          commandLineWording,
        )
      }`,
      `    ${at ?? ""} ${claim}`,
      `    ${evidence.map(evidenceLabel).join("; ")}`,
    ]),
    ...toFix.length > 0
      ? [
        `${counted(toFix.length, "remark")} to fix, by hand or with \`threadplan fix ${shellWord(file)}\`:`,
        ...remarkLines(toFix),
      ]
      : [],
    ...toFix.length === 0 || standing.left + plan.steps.length > 0 ? [nextCommand(plan, file)] : [],
  ];
}

function repeated(flag: string, values: readonly string[]): string[] {
  return values.flatMap((value) => [flag, value]);
}

export function listed(lines: readonly string[]): string[] {
  return atMost(lines, MOST_LISTED).map((line) => `  ${line}`);
}

function remarkLines(remarks: readonly Remark[]): string[] {
  return remarks.map(({ id, at, by, claim }) => `  ${at ?? id} (${by}) ${claim}`);
}

function atMost(lines: readonly string[], most: number): string[] {
  return lines.length > most ? [...lines.slice(0, most - 1), `... and ${lines.length - most + 1} more`] : [...lines];
}
