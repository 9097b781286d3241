import { remove } from "../../lists.ts";
import { json } from "../../wire.ts";
import type { Award, Note } from "../note.ts";
import { found, refusal } from "../refusal.ts";
import { MR, NO_CONTENT, noteOf, paged, type Routes, text } from "./context.ts";
import { userShape } from "./shapes.ts";

const AWARDS = `${MR}/notes/:note_id/award_emoji`;
const NAMES = [
  "thumbsup",
  "thumbsdown",
  "eyes",
  "heart",
  "rocket",
  "tada",
  "confused",
  "laughing",
  "smile",
  "white_check_mark",
];
const ALIASES: Record<string, string> = { "+1": "thumbsup", "-1": "thumbsdown" };

export const emojiRoutes: Routes = {
  [`GET ${AWARDS}`]: (context) => {
    const note = noteOf(context);
    return paged(context, note.reactions, (award) => awardShape(note, award));
  },

  // Every refusal here is a 404.
  [`POST ${AWARDS}`]: (context) => {
    const [{ viewer }, given, note] = [context, text(context, "name"), noteOf(context)];
    const name = ALIASES[given] ?? given;
    const refused = (reason: string): Error => refusal(404, `404 Award Emoji ${reason}Not Found`);
    if (note.isSystem || !viewer.canComment(note.pullRequest)) throw refused("");
    if (!NAMES.includes(name)) throw refused("Name is not a valid emoji name ");
    if (note.reactionBy(viewer.account, name)) {
      throw refused(viewer.world.switches.duplicateEmojiExplained ? "Name has already been taken " : "");
    }
    return json(201, awardShape(note, note.react(viewer.account, name)));
  },

  [`DELETE ${AWARDS}/:award_id`]: (context) => {
    const note = noteOf(context);
    const award = found(note.reactions.find(({ databaseId }) => String(databaseId) === context.params.award_id));
    if (award.by !== context.viewer.account) throw refusal(401, "401 Unauthorized");
    remove(note.reactions, award);
    note.pullRequest.emit("emoji.revoke", award.by, { subject: note });
    return NO_CONTENT;
  },
};

function awardShape(note: Note, { databaseId, content, by, createdAt }: Award): object {
  return {
    id: databaseId,
    name: content,
    user: userShape(note.pullRequest.world, by),
    created_at: createdAt,
    updated_at: createdAt,
    awardable_id: note.databaseId,
    awardable_type: "Note",
  };
}
