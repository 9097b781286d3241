import type { Verdict } from "../../core/triage/verdicts.ts";

export const VERDICT_KEYS: Readonly<Record<Verdict, string>> = {
  "fixed": "f",
  "superseded": "s",
  "incorrect": "i",
  "rejection-upheld": "h",
  "declined": "d",
  "answered": "a",
  "confirmed": "c",
  "rejection-disputed": "x",
  "uncertain": "m",
  "context": "t",
  "undecided": "0",
};

/** The verdicts in the user's words. */
export const VERDICT_WORDS: Readonly<Record<Verdict, string>> = {
  "fixed": "fixed",
  "superseded": "gone",
  "incorrect": "wrong",
  "rejection-upheld": "upheld",
  "declined": "won't do",
  "answered": "answer",
  "confirmed": "will fix",
  "rejection-disputed": "disputed",
  "uncertain": "unsure",
  "context": "context",
  "undecided": "undecided",
};

/** The words for a model's or a rule's verdicts. Only the user can promise "will fix", so `confirmed` reads "stands". */
export const FOUND_WORDS: Readonly<Record<Verdict, string>> = { ...VERDICT_WORDS, confirmed: "stands" };

export const FIVE_CHOICES: readonly Verdict[] = ["fixed", "confirmed", "incorrect", "declined", "answered"];

export type Binding = readonly [keys: string, meaning: string];

export const OTHER_KEYS: Readonly<Record<string, readonly Binding[]>> = {
  "Deciding": [
    ["y", "accept the proposal"],
    ["D", "decline a bot's thread, and close it"],
    ["A", "they agreed: pick the comment that accepts your refusal"],
    ["Y", "accept every proposal in the filter, or all of the list to skim"],
    [".", "repeat the last verdict from here to the end of the filter"],
    ["B", "give the next verdict to the whole batch"],
    ["v", "give evidence for the present verdict"],
    ["u", "undo"],
  ],
  "The list": [
    ["Enter", "open the row; Tab or Esc comes back"],
    ["z", "unfold or fold a group, a batch or a bot's nitpicks"],
    ["+ *", "select the row or the open remark, or all rows, for the next verdict in the list"],
    ["X", "take a model's answer out of the list to skim, or put it back"],
    ["F", "find rows by their words"],
    [":", "jump to a row by its number"],
    ["¶", "marks a remark that stands in no thread, so nothing can be closed"],
  ],
  "The code": [
    ["w", "show the whole file"],
    ["C", "show all changes since the review"],
    ["S", "search the repository"],
    ["E", "open the editor at the line"],
    ["P", "apply the suggestion to the work tree; a change by E or P means will fix"],
  ],
  "The reply": [
    ["r", "type it here; blank goes back to the template"],
    ["e", "edit it in $VISUAL or $EDITOR"],
    ["-", "publish none"],
    ["Up", "while typing, recall an earlier reply"],
  ],
  "Moving": [
    ["n p", "skip, go back; also Right and Left"],
    ["j k", "scroll; also Down, Up, Space, PgDn, PgUp, Home, End"],
    ["l", "list all entries, or only what is left"],
    ["@ /", "filter by author, by path; Esc clears the filters"],
    ["b", "unfold bot boilerplate and markup"],
    ["o", "open in the browser"],
    ["q", "quit; also Ctrl-C"],
  ],
  "Picking evidence": [
    ["Enter", "cite the line; on the reviewed side, say that it is gone"],
    ["j k", "move; n and p jump between changes"],
    ["v", "start or drop a range; J and K extend one"],
    ["/ N", "find text, find it again"],
    [":", "go to a line"],
    ["Tab", "change sides"],
    ["s", "the suggestion is applied"],
    ["a", "attest in your own words"],
    ["o C S", "open another file, the changes, a search"],
    ["Esc", "cancel"],
  ],
};
