import type { Left } from "../../core/fix/choose-fixes.ts";
import { shortSha } from "../../core/model/place.ts";
import { visible } from "../../core/model/text/escape.ts";
import { explainedBlockers } from "../../core/plan/blockers.ts";
import { itemsOf } from "../../core/plan/steps.ts";
import { isTyped, type Item, saysNoReply } from "../../core/triage/replies/replies.ts";
import { actionId } from "../../core/triage/requests.ts";
import { noteNotFixed } from "../../journal/not-fixed.ts";
import { type Message, phrase, useCase } from "../../lib/phrase.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { decide, type DecisionInput } from "../decide/decide.ts";
import { editPlan, type ReplacePlan } from "../edit-plan.ts";
import { readPlanFile } from "../plan-file.ts";
import { makePlan } from "../plan/plan.ts";
import type { Session } from "../session/session.ts";
import type { Commit } from "./commits.ts";
import { proofOf } from "./proof.ts";

export interface Recorded {
  fixed: string[];
  left: Left[];
  warnings: Message[];
}

/** Makes the last commit, which has to be `runtime`'s HEAD, the plan's final one, and records what it fixes. */
export function record(
  commits: readonly Commit[],
  plan: { name: string; config?: string },
  session: Session,
  runtime: Runtime,
): Promise<Recorded> {
  return editPlan(plan.name, "fix", runtime, (within) => recordWithin(commits, { ...plan, within }, session, runtime));
}

async function recordWithin(
  commits: readonly Commit[],
  { name, config, within }: { name: string; config?: string; within: ReplacePlan },
  session: Session,
  runtime: Runtime,
): Promise<Recorded> {
  const { plan } = await makePlan({ pull: name, withPush: true, config }, { ...runtime, progress: () => {} }, within);
  // The note only spares the person a question, so a fix does not fail for want of it.
  for (const { sha } of commits) await noteNotFixed(sha, plan.target, runtime.env).catch(() => {});
  const items = new Map(itemsOf(plan).map((item) => [item.entry.key, item]));
  const corrections = commits.filter(({ fix }) => fix.length === 0);
  const finalSha = plan.target.final_sha;
  const decisions: (DecisionInput & { id: string })[] = [];
  const left: Left[] = [];
  const reworded = new Map<Item, number[]>();

  for (const commit of commits) {
    for (const request of commit.fix) {
      const leave = (why: Message): void =>
        void left.push({ ids: [request.id], reason: phrase`it is committed as ${shortSha(commit.sha)}, but ${why}` });
      const item = items.get(request.item.entry.key);
      const actions = item?.entry.actions ?? [];
      const index = request.asked.id ? actions.findIndex(({ id }) => id === request.asked.id) : request.index;
      // Deciding would mark as read whatever arrived while the fixes were made.
      if (!item || item.observation.seen !== request.decision.seen || actions[index]?.verdict !== "confirmed") {
        leave("its conversation or its verdict changed meanwhile; read it, and decide it again");
        continue;
      }
      const proof = await session.withFacts((facts) => proofOf(request, commit, corrections, { finalSha, facts }));
      const id = actionId(item.entry.key, index, actions.length);
      if (!proof) {
        leave(
          phrase`no line shows the fix; check it, and run ${
            useCase("decide", [name, id, "fixed"], { attest: "NOTE" })
          }`,
        );
        continue;
      }
      const hasWords = typedWords(item, [index]).length > 0;
      if (hasWords) reworded.set(item, [...reworded.get(item) ?? [], index]);
      // Nobody has confirmed the rest of its group, so nobody has checked that this commit answers them.
      decisions.push({ id, verdict: "fixed", only: true, ...proof, reply: hasWords ? "" : undefined });
    }
  }
  if (decisions.length === 0) return { fixed: [], left, warnings: [] };

  if (reworded.size > 0) await keepAsComments(reworded, name, within, runtime);
  const { warnings, plan: decided } = await decide(name, decisions, runtime, { within });
  const blocked = explainedBlockers(decided).map(({ problem }) => `The plan is blocked. ${problem}`);
  const notices = [...reworded.keys()].map(({ entry }) =>
    phrase`${entry.key}: your reply was written before the fix, so a template replaces it. Your words are in a comment above the entry; ${
      useCase("decide", [name, entry.key, "keep"], { reply: "TEXT" })
    } sets new ones.`
  );
  return { fixed: decisions.map(({ id }) => id), left, warnings: [...notices, ...warnings, ...blocked] };
}

/** What a person typed for the whole entry, and for these of its requests. */
function typedWords(item: Item, indexes: readonly number[]): string[] {
  const { entry } = item;
  return [isTyped(item) ? entry.reply : undefined, ...indexes.map((index) => entry.actions[index]!.reply)]
    .flatMap((reply) => reply && !saysNoReply({ ...entry, reply }) ? reply : []);
}

/** YAML comments outlast every rewrite of the plan, and are never published. */
async function keepAsComments(
  items: ReadonlyMap<Item, readonly number[]>,
  name: string,
  replace: ReplacePlan,
  { cwd }: Runtime,
): Promise<void> {
  const { text, plan, lineOf } = await readPlanFile(name, cwd);
  const lines = text.split("\n");
  for (const [item, indexes] of items) {
    const { entry } = item;
    const at = lineOf(["ledger", plan.ledger.findIndex(({ key }) => key === entry.key)])! - 1;
    const indent = /^ */.exec(lines[at]!)![0];
    const words = [
      "The reply that was typed before the fix:",
      ...visible(typedWords(item, indexes).join("\n")).trimEnd().split("\n"),
    ];
    lines[at] = [...words.map((line) => `${indent}# ${line}`.trimEnd()), lines[at]].join("\n");
  }
  await replace(lines.join("\n"), text);
}
