import Type, { type Static, type TObject, type TOptional, type TSchema } from "typebox";
import { closed, sha, text } from "../../../lib/schema-kit.ts";
import { Action, Entry, Key } from "../../triage/schema.ts";
import { AutomationRule } from "../../triggers/schema.ts";
import { Blocker, Step } from "../schema.ts";

const { Array: List, Enum, Optional } = Type;

/** A side is absent where that plan does not have the thing. */
function sides<S extends TSchema>(schema: S): { before: TOptional<S>; after: TOptional<S> } {
  return { before: Optional(schema) as TOptional<S>, after: Optional(schema) as TOptional<S> };
}

function comings<S extends TSchema>(schema: S): TObject<{ added: Type.TArray<S>; removed: Type.TArray<S> }> {
  return closed({ added: List(schema), removed: List(schema) });
}

const EntryChange = closed({
  key: Key,
  id: text("The thread's id, or else the comment's."),
  kind: Entry.properties.kind,
  by: Entry.properties.by,
  at: Entry.properties.at,
  url: Entry.properties.url,
  claim: text("What its first action asks for."),
  events: List(Enum(["new", "changed", "answered", "resolved", "reopened", "gone"]), {
    description: "What happened on the forge. `answered`: a reply of ours was published or reworded.",
  }),
  comments: List(closed({
    id: text("The id in the comment's URL."),
    change: Enum(["added", "edited", "deleted"]),
    by: text("The author."),
    says: text("An excerpt."),
    marked: Optional(
      Type.Boolean({ description: "It was published from another plan: someone else's, or a newer one." }),
    ),
  })),
  verdicts: List(closed({
    action: Type.Integer({ minimum: 1, description: "Which action, counted from 1." }),
    ...sides(Action),
  })),
  reply: Optional(closed(sides(text("The reply, or the planned title or description.")))),
  action_replies: Optional(List(closed({
    action: Type.Integer({ minimum: 1, description: "Which action, counted from 1." }),
    ...sides(text("The words for that request alone.")),
  }))),
  resolve: Optional(closed(sides(Type.Boolean({ description: "`false` leaves the thread as it is." })))),
  standing: Optional(Enum(["needs-you", "published"], {
    description: "`needs-you`: there is something new to read or decide. `published`: only your own answer is new.",
  })),
});

export const Difference = closed({
  version: Type.Literal(1),
  url: text("The pull request."),
  compared: Optional(closed(sides(text("A file or REV:PATH. There is no `before` for a first plan.")))),
  head: Optional(closed(sides(sha("The remote head.")))),
  final: Optional(closed(sides(sha("The final commit, where it is still to be pushed.")))),
  left: Optional(Type.Integer({ minimum: 0, description: "The requests that the later plan leaves to decide." })),
  conversations: List(EntryChange, { description: "Only those that differ." }),
  policy: List(closed({ setting: text("The field of the policy."), ...sides(Type.Unknown()) })),
  as: Optional(closed(sides(text("The account whose writes were classified.")))),
  triggers: List(closed({ name: text("The automation."), ...sides(List(AutomationRule)) })),
  blockers: comings(Blocker),
  steps: comings(Step),
  order: Optional(closed(sides(List(Step)), {
    description: "The kinds of write that both plans have, where their order or what they wake differs.",
  })),
}, { title: "threadplan difference" });

export type EntryChange = Static<typeof EntryChange>;
export type Difference = Static<typeof Difference>;
