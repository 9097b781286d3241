// Decisions for one request, and for several at once.
import type { Choice } from "../../core/triage/decide/choice.ts";
import { citesForAnother, whyNotForBatch } from "../../core/triage/decide/batch-decisions.ts";
import { FOUND_WORDS, VERDICT_KEYS } from "./bindings.ts";
import { whyItNeedsItsOwnLook } from "../../core/triage/decide/group-decisions.ts";
import type { ShownRequest } from "../../app/inspect/requests.ts";
import { isTyped } from "../../core/triage/replies/replies.ts";
import { claimsChange, needsEvidence, type Verdict } from "../../core/triage/verdicts.ts";
import { counted, evidenceLabel } from "../render/words.ts";
import { BACKING_MARKS, backingOf, replyLine, TEMPLATE, UNCHALLENGED } from "./answers.ts";
import {
  cautionFor,
  closesIfDeclined,
  concernOf,
  describe,
  hasOwnAnswer,
  needsLook,
  proposalOf,
  proposedVerdict,
} from "./requests.ts";
import {
  ask,
  type ConfirmationItem,
  currentRequest,
  currentRow,
  decisionFor,
  filtered,
  isToSkim,
  listed,
  listedRows,
  say,
  type ScreenDecision,
  type ScreenUpdate,
  type State,
  undecidedInBatch,
} from "./state.ts";

const ONE_BY_ONE = "Each of these needs a look of its own. Enter goes through them one by one.";

/** The requests that a verdict is for, if they are the selection or a folded row. */
export function severalTargets(state: State): ShownRequest[] | undefined {
  if (state.view !== "list" || state.batch) return undefined;
  if (state.selected.length > 0) return state.requests.filter(({ id }) => state.selected.includes(id));
  const row = currentRow(state);
  if (!row || row.requests.length === 1) return undefined;
  const open = row.requests.filter(needsLook);
  return row.fold?.kind === "group" && sharesOneVerdict(open, currentRequest(state)!) ? undefined : open;
}

/** Whether declining with an attestation would resolve any thread that the next verdict is for. */
export function isClosable(state: State): boolean {
  return (severalTargets(state) ?? [currentRequest(state)!]).some((request) => closesIfDeclined(request, state.plan));
}

/** Whether a verdict on `current` reaches the whole group. A hint, or a proposal on another member, prevents that. */
function sharesOneVerdict(members: readonly ShownRequest[], current: ShownRequest): boolean {
  return members.length < 2 ||
    members.every(({ id, action: { group, proposal } }) =>
      group && (!proposal || (id === current.id && !proposal.hint))
    );
}

/** A verdict for many passes over a request for which another one is proposed or hinted. */
function saysOtherwise(request: ShownRequest, { verdict }: Choice): boolean {
  const proposed = proposedVerdict(request);
  return !!proposed && verdict !== proposed && verdict !== "accept" && verdict !== "undecided";
}

function leftOutLines(leftOut: readonly ShownRequest[], choice: Choice): string[] {
  const contrary = leftOut.filter((request) => saysOtherwise(request, choice));
  const marks = new Set(contrary.map((request) => `"${FOUND_WORDS[proposedVerdict(request)!]}?"`));
  const others = leftOut.length - contrary.length;
  return [
    ...contrary.length > 0 ? [`Left out because they are marked ${[...marks].join(" or ")}: ${contrary.length}.`] : [],
    ...others > 0 ? [`Left out for a look of their own: ${others}.`] : [],
  ];
}

/** A request in a confirmation, with the grounds of its proposal if that is what would be taken. */
function itemLines(state: State, request: ShownRequest, isAccepted: boolean): string[] {
  const proposal = isAccepted ? request.action.proposal : undefined;
  const grounds = [
    proposal && `${proposal.hint ? "hint, " : ""}${proposal.verdict}: ${proposal.reason}`,
    ...(proposal?.evidence ?? []).map(evidenceLabel),
    proposal && cautionFor(state, request, proposal.verdict),
    ...isAccepted ? answerNotes(state, request) : [],
  ];
  return [describe(request), ...grounds.flatMap((line) => line ? [`  ${line}`] : [])];
}

/** Whoever accepts a model's answers together can read here all the words that they will publish. */
function answerNotes(state: State, request: ShownRequest): string[] {
  const reply = replyLine(state, request);
  return [
    ...backingOf(request) === "unchallenged" ? [UNCHALLENGED] : [],
    ...reply ? `Reply: ${reply}`.split("\n") : [],
  ];
}

/** A model's answer that needs weighing, or that the user took out, is never accepted along with others. */
function isAcceptedAlone({ takenOut }: State, request: ShownRequest): boolean {
  return !!concernOf(request) || takenOut.includes(request.id);
}

/** What a choice would record, from where the user is. */
export function decisionsFor(state: State, choice: Choice): ScreenDecision[] {
  const several = severalTargets(state);
  if (several) return decisionsAmong(several, state, choice, false);
  const current = currentRequest(state)!;
  const decision = decisionFor(state, current, choice);
  if (!state.batch) {
    const { group } = current.action;
    const twins = state.requests.filter(({ id, action }) =>
      group && action.group === group && id !== current.id && action.verdict === "undecided"
    );
    // A model's answer has a row of its own, and the list says nothing of its group there.
    const isGroupShown = state.view === "request" || state.folds.get(current.id)?.kind === "group";
    const followers = isGroupShown ? twins.filter((twin) => !hasOwnAnswer(twin)) : [];
    const isShared = followers.length > 0 && !followers.some((twin) => saysOtherwise(twin, choice));
    return [twins.length > 0 && !isShared ? { ...decision, only: true } : decision];
  }
  const members = undecidedInBatch(state, state.batch);
  // Accepting a batch by its name would also take the proposals of its stale members, which are not shown.
  if (choice.verdict === "accept") return decisionsAmong(members, state, choice, true);
  const isForAll = takesProposals(choice)
    ? !members.some((one) => proposalOf(one) && isAcceptedAlone(state, one))
    : whyNotForBatch(choice) || !members.some((one) => saysOtherwise(one, choice));
  if (isForAll) {
    // The confirmation shows each member's evidence, so hints are taken too. It shows no member's group.
    const hints = takesProposals(choice) || undefined;
    return [{ ...decision, reply: choice.reply, batch: state.batch, hints, only: true }];
  }
  // A decision for a batch cannot pass over members, so the others are named one by one.
  return decisionsAmong(members, state, choice, false);
}

/** The further decisions of a choice for several requests, if the user includes those that only a hint keeps out. */
export function hintedDecisionsFor(state: State, choice: Choice): ScreenDecision[] {
  const several = manyTargets(state);
  const taken = several ? decisionsFor(state, choice) : [];
  if (!several || taken.some((decision) => "batch" in decision)) return [];
  return decisionsAmong(several, state, choice, true).filter(({ id }) => !taken.some((one) => one.id === id));
}

function manyTargets(state: State): ShownRequest[] | undefined {
  return state.batch ? undecidedInBatch(state, state.batch) : severalTargets(state);
}

/** Why a verdict for several requests would reach none. The user is told before typing a reply for them. */
export function whyNoneTakes(state: State, verdict: Verdict): string | undefined {
  if (!manyTargets(state)) return undefined;
  const count = decisionsFor(state, { verdict }).length + hintedDecisionsFor(state, { verdict }).length;
  return count === 0 ? ONE_BY_ONE : state.refusals[VERDICT_KEYS[verdict]];
}

function decisionsAmong(
  several: readonly ShownRequest[],
  state: State,
  choice: Choice,
  includesHints: boolean,
): ScreenDecision[] {
  const folded = new Set(listedRows(state).flatMap(({ requests }) => requests.length > 1 ? requests : []));
  const takesHints = includesHints || state.selected.length > 0 || currentRow(state)?.fold?.kind === "group";
  return several.flatMap((request) => {
    const isOverruled = includesHints && !takesProposals(choice) && proposalOf(request)?.isHint;
    if (saysOtherwise(request, choice) && !isOverruled) return [];
    if (takesProposals(choice) && isAcceptedAlone(state, request)) return [];
    if (state.batch && citesForAnother(choice, request.entry, request.index)) return [];
    // The attestation of a refusal serves only to close a thread. The rest are plainly declined.
    const isPlain = choice.verdict === "declined" && choice.attest && !closesIfDeclined(request, state.plan);
    const own = choiceAmongSeveral(request, isPlain ? { ...choice, attest: undefined } : choice, {
      takesHints,
      isFolded: !!state.batch || folded.has(request),
    });
    // The confirmation names every request that is decided, so the rest of a group takes nothing.
    return own ? [decisionFor(state, request, { ...own, only: true })] : [];
  });
}

/** One place cannot show that several requests are fixed, so each has to bring a proposal of its own. */
function takesProposals({ verdict }: Choice): boolean {
  return verdict === "accept" || claimsChange({ verdict });
}

/**
 * What one of several requests takes of their common choice, or undefined if it is left out. The members of a folded
 * row are out of sight, so one that is decided or needs its own look is left out. A hint is accepted only with
 * `takesHints`, as for a selection or a group, whose confirmation shows each hint's evidence.
 */
function choiceAmongSeveral(
  request: ShownRequest,
  choice: Choice,
  { takesHints, isFolded }: { takesHints: boolean; isFolded: boolean },
): Choice | undefined {
  if (!takesProposals(choice)) {
    const isOpen = request.action.verdict === "undecided" && !whyItNeedsItsOwnLook(request, request.index);
    return !isFolded || isOpen ? choice : undefined;
  }
  const proposal = proposalOf(request);
  return takesHints || !proposal?.isHint ? proposal?.choice : undefined;
}

export function decideCurrent(given: State, choice: Choice): ScreenUpdate {
  const decisions = decisionsFor(given, choice);
  const { verdict, reply = choice.attest } = choice;
  const several = manyTargets(given);
  if (!several) return { state: given, effect: { do: "save", decisions, advance: verdict !== "undecided" } };
  const state = { ...given, batch: undefined };
  const isWholeBatch = decisions.some((decision) => "batch" in decision);
  const taken = several.filter((request) =>
    isWholeBatch
      ? !takesProposals(choice) || (proposalOf(request) && !saysOtherwise(request, choice))
      : decisions.some(({ id }) => id === request.id)
  );
  const hinted = hintedDecisionsFor(given, choice);
  const others = several.filter((request) => !taken.includes(request) && !hinted.some(({ id }) => id === request.id));
  const leftOut = leftOutLines(others, choice);
  if (decisions.length + hinted.length === 0) {
    return { state: say(state, "warning", ONE_BY_ONE, ...leftOut.filter((line) => line.includes("marked"))) };
  }
  const offered = several.filter((request) => !others.includes(request));
  const lines = [...leftOut, ...closingLines(offered, state, choice), ...reply ? [`With the reply: ${reply}`, ""] : []];
  const linesOf = (request: ShownRequest): string[] => itemLines(state, request, takesProposals(choice));
  if (isWholeBatch) {
    const question = (): string => `Mark this batch of ${taken.length} ${verdict}?`;
    const items = [{ decision: decisions[0]!, lines: taken.flatMap(linesOf) }];
    return { state: ask(state, { question, lines, items }) };
  }
  return {
    state: ask(state, {
      question: (count) =>
        verdict === "accept"
          ? `Accept ${counted(count, "proposal")}?`
          : `Mark ${counted(count, "request")} ${verdict}?`,
      lines,
      items: [...decisions, ...hinted].map((decision) => ({
        decision,
        lines: linesOf(several.find(({ id }) => id === decision.id)!),
        isOptional: hinted.includes(decision),
      })),
    }),
  };
}

function closingLines(requests: readonly ShownRequest[], { plan }: State, { verdict, attest }: Choice): string[] {
  const closable = requests.filter((request) => closesIfDeclined(request, plan)).length;
  const plain = requests.length - closable;
  if (verdict !== "declined") return [];
  if (!attest) return closable > 0 ? ["The threads stay open. D declines and closes those of bots."] : [];
  return plain > 0
    ? [`Of all these, it closes ${counted(closable, "thread")} of bots, and only declines the other ${plain}.`]
    : [];
}

export function offerProposals(state: State): State {
  const proposals = (state.isSkimming ? listed(state) : filtered(state)).flatMap((request) => {
    const proposal = proposalOf(request);
    return proposal ? [{ request, ...proposal }] : [];
  });
  const together = proposals.filter(({ request }) => !isAcceptedAlone(state, request));
  const offers = together.filter(({ request, isHint }) => !isHint || isToSkim(state, request.id));
  const [hints, alone] = [together.length - offers.length, proposals.length - together.length];
  const leftOut = [
    ...hints > 0 ? [`${counted(hints, "hint is", "hints are")} left out. Accept each after a look.`] : [],
    ...alone > 0 ? [`Left out for a look of their own: ${alone}.`] : [],
  ];
  if (offers.length === 0) return say(state, "warning", "Nothing is proposed in this filter.", ...leftOut);
  const unchallenged = offers.filter(({ request }) => backingOf(request) === "unchallenged").length;
  const caution = `${
    counted(unchallenged, "answer ends", "answers end")
  } a request on one model's word alone (${BACKING_MARKS.unchallenged}).`;
  const isRead = (request: ShownRequest): boolean =>
    !!state.skimmed?.[request.id] && state.skimmed[request.id] === replyLine(state, request);
  const read = offers.filter(({ request }) => isRead(request)).length;
  return ask(state, {
    question: (count) => `Accept ${counted(count, "proposal")}?`,
    lines: [
      ...leftOut,
      ...unchallenged > 0 ? [caution] : [],
      ...read > 0 ? [`Replies that stood below the list are not repeated: ${read}.`] : [],
    ],
    items: offers.map(({ request, label, choice }): ConfirmationItem => {
      const [backing, verdict] = [backingOf(request), proposedVerdict(request)!];
      const notes = [
        request.action.stale && `stale: ${request.action.stale}`,
        cautionFor(state, request, verdict),
        // A model's reason is all that varies in its template.
        ...isRead(request)
          ? []
          : replyLine(state, request)?.replace(TEMPLATE, "…").replace(/^/, "Reply: ").split(/\n+/) ?? [],
      ].flatMap((line) => line ? [`  ${line}`] : []);
      return {
        // A group would hand the verdict on to members outside the filter.
        decision: decisionFor(state, request, { ...choice, only: true }),
        heading: backing && `${BACKING_MARKS[backing]} ${FOUND_WORDS[verdict]}: ${request.action.claim}`,
        lines: backing ? notes : [`${label}: ${describe(request)}`, ...notes],
      };
    }),
  });
}

/** Requests before the present one were skipped on purpose, and are left alone. */
export function offerRepeat(state: State): State {
  if (!state.last) return say(state, "warning", "There is no verdict to repeat yet.");
  const { verdict, reply } = state.last;
  if (needsEvidence(verdict)) return say(state, "warning", `"${verdict}" needs evidence for each entry.`);
  const requests = filtered(state);
  const from = requests.findIndex((request) => request.id === state.at);
  const open = from === -1 ? [] : requests.slice(from).filter((request) => request.action.verdict === "undecided");
  const rest = open.filter((request) => !saysOtherwise(request, { verdict }) || proposalOf(request)?.isHint);
  const leftOut = leftOutLines(open.filter((request) => !rest.includes(request)), { verdict });
  if (rest.length === 0) return say(state, "warning", leftOut[0] ?? "Nothing is undecided from here on.");
  const takesReply = (request: ShownRequest): boolean =>
    request.entry.actions.length === 1 && !isTyped(request) && state.drafts[request.id] === undefined;
  return ask(state, {
    question: (count) => `Mark ${counted(count, "entry", "entries")} ${verdict}?`,
    lines: [...leftOut, ...closingLines(rest, state, { verdict }), ...reply ? [`With the reply: ${reply}`, ""] : []],
    items: rest.map((request): ConfirmationItem => ({
      // A group would hand the verdict on to members that the confirmation does not name.
      decision: decisionFor(state, request, { verdict, only: true, reply: takesReply(request) ? reply : undefined }),
      lines: [describe(request)],
      isOptional: saysOtherwise(request, { verdict }),
    })),
  });
}
