// What the simulated user says of each conversation.
import type { DecisionInput } from "../../src/app/decide/decide.ts";
import type { Plan } from "../../src/core/plan/schema.ts";
import type { Entry } from "../../src/core/triage/schema.ts";
import type { Commands } from "./commands.ts";
import type { Dice } from "./dice.ts";
import { FILE, type Scene } from "./scene.ts";

const MOST_GENERAL = 3;
const MOST_TRIES = 8;

/** What `decide` refuses is conceded instead. */
export async function decideOrConcede(commands: Commands, wanted: DecisionInput[]): Promise<void> {
  let requests = wanted as (DecisionInput & { id: string })[];
  for (let tries = 0; requests.length > 0 && tries < MOST_TRIES; tries++) {
    const { wrote, error = "" } = await commands.decide(requests);
    if (wrote) return;
    requests = requests.map((one) =>
      error.includes(`${one.id}:`) ? { id: one.id, verdict: "confirmed", only: true } : one
    );
  }
}

export function typed({ words }: Scene, dice: Dice): string {
  return `Typed ${words()}${dice.percent(30) ? " — café" : ""}.`;
}

/** A verdict for most entries that have none. The evidence is a guess, which `decide` may refuse. */
export function firstDecisions({ ledger, snapshot }: Plan, scene: Scene, dice: Dice): DecisionInput[] {
  const isStrict = scene.scenario.policy === "strict";
  let general = 0;
  return ledger.filter(({ key, kind, actions, state }) => {
    if (snapshot.some(({ entry, internal }) => internal && entry === key)) return false;
    if (!["thread", "comment", "review"].includes(kind) || state === "deleted") return false;
    const isOpen = actions.some(({ verdict }) => verdict === "undecided");
    return isOpen
      ? isStrict || dice.percent(92)
      : state === "resolved" && actions[0]!.decided_by !== "person" && dice.percent(40);
  }).map((entry) =>
    entry.kind !== "thread" && ++general > MOST_GENERAL
      ? { id: entry.key, verdict: "context" }
      : decisionOn(entry, scene, dice)
  );
}

export function decisionOn(entry: Entry, scene: Scene, dice: Dice): DecisionInput {
  const common = { id: entry.key, only: true, reply: dice.percent(50) ? typed(scene, dice) : undefined };
  if (entry.kind !== "thread" || !entry.at) return { ...common, verdict: dice.pick(["answered", "declined"] as const) };
  const cite = [entry.at];
  const looksFixed = !!entry.anchor || !!entry.outdated;
  const kind = dice.weighted({
    fixed: looksFixed ? 50 : 3,
    incorrect: 20,
    superseded: looksFixed ? 6 : 1,
    attested: 10,
    open: 16,
  });
  if (kind === "fixed" || kind === "incorrect") return { ...common, verdict: kind, cite };
  if (kind === "superseded") return { ...common, verdict: kind, gone: cite };
  if (kind === "attested") {
    return { ...common, verdict: dice.pick(["declined", "rejection-upheld"] as const), attest: "I have checked it." };
  }
  return {
    ...common,
    verdict: dice.pick(
      ["confirmed", "answered", scene.scenario.policy === "strict" ? "declined" : "uncertain"] as const,
    ),
  };
}

/** New words for some replies, and a new verdict for others. */
export function secondThoughts({ ledger }: Plan, scene: Scene, dice: Dice): DecisionInput[] {
  return ledger.filter(({ kind, reply, actions, state }) =>
    ["thread", "comment", "review"].includes(kind) && state !== "deleted" &&
    (reply || actions[0]!.decided_by === "person")
  ).slice(0, 3).map((entry) =>
    dice.percent(70) ? { id: entry.key, verdict: "keep", reply: typed(scene, dice) } : decisionOn(entry, scene, dice)
  );
}

/** A hand edit that leaves a resolve step without evidence that holds. */
export function withForgedEvidence(plan: Plan, dice: Dice): Plan {
  const forged = structuredClone(plan);
  const key = plan.steps.find((step) => step.do === "resolve")?.entry;
  const action = forged.ledger.find((entry) => entry.key === key)?.actions[0];
  if (action) action.evidence = dice.pick([undefined, [{ at: `${FILE}:1`, quote: "const invented = 0;" }]]);
  return forged;
}
