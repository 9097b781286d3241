import type { Actor } from "./model.ts";

export interface BotProfile {
  id: string;
  name: string;
  /** Its accounts, in lower case and without `[bot]`. A tool that posts under someone else's token has none. */
  logins: readonly string[];
  /** Handles that wake it after an `@`, besides its logins. */
  mentions?: readonly string[];
  /** Names that wake it after a `/`, wherever they stand. Those that must start a line are quick actions to us. */
  commands?: readonly string[];
  /** Phrases that wake it with no sigil at all. */
  bareWords?: readonly string[];
  /** What version 1 of the fingerprint leaves out. Published markers depend on it: never add to it or change it. */
  v1?: {
    /** Whole lines that it adds to, or swaps in, its own comments. */
    statusLines: readonly RegExp[];
    /** Whole lines that mark a follow-up as asking for nothing. */
    acknowledgements: readonly string[];
  };
  /** Text that says nothing about the code. Matched against each line once its markup is gone. */
  boilerplate?: readonly RegExp[];
  /** Headings of findings that have no thread, and are easily missed in a collapsed block. */
  findingHeadings?: readonly string[];
  /** How to ask it for a review: the exact reviewer login for the API, or the exact comment. */
  rereview?: { request: string } | { command: string };
  /** The exact comment that stops its automatic reviews. */
  pause?: string;
  /** The names of its check runs or statuses. */
  checks?: readonly string[];
}

export const BOTS: readonly BotProfile[] = [
  {
    id: "copilot",
    name: "GitHub Copilot",
    logins: ["copilot-pull-request-reviewer", "copilot"],
    mentions: ["copilot-swe-agent"],
    rereview: { request: "copilot-pull-request-reviewer[bot]" },
    boilerplate: [/^Pull request overview$/i, /^Reviewed changes$/, /^Add Copilot custom instructions\b.*/],
    findingHeadings: ["Suppressed comments", "Comments suppressed due to low confidence", "Previously missed"],
  },
  {
    id: "coderabbit",
    name: "CodeRabbit",
    logins: ["coderabbitai"],
    rereview: { command: "@coderabbitai review" },
    pause: "@coderabbitai pause",
    checks: ["CodeRabbit"],
    v1: {
      statusLines: [
        /^<!-- This is an auto-generated (?:comment|reply) by CodeRabbit -->$/,
        /^✅ Addressed in commits? [0-9a-f]{7,40}(?: to [0-9a-f]{7,40})?$/,
        /^✅ Confirmed as addressed by @[\w.-]+(?:\[bot\])?$/,
      ],
      acknowledgements: ["<!-- <review_comment_addressed> -->", "<!-- <review_comment_withdrawn> -->"],
    },
    boilerplate: [
      /^(?:[^|·]{1,40}[|·] ){1,2}(?:\S{1,2} )?(?:Critical|Major|Minor|Trivial)(?: [|·][^|·]{1,40})?$/,
      /^(?:Potential issue|Refactor suggestion|Nitpick(?: \(assertive\))?|Verification agent)$/,
      /^(?:Addressed in commits? [0-9a-f]{7,40}(?: to [0-9a-f]{7,40})?|Confirmed as addressed by @\S+)$/,
      /^Also applies to: [\d, -]+$/,
    ],
    findingHeadings: ["Outside diff range comments", "Nitpick comments", "Duplicate comments"],
  },
  {
    id: "gemini",
    name: "Gemini Code Assist",
    logins: ["gemini-code-assist"],
    commands: ["gemini"],
    rereview: { command: "/gemini review" },
    boilerplate: [/^(?:Code Review|Summary of Changes)$/],
  },
  {
    id: "bugbot",
    name: "Cursor Bugbot",
    logins: ["cursor"],
    mentions: ["cursoragent", "bugbot"],
    bareWords: ["bugbot run", "cursor review"],
    rereview: { command: "bugbot run" },
    checks: ["Cursor Bugbot"],
    boilerplate: [/^(?:Critical|High|Medium|Low) Severity$/, /^(?:Fix in (?:Cursor|Web)[ •]*)+$/],
  },
  {
    id: "greptile",
    name: "Greptile",
    logins: ["greptile-apps"],
    mentions: ["greptileai", "greptile"],
    rereview: { command: "@greptileai" },
    checks: ["Greptile Review"],
    boilerplate: [/^Edit Code Review Agent Settings\b.*/, /^Greptile (?:Overview|Summary)$/],
    findingHeadings: ["Comments Outside Diff"],
  },
  {
    id: "codex",
    name: "OpenAI Codex",
    logins: ["chatgpt-codex-connector"],
    mentions: ["codex"],
    rereview: { command: "@codex review" },
    boilerplate: [/^Useful\? React with .*/, /^Codex Review$/, /^Reviewed commit: \S+$/],
  },
  {
    id: "claude",
    name: "Claude",
    logins: ["claude"],
    rereview: { command: "@claude review" },
    checks: ["Claude Code Review"],
    boilerplate: [/^(?:Important|Nit|Pre-existing)$/],
  },
  {
    id: "seer",
    name: "Sentry Seer",
    logins: ["seer-by-sentry", "sentry"],
    rereview: { command: "@sentry review" },
    checks: ["Seer Code Review"],
    boilerplate: [/^Severity: [A-Z]+\b.*/, /^Reference ID: .*/, /^Did we get this right\?.*/],
  },
  {
    id: "qodo",
    name: "Qodo",
    logins: ["qodo-code-review", "qodo-free-for-open-source-projects"],
    mentions: ["qodo"],
    commands: ["agentic_review", "qodo"],
    bareWords: ["qodo"],
    rereview: { command: "/agentic_review" },
    boilerplate: [/^Code Review by Qodo$/, /^Suggestion: /, / ?\[[\w ]{1,30}, importance: \d+\]$/],
  },
  {
    id: "sourcery",
    name: "Sourcery",
    logins: ["sourcery-ai"],
    mentions: ["sourceryai"],
    rereview: { command: "@sourcery-ai review" },
    checks: ["Sourcery review"],
    boilerplate: [/^(?:issue|suggestion|question|nitpick) \([a-z_-]+\): /, /^Help me be more useful!.*/],
  },
  {
    id: "code-scanning",
    name: "GitHub code scanning",
    logins: ["github-advanced-security", "github-code-scanning"],
    boilerplate: [/^Show more details$/],
  },
  {
    id: "reviewdog",
    name: "reviewdog",
    logins: [],
    boilerplate: [/ ?reported by reviewdog(?: 🐶| :dog:)?/],
  },
];

const BOT_SUFFIX = /\[bot\]$/i;

/** A person can own a bot's bare login, so apply `withBotList` first. */
export function profileOf(actor: Actor): BotProfile | undefined {
  return actor.bot ? BOTS.find((bot) => bot.logins.includes(actor.login.toLowerCase())) : undefined;
}

/** Marks a listed account as a bot: some bots run under an ordinary account, and on GitLab most do. */
export function withBotList(actor: Actor, bots: readonly string[]): Actor {
  return !actor.bot && isNamed(actor, bots) ? { ...actor, bot: true } : actor;
}

/** `name[bot]` names only the bot. A bare `name` names the person or the bot. */
export function isNamed(actor: Actor, logins: readonly string[]): boolean {
  return logins.some((entry) =>
    sameActor(actor, { login: entry.replace(BOT_SUFFIX, ""), bot: actor.bot || BOT_SUFFIX.test(entry) })
  );
}

export function sameActor(a: Actor, b: Actor): boolean {
  return a.bot === b.bot && identityOf(a) === identityOf(b);
}

/** A forge reports one bot under several logins, depending on where it is asked. */
function identityOf(actor: Actor): string {
  return profileOf(actor)?.logins[0] ?? actor.login.toLowerCase();
}
