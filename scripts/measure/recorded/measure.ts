import { diffLines } from "diff";
import type { Plan } from "../../../src/core/plan/schema.ts";
import type { Action } from "../../../src/core/triage/schema.ts";
import { misapplied, posted, reviewBodies, unplanned } from "./audit.ts";
import type { Bench } from "./bench.ts";
import { dealDecisions } from "./decisions.ts";
import { advance } from "./load.ts";
import type { Recording } from "./recording.ts";

export interface Measurement {
  counts: Record<string, string | number>;
  misses: string[];
  /** Plans and previews, by the end of their file name. */
  files: Record<string, string>;
}

/** Plans, decides and applies, then applies and plans again. */
export async function measure(bench: Bench, recording: Recording): Promise<Measurement> {
  const { sandbox, pull, file, run, read, text } = bench;
  const files: Record<string, string> = {};
  const keep = async (stage: string): Promise<number> => {
    files[`${stage}.yaml`] = text();
    files[`${stage}.txt`] = await run(["show", file]);
    return text().split("\n").length - 1;
  };

  await run(["plan", pull.url]);
  const [fresh, freshLines] = [read(), await keep("fresh")];
  await decideTheRest(bench);
  const [decided, decidedLines] = [read(), await keep("decided")];
  const [requestsBeforeApply, writesBeforeApply] = [sandbox.requests.length, sandbox.writes.length];
  files["apply.txt"] = await run(["apply", file, "--yes"]);
  const [requests, writes] = [sandbox.requests.length, sandbox.writes.length];
  await run(["apply", file, "--yes"]);
  const rewrites = sandbox.writes.length - writes;
  await run(["plan", file]);
  await keep("applied");

  const { threads, comments } = recording;
  // A pull request without threads still needs an entry for each review body and general comment.
  // A request inside a body has no conversation of its own, so it gets half of a thread's allowance.
  const inBodies = actionsOf(fresh).filter(({ id }) => id).length;
  const limit = 80 + 20 * (threads.length || fresh.ledger.length) + 10 * inBodies;
  const misses = [...unplanned(recording, fresh), ...misapplied(recording, decided, pull)];
  if (writesBeforeApply > 0) misses.push(`${writesBeforeApply} writes before apply`);
  if (rewrites > 0) misses.push(`${rewrites} writes on the second apply`);
  if (read().steps.length > 0) misses.push(`${read().steps.length} steps in the second plan`);
  if (Math.max(freshLines, decidedLines) > limit) misses.push(`the plan has more than ${limit} lines`);
  const counts = {
    code: bench.hasHistory ? "git" : "stand-in",
    threads: threads.length,
    comments: threads.flatMap((thread) => thread.comments).length + comments.length,
    bodies: reviewBodies(recording).length,
    entries: fresh.ledger.length,
    actions: actionsOf(fresh).length,
    "by rule": actionsOf(fresh).filter(({ decided_by, evidence }) => decided_by === "rule" && evidence).length,
    replies: posted(recording, pull).length,
    resolves: sandbox.events.filter(({ name }) => name === "pull_request_review_thread.resolved").length -
      threads.filter(({ resolved }) => resolved).length,
    "requests (plan+decide, apply)": `${requestsBeforeApply}, ${requests - requestsBeforeApply}`,
    "2nd writes": rewrites,
    "lines fresh": freshLines,
    decided: decidedLines,
    limit,
  };
  return { counts, misses, files };
}

/** Decides one round, lets the next one happen, and finishes the job on the same plan file. */
export async function measureRounds(bench: Bench, later: Recording): Promise<Measurement> {
  const { sandbox, pull, file, run, read, text } = bench;
  await run(["plan", pull.url]);
  await decideTheRest(bench);
  const [before, earlierText] = [read(), text()];
  advance(sandbox, bench, later);
  await run(["plan", file]);
  const after = read();
  const files = { "carried.yaml": text(), "carried.txt": await run(["show", file]) };
  await decideTheRest(bench);
  const decided = read();
  await run(["apply", file, "--yes"]);

  const lost = before.ledger.filter(({ key, actions }) =>
    actions.some(({ decided_by, verdict }, index) =>
      decided_by === "person" && after.ledger.find((entry) => entry.key === key)?.actions[index]?.verdict !== verdict
    )
  );
  return {
    counts: {
      decisions: actionsOf(before).length,
      stale: actionsOf(after).filter(({ stale }) => stale).length,
      "new entries": after.ledger.length - before.ledger.length,
      replies: posted(later, pull).length,
      "lines changed": churn(earlierText, files["carried.yaml"]),
    },
    misses: [
      ...lost.map(({ key }) => `${key} lost its decision`),
      ...unplanned(later, after),
      ...misapplied(later, decided, pull),
    ],
    files,
  };
}

export async function decideTheRest({ pull, file, run, read }: Bench): Promise<void> {
  const decisions = dealDecisions(read(), pull);
  if (decisions.length > 0) await run(["decide", file, "--from", "-"], JSON.stringify(decisions));
}

/** As `git diff --numstat` counts them. */
export function churn(before: string, after: string): string {
  const parts = diffLines(before, after);
  const lines = (side: "added" | "removed"): number =>
    parts.reduce((sum, part) => sum + (part[side] ? part.count : 0), 0);
  return `+${lines("added")} -${lines("removed")}`;
}

function actionsOf({ ledger }: Plan): Action[] {
  return ledger.flatMap((entry) => entry.actions);
}
