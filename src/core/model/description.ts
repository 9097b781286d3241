// Some bots write their review into the description. Only the section that a bot has marked as its own is feedback.
import { BOTS } from "./bots/known-bots.ts";
import { normalise, trimReply } from "./hash.ts";
import type { Comment, Pull } from "./review.ts";
import { quotedAt } from "./text/quoted.ts";

interface Section {
  id: string;
  login: string;
  /** With its two marks. */
  text: string;
}

/** Each bot's section, as a comment of that bot. */
export function reviewsInDescription({ body, url }: Pick<Pull, "body" | "url">): Comment[] {
  return sectionsOf(normalise(body)).map(({ id, login, text }) => ({
    id,
    number: id,
    kind: "description",
    url: `${url}#${id}`,
    author: { login, bot: true },
    body: text,
    edited: false,
    reacted: false,
  }));
}

/** A new description with this review in it: in place of the same bot's section, or else at the end. */
export function withReview(description: string, { id, body }: Comment): string {
  const own = sectionsOf(description).find((section) => section.id === id);
  return own ? description.replace(own.text, () => body) : `${trimReply(description)}\n\n${body}`;
}

function sectionsOf(description: string): Section[] {
  return BOTS.flatMap(({ id, logins: [login], inDescription: marks }) => {
    if (!marks || !login) return [];
    const [start] = offsetsOf(marks.start, description);
    // Without its end, a section cannot be told from what the author wrote below it.
    const end = start === undefined ? -1 : description.indexOf(marks.end, start);
    if (end === -1) return [];
    return [{ id: `description-${id}`, login, text: description.slice(start, end + marks.end.length) }];
  });
}

/** A mark in code or in a quotation is the author's. */
function offsetsOf(mark: string, text: string): number[] {
  const offsets: number[] = [];
  for (let at = text.indexOf(mark); at !== -1; at = text.indexOf(mark, at + 1)) offsets.push(at);
  if (offsets.length === 0) return [];
  const { quoted } = quotedAt(text, offsets);
  return offsets.filter((_, index) => !quoted[index]);
}
