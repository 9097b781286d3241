import Type, { type Static } from "typebox";
import { Blocker, StepKind } from "../../core/plan/schema.ts";
import type { FailureReport } from "../../lib/errors.ts";
import type { Message } from "../../lib/phrase.ts";
import { closed, text } from "../../lib/schema-kit.ts";
import { Failure } from "../failure-schema.ts";
import { Verification, type Verified } from "../verify/schema.ts";
import { UNFINISHED, type UnfinishedCode } from "./unfinished.ts";

const { Array: List, Enum, Optional } = Type;

function count(description: string): Type.TInteger {
  return Type.Integer({ minimum: 0, description });
}

const StepReport = closed({
  do: StepKind,
  entry: Optional(text("The entry's key.")),
  bot: Optional(text("The bot that is asked for a review.")),
  reviewer: Optional(text("The person who is asked for a review.")),
  workflow: Optional(text("The workflow that is run again.")),
  status: Enum(["pending", "done", "already", "held", "denied", "unknown"], {
    description: "`done`: by this run. `already`: before it. `pending`: a dry run would send it.",
  }),
  reason: Optional(text("Why it is held, denied or unknown.")),
  code: Optional(Enum(Object.keys(UNFINISHED) as UnfinishedCode[], { description: "That reason, for programs." })),
  url: Optional(text("The published comment.")),
});

export const Report = closed({
  version: Type.Literal(1),
  url: Optional(text("The pull request. Absent when the plan could not be read.")),
  mode: Enum(["dry_run", "execute"]),
  outcome: Enum(["completed", "partial", "failed"], {
    description: "`partial`: a step is unfinished, or text was repaired. `failed`: the run stopped.",
  }),
  exit_code: count("The exit code of the command."),
  counts: closed({
    in_scope: count("Conversations that the plan decides, and open threads in its scope."),
    replied: count("Replies and general comments that this run published or reworded."),
    reacted: count("Reactions that this run added."),
    resolved: count("Threads that this run resolved."),
    reopened: count("Threads that this run reopened as planned."),
    left_open: count("Threads in scope that are open now."),
    resolve_denied: count("Resolves that the forge refused."),
    encoding_repaired: count("Replies that arrived garbled and were repaired."),
  }),
  unseen_closings: Optional(count(
    "Threads that this run resolved, or a dry run would, on a model's verdict that no person confirmed. Absent if none.",
  )),
  steps: List(StepReport),
  duplicates: List(closed({ entry: text("The entry's key."), ids: List(text("A comment's id.")) }), {
    description: "Replies that stand more than once. They are never deleted unasked.",
  }),
  remedy: Optional(
    Enum(["resume", "allow-merge", "permission", "apply", "plan"], {
      description: "What to do first about the unfinished steps.",
    }),
  ),
  blockers: Optional(List(Blocker, { description: "What blocked the plan, if something did." })),
  notices: List(text("Something that the person should know.")),
  error: Optional(Failure),
  verification: Optional(Verification),
}, { title: "threadplan apply report" });

export type Report = Static<typeof Report>;

/** The report, and a step of it, before a front end has put their messages into its own words. */
export type ApplyResult = Omit<Report, "steps" | "notices" | "error" | "verification"> & {
  steps: StepResult[];
  notices: Message[];
  error?: FailureReport;
  verification?: Verified;
};
export type StepResult = Omit<Static<typeof StepReport>, "reason"> & { reason?: Message };
