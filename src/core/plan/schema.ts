import Type, { type Static } from "typebox";
import { closed, sha, text } from "../../lib/schema-kit.ts";
import { Action, Entry, Key, Observation, Policy, Unreviewed } from "../triage/schema.ts";
import { Trigger, Triggers } from "../triggers/schema.ts";

const { Array: List, Enum, Literal, Optional } = Type;

export const Target = closed({
  url: text("The pull request."),
  title: text("Its title, for the reader."),
  repository_id: text("The repository's permanent id, since a name can be reused."),
  base_ref: text("The base branch."),
  head_repository_id: Optional(text("The id of the repository that holds the head branch.")),
  head_ref: text("The head branch."),
  head_sha: sha("The remote head when the plan was made."),
  final_sha: sha("The commit at which all evidence holds."),
});

// To add a kind of step, follow the type checker's errors and then this list, since the checker misses some places.
// Search for a similar kind too: "react" belongs to an entry, and "run-workflow" does not.
// 1. Derive it in steps.ts, and name any new field in `describeStep`, the report and the diff. Deriving is offline, so
//    what it needs from the forge goes in the plan: app/plan/derive.ts fills that, and app/apply/preflight/ checks it.
// 2. Place it in core/triggers/order.ts. If automation can hear it, also add it to payloads.ts, and in core/triggers/
//    to writes.ts, hooks.ts, workflows/events.ts, gitlab-ci/pipelines.ts and bots/mod.ts.
// 3. Add its `Write` to forge/ports.ts and to each adapter's writer, and have each reader read its effect.
// 4. In app/apply/, allow it in approval/allowed-writes.ts, see its effect in engine/standing.ts, and say in
//    recovery/unconfirmed-writes.ts if a repeat is harmless. Send it from steps/: a single public request goes in both
//    `DIRECT_KINDS` and `writeOf`. An approval of its own is an option in `Grants`, lib/phrase.ts, cli/ and mod.ts.
// 5. Add it to effects.ts and woken.ts in app/verify/, and to words.ts and order.ts in cli/render/.
// 6. Add it to the sandbox, tests/contract and tests/simulation/checker/steps.ts, and run `npm run schemas`.
export const StepKind = Enum([
  "push",
  "reply",
  "edit",
  "comment",
  "finding",
  "submit",
  "metadata",
  "react",
  "resolve",
  "reopen",
  "request-review",
  "command",
  "run-workflow",
]);

const REVIEWER = text("The person who is asked for a review, having requested changes.");
const AFTER = text("The last request that this person had when the plan was made.");

export const Step = closed({
  do: StepKind,
  entry: Optional(Key),
  bot: Optional(text("The bot that is asked for a review.")),
  reviewer: Optional(REVIEWER),
  after: Optional(AFTER),
  workflow: Optional(text("The workflow that is run again.")),
  via: Optional(Literal("submit", { description: "This general comment rides in the review's body." })),
  direct: Optional(Literal(true, { description: "This reply or finding is public as soon as it is sent." })),
  trigger: Trigger,
  covered: Optional(Type.Boolean({ description: "Whatever it would wake is paused, or is a guess that was waived." })),
});

export const Replacement = closed({
  workflow: text("The workflow's path."),
  checks: List(text("A check whose output has expired."), { minItems: 1 }),
}, { description: "A workflow that a strict plan runs on the final commit, to replace expired outputs." });

const UNVERIFIED = ["checks-unreadable", "review-running", "malformed-marker"] as const;

export const Unverified = closed({
  code: Enum(UNVERIFIED),
  about: text("The forge's refusal, the review's name, or the comment's URL."),
}, { description: "Something that keeps a strict plan from knowing the whole review." });

export const Blocker = closed({
  code: Optional(Enum([...UNVERIFIED, "undecided", "output-expired"], {
    description: [
      "For a blocker of a strict plan: its kind. `apply` checks the first three again before its first write.",
      "checks-unreadable: the token may not read checks",
      "review-running: a known bot's check or a reviewing job has not ended; plain CI does not count",
      "malformed-marker: a comment by you or one of `writers` has a marker that cannot be read",
      "undecided: a request is undecided, uncertain or stale",
      "output-expired: a check's output expired undecided, and no step can replace it",
    ].join("\n"),
  })),
  problem: text("Why the plan cannot be applied."),
  ways_out: List(text("One thing that would unblock it.")),
});

export const Disagreement = closed({
  entry: Key,
  action: Type.Integer({ minimum: 1, description: "Which of the entry's actions, counted from 1." }),
  source: text("The plan that was merged in."),
  verdict: Action.properties.verdict,
  seen: Optional(Action.properties.seen),
  decided_by: Action.properties.decided_by,
  evidence: Action.properties.evidence,
  accepted: Action.properties.accepted,
  reply: Optional(text("The reply that was typed there.")),
}, { description: "What another plan said where yours stands. Nothing is published from it." });

export const Taken = closed({
  entry: Key,
  action: Optional(Disagreement.properties.action),
  part: Enum(["verdict", "reply", "resolve"], { description: "A verdict comes with its evidence and acceptance." }),
  source: Disagreement.properties.source,
}, { description: "Something in the ledger that came from another plan." });

export const ChangesRequested = closed({
  by: Optional(text("The reviewer. Absent where the forge does not say who.")),
  url: Optional(text("Their review.")),
}, { description: "A request for changes that its reviewer has not taken back, and that nobody has dismissed." });

export const Plan = closed({
  version: Literal(1),
  target: Target,
  policy: Policy,
  changes_requested: Optional(List(ChangesRequested)),
  unreviewed: Optional(List(Unreviewed)),
  ledger: List(Entry, { description: "One entry for each conversation. This is the part that people edit." }),
  disagreements: Optional(List(Disagreement, { description: "Deciding an action again clears its own." })),
  dismissed: Optional(List(text("The fingerprint of a disagreement that was answered, and is not raised again."))),
  taken: Optional(List(Taken, { description: "Deciding or rewording one makes it your own." })),
  steps: List(Step, { description: "Derived from the rest, in order." }),
  blockers: List(Blocker),
  rereview: Optional(List(text("A bot that has yet to be asked about the final commit."))),
  ask_again: Optional(List(closed({
    reviewer: REVIEWER,
    after: Optional(AFTER),
    was_asked: Optional(Literal(true, { description: "They were, or may have been, asked about the final commit." })),
  }))),
  replacements: Optional(List(Replacement)),
  unverified: Optional(List(Unverified)),
  triggers: Triggers,
  snapshot: List(Observation),
}, { title: "threadplan plan" });

export type Target = Static<typeof Target>;
export type Step = Static<typeof Step>;
export type Replacement = Static<typeof Replacement>;
export type Unverified = Static<typeof Unverified>;
export type Blocker = Static<typeof Blocker>;
export type Disagreement = Static<typeof Disagreement>;
export type Taken = Static<typeof Taken>;
export type Plan = Static<typeof Plan>;
