// Every text that threadplan writes into a reply, under the name by which `templates` replaces it.
import { trimReply } from "../../model/hash.ts";

/** The English words. A second form is for a count of one. */
export const TEXTS = {
  // No template says that the thread is being resolved: the policy or the forge may decide otherwise.
  "fixed": ["Addressed in {sha}. {evidence}"],
  "superseded": ["This no longer applies as of {sha}. {evidence}"],
  "incorrect": ["I checked this against {sha}, and it does not hold. {evidence}"],
  "rejection-upheld": ["I agree with keeping this as it is. {evidence}"],
  "declined": ["I am not changing this in this {noun}. {evidence}"],
  "answered": ["I looked into this, and it needs no change. {evidence}"],
  "confirmed": ["Confirmed: this is right, and still present at {sha}. {evidence}"],
  "rejection-disputed": ["I think this still needs a change. {evidence}"],
  "uncertain": ["I could not settle this from the code, so it needs another look. {evidence}"],
  "prepared": ["A fix is prepared in {sha}. {evidence}"],
  "or-earlier": ["{sha} (or earlier)"],
  "correction": ["This corrects an earlier reply."],
  "cited": ["See {code}."],
  "removed": ["Code was removed from {code}."],
  "as-reviewed": ["as reviewed"],
  "lines-as-reviewed": ["lines {lines} as reviewed", "line {lines} as reviewed"],
  "suggestion-applied": ["The suggestion is applied."],
  "check-passes": ["The {name} check passes."],
  "passed-locally": ["{name} passed locally at {sha}."],
  "not-reported": ["{name} no longer reports it."],
  "finding-resolved": ["Resolved: {name} no longer reports this as of {sha}."],
  "finding-returned": ["Regression: {name} reports this again as of {sha}."],
  "finding-stands": ["{name} still reports this as of {sha}."],
  "folded-answers": ["Answers to {count} points"],
  "folded-points": ["{count} points"],
  "summary-all": ["I have answered the review as of {sha}."],
  "summary-some": ["I have answered {count} of the review's {total} requests as of {sha}."],
  "summary-unsettled": [
    "{count} that I answered still need a change or another look.",
    "{count} that I answered still needs a change or another look.",
  ],
  "summary-silent": ["I have decided {count} without a reply."],
  "summary-waiting": ["{count} are still waiting for an answer.", "{count} is still waiting for an answer."],
  "summary-details": ["The details are in each thread."],
} as const;

/** What stands for `fixed` and `prepared` when the commit that made the fix is not known. */
export const UNDATED = {
  fixed: "Addressed as of {sha}. {evidence}",
  prepared: "A fix is prepared as of {sha}. {evidence}",
};

/**
 * What stands for a verdict that a model reached. The account's owner may not have looked, so none says "I".
 * A model also gives `confirmed` to a remark that is partly fixed.
 */
export const IMPERSONAL: Readonly<Record<string, string | undefined>> = {
  "incorrect": "This does not hold at {sha}. {evidence}",
  "rejection-upheld": "This can stay as it is. {evidence}",
  "answered": "This needs no change. {evidence}",
  "confirmed": "At least part of this still applies at {sha}. {evidence}",
  "rejection-disputed": "This still needs a change. {evidence}",
};

/** A report's own sentences also say where the finding is now, which the plan does not keep for a template. */
export const PLACED = {
  "finding-returned": "Regression: {name} reports this again, at {at} as of {sha}.",
  "finding-stands": "{name} still reports this, at {at} as of {sha}.",
};

export type TextName = keyof typeof TEXTS;
export type Templates = Readonly<Record<string, string | undefined>>;
type Values = Readonly<Record<string, string | number>>;

export function say(name: TextName, templates: Templates | undefined, values: Values = {}): string {
  const [general, singular = general] = TEXTS[name];
  const isOne = values.count === 1 || typeof values.lines === "number";
  return filled(trimReply(templates?.[name] ?? (isOne ? singular : general)), values);
}

export function placeholdersOf(name: TextName): string[] {
  const own = TEXTS[name][0].match(/(?<=\{)[a-z]+(?=\})/g) ?? [];
  return name === "summary-all" || name === "summary-some" ? ["count", "total", "sha"] : own;
}

export function filled(template: string, values: Values): string {
  return template.replace(
    /\{([a-z]+)\}/g,
    (all, name: string) => Object.hasOwn(values, name) ? `${values[name]}` : all,
  );
}

export function isEnglish(language = "en"): boolean {
  return /^(?:en(?:$|[-_])|.*\benglish\b)/i.test(language);
}
