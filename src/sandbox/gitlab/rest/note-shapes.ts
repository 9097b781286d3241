import { createHash } from "node:crypto";
import type { Discussion } from "../discussion.ts";
import type { Note } from "../note.ts";
import type { Line, Position } from "../position.ts";
import type { Viewer } from "../viewer.ts";
import { recent, userShape } from "./shapes.ts";

/** Undefined when the viewer can see none of its notes. */
export function discussionShape(viewer: Viewer, discussion: Discussion): object | undefined {
  const notes = discussion.notes.filter((note) => viewer.hasReceived(note) && viewer.canRead(note));
  if (notes.length === 0) return undefined;
  const { id, isIndividual, isResolvable, isResolved } = discussion;
  const state = recent(viewer.world, { resolvable: isResolvable, resolved: isResolvable ? isResolved : undefined });
  return { id, individual_note: isIndividual, ...state, notes: notes.map(noteShape) };
}

export function noteShape(note: Note): object {
  const { pullRequest: mr, discussion: { isIndividual, isInternal, position }, resolution } = note;
  const { world } = mr;
  return {
    id: note.databaseId,
    type: isIndividual ? null : position ? "DiffNote" : "DiscussionNote",
    body: note.body,
    author: userShape(world, note.author),
    created_at: note.createdAt,
    updated_at: note.updatedAt,
    system: note.isSystem,
    noteable_id: mr.databaseId,
    noteable_iid: mr.number,
    noteable_type: "MergeRequest",
    resolvable: note.isResolvable,
    confidential: isInternal,
    commands_changes: {},
    ...world.switches.olderShapes
      ? { attachment: null }
      : { project_id: mr.repository.databaseId, internal: isInternal, imported: false, imported_from: "none" },
    ...note.isResolvable && {
      resolved: resolution !== undefined,
      resolved_by: resolution ? userShape(world, resolution.by) : null,
      resolved_at: resolution?.at ?? null,
    },
    ...position &&
      { commit_id: null, position: positionShape(position), ...recent(world, { suggestions: suggestions(note) }) },
  };
}

function positionShape({ refs, oldPath, path, line, start }: Position): object {
  const numbers = ({ LEFT, RIGHT }: Line): object => ({ old_line: LEFT ?? null, new_line: RIGHT ?? null });
  const end = (at: Line): object => ({
    line_code: `${createHash("sha1").update(path).digest("hex")}_${at.LEFT ?? 0}_${at.RIGHT ?? 0}`,
    type: at.LEFT === undefined ? "new" : at.RIGHT === undefined ? "old" : null,
    ...numbers(at),
  });
  return {
    base_sha: refs.base,
    start_sha: refs.start,
    head_sha: refs.head,
    old_path: oldPath,
    new_path: path,
    position_type: line ? "text" : "file",
    ...line && { ...numbers(line), line_range: start ? { start: end(start), end: end(line) } : null },
  };
}

function suggestions({ body, discussion, databaseId, pullRequest: mr }: Note): object[] {
  const { originalPosition: origin, position, isOutdated } = discussion;
  const [written, current] = [origin?.line?.RIGHT, position?.line?.RIGHT];
  if (!origin || !written || !current || !body.includes("```suggestion")) return [];
  const lines = (mr.repository.read(origin.refs.head, origin.path) ?? "").split(/(?<=\n)/);
  const fences = body.matchAll(/^(`{3,})suggestion(?::-(\d+)\+(\d+))?\n([^]*?)^\1`*$/gm);
  return [...fences].map(([, , above = 0, below = 0, content], index) => ({
    id: databaseId * 100 + index,
    from_line: Math.max(1, current - Number(above)),
    to_line: current + Number(below),
    appliable: !isOutdated && mr.state === "OPEN",
    applied: false,
    from_content: lines.slice(Math.max(0, written - Number(above) - 1), written + Number(below)).join(""),
    to_content: content,
  }));
}
