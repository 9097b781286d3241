import { Refusal, resourceLimit } from "../refusal.ts";
import type { Viewer } from "../viewer.ts";

/** A GraphQL object. A function stands for a field that takes arguments or is worked out on demand. */
export type View = Record<string, unknown>;

export interface PageArguments {
  first?: number | null;
  last?: number | null;
  after?: string | null;
  before?: string | null;
}

/** A cursor names an item, not an offset. It carries the offset only to find its place if the item is deleted. */
function cursorOf(id: string, index: number): string {
  return btoa(`cursor:${index}:${encodeURIComponent(id)}`);
}

function locate(items: readonly { id: string }[], cursor: string): { start: number; end: number } {
  const [, offset, id] =
    /^cursor:(\d+):(.+)$/.exec(/^[\w+/]+=*$/.test(cursor) && cursor.length % 4 === 0 ? atob(cursor) : "") ?? [];
  if (!id) throw new Refusal("INVALID_CURSOR_ARGUMENTS", `\`${cursor}\` does not appear to be a valid cursor.`);
  const index = items.findIndex((item) => encodeURIComponent(item.id) === id);
  return index >= 0 ? { start: index, end: index + 1 } : { start: Number(offset), end: Number(offset) };
}

export function connection<T extends { id: string }>(
  viewer: Viewer,
  items: readonly T[],
  { first, last, after, before }: PageArguments,
  view: (viewer: Viewer, item: T) => View | Refusal,
): View {
  const size = first ?? last;
  if (typeof size !== "number") {
    const refuse = (): never => {
      const message = "You must provide a `first` or `last` value to properly paginate the connection.";
      throw new Refusal("MISSING_PAGINATION_BOUNDARIES", message);
    };
    return { totalCount: items.length, nodes: refuse, edges: refuse, pageInfo: refuse };
  }
  if (typeof first === "number" && typeof last === "number") {
    throw new Refusal("INVALID_PAGINATION", "Passing both `first` and `last` to paginate is not supported.");
  }
  if (size < 1 || size > 100) {
    throw new Refusal("EXCESSIVE_PAGINATION", `Requesting ${size} records is outside the limit of 1 to 100 records.`);
  }
  let start = after ? locate(items, after).end : 0;
  let end = before ? locate(items, before).start : items.length;
  if (first) end = Math.min(end, start + first);
  else start = Math.max(start, end - size);
  const page = items.slice(start, end);
  const overload = viewer.world.faults.take(
    viewer.request,
    ["resource-limit"],
    ({ pageSize }) => page.length > pageSize,
  );
  const edges = page.map((item, index) => ({
    cursor: cursorOf(item.id, start + index),
    node: overload && index >= overload.pageSize ? resourceLimit() : view(viewer, item),
  }));
  return {
    totalCount: items.length,
    edges,
    nodes: edges.map(({ node }) => node),
    pageInfo: {
      hasNextPage: end < items.length,
      hasPreviousPage: start > 0,
      startCursor: edges[0]?.cursor,
      endCursor: edges.at(-1)?.cursor,
    },
  };
}
