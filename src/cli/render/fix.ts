import { type FixPreview, unconfinedTools } from "../../app/fix/approval.ts";
import type { FixReport } from "../../app/fix/fix.ts";
import { idsOf, type Left } from "../../core/fix/choose-fixes.ts";
import { formatPlace, shortSha } from "../../core/model/place.ts";
import { worded } from "../../lib/phrase.ts";
import { bareCommandLine, inCommandLineWords, shellWord } from "../wording.ts";
import type { Outcome } from "./outcome.ts";
import { counted, indent } from "./words.ts";

const MOST_NAMED = 4;
const UNCHECKED = "The fixes are unchecked: neither `checks` nor `fix_reviewer` is configured.";

export function previewAsText(preview: FixPreview): string {
  const { start, fixes, left, settings: { checks, fixer, reviewer, distrust } } = preview;
  const tools = unconfinedTools(preview);
  return lines(
    // What is to be approved comes last, so that it is in sight at the question.
    ...leftLines(left),
    `${counted(fixes.length, "fix", "fixes")} to commit locally, on top of ${shortSha(start)}:`,
    ...fixes.flatMap(({ fix, method }) => {
      const { asked, place } = fix[0]!;
      const heading = `  ${idsOf(fix).join(", ")}: ${asked.claim}`;
      if (method.by === "fixer") return [heading, `    by the fixer${place ? `, at ${formatPlace(place)}` : ""}`];
      const { path, range, old, lines: added } = method.replacement;
      return [
        heading,
        `    by its suggestion, at ${formatPlace({ path, lines: range })}`,
        ...old.map((line) => `    - ${line}`),
        ...added.map((line) => `    + ${line}`),
      ];
    }),
    fixer && `Fixer: ${fixer}`,
    reviewer && `Reviewer: ${reviewer}`,
    ...checks.map(({ name, run, paths }) =>
      `Check${name ? ` ${name}` : ""}${paths ? `, if ${paths.join(" or ")} changes` : ""}: ${run}`
    ),
    checks.length === 0 && !reviewer && UNCHECKED,
    distrust && `The head is untrusted: ${distrust}.`,
    distrust && checks.length > 0 && "The checks run in bubblewrap, without network or credentials.",
    ...tools.map((tool) => `Warning: ${tool} runs unconfined on this untrusted code, with your files and the network.`),
  );
}

export function fixOutcome({ commits, fixed, left, delivery, unchecked }: FixReport, plan: string): Outcome {
  if (!delivery) {
    const text = left.length > 0
      ? lines("No commit was made.", ...leftLines(left))
      : "Nothing is confirmed, so there is nothing to fix.";
    return { text };
  }
  const { branch, aside } = delivery;
  const text = lines(
    `${counted(commits.length, "commit")} on ${branch}:`,
    ...commits.map(({ sha, subject, fix }) =>
      `  ${shortSha(sha)} ${subject} (${idsOf(fix).join(", ") || "asked for by fix_reviewer"})`
    ),
    unchecked && UNCHECKED,
    ...leftLines(left),
    aside && `Your checkout is untouched, because ${aside.why}:`,
    ...aside?.commands.map((command) => `  ${worded(command, bareCommandLine)}`) ?? [],
    `${plan} now has ${counted(fixed.length, "more action")} fixed, and a push. Nothing is pushed yet.`,
  );
  return { text, next: `threadplan apply ${shellWord(plan)} --allow-push` };
}

/** Remarks that are left for the same reason share a line. */
function leftLines(left: readonly Left[]): string[] {
  if (left.length === 0) return [];
  const folded = new Map<string, Left>();
  for (const one of left) {
    const key = JSON.stringify([inCommandLineWords(one.reason), one.details]);
    folded.set(key, { ...one, ids: [...folded.get(key)?.ids ?? [], ...one.ids] });
  }
  const named = (ids: readonly string[]): string =>
    ids.length > MOST_NAMED
      ? `${ids.slice(0, MOST_NAMED - 1).join(", ")} and ${ids.length - MOST_NAMED + 1} more`
      : ids.join(", ");
  return [
    "Not fixed:",
    ...[...folded.values()].flatMap(({ ids, reason, details = [] }) => [
      `  ${named(ids)}: ${inCommandLineWords(reason)}`,
      ...details.map((line) => indent(line, "    | ")),
    ]),
  ];
}

function lines(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n");
}
