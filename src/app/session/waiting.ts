// A forge's reads can lag behind its writes, so a read that finds nothing has to be repeated for a while.
import { nounAt } from "../../core/model/noun.ts";
import type { Pull } from "../../core/model/review.ts";
import type { Runtime } from "../../lib/runtime.ts";

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;

/** Calls `look` until it finds `what`, with growing pauses. Returns false if `patienceMs` passes first. */
export async function lookUntil(
  what: string,
  look: () => Promise<boolean>,
  patienceMs: number,
  { clock, progress }: Runtime,
): Promise<boolean> {
  const deadline = clock.now() + patienceMs;
  for (let pause = FIRST_PAUSE_MS; !await look(); pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    const left = deadline - clock.now();
    if (left <= 0) return false;
    if (pause === FIRST_PAUSE_MS) progress({ kind: "waiting", leftMs: left, reasons: [`for ${what} to show`] });
    await clock.sleep(Math.min(pause, left));
  }
  return true;
}

/** After a push, a pull request reports its old head and diff for a while. Returns whether it has caught up. */
export async function awaitReportedHead(
  pull: Pull,
  readAgain: () => Promise<Pull>,
  patienceMs: number,
  runtime: Runtime,
): Promise<boolean> {
  const isReported = ({ reportedSha, tipSha }: Pull): boolean => reportedSha === tipSha;
  const look = async (): Promise<boolean> => isReported(await readAgain());
  return isReported(pull) || await lookUntil(`the ${nounAt(pull.url)}'s new head`, look, patienceMs, runtime);
}
