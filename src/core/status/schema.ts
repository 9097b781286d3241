import Type, { type Static } from "typebox";
import { closed, text } from "../../lib/schema-kit.ts";

const { Array: List, Enum, Integer, Optional } = Type;

const WaitingOn = closed({
  code: Enum([
    "merged",
    "closed",
    "draft",
    "conflicts",
    "behind",
    "changes-requested",
    "open-threads",
    "proposals",
    "unpublished-steps",
    "unpushed-commits",
    "checks-failing",
    "checks-running",
    "review-required",
    "review-requested",
    "bot-not-reviewed",
    "blocked",
    "unknown",
  ], {
    description: [
      "What is waited on, and in brackets whose turn that makes it. Without brackets, it is yours.",
      "merged, closed: it is over (nobody)",
      "draft, conflicts: it is a draft, or conflicts with its base",
      "behind: a rule requires a current branch",
      "changes-requested: `who` did (reviewers, once they are asked again or their open threads are answered)",
      "open-threads: `count` are open (reviewers, once each is answered, no fix is owed, and one is a person's)",
      "proposals: `count` proposals of a model wait in your plan",
      "unpublished-steps, unpushed-commits: your plan or branch has `count` that the forge lacks",
      "checks-failing: `count` checks of the head fail, required or not",
      "checks-running: `count` checks of the head have not ended (ci)",
      "review-required: a rule requires an approval (reviewers)",
      "review-requested: no rule does, but `who` was asked and nobody has approved (reviewers)",
      "bot-not-reviewed: `who` said that it made no review of the head (you, once nobody else has a turn)",
      "blocked: the forge holds it back for another reason (you, once nobody else has a turn)",
      "unknown: `who` could not be read (as for blocked, but ci while the forge works out mergeability)",
    ].join("\n"),
  }),
  who: Optional(text(
    "A reviewer's or a bot's login. For `unknown`, what could not be read: " +
      "pull-request, mergeability, reviews, checks, plan or local-commits.",
  )),
  count: Optional(
    Integer({ minimum: 1, description: "How many threads, proposals, steps, commits, checks or reviews." }),
  ),
});

const PullStatus = closed({
  url: text("The pull or merge request."),
  ready: Type.Boolean({ description: "Whether it can be merged, which is when `waiting_on` is empty." }),
  turn: Enum(["you", "reviewers", "ci", "nobody"], {
    description: "Who has to act: the first of these that has something to do. `you` is the author's side.",
  }),
  waiting_on: List(WaitingOn),
});

export const Status = closed({ pulls: List(PullStatus) }, { title: "threadplan status" });

export type WaitingOn = Static<typeof WaitingOn>;
export type PullStatus = Static<typeof PullStatus>;
export type Status = Static<typeof Status>;
