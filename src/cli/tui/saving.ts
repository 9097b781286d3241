// A save rewrites the plan, and may read history or the forge. Meanwhile the user goes on with the next request.
import type { ShownRequest } from "../../app/inspect/requests.ts";
import { verdictFor } from "../../core/triage/decide/choice.ts";
import { isSpoken } from "../../core/triage/verdicts.ts";
import type { KeyGate } from "./early-keys.ts";
import { perform, type ScreenContext } from "./effects.ts";
import { withTypingKept } from "./input.ts";
import type { Key } from "./keys.ts";
import { hasOwnAnswer } from "./requests.ts";
import { BROWSE, say, type ScreenEffect, selectedAfter, type State, toNextLeft } from "./state.ts";
import type { Terminal } from "./terminal.ts";
import { update } from "./update.ts";

type Save = Extract<ScreenEffect, { do: "save" }>;

const READS: readonly ScreenEffect["do"][] = ["pick", "list-files", "open-file", "show-changes", "search"];
/** These act on what the last save leaves behind. */
const AFTER_SAVE: readonly Key[] = ["u", ".", "Y"];

interface SavingContext extends ScreenContext {
  terminal: Terminal;
  gate: KeyGate;
  /** Draws a state, and returns it with its offers. */
  show(state: State): Promise<State>;
}

/** Saves, and answers the keys that write nothing until that is done. `key` is one that had to wait, and comes next. */
export async function saveAndGoOn(
  effect: Save,
  before: State,
  context: SavingContext,
): Promise<{ state: State; key?: Key }> {
  const { terminal, gate } = context;
  let shown = await showExpected(effect, before, context);
  if (!shown) return await saveAndWait(effect, before, context);
  const saving = perform(effect, before, context);
  let key: Key | undefined;
  let hasGoneOn = false;
  while ((key = gate.admit(await terminal.keyBefore?.(saving), shown)) !== undefined) {
    hasGoneOn = true;
    if (shown.mode.kind === "browse" && AFTER_SAVE.includes(key)) break;
    const { state, effect: next } = update(shown, key, terminal.size());
    if (next?.do === "save") await showExpected(next, state, context);
    if (next?.do === "quit" || (next && !READS.includes(next.do)) || state.drafts !== shown.drafts) break;
    shown = await context.show(next ? await perform(next, state, context) : state);
  }
  const saved = await saving;
  if (saved.message?.tone === "error" || saved.mode.kind === "reloaded") {
    // The screen goes back to the refused decision, and the keys since were meant for another request.
    gate.dropKeys();
    // A key for the request that was shown may still be on its way. In a text it does no harm.
    const isMisleading = hasGoneOn || (shown.at !== saved.at && saved.mode.kind !== "input");
    const { drafts, notes } = withTypingKept(shown);
    const kept = { ...saved, drafts: { ...drafts, ...saved.drafts }, notes: { ...notes, ...saved.notes } };
    return {
      state: { ...kept, isHalted: isMisleading && saved.mode.kind !== "reloaded" },
      key: key === "ctrl-c" ? key : undefined,
    };
  }
  // The position stays as it is shown, so that no key meets a request that the user has not seen.
  const { text, plan, requests, touched, drafts, notes, history, last, message } = saved;
  return { state: { ...shown, text, plan, requests, touched, drafts, notes, history, last, message }, key };
}

async function saveAndWait(effect: Save, before: State, context: SavingContext): Promise<{ state: State; key?: Key }> {
  const state = await perform(effect, before, context);
  if (state.message?.tone !== "error") return { state };
  // A key that already waits was typed for the next request, before the refusal could be seen.
  const key = await context.terminal.keyBefore?.(Promise.resolve());
  if (key === undefined || key === "ctrl-c") return { state, key };
  context.gate.dropKeys();
  return { state: { ...state, isHalted: true } };
}

/** Shows the screen as the save should leave it, unless the save will be refused or takes an unknown part of a batch. */
async function showExpected(
  { decisions, advance }: Save,
  state: State,
  context: SavingContext,
): Promise<State | undefined> {
  const first = decisions[0]!;
  if ("batch" in first || await context.inspector.whyRefused(state, first)) return undefined;
  const decided = new Map(state.requests.flatMap(({ id, action }) => {
    const decision = decisions.find((one) => one.id === id);
    if (!decision) return [];
    const verdict = verdictFor(action, decision);
    const isHint = decision.verdict === "accept" && action.proposal?.hint;
    const isShared = action.group && !decision.only && isSpoken(verdict) && decision.verdict !== "keep" && !isHint;
    return [[id, verdict] as const, ...isShared ? [[`group ${action.group}`, verdict] as const] : []];
  }));
  const requests = state.requests.map((request): ShownRequest => {
    const { id, action } = request;
    const follows = action.verdict === "undecided" && !hasOwnAnswer(request);
    const verdict = decided.get(id) ?? (follows && decided.get(`group ${action.group}`));
    return verdict ? { ...request, action: { ...action, verdict, decided_by: "person", stale: undefined } } : request;
  });
  const touched = [...state.touched, ...decisions.map(({ id }) => id)];
  const next = {
    ...state,
    requests,
    touched,
    selected: selectedAfter(state, decisions.map(({ id }) => id)),
    mode: BROWSE,
  };
  const shown = advance ? toNextLeft(next) : next;
  // Two requests of one review look alike, and a bare "Saving…" would seem to be about the one that is shown.
  const hasMoved = shown.at !== undefined && shown.at !== state.at;
  return await context.show(
    say(shown, "done", hasMoved ? "Saving your decision. This is the next request." : "Saving…"),
  );
}
