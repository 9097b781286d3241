import Type, { type Static } from "typebox";
import { Doubts } from "../../core/triage/schema.ts";
import { VERDICTS } from "../../core/triage/verdicts.ts";
import { closed, text } from "../../lib/schema-kit.ts";
import { Failure } from "../failure-schema.ts";

const { Array: List, Boolean: Flag, Enum, Integer, Literal, Optional } = Type;

export const AgentProposal = closed({
  id: text("One request: an entry's key, or KEY.2 where the entry has several."),
  verdict: Enum(VERDICTS.filter((verdict) => verdict !== "undecided"), {
    description: "`uncertain` proposes nothing, and leaves the reason as a note.",
  }),
  reason: text("Why, in at most 500 characters and without links. The template's reply publishes it."),
  cite: Optional(
    List(
      text(
        "PATH:LINE or PATH:START-END at the final commit, from the top of the repository. In a shell, it may start at the current folder.",
      ),
    ),
  ),
  gone: Optional(List(text("PATH:LINE or PATH:START-END at the reviewed commit, whose text is gone."))),
  reply: Optional(text("The words to publish in place of the template's, without links.")),
});

export const AgentProposals = List(AgentProposal, { title: "threadplan proposals" });

export const ProposalResult = closed({
  id: text("The request, or the id as it was given if that names none."),
  ok: Flag({ description: "Whether it was recorded." }),
  code: Enum([
    "proposed",
    "noted",
    "decided",
    "invalid-item",
    "unknown-id",
    "ambiguous-id",
    "duplicate",
    "not-open",
    "already-decided",
    "conversation-changed",
    "bad-verdict",
    "bad-reason",
    "bad-reply",
    "bad-citation",
    "secret",
  ], { description: "The first three say what was recorded, and the others why nothing was." }),
  message: text("What became of it, or how to mend it."),
  verdict: Optional(Enum(VERDICTS)),
  doubts: Optional(Doubts),
});

const OUTCOME = {
  version: Literal(1),
  file: text("The plan. Empty if none was named and none was found."),
  results: List(ProposalResult, { description: "One for each item, in order." }),
  warnings: List(text("Something to look at.")),
  error: Optional(Failure),
};

export const Proposed = closed({
  ...OUTCOME,
  recorded: Integer({ description: "How many items were recorded." }),
  refused: Integer({ description: "How many were not." }),
}, { title: "threadplan propose result" });

export const DecideResult = closed({
  ...OUTCOME,
  results: List(ProposalResult, { description: "One for each request that was named, or decided with its group." }),
  decided_by: Enum(["person", "agent"]),
  dry_run: Flag({ description: "The plan was not changed." }),
  left: Optional(Integer({ description: "How many requests are left to decide." })),
  unseen_closings: Optional(Integer({ description: "How many threads the plan would close on a model's verdict." })),
}, { title: "threadplan decide result" });

export type AgentProposal = Static<typeof AgentProposal>;
export type ProposalResult = Static<typeof ProposalResult>;
export type Proposed = Static<typeof Proposed>;
export type DecideResult = Static<typeof DecideResult>;
