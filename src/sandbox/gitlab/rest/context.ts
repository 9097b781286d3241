import { json, respond, type SandboxRequest, type SandboxResponse, withHeaders } from "../../wire.ts";
import type { MergeRequest } from "../merge-request.ts";
import type { Note } from "../note.ts";
import type { Project } from "../project.ts";
import { badParameter, forbidden, found, Refusal, refusal } from "../refusal.ts";
import type { Viewer } from "../viewer.ts";

/** One request, with the parts of its path by name. `input` holds its query and its body. */
export interface Context {
  viewer: Viewer;
  url: URL;
  params: Record<string, string | undefined>;
  input: Record<string, unknown>;
  headers: SandboxRequest["headers"];
}

/** Handlers by `METHOD /path/:part`. A `*part` may hold slashes. */
export type Routes = Record<string, (context: Context) => SandboxResponse>;

export const P = "/projects/:id";
export const MR = `${P}/merge_requests/:iid`;
export const NO_CONTENT: SandboxResponse = { status: 204, headers: {}, body: new Uint8Array() };

const COUNT_LIMIT = 10_000;

export function projectOf({ viewer, url, params: { id = "" } }: Context): Project {
  const known = viewer.world.projects.get(id.toLowerCase());
  const project = found(known && viewer.canSee(known) ? known : undefined, "Project");
  if (id === String(project.databaseId) || project.isAt(id)) return project;
  if (viewer.request.isWrite) throw refusal(405, "Non GET methods are not allowed for moved projects");
  const location = url.href.replace(/\/api\/v4\/projects\/[^/?]+/, `/api/v4/projects/${project.databaseId}`);
  throw new Refusal(
    withHeaders(respond(301, "text/plain", `This resource has been moved to ${location}`), { location }),
  );
}

/** The project, for its code, merge requests or pipelines. */
export function codeOf(context: Context): Project {
  const project = projectOf(context);
  if (!context.viewer.canReadCode(project)) throw forbidden();
  return project;
}

export function mergeRequestOf(context: Context): MergeRequest {
  const mr = found(codeOf(context).pullRequests.find(({ number }) => String(number) === context.params.iid));
  mr.versions.catchUp();
  return mr;
}

/** A discussion id in the path is not checked. */
export function noteOf(context: Context): Note {
  const { viewer, params } = context;
  const note = mergeRequestOf(context).discussions.flatMap(({ notes }) => notes).find(({ id }) =>
    id === params.note_id
  );
  return found(note && viewer.canRead(note) && viewer.hasReceived(note) ? note : undefined, "Note");
}

export function optionalText({ input }: Pick<Context, "input">, field: string): string | undefined {
  const value = input[field] ?? undefined;
  if (typeof value === "object") throw badParameter(`${field} is invalid`);
  return value === undefined ? value : String(value);
}

export function text(context: Context, field: string): string {
  const value = optionalText(context, field);
  if (value === undefined) throw badParameter(`${field} is missing`);
  return value;
}

export function flag(context: Context, field: string): boolean | undefined {
  const value = optionalText(context, field);
  if (value !== undefined && !/^(true|false|1|0)$/.test(value)) throw badParameter(`${field} is invalid`);
  return value === undefined ? value : value === "true" || value === "1";
}

export function list({ input }: Context, field: string): string[] | undefined {
  const value = input[field] ?? undefined;
  return value === undefined
    ? value
    : (Array.isArray(value) ? value.map(String) : String(value).split(",")).filter(Boolean);
}

/** Keeps the items that match each of these query parameters that the request gives. */
export function filtered<T>(
  { input }: Context,
  items: readonly T[],
  fields: Record<string, (item: T) => unknown>,
): T[] {
  const given = Object.entries(fields).filter(([name]) => input[name] !== undefined);
  return items.filter((item) => given.every(([name, read]) => [input[name]].flat().includes(String(read(item)))));
}

/** One page with its headers. An item that `render` leaves undefined is dropped, after paging. */
export function paged<T>(
  { viewer, url, input }: Context,
  items: readonly T[],
  render: (item: T) => unknown,
): SandboxResponse {
  const { pageLimit, totals, emptyNextPage, linkOrigin = url.origin } = viewer.world.switches;
  const positive = (value: unknown): number | undefined => Number(value) >= 1 ? Math.floor(Number(value)) : undefined;
  const [size, page] = [Math.min(positive(input.per_page) ?? 20, pageLimit), positive(input.page) ?? 1];
  const last = Math.max(1, Math.ceil(items.length / size));
  const isCounted = totals && items.length <= COUNT_LIMIT;
  const [prev, next] = [page > 1 && page - 1, page < last && page + 1];
  const query = new URLSearchParams(url.search);
  query.set("per_page", String(size));
  const link = Object.entries({ prev, next, first: 1, last: isCounted && last }).flatMap(([relation, number]) => {
    query.set("page", String(number));
    return number ? `<${linkOrigin}${url.pathname}?${query}>; rel="${relation}"` : [];
  }).join(", ");
  const shown = items.slice((page - 1) * size, page * size).map(render).filter((item) => item !== undefined);
  return withHeaders(json(200, shown), {
    link,
    "x-page": String(page),
    "x-per-page": String(size),
    "x-prev-page": String(prev || ""),
    ...next || emptyNextPage ? { "x-next-page": String(next || "") } : {},
    ...isCounted ? { "x-total": String(items.length), "x-total-pages": String(last) } : {},
  });
}
