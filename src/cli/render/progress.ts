import type { Activity, CountedWork, Progress } from "../../lib/progress.ts";
import { counted, countedIfAny, joined } from "./words.ts";

const WORK: Readonly<Record<CountedWork, string>> = {
  "read-files": "Reading files",
  "ask-judge": "Asking the judge",
  "ask-challenger": "Asking the challenger",
  "draft": "Drafting replies",
  "remove-draft": "Removing draft replies",
  "resolve": "Resolving",
  "reply": "Sending replies",
  "finding": "Sending findings",
  "comment": "Sending general comments",
  "edit": "Sending edits",
  "metadata": "Sending title and description",
  "react": "Sending reactions",
  "request-review": "Sending review requests",
  "command": "Sending bot commands",
  "run-workflow": "Sending workflow runs",
};

/** For a log or a program, where each report stays as a line. The report of each page is left out, as there are many. */
export function progressAsLines(write: (line: string) => void): (progress: Progress) => void {
  return (progress) => {
    if (typeof progress === "string") write(progress);
    else if (progress.kind !== "page") write(activityLabel(progress));
  };
}

/** `elapsedMs` is the time since the activity was reported. */
export function activityLabel(activity: Exclude<Activity, { kind: "page" }>, elapsedMs: number = 0): string {
  return [activity.about, workLabel(activity, elapsedMs)].filter(Boolean).join(": ");
}

function workLabel(activity: Exclude<Activity, { kind: "page" }>, elapsedMs: number): string {
  switch (activity.kind) {
    case "reading": {
      const read = [
        ...countedIfAny(activity.threads, "thread"),
        ...countedIfAny(activity.comments, "general comment"),
        ...countedIfAny(activity.reviews, "review"),
      ];
      return read.length > 0 ? `Read ${joined(read)} so far` : "Reading";
    }
    case "counting":
      return `${WORK[activity.work]}: ${activity.done} of ${activity.total}`;
    case "publishing": {
      const { replies, findings = 0, inReview } = activity;
      const texts = joined([...countedIfAny(replies, "reply", "replies"), ...countedIfAny(findings, "new thread")]);
      return `Publishing ${texts}${inReview ? " in one review" : replies > 1 ? " together" : ""}`;
    }
    case "waiting": {
      const seconds = Math.max(0, Math.ceil((activity.leftMs - elapsedMs) / 1000));
      const left = seconds < 600 ? `${seconds} s` : counted(Math.ceil(seconds / 60), "minute");
      return `Waiting (${left} left): ${activity.reasons.join("; ")}`;
    }
  }
}
