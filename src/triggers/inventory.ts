import { BOTS } from "../review/bots.ts";
import { botReactions } from "./bots/mod.ts";
import { strangersOf } from "./bots/traces.ts";
import { unknownReaction, withDeclarations } from "./declarations.ts";
import type { Reaction, Triggers } from "./schema.ts";
import type { Survey } from "./survey.ts";
import { workflowReactions } from "./workflows/mod.ts";
import { isConsequential } from "./writes.ts";

const AUTO_MERGE: Reaction = {
  name: "auto-merge",
  effect: "merge",
  writes: ["push", "resolve"],
  trigger: "triggering",
  evidence: "auto-merge is on for this pull request",
};

/** What each write would wake, and how we know. What cannot be read or decided is `unknown`. */
export function takeInventory(survey: Survey): Triggers {
  const workflows = workflowReactions(survey);
  const profiled = BOTS.map((bot) => ({ bot, rows: botReactions(bot, survey, workflows) }));
  const strangers = strangersOf(survey).map((login) => unknownReaction(login, "opened threads and has no profile"));
  const automations = [
    ...withDeclarations(survey, workflows, [...profiled.flatMap(({ rows }) => rows ?? []), ...strangers]),
    // The forge itself reports this, so no declaration overrules it.
    ...survey.review.pull.autoMerge ? [AUTO_MERGE] : [],
  ];
  return {
    as: survey.actor.login + (survey.actor.bot ? "[bot]" : ""),
    automations,
    not_observed: profiled.filter(({ rows }) => !rows).map(({ bot }) => bot.id),
    assumptions: assumptionsOf(survey, automations),
  };
}

function assumptionsOf({ actor, writes }: Survey, rows: readonly Reaction[]): string[] {
  const hasReplies = writes.some((write) => write.kind === "submit" && write.texts.length > 0);
  const isWaking = (row: Reaction): boolean => isConsequential(row.effect) && row.trigger !== "non-triggering";
  const isQuiet = (row: Reaction): boolean => row.trigger === "non-triggering" && row.writes.includes("push");
  return [
    hasReplies && rows.some(isWaking) && "Drafting a review is silent, and submitting it shows all replies at once.",
    "Apps and webhooks that left no trace here cannot be listed.",
    rows.some((row) => row.bot) && "No known bot starts a review on a plain reply, a resolve or a reaction.",
    actor.bot && actor.login === "github-actions" && "Apps still hear the writes of a workflow's own token.",
    ...BOTS.map((bot) => rows.some((row) => row.bot === bot.id && isQuiet(row)) && bot.wakes.assumption),
  ].filter((line) => typeof line === "string");
}
