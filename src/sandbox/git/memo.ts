const MOST_ENTRIES = 2000;

/** Remembers answers by key. It starts afresh when full, so that a long simulation does not grow without end. */
export function memo<T>(): (key: string, compute: () => T) => T {
  const answers = new Map<string, T>();
  return (key: string, compute: () => T): T => {
    const answer = answers.get(key) ?? compute();
    if (answers.size >= MOST_ENTRIES) answers.clear();
    answers.set(key, answer);
    return answer;
  };
}
