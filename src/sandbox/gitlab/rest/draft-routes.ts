import { remove } from "../../lists.ts";
import { json } from "../../wire.ts";
import type { DraftNote } from "../discussion.ts";
import type { MergeRequest } from "../merge-request.ts";
import { forbidden, found } from "../refusal.ts";
import { draftsOf, publishDrafts } from "../writes.ts";
import { type Context, flag, mergeRequestOf, MR, NO_CONTENT, optionalText, type Routes, text } from "./context.ts";
import { discussionOf } from "./discussion-routes.ts";

const DRAFTS = `${MR}/draft_notes`;

export const draftRoutes: Routes = {
  [`GET ${DRAFTS}`]: (context) => {
    const mr = mergeRequestOf(context);
    return json(200, draftsOf(context.viewer, mr).map((draft) => draftShape(mr, draft)));
  },

  [`POST ${DRAFTS}`]: (context) => {
    const [{ viewer }, body, mr] = [context, text(context, "note"), mergeRequestOf(context)];
    if (!viewer.canComment(mr)) throw forbidden();
    const id = optionalText(context, "in_reply_to_discussion_id");
    const thread = id === undefined ? undefined : discussionOf(context, id);
    return json(201, draftShape(mr, mr.draftNote(viewer.account, body, thread, flag(context, "resolve_discussion"))));
  },

  [`DELETE ${DRAFTS}/:draft_note_id`]: (context) => {
    remove(mergeRequestOf(context).draftNotes, draftOf(context));
    return NO_CONTENT;
  },

  [`PUT ${DRAFTS}/:draft_note_id/publish`]: (context) => {
    publishDrafts(context.viewer, mergeRequestOf(context), [draftOf(context)]);
    return NO_CONTENT;
  },

  [`POST ${DRAFTS}/bulk_publish`]: (context) => {
    publishDrafts(context.viewer, mergeRequestOf(context));
    return NO_CONTENT;
  },
};

function draftOf(context: Context): DraftNote {
  return found(
    draftsOf(context.viewer, mergeRequestOf(context)).find(({ id }) => String(id) === context.params.draft_note_id),
  );
}

function draftShape(mr: MergeRequest, { id, author, body, thread, resolves }: DraftNote): object {
  return {
    id,
    author_id: author.databaseId,
    merge_request_id: mr.databaseId,
    note: body,
    discussion_id: thread?.id ?? null,
    resolve_discussion: resolves,
    commit_id: null,
    line_code: null,
    position: null,
  };
}
