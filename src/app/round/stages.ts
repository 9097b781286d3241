// The stages that come before publishing. Each says whether the round goes on.
import { idsOf } from "../../core/fix/choose-fixes.ts";
import { itemsOf } from "../../core/plan/steps.ts";
import { liveRequestsOf } from "../../core/triage/requests.ts";
import { noteNotFixed } from "../../journal/not-fixed.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import { type Runtime, throwIfAborted } from "../../lib/runtime.ts";
import { decide } from "../decide/decide.ts";
import { fix } from "../fix/fix.ts";
import { openInspector } from "../inspect/inspector.ts";
import { commitPaths, readChanges, untrackedFiles } from "./clone.ts";
import type { Look } from "./look.ts";
import type { Attendant, Person } from "./person.ts";

export interface StageContext extends Attendant {
  person: Person;
  config?: string;
  noPush?: boolean;
  runtime: Runtime;
  /** The changes and fixes that the person would not commit. Only something new is offered again. */
  declined: Set<string>;
}

/** `fixed` means that there are new commits, with which the plan is already up to date. `plan-again` means that it is not. */
export type Outcome = "go-on" | "fixed" | "plan-again" | "plan-and-leave" | "leave";

export async function offerToCommit({ branch }: Look, { person, declined }: StageContext): Promise<Outcome> {
  const [untracked, { diff, subject }] = await Promise.all([untrackedFiles(branch!), readChanges(branch!)]);
  if (declined.has(diff)) return "go-on";
  const answer = await person.askToCommit({ paths: branch!.uncommitted, untracked, subject });
  if (answer === "no") declined.add(diff);
  if (typeof answer === "object") await commitPaths(branch!.uncommitted, answer.subject, branch!);
  return answer === "leave" ? "leave" : "go-on";
}

/** Each answer is saved at once. It counts only if the plan is still as it was when the question was put together. */
export async function askWhatIsFixed({ source, standing }: Look, context: StageContext): Promise<Outcome> {
  const { person, runtime } = context;
  const { conversations } = await openInspector(source, runtime).inspect(source, []);
  const live = "unavailable" in conversations ? [] : liveRequestsOf(itemsOf(source.plan), conversations);
  let shown = source.text;
  let outcome = "go-on" as Outcome;
  for (const [index, one] of standing.looksFixed.entries()) {
    const text = live.find(({ id }) => id === one.id)?.text;
    const answer = await person.askIfFixed(one, { number: index + 1, all: standing.looksFixed, text });
    if (answer === "leave") return outcome === "plan-again" ? "plan-and-leave" : "leave";
    if (answer === "no") {
      for (const key of [one.fingerprint, one.proposalKey]) {
        if (key) await noteNotFixed(key, source.plan.target, runtime.env);
      }
      outcome = one.proposalKey && !one.isKeptByNo ? "plan-again" : outcome;
      if (!one.isKeptByNo) continue;
    }
    const decision = { id: one.id, ...answer === "yes" ? one.choice : { verdict: "keep" as const }, only: true };
    const decided = await decide(source.name, [decision], runtime, { shown });
    context.tell({ kind: "warnings", warnings: decided.warnings });
    shown = decided.text;
  }
  return outcome;
}

/** Makes the commits that `fix` can make. The rest is for the person to fix by hand. */
export async function fixWhatCanBe({ source: { name }, branch }: Look, context: StageContext): Promise<Outcome> {
  const { person, config, runtime, declined, interruptibly = (work) => work(new AbortController().signal) } = context;
  if (!branch) return "go-on";
  let offered: string[] = [];
  const isDeclined = (): boolean => offered.every((one) => declined.has(one));
  const onPreview: Person["fixing"]["onPreview"] = (preview) => {
    offered = preview.fixes.map(({ fix, method }) => JSON.stringify([idsOf(fix), method]));
    if (!isDeclined()) person.fixing.onPreview(preview);
  };
  const ask = async (question: string): Promise<boolean> => !isDeclined() && !!await person.fixing.ask?.(question);
  try {
    const report = await interruptibly((signal) =>
      fix(name, { ask, onPreview, config, signal }, runtime).catch((error: unknown) => {
        throwIfAborted({ signal });
        throw error;
      })
    );
    // That a remark has no suggestion is no news. It is listed with the others to fix by hand.
    if (offered.length > 0 || report.left.some(({ details }) => details)) {
      context.tell({ kind: "fixed", file: name, report });
    }
    // Commits that were set aside on another branch are the plan's final ones, so the person has to take them first.
    if (report.delivery?.aside) return "leave";
    return report.delivery ? "fixed" : "go-on";
  } catch (error) {
    if (!(error instanceof ThreadplanError) || error.code !== "not-approved") throw error;
    for (const one of offered) declined.add(one);
    return "go-on";
  }
}
