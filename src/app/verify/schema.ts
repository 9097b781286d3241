import Type, { type Static } from "typebox";
import { StepKind } from "../../core/plan/schema.ts";
import { Entry, Unreviewed } from "../../core/triage/schema.ts";
import type { FailureReport } from "../../lib/errors.ts";
import type { Message } from "../../lib/phrase.ts";
import { closed, sha, text } from "../../lib/schema-kit.ts";
import { Failure } from "../failure-schema.ts";

const { Array: List, Enum, Optional } = Type;

export const Verification = closed({
  version: Type.Literal(1),
  url: Optional(text("The pull request. Absent when the plan could not be read.")),
  final_sha: Optional(sha("The commit that was verified.")),
  outcome: Enum(["clean", "plan-again", "incomplete", "error"], {
    description: "`plan-again`: there is new feedback, or the head moved. It takes precedence over `incomplete`.",
  }),
  exit_code: Type.Integer({ minimum: 0, description: "The exit code of the command." }),
  settled: Type.Boolean({ description: "Nothing was pending, and the last two snapshots agreed." }),
  moved: Optional(text("How the head, or the pull request itself, differs from the plan's.")),
  feedback: List(text("Feedback that is new or has changed since the plan.")),
  feedback_details: Optional(List(
    closed({
      entry: Optional(text("The entry's key. Absent for a new conversation.")),
      kind: Entry.properties.kind,
      at: Optional(text("The file and line.")),
      comments: List(
        closed({ by: text("The author."), says: text("An excerpt."), url: text("Where to read it.") }),
        { description: "The comments that are new or edited." },
      ),
    }),
    { description: "One for each line of `feedback`, in the same order." },
  )),
  failed: List(closed({ name: text("The check."), url: text("Where to read it.") }), {
    description: "Checks that failed at the final commit, and that no later attempt replaced.",
  }),
  pending: List(text("Something that had not finished when the watch ended.")),
  missing: List(
    closed({ do: StepKind, entry: Optional(text("The entry's key.")), reason: text("What is there instead.") }),
    {
      description: "Planned steps whose effect is not there.",
    },
  ),
  unreadable: List(text("Something that the token may not read, and that is therefore not verified.")),
  breaches: List(text("A run showing that a write which the plan calls quiet started a review.")),
  unreviewed: Optional(List(Unreviewed)),
  notices: List(text("Something that the person should know.")),
  next: Optional(text("What to do about an outcome that is neither clean nor an error.")),
  error: Optional(Failure),
}, { title: "threadplan verification" });

export type Verification = Static<typeof Verification>;

/** A verification before a front end has put its messages into its own words. */
export interface Verified extends Omit<Verification, "next" | "error"> {
  next?: Message;
  error?: FailureReport;
}
