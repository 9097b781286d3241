// Small helpers that the oldest supported Node lacks, or that no runtime has.

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function withoutUndefined<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}

/** Keeps the answer under its key. A failure is not kept, so a later call tries again. */
export function answerOnce<T>(answers: Map<string, Promise<unknown>>, key: string, ask: () => Promise<T>): Promise<T> {
  const answer = answers.get(key) ?? ask().catch((error: unknown) => {
    answers.delete(key);
    throw error;
  });
  answers.set(key, answer);
  return answer as Promise<T>;
}

/** As `Map.groupBy`. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The groups of items whose keys are equal as JSON, in the order of their first members. */
export function grouped<T>(items: Iterable<T>, keyOf: (item: T) => unknown): [T, ...T[]][] {
  return [...groupBy(items, (item) => JSON.stringify(keyOf(item))).values()];
}

/** Finds the items that have a key, in their order. A list is indexed when first searched, and must not change later. */
export function finder<T>(keysOf: (item: T) => readonly unknown[]): (list: readonly T[], key: unknown) => T[] {
  const indexes = new WeakMap<readonly T[], Map<unknown, { item: T }[]>>();
  return (list, key) => {
    const index = indexes.get(list) ??
      groupBy(list.flatMap((item) => keysOf(item).map((key) => ({ item, key }))), (one) => one.key);
    indexes.set(list, index);
    return index.get(key)?.map(({ item }) => item) ?? [];
  };
}

export function tally<T>(values: readonly T[]): Map<T, number> {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** Not `localeCompare`: the two runtimes and any two machines must agree. */
export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

/** A pattern that matches just this text. */
export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Like `Promise.all` over a map, with at most `limit` calls under way. */
export async function mapAtOnce<T, R>(
  items: readonly T[],
  limit: number,
  work: (item: T, index: number) => Promise<R>,
): Promise<R[]> {
  const [results, queue] = [[] as R[], items.entries()];
  await Promise.all(Array.from({ length: limit }, async () => {
    for (const [index, item] of queue) results[index] = await work(item, index);
  }));
  return results;
}
