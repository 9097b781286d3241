// How far long work has come, as data. Each front end words it, and a terminal shows only the latest.

/** `about` names the pull request, where several are worked on at once. */
export type Activity = Work & { about?: string };

type Work =
  /** One more page of the forge's answers has arrived. */
  | { kind: "page" }
  | { kind: "reading"; threads: number; comments: number; reviews: number }
  | { kind: "counting"; work: CountedWork; done: number; total: number }
  /** These become public in one write. */
  | { kind: "publishing"; replies: number; findings?: number; inReview: boolean }
  /** `leftMs` is the longest that the wait can still last. */
  | { kind: "waiting"; leftMs: number; reasons: readonly string[] };

export type CountedWork =
  | "read-files"
  | "ask-judge"
  | "ask-challenger"
  | "draft"
  | "remove-draft"
  | "resolve"
  | "reply"
  | "finding"
  | "comment"
  | "edit"
  | "metadata"
  | "react"
  | "request-review"
  | "command"
  | "run-workflow";

/** A sentence is news that stays on the screen. An activity is replaced by the next one. */
export type Progress = string | Activity;
