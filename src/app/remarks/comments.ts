// A request's conversation, with only what its authors said.
import type { Conversation, Remark as Said } from "../../core/model/review.ts";
import { suggestionOf } from "../../core/model/suggestion.ts";
import { blocksOf } from "../../core/model/text/code-blocks.ts";
import { neutralText } from "../../judge/neutral.ts";
import type { ShownRequest } from "../inspect/requests.ts";
import type { Remark } from "./schema.ts";

const MOST_CHARACTERS = 20_000;
/**
 * The scripts that a bot ran on the way to its remark, and its orders to agents. They are looked for in code blocks too,
 * because a bot that nests its fences wrongly has them there.
 */
const BOT_ASIDE =
  /^<details>\s*<summary>[^\n]{0,10}(?:Analysis chain|Prompt for AI Agents)<\/summary>[^]*?<\/details>/gm;
/** What is left of a bot's fold once the suggestion is taken out of it: a title, and perhaps a standard warning. */
const EMPTIED_FOLD =
  /<details>\s*<summary>[^\n]{0,10}(?:Committable suggestion|Proposed fix)[^\n<]*<\/summary>\s*(?:> ‼️ \*\*IMPORTANT\*\*\n> Carefully review[^\n]*\s*)?<\/details>/g;

type Spoken = Pick<Remark, "comments" | "untrusted_claim" | "untrusted_suggestion" | "omitted">;

/** `mask` takes the secrets out. It is given each text whole, before anything is cut. */
export function spokenIn(request: ShownRequest, conversation: Conversation, mask: (text: string) => string): Spoken {
  const { action, entry } = request;
  const { opening, replies } = conversation;
  // A review's body lists unrelated requests, whereas the points of a thread explain each other.
  const own = entry.kind === "thread" ? undefined : opening.comment.requests?.find(({ id }) => id === action.id)?.text;
  const first = mask(own ?? opening.comment.body);
  const suggestion = suggestionOf(first);
  const textOf = (said: Said): string => {
    if (said.comment.id === opening.comment.id) return suggestion ? withoutSuggestion(first, suggestion) : first;
    const ours = said.role === "ours" && replies.find(({ comment }) => comment.id === said.comment.id);
    return mask(ours ? ours.text : said.comment.body);
  };
  const whole = conversation.remarks.map((said) => ({ said, text: plainText(textOf(said), said) }));
  const suggested = suggestion?.join("\n");
  const isCut = [suggested ?? "", ...whole.map(({ text }) => text)].some(({ length }) => length > MOST_CHARACTERS);
  return {
    untrusted_claim: !own && (entry.actions.length > 1 || action.overwritten) ? mask(action.claim) : undefined,
    comments: whole.map(({ said, text }) => ({
      by: said.author.login,
      ours: said.role === "ours" || undefined,
      untrusted_text: text.slice(0, MOST_CHARACTERS),
    })),
    untrusted_suggestion: suggested?.slice(0, MOST_CHARACTERS),
    omitted: isCut ? `A comment was cut after ${MOST_CHARACTERS} characters. Leave it to a person.` : undefined,
  };
}

function plainText(body: string, { author }: Said): string {
  return neutralText(author.bot ? body.replace(BOT_ASIDE, "").replace(EMPTIED_FOLD, "") : body, author, []);
}

/** The suggestion has a field of its own. Some bots also spell it out as a diff, which then says nothing more. */
function withoutSuggestion(body: string, suggestion: readonly string[]): string {
  const suggested = new Set(suggestion.map((line) => line.trim()));
  const restates = (lines: readonly string[]): boolean => {
    const added = lines.filter((line) => line.startsWith("+"));
    return added.length > 0 && added.every((line) => suggested.has(line.slice(1).trim()));
  };
  return blocksOf(body.replace(/\r\n?/g, "\n")).filter((block) =>
    block.kind !== "fence" || block.quoted ||
    !(/^suggestion(?:$|[\s:])/.test(block.info) || (block.info === "diff" && restates(block.lines)))
  ).map(({ text }) => text).join("\n");
}
