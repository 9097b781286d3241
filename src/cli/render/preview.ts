// What a person reads before approving `apply`: a summary, every text, the details, and the summary again.
import type { Preview } from "../../app/apply/approval/auto-confirm.ts";
import type { Report } from "../../app/apply/schema.ts";
import { shortSha } from "../../core/model/place.ts";
import { countLeft } from "../../core/plan/left.ts";
import { summonsOf } from "../../core/plan/payloads.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { asksForReview, describeStep, publishesText } from "../../core/plan/steps.ts";
import { countUnseenClosings } from "../../core/plan/unseen.ts";
import { replyText } from "../../core/triage/replies/replies.ts";
import { grouped } from "../../lib/collections.ts";
import type { Worded } from "../../lib/phrase.ts";
import { doubtCounts, doubtLines } from "./attention.ts";
import { orderLines, wokenLabel } from "./order.ts";
import { takenLines } from "./summary.ts";
import { heading } from "./text.ts";
import {
  capitalised,
  counted,
  countedIfAny,
  evidenceLabel,
  indent,
  joined,
  leftLabel,
  stepsByEntry,
  stepTally,
  verdictsLabel,
} from "./words.ts";

type Steps = Report["steps"];

export function previewAsText(preview: Worded<Preview>, isDryRun: boolean): string {
  const { plan, viewer, steps, widenings, commits, envelope } = preview;
  const pending = steps.filter((step) => step.status === "pending");
  const byEntry = stepsByEntry(pending);
  const taken = plan.taken?.filter(({ entry }) => byEntry.has(entry)) ?? [];
  const already = steps.filter((step) => step.status === "already");
  const details = [
    ...takenLines({ ...plan, taken }),
    ...doubtLines(plan),
    ...already.length > 0 ? [`Already there: ${stepTally(already)}`] : [],
    ...pending.length > 0 && !isDryRun ? unfinishedLines(steps) : [],
    ...commits.length > 0 ? [`Commits to push to ${plan.target.head_ref}:`] : [],
    ...commits.map(({ sha, message }) => `  ${shortSha(sha)} ${message.split("\n", 1)[0]}`),
    ...pending.length > 0
      ? [...orderLines(plan), `Permissions of this run, whether or not the plan uses them: ${envelope.join(", ")}`]
      : [],
    ...(plan.policy.automations ?? []).map(({ name, reason }) => `Declared about ${name}: ${reason}`),
    ...widenings.map((widening) => `The plan allows more than the base branch's configuration: ${widening}`),
  ];
  const title = `${plan.target.url} at ${shortSha(plan.target.final_sha)}, as ${viewer.login}`;
  if (pending.length === 0) {
    return [title, `Nothing to publish; ${leftLabel(countLeft(plan))}.`, ...details].join("\n");
  }
  const summary = summaryOf(preview, pending, taken.length);
  return [[title, ...summary], [...textLines(plan, byEntry), ...commandLines(pending)], details, summary]
    .map((lines) => lines.join("\n")).filter(Boolean).join("\n\n");
}

function summaryOf({ plan, steps, commits, widenings }: Worded<Preview>, pending: Steps, taken: number): string[] {
  const ofKinds = (...kinds: string[]): Steps => pending.filter((step) => kinds.includes(step.do));
  const threads = (kind: string): string => countedIfAny(ofKinds(kind).length, "thread").join();
  const pendingNames = new Set(pending.map(describeStep));
  const pushed = commits.length > 0 ? counted(commits.length, "commit") : shortSha(plan.target.final_sha);
  const asked = pending.filter(asksForReview).flatMap(({ bot, reviewer }) => bot ?? reviewer ?? []);
  const unseen = countUnseenClosings(plan.ledger, pending);
  const rows = {
    Post: stepTally(ofKinds("reply", "finding", "comment", "edit", "metadata", "react", "command")),
    Ask: asked.length > 0 && `${joined(asked)} for a new review`,
    Close: threads("resolve") + (unseen > 0 ? `, ${unseen} on a model's verdict that no person has seen` : ""),
    Reopen: threads("reopen"),
    Push: ofKinds("push").length > 0 && `${pushed} to ${plan.target.head_ref}`,
    Wake: wokenLabel({ ...plan, steps: plan.steps.filter((step) => pendingNames.has(describeStep(step))) }),
    Check: [
      ...doubtCounts(plan),
      ...countedIfAny(taken, "choice taken from another plan", "choices taken from other plans"),
      ...countedIfAny(unfinished(steps).length, "step that will not be sent", "steps that will not be sent"),
      ...countedIfAny(
        widenings.length,
        "plan setting that allows more than the base branch does",
        "plan settings that allow more than the base branch does",
      ),
    ].join(", "),
    Left: leftLabel(countLeft(plan)),
  };
  return Object.entries(rows).flatMap(([label, value]) => value ? [`${`${label}:`.padEnd(8)}${value}`] : []);
}

/** A line for each entry. Entries that get the same text are listed together, above one copy of it. */
function textLines(plan: Plan, byEntry: ReadonlyMap<string, Steps>): string[] {
  const rows = plan.ledger.flatMap((entry) => {
    const own = byEntry.get(entry.key);
    if (!own) return [];
    const decided = verdictsLabel(entry.actions.filter(({ verdict }) => verdict !== "undecided"));
    const line = `${heading(entry)}: ${[decided, own.map((step) => step.do).join(", ")].filter(Boolean).join(" -> ")}`;
    const text = own.some(publishesText) ? replyText(entry) ?? "" : "";
    // `apply` can check neither an attestation nor a local run, so each is shown even where the text does not state it.
    const attested = entry.actions.flatMap(({ evidence = [] }) => evidence)
      .filter((piece) => "ran" in piece || ("attest" in piece && !text.includes(piece.attest))).map(evidenceLabel);
    return [{ line: [line, ...new Set(attested)].join("\n    "), text }];
  });
  // Those without a text come last, so that none of them seems to get the text below it.
  return grouped(rows, ({ text }) => [text]).sort(([a], [b]) => Number(!a!.text) - Number(!b!.text)).flatMap((same) => [
    ...same.length > 1 && same[0]!.text ? [`  These ${same.length} get the same text:`] : [],
    ...same.map(({ line }) => `  ${line}`),
    ...same[0]!.text ? [indent(compact(same[0]!.text, plan.target.url), "    | ")] : [],
  ]);
}

/** A comment that asks a bot for a review is published too, and belongs to no entry. */
function commandLines(pending: Steps): string[] {
  return pending.filter((step) => step.do === "command")
    .flatMap(({ bot }) => [`  A general comment for ${bot}:`, indent(summonsOf(bot), "    | ")]);
}

/** Drops empty lines, and the address of a link that leads where its label says, in the pull request's repository. */
function compact(text: string, pullUrl: string): string {
  const files = pullUrl.replace(/\/(?:pull|merge_requests)\/\d+$/, "/blob/");
  return text.split("\n").filter((line) => !/^>?\s*$/.test(line)).join("\n").replace(
    /(\[`([^`\n]+):(\d+)(?:-\d+)?`\])\(([^\s()]+)\)/g,
    (link, label: string, path: string, line: string, url: string) => {
      const target = url.startsWith(files) &&
        /^[0-9a-f]{40,64}\/([^?#]+)(?:\?plain=1)?#L(\d+)/.exec(url.slice(files.length));
      return target && target[1] === path && target[2] === line ? `${label}(...)` : link;
    },
  );
}

function unfinished(steps: Steps): Steps {
  return steps.filter((step) => step.reason && step.do !== "submit");
}

/** One line for each entry and reason. */
export function unfinishedLines(steps: Steps): string[] {
  return grouped(unfinished(steps), ({ status, entry, reason }) => [status, entry, reason]).map((group) => {
    const { status, entry, reason } = group[0]!;
    const writes = group.map((step) => describeStep({ ...step, entry: undefined })).join(", ");
    return `${capitalised(status)}: ${entry ? `${entry} (${writes})` : writes}: ${reason}`;
  });
}
