import Type, { type Static } from "typebox";
import { closed, sha, shaped, text } from "../../lib/schema-kit.ts";
import { NOTICE_REASONS } from "../model/bots/profile.ts";
import { LEVELS } from "../model/requests/severity.ts";
import { SHELVINGS } from "../model/review.ts";
import { Declaration } from "../triggers/schema.ts";
import { placeholdersOf, type TextName, TEXTS } from "./replies/texts.ts";
import { isSpoken, MEANINGS, RESOLVE_POLICIES, VERDICTS } from "./verdicts.ts";

const { Array: List, Boolean: Flag, Enum, Optional, Union } = Type;

export const STALE_CODES = [
  "changed",
  "evidence",
  "commit",
  "acceptance",
  "reopened",
  "closed",
  "withdrawn",
  "edited",
  "code",
  "replied",
] as const;

const DOUBTS = [
  "out-of-scope",
  "person-joined",
  "typed-reply",
  "objection",
  "unfinished",
  "no-refusal",
  "unprovable",
  "no-code",
  "weak-citation",
  "partial",
  "reopened",
  "contradicted",
  "uncertain",
  "code-changed",
  "speaks-for-you",
  "far-proof",
] as const;

export type Doubt = (typeof DOUBTS)[number];

export const Doubts = List(Enum(DOUBTS), {
  description: "Why a model's verdict needs a person, though its evidence holds.",
});

export const Key = shaped(
  "An entry's key. It never changes once given.",
  "^[a-z0-9][a-z0-9-]*$",
  "a key such as cart-3fa9",
);
const Seen = shaped("The fingerprint of a conversation.", "^[0-9]+-[0-9a-f]{12}$", "left as `plan` wrote it");
const Place = shaped("PATH:LINE or PATH:START-END.", "^.+:[1-9][0-9]*(-[1-9][0-9]*)?$", "PATH:LINE or PATH:START-END");
const NON_BLANK = { pattern: "\\S", patternErrorMessage: "must not be blank" };

export const Evidence = Union([
  closed({ at: Place, quote: text("Text that stands there at the final commit.", NON_BLANK) }),
  closed({
    gone: text("Text that was there at the reviewed commit, and is gone.", NON_BLANK),
    from: text("The file that held it."),
  }),
  closed({ suggestion: text("The id of the comment whose suggestion is applied at its anchor.") }),
  closed({ check: text("The name of a check that passed at the final commit.") }),
  closed({
    ran: text("The name of a configured check that passed on the deciding person's machine.", NON_BLANK),
    sha: sha("The commit that it ran on. It lapses when the code changes."),
  }),
  closed({ findings: text("The tool whose complete report lacks it."), sha: sha("The commit of that report.") }),
  closed({
    attest: text("What the deciding person vouches for.", NON_BLANK),
    sha: Optional(sha("The commit it was said of. It lapses when the thread's file changes.")),
  }),
]);

export const Acceptance = Union([
  closed({
    comment: text("The id of the comment that accepts our answer."),
    hash: Optional(text("That comment's fingerprint. An edit revokes the acceptance.")),
  }),
  closed({ resolved_by: text("Who resolved the thread after our reply.") }),
]);

const Anchor = Enum(["changed", "symbol", "ambiguous", "lost"], {
  description:
    "What became of the commented lines: changed in place, found by a name in them, in several places, or not found.",
});

const ANSWERED = {
  bot: text("The bot's login.", NON_BLANK),
  rule: text("Its rule, as an action's `rule` has it. Letter case does not matter.", NON_BLANK),
  paths: Optional(List(text("A folder or a glob.", NON_BLANK), { minItems: 1, description: "Only in these files." })),
};

export const StandingAnswer = closed({
  ...ANSWERED,
  reply: text("The words to publish. They also attest the verdict.", {
    pattern: "^(?!\\s*(?:none|None|NONE)?\\s*$)",
    patternErrorMessage: "must be the words to publish",
  }),
}, { description: "Declines every remark that a bot makes under one rule." });

export const Proposal = closed({
  verdict: Enum(VERDICTS),
  by: Enum(["rule", "judge", "agent", "memory", "reviewer", "configuration"], {
    description: "`reviewer`: a reviewer's own verdict file. `configuration`: a standing answer.",
  }),
  reason: text("What suggests it."),
  evidence: Optional(List(Evidence)),
  reply: Optional(text("An agent's words, to publish in place of the template's.")),
  hint: Optional(Flag({ description: "It is only worth a look. A bulk `accept` takes it only when asked to." })),
  doubts: Optional(Doubts),
  sha: Optional(sha("The final commit when an agent proposed it.")),
}, { description: "A verdict for a person to `accept`. Its evidence held when it was made. It yields no steps." });

const Challenge = closed({
  outcome: Enum(["upheld", "disputed", "unanswered"], {
    description: "Unless it is `upheld`, the model's verdict is only a proposal.",
  }),
  reason: text("What the challenger said, or why it gave no usable answer. Only a person can make it a reply."),
  of: text("The hash of what was challenged. A challenge of anything else does not count."),
  code: Optional(closed({
    files: List(text("A file that the remark is about, or that was cited or read.")),
    hash: text("The hash of their contents."),
  }, { description: "The code that it was about. The challenge lapses when that changes." })),
}, { description: "A second model's attempt to show that a model's closing verdict or proposal is wrong." });

const Given = closed({
  verdict: Enum(VERDICTS, {
    description: "The verdict that was recorded. If the action has another, it was edited by hand.",
  }),
  sha: sha("The commit at which the verdict was made, or at which the evidence of a fix was last checked."),
  from: Optional(text("The action that the verdict was copied from, by its group or by memory.")),
  support: Optional(text("A hash of each piece of evidence, and of the reason and the acceptance, as recorded.")),
  words: Optional(text("A hash of the reply that an agent gave with its verdict. Any other reply is a person's.")),
}, { description: "What threadplan recorded with a verdict. Leave it as it is when you edit the verdict." });

export const Action = closed({
  claim: text("What is asked for, in short."),
  id: Optional(text("Tells this request from the conversation's others in later rounds.")),
  at: Optional(text("The file and line that this request is about.")),
  was: Optional(text("Its place at the reviewed commit, where that is another.")),
  anchor: Optional(Anchor),
  severity: Optional(text("The reviewer's own word for it.")),
  level: Optional(Enum(LEVELS, {
    description: [
      "Its severity on one scale for all reviewers. Of several labels, the highest counts. Other words for each:",
      "nit: nitpick, trivial, P4",
      "low: minor, optional, non-blocking, advisory, info, note, P3",
      "medium: moderate, warning, remediation recommended, review recommended, P2",
      "high: major, important, blocking, error, action required, P1",
      "critical: blocker, P0",
    ].join("\n"),
  })),
  rule: Optional(
    text(
      "The reviewer's rule: a linter's name for it, or else a bot's title for the remark. In a known tool's " +
        "title, `*` stands for a name from the code. A person's remark, a summary and a vague title have none.",
    ),
  ),
  batch: Optional(text("Names this reviewer's remarks under the same rule, so that one decision can cover them.")),
  overwritten: Optional(
    sha("A bot's later run took it out of the comment. This was the head when it last stood there."),
  ),
  shelved: Optional(Enum(SHELVINGS, {
    description: "It was set aside on the forge: its review was dismissed, or it was hidden or struck through.",
  })),
  verdict: Enum(VERDICTS, { description: VERDICTS.map((name) => `${name}: ${MEANINGS[name]}`).join("\n") }),
  seen: Seen,
  decided_by: Optional(Enum(["person", "rule", "judge", "agent", "findings", "memory", "configuration"])),
  standing_answer: Optional(closed(ANSWERED, { description: "The answer in the configuration that decided it." })),
  given: Optional(Given),
  stale: Optional(text("Why this decision yields no steps until it is reaffirmed.")),
  stale_code: Optional(Enum(STALE_CODES, {
    description: [
      "The kind of reason that `stale` gives, for programs.",
      "changed: the conversation gained, lost or edited a comment",
      "evidence: the evidence is missing or no longer holds",
      "commit: the reply names, or would name, a commit that a force-push dropped",
      "acceptance: the accepting comment was edited or deleted",
      "reopened: someone reopened a thread that was resolved",
      "closed: a person resolved a thread that the verdict leaves open",
      "withdrawn: our reply was deleted, or rewritten without its marker",
      "edited: in a strict plan, a bot changed its status text; or a merge put a verdict over your draft",
      "code: the code changed after the verdict, and before its reply or resolve went out",
      "replied: a marked reply that the plan has not seen says something else, or may be about this finding",
    ].join("\n"),
  })),
  also_stale: Optional(closed({
    code: Enum(STALE_CODES),
    why: text("That reason by itself."),
  }, { description: "Another reason that stands beside a `code` mark, and outlasts it." })),
  second_look: Optional(
    Flag({ description: "The code has changed since it was decided, though its own lines have not." }),
  ),
  evidence: Optional(List(Evidence)),
  changed_in: Optional(closed({
    sha: sha(
      "The commit that changed the cited lines, other than in their indentation. There is none if a merge wrote" +
        " them, or if another commit since the review also changed the remark's lines or wrote a part of the fix.",
    ),
    unpushed: Optional(Flag({ description: "The forge does not have that commit yet." })),
  })),
  links: Optional(List(
    closed({
      of: text("The hash of the piece of evidence."),
      sha: sha("The commit that the link opens."),
      at: Place,
    }),
    {
      description:
        "Where the reply's links lead. Without one, a link opens the cited lines at `changed_in` or the final commit.",
    },
  )),
  accepted: Optional(Acceptance),
  reply: Optional(text("Your words for this request alone. The entry's reply is put together from these.")),
  set_aside: Optional(List(text("What you typed or attested for an earlier verdict. It is never published."))),
  reason: Optional(text("The explanation of a model or a report, which the reply publishes.")),
  note: Optional(text("Why this is still undecided, or where its verdict was remembered from.")),
  unsettled_by: Optional(Enum(["judge", "agent"], { description: "This model looked, and could not settle it." })),
  proposal: Optional(Proposal),
  challenge: Optional(Challenge),
  group: Optional(text("The first action about the same problem. Deciding one of them decides those still undecided.")),
  contradicts: Optional(List(text("An action on the same lines whose words seem to ask for the opposite."))),
});

export const Followup = closed({
  by: text("The author."),
  says: text("An excerpt."),
  id: text("The comment's id."),
  deleted: Optional(Flag()),
});

export const Entry = closed({
  key: Key,
  kind: Enum(["thread", "comment", "review", "description", "output", "finding", "summary", "metadata"]),
  by: text("Who opened the conversation."),
  requested_by: Optional(text("The person who asked for this bot's review.")),
  at: Optional(
    text(
      "The file and line at the final commit, or at the reviewed one where the anchor is ambiguous or lost. " +
        "A finished thread keeps its last place.",
    ),
  ),
  outdated: Optional(Flag({ description: "The forge no longer places it. Outdated is not fixed." })),
  anchor: Optional(Anchor),
  url: text("Where to read it."),
  state: Enum(["open", "resolved", "deleted"]),
  check: Optional(text("For an output: the name of the check.")),
  class: Optional(Enum(["must-pass", "must-reconcile", "historical"], {
    description: "For a check's output: whether its run is of the final commit, still running, or over.",
  })),
  replaced_by: Optional(text("For an output of an older commit, or one that has expired: the same check's later run.")),
  note: Optional(text("What `plan` wants the reader to know. It is rewritten on every run.")),
  finding: Optional(closed({
    tool: shaped("The tool's namespace.", "^[a-z0-9-]+$", "lower-case letters, digits and dashes"),
    rule: Optional(text("The tool's rule.")),
    severity: Optional(text("The tool's own word for it.")),
    side: Optional(Enum(["old"], { description: "It is about removed lines." })),
    fingerprint: Optional(text("The tool's identity for it.")),
    suggestion: Optional(text("What is to replace its lines.")),
    range: Optional(
      shaped(
        "Where the fence says which lines those are: how many above and below the last.",
        "^-\\d+\\+\\d+$",
        "a range such as -1+0",
      ),
    ),
    reported: Optional(closed({
      sha: Optional(sha("For a thread: the commit of that report.")),
      withheld: Optional(
        Enum(["outside", "other-commit", "doubtful", "capped"], { description: "Why a new finding gets no thread." }),
      ),
    }, { description: "What came of the last report that had this finding." })),
    verdict: Optional(
      Enum(["APPROVE", "REQUEST_CHANGES", "COMMENT"], { description: "On a summary. It is never submitted." }),
    ),
  }, { description: "For a new finding, whose words are the `reply`, for its thread, or for a tool's summary." })),
  followups: Optional(List(Followup, { description: "The later comments, oldest first." })),
  actions: List(Action, { minItems: 1, description: "One for each independent request." }),
  resolve: Optional(Flag({ description: "`false` leaves the thread as it is." })),
  reply: Optional(text("The text to publish, or the new title or description. `none` publishes no reply.")),
});

export const Unreviewed = closed({
  by: text("The bot."),
  reason: Enum(NOTICE_REASONS),
  url: Optional(text("Where to read its notice.")),
  check: Optional(text("The name of the check, if the notice is a check's title.")),
}, { description: "A bot that says that it made no review, and that has not reviewed the head." });

export const Scope = Union([Enum(["bots", "all"]), List(text("A login."), { minItems: 1 })], {
  description: "Whose threads the rules may decide: `bots`, `all`, or a list of logins.",
});

const TEMPLATES = [
  ...VERDICTS.filter(isSpoken).map((name) => [name, MEANINGS[name]] as const),
  ["prepared", "fixed, in a commit that is pushed after the reply"] as const,
];

/** The other texts that a reply can hold. A placeholder that one lacks would be published as it was typed. */
const PHRASES = (Object.keys(TEXTS) as TextName[]).filter((name) => !TEMPLATES.some(([own]) => own === name)).map(
  (name) => {
    const names = placeholdersOf(name);
    const allowed = names.length > 0 ? ` but ${names.map((one) => `{${one}}`).join(", ")}` : "";
    const pattern = `^(?![\\s\\S]*\\{(?!(?:${names.join("|")})\\})\\w+\\})\\s*\\S`;
    return [
      name,
      Optional(shaped(`In English: ${TEXTS[name][0]}`, pattern, `words with no placeholder${allowed}`)),
    ] as const;
  },
);

export const POLICY_FIELDS = {
  scope: Scope,
  resolve: Enum(RESOLVE_POLICIES, { description: "Which settled threads are resolved." }),
  drift: Enum(["hold", "stop"], { description: "On new feedback, hold that conversation or stop the whole run." }),
  writers: List(text("A login."), { description: "Whose markers count, besides those of people with write access." }),
  bots: Optional(List(text("A login."), { description: "Ordinary accounts that are bots." })),
  strict: Optional(Flag({ description: "Triage everything, block on doubt, and stop at any change." })),
  rereview: Optional(
    Flag({ description: "End with a summary for people, and ask the bots and those who requested changes again." }),
  ),
  reactions: Optional(Flag({ description: "`false` sends no thumbs-up." })),
  answer_bot_reviews: Optional(
    Flag({ description: "`false` posts no answer to a bot's review body or general comment." }),
  ),
  automations: Optional(List(Declaration, { description: "What you know of automation that the files do not show." })),
  language: Optional(shaped(
    "The language of replies. A model is asked to write in it, and `templates` give threadplan's own sentences.",
    "^[^\\s\\x00-\\x1f][^\\x00-\\x1f]{0,39}$",
    "the name of a language, such as German or pt-BR",
  )),
  templates: Optional(closed(
    Object.fromEntries([
      ...TEMPLATES.map(([name, meaning]) => [name, Optional(text(meaning, NON_BLANK))] as const),
      ...PHRASES,
    ]),
    {
      description:
        "Reply texts, by verdict or by name. A verdict's may use {sha}, {evidence}, {at}, {claim} and {noun}.",
    },
  )),
};

export const Policy = closed(POLICY_FIELDS);

export const Observation = closed({
  entry: Key,
  id: text("The thread's id, or else the comment's."),
  seen: Seen,
  raw: Optional(text("In a strict plan: a fingerprint that leaves nothing out.")),
  bot: Optional(Flag({ description: "A bot opened it." })),
  internal: Optional(Flag({ description: "Not everyone may read it, so it is neither quoted nor answered." })),
  anchor: Optional(text("The file and lines at the reviewed commit.")),
  reviewed: Optional(sha("The commit that was reviewed.")),
  resolved_by: Optional(text("Who resolved the thread, where the forge says.")),
  reopened: Optional(Type.Integer({ minimum: 1, description: "How often it was reopened after we resolved it." })),
  since: Optional(sha("For a bot's comment: the first head at which it read as it does now.")),
  decided: Optional(sha("The final commit when a person last dismissed it, for remembering that.")),
  thank: Optional(text("The comment that gets our thumbs-up, where that is not the first.")),
  reacted: Optional(Flag({ description: "Our thumbs-up is there." })),
  excerpt: text("The hash of the claim that `plan` wrote, to tell it from an edited one."),
  drafted: Optional(text("The hash of the reply that a template wrote, to tell it from a typed one.")),
  drafted_from: Optional(text("The hash of the decisions that the template wrote it from.")),
  typed: Optional(List(
    closed({
      text: text("The hash of the words."),
      verdict: text("The verdicts that they were typed for."),
      action: Optional(Type.Integer({ minimum: 1, description: "The action that holds them, unless the entry does." })),
    }),
    { description: "The replies that a person typed." },
  )),
  corrects: Optional(closed({
    text: text("The hash of that reply's text."),
    actions: List(Type.Integer({ minimum: 1 }), { description: "The actions whose answers change." }),
  }, { description: "The published reply that the draft replaces, though the verdicts are the same." })),
  planned: Optional(text("The hash of the text that the steps were derived for, where `drafted` is not that.")),
  notes: Optional(List(text("The hash of a note that `plan` wrote, to tell it from a typed one."))),
  published: Optional(closed({
    id: text("The id of our latest reply."),
    verdict: text("The verdicts that it states. For a list, the latest that any of our replies gives each request."),
    text: Optional(text("The hash of its text as sent.")),
    locked: Optional(Flag({ description: "Not ours to edit: a person corrected it, or another tool wrote it." })),
    answered: Optional(Flag({ description: "A person has spoken since." })),
    bots_spoke: Optional(Flag({ description: "Only bots have added or changed feedback since." })),
    fix: Optional(text("If only bots have spoken since: the one commit that it names as the fix.")),
    sent_at: Optional(sha("With `fix`: the final commit when it was published.")),
    fixed_again: Optional(Flag({ description: "The verdict now rests on a later commit, which takes a new reply." })),
    earlier: Optional(
      List(closed({ text: text("The hash of its text."), verdict: text("The verdicts that stood after it.") }), {
        description: "The marked replies before it.",
      }),
    ),
    answers: Optional(List(text("For a list: a request's number, and the hash of words that were given for it."))),
    quoted: Optional(List(Type.Integer({ minimum: 1 }), { description: "For a list: the requests that it quotes." })),
    theirs: Optional(
      Flag({ description: "Another account posted it, or for a list another plan, so other words go in a new reply." }),
    ),
  })),
  comments: List(closed({
    id: text("The id in the comment's URL."),
    node: text("The id that the API takes."),
    hash: text("The body's fingerprint."),
    role: Optional(Enum(["ours", "acknowledgement", "deleted"], { description: "Why it is not part of `seen`." })),
  })),
}, { description: "What `plan` found of one conversation." });

export type Evidence = Static<typeof Evidence>;
export type Acceptance = Static<typeof Acceptance>;
export type StandingAnswer = Static<typeof StandingAnswer>;
export type Proposal = Static<typeof Proposal>;
export type Action = Static<typeof Action>;
export type Followup = Static<typeof Followup>;
export type Entry = Static<typeof Entry>;
export type Unreviewed = Static<typeof Unreviewed>;
export type Scope = Static<typeof Scope>;
export type Policy = Static<typeof Policy>;
export type Observation = Static<typeof Observation>;
