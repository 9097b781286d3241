/** Remembers the results of a pure function for the last few keys. Callers share a result, so none may change it. */
export function recentResults<T>(limit: number): (key: string, compute: () => T) => T {
  // Two generations, so that a hit costs one look-up. The older is dropped whole when the newer is full.
  let [newer, older] = [new Map<string, T>(), new Map<string, T>()];
  return (key: string, compute: () => T): T => {
    const known = newer.get(key);
    if (known !== undefined) return known;
    const result = older.get(key) ?? compute();
    if (newer.size >= limit / 2) [newer, older] = [new Map<string, T>(), newer];
    newer.set(key, result);
    return result;
  };
}
