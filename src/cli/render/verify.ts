import type { Verified } from "../../app/verify/schema.ts";
import { shortSha } from "../../core/model/place.ts";
import { describeStep } from "../../core/plan/steps.ts";
import type { Worded } from "../../lib/phrase.ts";
import type { Outcome } from "./outcome.ts";
import { counted } from "./words.ts";

export function verificationOutcome(verification: Worded<Verified>): Outcome {
  const { outcome, final_sha = "", moved, feedback, failed, pending, missing, unreadable, breaches, notices } =
    verification;
  const lines = (label: string, texts: readonly string[]): string[] => texts.map((text) => `${label}: ${text}`);
  const text = [
    outcome === "clean"
      ? `Verified at ${shortSha(final_sha)}: every step is there, no check failed, and no new feedback came.`
      : headline(verification),
    ...lines("Moved", moved ? [moved] : []),
    ...feedback.flatMap((sentence, index) => feedbackLines(sentence, verification.feedback_details?.[index])),
    ...lines("Failed", failed.map(({ name, url }) => `${name} ${url}`.trim())),
    ...lines("Pending", pending),
    ...lines("Missing", missing.map((step) => `${describeStep(step)}: ${step.reason}`)),
    ...lines("Cannot read", unreadable),
    ...lines("Out of order", breaches),
    ...lines("Note", notices),
  ].join("\n");
  return { text, next: verification.next };
}

function headline({ feedback, moved }: Worded<Verified>): string {
  if (feedback.length > 0) return `Not verified: there is news in ${counted(feedback.length, "conversation")}.`;
  return moved
    ? "Not verified: the plan is out of date."
    : "Not verified: something failed, is missing or is unfinished.";
}

/** Who said what, and where. The sentence alone is left for a change with no words, such as a deletion. */
function feedbackLines(sentence: string, details?: NonNullable<Verified["feedback_details"]>[number]): string[] {
  if (!details?.comments.length) return [`Feedback: ${sentence}`];
  const { entry, kind, at, comments } = details;
  const what = entry ? sentence : `new ${kind === "description" ? "review in the description" : kind}`;
  return [
    `Feedback: ${what}${at ? `${entry ? "," : ""} at ${at}` : ""}`,
    ...comments.flatMap(({ by, says, url }) => [`  ${by}: ${says}`, `    ${url}`]),
  ];
}
