// Keeps a key from deciding a request that was not yet drawn when the key was pressed.
import { VERDICT_KEYS } from "./bindings.ts";
import type { Key } from "./keys.ts";
import { currentRow, type State } from "./state.ts";
import type { Terminal } from "./terminal.ts";

/** Stands for a deciding key that came too early. No keyboard sends it. */
export const EARLY_KEY = "early";

const VERDICTS: readonly Key[] = Object.values(VERDICT_KEYS);
const DECIDING: Readonly<Partial<Record<State["mode"]["kind"], readonly Key[]>>> = {
  browse: [...VERDICTS, ..."yYDAPE.vre-"],
  pick: [...VERDICTS, "enter"],
  confirm: ["y", "h"],
};

export interface KeyGate {
  /** Is called just before `state` is drawn. */
  drawing(state: State): Promise<void>;
  /** Is called for each key that is taken from the terminal, with the state that it will meet. */
  admit(key: Key | undefined, state: State): Key | undefined;
  /** Forgets the keys not yet taken, except Ctrl-C. */
  dropKeys(): void;
}

export function openKeyGate(terminal: Terminal): KeyGate {
  let drawn: State | undefined;
  /** How many of the waiting keys were pressed before the present request was drawn. */
  let early = 0;
  const isUndrawn = (state: State): boolean =>
    !drawn || subjectOf(state) !== subjectOf(drawn) || (state.mode.kind === "confirm" && drawn.mode.kind !== "confirm");
  return {
    async drawing(state: State): Promise<void> {
      if (isUndrawn(state)) early = await terminal.countKeys?.() ?? 0;
      drawn = state;
    },
    admit(key: Key | undefined, state: State): Key | undefined {
      if (key === undefined) return undefined;
      const isEarly = early-- > 0 || isUndrawn(state);
      return isEarly && DECIDING[state.mode.kind]?.includes(key) ? EARLY_KEY : key;
    },
    dropKeys(): void {
      terminal.dropKeys?.();
      early = 0;
    },
  };
}

/** What a frame shows to decide on. Neither a folded row nor the notice of a reload shows the request at the cursor. */
function subjectOf(state: State): string {
  const isFolded = state.view === "list" && (currentRow(state)?.requests.length ?? 0) > 1;
  return [state.at, !!state.isSkimming, isFolded, state.mode.kind === "reloaded"].join();
}
