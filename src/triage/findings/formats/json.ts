// JSON.parse words its errors differently on each runtime, often omits the position, and quotes the content.

const SPACE = /[ \t\r\n]*/y;
const SCALAR = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
// deno-lint-ignore no-control-regex
const STRING_PART = /[^"\\\x00-\x1f]+|\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/y;

/** The value, or the offset at which the text stops being JSON. */
export function parseJson(text: string): { value: unknown } | { faultAt: number } {
  try {
    return { value: JSON.parse(text) };
  } catch {
    return { faultAt: faultOffset(text) };
  }
}

function faultOffset(text: string): number {
  let at = 0;
  const match = (pattern: RegExp): boolean => {
    pattern.lastIndex = at;
    if (!pattern.test(text)) return false;
    at = pattern.lastIndex;
    return true;
  };
  const take = (char: string): boolean => match(SPACE) && text[at] === char && ++at > 0;
  const restOfString = (): boolean => {
    while (match(STRING_PART));
    return text[at] === '"' && ++at > 0;
  };

  const closers: string[] = [];
  for (;;) {
    if (closers.at(-1) === "}" && !(take('"') && restOfString() && take(":"))) return at;
    const closer = take("{") ? "}" : take("[") ? "]" : undefined;
    if (closer && !take(closer)) {
      closers.push(closer);
      continue;
    }
    if (!closer && !(take('"') ? restOfString() : match(SCALAR))) return at;
    while (closers.length > 0 && take(closers.at(-1)!)) closers.pop();
    match(SPACE);
    if (closers.length === 0 || !take(",")) return at;
  }
}
