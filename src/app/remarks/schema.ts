// What an agent asks about a plan's requests and their code, and what it gets. Whatever a reviewer or the repository
// wrote at length stands in a field named `untrusted_*`. A JSON string cannot end its own field, so that cannot be forged.
import Type, { type Static } from "typebox";
import { LEVELS } from "../../core/model/requests/severity.ts";
import { VERDICTS } from "../../core/triage/verdicts.ts";
import { closed, text } from "../../lib/schema-kit.ts";

const { Array: List, Boolean: Flag, Enum, Integer, Optional } = Type;

const STATES = ["undecided", "stale", "proposed", "unsettled", "decided"] as const;
const SHORT = { minLength: 1, maxLength: 500 };
const Omitted = Optional(text("What was left out, and how to get it."));
const NUMBERED = "Each line is its number, a space and its text.";

export const RemarkFilter = closed({
  state: Optional(Enum(["left", ...STATES, "all"], {
    description: "The default, `left`, is the `undecided` and `stale` ones that an agent may answer. " +
      "`unsettled`: an agent was uncertain, or its proposal was dropped.",
  })),
  by: Optional(text("Only this reviewer's login.", SHORT)),
  path: Optional(text("Only this file, folder or glob.", SHORT)),
  severity: Optional(Enum(LEVELS)),
  cursor: Optional(text("The `cursor` of the page before. Give the same filters.", SHORT)),
});

export const RemarkIds = closed({
  ids: List(text("An id from the list.", SHORT), { minItems: 1, maxItems: 200 }),
});

export const CodeQuery = closed({
  path: text("A file, from the repository's root.", SHORT),
  start: Optional(Integer({ minimum: 1, description: "The first line. The default is 1." })),
  end: Optional(Integer({ minimum: 1, description: "The last line." })),
  at: Optional(text("`final` (the default), `reviewed`, or a remark's id for the commit that it was made on.", SHORT)),
});

export const DiffQuery = closed({
  id: text("A remark's id.", SHORT),
  path: Optional(text("Only this file, folder or glob. The default is every file, the remark's own first.", SHORT)),
});

export const SearchQuery = closed({
  text: text("One line of literal text. Letter case matters only if it has a capital.", SHORT),
  path: Optional(text("Only this file, folder or glob.", SHORT)),
});

const ROW = {
  id: Type.String(),
  by: Type.String(),
  at: Optional(text("Its place at the final commit, where that is known.")),
  severity: Optional(Enum(LEVELS)),
  state: Optional(Enum(STATES, { description: "Absent while it is undecided." })),
  verdict: Optional(Enum(VERDICTS, { description: "The one that is recorded or proposed." })),
};

export const Totals = closed({
  undecided: Integer(),
  stale: Integer(),
  proposed: Integer(),
  unsettled: Integer(),
  decided: Integer(),
}, {
  description: "All of the plan's requests, by state.",
});

export const RemarkList = closed({
  totals: Totals,
  matching: Integer({ description: "How many meet the filters, on all pages." }),
  language: Optional(text("The language in which to write replies.")),
  lessons: Optional(text("What this project has learned from earlier reviews, from the base branch.")),
  remarks: List(closed({ ...ROW, untrusted_claim: Type.String() })),
  cursor: Optional(text("Present if there is another page.")),
  omitted: Omitted,
});

const Remark = closed({
  id: ROW.id,
  at: ROW.at,
  was: Optional(text("Its place at the reviewed commit, where that is another.")),
  reviewed: Optional(text("The commit that it was made on, where that is not the final one.")),
  state: ROW.state,
  verdict: ROW.verdict,
  notes: Optional(List(Type.String(), { description: "What else bears on the verdict." })),
  untrusted_claim: Optional(text("Which of the conversation's points this request is.")),
  comments: List(closed({ by: Type.String(), ours: Optional(Flag()), untrusted_text: Type.String() })),
  untrusted_suggestion: Optional(text("What the reviewer would put in place of the lines. Empty for a deletion.")),
  file: Optional(Enum(["unchanged", "changed", "missing", "unreadable"], { description: "Since the review." })),
  added: Optional(text("The file's lines that are new since the review, as ranges at the final commit.")),
  untrusted_removed: Optional(text(`The reviewed commit's lines here that are gone. ${NUMBERED}`)),
  omitted: Omitted,
});

export const RemarkDetails = closed({
  commit: text("The final commit."),
  remarks: List(Remark),
  files: List(closed({ path: Type.String(), untrusted_code: text(`At the final commit. ${NUMBERED}`) })),
  unknown: Optional(List(Type.String(), { description: "Ids that name no request." })),
  ask_again: Optional(List(Type.String(), { description: "Ids that did not fit in this answer." })),
});

export const CodeLines = closed({
  commit: Type.String(),
  lines: Integer({ description: "How many the file has." }),
  untrusted_code: text(NUMBERED),
  omitted: Omitted,
});

export const FoundCode = closed({
  files: List(closed({
    path: Type.String(),
    untrusted_code: text(`${NUMBERED} In a diff, + follows a new line's number, and - a removed line's old number.`),
  })),
  omitted: Omitted,
});

export const Remarks = Type.Union([RemarkList, RemarkDetails, CodeLines, FoundCode], { title: "threadplan remarks" });

export type RemarkState = (typeof STATES)[number];
export type RemarkFilter = Static<typeof RemarkFilter>;
export type CodeQuery = Static<typeof CodeQuery>;
export type DiffQuery = Static<typeof DiffQuery>;
export type SearchQuery = Static<typeof SearchQuery>;
export type Totals = Static<typeof Totals>;
export type RemarkList = Static<typeof RemarkList>;
export type Remark = Static<typeof Remark>;
export type RemarkDetails = Static<typeof RemarkDetails>;
export type CodeLines = Static<typeof CodeLines>;
export type FoundCode = Static<typeof FoundCode>;
