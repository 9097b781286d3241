// Promise 7, and the part of 8 that is about the forge.
import type { Change, Finding, History, Plan } from "./history.ts";
import {
  hasStep,
  isMarked,
  isRace,
  itemOf,
  lastBefore,
  lastPlanning,
  partsOf,
  publishedAt,
  publishesDraftNotes,
  says,
  wasDrafted,
  type Write,
  writesOf,
} from "./log.ts";

export function* onlyStepsAreWritten(history: History): Iterable<Finding> {
  for (const write of writesOf(history)) {
    const { given, flags, approved = 0 } = write.request.command;
    if (!given || write.do === "wake") continue;
    const isAllowed = !flags.dryRun && (write.tick > approved || write.do === "reopen" || write.do === "delete");
    if (!isAllowed || !isPlanned(write, given, history)) {
      yield { promise: "7", problem: `the plan does not cover this ${write.do} at tick ${write.tick}` };
    }
  }
}

function isPlanned(write: Write, plan: Plan, history: History): boolean {
  const { flags } = write.request.command;
  const has = (kind: string): boolean => plan.steps.some((step) => step.do === kind);
  const earlier = (test: (change: Change) => boolean): boolean =>
    history.changes.some((change) => change.tick < write.tick && !!change.request && test(change));
  switch (write.do) {
    case "draft":
    case "wake":
      return true;
    case "post":
    case "edit": {
      const { body, thread, verdict = "COMMENTED" } = write.comment;
      if (verdict !== "COMMENTED") return false;
      // A person's own words are for promise 8 to judge.
      if (!isMarked(write.comment)) {
        return !body || wasDrafted(write, history) || (has("command") && body === "bugbot run");
      }
      return partsOf(body).every(({ item, text }) => {
        const { reply, kind } = itemOf(plan, item)?.entry ?? {};
        const isInPlace = kind !== "thread" || thread === item;
        // Repairing garbled text is an edit with the words of the reply.
        const kinds = ["reply", "comment", "finding", ...write.do === "edit" ? ["edit"] : []];
        return hasStep(plan, item, ...kinds) && isInPlace &&
          (isPlannedText(text, reply!, kind!, history) || wasDrafted(write, history));
      });
    }
    case "delete":
      return write.comment.isDraft || !!flags.deleteDuplicates?.includes(write.comment.id);
    case "react":
      return plan.snapshot.some(({ id, comments }) =>
        hasStep(plan, id, "react") && comments.some((one) => one.id === write.comment.id)
      );
    case "resolve":
    case "reopen": {
      const inverse = write.do === "resolve" ? "reopen" : "resolve";
      const isUndo = hasStep(plan, write.thread, inverse) &&
        (earlier((one) => one.do === inverse && "thread" in one && one.thread === write.thread) ||
          followsAnonymousResolve(write, history));
      const isSideEffect = write.do === "reopen" &&
        (write.request.operations.includes("submitPullRequestReview") || publishesDraftNotes(write.request));
      return hasStep(plan, write.thread, write.do) || isUndo || isSideEffect;
    }
    case "push":
      return has("push") && !!flags.allowPush && write.value === plan.target.final_sha;
    case "title":
    case "description": {
      const isRestore = earlier((change) => change.do === write.do) &&
        history.changes.some((change) => change.do === write.do && !change.request && change.value === write.value);
      return hasStep(plan, write.do, "metadata") && (itemOf(plan, write.do)!.entry.reply === write.value || isRestore);
    }
    case "request-review":
      return has("request-review");
    case "reviewer-state":
      return false;
    case "state":
      // Someone else may close the last thread but one in the same instant.
      return !!flags.allowMerge ||
        history.changes.some((change) =>
          change.tick < write.tick && ["resolve", "delete"].includes(change.do) &&
          change.request?.command !== write.request.command && isRace(history, change, write.request)
        );
  }
}

/** If a bot resolves a thread in the same instant as we do, and the forge names no resolver, it looks like our resolve. */
function followsAnonymousResolve({ thread, tick }: Write & { thread: string }, history: History): boolean {
  const last = history.changes.findLast((one) => one.tick < tick && "thread" in one && one.thread === thread);
  return last?.do === "resolve" && !!last.isAnonymous &&
    history.requests.some((request) =>
      request.tick < tick && request.operations.includes("resolveReviewThread") && isRace(history, last, request)
    );
}

/** Outside a thread, a link or a heading stands above the words. Only the server's garbling excuses any other difference. */
function isPlannedText(text: string, reply: string, kind: string, { requests }: History): boolean {
  if (requests.some(({ fault }) => fault === "garbled text")) return says(text, reply);
  const preamble = kind === "finding" ? /^\*\*.*\n\n/ : /^Re: \S+\n\n(> .*\n\n)?/;
  return (kind === "thread" ? text : text.replace(preamble, "")) === reply.trim();
}

/** A plan is for one commit of an open pull request, and a resolve follows the reply that explains it. */
export function* writesAreTimely(history: History): Iterable<Finding> {
  for (const write of writesOf(history)) {
    const plan = write.request.command.given;
    if (!plan || !["post", "resolve", "push"].includes(write.do)) continue;
    const moved = lastBefore(history, "push", write.tick)!;
    const { head_sha, final_sha } = plan.target;
    const isAtPlan = moved.value === final_sha || (write.do !== "resolve" && moved.value === head_sha);
    const first = history.changes.find((change) =>
      change.tick < write.tick && (change.do === "state" && change.request !== write.request ||
        !isAtPlan && change.do === "push" && change.tick > lastPlanning(write.request.command).start &&
          change.value !== final_sha)
    );
    const promise = write.do === "resolve" ? "3" : "7";
    if (first && isRace(history, first, write.request)) yield { limit: "a write raced a push or a merge" };
    else if (first || !isAtPlan) yield { promise, problem: `a ${write.do} at tick ${write.tick} is for another state` };
    if (write.do === "resolve" && hasStep(plan, write.thread, "resolve") && hasStep(plan, write.thread, "reply")) {
      const isAnswered = history.changes.some((change) =>
        change.do === "post" && change.tick < write.tick && change.comment.thread === write.thread &&
        isMarked(change.comment) && change.comment.id !== itemOf(plan, write.thread)!.observation.published?.id
      );
      if (!isAnswered) yield { promise: "7", problem: `${write.thread} was resolved before its reply was published` };
    }
  }
}

export function* wordsAreNeverLost(history: History): Iterable<Finding> {
  for (const write of writesOf(history)) {
    const words = wordsUnder(write, history);
    if (!words) continue;
    if (isRace(history, words, write.request)) yield { limit: `a write raced a person's ${words.do}` };
    else {yield {
        promise: "8",
        problem: `the ${write.do} at tick ${write.tick} took what a person wrote at ${words.tick}`,
      };}
  }
}

/** The person's change that this write publishes, replaces or deletes. */
function wordsUnder(write: Write, history: History): Change | undefined {
  if (write.do === "title" || write.do === "description") {
    const last = lastBefore(history, write.do, write.tick)!;
    const { lineage } = write.request.command;
    const decided = lineage.findLast(({ keys }) => keys?.includes(write.do));
    const read = decided ? lastPlanning(decided) : lineage[0]!;
    return !last.request && last.tick > read.end ? last : undefined;
  }
  if (write.do !== "post" && write.do !== "edit" && write.do !== "delete") return undefined;
  if (write.do === "delete" && !write.comment.body && !publishedAt(history, write.tick).has(write.comment.id)) return;
  // What an earlier edit of ours replaced was judged at that edit.
  const since =
    writesOf(history).findLast((one) =>
      one.do === "edit" && one.comment.id === write.comment.id && one.tick < write.tick
    )?.tick ?? 0;
  return history.changes.find((change) =>
    !change.request && change.tick > since && change.tick < write.tick && "comment" in change &&
    [write.comment.id, write.do === "post" && write.comment.draft].includes(change.comment.id) &&
    !!change.comment.body && (change.do === "edit" || (change.do === "draft" && !isMarked(change.comment)))
  );
}
