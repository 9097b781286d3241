import { json, type SandboxResponse } from "../../wire.ts";
import { Discussion } from "../discussion.ts";
import type { MergeRequest } from "../merge-request.ts";
import type { Note } from "../note.ts";
import type { Command } from "../quick-actions.ts";
import { badParameter, badRequest, forbidden, found, refusal } from "../refusal.ts";
import { writeNote } from "../writes.ts";
import {
  type Context,
  flag,
  mergeRequestOf,
  MR,
  NO_CONTENT,
  noteOf,
  optionalText,
  paged,
  type Routes,
  text,
} from "./context.ts";
import { discussionShape, noteShape } from "./note-shapes.ts";
import { requestedPosition } from "./position-input.ts";

const D = `${MR}/discussions/:discussion_id`;

export const discussionRoutes: Routes = {
  [`GET ${MR}/discussions`]: (context) => {
    const { viewer } = context;
    const roots = mergeRequestOf(context).discussions.flatMap(({ notes }) =>
      notes.find((note) => viewer.hasReceived(note)) ?? []
    );
    return paged(context, roots.sort(byTime("createdAt")), ({ discussion }) => discussionShape(viewer, discussion));
  },

  [`GET ${D}`]: (context) => json(200, found(discussionShape(context.viewer, discussionOf(context)), "Discussion")),

  [`POST ${MR}/discussions`]: (context) => {
    const [{ viewer }, source, mr] = [context, text(context, "body"), mergeRequestOf(context)];
    if (!viewer.canComment(mr)) throw forbidden();
    const { position, hasWrongShas } = requestedPosition(context, mr);
    const result = writeNote(
      viewer,
      mr,
      source,
      (body, internal) => Discussion.open(mr, viewer.account, body, { position, internal }),
    );
    if (hasWrongShas) throw serverError();
    return written(201, result, ({ discussion }) => discussionShape(viewer, discussion));
  },

  [`POST ${D}/notes`]: (context) => {
    const [{ viewer }, source, discussion] = [context, text(context, "body"), discussionOf(context)];
    if (discussion.isIndividual && discussion.comments.length === 0) {
      throw badRequest("Discussion can not be replied to.");
    }
    return written(
      201,
      writeNote(viewer, discussion.pullRequest, source, (body) => discussion.reply(viewer.account, body)),
    );
  },

  [`PUT ${D}`]: (context) => {
    const [{ viewer, params }, resolved, mr] = [context, flag(context, "resolved"), mergeRequestOf(context)];
    if (resolved === undefined) throw badParameter("resolved is missing");
    const isUnknown = !mr.discussions.some(({ id }) => id === params.discussion_id);
    if (isUnknown && mr.world.switches.unknownDiscussionStatus === 500) throw serverError();
    const discussion = discussionOf(context);
    if (!discussion.isResolvable || !viewer.canResolve(mr)) throw forbidden();
    if (resolved && mr.world.faults.take(viewer.request, ["resolve-lost"])) {
      return json(200, asIfResolved(context, discussion));
    }
    discussion[resolved ? "resolve" : "reopen"](viewer.account);
    return json(200, discussionShape(viewer, discussion));
  },

  [`GET ${MR}/notes`]: (context) => {
    const { viewer, input } = context;
    const notes = mergeRequestOf(context).discussions.flatMap(({ notes }) => notes)
      .filter((note) => viewer.hasReceived(note)).sort(
        byTime(input.order_by === "updated_at" ? "updatedAt" : "createdAt"),
      );
    if (input.sort !== "asc") notes.reverse();
    return paged(context, notes, (note) => viewer.canRead(note) ? noteShape(note) : undefined);
  },

  [`POST ${MR}/notes`]: (context) => {
    const [{ viewer }, source, mr] = [context, text(context, "body"), mergeRequestOf(context)];
    const isAsked = flag(context, "internal") ?? false;
    if (isAsked && !mr.repository.allows(viewer.account, "reporter")) throw forbidden();
    const save = (body: string, internal: boolean): Note =>
      mr.comment(viewer.account, body, { internal: internal || isAsked });
    return written(201, writeNote(viewer, mr, source, save, optionalText(context, "merge_request_diff_head_sha")));
  },

  [`PUT ${D}/notes/:note_id`]: (context) => {
    const { viewer } = context;
    const resolved = flag(context, "resolved");
    if ((resolved === undefined) === (optionalText(context, "body") === undefined)) {
      throw badParameter("body, resolved are missing, exactly one parameter must be provided");
    }
    if (resolved === undefined) return editNote(context);
    const note = noteOf(context);
    if (!viewer.canResolve(note.pullRequest)) throw forbidden();
    if (!note.isResolvable) throw badRequest("Note is not resolvable");
    note.discussion[resolved ? "resolve" : "reopen"](viewer.account, [note]);
    return json(200, noteShape(note));
  },

  [`GET ${MR}/notes/:note_id`]: (context) => json(200, noteShape(noteOf(context))),
  [`GET ${D}/notes/:note_id`]: (context) => json(200, noteShape(noteOf(context))),
  [`PUT ${MR}/notes/:note_id`]: editNote,
  [`DELETE ${MR}/notes/:note_id`]: deleteNote,
  [`DELETE ${D}/notes/:note_id`]: deleteNote,
};

export function discussionOf(
  context: Context,
  id = context.params.discussion_id,
  mr: MergeRequest = mergeRequestOf(context),
): Discussion {
  const isReadable = ({ notes }: Discussion): boolean => notes.some((note) => context.viewer.canRead(note));
  return found(mr.discussions.find((discussion) => discussion.id === id && isReadable(discussion)), "Discussion");
}

function byTime(field: "createdAt" | "updatedAt"): (a: Note, b: Note) => number {
  return (a, b) => a[field] === b[field] ? a.databaseId - b.databaseId : Date.parse(a[field]) - Date.parse(b[field]);
}

function serverError(): Error {
  return refusal(500, "500 Internal Server Error");
}

function written(
  status: number,
  result: Note | Command[],
  render: (note: Note) => unknown = noteShape,
): SandboxResponse {
  if (!Array.isArray(result)) return json(status, render(result));
  const changes = Object.fromEntries(result.map(({ name, argument }) => [name, argument]));
  return json(202, { commands_changes: changes, summary: result.map(({ name }) => `Ran /${name}.`) });
}

function asIfResolved({ viewer }: Context, discussion: Discussion): unknown {
  const open = discussion.comments.filter((note) => !note.resolution);
  for (const note of open) note.resolution = { by: viewer.account, at: viewer.world.timestamp() };
  const shape = discussionShape(viewer, discussion);
  for (const note of open) note.resolution = undefined;
  return shape;
}

function editNote(context: Context): SandboxResponse {
  const [{ viewer }, source, note] = [context, text(context, "body"), noteOf(context)];
  if (!viewer.canChange(note)) throw forbidden();
  const result = writeNote(viewer, note.pullRequest, source, (body) => {
    note.edit(viewer.account, body);
    return note;
  });
  if (Array.isArray(result)) note.delete();
  return written(200, result);
}

function deleteNote(context: Context): SandboxResponse {
  const note = noteOf(context);
  if (!context.viewer.canChange(note)) throw forbidden();
  if (Date.parse(note.updatedAt) > Date.parse(context.headers["if-unmodified-since"] ?? "")) {
    throw refusal(412, "412 Precondition Failed");
  }
  note.delete();
  return NO_CONTENT;
}
