import { codeOf, type Inspector } from "../../app/inspect/inspector.ts";
import { type Code, compare } from "../../app/inspect/code.ts";
import { versionOnDisk } from "../../app/inspect/work-tree.ts";
import { searchRepository } from "../../app/inspect/repository.ts";
import { trimReply } from "../../core/model/hash.ts";
import { formatPlace } from "../../core/model/place.ts";
import { anchorOf, reviewedSha } from "../../app/inspect/requests.ts";
import { readPlanFileIfChanged } from "../../app/plan-file.ts";
import { undoTo } from "../../app/undo.ts";
import type { Choice } from "../../core/triage/decide/choice.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { agreementsOf } from "./agreements.ts";
import { impatient } from "./impatient.ts";
import { openInput, withReply } from "./input.ts";
import { afterRefusal, afterReload, afterSave, afterUndo } from "./outcomes.ts";
import { withResults } from "./look/results.ts";
import { firstPicker, whyRefused } from "./offers.ts";
import { editFile, editText, openInBrowser } from "./programs.ts";
import { currentRequest, decisionFor, say, type ScreenEffect, type State } from "./state.ts";
import type { Terminal } from "./terminal.ts";
import { needsLook, placeNow } from "./requests.ts";
import { reasonsOf } from "./wording.ts";

export interface ScreenContext {
  runtime: Runtime;
  inspector: Inspector;
  terminal: Pick<Terminal, "suspend">;
}

const AFTER_FIX = "Commit it, and a round asks whether it is the fix.";
const MOST_CHANGED_LINES = 2;
const MOST_CHARACTERS = 70;

type Work = Exclude<ScreenEffect, { do: "quit" }>;

/** Never throws: a failure is shown on the screen, and the review goes on. */
export async function perform(effect: Work, state: State, context: ScreenContext): Promise<State> {
  try {
    return await attempt(effect, state, context);
  } catch (error) {
    if (effect.do === "save") return afterRefusal(state, effect.decisions, reasonsOf(error));
    return say(state, "error", ...reasonsOf(error));
  }
}

export async function noticeEdit(state: State, context: ScreenContext): Promise<State> {
  try {
    return await reloaded(state, context) ?? state;
  } catch (error) {
    return say(
      state,
      "error",
      `${state.name} changed on disk. Nothing is saved until it is sound.`,
      ...reasonsOf(error),
    );
  }
}

async function attempt(effect: Work, state: State, context: ScreenContext): Promise<State> {
  const { runtime, inspector, terminal } = context;
  switch (effect.do) {
    case "save": {
      const fresh = await reloaded(afterRefusal(state, effect.decisions, []), context);
      return fresh ?? afterSave(state, await inspector.decide(state, effect.decisions, impatient(runtime)), effect);
    }
    case "restore": {
      const fresh = await reloaded(state, context);
      return fresh ?? afterUndo(state, await undoTo(state, effect.text, impatient(runtime)));
    }
    case "edit": {
      const { text, failure } = await terminal.suspend(() => editText(effect.text, runtime));
      const { id } = currentRequest(state)!;
      const isSame = text === trimReply(effect.text);
      if (failure) {
        return say(isSame ? state : { ...state, drafts: { ...state.drafts, [id]: text } }, "error", failure);
      }
      if (isSame && state.drafts[id] === undefined) return say(state, "done", "The reply is unchanged.");
      const next = withReply(state, text);
      return next.effect?.do === "save" ? await perform(next.effect, next.state, context) : next.state;
    }
    case "browse":
      await openInBrowser(effect.url, runtime);
      return say(state, "done", `Opened ${effect.url}`);
    case "edit-code": {
      const place = placeNow(currentRequest(state)!);
      if (!place) return say(state, "warning", "This request names no file.");
      const file = await inspector.workTreeFile(place.path);
      if (!file.holds) return say(state, "error", `Cannot edit: ${file.problem}`);
      const before = await versionOnDisk(file.value);
      const failure = await terminal.suspend(() => editFile(file.value, place.lines?.start ?? 1, runtime));
      if (failure) return say(state, "error", failure);
      const change = compare(place.path, before, await versionOnDisk(file.value));
      return change.rows.some((row) => row.changed)
        ? await afterChange(state, change, `Changed ${place.path}`, context)
        : say(state, "done", `Back from ${place.path}, which is unchanged.`);
    }
    case "apply-suggestion": {
      const edit = await inspector.suggestedEdit(currentRequest(state)!);
      if (!edit.holds) return say(state, "error", `Not applied: ${edit.problem}`);
      const { path, range, file, write } = edit.value;
      const before = await versionOnDisk(file);
      await write();
      const change = compare(path, before, await versionOnDisk(file));
      return await afterChange(state, change, `Applied at ${formatPlace({ path, lines: range })}`, context);
    }
    case "pick": {
      const code = codeOf(state, currentRequest(state)!);
      return { ...state, mode: await firstPicker(state, effect.verdict, code, inspector) };
    }
    case "list-agreements": {
      const choices = new Map<string, Choice>();
      const reasons: string[] = [];
      for (const { label, choice } of agreementsOf(state, currentRequest(state)!)) {
        const reason = await whyRefused(choice, state, inspector);
        if (reason) reasons.push(reason);
        else choices.set(label, choice);
      }
      return choices.size > 0
        ? openInput(state, { for: "agreement", choices }, "", [...choices.keys()])
        : say(state, "warning", "The reviewer has not accepted a refusal here.", ...reasons);
    }
    case "show-changes": {
      const changes = await inspector.changesSince(state.plan, currentRequest(state)!);
      return withResults(state, "changes since the review", changes, effect.from);
    }
    case "search": {
      const matches = await searchRepository(state.plan.target.final_sha, effect.text, runtime);
      return withResults(state, `lines with "${effect.text}"`, matches, effect.from, effect.text);
    }
    case "list-files": {
      const { plan, requests } = state;
      const changed = await inspector.changedPaths(reviewedSha(currentRequest(state)!, plan), plan.target.final_sha);
      const paths = new Set([...changed, ...requests.flatMap((request) => anchorOf(request)?.path ?? [])]);
      return openInput(state, { for: "file", from: effect.from }, "", [...paths]);
    }
    case "open-file": {
      const request = currentRequest(state)!;
      const file = { sha: reviewedSha(request, state.plan), path: effect.path.replace(/^\.\//, "") };
      const code = (await inspector.codeAt(state.plan, [file]))[0]!;
      if (code.rows.length === 0) return say(state, "error", `${code.path}: ${code.now.absence ?? "it is empty"}`);
      const { from, at } = effect;
      const picker = at
        ? { kind: "pick" as const, code, ...at }
        : await firstPicker(state, from?.verdict, code, inspector);
      return { ...state, mode: { ...picker, verdict: from?.verdict, sought: from?.sought, back: at && from } };
    }
  }
}

/** Whoever changes the code for an open request will fix it. A decision that stands is left alone. */
async function afterChange(state: State, change: Code, done: string, context: ScreenContext): Promise<State> {
  const { path, now } = change;
  const edited = [
    ...state.edited.filter((code) => code.path !== path),
    ...state.code.filter((code) => code.path === path).map(({ old }) => compare(path, old, now)),
  ];
  const request = currentRequest(state)!;
  const decisions = [decisionFor(state, request, { verdict: "confirmed", only: true })];
  const next = needsLook(request)
    ? await perform({ do: "save", decisions, advance: true }, { ...state, edited }, context)
    : { ...state, edited };
  const changed = ([["old", "-"], ["now", "+"]] as const).flatMap(([side, sign]) =>
    change.rows.filter((row) => row.changed && row[side]).slice(0, MOST_CHANGED_LINES)
      .map((row) => `${sign} ${change[side].lines[row[side]! - 1]!.trim().slice(0, MOST_CHARACTERS)}`)
  );
  return say(next, next.message?.tone ?? "done", ...next.message?.lines ?? [], `${done}. ${AFTER_FIX}`, ...changed);
}

/** Undefined while the file still holds what the screen shows. */
async function reloaded(state: State, { runtime, inspector }: ScreenContext): Promise<State | undefined> {
  const file = await readPlanFileIfChanged(state, runtime.cwd);
  return file && afterReload(state, await inspector.inspect(file));
}
