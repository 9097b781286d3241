import { join } from "node:path";
import { type ForgeName, pullName, pullUrl, shortReference } from "../../forge/address.ts";
import { locateOpenPulls } from "../../forge/locate/locate.ts";
import { mapAtOnce } from "../../lib/collections.ts";
import { messageOf, ThreadplanError } from "../../lib/errors.ts";
import { phrase, useCase } from "../../lib/phrase.ts";
import type { Runtime } from "../../lib/runtime.ts";

// GitHub counts concurrent requests against a secondary limit, and each plan makes its own one at a time.
const AT_ONCE = 4;

type PullOutcome<T> = { url: string } & ({ planned: T } | { error: ThreadplanError });

/** Plans every open pull request of a repository, lowest number first. One that fails spoils no other. */
export async function planAllOpen<T>(
  repository: string | undefined,
  folder: string | undefined,
  planOne: (where: { pull: string; out?: string }, runtime: Runtime) => Promise<T>,
  runtime: Runtime,
): Promise<{ forge: ForgeName; outcomes: PullOutcome<T>[] }> {
  const { forge, pulls } = await locateOpenPulls(repository, runtime);
  const outcomes = await mapAtOnce(pulls, AT_ONCE, (address, index): Promise<PullOutcome<T>> => {
    const url = pullUrl(address);
    const out = folder && join(folder, `${pullName(url)}.yaml`);
    const about = shortReference(address);
    const progress: Runtime["progress"] = (news) =>
      runtime.progress(typeof news === "string" ? `${about}: ${news}` : { ...news, about });
    progress(`planning (${index + 1} of ${pulls.length})`);
    return planOne({ pull: url, out }, { ...runtime, progress }).then(
      (planned) => ({ url, planned }),
      (cause) => ({
        url,
        error: cause instanceof ThreadplanError ? cause : new ThreadplanError("unexpected", {
          problem: messageOf(cause),
          next: phrase`run ${useCase("plan", [url])}`,
        }),
      }),
    );
  });
  return { forge, outcomes };
}
