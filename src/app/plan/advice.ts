import { withAgentAdvice } from "../../core/triage/models/agent-advice.ts";
import { withBatches, withRuleAndLevel } from "../../core/triage/advice/batches.ts";
import { awaitsChallenge, withEarlierChallenge } from "../../core/triage/models/challenging.ts";
import { type OutsideVerdict, withCrossReferences } from "../../core/triage/advice/cross-reference.ts";
import { withGroups, withoutGroups } from "../../core/triage/advice/groups.ts";
import { withLaterFix } from "../../core/triage/advice/later-fixes.ts";
import { withMemory } from "../../core/triage/advice/memory.ts";
import { withProposal } from "../../core/triage/advice/proposals.ts";
import { withStandingAnswer } from "../../core/triage/advice/standing-answers.ts";
import { withAnchor, withThreadAnchor } from "../../core/triage/anchors/anchors.ts";
import { withGiven } from "../../core/triage/decide/given.ts";
import { withdrawCopies } from "../../core/triage/decide/group-decisions.ts";
import type { Item } from "../../core/triage/replies/replies.ts";
import { ledgerWith, type LiveRequest, liveRequestsOf, type TriageContext } from "../../core/triage/requests.ts";
import type { StandingAnswer } from "../../core/triage/schema.ts";
import { type Message, option, phrase } from "../../lib/phrase.ts";
import type { Runtime } from "../../lib/runtime.ts";
import type { Session } from "../session/session.ts";
import type { AskingContext, JudgeOptions } from "./models/asking.ts";

interface Advisers {
  /** No code leaves the machine without one of these two. */
  judge?: JudgeOptions;
  challenger?: JudgeOptions;
  guidance?: AskingContext["guidance"];
  /** The last plan's items, for their challenges and what an agent said of them. */
  earlier?: readonly Item[];
  verdicts?: readonly OutsideVerdict[];
  answers?: readonly StandingAnswer[];
}

/** Gives each open request its place at the final commit, a proposal where there is one, and its group. */
export async function advise(
  ledger: readonly Item[],
  { judge, challenger, guidance, earlier = [], verdicts = [], answers = [] }: Advisers,
  shared: Omit<TriageContext, "facts">,
  session: Session,
  runtime: Runtime,
): Promise<{ items: Item[]; warnings: Message[] }> {
  const run = <T>(pass: (context: TriageContext) => T): Promise<T> =>
    session.withFacts((facts) => pass({ ...shared, facts }));
  const byKey = new Map(ledger.map((item) => [item.entry.key, item]));
  const warnings = withdrawCopies(byKey, shared);

  const { items, anchored } = await run((context) => {
    const items = [...byKey.values()].map((item) => withThreadAnchor(item, context));
    return {
      items,
      anchored: liveRequestsOf(items, shared.conversations).map((one) => withAnchor(one, context)),
    };
  });
  const placed = withBatches(anchored.map(withRuleAndLevel));
  const proposed = await run((context) =>
    placed.map((one) => withLaterFix(withProposal(one, placed, context), placed, context))
  );
  const compared = await run((context) => withCrossReferences(proposed, verdicts, context));
  const remembered = await run((context) => withMemory(compared, items, context, verdicts));
  const answered = remembered.map((one) => withStandingAnswer(one, answers, shared));
  const grouped = withGroups(await run((context) => withAgentAdvice(answered, earlier, context)));

  const asking = { shared, guidance, session, runtime };
  const judged = judge && await (await import("./models/judging.ts")).judgeRequests(grouped, judge, asking);
  const before = new Map(earlier.map(({ entry }) => [entry.key, entry.actions]));
  const unchallenged = judged?.requests ?? grouped;
  const carried = await run((context) =>
    unchallenged.map((one) => withEarlierChallenge(one, before.get(one.item.entry.key)?.[one.index], context))
  );
  const challenged = challenger &&
    await (await import("./models/challenging.ts")).challengeRequests(carried, challenger, asking);
  const requests = challenged?.requests.map((one, index) => withVerdictFreed(one, unchallenged[index]!)) ?? carried;
  // A verdict takes a request out of its group, and a challenge can put it back. So the groups are formed again, as the
  // next plan would form them.
  const isRegrouped = !!judge ||
    requests.some((one, index) => one.decision.verdict !== grouped[index]!.decision.verdict);
  const advised = isRegrouped
    ? ledgerWith(items.map(withoutGroups), withGroups(requests))
    : ledgerWith(items, requests);
  return {
    items: recorded(advised, shared),
    warnings: [...warnings, ...judged?.warnings ?? [], ...challenged?.warnings ?? heldBackWarnings(carried)],
  };
}

function heldBackWarnings(requests: readonly LiveRequest[]): Message[] {
  const ids = requests.filter((one) => one.decision.challenge && awaitsChallenge(one)).map(({ id }) => id);
  if (ids.length === 0) return [];
  return [
    phrase`A model's answer to ${ids.join(", ")} is held back until the challenger has seen it. Plan again with ${
      option("challenger")
    }, or decide yourself.`,
  ];
}

/** An earlier challenge holds the judge's verdict back before the challenger is asked again. One that upholds frees it. */
function withVerdictFreed(challenged: LiveRequest, unchallenged: LiveRequest): LiveRequest {
  const { challenge, verdict } = challenged.decision;
  return challenge?.outcome === "upheld" && verdict !== unchallenged.decision.verdict
    ? { ...unchallenged, decision: { ...unchallenged.decision, challenge } }
    : challenged;
}

/** The verdicts of earlier rounds have their record already, so any other was made in this one. */
function recorded(items: readonly Item[], { finalSha }: Pick<TriageContext, "finalSha">): Item[] {
  return items.map(({ entry, observation }) => ({
    entry: { ...entry, actions: entry.actions.map((action) => withGiven(action, finalSha)) },
    observation,
  }));
}
