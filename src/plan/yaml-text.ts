// How text is spelt in a plan, so that a reviewer sees every character and every YAML tool reads the same value.
import { Scalar, type ScalarTag, type Tags } from "yaml";
import { stringifyString, stringTag } from "yaml/util";

// Ranges are spelt out because Unicode properties differ between runtimes, and the bytes must not.
const DISRUPTIVE = "\\x00-\\x08\\x0b-\\x1f\\x7f-\\x9f\\u2028-\\u202e\\u2066-\\u2069\\ud800-\\udfff\\ufffe\\uffff";
const UNSEEN = "\\xad\\u034f\\u061c\\u115f\\u1160\\u17b4\\u17b5\\u180b-\\u180f\\u200b-\\u200f\\u2060-\\u206f\\u2800" +
  "\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff0-\\ufffb\\u{1bca0}-\\u{1bca3}\\u{1d173}-\\u{1d17a}\\u{e0000}-\\u{e0fff}";
const PICTURE = "[\\xa9\\xae\\u203c\\u2049\\u2122-\\u27bf\\u2934\\u2935\\u2b00-\\u2bff\\u{1f000}-\\u{1faff}]";
// Inside an emoji, a selector or a joiner shows in the picture.
const IN_EMOJI = `(?<=${PICTURE})\\ufe0f|(?<=${PICTURE}\\ufe0f?)\\u200d${PICTURE}`;
const INVISIBLE = new RegExp(`(?=[${DISRUPTIVE}${UNSEEN}])(?!${IN_EMOJI})[^]`, "gu");
const DISRUPTIVE_IN_COMMENT = new RegExp(`[${DISRUPTIVE}]`, "gu");

function escaped(character: string): string {
  const hex = character.codePointAt(0)!.toString(16);
  return hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`;
}

/** A comment stays as typed, except for characters that would break or reorder its line. */
export function commentString(comment: string): string {
  return comment.replace(DISRUPTIVE_IN_COMMENT, escaped);
}

/** The cases beyond those that the library quotes by itself. */
function needsQuotes(text: string, comment?: string | null, inFlow?: boolean | null): boolean {
  // Before a comment such as #12, bare text looks cut off, and reading refuses it.
  if (/^#\S/.test(comment ?? "")) return true;
  // YAML 1.1 tools trip on a lone = and, inside brackets, on : and ?. There, a phrase also reads better in quotes.
  return inFlow ? /[:? =]/.test(text) : text === "=";
}

const textTag: ScalarTag = {
  ...stringTag,
  stringify(node, context, onComment, onChompKeep): string {
    const text = String(node.value);
    const isBlock = !context.inFlow && !context.implicitKey && (node.type === "BLOCK_LITERAL" || text.includes("\n"));
    // The library loses blank text, and writes invisible characters raw.
    if (text.trim() === "" || text.search(INVISIBLE) >= 0 || (!isBlock && /[\n\t]/.test(text))) {
      return JSON.stringify(text).replace(INVISIBLE, escaped);
    }
    const quotes = /["\\]/.test(text) && !text.includes("'") ? Scalar.QUOTE_SINGLE : Scalar.QUOTE_DOUBLE;
    node.type = isBlock
      ? Scalar.BLOCK_LITERAL
      : needsQuotes(text, node.comment, context.inFlow)
      ? quotes
      : Scalar.PLAIN;
    return stringifyString(node, { ...context, actualString: true }, onComment, onChompKeep);
  },
};

export function withTextTag(tags: Tags): Tags {
  return tags.map((tag) => tag === stringTag ? textTag : tag);
}
