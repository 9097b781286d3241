// Something that the user gets wrong once, and that the product has to refuse.
import type { Plan } from "../../src/plan/schema.ts";
import type { Choice } from "../../src/triage/choice.ts";
import type { Entry } from "../../src/triage/schema.ts";
import type { Commands } from "./commands.ts";
import { FILE } from "./scene.ts";

type Slip = (commands: Commands, plan: Plan) => unknown;

function openThreads({ ledger }: Plan): Entry[] {
  return ledger.filter(({ kind, state, at }) => kind === "thread" && state === "open" && at);
}

function deciding(choice: (entry: Entry) => Choice): Slip {
  return (commands, plan) => {
    const [entry] = openThreads(plan);
    return entry && commands.decide([{ id: entry.key, only: true, ...choice(entry) }]);
  };
}

function editing(edit: (plan: Plan) => unknown): Slip {
  return (commands, plan) => edit(commands.current = structuredClone(plan));
}

export const SLIPS = {
  "cites an unchanged line": deciding(() => ({ verdict: "fixed", cite: [`${FILE}:16`] })),
  "calls a standing line gone": deciding(() => ({ verdict: "superseded", gone: [`${FILE}:16`] })),
  "cites a check that never ran": deciding(() => ({ verdict: "fixed", check: ["tests"] })),
  "cites a suggestion that nobody made": deciding(() => ({ verdict: "fixed", suggestion: true })),
  "cites the request as its acceptance": deciding(({ url }) => ({ verdict: "declined", reply: "No.", accepted: url })),
  "types a quick action": deciding(() => ({ verdict: "confirmed", reply: "Typed in haste.\n/close" })),
  "answers an internal note": (commands, { snapshot }) => {
    const id = snapshot.find(({ internal }) => internal)?.entry;
    return id && commands.decide([{ id, only: true, verdict: "confirmed", reply: "Agreed." }]);
  },
  "swaps two links": editing((plan) => {
    const [one, other] = openThreads(plan);
    if (one && other) [one.url, other.url] = [other.url, one.url];
  }),
  "adds a resolve step": editing((plan) => {
    const entry = openThreads(plan).find(({ actions }) => actions[0]!.verdict === "confirmed");
    if (entry) plan.steps.push({ do: "resolve", entry: entry.key, trigger: "non-triggering" });
  }),
  "asks for a dry run": (commands) => commands.apply({ dryRun: true }),
  "says no at the prompt": (commands) => commands.apply({ declines: true }, () => Promise.resolve()),
  "leaves out --allow-push": (commands) => commands.apply({}),
} satisfies Record<string, Slip>;
