// Finds built-in English in the replies of a plan that is to speak another language.
import type { Policy } from "../schema.ts";
import { isTyped, type Item, replyNeed } from "./replies.ts";
import { IMPERSONAL, isEnglish, PLACED, TEXTS, UNDATED } from "./texts.ts";

/** What a placeholder can hold, closely enough to tell the built-in texts from each other and from other prose. */
const VALUES: Readonly<Record<string, string>> = { name: "`.+`", code: "\\[?`.+", count: "\\d+", sha: "[0-9a-f]{7,}" };
/** These are too short to be recognised without what stands around them. */
const FRAMES: Readonly<Record<string, string>> = { "as-reviewed": "[%](", "folded-points": "<summary>%<" };

/** One warning that names each text which is about to be published in English, or none. */
export function englishWarnings(items: readonly Item[], { language, templates }: Policy): string[] {
  if (isEnglish(language)) return [];
  const drafts = items.filter((item) => replyNeed(item) !== "nothing" && !isTyped(item))
    .map(({ entry }) => entry.reply!.replace(/^>.*/gm, ""));
  const variants: Readonly<Record<string, string | undefined>> = { ...IMPERSONAL, ...UNDATED, ...PLACED };
  const used = Object.entries(TEXTS).filter(([name, forms]) =>
    !templates?.[name] && [...forms, ...variants[name] ? [variants[name]] : []].some((form) => {
      const pattern = patternOf((FRAMES[name] ?? "%").replace("%", form));
      return drafts.some((draft) => pattern.test(draft));
    })
  );
  if (used.length === 0) return [];
  const texts = used.map(([name, [form]]) => `${name}: "${form}"`).join(", ");
  return [
    `The language is ${language}, but replies still use built-in English. Translate under \`templates\`: ${texts}`,
  ];
}

function patternOf(form: string): RegExp {
  const literal = form.replace(" {evidence}", "").replace(/[.()[\]]/g, "\\$&");
  return new RegExp(literal.replace(/\{([a-z]+)\}/g, (_, name: string) => VALUES[name] ?? ".+"));
}
