// Answers "can this be merged, and whose turn is it?". It is given only the forge's reader, and writes no file.
import { sameActor } from "../../core/model/actors.ts";
import { assess, type Assessment, assessmentOf, neediestFirst, unknown } from "../../core/status/assess.ts";
import { runsOfOwnJob } from "../../core/status/own-job.ts";
import { unreviewedAt } from "../../core/triage/ledger/reviewed.ts";
import { type PullAddress, pullUrl } from "../../forge/address.ts";
import { connect } from "../../forge/connect.ts";
import { locateOwnPulls, locatePull } from "../../forge/locate/locate.ts";
import { mapAtOnce } from "../../lib/collections.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import { option, phrase } from "../../lib/phrase.ts";
import { type Runtime, throwIfAborted } from "../../lib/runtime.ts";
import { loadConfiguration, readOwnConfig } from "../config/config.ts";
import { openSession } from "../session/session.ts";
import { activeRuns, failedRuns } from "../verify/checks.ts";
import { findLocalPlan, unpublishedSteps, waitingProposals } from "./local-plan.ts";
import { orUnavailable } from "./unavailable.ts";
import { unpushedCommits } from "./unpushed.ts";

export interface AssessedPull extends Assessment {
  url: string;
  title?: string;
  /** The author's login, where the token is another account's. */
  otherAuthor?: string;
  /** Set where no clone here has the branch, so that nothing is known of commits that are not pushed. */
  lacksBranch?: boolean;
  /** The plan's own file could not be read, as opposed to what it is compared with. */
  isPlanUnreadable?: boolean;
}

// GitHub counts concurrent requests against a secondary limit.
const AT_ONCE = 4;

export async function status(
  { pull, mine }: { pull?: string; mine?: boolean },
  runtime: Runtime,
): Promise<AssessedPull[]> {
  if (!mine) return [await assessPull(await locatePull(pull, runtime), runtime)];
  if (pull !== undefined) {
    throw new ThreadplanError("usage", {
      problem: phrase`${option("mine")} lists all of your open pull requests, so it takes no name of one`,
      next: "leave out one of the two",
    });
  }
  const { origin, pulls, hidden } = await locateOwnPulls(runtime);
  const unread = (url: string, why: string, count?: number): AssessedPull => ({
    url,
    ...assessmentOf([{ ...unknown("pull-request", why), count }]),
  });
  const assessed = await mapAtOnce(pulls, AT_ONCE, async (address) => {
    const found = await orUnavailable(assessPull(address, runtime));
    throwIfAborted(runtime);
    return "unavailable" in found ? unread(pullUrl(address), found.unavailable) : found;
  });
  // These have no address that the token may see, so the host stands for them.
  const unnamed = hidden > 0 ? [unread(origin, "the token is not allowed to see them", hidden)] : [];
  return neediestFirst([...assessed, ...unnamed]);
}

async function assessPull(address: PullAddress, runtime: Runtime): Promise<AssessedPull> {
  const local = await orUnavailable(findLocalPlan(address, runtime));
  const file = local && "plan" in local ? local : undefined;
  const session = openSession(runtime, () => connect(address, runtime), file?.path);
  const reader = await session.reader();
  const review = await reader.readReview(file?.reactionsIn);
  const { pull, viewer } = review;
  const about = {
    url: pull.url,
    title: pull.title,
    ...!sameActor(pull.author, viewer) && { otherAuthor: pull.author.login },
  };
  if (pull.state !== "open") return { ...about, ...assessmentOf([{ code: pull.state, turn: "nobody" }]) };

  const config = await loadConfiguration(pull, session.code, await readOwnConfig(undefined, runtime));
  const conversations = await session.conversations(review, config.policyFor(file?.plan.policy, {}).policy);
  const read = await orUnavailable(reader.readRuns([pull.tipSha], { annotations: false }));
  const runs = Array.isArray(read) ? read : [];
  const ownJob = runsOfOwnJob(runs, runtime.env);
  const namesOf = (some: typeof runs): string[] => [
    ...new Set(some.filter((run) => !ownJob.includes(run)).map(({ name }) => name)),
  ];
  const unpushed = await orUnavailable(unpushedCommits(pull, session, runtime));
  const changeRequests = await orUnavailable(reader.readChangeRequests());
  const known = { ...review, runs, ...Array.isArray(changeRequests) && { changeRequests } };
  const assessment = assess({
    pull,
    conversations,
    merge: await orUnavailable(reader.readMergeState()),
    changeRequests,
    checks: Array.isArray(read)
      ? { failing: namesOf(failedRuns(runs, pull.tipSha)), running: namesOf(activeRuns(runs, pull.tipSha)) }
      : read,
    isAskedByCheck: ownJob.length > 0,
    unreviewed: unreviewedAt(pull.tipSha, conversations, runs),
    proposals: waitingProposals(file?.plan, review),
    unpublishedSteps: local && "unavailable" in local
      ? local
      : await orUnavailable(unpublishedSteps(file?.plan, known, session)),
    unpushedCommits: unpushed ?? 0,
  });
  return { ...about, ...assessment, lacksBranch: unpushed === undefined, isPlanUnreadable: !!local && !file };
}
