import type { Report } from "../../app/apply/schema.ts";
import { nounAt } from "../../core/model/noun.ts";
import { type Message, phrase, useCase, worded, type Wording } from "../../lib/phrase.ts";
import { shellWord } from "../wording.ts";
import type { Outcome } from "./outcome.ts";
import { unfinishedLines } from "./preview.ts";
import { verificationOutcome } from "./verify.ts";
import { capitalised, counted, countedIfAny, joined, stepCounts, stepTally } from "./words.ts";

export function reportOutcome(report: Report, file: string, wording: Wording): Outcome {
  const { steps, duplicates, notices, verification } = report;
  const unfinished = unfinishedLines(steps.filter(({ code }) => code !== "stopped"));
  const wrote = steps.some((step) => step.status === "done");
  const isDryRun = report.mode === "dry_run";
  const verified = verification && !verification.error ? verificationOutcome(verification) : undefined;
  const text = [
    isDryRun ? "Dry run: nothing was written." : outcomeSentences(report).join(" "),
    ...report.error && !isDryRun ? stoppedLines(steps) : [],
    ...unfinished,
    ...duplicates.map(({ entry, ids }) => `Duplicate: ${entry} has our reply more than once: ${ids.join(", ")}`),
    ...notices.map((notice) => `Note: ${notice}`),
    ...verified ? [verified.text] : [],
  ].join("\n");
  // An error has advice of its own.
  if (report.error) return { text, next: verified?.next };
  if (report.remedy) return { text, next: worded(nextAfter(report.remedy, file, report.url), wording) };
  if (verification || !wrote) return { text, next: verified?.next };
  return {
    text,
    next: `\`threadplan verify ${shellWord(file)}\` waits for the bots; \`threadplan plan ${
      shellWord(file)
    }\` starts the next round`,
  };
}

/** What this run did, what it did not, and what is still open. */
function outcomeSentences({ steps, counts, outcome, unseen_closings: unseen }: Report): string[] {
  const done = steps.filter(({ status }) => status === "done");
  const ofKinds = (...kinds: string[]): Report["steps"] => done.filter((step) => kinds.includes(step.do));
  const did = (verb: string, objects: readonly string[]): string[] =>
    objects.length > 0 ? [`${verb} ${joined(objects)}`] : [];
  const deeds = [
    ...did("posted", stepCounts(ofKinds("reply", "finding", "comment"))),
    ...did("made", stepCounts(ofKinds("edit", "metadata"))),
    ...did("added", stepCounts(ofKinds("react"))),
    ...did("resolved", countedIfAny(counts.resolved, "thread")),
    ...did("reopened", countedIfAny(counts.reopened, "thread")),
    ...ofKinds("push").map(() => "pushed your commits"),
    ...did("asked", ofKinds("request-review", "command").map(({ bot, reviewer }) => bot ?? reviewer ?? "a reviewer"))
      .map((asked) => `${asked} for a review`),
    ...did("started", stepCounts(ofKinds("run-workflow"))),
    ...did("repaired", countedIfAny(counts.encoding_repaired, "garbled reply", "garbled replies")),
  ];
  const unfinished = steps.filter((step) => step.do !== "submit" && !["done", "already"].includes(step.status)).length;
  const isDoubtful = steps.some(({ status }) => status === "unknown");
  const isIdle = steps.every(({ status }) => status === "already");
  const nothing = isIdle
    ? "Nothing was left to write."
    : `Nothing new ${isDoubtful ? "is confirmed" : "was published"}.`;
  return [
    deeds.length > 0 ? `${capitalised(joined(deeds))}.` : nothing,
    ...unseen
      ? [`${counted(unseen, "thread was", "threads were")} closed on a model's verdict that no person has seen.`]
      : [],
    ...outcome === "failed" ? ["The run stopped early."] : [],
    ...outcome === "partial" && unfinished > 0 ? [`${counted(unfinished, "step is", "steps are")} unfinished.`] : [],
    // The count leaves out threads that are newer than the plan or outside its scope, which `status` includes.
    ...counts.left_open > 0
      ? [`Of the threads that this plan covers, ${counted(counts.left_open, "is", "are")} still open.`]
      : [],
  ];
}

/** What a run that stopped has left behind. */
function stoppedLines(steps: Report["steps"]): string[] {
  const writes = steps.filter((step) => step.do !== "submit");
  const published = writes.filter(({ status }) => status === "done" || status === "already");
  const doubtful = writes.filter(({ status }) => status === "unknown");
  const unsent = writes.filter(({ code }) => code === "stopped");
  return [
    ...published.length > 0 ? [`Already public: ${stepTally(published)}`] : [],
    ...doubtful.length > 0 ? [`Sent, and possibly public: ${stepTally(doubtful)}`] : [],
    ...unsent.length > 0 ? [`Not sent: ${stepTally(unsent)}`] : [],
  ];
}

function nextAfter(remedy: NonNullable<Report["remedy"]>, file: string, url?: string): Message {
  const again = phrase`run ${useCase("apply", [file])} again; it sends only what is missing`;
  switch (remedy) {
    case "resume":
      return phrase`look at the ${nounAt(url)}, then run ${useCase("apply", [file], { resume: true })}`;
    case "allow-merge":
      return phrase`when the ${nounAt(url)} may merge, run ${useCase("apply", [file], { allowMerge: true })}`;
    case "permission":
      return phrase`put right what was denied, then ${again}`;
    case "apply":
      return again;
    case "plan":
      return phrase`run ${useCase("plan", [file])}, read what changed, and decide those entries again`;
  }
}
