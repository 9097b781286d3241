// Judges a history. Nothing in this folder may import the product, or a fault in it could excuse itself.
import { otherCopiesAreHeeded } from "./copies.ts";
import { noFindingIsPostedTwice, nothingIsPostedTwice } from "./duplicates.ts";
import { resolvesHaveEvidence } from "./evidence.ts";
import type { Finding, History } from "./history.ts";
import { noReviewStartsEarly } from "./order.ts";
import { nothingIsMissed, planningNeverWrites, typedRepliesSurvive } from "./planning.ts";
import { reportsAreTrue, runsFinish } from "./progress.ts";
import { onlyStepsAreWritten, wordsAreNeverLost, writesAreTimely } from "./steps.ts";
import { nothingOfOthersIsRemoved, targetsAreRight } from "./targets.ts";
import { nothingUnreadIsAnswered, nothingUnreadIsClosed } from "./unread.ts";

const RULES = [
  planningNeverWrites,
  nothingIsMissed,
  resolvesHaveEvidence,
  nothingIsPostedTwice,
  noFindingIsPostedTwice,
  nothingUnreadIsClosed,
  nothingUnreadIsAnswered,
  noReviewStartsEarly,
  onlyStepsAreWritten,
  writesAreTimely,
  targetsAreRight,
  nothingOfOthersIsRemoved,
  otherCopiesAreHeeded,
  wordsAreNeverLost,
  typedRepliesSurvive,
  reportsAreTrue,
  runsFinish,
];

export function check(history: History): Finding[] {
  return RULES.flatMap((rule) => [...rule(history)]);
}
