// Diffs from several reviewed commits to the final one overlap, so a later one points at the lines of an earlier one.

interface Row {
  sign: string;
  number: number;
  text: string;
}

interface SentRow extends Row {
  review: number;
}

/** Returns a function that takes each diff of a question in turn, and replaces the lines that it has already seen. */
export function withoutRepeats(): (path: string, review: number, lines: readonly string[]) => string[] {
  const sentByPath = new Map<string, SentRow[]>();
  return (path, review, lines) => {
    const sent = sentByPath.get(path) ?? [];
    const rows = lines.map(rowOf);
    const [result, fresh]: [string[], SentRow[]] = [[], []];
    for (let at = 0; at < rows.length;) {
      const lengths = sent.map((_, start) => sharedLength(rows, at, sent, start));
      const length = Math.max(0, ...lengths);
      const source = sent[lengths.indexOf(length)];
      const pointer = source && `${span(rows[at]!, length)} = ${span(source, length)} of review ${source.review}`;
      if (pointer && pointer.length < lines.slice(at, at + length).join("").length) {
        result.push(pointer);
        at += length;
      } else {
        result.push(lines[at]!);
        fresh.push({ ...rows[at++]!, review });
      }
    }
    sentByPath.set(path, [...sent, ...fresh]);
    return result;
  };
}

function rowOf(line: string): Row {
  const colon = line.indexOf(":");
  return { sign: line[0]!, number: Number(line.slice(1, colon)), text: line.slice(colon) };
}

/** How many rows from `at` on are consecutive lines that were sent as consecutive lines from `start` on. */
function sharedLength(rows: readonly Row[], at: number, sent: readonly SentRow[], start: number): number {
  const [first, source] = [rows[at]!, sent[start]!];
  for (let length = 0;; length++) {
    const [row, other] = [rows[at + length], sent[start + length]];
    const isSame = row && other && row.text === other.text && other.review === source.review &&
      row.sign === first.sign && other.sign === first.sign &&
      row.number === first.number + length && other.number === source.number + length;
    if (!isSame) return length;
  }
}

function span({ sign, number }: Row, length: number): string {
  return `${sign}${number}${length > 1 ? `..${number + length - 1}` : ""}`;
}
