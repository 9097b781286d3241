import type { BotProfile } from "../../review/bots.ts";
import type { Pull } from "../../review/model.ts";
import { declaresBot } from "../declarations.ts";
import type { Reaction } from "../schema.ts";
import type { Survey } from "../survey.ts";
import { declaresWorkflow } from "../workflows/mod.ts";
import { type Effect, isConsequential, type WriteKind } from "../writes.ts";
import { addressedRows } from "./addressed.ts";
import type { Verdict } from "./behaviour.ts";
import { type Config, configsOf } from "./config.ts";
import { judge } from "./switches.ts";
import { hasWritten, pauseOf } from "./traces.ts";

/** What one profiled bot does about the writes, or undefined if nothing shows that it is installed. */
export function botReactions(bot: BotProfile, survey: Survey, workflows: readonly Reaction[]): Reaction[] | undefined {
  const { chat, ruleset } = bot.wakes;
  const configs = configsOf(bot.wakes.config, survey);
  const addressed = addressedRows(bot, survey.writes);
  const rules = survey.settings.copilotRules;
  const isDeclared = survey.declarations.some((declaration) => declaresBot(declaration, bot));
  if (!isDeclared && runsInWorkflow(bot, survey, workflows)) return [];
  // What cannot be read may be there.
  const isPresent = isDeclared || addressed.length > 0 || hasWritten(bot, survey) ||
    configs.some(({ kind }) => kind !== "missing") || (ruleset && ("unavailable" in rules || rules.length > 0));
  if (!isPresent) return undefined;

  const row = (effect: Effect, writes: WriteKind[], { trigger, evidence }: Verdict): Reaction => (
    { name: bot.name, effect, writes, trigger, evidence, bot: bot.id }
  );
  const before = pushVerdict(bot, survey, configs, survey.review.pull);
  const after = pushVerdict(bot, survey, configs, withNewMetadata(survey));
  // A new title or description can lift the very filter that keeps it quiet.
  const push = before.trigger === "non-triggering" && after.trigger !== "non-triggering"
    ? row("review", ["push", "metadata"], { trigger: "unknown", evidence: `${before.evidence}, until it is edited` })
    : row("review", ["push"], before);
  const paused = push.trigger === "non-triggering" ? undefined : pauseOf(bot, survey);
  return [
    paused ? { ...push, paused } : push,
    ...addressed,
    ...chat
      ? [row("chat", chat.comments ? ["submit", "comment"] : ["submit"], judge(chat, configs, survey.review.pull))]
      : [],
  ];
}

function pushVerdict({ wakes }: BotProfile, survey: Survey, configs: readonly Config[], pull: Pull): Verdict {
  const ruled = wakes.ruleset && ruleVerdict(survey);
  return ruled ?? (pull.draft && wakes.draftPush || judge(wakes.push, configs, pull));
}

function ruleVerdict({ settings: { copilotRules: rules }, review: { pull } }: Survey): Verdict | undefined {
  if ("unavailable" in rules) return { trigger: "unknown", evidence: `rulesets cannot be read: ${rules.unavailable}` };
  if (!rules.some((rule) => rule.onPush)) return undefined;
  // Rules from several rulesets add up.
  return pull.draft && !rules.some((rule) => rule.onDrafts)
    ? { trigger: "non-triggering", evidence: "its ruleset leaves out drafts" }
    : { trigger: "triggering", evidence: "a ruleset has review_on_push" };
}

function withNewMetadata({ review: { pull }, writes }: Survey): Pull {
  const next = (subject: string): string | undefined =>
    writes.find((write) => write.kind === "metadata" && write.entry !== undefined && write.subject === subject)
      ?.texts[0];
  return { ...pull, title: next("title") ?? pull.title, body: next("description") ?? pull.body };
}

/** A workflow that passes for plain CI does not explain review comments, unless someone declared it so. */
function runsInWorkflow({ wakes: { workflow } }: BotProfile, survey: Survey, rows: readonly Reaction[]): boolean {
  if (!workflow) return false;
  return rows
    .filter((row) => isConsequential(row.effect) || survey.declarations.some((one) => declaresWorkflow(one, row.name)))
    .flatMap((row) => [survey.finalSha, survey.review.pull.defaultSha].map((sha) => survey.code.file(sha, row.name)))
    .some((file) => file.kind === "text" && workflow.test(file.text));
}
