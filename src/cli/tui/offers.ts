// Chooses the keys that the footer offers. A key is offered only if what it would do has been tried, and holds.
import type { Code } from "../../app/inspect/code.ts";
import { codeOf, type Inspector } from "../../app/inspect/inspector.ts";
import { reviewedSha } from "../../app/inspect/requests.ts";
import { unseenAnswerOf } from "../../core/plan/attention.ts";
import type { Choice } from "../../core/triage/decide/choice.ts";
import { claimsChange, needsEvidence, type Verdict } from "../../core/triage/verdicts.ts";
import { messageOf } from "../../lib/errors.ts";
import { worded } from "../../lib/phrase.ts";
import { agreementsOf } from "./agreements.ts";
import { type Binding, FIVE_CHOICES, VERDICT_KEYS, VERDICT_WORDS } from "./bindings.ts";
import { decisionsFor, hintedDecisionsFor, isClosable, severalTargets } from "./groups.ts";
import { isOnSkimRow } from "./list/skim.ts";
import { citing, likelyStarts } from "./look/picker.ts";
import { needsLook, placeNow, proposalOf } from "./requests.ts";
import {
  BROWSE,
  type Confirmation,
  type ConfirmationItem,
  currentRequest,
  currentRow,
  isFiltered,
  isToSkim,
  listed,
  type Look,
  type Picker,
  say,
  type State,
} from "./state.ts";
import { screenWording } from "./wording.ts";

/** A key, its meaning, and what has to hold for it to be offered. Of several for one key, the first that holds counts. */
type Offer = readonly [key: string, meaning: string, needs?: Choice | "file" | "suggestion"];
type Offers = (Offer | false | undefined)[];

/** Stands for the words that the user will type. */
const SOME_WORDS = "Checked.";

export async function withOffers(given: State, { inspector }: { inspector: Inspector }): Promise<State> {
  const state = given.mode.kind === "confirm" ? await withoutRefused(given, given.mode, inspector) : given;
  const offers: Binding[] = [];
  const refusals: Record<string, string | undefined> = {};
  for (const [key, meaning, needs] of candidatesOf(state)) {
    if (offers.some(([offered]) => offered === key)) continue;
    refusals[key] = needs && await whyNot(needs, state, inspector).catch(messageOf);
    if (!refusals[key]) offers.push([key, meaning]);
  }
  return { ...state, offers, refusals, replyIfAccepted: await replyIfAccepted(state, inspector) };
}

async function replyIfAccepted(state: State, inspector: Inspector): Promise<State["replyIfAccepted"]> {
  const request = currentRequest(state);
  const proposal = request && unseenAnswerOf(request, request.index) && proposalOf(request);
  if (!proposal || state.view !== "request" || state.batch) return undefined;
  const text = await inspector.replyAfter(state, decisionsFor(state, proposal.choice)[0]!, request.index);
  return text ? { id: request.id, text } : undefined;
}

/** Only the keys that need no check, for a frame that cannot wait for the others. */
export function withCertainOffers(state: State): State {
  const offers = candidatesOf(state).flatMap(([key, meaning, needs]): Binding[] => needs ? [] : [[key, meaning]]);
  return { ...state, offers, refusals: {} };
}

/** Starts on the likeliest line that holds as evidence. If none does, it starts at the comment and offers no line. */
export async function firstPicker(
  state: State,
  verdict: Verdict | undefined,
  code: Code | undefined,
  inspector: Inspector,
): Promise<Picker> {
  const starts = likelyStarts(verdict, currentRequest(state)!, code);
  for (const picker of starts) {
    const choice = verdict && citing(picker, verdict);
    if (!choice || !await whyRefused(choice, state, inspector)) return picker;
  }
  return starts.at(-1)!;
}

function candidatesOf(state: State): Offer[] {
  const { mode } = state;
  const isLooking = mode.kind === "pick" || mode.kind === "results";
  const offers = isLooking ? lookingOffers(state, mode) : mode.kind === "browse" ? browsingOffers(state) : [];
  return offers.filter((offer) => !!offer);
}

function browsingOffers(state: State): Offers {
  const request = currentRequest(state);
  const undo: Offers = [state.history.length > 0 && ["u", "undo"]];
  const always: Offers = [["q", "quit"], ["?", "keys"]];
  if (!request) {
    return [listed(state).length > 0 && ["p", "back"], ...undo, [
      "l",
      state.showsAll ? "list what is left" : "list all",
    ], ...always];
  }
  if (isOnSkimRow(state)) return [["Enter", "skim them"], ["F", "find"], [":", "jump"], ...undo, ...always];
  const isForMany = !!(state.batch || severalTargets(state));
  const choices = FIVE_CHOICES.map((verdict): Offer => {
    const attest = needsEvidence(verdict) && !(isForMany && claimsChange({ verdict })) ? SOME_WORDS : undefined;
    return [VERDICT_KEYS[verdict], VERDICT_WORDS[verdict], { verdict, attest }];
  });
  const acceptAll: Offer = ["y", "accept proposals", { verdict: "accept" }];
  if (state.batch) return [...choices, acceptAll, ["Esc", "cancel"]];
  const proposal = proposalOf(request);
  const isOnSkimList = state.view === "list" && state.isSkimming;
  const agreements = isForMany ? [] : agreementsOf(state, request);
  const deciding: Offers = [
    isForMany ? acceptAll : proposal && ["y", isOnSkimList ? "accept this" : proposal.label, proposal.choice],
    ...agreements.map(({ by, choice }): Offer => ["A", `they agreed (${by})`, choice]),
    ...choices,
    isClosable(state) && ["D", "decline and close", { verdict: "declined", attest: SOME_WORDS }],
  ];
  const takingOut: Offers = [
    !isForMany && needsLook(request) && isToSkim(state, request.id) && ["X", "take out"],
    !isForMany && needsLook(request) && state.takenOut.includes(request.id) && ["X", "put back"],
  ];
  if (isOnSkimList) {
    const count = listed(state).filter(needsLook).length;
    const accepting: Offers = [count > 0 && ["Y", `accept all ${count}`]];
    return [...accepting, ...deciding, ...takingOut, ["Enter", "open"], ["Esc", "back"], ...undo, ["?", "keys"]];
  }
  if (state.view === "list") {
    const row = currentRow(state);
    return [
      ...deciding,
      ...takingOut,
      ["Enter", "open"],
      row?.fold && !state.filter.words && ["z", row.requests.length > 1 ? "unfold" : "fold"],
      ["+", "select"],
      ["F", "find"],
      [":", "jump"],
      (state.selected.length > 0 || isFiltered(state)) && ["Esc", "clear"],
      ...undo,
      ...always,
    ];
  }
  return [
    ...deciding,
    ...takingOut,
    ["P", "apply", "suggestion"],
    ["E", "edit", "file"],
    !!codeOf(state, request)?.rows.length && ["w", "file"],
    // The footer has one line for these keys, and the offer to accept a proposal takes much of it.
    ...proposal ? [] : repositoryOffers(state),
    ["+", state.selected.includes(request.id) ? "deselect" : "select"],
    ["n", "skip"],
    ["Tab", "list"],
    ...proposal ? [] : undo,
    ["?", "keys"],
  ];
}

function repositoryOffers(state: State): Offers {
  const hasChanges = reviewedSha(currentRequest(state)!, state.plan) !== state.plan.target.final_sha;
  return [hasChanges && ["C", "changes"], state.hasClone && ["S", "search"]];
}

function lookingOffers(state: State, look: Look): Offers {
  const finding: Offers = [["/", "find"], !!look.sought && ["N", "next"]];
  const elsewhere: Offers = [["o", "other file"], ...repositoryOffers(state), ["Esc", "back"]];
  if (look.kind === "results") return [["Enter", "open"], ["j k", "move"], ["n p", "file"], ...finding, ...elsewhere];
  const { verdict, code, side } = look;
  const cite = (key: string, meaning: string, given: Verdict): Offer | undefined => {
    const choice = citing(look, given);
    return choice && [key, meaning, choice];
  };
  const deciding: Offers = verdict
    ? [
      cite("Enter", "cite", verdict),
      ["a", "attest", { verdict, attest: SOME_WORDS }],
      ["s", "suggestion", { verdict, suggestion: true }],
    ]
    : FIVE_CHOICES.map((one) => cite(VERDICT_KEYS[one], VERDICT_WORDS[one], one));
  const moving: Offers = code?.[side].lines.length ? [["j k", "move"], ...finding, [":", "line"], ["v", "range"]] : [];
  return [...deciding, ...moving, !!code?.rows.some((row) => row.changed) && ["Tab", "side"], ...elsewhere];
}

async function whyNot(
  needs: NonNullable<Offer[2]>,
  state: State,
  inspector: Inspector,
): Promise<string | undefined> {
  if (typeof needs !== "string") return await whyRefused(needs, state, inspector);
  const request = currentRequest(state)!;
  const result =
    await (needs === "file" ? inspector.workTreeFile(placeNow(request)?.path ?? "") : inspector.suggestedEdit(request));
  return result.holds ? undefined : result.problem;
}

/** A choice for several requests holds if any of them takes it. */
export async function whyRefused(choice: Choice, state: State, inspector: Inspector): Promise<string | undefined> {
  let reason = "each of these needs a look of its own";
  for (const decision of [...decisionsFor(state, choice), ...hintedDecisionsFor(state, choice)]) {
    const refusal = await inspector.whyRefused(state, decision);
    if (!refusal) return undefined;
    reason = worded([refusal], screenWording)[0]!;
  }
  return reason;
}

async function withoutRefused(state: State, confirmation: Confirmation, inspector: Inspector): Promise<State> {
  if (confirmation.isChecked) return state;
  const items: ConfirmationItem[] = [];
  const leftOut: string[] = [];
  for (const item of confirmation.items) {
    const refusal = await inspector.whyRefused(state, item.decision);
    if (refusal) leftOut.push(`Left out: ${item.decision.id}: ${worded([refusal], screenWording)[0]}`);
    else items.push(item);
  }
  if (items.length === 0) return say({ ...state, mode: BROWSE }, "warning", ...leftOut);
  return { ...state, mode: { ...confirmation, items, lines: [...leftOut, ...confirmation.lines], isChecked: true } };
}
