import Type, { type Static } from "typebox";
import { BOTS } from "../../core/model/bots/known-bots.ts";
import { StepKind } from "../../core/plan/schema.ts";
import { POLICY_FIELDS, StandingAnswer } from "../../core/triage/schema.ts";
import { VERDICTS } from "../../core/triage/verdicts.ts";
import { closed, shaped, text } from "../../lib/schema-kit.ts";

const { Array: List, Boolean: Flag, Enum, Optional } = Type;

const COMMANDED_BOTS = BOTS.filter(({ rereview }) => rereview && "command" in rereview).map((bot) => bot.id);

const NamedCheck = closed({
  name: shaped("What replies and decisions call it.", "^\\S(?:[^\\r\\n]{0,58}\\S)?$", "one short line, such as unit"),
  run: shaped("The shell command.", "\\S", "a shell command"),
  paths: Optional(List(shaped("A folder or a glob.", "^[^\\s/]", "a folder or a glob inside the repository"), {
    minItems: 1,
    description: "It runs only after a fix that changes one of these. Without them, it runs after each fix.",
  })),
  timeout: Optional(
    Type.Number({ exclusiveMinimum: 0, maximum: 86_400, description: "The seconds that it may take." }),
  ),
});

export const Config = closed({
  version: Optional(Type.Literal(1)),
  scope: Optional(POLICY_FIELDS.scope),
  resolve: Optional(POLICY_FIELDS.resolve),
  drift: Optional(POLICY_FIELDS.drift),
  writers: Optional(POLICY_FIELDS.writers),
  bots: POLICY_FIELDS.bots,
  strict: POLICY_FIELDS.strict,
  rereview: POLICY_FIELDS.rereview,
  reactions: POLICY_FIELDS.reactions,
  answer_bot_reviews: POLICY_FIELDS.answer_bot_reviews,
  automations: POLICY_FIELDS.automations,
  language: POLICY_FIELDS.language,
  lessons: Optional(shaped(
    "The file on the base branch whose lessons a model gets. The default is REVIEW-LESSONS.md.",
    "^(?!/|(?:.*/)?\\.\\.(?:/|$))[^\\x00-\\x1f]+$",
    "a path inside the repository, such as docs/lessons.md",
  )),
  templates: POLICY_FIELDS.templates,
  answers: Optional(List(StandingAnswer, { description: "Standing answers to bots, for every pull request." })),
  commands: Optional(
    List(Enum(COMMANDED_BOTS), { description: "The bots that may be asked for a review by a comment." }),
  ),
  forbid: Optional(List(StepKind, { description: "Steps that no apply may carry out, whatever a plan says." })),
  auto_confirm: Optional(Enum(["off", "reply_only", "preapproved"], {
    description: "`reply_only`: at most ten replies, and no code. `preapproved`: all but changes to API, migrations, " +
      "auth or operations; it counts only in your own configuration.",
  })),
  max_findings: Optional(
    Type.Integer({ minimum: 0, description: "The most threads that one tool's findings keep open." }),
  ),
  trusted_tools: Optional(
    List(text("A tool whose findings count as fixed once its report lacks them, even in an unchanged file.")),
  ),
  checks: Optional(List(Type.Union([text("A shell command that has to pass after each fix."), NamedCheck]))),
  fixer: Optional(text("A shell command that makes a fix. It counts only in your own configuration.")),
  fix_reviewer: Optional(text("A shell command that reviews the fixes. It counts only in your own configuration.")),
  trusted_authors: Optional(List(text("A login whose pull requests' code may run outside a sandbox."))),
}, { title: "threadplan configuration" });

const CHOICE = {
  verdict: Enum([...VERDICTS, "keep", "accept"], {
    description: "`keep` reaffirms the present verdict, and `accept` takes the proposal.",
  }),
  reply: Optional(text("The text to publish, or `none`.")),
  cite: Optional(List(text("PATH:LINE or PATH:START-END at the final commit."))),
  gone: Optional(List(text("PATH:LINE or PATH:START-END at the reviewed commit, whose text is gone."))),
  suggestion: Optional(Flag({ description: "The comment's suggestion is applied." })),
  check: Optional(List(text("The name of a check that passed."))),
  run_check: Optional(List(text("The name of a configured check, which is run now and has to pass."))),
  attest: Optional(text("What the deciding person vouches for.")),
  accepted: Optional(text("The id or URL of the comment that accepts our answer.")),
  hints: Optional(Flag({ description: "Lets `accept` of several requests take hints too." })),
  only: Optional(Flag({ description: "Leaves the rest of its group undecided." })),
};

export const Decision = closed({
  id: text(
    "An entry's key, one of its actions (KEY.2), its undecided ones (KEY.rest), or any id of its thread or comments.",
  ),
  ...CHOICE,
  reason: Optional(
    text("Why. An agent's decision needs it, and a person's takes none. The template's reply publishes it."),
  ),
});

export const BatchDecision = closed({
  batch: text("The name of a batch. A member for which the decision does not hold stays undecided."),
  ...CHOICE,
});

export const Decisions = List(Type.Union([Decision, BatchDecision]), { title: "threadplan decisions" });

export type Config = Static<typeof Config>;
export type Decision = Static<typeof Decision>;
export type BatchDecision = Static<typeof BatchDecision>;
