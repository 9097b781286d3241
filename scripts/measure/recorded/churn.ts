// How many lines of a committed plan each kind of round changes.
import { parsePlace } from "../../../src/core/model/place.ts";
import type { Bench } from "./bench.ts";
import { churn, decideTheRest, type Measurement } from "./measure.ts";

/** Takes one plan through the events of a review, and plans again after each. */
export async function measureChurn(bench: Bench): Promise<Omit<Measurement, "files">> {
  const { pull, file, run, read, text } = bench;
  const counts: Measurement["counts"] = {};
  let before = "";
  const record = (name: string): void => {
    counts[name] = churn(before, text());
    before = text();
  };
  const round = async (name: string, event: () => unknown = (): void => {}): Promise<void> => {
    await event();
    await run(["plan", pull.url]);
    record(name);
  };
  let commits = 0;
  const commitElsewhere = (): unknown => pull.push({ [`unrelated-${++commits}.txt`]: "Nobody remarks on this.\n" });
  const changeOneLine = (): void => {
    const { path, lines } = read().ledger
      .flatMap(({ kind, state, at, anchor }) => kind === "thread" && state === "open" && at && !anchor ? [at] : [])
      .map(parsePlace).find((place) => place.lines) ?? {};
    const code = path && pull.repository.read(pull.head, path)?.split("\n");
    if (code && lines) pull.push({ [path]: code.toSpliced(lines.end - 1, 1, "fixed(1)", "fixed(2)").join("\n") });
  };

  await round("first plan");
  await round("no change");
  await round("other commit", commitElsewhere);
  await decideTheRest(bench);
  record("decided");
  await round("no change then");
  await round("then other commit", commitElsewhere);
  await round("applied", async () => {
    await decideTheRest(bench);
    await run(["apply", file, "--yes"]);
  });
  await round("then another", commitElsewhere);
  await round("one fix", changeOneLine);
  const isSteady = counts["no change"] === "+0 -0";
  return { counts, misses: isSteady ? [] : ["planning again with nothing changed changes the plan"] };
}
