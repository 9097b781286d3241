import type { MergeRequest } from "../merge-request.ts";
import { isOnDiff, type Line, type Position } from "../position.ts";
import { badParameter, badRequest } from "../refusal.ts";
import { type Context, optionalText } from "./context.ts";

type Fields = Record<string, unknown>;

/** The position of a new thread. With wrong SHAs the note is saved before the request fails. */
export function requestedPosition(
  { input }: Context,
  mr: MergeRequest,
): { position?: Position; hasWrongShas?: boolean } {
  if (input.position === undefined || input.position === null) return {};
  if (typeof input.position !== "object") throw badParameter("position is invalid");
  const fields = input.position as Fields;
  const read = (name: string): string | undefined => optionalText({ input: fields }, name);
  const missing = ["base_sha", "start_sha", "head_sha", "position_type"].filter((name) => read(name) === undefined);
  if (missing.length > 0) throw badParameter(missing.map((name) => `position[${name}] is missing`).join(", "));
  const [type, oldPath, path] = [read("position_type"), read("old_path"), read("new_path")];
  if (type !== "text" && type !== "file") throw badParameter("position[position_type] does not have a valid value");
  if (!oldPath || !path) throw badRequest(`Note {:position=>["is incomplete"]}`);

  const version = mr.versions.all.find(({ base, start, head }) =>
    base === read("base_sha") && start === read("start_sha") && head === read("head_sha")
  );
  const range = fields.line_range as { start?: Fields } | null | undefined;
  const lines = type === "text" && { line: lineOf(fields), start: range?.start && lineOf(range.start) };
  const position = { refs: version ?? mr.versions.current, oldPath, path, ...lines };
  if (!isOnDiff(mr, position) || !(version || mr.world.switches.wrongShasLeaveNote)) {
    throw badRequest(`Note {:line_code=>["can't be blank", "must be a valid line code"]}`);
  }
  return { position, hasWrongShas: !version };
}

function lineOf(fields: Fields): Line {
  const [LEFT, RIGHT] = [fields.old_line, fields.new_line].map((value) => value ? Number(value) : undefined);
  return { LEFT, RIGHT };
}
