import { inlineCode } from "../../review/text.ts";
import type { Entry } from "../schema.ts";

const HEADING = /^\*\*[^\n]*\*\*(?: `[^\n]*`)?\n\n/;
const SUGGESTION = /\n\n(`{3,})suggestion\n[^]*\1$/;

/** A finding as it is posted: severity and rule, its words, and its suggestion byte for byte. */
export function findingText({ severity = "", rule, suggestion }: NonNullable<Entry["finding"]>, body: string): string {
  const word = severity.replace(/[^a-z ]/gi, "").trim() || "finding";
  const heading = `**${word[0]!.toUpperCase()}${word.slice(1)}**${rule ? ` ${inlineCode(rule)}` : ""}`;
  if (suggestion === undefined) return `${heading}\n\n${body}`;
  const fence = "`".repeat((suggestion.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
  const lines = suggestion === "" || suggestion.endsWith("\n") ? suggestion : `${suggestion}\n`;
  return `${heading}\n\n${body}\n\n${fence}suggestion\n${lines}${fence}`;
}

export function bodyOfPosted(text: string): string {
  return text.replace(HEADING, "").replace(SUGGESTION, "");
}

/** A suggestion without what its own fence makes harmless, for the checks that any published text has to pass. */
export function checkableCode(suggestion: string): string {
  return suggestion.replace(/`{3,}|~{3,}|<!--/g, "");
}
