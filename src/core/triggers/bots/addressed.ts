import { recentResults } from "../../../lib/recent-results.ts";
import type { BotProfile } from "../../model/bots/profile.ts";
import { BARE_TRIGGER, BOT_COMMAND, BOT_MENTION } from "../../model/text/live-text.ts";
import type { AutomationRule } from "../schema.ts";
import { type Effect, type ProposedWrite, WRITE_KINDS, type WriteKind } from "../writes.ts";

const WITH_TEXT: readonly WriteKind[] = ["submit", "comment", "edit", "metadata", "command"];

// Many writes share one text, and each is searched for every bot.
const recentEffectsByBot = recentResults<ReturnType<typeof recentResults<Effect[]>>>(100);

/** The rows for the writes that name this bot: by a request, a command or a mention. */
export function addressedRows(bot: BotProfile, writes: readonly ProposedWrite[]): AutomationRule[] {
  const rows = new Map<string, AutomationRule>();
  for (const write of writes) {
    for (const effect of effectsOf(bot, write)) {
      // No vendor says whether a mention counts when it arrives in an edit.
      const trigger = write.kind === "edit" || write.kind === "metadata" ? "unknown" : "triggering";
      const key = `${effect} ${trigger} ${write.entry === undefined}`;
      const earlier = rows.get(key);
      rows.set(key, {
        name: bot.name,
        effect,
        writes: WRITE_KINDS.filter((kind) => kind === write.kind || earlier?.writes.includes(kind)),
        ...write.entry !== undefined && { only: [...new Set([...earlier?.only ?? [], write.entry])] },
        trigger,
        evidence: effect === "review" ? "is asked for a review" : "is addressed in the text",
        bot: bot.id,
      });
    }
  }
  return [...rows.values()];
}

export function textsOf(write: ProposedWrite): string[] {
  return WITH_TEXT.includes(write.kind) ? [...write.texts, write.reviewBody ?? ""] : [];
}

/** Matches a command in any case and with any spacing, wherever it stands: bots do not parse Markdown. */
export function commandPattern(command: string): RegExp {
  return new RegExp(`(?<![a-z0-9])${command.replaceAll(" ", "\\s+")}(?![\\w/-])`, "gi");
}

function effectsOf(bot: BotProfile, write: ProposedWrite): Set<Effect> {
  const recent = recentEffectsByBot(bot.id, () => recentResults(500));
  const effects = new Set(textsOf(write).flatMap((text) => recent(text, () => effectsOfText(bot, text))));
  const isForIt = write.bot === bot.id && (write.kind === "request-review" || write.kind === "command");
  return isForIt && effects.size === 0 ? new Set(["review"]) : effects;
}

function effectsOfText(bot: BotProfile, text: string): Effect[] {
  const { asks, mention } = bot.wakes;
  if (!mention) return [];
  if (text.trim() === bot.pause) return ["chat"];
  const requests = [
    ...bot.rereview && "command" in bot.rereview ? [commandPattern(bot.rereview.command)] : [],
    ...asks ? [new RegExp(asks, "gi")] : [],
  ];
  const rest = requests.reduce((left, request) => left.replace(request, " "), text);
  return [...rest === text ? [] : ["review" as const], ...isMentioned(bot, rest) ? [mention] : []];
}

function isMentioned(bot: BotProfile, text: string): boolean {
  const own = [
    ...[...bot.logins, ...bot.mentions ?? []].map((handle) => `@${handle}`),
    ...(bot.commands ?? []).map((command) => `/${command}`),
    ...bot.bareWords ?? [],
  ];
  return [BOT_MENTION, BOT_COMMAND, BARE_TRIGGER]
    .flatMap((pattern) => text.match(pattern) ?? [])
    .some((words) => own.includes(words.toLowerCase().replace(/\s+/g, " ")));
}
