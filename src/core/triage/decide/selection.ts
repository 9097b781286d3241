import { minimatch } from "minimatch";
import { finder } from "../../../lib/collections.ts";
import { isNamed } from "../../model/actors.ts";
import { parsePlace } from "../../model/place.ts";
import type { Level } from "../../model/requests/severity.ts";
import { type Item, openerOf } from "../replies/replies.ts";

/** Some of an entry's actions, by index. */
export interface Selected {
  key: string;
  actions: number[];
}

export interface SelectionFilter {
  by?: readonly string[];
  path?: readonly string[];
  /** Text that the claim holds, in any letter case. */
  match?: string;
  levels?: readonly Level[];
  batch?: string;
}

const byKey = finder<Item>(({ entry }) => [entry.key]);
const byId = finder<Item>(({ observation }) => [observation.id, ...observation.comments.map(({ node }) => node)]);
const byComment = finder<Item>(({ observation }) => observation.comments.map(({ id }) => id));

const ACTION_ID = /^(.+)\.(\d+|rest)$/i;

/** The entry that has exactly this id, or else every entry with an id that starts with it. */
export function itemsNamed(items: readonly Item[], id: string): Item[] {
  const key = (ACTION_ID.exec(id)?.[1] ?? id).toLowerCase();
  const exact = byKey(items, key)[0] ?? byId(items, id)[0] ?? byComment(items, commentIdOf(id))[0];
  if (exact || id === "") return exact ? [exact] : [];
  return items.filter(({ entry, observation }) =>
    entry.key.startsWith(key) ||
    [observation.id, ...observation.comments.flatMap((comment) => [comment.id, comment.node])]
      .some((whole) => whole.startsWith(id))
  );
}

/** Finds a key, one of its actions (`KEY.3`), its undecided ones (`KEY.rest`), or any id or URL of a thread or its comments. */
export function selectById(items: readonly Item[], id: string): Selected | undefined {
  const [, , number] = ACTION_ID.exec(id) ?? [];
  const [item, ...others] = itemsNamed(items, id);
  if (!item || others.length > 0) return undefined;
  const { entry } = item;
  const all = entry.actions.map((_, index) => index);
  if (number?.toLowerCase() === "rest") {
    return { key: entry.key, actions: all.filter((index) => entry.actions[index]!.verdict === "undecided") };
  }
  const actions = number ? all.filter((index) => index + 1 === Number(number)) : all;
  return actions.length > 0 ? { key: entry.key, actions } : undefined;
}

/** A comment's URL ends with its id. */
export function commentIdOf(idOrUrl: string): string {
  return /#\D*(\d+)$/.exec(idOrUrl)?.[1] ?? idOrUrl;
}

/** The actions that meet every given condition and are of the wanted kind. */
export function selectByFilter(
  items: readonly Item[],
  filter: SelectionFilter,
  wanted: "undecided" | "stale" | "proposed",
): Selected[] {
  return items.flatMap(({ entry, observation }) => {
    if (entry.state === "deleted") return [];
    if (filter.by && !isNamed(openerOf({ entry, observation }), filter.by)) return [];
    const isOnPath = (at: string | undefined): boolean =>
      !filter.path || filter.path.some((glob) => at && isUnder(parsePlace(at).path, glob));
    const actions = entry.actions.flatMap((action, index) =>
      ({ stale: action.stale, proposed: action.proposal, undecided: action.verdict === "undecided" })[wanted] &&
        isOnPath(action.at ?? entry.at) &&
        (!filter.levels || filter.levels.some((level) => level === action.level)) &&
        (filter.batch === undefined || filter.batch === action.batch) &&
        action.claim.toLowerCase().includes(filter.match?.toLowerCase() ?? "")
        ? [index]
        : []
    );
    return actions.length > 0 ? [{ key: entry.key, actions }] : [];
  });
}

export function isUnder(path: string, glob: string): boolean {
  const pattern = glob.replace(/^\.\/|\/$/g, "");
  return path === pattern || path.startsWith(`${pattern}/`) || minimatch(path, pattern, { dot: true, matchBase: true });
}
