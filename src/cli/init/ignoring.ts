// How to keep review bots off a committed plan. `init` only says it, because these files are the bots' and the user's.
import type { ForgeName } from "../../app/init.ts";

/** Each setting is from that bot's own documentation. */
const SETTINGS: readonly { bot: string; setting: string; only?: ForgeName }[] = [
  { bot: "CodeRabbit", setting: '.coderabbit.yaml: reviews: { path_filters: ["!plans/**"] }' },
  { bot: "Greptile", setting: 'greptile.json: "ignorePatterns": "plans/**"' },
  { bot: "Qodo", setting: '.pr_agent.toml, under [ignore]: glob = ["plans/**"]' },
  { bot: "Gemini", setting: '.gemini/config.yaml: ignore_patterns: ["plans/**"]', only: "github" },
  {
    bot: "Copilot",
    setting: 'Settings > Copilot > Content exclusion: - "/plans/**" (organizations only)',
    only: "github",
  },
];

const GENERATED: Readonly<Record<ForgeName, string>> = { github: "linguist-generated", gitlab: "gitlab-generated" };

export function ignoringAdvice(forge: ForgeName): string {
  return [
    "If you commit plans, tell your review bots to skip them:",
    ...SETTINGS.filter(({ only = forge }) => only === forge).map(({ bot, setting }) => `  ${bot.padEnd(12)}${setting}`),
    "A thread that another bot opens on the plan needs no answer, and is marked as context.",
    `The line \`plans/** ${GENERATED[forge]}\` in .gitattributes folds plans away in diffs.`,
    "People may then overlook them too, so leave it out if your team reviews the plan.",
  ].join("\n");
}
