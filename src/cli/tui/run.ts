import { openInspector } from "../../app/inspect/inspector.ts";
import { readPlanFile } from "../../app/plan-file.ts";
import { redact } from "../../lib/environment.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import type { CommandContext } from "../output.ts";
import { indent } from "../render/words.ts";
import { shellWord } from "../wording.ts";
import { openKeyGate } from "./early-keys.ts";
import { noticeEdit, perform, type ScreenContext } from "./effects.ts";
import { impatient } from "./impatient.ts";
import { withCertainOffers, withOffers } from "./offers.ts";
import type { Key } from "./keys.ts";
import type { ScreenFilter } from "./requests.ts";
import { saveAndGoOn } from "./saving.ts";
import { initialState, say, type State } from "./state.ts";
import type { Terminal } from "./terminal.ts";
import { update } from "./update.ts";
import { render } from "./view/screen.ts";

/** How often an idle screen looks whether the plan was edited. */
const WATCH_MS = 1000;
/** How long a frame waits for the checks of its keys, which may have to read code from the forge. */
const CHECK_MS = 30;

interface ScreenEnd {
  state: State;
  /** It was left with Ctrl-C, which also stands for a signal or a closed terminal. */
  isInterrupted: boolean;
}

/** Shows the review screen for the plan `name` until the user leaves it, and then prints what was typed and not saved. */
export async function runScreen(
  name: string,
  filter: ScreenFilter,
  { host, out, runtime }: CommandContext,
): Promise<ScreenEnd> {
  const file = await readPlanFile(name, runtime.cwd);
  if (!host.openTerminal) {
    throw new ThreadplanError("usage", {
      problem: "`review` needs a terminal",
      state: `${name} is unchanged`,
      next: `read the plan with \`threadplan show ${shellWord(name)}\`, and record verdicts with \`threadplan decide ${
        shellWord(name)
      } KEY VERDICT\``,
    });
  }
  out.note(`Reading ${file.plan.target.url}`);
  const inspector = openInspector(file, impatient(runtime));
  const [inspection, colours] = await Promise.all([
    inspector.inspect(file),
    runtime.env.NO_COLOR ? undefined : import("./view/syntax.ts"),
  ]);
  const first = { ...initialState(name, inspection, filter), highlight: colours?.highlight };
  const terminal = await host.openTerminal();
  const end = await converse(first, { runtime, inspector, terminal }).finally(() => terminal.close());
  const last = end.state;
  // Ctrl-C does not wait for the user to read why a save failed.
  if (last.mode.kind === "reloaded") out.note(`${name} changed on disk, so your last decision may not be saved.`);
  else if (last.message?.tone === "error") out.note(last.message.lines.join("\n"));
  else if (end.unread.length > 0) out.note(end.unread.join("\n"));
  for (const [id, text] of [...Object.entries(last.drafts), ...Object.entries(last.notes)]) {
    if (text) out.result(`Typed for ${id}, and not saved:\n${indent(text, "  ")}`);
  }
  return end;
}

function isStillTyping(drawn: State | undefined, { mode, message }: State): boolean {
  return mode.kind === "input" && drawn?.mode.kind === "input" && mode.purpose === drawn.mode.purpose && !message;
}

/** One key at a time, each with its effect, so that keys typed ahead meet the state that they were meant for. */
async function converse(
  first: State,
  context: ScreenContext & { terminal: Terminal },
): Promise<ScreenEnd & { unread: readonly string[] }> {
  const { terminal, runtime: { env } } = context;
  const gate = openKeyGate(terminal);
  let drawn: State | undefined;
  const draw = async (state: State): Promise<void> => {
    drawn = state;
    const lines = render(state, terminal.size(), !env.NO_COLOR).map((line) => redact(line, env));
    await gate.drawing(state);
    terminal.draw(lines);
  };
  const show = async (state: State): Promise<State> => {
    // Only typing is drawn once for several keys. Any other frame shows something to decide on.
    if (isStillTyping(drawn, state) && await terminal.countKeys?.()) return state;
    let meanwhile: Promise<void> | undefined;
    const timer = setTimeout(() => void (meanwhile = draw(withCertainOffers(state))), CHECK_MS);
    const shown = await withOffers(state, context).finally(() => clearTimeout(timer));
    await meanwhile;
    await draw(shown);
    return shown;
  };
  let held: Key | undefined;
  // A save's warnings stay until the user has had a chance to read them: keys typed ahead do not clear them.
  let unread: readonly string[] = [];
  for (let state = first;;) {
    if (unread.length > 0) {
      const { tone, lines = [] } = state.message ?? {};
      state = say(state, tone === "error" ? tone : "warning", ...new Set([...unread, ...lines]));
      if (!held) {
        state = await show(state);
        held = gate.admit(await terminal.keyBefore?.(Promise.resolve()), state);
      }
      if (!held) unread = [];
    }
    state = await (held ? withOffers(state, context) : show(state));
    const key = held ?? gate.admit(await terminal.nextKey(WATCH_MS), state);
    held = undefined;
    if (key === undefined) {
      // Elsewhere a reload would interrupt typing. Saving looks for itself.
      if (state.mode.kind === "browse" && !state.isHalted) state = await noticeEdit(state, context);
      continue;
    }
    const { state: next, effect } = update(state, key, terminal.size());
    if (effect?.do === "quit") return { state: next, isInterrupted: key === "ctrl-c", unread };
    if (effect?.do === "save") {
      ({ state, key: held } = await saveAndGoOn(effect, next, { ...context, show, gate }));
      if (state.message?.tone === "warning") unread = [...unread, ...state.message.lines];
    } else state = effect ? await perform(effect, next, context) : next;
  }
}
